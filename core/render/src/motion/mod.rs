//! The earlier pose, from which labels and effects measure motion vectors.
//!
//! A frame ends by keeping its own pose on the device, so that is in order with the frames in flight
//! and the host never waits for it.

use claykiln_plan::BufferId;
use claykiln_scene::view::Camera;
use glam::{IVec3, Mat4, Vec4};

use crate::{
    cull::WorkLists,
    frame_graph::{Constants, FrameGraph, Inputs, PassBuilder, Persistent, Sizing},
    gpu_scene::GpuScene,
    layout::{Rows, records},
    shaders::{Shader, shaders},
    views::{Grid, ViewBasis},
};

shaders! {
    KEEP_PLACEMENTS = Shader::new("KeepPlacements", "keep_placements");
}

records! {
    /// What motion is measured from.
    struct Earlier {
        clip_from_frame: Mat4,
        origin: IVec3,
        /// How many instances it had. Later ones have no motion yet.
        instance_count: u32,
        /// The number of the frame that kept its placements, and of this one.
        kept_in_frame: u32,
        this_frame: u32,
        /// From this instance on, this frame keeps even those that the camera does not draw.
        first_always_kept: u32,
        time_s: f32,
    }

    /// Where an instance was.
    struct Placement {
        cell_from_mesh: Rows,
        cell: IVec3,
        /// The number of the frame that kept it.
        kept_in_frame: u32,
    }
}

static PLACEMENTS: Persistent = Persistent::named("earlier_placements");
static POSES: Persistent = Persistent::named("earlier poses");

/// What saw the pose that the device has kept, and when.
#[derive(Clone, Copy)]
pub(crate) struct PoseHistory {
    pub earlier_camera: Camera,
    pub time_s: f32,
    /// How many there were.
    pub instances: u32,
    /// The number of the frame that kept it.
    pub frame: u32,
}

/// Whose places a frame keeps for the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum KeptPoses {
    Nothing,
    /// Those of the instances in view, which is all that effects need.
    Seen,
    All,
}

/// The device's copy of a pose. It takes the place of the scene's own joints and morph weights.
pub(crate) struct EarlierPose {
    constants: Constants,
    placements: BufferId,
    poses: BufferId,
    kept: KeptPoses,
}

impl Inputs for EarlierPose {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.read("earlier", self.constants)
            .read("earlier_placements", self.placements)
            .read("poses", self.poses)
    }
}

/// The pose that `history` saw. With none, nothing has moved. This frame will leave `kept` in its place.
pub(crate) fn recall(
    frame: &mut FrameGraph,
    scene: &GpuScene,
    grid: Grid,
    history: Option<PoseHistory>,
    kept: KeptPoses,
) -> EarlierPose {
    let earlier = history.map_or_else(Earlier::default, |it| earlier(it, grid, kept));
    let constants =
        frame.constants(&Earlier { this_frame: frame.frame_number() as u32, ..earlier });
    let keeps = kept != KeptPoses::Nothing;
    let [instances, pose_quads] = if keeps || history.is_some() {
        [scene.instances.into(), scene.pose_quads]
    } else {
        [0; 2]
    };
    let sizing = if keeps && history.is_none() { Sizing::Exact } else { Sizing::Growing };
    let placements = frame.history_buffer::<Placement>(&PLACEMENTS, instances, sizing);
    EarlierPose {
        constants,
        placements,
        poses: frame.history_buffer::<Vec4>(&POSES, pose_quads, sizing),
        kept,
    }
}

fn earlier(
    PoseHistory { earlier_camera, time_s, instances, frame }: PoseHistory,
    grid: Grid,
    kept: KeptPoses,
) -> Earlier {
    let basis = ViewBasis::at(&earlier_camera, grid.drawn_size);
    // With this frame's offset on both sides, none of it shows as motion.
    let offset = Mat4::from_translation(-grid.offset.extend(0.0));
    Earlier {
        clip_from_frame: offset * basis.camera(&earlier_camera).clip_from_frame,
        origin: basis.origin,
        instance_count: instances,
        kept_in_frame: frame,
        this_frame: 0,
        // A new instance's place holds anything until it is written.
        first_always_kept: if kept == KeptPoses::All { 0 } else { instances },
        time_s,
    }
}

/// Puts this frame's pose in the earlier one's place.
pub(crate) fn keep(
    frame: &mut FrameGraph,
    scene: &GpuScene,
    lists: &WorkLists,
    earlier: &EarlierPose,
) {
    if earlier.kept == KeptPoses::Nothing {
        return;
    }
    frame
        .pass("keep placements", &KEEP_PLACEMENTS)
        .with(scene)
        .with(lists)
        .read("earlier", earlier.constants)
        .write("placements", earlier.placements)
        .stride(scene.instances.into());
    if scene.pose_quads > 0 {
        frame.copy(
            "keep poses",
            scene.buffers.poses,
            (earlier.poses, 0),
            scene.pose_quads * size_of::<Vec4>() as u64,
        );
    }
}
