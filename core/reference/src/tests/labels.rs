use claykiln_scene::{
    scene::{Channel, Clip, Influences, Interpolation, MorphTarget, Property, Skin, Track},
    view::Intrinsics,
};
use glam::{Affine3A, Quat, Vec2, Vec4};

use super::*;

/// A floor 2 below the eye, which reaches behind it.
fn above_a_floor() -> (Scene, View) {
    let mut scene = Scene::new();
    put(&mut scene, shapes::grid([1600.0, 1600.0], [1, 1]), chalk(), DVec3::ZERO);
    (scene, looking([0.0, 2.0, 0.0], [0.0, 2.0, -1.0], [40, 16]))
}

#[test]
fn the_depth_of_a_floor_is_the_eyes_height_over_the_rays_slope() {
    let (scene, view) = above_a_floor();
    let picture = draw(&scene, &view);
    for (at, (&depth, &normal)) in picture.depth.iter().zip(&picture.normals).enumerate() {
        let slope = ((at / 40) as f32 + 0.5 - 8.0) / 8.0;
        let expected = if slope > 0.0 { (2.0 / slope, Vec3::Y) } else { (0.0, Vec3::ZERO) };
        assert!((depth - expected.0).abs() < 1e-5 && normal == expected.1, "{depth} at {at}");
    }
}

#[test]
fn pixels_unproject_onto_the_floor_through_off_centre_intrinsics() {
    let (scene, mut view) = above_a_floor();
    let intrinsics = Intrinsics::new([30.0, 12.0], [11.0, 3.0], view.size);
    view.camera.projection = Projection::pinhole(intrinsics, 0.1);
    for (at, depth) in draw(&scene, &view).depth.into_iter().enumerate() {
        let slope = ((at / 40) as f32 + 0.5 - 3.0) / 12.0;
        let expected = if slope > 0.0 { 2.0 / slope } else { 0.0 };
        assert!((depth - expected).abs() < 1e-5, "{depth} at {at}");
    }
}

#[test]
fn a_stretched_mesh_tilts_its_normals_the_other_way() {
    let slope = Affine3A::from_rotation_y(45_f32.to_radians());
    let with_normals = shapes::transformed(shapes::quad([1.0, 1.0]), slope);
    let without = Geometry { normals: Vec::new(), ..with_normals.clone() };
    let zeros = Geometry { normals: vec![Vec3::ZERO; 4], ..with_normals.clone() };
    for geometry in [with_normals, without, zeros] {
        let mut scene = Scene::new();
        let stretch = Transform::new(DVec3::ZERO, Quat::IDENTITY, Vec3::new(4.0, 1.0, 3.0));
        put(&mut scene, geometry, chalk(), stretch);
        let normal = draw(&scene, &head_on(1)).normals[0];
        assert!(normal.abs_diff_eq(Vec3::new(0.6, 0.0, 0.8), 1e-6), "{normal}");
    }
}

#[test]
fn a_long_vertex_normal_counts_no_more_than_a_short_one() {
    let mut quad = shapes::quad([1.0, 1.0]);
    quad.normals = [Vec3::new(-30.0, 0.0, 40.0), Vec3::new(0.3, 0.0, 0.4)].repeat(2);
    let mut scene = Scene::new();
    put(&mut scene, quad, chalk(), DVec3::ZERO);
    assert!(draw(&scene, &head_on(1)).normals[0].abs_diff_eq(Vec3::Z, 1e-6));
}

/// Plays one channel that goes from the first half of `values` to the second in a second.
fn animate(scene: &mut Scene, node: NodeId, property: Property, values: &[f32]) {
    let times_s = [0.0, 1.0].into();
    let channel = Channel::new(node, property, Interpolation::Linear, times_s, values.into());
    let clip = scene.add_clip(Clip::new(vec![channel])).unwrap();
    scene.play_all(Track::once(clip)).unwrap();
}

/// Checks every pixel of a square picture, given its place in pixels from the middle.
#[track_caller]
fn assert_motion(picture: &Picture, expected: impl Fn(Vec2) -> Vec2) {
    let side = picture.size.x;
    assert!(!picture.ids.contains(&0));
    for (at, found) in (0..).zip(&picture.motion) {
        let place = UVec2::new(at % side, at / side).as_vec2() + 0.5 - side as f32 / 2.0;
        assert!(found.abs_diff_eq(expected(place), 1e-4), "{found} at {place}");
    }
}

#[test]
fn a_turning_joint_moves_each_pixel_along_its_chord() {
    let mut skinned = shapes::quad([8.0, 8.0]);
    skinned.influences = vec![vec![Influences { joints: [0; 4], weights: Vec4::X }; 4]];
    let mut scene = Scene::new();
    // A skinned mesh ignores its node's place.
    let node = put(&mut scene, skinned, chalk(), DVec3::splat(99.0));
    let joint = scene.add_node(Node::at(DVec3::new(0.5, 0.0, 0.0))).unwrap();
    let skin = Skin::new(vec![(joint, Affine3A::from_translation(Vec3::new(-0.5, 0.0, 0.0)))]);
    let skin = scene.add_skin(skin).unwrap();
    scene.set_skin(node, skin).unwrap();
    let turn = [Quat::IDENTITY, Quat::from_rotation_z(3.0)].map(|key| key.to_array());
    animate(&mut scene, joint, Property::Rotation, turn.as_flattened());

    // 3 / 60 radians counter-clockwise, round a point 4 pixels right of the middle. With y down,
    // a positive angle turns back.
    assert_motion(&draw(&scene, &View { time_s: 0.5, ..head_on(16) }), |place| {
        let arm = place - Vec2::new(4.0, 0.0);
        arm - Vec2::from_angle(0.05).rotate(arm)
    });
}

#[test]
fn a_morph_moves_pixels_and_turns_normals() {
    let mut morphing = shapes::quad([20.0, 20.0]);
    let (positions, normals) = (vec![Vec3::new(7.5, 15.0, 0.0); 4], vec![1.5 * Vec3::X; 4]);
    morphing.morph_targets =
        vec![MorphTarget { positions, normals, tangents: Vec::new(), _non_exhaustive: () }];
    let mut scene = Scene::new();
    let node = put(&mut scene, morphing, chalk(), DVec3::ZERO);
    animate(&mut scene, node, Property::MorphWeights, &[0.0, 1.0]);
    let picture = draw(&scene, &View { time_s: 0.5, ..head_on(16) });
    assert_motion(&picture, |_| Vec2::new(1.0, -2.0));
    assert!(picture.normals[0].abs_diff_eq(Vec3::new(0.6, 0.0, 0.8), 1e-6));
}

#[test]
fn a_camera_that_comes_closer_spreads_the_pixels_from_the_middle() {
    let view = looking([0.0, 0.0, 0.75], [0.0; 3], [8, 8]);
    assert_motion(&draw(&wall(chalk()), &view), |_| Vec2::ZERO);
    let earlier_camera = Some(looking([0.0, 0.0, 1.0], [0.0; 3], [8, 8]).camera);
    assert_motion(&draw(&wall(chalk()), &View { earlier_camera, ..view }), |place| place / 4.0);
}
