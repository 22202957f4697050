//! The plans of the forward passes, their descriptors and their pipelines.

use std::{collections::BTreeSet, num::NonZeroU32};

use claykiln_plan::{Cull, Draw, DrawCount};
use claykiln_scene::{
    graph::{Graph, Op, Output},
    view::Focus,
};

use super::*;
use crate::{choices::Descriptors, debug::DebugView};

const SPACING_M: f64 = 3.0;

fn add_object(scene: &mut Scene, shape: u32, material: Material, at: DVec3) -> NodeId {
    let shape = scene.geometries.id_of(shape);
    let material = scene.add_material(material).unwrap();
    let mesh = scene.add_mesh([Primitive::new(shape, material)]).unwrap();
    scene.add_node(Node::at(at).with_mesh(mesh)).unwrap()
}

/// Objects along +X, of three shapes, each with a texture of its own.
fn row(count: u32) -> Scene {
    let mut scene = Scene::new();
    let shapes = [6, 7, 8].map(|sides| scene.add_geometry(shapes::sphere(0.5, sides)).unwrap());
    for index in 0..count {
        let image = scene.add_image(Image::from_fn(UVec2::ONE, |_| [255; 4]));
        let material =
            Material { base_color_texture: Some(Texture::new(image)), ..Default::default() };
        let at = DVec3::X * SPACING_M * f64::from(index);
        add_object(&mut scene, shapes[index as usize % 3].0, material, at);
    }
    scene
}

/// A view that shows `count` objects of a row, from the `first` on.
fn facing(first: u32, count: u32) -> View {
    let middle = DVec3::X * SPACING_M * (f64::from(first) + f64::from(count - 1) / 2.0);
    // A right angle shows twice the distance.
    let eye = middle + DVec3::Z * SPACING_M * f64::from(count) / 2.0;
    let lens = Projection::perspective(std::f64::consts::FRAC_PI_2, 0.1);
    View { camera: Camera::look_at(eye, middle, DVec3::Y, lens), size: UVec2::splat(512), ..view() }
}

fn on(path: DrawPath) -> Choices {
    Choices { path: Some(path), ..Choices::default() }
}

fn draws_of<'a>(plan: &'a FramePlan, name: &str) -> &'a [Draw] {
    match plan.passes.iter().find(|pass| pass.name == name).map(|pass| pass.work) {
        Some(Work::Render { draws, .. }) => draws.of(&plan.draws),
        _ => &[],
    }
}

fn tinted(color: Vec3) -> Material {
    let graph = Graph::builder()
        .node("noise", Op::Noise3d, [("amplitude", color.into())])
        .output(Output::BaseColor, "noise");
    Material { graph: Some(graph.build().unwrap()), ..Material::default() }
}

fn glass() -> Material {
    Material { alpha_mode: AlphaMode::Blend, ..Material::default() }
}

#[test]
fn a_frame_that_mixes_clay_and_forward_batches() {
    let (mut renderer, mut scene) = (renderer(FAST), scene(3));
    let raised = Graph::builder().output(Output::VertexOffset, Vec3::Y).build().unwrap();
    add_object(&mut scene, 0, Material { graph: Some(raised), ..Default::default() }, DVec3::ZERO);
    add_object(&mut scene, 0, glass(), DVec3::Y * 2.0);
    let view = View { labels: Labels::ALL, ..view() };
    frame(&mut renderer, &scene, &view);
    insta::assert_snapshot!(outline(frame(&mut renderer, &scene, &view)));
}

#[test]
fn a_pass_takes_a_call_for_each_primitive_in_view_or_each_geometry_or_just_one() {
    for (limits, path, calls) in [
        (FAST, DrawPath::Naive, 20),
        (Limits::WEBGPU, DrawPath::Batched, 3),
        (FAST, DrawPath::Batched, 1),
    ] {
        let mut renderer = renderer_with(limits, on(path));
        let plan = frame(&mut renderer, &row(50), &facing(10, 20));
        let counts = ["forward depth", "forward shade"].map(|pass| draws_of(plan, pass).len());
        assert_eq!((counts, plan.draws.len()), ([calls; 2], 2 * calls), "{path:?}");
        assert_eq!(renderer.stats().instances_visible, 20);
    }
}

#[test]
fn clay_draws_the_shadows_that_no_graph_shapes() {
    let (mut renderer, mut scene) = (renderer(FAST), scene(1));
    for material in [tinted(Vec3::ONE), glass()] {
        add_object(&mut scene, 0, material, DVec3::Y);
    }
    let plan = frame(&mut renderer, &scene, &view());
    assert_eq!(["forward casters", "forward shade"].map(|pass| draws_of(plan, pass).len()), [0, 2]);
}

#[test]
fn blended_primitives_are_drawn_from_far_to_near() {
    let mut scene = Scene::new();
    let shape = scene.add_geometry(shapes::quad([1.0; 2])).unwrap();
    for z in [-1.0, -5.0, 1.0, -3.0] {
        add_object(&mut scene, shape.0, glass(), DVec3::Z * z);
    }
    let mut renderer = renderer(FAST);
    let plan = frame(&mut renderer, &scene, &facing(0, 1));
    let &[Draw { count: DrawCount::Indexed { draw, .. }, .. }] = draws_of(plan, "forward shade")
    else {
        panic!("one call draws instances of one geometry");
    };
    let ring = plan.constants.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word));
    let drawn = ring.skip(draw.first_instance as usize).take(draw.instance_count as usize);
    assert_eq!(drawn.collect::<Vec<_>>(), [1, 3, 0, 2]);
}

#[test]
fn a_delta_writes_what_came_into_view_and_a_full_update_all_that_is_in_it() {
    for (descriptors, expected) in
        [(Descriptors::Delta, [8, 8, 8, 0, 2, 2, 2, 0]), (Descriptors::Full, [8; 8])]
    {
        let mut renderer = renderer_with(FAST, Choices { descriptors, ..on(DrawPath::Batched) });
        let scene = row(50);
        let writes = [0, 0, 0, 0, 2, 2, 2, 2]
            .map(|first| frame(&mut renderer, &scene, &facing(first, 8)).table_writes.len());
        assert_eq!(writes, expected);
    }
}

#[test]
fn more_textures_in_view_than_slots_are_refused_and_fewer_then_draw() {
    let choices = Choices { descriptor_capacity: NonZeroU32::new(4), ..Choices::default() };
    let (mut renderer, scene) = (renderer_with(FAST, choices), row(50));
    frame(&mut renderer, &scene, &facing(0, 4));
    assert_eq!(
        renderer.submit(&scene, &facing(0, 5)).unwrap_err().to_string(),
        "too large for this device: the textures in view would take 5 descriptors, and the limit is 4"
    );
    assert!(!frame(&mut renderer, &scene, &facing(30, 4)).passes.is_empty());
}

#[test]
fn graphs_of_one_shape_share_their_pipelines_and_their_batch() {
    let pipelines_and_calls = |count: u32| {
        let mut scene = row(0);
        for index in 0..count {
            add_object(&mut scene, index % 3, tinted(Vec3::splat(index as f32)), DVec3::ZERO);
        }
        let mut renderer = renderer(FAST);
        let plan = frame(&mut renderer, &scene, &facing(0, 1));
        (plan.pipelines.len(), draws_of(plan, "forward shade").len())
    };
    assert_eq!(pipelines_and_calls(30), (pipelines_and_calls(1).0, 1));
}

#[test]
fn an_instance_that_an_edit_turns_over_has_its_pipeline_already() {
    let (mut renderer, mut scene) = (renderer_with(FAST, on(DrawPath::Batched)), row(1));
    let made = frame(&mut renderer, &scene, &facing(0, 1)).pipelines.clone();
    let flipped = Transform::new(DVec3::ZERO, Quat::IDENTITY, Vec3::new(-1.0, 1.0, 1.0));
    scene.set_transform(scene.nodes.id_of(0), flipped).unwrap();
    let plan = frame(&mut renderer, &scene, &facing(0, 1));
    let (_, used) =
        made.iter().find(|it| it.0 == draws_of(plan, "forward shade")[0].pipeline).unwrap();
    assert_eq!((used.raster.unwrap().cull, plan.pipelines.len()), (Cull::Front, 0));
}

/// A renderer that has drawn a scene, and then one frame of it with a new kind of material.
fn with_new_material(material: Material) -> (GpuRenderer<Recorder>, Scene, Vec<PipelineId>) {
    let (mut renderer, mut scene) = (renderer(FAST), row(1));
    frame(&mut renderer, &scene, &view());
    add_object(&mut scene, 0, material, DVec3::Y);
    let plan = frame(&mut renderer, &scene, &view());
    let later: Vec<_> = plan.later_pipelines.iter().map(|&(id, _)| id).collect();
    assert!(plan.pipelines.is_empty() && !later.is_empty());
    (renderer, scene, later)
}

fn uses_any(plan: &FramePlan, pipelines: &[PipelineId]) -> bool {
    let dispatched = plan.passes.iter().filter_map(|pass| match pass.work {
        Work::Compute { pipeline, .. } => Some(pipeline),
        _ => None,
    });
    dispatched.chain(plan.draws.iter().map(|draw| draw.pipeline)).any(|id| pipelines.contains(&id))
}

#[test]
fn no_frame_uses_a_new_materials_pipelines_until_they_are_built() {
    let masked = Material { alpha_mode: AlphaMode::Mask(0.5), ..Material::default() };
    for material in [tinted(Vec3::ONE), glass(), masked] {
        let (mut renderer, scene, later) = with_new_material(material);
        assert!(!uses_any(frame(&mut renderer, &scene, &view()), &later));
        assert_eq!(renderer.stats().pipelines_pending as usize, later.len());
        renderer.queue.backend.built.clone_from(&later);
        frame(&mut renderer, &scene, &view());
        let plan = frame(&mut renderer, &scene, &view());
        assert!(uses_any(plan, &later) && plan.pipelines.is_empty());
        assert_eq!(renderer.stats().pipelines_pending, 0);
    }
}

#[test]
fn loading_waits_for_what_is_being_built_in_the_background() {
    let (mut renderer, scene, later) = with_new_material(tinted(Vec3::ONE));
    renderer.load(&scene, &view(), &mut |_| ()).unwrap();
    let awaited = &renderer.queue.backend.plans.last().unwrap().pipelines;
    assert_eq!(awaited.iter().map(|&(id, _)| id).collect::<Vec<_>>(), later);
}

#[test]
fn synthetic_requests_have_a_shape_for_every_48_and_compile() {
    let requests =
        crate::forward::pipelines::synthetic_requests(480, renderer(FAST).settings.features());
    let requests = requests.unwrap();
    let shaders = |name: &str| {
        let named = requests.iter().filter(|request| request.shader.name.starts_with(name));
        named.map(|request| request.shader.key).collect::<BTreeSet<_>>().len()
    };
    assert_eq!((requests.len(), shaders("ForwardShade")), (480, 10));
    let mut parsed = BTreeSet::new();
    for request in requests.iter().filter(|request| parsed.insert(request.shader.key)) {
        request.shader.parse().unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_scene_that_failed_to_load_leaves_no_upload_or_pipeline_to_the_next() {
    let first_plan = |renderer: &mut GpuRenderer<Recorder>| {
        let earlier_plans = renderer.queue.backend.plans.len();
        let pipelines = frame(renderer, &row(2), &view()).pipelines.len();
        (pipelines, renderer.queue.backend.plans[earlier_plans].uploads.len())
    };
    let mut too_large = row(2);
    let image = too_large.add_image(Image::from_fn(UVec2::new(FAST.image_side + 1, 1), |_| [0; 4]));
    let material = Material { base_color_texture: Some(Texture::new(image)), ..tinted(Vec3::ONE) };
    add_object(&mut too_large, 0, material, DVec3::ZERO);
    let mut used = renderer(FAST);
    assert!(matches!(used.submit(&too_large, &view()), Err(RenderError::TooLarge { .. })));
    assert_eq!(first_plan(&mut used), first_plan(&mut renderer(FAST)));
}

#[test]
fn host_culling_follows_edits_of_a_few_instances_or_of_most() {
    let (mut renderer, mut scene) = (renderer_with(FAST, on(DrawPath::Batched)), row(400));
    for (moved, to_x, in_view) in
        [(399..400, 0.0, 5), (0..2, -90.0, 3), (100..400, 3.0, 302), (100..101, -90.0, 301)]
    {
        frame(&mut renderer, &scene, &facing(0, 4));
        moved.for_each(|node| {
            scene.set_transform(scene.nodes.id_of(node), DVec3::X * to_x).unwrap()
        });
        frame(&mut renderer, &scene, &facing(0, 4));
        assert_eq!(renderer.stats().instances_visible, in_view);
    }
}

/// A pass panics if its shader has a slot that it does not fill.
#[test]
fn every_pass_of_a_scene_with_everything_is_given_all_that_its_shader_reads() {
    let (mut scene, mut view) = (
        scene(1),
        View {
            labels: Labels::ALL,
            effects: Effects::STANDARD,
            shadowed_lamps: 1,
            samples: 2,
            render_scale: 0.5,
            linear_color: true,
            ..view()
        },
    );
    (view.effects.focus, view.effects.shutter_s) = (Some(Focus::new(3.0, 2.0)), 0.01);
    let raised = Graph::builder().output(Output::VertexOffset, Vec3::Y).build().ok();
    let mut clear = Material::plain(Vec3::ONE, 0.0, 0.0);
    clear.transmission.strength = 1.0;
    let skin =
        Material { scattering_distance_m: Vec3::ONE, ..Material::plain(Vec3::ONE, 0.0, 0.5) };
    for material in [Material { graph: raised, ..Material::default() }, glass(), clear, skin] {
        add_object(&mut scene, 0, material, DVec3::Y);
    }
    for limits in [FAST, Limits::WEBGPU] {
        let mut renderer = renderer(limits);
        renderer.start(&scene, &view).unwrap();
        for show in [None, None].into_iter().chain(DebugView::ALL.map(Some)) {
            renderer.set_debugging(Debugging { show, culling_camera: None });
            renderer.pick(UVec2::ZERO);
            renderer.inspect(Some(Subject::Pixel(UVec2::ZERO)));
            frame(&mut renderer, &scene, &view);
        }
        let passes = renderer.queue.backend.plans.iter().flat_map(|plan| &plan.passes);
        let names: BTreeSet<_> = passes.map(|pass| pass.name).collect();
        for name in
            ["subsurface", "backdrop", "defocus blend", "motion blur", "taa", "overdraw", "explain"]
        {
            assert!(names.contains(name), "{name}");
        }
    }
}
