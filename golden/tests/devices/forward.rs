//! The forward passes: as a path for everything, and for materials that come at run time.

use std::time::Duration;

use claykiln_golden::{
    Table, check_against,
    compare::Tolerance,
    scenes::{self, SceneBuilder, material},
};
use claykiln_render::choices::{Choices, DrawPath};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, UVec2, Vec3, Vec4},
    graph::{Graph, Op, Output},
    scene::{AlphaMode, Material, Node, NodeId, Primitive, Scene},
    view::{Culling, Labels, Shadows, View},
};
use pollster::block_on;

use crate::{
    device::{Device, Draw, Renderer, assert_identical},
    edits, pictures,
};

on_every_device!(
    picks_find_forward_surfaces_as_the_reference_does,
    culling_changes_no_forward_surface_or_its_shadow,
    a_coat_shows_on_the_very_triangles_that_it_covers,
    a_simplified_surface_does_not_poke_through_its_coat,
    flat_normals_keep_their_digits_far_from_a_meshs_origin,
);

/// Each way of merging draws: none, multi-draws and instances.
pub const WAYS: [(Device, DrawPath); 3] = [
    (Device::Hardware, DrawPath::Naive),
    (Device::Hardware, DrawPath::Batched),
    (Device::Wgpu, DrawPath::Batched),
];

pub fn glass() -> Material {
    material(|m| (m.base_color, m.alpha_mode) = (Vec4::new(0.2, 0.5, 1.0, 0.6), AlphaMode::Blend))
}

pub fn speckled() -> Material {
    let graph = Graph::builder()
        .node("speckles", Op::Noise3d, [("amplitude", Vec3::new(2.0, -2.0, 1.0).into())])
        .output(Output::BaseColor, "speckles");
    material(|m| m.graph = Some(graph.build().unwrap()))
}

pub fn add_ball(scene: &mut Scene, material: Material) -> NodeId {
    let shape = scene.add_geometry(shapes::sphere(0.6, 16)).unwrap();
    let material = scene.add_material(material).unwrap();
    let mesh = scene.add_mesh([Primitive::new(shape, material)]).unwrap();
    scene.add_node(Node::at(DVec3::Y).with_mesh(mesh)).unwrap()
}

pub fn open((device, path): (Device, DrawPath)) -> Renderer {
    device.open_with(Choices { path: Some(path), ..Choices::default() })
}

/// The golden scenes and edits against the reference, and a larger scene against Clay.
fn draws_as_clay_does(way: (Device, DrawPath)) {
    let renderer = &mut open(way);
    pictures::one_golden_scene_in(3, renderer);
    edits::each_edit_shows_in_the_next_picture(renderer);

    let (plaza, mut view) = pictures::demo_at("plaza", [240, 135]);
    (view.labels, view.lod_error_px) = (Labels::ALL, 0.0);
    assert_draws_as_clay(renderer, way.0, [("plaza".into(), plaza, view)]);
}

pub fn assert_draws_as_clay(
    renderer: &mut Renderer,
    device: Device,
    scenes: impl IntoIterator<Item = (String, Scene, View)>,
) {
    let mut table = Table::new(format!("{} against Clay", renderer.label()));
    for (name, scene, view) in scenes {
        let (clay, actual) =
            (device.with(|it| it.draw(&scene, &view)), renderer.draw(&scene, &view));
        assert_eq!(renderer.stats().clusters, Default::default());
        let label = renderer.label();
        table.add(&name, check_against(&clay, &Tolerance::SAME_PICTURE, &name, &label, &actual));
    }
    table.assert_all_passed();
}

#[test]
fn the_naive_path_draws_as_clay_does() {
    draws_as_clay_does(WAYS[0]);
}

#[test]
fn multi_draws_draw_as_clay_does() {
    draws_as_clay_does(WAYS[1]);
}

#[test]
fn instanced_draws_draw_as_clay_does() {
    draws_as_clay_does(WAYS[2]);
}

fn picks_find_forward_surfaces_as_the_reference_does(renderer: &mut Renderer) {
    for name in ["blending", "vertex_offset"] {
        let (scene, mut view) = (scenes::find(name).unwrap().build)();
        view.labels = Labels::NONE;
        let pixels = (0..48).map(|index| {
            (UVec2::new(index % 8, index / 8) * 2 + 1) * view.size / UVec2::new(16, 12)
        });
        pixels.for_each(|pixel| renderer.pick(pixel));
        renderer.draw(&scene, &view);
        let picks = renderer.answers().last().unwrap().picks;
        assert_eq!(picks.len(), 48);
        for found in picks {
            let expected = scene.pick(&view, found.pixel).unwrap();
            let is_near = (found.depth - expected.depth).abs() <= 1e-3 * expected.depth;
            assert!(found.node == expected.node && is_near, "{name}: {found:?}, not {expected:?}");
        }
    }
}

/// Nothing of Clay's is in view, so only the pane says where the caster's shadow will be read.
fn culling_changes_no_forward_surface_or_its_shadow(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    stage.object(shapes::grid([6.0; 2], [1, 1]), glass(), [0.0; 3]);
    stage.object(shapes::cuboid([1.0; 3]), material(|_| ()), [-6.0, 8.0, 5.0]);
    let (scene, mut view) = stage.seen_from([0.0, 4.0, 4.0], [0.0; 3]);
    let unshadowed = renderer.draw(&scene, &view);
    view.shadows = Shadows::Within(20.0);
    let culled = renderer.draw(&scene, &view);
    assert!(culled.color != unshadowed.color);
    for culling in [Culling::Frustum, Culling::Off] {
        view.culling = culling;
        assert_identical(&renderer.draw(&scene, &view), &culled, "culled");
    }
}

fn a_coat_shows_on_the_very_triangles_that_it_covers(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    for surface in [glass(), material(|_| ())] {
        stage.object(shapes::grid([20.0; 2], [2, 2]), surface.clone(), [0.0; 3]);
        stage.object(shapes::sphere(0.6, 16), surface, [0.0, 0.8, 0.0]);
    }
    let (scene, mut view) = stage.seen_from([0.3, 1.5, 4.0], [0.0, 0.5, 0.0]);
    // Ids are left out, since a tie for those goes to the later node.
    view.labels = Labels::NONE;
    renderer.assert_draws_as_the_reference("a coat", &scene, &view);
}

fn a_simplified_surface_does_not_poke_through_its_coat(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    let body = stage.object(shapes::torus(1.0, 0.4, 96), material(|_| ()), [0.0; 3]);
    stage.object(shapes::torus(1.0, 0.402, 96), glass(), [0.0; 3]);
    let (scene, mut view) = stage.seen_from([0.0, 3.0, 4.0], [0.0; 3]);
    let [full, simplified] = [0.0, 1.0].map(|error_px| {
        view.lod_error_px = error_px;
        let ids = renderer.draw(&scene, &view).ids;
        let label = scene.node(body).unwrap().label;
        (ids.iter().filter(|&&id| id == label).count(), renderer.stats().triangles_drawn)
    });
    // At its outline it may still stray past the coat.
    assert!(simplified.1 < full.1 && full.0 == 0 && simplified.0 < 20, "{full:?} {simplified:?}");
}

fn flat_normals_keep_their_digits_far_from_a_meshs_origin(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    let mut shape = shapes::cuboid([1.0; 3]);
    shape.positions.iter_mut().for_each(|position| *position += 1e5);
    shape.normals.clear();
    stage.object(shape, glass(), [-1e5; 3]);
    let (scene, view) = stage.seen_from([1.5, 1.2, 2.0], [0.0; 3]);
    renderer.assert_draws_as_the_reference("far from its origin", &scene, &view);
}

#[test]
fn a_stand_in_draws_a_new_material_until_its_pipelines_are_built() {
    for device in [Device::Compute, Device::Wgpu] {
        let mut renderer = device.open();
        let mut stage = SceneBuilder::sunlit();
        stage.floor(4.0);
        let (mut scene, view) = stage.seen_from([0.0, 1.5, 4.0], [0.0, 1.0, 0.0]);
        let frame = |renderer: &mut Renderer, scene: &Scene| {
            renderer.submit(scene, &view).unwrap();
            block_on(renderer.picture()).unwrap()
        };
        frame(&mut renderer, &scene);
        let stalls = renderer.totals().pipelines_created;

        let mut without_graph = scene.clone();
        add_ball(&mut without_graph, material(|_| ()));
        add_ball(&mut scene, speckled());
        let stand_in = frame(&mut renderer, &scene);
        assert!(renderer.stats().pipelines_pending > 0);
        assert_identical(&device.with(|it| it.draw(&without_graph, &view)), &stand_in, "stand-in");

        let real = loop {
            let picture = frame(&mut renderer, &scene);
            if renderer.stats().pipelines_pending == 0 {
                break picture;
            }
            std::thread::sleep(Duration::from_millis(20));
        };
        assert_identical(&device.with(|it| it.draw(&scene, &view)), &real, "the real material");
        assert!(real.color != stand_in.color && renderer.totals().pipelines_created == stalls);

        add_ball(&mut scene, glass());
        frame(&mut renderer, &scene);
        renderer.assert_draws_as_the_reference("a picture that waits", &scene, &view);
    }
}
