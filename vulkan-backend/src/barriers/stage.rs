//! The parts of the device that the planner tells apart.

use ash::vk::{AccessFlags2 as Memory, PipelineStageFlags2 as Pipeline};

/// A part of the device that touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Transfer,
    Compute,
    /// Reading the arguments and indices of draws.
    Indirect,
    /// The vertex and fragment shaders.
    Draw,
    Color,
    Depth,
}

impl Stage {
    pub(super) const COUNT: usize = 6;
    pub(super) const ALL: [Self; Self::COUNT] =
        [Self::Transfer, Self::Compute, Self::Indirect, Self::Draw, Self::Color, Self::Depth];

    /// Its Vulkan stages, how they read, and how they write.
    fn flags(self) -> (Pipeline, Memory, Memory) {
        match self {
            Self::Transfer => {
                (Pipeline::ALL_TRANSFER, Memory::TRANSFER_READ, Memory::TRANSFER_WRITE)
            }
            Self::Compute => (Pipeline::COMPUTE_SHADER, Memory::SHADER_READ, Memory::SHADER_WRITE),
            Self::Indirect => (
                Pipeline::DRAW_INDIRECT | Pipeline::INDEX_INPUT,
                Memory::INDIRECT_COMMAND_READ | Memory::INDEX_READ,
                Memory::NONE,
            ),
            Self::Draw => (
                Pipeline::VERTEX_SHADER | Pipeline::FRAGMENT_SHADER,
                Memory::SHADER_READ,
                Memory::SHADER_WRITE,
            ),
            Self::Color => (
                Pipeline::COLOR_ATTACHMENT_OUTPUT,
                Memory::COLOR_ATTACHMENT_READ,
                Memory::COLOR_ATTACHMENT_WRITE,
            ),
            Self::Depth => (
                Pipeline::EARLY_FRAGMENT_TESTS | Pipeline::LATE_FRAGMENT_TESTS,
                Memory::DEPTH_STENCIL_ATTACHMENT_READ,
                Memory::DEPTH_STENCIL_ATTACHMENT_WRITE,
            ),
        }
    }
}

/// A set of stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stages(u8);

impl Stages {
    pub(crate) const fn of(stages: &[Stage]) -> Self {
        match stages {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub(super) fn insert(&mut self, stage: Stage) {
        self.0 |= 1 << stage as u8;
    }

    pub(super) fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u8 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.into_iter().filter(move |&stage| self.contains(stage))
    }

    /// Their Vulkan stages, how those read, and how they write.
    pub(crate) fn flags(self) -> (Pipeline, Memory, Memory) {
        let none = (Pipeline::NONE, Memory::NONE, Memory::NONE);
        self.iter()
            .map(Stage::flags)
            .fold(none, |all, one| (all.0 | one.0, all.1 | one.1, all.2 | one.2))
    }
}
