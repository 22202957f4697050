//! Collision queries and picks, against their twins on the CPU.

use std::cell::{Cell, RefCell};

use claykiln_golden::{compare::Tolerance, scenes};
use claykiln_render::renderer::Answer;
use claykiln_scene::{
    bounds::Aabb,
    collision::{Hit, Query, Shape},
    demo::shapes,
    glam::{DVec3, Quat, UVec2},
    scene::{Node, Scene, Transform},
    view::{Labels, View},
};
use pollster::block_on;
use proptest::{
    array::uniform3,
    collection::vec,
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};

use crate::{
    culling::yard,
    device::{Draw, Renderer},
};

on_every_device!(
    collisions_equal_brute_force,
    every_hit_of_a_crowded_query_is_returned,
    each_frame_in_flight_gets_its_own_answer,
    a_pick_gives_what_the_picture_shows,
);

fn point(reach: f64) -> impl Strategy<Value = DVec3> {
    uniform3(-reach..reach).prop_map(DVec3::from)
}

fn query() -> impl Strategy<Value = Query> {
    let axes = proptest::sample::select(&[DVec3::X, DVec3::NEG_Y, DVec3::Z]);
    let direction = prop_oneof![point(1.0).prop_map(DVec3::normalize), axes];
    let length = prop_oneof![0.0..6.0, Just(f64::INFINITY)];
    let shape = prop_oneof![
        (point(3.0), 0.0..1.5).prop_map(|(centre, radius)| Shape::sphere(centre, radius)),
        (point(3.0), point(1.5)).prop_map(|(at, half)| Shape::Box(Aabb::around(at, half.abs()))),
        (point(3.0), direction, length)
            .prop_map(|(origin, direction, length)| Shape::ray(origin, direction, length)),
    ];
    (shape, 0..8_u32).prop_map(|(shape, layers)| Query::new(shape).with_layers(layers))
}

/// Turned, scaled and perhaps mirrored, in some of three layers.
fn obstacle() -> impl Strategy<Value = Node> {
    (point(3.0), point(3.0), point(1.5), 0..8_u32).prop_map(|(at, turn, scale, layers)| {
        let turn = Quat::from_scaled_axis(turn.as_vec3());
        let mut node = Node::at(Transform::new(at, turn, scale.as_vec3()));
        node.layers = layers;
        node
    })
}

fn only_answer(renderer: &mut Renderer) -> Answer {
    let [answer] = Vec::from_iter(renderer.answers()).try_into().unwrap();
    answer
}

fn assert_same_hits(mut expected: Vec<Hit>, mut found: Vec<Hit>) {
    // Rounding may swap two hits that are about as far along a ray.
    let [expected_pairs, found_pairs] = [&mut expected, &mut found].map(|hits| {
        hits.sort_by_key(|hit| (hit.query, hit.node));
        Vec::from_iter(hits.iter().map(|hit| (hit.query, hit.node)))
    });
    assert_eq!(found_pairs, expected_pairs);
    for (expected, found) in expected.iter().zip(found) {
        assert!((expected.distance - found.distance).abs() < 1e-3, "{found:?} is not {expected:?}");
    }
}

/// A skin, a morph and a rigid body that move, in a tiny picture.
fn moving_things() -> (Scene, View) {
    let (scene, mut view) = (scenes::find("motion_vectors").unwrap().build)();
    (view.size, view.labels) = (UVec2::splat(8), Labels::NONE);
    (scene, view)
}

fn collisions_equal_brute_force(renderer: &mut Renderer) {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::with_cases(16)
    };
    let (renderer, hits) = (RefCell::new(renderer), Cell::new(0));
    let cases = (vec(obstacle(), 0..90), vec(query(), 1..90), 0.0..0.2_f32);
    let outcome = TestRunner::new(config).run(&cases, |(obstacles, queries, time_s)| {
        let (scene, mut view) = moving_things();
        view.time_s = time_s;
        let mut stage = scenes::SceneBuilder { scene };
        let block = stage.mesh(shapes::cuboid([1.0, 0.5, 0.8]), scenes::matte(scenes::RED));
        for obstacle in obstacles {
            stage.node(obstacle.with_mesh(block));
        }
        let mut renderer = renderer.borrow_mut();
        renderer.ask(&queries);
        renderer.draw(&stage.scene, &view);
        let expected = stage.scene.collide(&queries, time_s);
        hits.set(hits.get() + expected.len());
        assert_same_hits(expected, only_answer(&mut renderer).hits);
        Ok(())
    });
    outcome.unwrap();
    assert!(hits.get() > 500, "the cases hold only {} hits", hits.get());
}

fn every_hit_of_a_crowded_query_is_returned(renderer: &mut Renderer) {
    let (scene, view) = yard();
    let queries = [Query::new(Shape::sphere(DVec3::ZERO, 100.0)); 300];
    renderer.ask(&queries);
    renderer.draw(&scene, &view);
    let answer = only_answer(renderer);
    assert!(!answer.incomplete && answer.hits.len() > 100_000);
    assert!(answer.hits == scene.collide(&queries, 0.0));
}

fn each_frame_in_flight_gets_its_own_answer(renderer: &mut Renderer) {
    let (scene, mut view) = moving_things();
    let origin = DVec3::new(-1.4, 5.0, 0.0);
    let onto_the_spinning_box = [Query::new(Shape::ray(origin, -DVec3::Y, 9.0))];
    let times_s = [0.0, 0.03, 0.06, 0.09, 0.12, 0.15];
    for time_s in times_s {
        view.time_s = time_s;
        renderer.ask(&onto_the_spinning_box);
        renderer.submit(&scene, &view).unwrap();
    }
    block_on(renderer.finish()).unwrap();
    let answers = Vec::from_iter(renderer.answers());
    assert_eq!(Vec::from_iter(answers.iter().map(|answer| answer.time_s)), times_s);
    for answer in answers {
        assert_eq!(answer.hits.len(), 2);
        assert_same_hits(scene.collide(&onto_the_spinning_box, answer.time_s), answer.hits);
    }
}

fn a_pick_gives_what_the_picture_shows(renderer: &mut Renderer) {
    let (scene, view) = yard();
    let indices = (0..view.size.element_product()).step_by(37);
    for index in indices.clone() {
        renderer.pick(UVec2::new(index % view.size.x, index / view.size.x));
    }
    renderer.pick(view.size);
    let picture = renderer.draw(&scene, &view);
    let mut picks = only_answer(renderer).picks;
    assert_eq!(picks.pop().map(|outside| (outside.pixel, outside.node)), Some((view.size, None)));
    assert_eq!(picks.len(), indices.len());
    for (index, picked) in indices.map(|index| index as usize).zip(picks) {
        let label = picked.node.map_or(0, |node| scene.node(node).unwrap().label);
        assert_eq!(label, picture.ids[index], "{picked:?}");
        // A pick reads the rasteriser's depth, and the label is worked out from the triangle.
        let (depth, share) = (picture.depth[index], Tolerance::SAME_PICTURE.depth_error);
        assert!((picked.depth - depth).abs() <= share * depth, "{picked:?} is not at {depth}");
    }
}
