use glam::{Affine3A, Vec4};
use proptest::{array::uniform4, collection::vec, prelude::*};

use super::*;
use crate::{
    bounds::Aabb,
    scene::{Geometry, Influences, Material, MorphTarget, Skin},
    spatial::tests::{origin, point, seeded},
};

fn target(positions: Vec<Vec3>) -> MorphTarget {
    MorphTarget { positions, ..MorphTarget::default() }
}

/// A vertex at x = 1 that two targets move along Y and Z, on a node at z = 100.
fn morphing(influences: Vec<Vec<Influences>>) -> (Scene, NodeId) {
    let morph_targets = vec![target(vec![Vec3::Y]), target(vec![Vec3::Z])];
    let geometry =
        Geometry { morph_targets, influences, ..Geometry::new(vec![Vec3::X], vec![0; 3]) };
    let mut scene = Scene::new();
    let node = put(&mut scene, geometry, Material::default(), 100.0 * DVec3::Z);
    (scene, node)
}

fn skin(scene: &mut Scene, node: NodeId, joints: impl IntoIterator<Item = (Transform, Vec3)>) {
    let joint = |(transform, bound_at): (Transform, Vec3)| {
        (scene.add_node(Node::at(transform)).unwrap(), Affine3A::from_translation(-bound_at))
    };
    let joints = joints.into_iter().map(joint).collect();
    let skin = scene.add_skin(Skin::new(joints)).unwrap();
    scene.set_skin(node, skin).unwrap();
}

#[test]
fn morph_weights_come_from_the_clip_or_else_the_node_and_missing_ones_are_zero() {
    let (mut scene, node) = morphing(Vec::new());
    scene.set_morph_weights(node, &[-3.0]).unwrap();
    assert_near(posed_vertices(&scene, 0.0)[0][0], [1.0, -3.0, 100.0]);

    // Each keyframe has both in-tangents, both values, and both out-tangents.
    let keys = [[9.0, 9.0], [0.0, 2.0], [8.0, 0.0], [0.0, 8.0], [1.0, 4.0], [9.0, 9.0]];
    let swell = clip(&mut scene, (node, MorphWeights), CubicSpline, &[0.0, 1.0], &keys);
    scene.play_all(Track::once(swell)).unwrap();
    assert_near(posed_vertices(&scene, 0.5)[0][0], [1.0, 1.5, 102.0]);
}

#[test]
fn a_morph_comes_before_the_skin_and_the_skinned_nodes_place_is_ignored() {
    let (mut scene, node) = morphing(vec![vec![Influences { joints: [0; 4], weights: Vec4::X }]]);
    scene.set_morph_weights(node, &[2.0, 0.0]).unwrap();
    let turned = Transform::new(5.0 * DVec3::X, Quat::from_array(about_z(90.0)), Vec3::ONE);
    skin(&mut scene, node, [(turned, Vec3::X)]);
    assert_near(posed_vertices(&scene, 0.0)[0][0], [3.0, 0.0, 0.0]);
    assert_near(scene.bounds(0.0).min, [3.0, 0.0, 0.0]);
    assert_near(scene.bounds(0.0).max, [3.0, 0.0, 0.0]);
}

#[test]
fn eight_joints_of_a_skin_of_three_hundred_move_one_vertex() {
    let set = |first: u16| {
        vec![Influences { joints: [0, 1, 2, 3].map(|at| first + at), weights: Vec4::splat(0.125) }]
    };
    let (mut scene, node) = morphing(vec![set(0), set(296)]);
    skin(&mut scene, node, (0..300).map(|at| ((f64::from(at) * DVec3::Y).into(), Vec3::ZERO)));
    assert_near(posed_vertices(&scene, 0.0)[0][0], [1.0, 149.5, 0.0]);
}

#[test]
fn weights_that_make_no_mean_are_refused_and_rounded_ones_are_not() {
    let add = |weights: [f32; 4]| {
        let influences = vec![vec![Influences { joints: [0; 4], weights: weights.into() }]];
        let geometry = Geometry { influences, ..Geometry::new(vec![Vec3::X], Vec::new()) };
        Scene::new().add_geometry(geometry).map_err(|error| error.to_string())
    };
    let message =
        "invalid geometry: vertex 0 has joint weights that are negative or do not sum to 1";
    for weights in [[0.0; 4], [1.0; 4], [1.5, -0.5, 0.0, 0.0], [1.0, f32::NAN, 0.0, 0.0]] {
        assert_eq!(add(weights), Err(message.into()));
    }
    assert!(add([64.0 / 255.0; 4]).is_ok());
}

#[test]
fn a_scene_that_draws_nothing_has_empty_bounds() {
    let mut scene = Scene::new();
    scene.add_node(Node::at(DVec3::ONE)).unwrap();
    assert_eq!(scene.bounds(0.0), Aabb::EMPTY);
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn posed_bounds_hold_every_deformed_vertex(
        origin in origin(),
        vertices in vec(
            ([point(1.0), point(9.0), point(9.0)], uniform4(0..6_u16), uniform4(0..4_u8)),
            1..12,
        ),
        joints in vec([point(50.0), point(3.0), point(2.0), point(1.0)], 6),
        morph_weights in [-2.0..2.0_f32, -2.0..2.0_f32],
        is_skinned: bool,
    ) {
        let column = |at: usize| vertices.iter().map(|vertex| vertex.0[at].as_vec3()).collect();
        let influences = vertices.iter().map(|&(_, joints, shares)| {
            let shares = Vec4::from(shares.map(f32::from)) + Vec4::X;
            Influences { joints, weights: shares / shares.element_sum() }
        });
        let geometry = Geometry {
            morph_targets: vec![target(column(1)), target(column(2))],
            influences: vec![influences.collect()],
            ..Geometry::new(column(0), Vec::new())
        };
        let joints: Vec<_> = joints.iter().map(|[place, turn, scale, bound_at]| {
            let rotation = Quat::from_scaled_axis(turn.as_vec3());
            (Transform::new(origin + place, rotation, scale.as_vec3()), bound_at.as_vec3())
        }).collect();

        let mut scene = Scene::new();
        let node = put(&mut scene, geometry, Material::default(), joints[0].0.clone());
        scene.set_morph_weights(node, &morph_weights).unwrap();
        if is_skinned {
            skin(&mut scene, node, joints);
        }
        assert_eq!(stray_vertex(&scene, 0.0), None);
    }
}
