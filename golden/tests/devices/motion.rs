//! Motion vectors, against the answer from geometry.

use claykiln_golden::scenes::{SceneBuilder, WHITE, matte};
use claykiln_scene::{
    demo::shapes,
    glam::{Affine3A, Quat, Vec2, Vec4},
    picture::Picture,
    scene::{Influences, Interpolation, Node, Property, Scene, Skin, Track},
    view::{Projection, View},
};
use pollster::block_on;

use crate::device::{Draw, Renderer};

on_every_device!(a_turning_joint, a_turning_joint_with_frames_in_flight);

/// Counter-clockwise.
const RAD_A_SECOND: f32 = 3.0;

/// A square that one joint turns about the middle of the picture.
fn turning_square() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let joint = stage.node(Node::default());
    let mut square = shapes::quad([1.4, 1.4]);
    square.influences = vec![vec![Influences { joints: [0; 4], weights: Vec4::X }; 4]];
    let mut body = Node::default().with_mesh(stage.mesh(square, matte(WHITE)));
    body.skin = Some(stage.scene.add_skin(Skin::new(vec![(joint, Affine3A::IDENTITY)])).unwrap());
    stage.node(body);
    let [start, end] = [0.0, RAD_A_SECOND].map(|angle| Quat::from_rotation_z(angle).to_array());
    let clip = stage.clip(&[(joint, Property::Rotation, Interpolation::Linear, &[&start, &end])]);
    stage.scene.play_all(Track::once(clip)).unwrap();
    let (scene, mut view) = stage.seen_from([0.0, 0.0, 2.0], [0.0; 3]);
    view.camera.projection = Projection::orthographic(1.0, 1.0, 3.0);
    (scene, view)
}

fn assert_turned_by(picture: &Picture, angle_rad: f32) {
    assert!(picture.ids.iter().filter(|&&id| id != 0).count() > 6000);
    for (index, (&id, motion)) in (0..).zip(picture.ids.iter().zip(&picture.motion)) {
        let pixel = Vec2::new((index % picture.size.x) as f32, (index / picture.size.x) as f32);
        let now = pixel + 0.5 - picture.size.as_vec2() / 2.0;
        // With y down, a positive angle turns clockwise, which is back in time.
        let moved = now - Vec2::from_angle(angle_rad).rotate(now);
        let expected = if id == 0 { Vec2::ZERO } else { moved };
        assert!(motion.distance(expected) < 0.02, "{motion} at {pixel} is not {expected}");
    }
}

fn a_turning_joint(renderer: &mut Renderer) {
    let (scene, mut view) = turning_square();
    let whole_interval = RAD_A_SECOND * View::MOTION_INTERVAL_S;
    for (time_s, angle_rad) in [(0.4, whole_interval), (0.005, 0.005 * RAD_A_SECOND), (2.0, 0.0)] {
        view.time_s = time_s;
        assert_turned_by(&renderer.draw(&scene, &view), angle_rad);
    }
}

/// A submitted frame measures motion from the one before, which the device may still be drawing.
fn a_turning_joint_with_frames_in_flight(renderer: &mut Renderer) {
    let (scene, mut view) = turning_square();
    for frames in 2..=5 {
        for _ in 0..frames {
            view.time_s += 0.03;
            renderer.submit(&scene, &view).unwrap();
        }
        assert_turned_by(&block_on(renderer.picture()).unwrap(), RAD_A_SECOND * 0.03);
    }
}
