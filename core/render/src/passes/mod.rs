//! The frame, from top to bottom. Each pass is a function here, with its shader beside it.

mod backdrop;
mod batches;
mod contact;
mod culling;
mod debug;
mod display;
mod explain;
mod forward;
mod labels;
mod lists;
mod motion;
mod post;
mod queries;
mod raster;
mod shading;
mod shadow_maps;
mod shadows;
mod stage;
mod subsurface;
mod tallies;
mod viewpoints;

pub(crate) use batches::{Forward, ForwardCounts, Listing, Seen};
use claykiln_plan::{ImageId, Readback};
use claykiln_scene::view::{Culling, View};
pub(crate) use display::LinearSums;
pub(crate) use labels::{LabelImages, are_needed as needs_labels};
pub(crate) use lists::{Capacities, Counters, Lists};
pub(crate) use motion::{Keeping, Motion};
pub(crate) use post::{Grid, History, Post};
pub(crate) use queries::{Asked, QueryReadbacks};
pub(crate) use shadow_maps::ShadowMaps;
use stage::Stage;
use tallies::Tallies;

use crate::{
    frame::FrameBuilder,
    inspect::DebugView,
    layout,
    renderer::{Raster, RenderError},
    resident::Resident,
    shaders::Features,
};
pub(crate) use viewpoints::{EarlierCamera, Viewpoints, view_name};

/// All that decides one frame's passes.
pub(crate) struct Shot<'a> {
    pub resident: &'a Resident,
    /// At the size that is drawn, which `post` may scale up.
    pub view: &'a View,
    pub post: &'a Post,
    pub viewpoints: &'a Viewpoints,
    pub raster: Raster,
    /// Which of `samples` this frame adds to the picture.
    pub sample: u32,
    pub samples: u32,
    pub lists: &'a Lists,
    pub asked: &'a Asked,
    pub motion: Option<Motion>,
    pub keeping: Keeping,
    /// Whether it has to know what its pixels show.
    pub is_labelled: bool,
    pub forward: &'a Forward,
    /// Whether Clay has any instance to draw.
    pub has_clay: bool,
    /// Whether it draws those that wait for their own pipelines.
    pub stands_in: bool,
    pub debug_view: Option<&'a DebugView>,
}

impl Shot<'_> {
    /// Whether the scene has forward surfaces, in view or not.
    fn has_forward(&self) -> bool {
        self.resident.features().contains(Features::FORWARD)
    }
}

/// What a frame leaves behind.
pub(crate) struct Outputs {
    pub picture: ImageId,
    pub linear: Option<LinearSums>,
    pub labels: Option<LabelImages>,
    /// Places among the plan's readbacks.
    pub counters: usize,
    pub queries: QueryReadbacks,
    pub probes: Option<usize>,
    /// The frame's constants, as culling saw them.
    pub culled_with: layout::Frame,
}

/// Adds the passes of one frame.
pub(crate) fn plan(frame: &mut FrameBuilder, shot: &Shot) -> Result<Outputs, RenderError> {
    let tallies = Tallies::begin(frame, shot)?;
    let mut camera = raster::Target::for_camera(frame, shot)?;
    let mirror = raster::Target::for_mirror(frame, shot)?;
    shading::bin_lights(frame, shot)?;
    queries::send(frame, shot)?;
    culling::instances(frame, shot, &tallies)?;
    forward::deform(frame, shot);

    camera.draw(frame, shot, &tallies, Stage::Early)?;
    // A frozen camera keeps the pyramid that it has, and what that hides stays hidden.
    let tests_again = shot.has_clay && !shot.viewpoints.is_frozen();
    if tests_again && shot.view.culling == Culling::Full {
        culling::camera_pyramid(frame, shot, &camera);
    }
    if tests_again && shot.viewpoints.has_earlier_depths() {
        camera.draw(frame, shot, &tallies, Stage::Late)?;
    }
    let mirror = mirror
        .map(|mut mirror| mirror.draw(frame, shot, &tallies, Stage::Mirror).map(|()| mirror))
        .transpose()?;
    shadows::draw(frame, shot, &tallies, &camera, mirror.as_ref())?;

    contact::leave_out(frame)?;
    if contact::gathers_light(shot) {
        shading::shade(frame, shot, &camera, mirror.as_ref())?;
    }
    if contact::is_on(shot) {
        let has_forward_depths = forward::lay_depths(frame, shot, &camera)?;
        contact::find(frame, shot, &camera, has_forward_depths)?;
    }
    shading::shade(frame, shot, &camera, mirror.as_ref())?;
    let earlier_pose = motion::recall(frame, shot)?;
    post::apply(frame, shot, earlier_pose)?;
    let picture = display::display(frame, shot)?;
    let linear = display::linear(frame, shot)?;
    let labels = labels::draw(frame, shot, earlier_pose)?;
    motion::keep(frame, shot, earlier_pose);
    let queries = queries::collect(frame, shot, &tallies)?;
    let probes = shot.asked.subject.map(|it| explain::explain(frame, shot, &tallies, it));
    let probes = probes.transpose()?.flatten();
    shot.debug_view.map(|view| debug::show(frame, shot, &tallies, view)).transpose()?;
    let counters = frame.read_back(Readback::Buffer {
        buffer: tallies.buffer,
        offset: 0,
        bytes: size_of::<Counters>() as u64,
    });
    Ok(Outputs {
        picture,
        linear,
        labels,
        counters,
        queries,
        probes,
        culled_with: tallies.culled_with,
    })
}
