//! From instances to lists of clusters with their vertices in place.

use super::{Shot, raster::Target, stage::Stage, tallies::Tallies, viewpoints};
use crate::{
    frame::FrameBuilder,
    layout::{
        self, CHUNK_LIST, CHUNK_VERTICES, INSTANCE_THREADS, JOB_CLUSTERS, JOB_LIST,
        PYRAMID_GROUP_SIDE,
    },
    renderer::RenderError,
    shaders::Shader,
};

/// Poses every instance, tests it against the queries, and culls it for every view.
pub(super) fn instances(
    frame: &mut FrameBuilder,
    shot: &Shot,
    tallies: &Tallies,
) -> Result<(), RenderError> {
    let camera_room = viewpoints::pyramid_room(viewpoints::camera_cells(shot.view.size));
    frame.buffer::<f32>("pyramids", (viewpoints::CAMERA_PYRAMID + camera_room).into())?;
    let instances = &shot.resident.instances;
    frame
        .run("instances", Shader::Instances)
        .bind("frame", tallies.culling_frame)
        .repeat(instances.rigs.actor_count() + instances.count().div_ceil(INSTANCE_THREADS));
    Ok(())
}

/// Lists the clusters that a stage draws, and deforms the vertices that they need.
pub(super) fn clusters(frame: &mut FrameBuilder, shot: &Shot, tallies: &Tallies, stage: Stage) {
    frame.constants("stage", &layout::Stage { marks: tallies.marks(stage), ..stage.record() });
    let capacity = |kind| shot.lists.capacity(stage as u32, kind);
    frame
        .run(stage.names().clusters, Shader::Clusters)
        .bind("frame", tallies.culling_frame)
        .stride(capacity(JOB_LIST) * u64::from(JOB_CLUSTERS));
    if shot.resident.instances.rigs.actor_count() > 0 {
        frame
            .run(stage.names().deform, Shader::Deform)
            .stride(capacity(CHUNK_LIST) * u64::from(CHUNK_VERTICES));
    }
}

/// The late stage tests against this pyramid, and so does the next frame's early one. It lacks what
/// the late stage draws, which only makes that frame draw a little more.
pub(super) fn camera_pyramid(frame: &mut FrameBuilder, shot: &Shot, camera: &Target) {
    camera.supply(frame);
    let groups = viewpoints::camera_cells(shot.view.size) / PYRAMID_GROUP_SIDE;
    frame.run("depth pyramid", Shader::CameraPyramid).dispatch(groups.extend(1));
}
