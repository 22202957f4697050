//! The buffers in which culling lists work for the passes that follow.

use claykiln_plan::{BufferId, DrawCount};
use glam::UVec4;

use super::{ListLayout, Stage};
use crate::{
    choices::Raster,
    error::RenderError,
    frame_graph::{FrameGraph, Inputs, PassBuilder, Sizing},
    gpu_scene::GpuScene,
    layout::{
        self, COUNTERS, DRAWN_LIST, FREE_ID_BITS, Frame, GROUP_MARK_WORDS, LIST_COUNTERS,
        SHADOW_STAGE, STAGE_LISTS,
    },
    views::ViewId,
};

/// An id of more than [`FREE_ID_BITS`] takes the depth's last bits. This leaves it 15 of the mantissa's 23.
const MAX_ID_BITS: u32 = 42;

pub(crate) struct WorkLists {
    /// Every word that starts a frame at zero: the lists' lengths, statistics, and marks.
    pub counters: BufferId,
    pub lists: BufferId,
    /// The HZB, and those of the shadow maps.
    pub pyramids: BufferId,
    pub layout: ListLayout,
    /// The workgroups that put a stage's marks in order.
    pub mark_groups: u32,
    first_mark: u32,
    chunk_counters: u32,
    receiver_counters: u32,
}

impl WorkLists {
    /// Lays them out and clears them. The shadow maps have `shadow_cells` in all.
    pub fn new(
        frame: &mut FrameGraph,
        scene: &GpuScene,
        layout: ListLayout,
        pyramids: BufferId,
        shadow_cells: u32,
    ) -> Result<Self, RenderError> {
        let mark_groups = if scene.raster() == Raster::Hardware {
            RenderError::check_limit(
                "the scene",
                "meshlets",
                scene.workload.meshlets,
                (u32::MAX / 2).into(),
            )?;
            (2 * scene.workload.meshlets).div_ceil((32 * GROUP_MARK_WORDS).into()) as u32
        } else {
            RenderError::check_limit(
                "a triangle's id",
                "bits",
                scene.id_bits[1].into(),
                MAX_ID_BITS.into(),
            )?;
            0
        };
        let chunk_counters = COUNTERS + scene.instances.div_ceil(32);
        let receiver_counters = chunk_counters + scene.actors;
        let first_mark = receiver_counters + shadow_cells;
        let words = first_mark + SHADOW_STAGE * mark_words(mark_groups);
        let counters = frame.transient_buffer::<u32>("counters", words.into(), Sizing::Roomy);
        let lists = frame.transient_buffer::<UVec4>("lists", layout.entries, Sizing::Roomy);
        frame.clear("clear counters", counters);
        Ok(Self {
            counters,
            lists,
            pyramids,
            layout,
            mark_groups,
            first_mark,
            chunk_counters,
            receiver_counters,
        })
    }

    /// Tells the shaders where everything is.
    pub fn describe(&self, scene: &GpuScene, constants: &mut Frame) {
        let span =
            |stage: usize, kind: usize| self.layout.span(stage as u32 * STAGE_LISTS + kind as u32);
        constants.spans =
            std::array::from_fn(|stage| std::array::from_fn(|kind| span(stage, kind)));
        constants.triangle_bits = scene.id_bits[0];
        constants.high_id_mask =
            (1 << (scene.id_bits[1].clamp(FREE_ID_BITS, MAX_ID_BITS) - 32)) - 1;
        (constants.seen_counters, constants.chunk_counters) = (COUNTERS, self.chunk_counters);
        (constants.receiver_counters, constants.mark_groups) =
            (self.receiver_counters, self.mark_groups);
    }

    /// Has a pass work on this stage and its marks.
    pub fn stage(&self, stage: Stage, view: ViewId) -> layout::Stage {
        layout::Stage {
            marks: self.first_mark + stage as u32 * mark_words(self.mark_groups),
            ..stage.record(view)
        }
    }

    /// One instance of the generic mesh for each meshlet that the stage of this index lists.
    pub fn drawn_meshlets(&self, stage: u32) -> DrawCount {
        let first_counter = (stage * STAGE_LISTS + DRAWN_LIST) * LIST_COUNTERS;
        DrawCount::Indirect { buffer: self.counters, offset: 4 * u64::from(first_counter) }
    }
}

impl Inputs for WorkLists {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.write("counters", self.counters)
            .bind("lists", self.lists)
            .bind("pyramids", self.pyramids)
    }
}

/// A count for each group, and then its bits.
fn mark_words(groups: u32) -> u32 {
    groups * (1 + GROUP_MARK_WORDS)
}
