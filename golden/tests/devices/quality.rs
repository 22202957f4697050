//! The knobs that trade detail for time, and the governor that turns them.

use std::{collections::BTreeSet, time::Duration};

use claykiln_golden::scenes::{self, RED, SceneBuilder, WHITE, matte};
use claykiln_render::{
    debug::Subject,
    inspect::Fate,
    quality::{Governor, Preset},
};
use claykiln_scene::{
    demo::shapes,
    glam::{DMat3, DVec3},
    picture::Picture,
    scene::{Light, LightKind, Node, NodeId, Scene},
    view::{Culling, Effects, Focus, ShadowDetail, Shadows, View},
};
use pollster::block_on;

use crate::{
    device::{Device, Draw, Renderer, assert_identical},
    forward,
    inspection::report,
};

on_every_device!(
    what_is_far_or_thinned_out_goes_as_in_the_reference_and_says_why,
    kept_shadow_maps_gain_what_comes_into_view,
    kept_shadow_maps_lag_only_for_their_interval,
);

fn frame(renderer: &mut Renderer, scene: &Scene, view: &View) -> Picture {
    renderer.submit(scene, view).unwrap();
    block_on(renderer.picture()).unwrap()
}

/// A floor with 100 small cubes, of which every fifth is blended, and a tower 40 m away.
fn pebbles() -> (Scene, View, Vec<NodeId>, NodeId) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(90.0);
    let meshes = [forward::glass(), matte(RED)].map(|it| stage.mesh(shapes::cuboid([0.07; 3]), it));
    let mut place = |index: u32| {
        let at = DVec3::new(f64::from(index % 10) - 4.47, f64::from(index / 10) + 0.53, 0.0);
        stage.place(meshes[usize::from(!index.is_multiple_of(5))], 0.4 * at)
    };
    let cubes = (0..100).map(&mut place).collect();
    let tower = stage.object(shapes::cuboid([3.0, 8.0, 3.0]), matte(WHITE), [15.0, 4.0, -30.0]);
    let (scene, mut view) = stage.seen_from([0.0, 2.0, 9.0], [0.0, 2.0, 0.0]);
    (view.shadows, view.shadow_detail) = (Shadows::Within(30.0), ShadowDetail::Low);
    view.labels.motion = false;
    (scene, view, cubes, tower)
}

fn what_is_far_or_thinned_out_goes_as_in_the_reference_and_says_why(renderer: &mut Renderer) {
    let (scene, mut view, cubes, tower) = pebbles();
    let mut shown = |density, draw_distance| {
        (view.density, view.draw_distance) = (density, draw_distance);
        let ids = renderer.draw(&scene, &view).ids;
        let shows = |&node: &NodeId| ids.contains(&scene.node(node).unwrap().label);
        (BTreeSet::from_iter(cubes.iter().copied().filter(shows)), shows(&tower))
    };
    let [all, half, few] =
        [(1.0, None), (0.5, Some(40.0)), (0.25, Some(30.0))].map(|it| shown(it.0, it.1));
    assert_eq!([all.1, half.1, few.1], [true, true, false]);
    assert!(all.0.len() == 100 && half.0.len().abs_diff(50) <= 2 && few.0.len().abs_diff(25) <= 2);
    assert!(few.0.is_subset(&half.0));
    renderer.assert_draws_as_the_reference("thinned", &scene, &view);

    let gone = *all.0.difference(&few.0).next().unwrap();
    let fates = [gone, tower].map(|node| {
        report(renderer, &scene, &view, Some(Subject::Node(node))).subjects[0].views[0].fate.clone()
    });
    assert_eq!(
        fates,
        [Fate::ThinnedOut { density: 0.25 }, Fate::BeyondDrawDistance { draw_distance_m: 30.0 }]
    );
}

/// The yard, with shadows from the sun and a lamp.
fn courtyard() -> (Scene, View) {
    let (mut scene, mut view) = crate::culling::yard();
    let lamp = Light::new(LightKind::Point, WHITE, 20.0).with_range(9.0);
    scene.add_node(Node::at(DVec3::new(2.0, 1.5, -2.0)).with_light(lamp)).unwrap();
    (view.shadows, view.shadow_detail) = (Shadows::Within(60.0), ShadowDetail::Low);
    (view.shadowed_lamps, view.lod_error_px, view.labels.motion) = (1, 1.0, false);
    (scene, view)
}

fn kept_shadow_maps_gain_what_comes_into_view(renderer: &mut Renderer) {
    let (scene, mut view) = courtyard();
    view.shadow_interval = 9;
    let first = view.camera;
    let mut film = |culling| {
        (view.culling, view.camera) = (culling, first);
        // A finished picture leaves no maps to keep.
        renderer.draw(&scene, &view);
        // A few small turns, and then a cut.
        [0.0, 0.02, 0.02, 2.0].map(|turn_rad| {
            view.camera.world_from_view.matrix3 *= DMat3::from_rotation_y(turn_rad);
            (frame(renderer, &scene, &view), renderer.stats().clusters.shadows)
        })
    };
    // Without the receivers' test, a map is drawn whole or not at all.
    let [whole, added] = [Culling::Frustum, Culling::Full].map(&mut film);
    assert_eq!(whole.each_ref().map(|it| it.1 > 0), [true, false, false, true]);
    assert!(
        added[1].1 + added[2].1 > 0 && added[1].1 < added[0].1 / 2,
        "{:?}",
        added.map(|it| it.1)
    );
    for (step, (whole, added)) in whole.iter().zip(&added).enumerate() {
        assert_identical(&whole.0, &added.0, &format!("step {step}"));
    }
}

fn kept_shadow_maps_lag_only_for_their_interval(renderer: &mut Renderer) {
    let (mut scene, mut view) = courtyard();
    let every_frame = renderer.draw(&scene, &view);
    view.shadow_interval = 3;
    assert_identical(&every_frame, &renderer.draw(&scene, &view), "a finished picture");
    frame(renderer, &scene, &view);
    scene.set_transform(scene.find_node("wall").unwrap(), DVec3::new(1.0, 2.0, -4.0)).unwrap();
    let [second, third, fourth] = [(); 3].map(|()| frame(renderer, &scene, &view).color);
    assert!(second == third && third != fourth);
}

#[test]
fn walking_every_level_creates_no_pipeline() {
    for device in [Device::Compute, Device::Wgpu] {
        // A new one: a shared renderer has built its pipelines for earlier tests.
        let mut renderer = device.open();
        let (scene, mut view) = (scenes::find("lamp_shadows").unwrap().build)();
        (view.size, view.effects, view.draw_distance) =
            ([64, 48].into(), Effects::STANDARD, Some(50.0));
        (view.effects.shutter_s, view.effects.focus) = (0.01, Some(Focus::new(5.0, 2.0)));
        renderer.load(&scene, &Preset::Low.limit(&view), &mut |_| {}).unwrap();
        block_on(renderer.finish()).unwrap();
        let loaded = renderer.totals().pipelines_created;

        // With no GPU time and frames that are just on time, it climbs one level after another.
        let (mut governor, mut drawn) =
            (Governor::new(50.0, Preset::Ultra).unwrap(), BTreeSet::new());
        for elapsed_ms in [[500; 20].as_slice(), &[20; 600]].concat() {
            let limited = governor.adapt(&view, Duration::from_millis(elapsed_ms), None);
            if drawn.insert(governor.level()) {
                (0..2).for_each(|_| renderer.submit(&scene, &limited).unwrap());
            }
        }
        block_on(renderer.finish()).unwrap();
        assert!(drawn.into_iter().eq(0..=Preset::Ultra.level()));
        assert_eq!(
            (renderer.totals().pipelines_created, renderer.stats().pipelines_pending),
            (loaded, 0)
        );
        assert!(renderer.stats().gpu_ms.is_some_and(|ms| ms > 0.0), "{device:?}");
    }
}
