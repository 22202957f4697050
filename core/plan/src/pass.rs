//! Passes: what they run, read and write.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3};
use serde::Serialize;

use crate::{BufferId, ColorTargets, ImageId, PipelineId, Resource, SamplerDescription};

/// A run of items in one of the plan's lists. Shared lists let a frame be planned with no
/// allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Span {
    /// The first item.
    pub start: usize,
    /// How many.
    pub len: usize,
}

impl Span {
    /// The items of `list` that this span names.
    pub fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start..][..self.len]
    }
}

/// One step of a frame.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Pass {
    /// For people, debuggers and timings.
    pub name: &'static str,
    /// What it does.
    pub work: Work,
}

/// What a pass does.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Work {
    /// Fills a buffer with zeros; or a storage image, where there are wide atomics.
    Clear {
        /// What is cleared.
        target: Resource,
    },
    /// Copies the start of one buffer into another.
    Copy {
        /// What is read.
        source: BufferId,
        /// What is written.
        target: BufferId,
        /// Where in it, a multiple of 4.
        offset: u64,
        /// A multiple of 4.
        bytes: u64,
    },
    /// One dispatch.
    Compute {
        /// What runs.
        pipeline: PipelineId,
        /// One for each of the shader's slots, in order.
        bindings: Span,
        /// How much runs.
        groups: Groups,
    },
    /// Draws into images of one size.
    Render {
        /// The colour targets.
        colors: ColorTargets<Attachment>,
        /// The depth target.
        depth: Option<Attachment>,
        /// In order.
        draws: Span,
    },
}

/// How many workgroups a dispatch runs.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Groups {
    /// From 1 to 65,535 each way.
    Direct(UVec3),
    /// What three words of a buffer say, each up to 65,535.
    Indirect {
        /// The buffer.
        buffer: BufferId,
        /// The byte at which they start, a multiple of 4.
        offset: u64,
    },
}

/// An image that a render pass draws into.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Attachment {
    /// The image.
    pub image: ImageId,
    /// What it holds as the pass begins.
    pub load: Load,
}

impl Attachment {
    /// `image`, starting from zeros.
    pub fn cleared(image: ImageId) -> Self {
        Self { image, load: Load::Clear }
    }

    /// `image`, as it is.
    pub fn kept(image: ImageId) -> Self {
        Self { image, load: Load::Keep }
    }
}

/// What a target holds as a pass begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Load {
    /// Zeros.
    Clear,
    /// What it held before.
    Keep,
}

/// One draw call.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Draw {
    /// What runs.
    pub pipeline: PipelineId,
    /// One for each of the shader's slots, in order.
    pub bindings: Span,
    /// The top left of the viewport and of the scissor rectangle.
    pub origin: UVec2,
    /// Their size.
    pub size: UVec2,
    /// How much it draws.
    pub count: DrawCount,
}

/// How much a draw draws.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum DrawCount {
    /// What the planner knows.
    Direct {
        /// For each instance.
        vertices: u32,
        /// How many times.
        instances: u32,
    },
    /// What four words of a buffer say: vertices, instances, 0 and 0.
    Indirect {
        /// The buffer.
        buffer: BufferId,
        /// The byte at which they start.
        offset: u64,
    },
    /// One command that the planner knows.
    Indexed {
        /// Holds 32-bit indices from its start.
        indices: BufferId,
        /// The command.
        draw: IndexedDraw,
    },
    /// Many commands in one call, where the device has [`multi_draw`](crate::backend::Limits).
    Many {
        /// Holds 32-bit indices from its start.
        indices: BufferId,
        /// The bytes of [`FramePlan::constants`](super::FramePlan::constants) that hold them, with
        /// no gaps, from a multiple of 4.
        commands: Span,
    },
}

impl DrawCount {
    /// The buffer of its arguments or indices.
    pub fn buffer(self) -> Option<BufferId> {
        match self {
            Self::Direct { .. } => None,
            Self::Indirect { buffer, .. } => Some(buffer),
            Self::Indexed { indices, .. } | Self::Many { indices, .. } => Some(indices),
        }
    }
}

/// An indexed draw command, laid out as every API reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct IndexedDraw {
    /// For each instance.
    pub index_count: u32,
    /// How many times.
    pub instance_count: u32,
    /// In the buffer of indices.
    pub first_index: u32,
    /// Added to each index.
    pub base_vertex: i32,
    /// Where the shader's instance index starts.
    pub first_instance: u32,
}

/// What one of a shader's slots is given.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Binding {
    /// The slot's name.
    pub name: &'static str,
    /// What it is given.
    pub to: Bound,
}

/// What a slot can be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Bound {
    /// A block of [`FramePlan::constants`](super::FramePlan::constants).
    Constants(Span),
    /// All of [`FramePlan::constants`](super::FramePlan::constants), as a read-only storage buffer.
    /// The shader may see a longer one, whose rest is undefined.
    Ring,
    /// A buffer or an image, and what the shader does with it.
    Resource(Resource, Access),
    /// A sampler.
    Sampler(SamplerDescription),
}

/// What a pass does with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Access {
    /// A shader reads it.
    Read,
    /// A shader writes it, and may read it.
    Write,
    /// It holds a draw's arguments or indices.
    Indirect,
    /// It is copied from.
    TransferRead,
    /// It is cleared or copied to.
    TransferWrite,
    /// It is a render pass's colour target.
    ColorTarget,
    /// It is a render pass's depth target.
    DepthTarget,
}

impl Access {
    /// Whether it may change the resource.
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::Indirect | Self::TransferRead)
    }
}
