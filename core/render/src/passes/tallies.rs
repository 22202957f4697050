//! Lays out the words that start each frame at zero, and gives the shaders the frame's constants.

use claykiln_plan::BufferId;
use claykiln_scene::view::{Background, Culling, View};
use glam::UVec4;

use super::{Shot, stage::Stage, viewpoints};
use crate::{
    frame::{FrameBuilder, Sizing, Supply},
    layout::{
        self, CAMERA_VIEW, COUNTERS, CULL_FRUSTUM, CULL_FULLY, CULL_NOTHING, FIRST_LAMP_VIEW,
        FREE_ID_BITS, GROUP_MARK_WORDS, SHADOW_STAGE, STAGE_LISTS,
    },
    renderer::{Raster, RenderError},
};

/// An id of more than [`FREE_ID_BITS`] takes the depth's last bits. This leaves it 15 of the mantissa's 23.
const MOST_ID_BITS: u32 = 42;

pub(super) struct Tallies {
    pub buffer: BufferId,
    pub lists: BufferId,
    /// The workgroups that put a stage's marks in order.
    pub mark_groups: u32,
    first_mark: u32,
    /// The frame's constants, with a frozen camera in the place of the one that draws.
    pub culled_with: layout::Frame,
    pub culling_frame: Supply,
}

impl Tallies {
    pub fn begin(frame: &mut FrameBuilder, shot: &Shot) -> Result<Self, RenderError> {
        let (instances, lights) = (&shot.resident.instances, &shot.resident.lights);
        let [triangle_bits, id_bits] = instances.id_bits();
        let mark_groups = if shot.raster == Raster::Hardware {
            RenderError::check_limit(
                "the scene",
                "clusters",
                instances.workload.clusters,
                (u32::MAX / 2).into(),
            )?;
            (2 * instances.workload.clusters).div_ceil((32 * GROUP_MARK_WORDS).into()) as u32
        } else {
            RenderError::check_limit(
                "a triangle's id",
                "bits",
                id_bits.into(),
                MOST_ID_BITS.into(),
            )?;
            0
        };

        let chunk_tallies = COUNTERS + instances.count().div_ceil(32);
        let receiver_tallies = chunk_tallies + instances.rigs.actor_count();
        let views_end = FIRST_LAMP_VIEW + shot.viewpoints.shadow_maps.lamp_room();
        let first_mark = receiver_tallies + viewpoints::cells_before(views_end);
        let words = first_mark + SHADOW_STAGE * mark_words(mark_groups);
        let buffer = frame.sized_buffer::<u32>("tallies", words.into(), Sizing::Roomy)?;
        let lists = frame.sized_buffer::<UVec4>("lists", shot.lists.entries, Sizing::Roomy)?;
        frame.clear("clear tallies", buffer);

        let span =
            |stage: usize, kind: usize| shot.lists.span(stage as u32 * STAGE_LISTS + kind as u32);
        let constants = layout::Frame {
            spans: std::array::from_fn(|stage| std::array::from_fn(|kind| span(stage, kind))),
            time_s: shot.view.time_s,
            culling: match shot.view.culling {
                Culling::Off => CULL_NOTHING,
                Culling::Frustum => CULL_FRUSTUM,
                _ => CULL_FULLY,
            },
            instance_count: instances.count(),
            query_count: shot.asked.queries.len() as u32,
            actor_count: instances.rigs.actor_count(),
            actors_word: instances.rigs.actors_word(),
            triangle_bits,
            high_id_mask: (1 << (id_bits.clamp(FREE_ID_BITS, MOST_ID_BITS) - 32)) - 1,
            seen_tallies: COUNTERS,
            chunk_tallies,
            receiver_tallies,
            mark_groups,
            directional_lights: lights.directional,
            light_count: lights.count(),
            // History resolves the picture's own pixels.
            sample_width: shot
                .post
                .history
                .map_or(View::sample_width(shot.samples), |_| shot.post.grid.ratio()),
            shows_sky: (shot.view.background == Background::Environment).into(),
            has_clay: shot.has_clay.into(),
            light_scale: shot.view.light_scale,
            is_still: shot.post.is_still.into(),
            stands_in: shot.stands_in.into(),
            has_forward_labels: (!shot.forward.labels.calls.is_empty()).into(),
            ..shot.viewpoints.constants
        };
        let drawing_frame = frame.block(&constants);
        frame.supply("frame", drawing_frame);
        let (mut culled_with, mut culling_frame) = (constants, drawing_frame);
        if let Some(frozen) = shot.viewpoints.frozen {
            culled_with.views[CAMERA_VIEW as usize] = frozen;
            culling_frame = frame.block(&culled_with);
        }
        Ok(Self { buffer, lists, mark_groups, first_mark, culled_with, culling_frame })
    }

    /// Where a stage's marks begin.
    pub fn marks(&self, stage: Stage) -> u32 {
        self.first_mark + stage as u32 * mark_words(self.mark_groups)
    }
}

/// A count for each group, and then its bits.
fn mark_words(groups: u32) -> u32 {
    groups * (1 + GROUP_MARK_WORDS)
}
