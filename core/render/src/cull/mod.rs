//! GPU-driven culling: from instances to lists of meshlets to draw, with their vertices in place.
//!
//! After Haar and Aaltonen, "GPU-Driven Rendering Pipelines". One dispatch tests every instance against every
//! view. Each [`Stage`] then chooses meshlets by level of detail, and tests them against the frustum, their
//! normal cone and the HZB. The camera has two stages, as in two-pass occlusion culling: what the last
//! frame's HZB hides in the early one is tested again in the late one, against this frame's.

mod capacity;
mod stage;
mod work_lists;

pub(crate) use capacity::{Capacities, FrameCounters, ListLayout};
pub(crate) use stage::Stage;
pub(crate) use work_lists::WorkLists;

use claykiln_plan::BufferId;

use crate::{
    frame_graph::{Constants, FrameGraph, Inputs, PassBuilder},
    gpu_scene::GpuScene,
    layout::{CHUNK_LIST, CHUNK_VERTICES, INSTANCE_THREADS, JOB_LIST, JOB_MESHLETS},
    shaders::{Features, Shader, features, shaders},
    views::ViewId,
};

shaders! {
    INSTANCES = Shader::new("Instances", "instances").with(features![WRITES_POSES, WRITES_LISTS]).varying(features![COMPUTE_RASTER, RIGS]);
    MESHLETS = Shader::new("Meshlets", "meshlets").with(features![WRITES_LISTS]).varying(features![COMPUTE_RASTER]);
    DEFORM = Shader::new("Deform", "deform").with(features![WRITES_VERTICES]).only_for(Features::RIGS);
}

/// What every culling pass goes by.
pub(crate) struct Culler<'a> {
    pub scene: &'a GpuScene,
    pub lists: &'a WorkLists,
    /// The frame's constants, with a frozen camera in the place of the one that draws.
    pub frame: Constants,
}

impl Inputs for Culler<'_> {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.with(self.scene).with(self.lists).read("frame", self.frame)
    }
}

/// Poses every instance, tests it against the collision `queries`, and culls it for every view.
pub(crate) fn instances(frame: &mut FrameGraph, culler: &Culler, queries: Option<BufferId>) {
    frame
        .pass("instances", &INSTANCES)
        .with(culler)
        .read("queries", queries)
        .repeat(culler.scene.actors + culler.scene.instances.div_ceil(INSTANCE_THREADS));
}

/// Lists the meshlets that a stage draws, from `view` on, and deforms the vertices that they need.
pub(crate) fn meshlets(frame: &mut FrameGraph, culler: &Culler, stage: Stage, view: ViewId) {
    let Culler { scene, lists, .. } = *culler;
    let (record, capacity) = (frame.constants(&lists.stage(stage, view)), |kind| {
        lists.layout.capacity(stage as u32, kind)
    });
    frame
        .pass(stage.names().meshlets, &MESHLETS)
        .with(culler)
        .read("stage", record)
        .stride(capacity(JOB_LIST) * u64::from(JOB_MESHLETS));
    if scene.actors > 0 {
        frame
            .pass(stage.names().deform, &DEFORM)
            .with(scene)
            .with(lists)
            .read("stage", record)
            .stride(capacity(CHUNK_LIST) * u64::from(CHUNK_VERTICES));
    }
}
