//! The earlier pose, which labels and effects measure motion from.
//!
//! A frame ends by keeping its own pose on the device, so that is in order with the frames in flight
//! and the host never waits for it.

use claykiln_plan::{BufferId, Work};
use claykiln_scene::view::Camera;
use glam::{Mat4, Vec4};

use super::{Shot, forward, viewpoints};
use crate::{
    frame::{FrameBuilder, Sizing},
    layout::{Earlier, Placement},
    renderer::RenderError,
    shaders::Shader,
};

/// What saw the pose that the device has kept, and when.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub earlier_camera: Camera,
    pub time_s: f32,
    /// How many there were.
    pub instances: u32,
    /// The number of the plan that kept it.
    pub plan: u32,
}

/// Whose places a frame keeps for the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeping {
    Nothing,
    /// Those of the instances in view, which is all that effects need.
    Seen,
    All,
}

/// The device's copy of a pose.
#[derive(Clone, Copy)]
pub(super) struct KeptPose {
    placements: BufferId,
    /// Joints and morph weights.
    pub poses: BufferId,
}

/// Supplies the earlier pose and labels the forward surfaces, if the frame has a use for either.
pub(super) fn recall(
    frame: &mut FrameBuilder,
    shot: &Shot,
) -> Result<Option<KeptPose>, RenderError> {
    let keeps = shot.keeping != Keeping::Nothing;
    if !shot.is_labelled && !keeps {
        return Ok(None);
    }
    let earlier = shot.motion.map_or_else(Earlier::default, |motion| earlier(shot, motion));
    frame.constants("earlier", &Earlier { this_plan: frame.planned().number as u32, ..earlier });

    let room = |count: u64| if keeps || shot.motion.is_some() { count } else { 0 };
    let (instances, pose_quads) =
        (room(shot.resident.instances.count().into()), room(shot.resident.pose_quads()));
    let sizing = if keeps && shot.motion.is_none() { Sizing::Exact } else { Sizing::Growing };
    let placements = frame.sized_buffer::<Placement>("earlier_placements", instances, sizing)?;
    let poses = frame.sized_buffer::<Vec4>("earlier poses", pose_quads, sizing)?;
    forward::label(frame, shot, poses)?;
    Ok(Some(KeptPose { placements, poses }))
}

fn earlier(shot: &Shot, Motion { earlier_camera, time_s, instances, plan }: Motion) -> Earlier {
    let (clip_from_frame, origin) =
        viewpoints::earlier_clip_from_frame(&earlier_camera, shot.view.size);
    // With this frame's offset on both sides, none of it shows as motion.
    let offset = Mat4::from_translation(-shot.post.grid.offset.extend(0.0));
    Earlier {
        clip_from_frame: offset * clip_from_frame,
        origin,
        instance_count: instances,
        plan,
        this_plan: 0,
        // A new instance's place holds anything until it is written.
        first_always_kept: if shot.keeping == Keeping::All { 0 } else { instances },
        time_s,
    }
}

/// Puts this frame's pose in the earlier one's place.
pub(super) fn keep(frame: &mut FrameBuilder, shot: &Shot, kept: Option<KeptPose>) {
    let Some(kept) = kept.filter(|_| shot.keeping != Keeping::Nothing) else { return };
    frame
        .run("keep placements", Shader::KeepPlacements)
        .bind("placements", kept.placements)
        .stride(shot.resident.instances.count().into());
    let bytes = shot.resident.pose_quads() * size_of::<Vec4>() as u64;
    if bytes > 0 {
        let (source, target) = (shot.resident.buffers.poses, kept.poses);
        frame.add_pass("keep poses", Work::Copy { source, target, bytes });
    }
}
