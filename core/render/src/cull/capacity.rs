//! How long each of the device's lists may be.
//!
//! The worst case, every meshlet of every instance in every view, is far more than frames need. So
//! a list starts at a guess and grows with the lengths that are read back, well before it is full.

use bytemuck::{Pod, Zeroable};
use claykiln_plan::backend::Limits;
use glam::{UVec2, UVec4};

use crate::{
    choices::Raster,
    gpu_scene::GpuScene,
    layout::{
        BLOCK_LIST, CASCADES, CHUNK_LIST, COUNTERS, DRAWN_LIST, HIT_LIST, JOB_LIST, LATE_STAGE,
        LIST_COUNTERS, LISTS, ListSpan, MIRROR_STAGE, SHADOW_STAGE, STAGE_LISTS, TILE_LIST,
    },
    shaders::Features,
};

/// The first guess at a list of jobs, meshlets or tiles, beside one entry for each instance.
const USUAL_ENTRIES: u64 = 1 << 18;
/// At the meshlets in one map of a punctual light, which sees little and has a sixteenth of a cascade's texels.
const USUAL_PUNCTUAL_MESHLETS: u64 = USUAL_ENTRIES / 4;
/// At a list of blocks: a few hundred triangles that each fill the picture.
const USUAL_BLOCKS: u64 = 1 << 16;
/// At the hits of collision queries, all of which are read back.
const USUAL_HITS: u64 = 1 << 12;
/// A list that is half full grows to this many times its length.
const GROWTH: u64 = 3;

/// The counters that are read back.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FrameCounters(pub [u32; COUNTERS as usize]);

impl FrameCounters {
    /// The entries that a frame had for a list, whether or not they fitted.
    pub fn length(&self, list: u32) -> u32 {
        self.0[(list * LIST_COUNTERS + 1) as usize]
    }
}

/// What frames have shown of each list's length.
pub(crate) struct Capacities {
    longest: [u32; LISTS as usize],
    grown: [u64; LISTS as usize],
}

impl Capacities {
    pub const UNKNOWN: Self = Self { longest: [0; LISTS as usize], grown: [0; LISTS as usize] };

    pub fn observe(&mut self, counters: &FrameCounters, lists: &ListLayout) {
        for (list, (longest, grown)) in (0..).zip(self.longest.iter_mut().zip(&mut self.grown)) {
            let length = counters.length(list);
            *longest = length.max(*longest);
            if length > lists.span(list).capacity / 2 {
                *grown = (GROWTH * u64::from(length)).max(*grown);
            }
        }
    }
}

/// Where each list lies in the one buffer that holds them.
#[derive(Clone, Copy)]
pub(crate) struct ListLayout {
    spans: [ListSpan; LISTS as usize],
    pub entries: u64,
}

impl ListLayout {
    /// The entries are more than the device holds only if frames have needed that many.
    pub fn new(
        capacities: &Capacities,
        scene: &GpuScene,
        queries: usize,
        punctual_maps: u32,
        limits: &Limits,
    ) -> Self {
        let bounds: [_; LISTS as usize] =
            std::array::from_fn(|list| bounds(list as u32, scene, queries as u64, punctual_maps));
        let needed = |list: usize| u64::from(capacities.longest[list]).min(bounds[list].1);
        let spare = |list: usize| {
            bounds[list]
                .0
                .max(capacities.grown[list])
                .min(bounds[list].1)
                .saturating_sub(needed(list))
        };
        let sum = |of: &dyn Fn(usize) -> u64| (0..LISTS as usize).map(of).sum::<u64>();
        let limit = limits.buffer_bytes.min(u32::MAX.into()) / size_of::<UVec4>() as u64;
        let (wished, room) = (sum(&spare).max(1), limit.saturating_sub(sum(&needed)));

        let mut entries = 0;
        let spans = std::array::from_fn(|list| {
            let capacity = needed(list) + spare(list) * room.min(wished) / wished;
            entries += capacity;
            ListSpan {
                start: (entries - capacity) as u32,
                capacity: capacity as u32,
                unused: UVec2::ZERO,
            }
        });
        Self { spans, entries }
    }

    pub fn span(&self, list: u32) -> ListSpan {
        self.spans.get(list as usize).copied().unwrap_or_default()
    }

    pub fn capacity(&self, stage: u32, kind: u32) -> u64 {
        self.span(stage * STAGE_LISTS + kind).capacity.into()
    }

    pub fn held(&self, counters: &FrameCounters, list: u32) -> bool {
        counters.length(list) <= self.span(list).capacity
    }
}

/// A list's usual length, and the most that it can have.
fn bounds(list: u32, scene: &GpuScene, queries: u64, punctual_maps: u32) -> (u64, u64) {
    let (instances, workload) = (u64::from(scene.instances), scene.workload);
    if list == HIT_LIST {
        return (USUAL_HITS + 16 * queries, instances * queries);
    }
    let (stage, kind) = (list / STAGE_LISTS, list % STAGE_LISTS);
    let views = if stage == SHADOW_STAGE { (CASCADES + punctual_maps).into() } else { 1 };
    let (usual, first_punctual_stage) = (USUAL_ENTRIES + instances, SHADOW_STAGE + CASCADES);
    match (kind, scene.raster()) {
        _ if stage == MIRROR_STAGE && !scene.features.contains(Features::MIRROR) => (0, 0),
        _ if stage >= first_punctual_stage + punctual_maps => (0, 0),
        // The hardware lists each shadow map on its own, and a double-sided meshlet twice.
        (DRAWN_LIST, Raster::Hardware) if stage >= first_punctual_stage => {
            (USUAL_PUNCTUAL_MESHLETS, 2 * workload.meshlets)
        }
        (DRAWN_LIST, Raster::Hardware) => (usual, 2 * workload.meshlets),
        _ if stage > SHADOW_STAGE => (0, 0),
        // Each thread that shares a job may hold back its own part.
        (JOB_LIST, _) if stage == LATE_STAGE => (usual, workload.meshlets),
        (JOB_LIST, _) => (usual, views * workload.jobs),
        (DRAWN_LIST, _) => (usual, views * workload.meshlets),
        (CHUNK_LIST, _) => (scene.chunks, scene.chunks),
        (TILE_LIST, Raster::Compute) => (4 * USUAL_ENTRIES, 16 * views * workload.triangles),
        (BLOCK_LIST, Raster::Compute) => (USUAL_BLOCKS, u32::MAX.into()),
        _ => (0, 0),
    }
}
