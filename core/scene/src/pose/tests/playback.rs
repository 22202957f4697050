use glam::DAffine3;

use super::*;
use crate::{scene::Playback, view::Projection};

/// A node at y = 7, and a clip that takes it from the origin to x = 8 in 2 seconds.
fn walker() -> (Scene, NodeId, ClipId) {
    let mut scene = Scene::new();
    let node = scene.add_node(Node::at(7.0 * DVec3::Y)).unwrap();
    let keys = [[0.0; 3], [8.0, 0.0, 0.0]];
    let walk = clip(&mut scene, (node, Translation), Linear, &[0.0, 2.0], &keys);
    (scene, node, walk)
}

#[test]
fn a_track_has_its_own_start_and_speed_and_loops_either_way() {
    let (mut scene, node, walk) = walker();
    assert_at(&scene, node, 1.0, [0.0, 7.0, 0.0]);
    let cases = [
        (Track::once(walk), 2.5, 8.0),
        (Track::looping(walk), 2.5, 2.0),
        (Track::looping(walk).timed(0.5, 2.0), 0.5, 6.0),
        (Track::looping(walk).timed(0.0, -1.0), 0.5, 6.0),
        (Track::looping(walk).timed(1.0, 0.0), 77.0, 4.0),
    ];
    for (track, time_s, x) in cases {
        scene.play(node, track).unwrap();
        assert_at(&scene, node, time_s, [x, 0.0, 0.0]);
    }
}

#[test]
fn a_channel_replaces_one_part_and_scale_comes_before_rotation_and_the_parent() {
    let mut scene = Scene::new();
    let quarter_turn = Quat::from_array(about_z(90.0));
    let parent =
        scene.add_node(Node::at(Transform::new(DVec3::Z, quarter_turn, Vec3::ONE))).unwrap();
    let own = Transform::new(5.0 * DVec3::X, quarter_turn, Vec3::splat(9.0));
    let child = scene.add_node(Node::at(own).with_parent(parent)).unwrap();
    let grow = clip(&mut scene, (child, Scale), Step, &[0.0], &[[2.0, 1.0, 1.0]]);
    scene.play_all(Track::looping(grow)).unwrap();
    assert_near(world(&scene, child, 3.0, DVec3::X), [-2.0, 5.0, 1.0]);
}

#[test]
fn a_cross_fade_blends_both_running_clips_and_fills_in_the_nodes_own_values() {
    let (mut scene, node, walk) = walker();
    // The same rotation as 90 degrees, from the far side of the sphere of quaternions.
    let turn = clip(&mut scene, (node, Rotation), Step, &[0.0], &[about_z(-270.0)]);
    let (from, to) = (Track::once(walk), Track::once(turn));
    scene.play(node, Playback::CrossFade { from, to, start_s: 1.0, duration_s: 1.0 }).unwrap();
    for (time_s, x, y, degrees) in
        [(0.5, 2.0, 0.0, 0.0), (1.5, 3.0, 3.5, 45.0), (2.0, 0.0, 7.0, 90.0)]
    {
        assert_at(&scene, node, time_s, [x, y, 0.0]);
        assert_turned(&scene, node, time_s, degrees);
    }
    let along_chord = 2.0 * 1_f64.atan2(1.0 + 3.0 * 2_f64.sqrt()).to_degrees();
    assert_turned(&scene, node, 1.25, along_chord);

    scene.play(node, Playback::CrossFade { from, to, start_s: 1.0, duration_s: 0.0 }).unwrap();
    assert_turned(&scene, node, 0.999, 0.0);
    assert_turned(&scene, node, 1.0, 90.0);
}

#[test]
fn a_copy_plays_the_same_clip_on_its_own_clock_or_takes_the_hosts_pose() {
    let (mut scene, node, walk) = walker();
    let [late, posed] = [(); 2].map(|()| scene.duplicate(node, None).unwrap());
    scene.play_all(Track::once(walk)).unwrap();
    scene.play(late, Track::once(walk).timed(-0.5, 1.0)).unwrap();
    scene.play(posed, Playback::Still).unwrap();
    scene.set_transform(posed, DVec3::Z).unwrap();
    assert_at(&scene, node, 1.0, [4.0, 0.0, 0.0]);
    assert_at(&scene, late, 1.0, [2.0, 0.0, 0.0]);
    assert_at(&scene, posed, 1.0, [0.0, 0.0, 1.0]);
}

#[test]
fn the_nearest_playback_above_a_node_moves_it() {
    let (mut scene, top, walk) = walker();
    let middle = scene.duplicate(top, Some(top)).unwrap();
    let bottom = scene.duplicate(middle, Some(middle)).unwrap();
    scene.play(top, Track::once(walk)).unwrap();
    assert_at(&scene, bottom, 1.0, [12.0, 0.0, 0.0]);
    scene.play(middle, Playback::Still).unwrap();
    assert_at(&scene, bottom, 1.0, [4.0, 14.0, 0.0]);
}

#[test]
fn a_node_given_as_a_matrix_ignores_its_channels() {
    let (mut scene, node, walk) = walker();
    scene.set_transform(node, DAffine3::from_translation(DVec3::Z)).unwrap();
    scene.play_all(Track::once(walk)).unwrap();
    assert_at(&scene, node, 1.0, [0.0, 0.0, 1.0]);
}

#[test]
fn a_camera_follows_its_node_and_drops_the_scale() {
    let (mut scene, node, walk) = walker();
    let stretched = Transform::new(DVec3::Y, Quat::IDENTITY, Vec3::new(2.0, 3.0, 4.0));
    let lens = Node::at(stretched).with_parent(node).with_camera(Projection::perspective(1.0, 1.0));
    let lens = scene.add_node(lens).unwrap();
    scene.play_all(Track::once(walk)).unwrap();
    let expected = DAffine3::from_translation(DVec3::new(4.0, 1.0, 0.0));
    assert_eq!(scene.camera(lens, 1.0).unwrap().world_from_view, expected);
    assert_eq!(scene.camera(node, 1.0), None);
}
