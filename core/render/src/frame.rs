//! The frame, from top to bottom.
//!
//! One picture can take several: each sample of a still, the earlier pose that motion is measured from, and an
//! aside for exact labels. `renderer/schedule.rs` chooses them.

use claykiln_plan::ImageId;
use claykiln_scene::view::{Culling, View};

use crate::{
    bloom,
    cull::{self, Culler, Stage},
    debug::{self, DebugView, Probe, Shows},
    depth_of_field,
    display::{self, LinearSums},
    error::RenderError,
    forward::Forward,
    frame_graph::FrameGraph,
    frame_setup::FrameSetup,
    gtao, hzb,
    labels::{self, LabelImages},
    motion, motion_blur,
    post::Post,
    queries::{self, Asked, QueryReadbacks},
    raster::{self, VisibilityBuffer},
    shade::{self, Lighting},
    shadows::{self, ShadowAtlas, Shadows},
    sky::Sky,
    subsurface::{self, Scattered},
    taa, transparency,
    views::{Sample, ViewKind, Views},
};

/// All that decides one frame. Only [`plan`] reads it: each pass is given its own part.
pub(crate) struct FrameInputs<'a> {
    pub culler: Culler<'a>,
    pub forward: Forward<'a>,
    pub sky: &'a Sky,
    pub atlas: &'a ShadowAtlas,
    /// At the size that is drawn, which TAA may scale up.
    pub view: &'a View,
    pub setup: &'a FrameSetup,
    pub asked: &'a Asked,
    pub probes: &'a [Probe],
    pub debug_view: Option<&'a DebugView>,
}

/// What a frame leaves behind. The last two are places among the plan's readbacks.
pub(crate) struct FrameOutputs {
    pub picture: Option<ImageId>,
    pub linear: Option<LinearSums>,
    pub labels: Option<LabelImages>,
    pub answers: QueryReadbacks,
    pub probes: Option<usize>,
}

/// Adds the passes of one frame.
#[rustfmt::skip]
pub(crate) fn plan(frame: &mut FrameGraph, inputs: &FrameInputs) -> Result<FrameOutputs, RenderError> {
    let &FrameInputs { ref culler, ref forward, sky, atlas, view, setup, asked, probes, debug_view } = inputs;
    let (scene, lists, views, sample) = (culler.scene, culler.lists, forward.views, setup.sample);

    // What each view sees.
    let camera = VisibilityBuffer::new(frame, scene.raster(), views.camera());
    let mirror = views.find(ViewKind::Mirror).map(|it| VisibilityBuffer::new(frame, scene.raster(), it));
    let light_bins = shade::bin_lights(frame, scene, views.shaded());
    let queries = queries::upload(frame, &asked.queries, view.camera.eye());
    cull::instances(frame, culler, queries);
    forward.deform(frame);
    let camera = draw_in_two_stages(frame, culler, views, camera, view.culling);
    let mirror = mirror.map(|it| raster::draw(frame, culler, Stage::Mirror, it));
    let maps = if setup.wants_color { views.shadow_maps() } else { &[] };
    let shadow_maps = shadows::draw(frame, Shadows { atlas, maps, culler, others: forward }, [Some(camera), mirror], view.culling);

    // Light.
    let mut lighting = Lighting::new(scene, sky, light_bins, shadow_maps);
    let shade = |frame: &mut _, lighting| shade_views(frame, lighting, forward, (camera, mirror), view, sample);
    let bounced = gtao::gathers_light(view, sample).then(|| shade(frame, lighting).0);
    let opaque_depths = gtao::is_on(view).then(|| forward.depths(frame, &camera)).flatten();
    lighting.ambient = gtao::compute(frame, &(scene, sky, &camera), opaque_depths, bounced, view, sample);
    let (radiance, forward_depths) = shade(frame, lighting);

    // What each pixel shows, and where that was.
    let earlier = motion::recall(frame, scene, sample.grid, setup.earlier_pose, setup.kept_poses);
    let forward_labels = forward.label(frame, &camera, forward_depths, &earlier);
    let surfaces = &(scene, &camera, &forward_labels);

    // The lens and the display. TAA smooths the grain of depth of field, but would make motion blur lag.
    let post = &Post::new(frame, view, sample, setup.earlier_pose, setup.taa.is_some_and(|it| !it.is_empty()));
    post.measure(frame, &(surfaces, &earlier));
    let radiance = depth_of_field::apply(frame, post, radiance);
    let radiance = taa::resolve(frame, scene, post, setup.taa, radiance);
    let radiance = motion_blur::apply(frame, post, setup.interval_s, radiance);
    let halo = bloom::scatter(frame, post, radiance);
    let shown = setup.wants_color.then(|| display::add_sample(frame, &(scene, lists), post, radiance, &halo));
    let (picture, linear) = shown.unzip();

    // Labels, answers and inspection.
    let labels = labels::draw(frame, &(surfaces, &earlier), view, sample);
    motion::keep(frame, scene, lists, &earlier);
    let answers = queries::answer(frame, surfaces, lists, &asked.pixels, sample.grid);
    let probes = debug::explain(frame, surfaces, culler, views, probes)?;
    if let (Some(debug_view), Some(labels), Some(picture)) = (debug_view, labels, picture) {
        let has_hzb = scene.has_clay && view.culling == Culling::Full;
        let shows = Shows { lighting: &lighting, lists, camera: &camera, forward, forward_labels, labels, has_hzb };
        debug::show(frame, debug_view, shows, picture)?;
    }
    Ok(FrameOutputs { picture, linear: linear.flatten(), labels, answers, probes })
}

/// Two-pass occlusion culling: first all that the last frame's HZB does not hide, then what it hid wrongly.
fn draw_in_two_stages(
    frame: &mut FrameGraph,
    culler: &Culler,
    views: &Views,
    camera: VisibilityBuffer,
    culling: Culling,
) -> VisibilityBuffer {
    let camera = raster::draw(frame, culler, Stage::Early, camera);
    // A frozen camera keeps the HZB that it has, and what that hides stays hidden.
    if !culler.scene.has_clay || views.is_frozen() || culling != Culling::Full {
        return camera;
    }
    hzb::build(frame, culler.scene, &camera, culler.lists.pyramids);
    if views.has_hzb() { raster::draw(frame, culler, Stage::Late, camera) } else { camera }
}

/// Shades the mirror's view and then the camera's. Gives its radiance, and the depths of its forward surfaces.
fn shade_views(
    frame: &mut FrameGraph,
    mut lighting: Lighting,
    forward: &Forward,
    (camera, mirror): (VisibilityBuffer, Option<VisibilityBuffer>),
    view: &View,
    sample: Sample,
) -> (ImageId, Option<ImageId>) {
    if let Some(mirror) = &mirror {
        let radiance = shade::deferred(frame, &lighting, mirror, &Scattered::default());
        transparency::draw_over(frame, forward, &lighting, mirror, radiance);
        lighting.reflection = Some(radiance);
    }
    let scattered = Scattered::new(frame, lighting.scene, view);
    let radiance = shade::deferred(frame, &lighting, &camera, &scattered);
    subsurface::spread(frame, lighting.scene, &scattered, radiance, view, sample);
    (radiance, transparency::draw_over(frame, forward, &lighting, &camera, radiance))
}
