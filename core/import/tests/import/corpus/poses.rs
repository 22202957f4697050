//! Animated models are where their keyframes put them.

use std::f64::consts::FRAC_1_SQRT_2;

use claykiln_import::{ImportOptions, from_path};
use claykiln_scene::{
    cpu_raster::{posed_vertices, stray_vertex},
    scene::*,
};
use glam::DVec3;

fn world(scene: &Scene, node: NodeId, time_s: f32, point: DVec3) -> DVec3 {
    scene.world_from_node(node, time_s).unwrap().transform_point3(point)
}

#[track_caller]
fn assert_near(found: DVec3, expected: impl Into<DVec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 1e-4), "{found}, not {expected}");
}

/// The model, playing its first clip if it has one.
fn model(path: &str) -> Scene {
    let path = super::corpus().join(path);
    let mut scene = from_path(path, &ImportOptions::default()).unwrap().scene;
    if !scene.clips.is_empty() {
        scene.play_all(Track::once(scene.clips.id_of(0))).unwrap();
    }
    scene
}

fn conformance(group: &str, number: u32) -> Scene {
    model(&format!("conformance/Animation_{group}/Animation_{group}_{number:02}.gltf"))
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn each_clip_of_interpolation_test_is_where_its_keyframes_put_it() {
    let mut scene = model("models/InterpolationTest/InterpolationTest.glb");
    let turned = |degrees: f64| DVec3::X.rotate_z(degrees.to_radians());
    // A spline with flat tangents has gone 10 / 64 of the way after a quarter of the time.
    let eased = 10.0 / 64.0;
    // The clip, a frame at 24 a second, and its node's height and X axis then.
    let cases = [
        ("Step Scale", 20.0, 0.0, 0.5 * DVec3::X),
        ("Linear Scale", 3.25, 0.0, 0.875 * DVec3::X),
        ("CubicSpline Scale", 3.25, 0.0, (1.0 - 0.5 * eased) * DVec3::X),
        ("Step Rotation", 29.0, 3.3564, turned(-90.0)),
        ("Linear Rotation", 2.5, 3.3564, turned(-11.25)),
        // Its tangents are not flat: half way, z is -0.18885 and w is 0.96200.
        ("CubicSpline Rotation", 5.0, 3.3564, turned(-22.213)),
        ("Step Translation", 19.0, 10.0, DVec3::X),
        ("Linear Translation", 12.5, 9.0, DVec3::X),
        ("CubicSpline Translation", 12.5, 10.0 - 4.0 * eased, DVec3::X),
    ];
    for (name, frame, height, x_axis) in cases {
        let (id, clip) =
            scene.clips().find(|(_, clip)| clip.name.as_deref() == Some(name)).unwrap();
        let node = clip.channels[0].node;
        scene.play_all(Track::once(id)).unwrap();
        let found = scene.world_from_node(node, frame / 24.0).unwrap();
        assert!((found.translation.y - height).abs() < 1e-4, "{name}: {found}");
        assert_near(found.matrix3.x_axis, x_axis);
    }
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn simple_skin_bends_round_its_second_joint() {
    let scene = model("models/SimpleSkin/SimpleSkin.gltf");
    // A quarter turn round (0, 1), with a weight of a quarter more for each pair of vertices.
    let right_edge = [[0.5, 0.0], [0.5, 0.75], [0.25, 1.25], [-0.25, 1.5], [-1.0, 1.5]];
    let vertices = &posed_vertices(&scene, 1.25)[0];
    for (pair, [x, y]) in vertices.chunks(2).zip(right_edge) {
        assert_near(pair[1], [x, y, 0.0]);
    }
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn the_conformance_nodes_are_where_their_keyframes_put_them() {
    let turned = |degrees: f64| DVec3::X.rotate_y(degrees.to_radians()).to_array();
    let half_angle = (54.0 * FRAC_1_SQRT_2).atan2(54.0 * FRAC_1_SQRT_2 + 10.0);
    // Where the node puts the point (1, 0, 0) after 1.25 s, or for the last spline after 0.25 s.
    let cases = [
        ("Node", 0, 1.25, [1.05, 0.0, 0.0]),
        ("Node", 1, 1.25, turned(-22.5)),
        ("Node", 2, 1.25, [1.1, 0.0, 0.0]),
        ("Node", 3, 1.25, [1.0, 0.0, 0.0]),
        ("Node", 4, 1.25, [1.0 + 0.1 * 44.0 / 64.0, -0.3 * 9.0 / 64.0, 0.0]),
        ("Node", 5, 0.25, turned(2.0 * half_angle.to_degrees())),
        ("SamplerType", 0, 1.25, turned(-22.5)),
        ("SamplerType", 1, 1.25, turned(-22.5)),
        ("SamplerType", 2, 1.25, turned(-22.5)),
    ];
    for (group, number, time_s, expected) in cases {
        let scene = conformance(group, number);
        assert_near(world(&scene, scene.nodes.id_of(0), time_s, DVec3::X), expected);
    }
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn the_conformance_skins_fold_alike_whatever_their_number_types() {
    let skin_types = (0..4).map(|number| ("SkinType", number, 45_f64));
    for (group, number, degrees) in skin_types.chain([("Skin", 1, -22.5)]) {
        let scene = conformance(group, number);
        // An upright sheet, whose top half turns round X.
        let vertices = &posed_vertices(&scene, 0.5)[0];
        assert_near(vertices[1], [0.25, -0.2, 0.0]);
        assert_near(vertices[5], DVec3::new(0.25, 0.2, 0.0).rotate_x(degrees.to_radians()));
    }
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn bounds_hold_the_deformed_models_throughout_their_clips() {
    let names = ["AnimatedMorphCube", "CesiumMan", "Fox", "RiggedFigure"];
    let samples = names.map(|name| model(&format!("models/{name}/{name}.glb")));
    for scene in (0..12).map(|number| conformance("Skin", number)).chain(samples) {
        (0..8).for_each(|step| assert_eq!(stray_vertex(&scene, 0.27 * step as f32), None));
    }
}
