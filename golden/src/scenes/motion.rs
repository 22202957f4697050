//! Scenes about animation.

use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, Quat, Vec3},
    scene::{
        ClipId, Geometry,
        Interpolation::{CubicSpline, Linear, Step},
        MorphTarget, Node, NodeId, Playback,
        Property::{MorphWeights, Rotation, Scale, Translation},
        Scene, Track, Transform,
    },
    view::{Shadows, View},
};

use super::{BLUE, GREEN, RED, SceneBuilder, YELLOW, matte};

const PLAYS: &str = "the clip is the scene's own";

fn about_z(angle_rad: f32) -> [f32; 4] {
    Quat::from_rotation_z(angle_rad).to_array()
}

/// A clip that bends a straight chain of `joints` by `angle_rad` in all.
fn bend(stage: &mut SceneBuilder, joints: &[NodeId], angle_rad: f32) -> ClipId {
    let keys: [&[f32]; 2] = [&about_z(0.0), &about_z(angle_rad / joints.len() as f32)];
    stage.clip(&Vec::from_iter(joints.iter().map(|&joint| (joint, Rotation, Linear, &keys[..]))))
}

/// A morph target that moves each point by `offset`.
fn target(shape: &Geometry, offset: impl Fn(Vec3) -> Vec3) -> MorphTarget {
    MorphTarget {
        positions: shape.positions.iter().copied().map(offset).collect(),
        ..MorphTarget::default()
    }
}

fn at_time(time_s: f32, (scene, mut view): (Scene, View)) -> (Scene, View) {
    view.time_s = time_s;
    (scene, view)
}

/// Step, linear and cubic across; translation, rotation and scale down. Each box carries a ball.
pub fn interpolations() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let ball = stage.mesh(shapes::sphere(0.12, 12), matte(YELLOW));
    let rows: [(_, _, [&[f32]; 3]); 3] = [
        (Translation, RED, [&[0.0; 3], &[-0.3, 0.1, 0.0], &[0.4, -0.1, 0.0]]),
        (Rotation, GREEN, [&about_z(0.0), &about_z(0.4), &about_z(2.4)]),
        (Scale, BLUE, [&[1.0; 3], &[0.6; 3], &[2.0, 1.2, 1.0]]),
    ];
    for (row, (property, color, values)) in rows.into_iter().enumerate() {
        let block = stage.mesh(shapes::cuboid([0.5, 0.3, 0.3]), matte(color));
        let cubic = values.map(|value| {
            let slope = |slope: f32| vec![slope; value.len()];
            [slope(0.5), value.to_vec(), slope(-0.4)].concat()
        });
        let cubic = cubic.each_ref().map(Vec::as_slice);
        for (x, how, keys) in
            [(-1.3, Step, values), (0.0, Linear, values), (1.3, CubicSpline, cubic)]
        {
            let base = stage.node(Node::at(DVec3::new(x, 0.9 - row as f64, 0.0)));
            let moving = stage.node(Node::default().with_parent(base).with_mesh(block));
            stage.node(Node::at(DVec3::Y * 0.27).with_parent(moving).with_mesh(ball));
            let clip = stage.clip(&[(moving, property, how, &keys)]);
            stage.scene.play(base, Track::looping(clip)).expect(PLAYS);
        }
    }
    at_time(2.85, stage.seen_from([0.5, 0.6, 4.6], [0.0; 3]))
}

/// Limbs with two, four and ten weights for each vertex.
pub fn skin() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    for (x, joint_count, color) in [(-1.7, 2, RED), (-0.5, 4, GREEN), (0.7, 10, BLUE)] {
        let (root, joints) = stage.limb(joint_count, color, [x, 0.0, 0.0]);
        let clip = bend(&mut stage, &joints, -1.6);
        stage.scene.play(root, Track::once(clip)).expect(PLAYS);
    }
    at_time(0.7, stage.seen_from([0.3, 1.6, 4.6], [0.0, 0.9, 0.0]))
}

/// A character, and a copy under a node that mirrors it.
pub fn mirrored_skin() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let (original, joints) = stage.limb(4, YELLOW, [0.5, 0.0, 0.0]);
    let clip = bend(&mut stage, &joints, -1.6);
    let mirror = Transform::new(DVec3::ZERO, Quat::IDENTITY, Vec3::new(-1.0, 1.0, 1.0));
    let mirror = stage.node(Node::at(mirror));
    stage.scene.duplicate(original, Some(mirror)).expect("the limb is the scene's");
    stage.scene.play_all(Track::once(clip)).expect(PLAYS);
    at_time(0.7, stage.seen_from([0.3, 1.6, 4.6], [0.0, 0.9, 0.0]))
}

/// One mesh at rest, with each of two targets, and with both animated.
pub fn morphs() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let mut ball = shapes::sphere(0.4, 20);
    let mut tall = target(&ball, |point| point * Vec3::new(-0.4, 1.2, -0.4));
    let stretched = |&n: &Vec3| (n / Vec3::new(0.6, 2.2, 0.6)).normalize() - n;
    tall.normals = ball.normals.iter().map(stretched).collect();
    let wavy = target(&ball, |point| Vec3::X * 0.15 * (9.0 * point.y).sin());
    ball.morph_targets = vec![tall, wavy];
    let mesh = stage.mesh(ball, matte(YELLOW));
    let [_, first, second, both] = [-1.5, -0.5, 0.5, 1.5].map(|x| stage.place(mesh, DVec3::X * x));
    stage.scene.set_morph_weights(first, &[1.0]).expect("the weight is finite");
    stage.scene.set_morph_weights(second, &[-0.3, 1.0]).expect("the weights are finite");
    let clip = stage.clip(&[(both, MorphWeights, Linear, &[&[0.0, 0.0], &[1.5, -2.0]])]);
    stage.scene.play_all(Track::once(clip)).expect(PLAYS);
    at_time(0.5, stage.seen_from([0.2, 0.5, 4.6], [0.0; 3]))
}

/// Copies of one character, from before a cross-fade on the left to after it on the right.
pub fn cross_fade() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let (original, joints) = stage.limb(4, GREEN, [0.0, 0.0, -2.0]);
    let from = Track::once(bend(&mut stage, &joints, 1.2));
    let to = Track::looping(bend(&mut stage, &joints[1..], -2.4)).timed(0.2, 1.5);
    for (x, start_s) in [(-1.3, 2.0), (-0.45, 0.75), (0.4, 0.3), (1.2, -1.0)] {
        let place = stage.node(Node::at(DVec3::new(x, 0.0, 2.0)));
        let copy = stage.scene.duplicate(original, Some(place)).expect("the limb is the scene's");
        let fade = Playback::cross_fade(from, to, start_s, 1.0);
        stage.scene.play(copy, fade).expect(PLAYS);
    }
    at_time(1.0, stage.seen_from([0.0, 1.8, 5.2], [0.0, 0.9, 0.0]))
}

/// A skin, a morph and a rigid body that rest 100 m away and are animated into view.
pub fn beyond_rest_bounds() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(8.0);
    let (_, joints) = stage.limb(3, RED, [-101.5, 0.0, 0.0]);
    let mut ball = shapes::sphere(0.45, 16);
    ball.morph_targets = vec![target(&ball, |_| Vec3::NEG_Z * 50.0)];
    let ball = stage.object(ball, matte(GREEN), [-0.2, 0.9, 100.5]);
    let block = stage.object(shapes::cuboid(Vec3::splat(0.6)), matte(BLUE), [0.0, -100.0, 0.0]);
    let clip = stage.clip(&[
        (joints[0], Translation, Linear, &[&[0.0; 3], &[100.0, 0.0, 0.0]]),
        (ball, MorphWeights, Linear, &[&[0.0], &[2.0]]),
        (block, Translation, Linear, &[&[0.0, -100.0, 0.0], &[1.1, 0.8, 0.5]]),
    ]);
    stage.scene.play_all(Track::once(clip)).expect(PLAYS);
    let (scene, mut view) = at_time(2.0, stage.seen_from([0.6, 3.0, 5.0], [0.0, 0.7, 0.0]));
    view.shadows = Shadows::Within(12.0);
    (scene, view)
}

/// A moving camera over a still floor, a spinning box, a bending limb and a swelling ball.
pub fn motion_vectors() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(8.0);
    let (limb, joints) = stage.limb(4, GREEN, [0.0; 3]);
    let block = stage.object(shapes::cuboid([1.0, 0.4, 0.4]), matte(RED), [-1.4, 0.8, 0.0]);
    let mut ball = shapes::sphere(0.3, 16);
    ball.morph_targets = vec![target(&ball, |point| point)];
    let ball = stage.object(ball, matte(BLUE), [1.4, 0.5, 1.0]);
    let others = stage.clip(&[
        (block, Rotation, Linear, &[&about_z(0.0), &about_z(2.0)]),
        (ball, MorphWeights, Linear, &[&[0.0], &[1.0]]),
    ]);
    let bending = bend(&mut stage, &joints, -2.0);
    stage.scene.play_all(Track::once(others).timed(0.0, 5.0)).expect(PLAYS);
    stage.scene.play(limb, Track::once(bending).timed(0.0, 5.0)).expect(PLAYS);
    let (scene, mut view) = at_time(0.1, stage.seen_from([0.3, 2.0, 5.0], [0.0, 0.8, 0.0]));
    let mut earlier = view.camera;
    earlier.world_from_view.translation += DVec3::new(0.06, -0.02, 0.1);
    view.earlier_camera = Some(earlier);
    (scene, view)
}
