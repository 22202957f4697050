use glam::{DMat4, DVec2, DVec3};
use proptest::{array::uniform3, collection::vec, prelude::*, test_runner::RngSeed};

use super::*;
use crate::{
    bounds::Aabb,
    view::{Camera, Projection},
};

/// The same cases on every run, and no file of failures.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// A point within `reach` of the origin along each axis.
pub(crate) fn point(reach: f64) -> impl Strategy<Value = DVec3> {
    uniform3(-reach..reach).prop_map(DVec3::from)
}

/// The origin, or a place where single precision has steps of a metre.
pub(crate) fn origin() -> impl Strategy<Value = DVec3> {
    prop_oneof![Just(DVec3::ZERO), Just(DVec3::new(1e7, -1e7, 1e7))]
}

fn frustum(eye: DVec3, target: DVec3, projection: Projection, margin: f64) -> Frustum {
    let view_from_world =
        Camera::look_at(eye, target, DVec3::Y, projection).world_from_view.inverse();
    Frustum::new(
        projection.clip_from_view(1.0) * DMat4::from(view_from_world),
        DVec2::splat(margin),
    )
}

fn one_by_one(boxes: &[Aabb], frustum: &Frustum) -> Vec<usize> {
    (0..boxes.len()).filter(|&at| frustum.may_see(&boxes[at])).collect()
}

const RIGHT_ANGLE: Projection = Projection::Perspective {
    vertical_fov_rad: std::f64::consts::FRAC_PI_2,
    min_aspect: None,
    near: 1.0,
    far: 50.0,
};

#[test]
fn each_plane_keeps_what_is_just_inside_and_drops_what_is_just_outside() {
    let sees = |point: DVec3, margin| {
        frustum(DVec3::ZERO, DVec3::NEG_Z, RIGHT_ANGLE, margin).may_see(&Aabb::of_points([point]))
    };
    let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y];
    let on_sides = sides.map(|outward| (10.0 * (outward - DVec3::Z), outward));
    let on_ends = [(DVec3::NEG_Z, DVec3::Z), (50.0 * DVec3::NEG_Z, DVec3::NEG_Z)];
    for (on_plane, outward) in on_sides.into_iter().chain(on_ends) {
        assert!(sees(on_plane - outward * 1e-6, 0.0) && !sees(on_plane + outward * 1e-6, 0.0));
    }
    assert!(sees(DVec3::new(10.9, 0.0, -10.0), 0.1) && !sees(DVec3::new(11.1, 0.0, -10.0), 0.1));
}

#[test]
fn a_box_round_the_eye_is_kept_and_one_that_is_empty_or_not_finite_is_not() {
    let sizes = [-1.0, f64::NAN, f64::INFINITY, 900.0];
    let boxes = sizes.map(|half| Aabb::around(DVec3::ZERO, DVec3::splat(half)));
    let frustum = frustum(DVec3::ZERO, DVec3::X, RIGHT_ANGLE, 0.0);
    assert_eq!(Bvh::new(&boxes).cull(&frustum), [3]);
    assert_eq!(Bvh::new(&[]).cull(&frustum), [0; 0]);
}

/// A cube of small boxes, `count` in all.
fn lattice(count: u32) -> Vec<Aabb> {
    let place = |at| DVec3::from([at % 41, at / 41 % 41, at / (41 * 41)].map(f64::from));
    (0..count).map(|at| Aabb::around(place(at), DVec3::splat(0.25))).collect()
}

#[test]
fn counts_round_the_size_of_a_node_and_of_a_task_lose_no_box() {
    let frustum = frustum(DVec3::splat(-3.0), DVec3::X, RIGHT_ANGLE, 0.0);
    for count in [1, 3, 4, 5, 16, 17, 4095, 4096, 4097, 65_537] {
        let boxes = lattice(count);
        let expected = one_by_one(&boxes, &frustum);
        assert!(!expected.is_empty());
        assert_eq!(Bvh::new(&boxes).cull(&frustum), expected, "{count}");
    }
}

#[test]
fn a_search_for_one_box_of_ten_thousand_tests_a_hundredth_of_them() {
    let (tests, mut found) = (std::cell::Cell::new(0), Vec::new());
    let point = DVec3::new(7.0, 2.0, 3.0);
    let holds_point = |bounds: &Aabb| {
        tests.set(tests.get() + 1);
        (point.clamp(bounds.min, bounds.max) == point).then_some(())
    };
    Bvh::new(&lattice(10_000)).search(holds_point, |position, ()| found.push(position));
    assert_eq!(found, [7 + 2 * 41 + 3 * 41 * 41]);
    assert!(tests.get() < 100, "{}", tests.get());
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_hierarchy_keeps_what_a_test_of_every_box_keeps(
        origin in origin(),
        boxes in vec((point(40.0), point(3.0)), 0..300),
        [eye, target] in [point(40.0), point(40.0)],
        projection in prop_oneof![
            (0.01..3.0).prop_map(|fov_rad| Projection::perspective(fov_rad, 0.1)),
            (0.1..30.0).prop_map(|half_height| {
                Projection::orthographic(half_height, -5.0, 40.0)
            }),
        ],
    ) {
        let boxes: Vec<_> =
            boxes.iter().map(|(centre, half)| Aabb::around(origin + centre, half.abs())).collect();
        let frustum = frustum(origin + eye, origin + target, projection, 0.0);
        prop_assert_eq!(Bvh::new(&boxes).cull(&frustum), one_by_one(&boxes, &frustum));
    }

    /// A far box makes the single-precision test coarse, where the others graze a plane.
    #[test]
    fn rounding_drops_no_box_that_grazes_a_plane(
        gaps in vec((2.0..40.0_f64, -1e-6..1e-6), 1..40),
        far in point(1e6),
    ) {
        let grazing = gaps.iter().map(|&(ahead, gap)| DVec3::new(ahead + gap, 0.0, -ahead));
        let boxes: Vec<_> = grazing.chain([far]).map(|point| Aabb::of_points([point])).collect();
        let frustum = frustum(DVec3::ZERO, DVec3::NEG_Z, RIGHT_ANGLE, 0.0);
        prop_assert_eq!(Bvh::new(&boxes).cull(&frustum), one_by_one(&boxes, &frustum));
    }
}
