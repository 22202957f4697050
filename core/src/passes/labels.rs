//! Depth, ids, normals and motion, from the first sample.
//!
//! Motion needs the last frame's pose. A frame that asks for it ends by copying its own, on the
//! device, so the copy is in order with the frames in flight and the host never waits for it.

use glam::{UVec3, Vec4};

use super::{Asked, Shot, forward, viewpoints};
use crate::{
    frame::{FrameBuilder, Sizing},
    layout::{Earlier, Instance},
    plan::{BufferId, Format, ImageId, Work},
    renderer::RenderError,
    shaders::Shader,
    view::{Camera, Labels, View},
};

/// What saw the pose that the device has kept, and when.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub earlier_camera: Camera,
    pub time_s: f32,
    /// How many there were.
    pub instances: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct LabelImages {
    pub depths_and_ids: ImageId,
    pub normals: ImageId,
    pub motion: ImageId,
}

/// Whether a frame has to know what its pixels show.
pub(crate) fn are_needed(view: &View, sample: u32, asked: &Asked) -> bool {
    sample == 0
        && (view.labels != Labels::NONE || !asked.pixels.is_empty() || asked.subject.is_some())
}

/// Also leaves what picks need to know of the forward surfaces.
pub(super) fn draw(
    frame: &mut FrameBuilder,
    shot: &Shot,
) -> Result<Option<LabelImages>, RenderError> {
    let (view, resident) = (shot.view, shot.resident);
    if !are_needed(view, shot.sample, shot.asked) {
        return Ok(None);
    }
    let earlier = shot.motion.map_or_else(
        Earlier::default,
        |Motion { earlier_camera, time_s, instances }| {
            let (clip_from_frame, origin) =
                viewpoints::earlier_clip_from_frame(&earlier_camera, view.size);
            Earlier {
                clip_from_frame,
                origin,
                instance_count: instances,
                unused: UVec3::ZERO,
                time_s,
            }
        },
    );
    frame.constants("earlier", &earlier);
    let kept = |count: u64| if view.labels.motion { count } else { 0 };
    let (instance_count, pose_quads) =
        (kept(resident.instances.count().into()), kept(resident.pose_quads()));
    let sizing = if shot.motion.is_some() { Sizing::Growing } else { Sizing::Exact };
    let instances = frame.sized_buffer::<Instance>("earlier_instances", instance_count, sizing)?;
    let poses = frame.sized_buffer::<Vec4>("earlier poses", pose_quads, sizing)?;
    forward::label(frame, shot, poses)?;
    if view.labels == Labels::NONE {
        return Ok(None);
    }

    let images = LabelImages {
        depths_and_ids: frame.storage_image("depths_and_ids", Format::Rg32Uint, view.size)?,
        normals: frame.storage_image("normal_labels", Format::Rgba32Uint, view.size)?,
        motion: frame.storage_image("motion_labels", Format::Rg32Uint, view.size)?,
    };
    frame.run("labels", Shader::Labels).bind("poses", poses).cover(view.size);

    keep::<Instance>(
        frame,
        "keep instances",
        [resident.buffers.instances, instances],
        instance_count,
    );
    keep::<Vec4>(frame, "keep poses", [resident.buffers.poses, poses], pose_quads);
    Ok(Some(images))
}

fn keep<T>(
    frame: &mut FrameBuilder,
    name: &'static str,
    [source, target]: [BufferId; 2],
    count: u64,
) {
    if count > 0 {
        frame.add_pass(name, Work::Copy { source, target, bytes: count * size_of::<T>() as u64 });
    }
}
