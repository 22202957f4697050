//! Tests of the plans alone, on a backend that carries nothing out.

mod asides;
mod edits;
mod forward;
mod reports;

use std::{collections::HashSet, fmt::Write, sync::Arc};

use claykiln_plan::{
    Access, Bound, FramePlan, Groups, PipelineDescription, PipelineId, Readback, Work,
    backend::{Backend, DeviceError, DeviceKind, FrameResults, Limits},
    pipeline_sort::{BuildOptions, BuildReport},
};
use claykiln_scene::{
    demo::shapes,
    environment::Environment,
    scene::{Mirror, Scene, *},
    view::{Camera, Culling, Effects, Labels, Projection, Shadows, View},
};
use glam::{DVec3, Quat, UVec2, Vec3, Vec4};

use super::*;
use crate::{
    choices::{Choices, Raster, Tier},
    cull::{FrameCounters, ListLayout},
    error::RenderError,
    renderer::NullBackend,
};

/// Keeps each plan on its way to no device.
struct Recorder {
    device: NullBackend,
    plans: Vec<FramePlan>,
    /// What the next results say has been built in the background.
    built: Vec<PipelineId>,
}

impl Backend for Recorder {
    fn info(&self) -> &DeviceInfo {
        self.device.info()
    }

    fn build_ahead(
        &mut self,
        requests: &[PipelineDescription],
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, DeviceError> {
        self.device.build_ahead(requests, options, progress)
    }

    fn submit(&mut self, plan: &FramePlan) -> Result<(), DeviceError> {
        self.plans.push(plan.clone());
        self.device.submit(plan)
    }

    fn collect(&mut self, results: &mut FrameResults) -> Result<bool, DeviceError> {
        let is_collected = self.device.collect(results)?;
        if is_collected {
            results.pipelines_ready = std::mem::take(&mut self.built);
        }
        Ok(is_collected)
    }

    async fn finish_all_but(&mut self, newest: usize) -> Result<(), DeviceError> {
        self.device.finish_all_but(newest).await
    }
}

const FAST: Limits =
    Limits { table_slots: [1024; 4], multi_draw: true, wide_atomics: true, ..Limits::WEBGPU };

fn renderer(limits: Limits) -> GpuRenderer<Recorder> {
    renderer_with(limits, Choices::default())
}

fn renderer_with(limits: Limits, choices: Choices) -> GpuRenderer<Recorder> {
    let info =
        DeviceInfo::new("test", "NVIDIA H100".into(), String::new(), DeviceKind::Discrete, limits);
    let (plans, built) = Default::default();
    GpuRenderer::new(Recorder { device: NullBackend::new(info), plans, built }, choices).unwrap()
}

/// The plan of one more frame.
fn frame<'a>(renderer: &'a mut GpuRenderer<Recorder>, scene: &Scene, view: &View) -> &'a FramePlan {
    renderer.submit(scene, view).unwrap();
    renderer.queue.backend.plans.last().unwrap()
}

/// A mirror, a sun, a lamp, a skinned ball and this many still ones.
fn scene(balls: u32) -> Scene {
    let mut scene = Scene::new();
    let image = scene.add_image(Image::from_fn(UVec2::splat(4), |_| [255; 4]));
    let mut mesh = |shape, material| {
        let primitive = Primitive::new(
            scene.add_geometry(shape).unwrap(),
            scene.add_material(material).unwrap(),
        );
        scene.add_mesh([primitive]).unwrap()
    };
    let mut skinned = shapes::sphere(1.0, 8);
    skinned.influences =
        vec![vec![Influences { joints: [0; 4], weights: Vec4::X }; skinned.positions.len()]];
    let ball = mesh(
        shapes::sphere(1.0, 8),
        Material { base_color_texture: Some(Texture::new(image)), ..Material::default() },
    );
    let actor = mesh(skinned, Material::default());
    let water =
        mesh(shapes::quad([9.0, 9.0]), Material { planar_reflection: true, ..Material::default() });

    let mut add = |node| scene.add_node(node).unwrap();
    let joint = add(Node::default());
    let actor = add(Node::default().with_mesh(actor));
    add(Node::default().with_mesh(water));
    let down = Transform::new(DVec3::ZERO, Quat::from_rotation_x(-1.0), Vec3::ONE);
    add(Node::at(down).with_light(Light::new(LightKind::Directional, Vec3::ONE, 1.0)));
    add(Node::at(DVec3::Y).with_light(Light::new(LightKind::Point, Vec3::ONE, 1.0)));
    (0..balls).for_each(|index| _ = add(Node::at(DVec3::X * f64::from(index)).with_mesh(ball)));
    let skin = scene.add_skin(Skin::new(vec![(joint, glam::Affine3A::IDENTITY)])).unwrap();
    scene.set_skin(actor, skin).unwrap();
    scene.set_mirror(Some(Mirror::new(DVec3::ZERO, DVec3::Y))).unwrap();
    scene
}

fn view() -> View {
    static GREY: std::sync::LazyLock<Arc<Environment>> =
        std::sync::LazyLock::new(|| Environment::uniform(Vec3::ONE));
    let camera = Camera::look_at(
        DVec3::splat(5.0),
        DVec3::ZERO,
        DVec3::Y,
        Projection::perspective(1.0, 0.1),
    );
    View { environment: GREY.clone(), ..View::new(camera, [320, 180]).plain() }
}

/// A line for each pass: how much it runs, and the slots that it writes and reads.
fn outline(plan: &FramePlan) -> String {
    let mut text = String::new();
    for pass in &plan.passes {
        let (size, bindings) = match pass.work {
            Work::Compute { groups: Groups::Direct(it), bindings, .. } => {
                (format!("{it} groups"), bindings)
            }
            Work::Compute { bindings, .. } => ("indirect".into(), bindings),
            Work::Render { draws, .. } => {
                let last = draws.of(&plan.draws).last().map(|draw| draw.bindings);
                (format!("{} draws", draws.len), last.unwrap_or_default())
            }
            Work::Clear { .. } | Work::Copy { .. } => ("transfer".into(), Default::default()),
        };
        _ = writeln!(text, "{}: {size}", pass.name);
        for (verb, wanted) in [("writes", Access::Write), ("reads", Access::Read)] {
            let is_wanted = |to| matches!(to, Bound::Resource(_, access) if access == wanted);
            let bindings =
                bindings.of(&plan.bindings).iter().filter(|binding| is_wanted(binding.to));
            let names: Vec<_> = bindings.map(|binding| binding.name).collect();
            if !names.is_empty() {
                _ = writeln!(text, "    {verb} {}", names.join(", "));
            }
        }
    }
    text
}

fn steady_outline(limits: Limits) -> String {
    let (mut renderer, scene) = (renderer(limits), scene(3));
    let view = View { labels: Labels::ALL, ..view() };
    frame(&mut renderer, &scene, &view);
    outline(frame(&mut renderer, &scene, &view))
}

#[test]
fn a_frame_on_the_fast_path() {
    insta::assert_snapshot!(steady_outline(FAST));
}

#[test]
fn a_frame_at_the_limits_of_webgpu() {
    insta::assert_snapshot!(steady_outline(Limits::WEBGPU));
}

#[test]
fn a_steady_frame_creates_and_sends_nothing_and_draws_seven_times_at_any_size() {
    for balls in [1, 5000] {
        let (mut renderer, scene) =
            (renderer(Limits { wide_atomics: false, ..FAST }), scene(balls));
        (0..3).for_each(|_| _ = frame(&mut renderer, &scene, &view()));
        let plan = frame(&mut renderer, &scene, &View { time_s: 1.0, ..view() });
        let made = plan.pipelines.len() + plan.buffers.len() + plan.images.len();
        assert_eq!(
            (made, plan.upload_bytes.len(), plan.table_writes.len(), plan.draws.len()),
            (0, 0, 0, 7)
        );
    }
}

#[test]
fn moving_one_node_sends_one_instance() {
    let (mut renderer, mut scene) = (renderer(FAST), scene(5000));
    frame(&mut renderer, &scene, &view());
    for height in [1.0, 2.0] {
        scene.set_transform(scene.nodes.id_of(100), DVec3::Y * height).unwrap();
    }
    assert_eq!(
        frame(&mut renderer, &scene, &view()).upload_bytes.len(),
        size_of::<crate::layout::Instance>()
    );
}

#[test]
fn no_view_needs_a_pipeline_that_loading_did_not_make() {
    let (mut renderer, scene) = (renderer(FAST), scene(1));
    let plain = View { shadows: Shadows::Off, culling: Culling::Off, ..view() };
    renderer.load(&scene, &plain, &mut |_| ()).unwrap();
    renderer.pick(UVec2::ZERO);
    assert!(
        frame(&mut renderer, &scene, &View { labels: Labels::ALL, ..view() }).pipelines.is_empty()
    );
}

#[test]
fn each_copy_of_the_texture_table_is_written_before_it_is_read() {
    let (mut renderer, scene) = (renderer(FAST), scene(1));
    let writes = [(); 5].map(|()| frame(&mut renderer, &scene, &view()).table_writes.len());
    assert_eq!(writes, [1, 1, 1, 0, 0]);
}

#[test]
fn a_scene_past_a_limit_is_refused_by_name_and_a_smaller_one_then_draws() {
    let mut renderer = renderer(Limits { buffer_bytes: 1 << 20, ..FAST });
    let error = renderer.submit(&scene(10_000), &view()).unwrap_err();
    let expected =
        "too large for this device: instances would take 1280256 bytes, and the limit is 1048576";
    assert_eq!(error.to_string(), expected);
    assert!(!frame(&mut renderer, &scene(10), &view()).passes.is_empty());
}

#[test]
fn a_rasteriser_or_tier_that_the_device_lacks_is_refused() {
    let backend = || renderer(Limits::WEBGPU).queue.backend;
    let refusal = |tier, raster| {
        GpuRenderer::new(backend(), Choices { tier, raster, ..Choices::default() })
            .err()
            .unwrap()
            .to_string()
    };
    assert!(refusal(Some(Tier::Bindless), None).contains("descriptor indexing"));
    assert!(refusal(None, Some(Raster::Compute)).contains("64-bit atomics"));
}

#[test]
fn an_edit_that_was_loaded_ahead_is_not_written_twice_in_one_plan() {
    let (mut renderer, mut scene) = (renderer(FAST), scene(1));
    frame(&mut renderer, &scene, &view());
    for height in [1.0, 2.0] {
        renderer.load(&scene, &view(), &mut |_| ()).unwrap();
        scene.set_transform(scene.nodes.id_of(5), DVec3::Y * height).unwrap();
    }
    assert_eq!(frame(&mut renderer, &scene, &view()).uploads.len(), 1);
}

#[test]
fn the_largest_picture_of_many_samples_fits_the_limits_of_webgpu() {
    let (mut renderer, scene) = (renderer(Limits::WEBGPU), scene(1));
    let view = View { size: UVec2::splat(View::MAX_SIDE), samples: 2, ..view() };
    renderer.load(&scene, &view, &mut |_| ()).unwrap();
    assert_eq!(renderer.start(&scene, &view).map(drop), Ok(()));
}

#[test]
fn lists_that_one_view_outgrew_are_not_held_against_the_next() {
    let (mut renderer, scene) = (renderer(FAST), scene(1));
    frame(&mut renderer, &scene, &view());
    let resident = renderer.resident.as_ref().unwrap();
    let lists =
        ListLayout::new(&renderer.queue.capacities, &resident.for_passes(false), 0, 0, &FAST);
    renderer.queue.capacities.observe(&FrameCounters([1 << 24; _]), &lists);
    assert!(matches!(renderer.submit(&scene, &view()), Err(RenderError::TooLarge { .. })));
    assert_eq!(renderer.submit(&scene, &view()), Ok(()));
}

#[test]
fn a_stills_labels_samples_and_readback_are_one_plan() {
    let (mut renderer, scene) = (renderer(FAST), scene(1));
    let mut view = View { samples: 16, ..view() };
    view.labels.depth = true;
    renderer.load(&scene, &view, &mut |_| ()).unwrap();
    renderer.queue.backend.plans.clear();
    renderer.start(&scene, &view).unwrap();
    let [plan] = &renderer.queue.backend.plans[..] else { panic!("there are several") };
    let count = |name| plan.passes.iter().filter(|pass| pass.name == name).count();
    let images = plan.readbacks.iter().filter(|it| matches!(it, Readback::Image(_))).count();
    assert_eq!(
        (count("instances"), count("labels"), images, renderer.totals().frames),
        (16, 1, 2, 16)
    );
}

#[test]
fn an_effect_adds_passes_of_their_own_names_and_one_that_nothing_reads_is_dropped() {
    let (mut renderer, scene, mut view) = (renderer(FAST), scene(1), view());
    let mut names = |view: &View| {
        Vec::from_iter(frame(&mut renderer, &scene, view).passes.iter().map(|pass| pass.name))
    };
    assert!(!names(&view).contains(&"depth and motion"));
    view.effects = Effects::STANDARD;
    let names = names(&view);
    assert!(
        ["depth and motion", "taa", "bloom sum", "bloom sum #2"]
            .iter()
            .all(|it| names.contains(it)),
        "{names:?}"
    );
    assert_eq!(HashSet::<_>::from_iter(&names).len(), names.len());
}
