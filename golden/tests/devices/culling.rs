//! Culling never changes the picture.

use std::collections::BTreeSet;

use claykiln_golden::scenes::{
    self, BLUE, RED, SceneBuilder, WHITE, YELLOW, checker, material, matte,
};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, Quat, UVec2, Vec3},
    picture::Picture,
    scene::{AlphaMode, Material, Node, Scene, Transform},
    view::{Camera, Culling, Projection, Shadows, View},
};

use crate::device::{Draw, Renderer, assert_identical};

on_every_device!(
    hidden_objects_are_really_culled,
    odd_sizes_and_resizing,
    camera_cuts_and_alternating_cameras,
    a_removed_occluder,
    a_camera_inside_the_bounds,
    orthographic_views,
    objects_behind_cut_outs,
    objects_smaller_than_a_pixel,
    a_quantised_mesh_at_a_tiny_scale,
    golden_scenes_that_tempt_a_culler,
    hidden_and_unseen_casters_keep_their_shadows,
    nothing_that_the_reference_shows_is_culled,
);

pub type Step<'a> = &'a dyn Fn(&mut Scene, &mut View);

pub const STAY: Step = &|_, _| {};
const BALLS: u32 = 400;

/// A field of balls all round the camera, most of those ahead being behind a node named "wall".
pub fn yard() -> (Scene, View) {
    yard_with(|_| matte(WHITE))
}

fn yard_with(wall: fn(&mut SceneBuilder) -> Material) -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(60.0);
    let surface = wall(&mut stage);
    let mesh = stage.mesh(shapes::cuboid([5.0, 4.0, 0.3]), surface);
    let mut wall = Node::at(DVec3::new(0.0, 2.0, -4.0)).with_mesh(mesh);
    wall.name = Some("wall".into());
    stage.node(wall);
    let ball = stage.mesh(shapes::sphere(0.4, 20), matte(RED));
    for index in 0..BALLS {
        let [x, z] = [index % 20, index / 20].map(f64::from);
        stage.place(ball, DVec3::new(1.5 * x - 14.25, 0.4, 6.0 - 1.5 * z));
    }
    stage.seen_from([0.2, 1.5, 3.0], [0.0, 1.0, -4.0])
}

fn look(view: &mut View, eye: [f64; 3], target: [f64; 3]) {
    view.camera = Camera::look_at(eye.into(), target.into(), DVec3::Y, view.camera.projection);
}

/// Draws a frame after each step, with each kind of culling, and returns those drawn with none.
pub fn assert_unchanged(
    renderer: &mut Renderer,
    build: impl Fn() -> (Scene, View),
    steps: &[Step],
) -> Vec<Picture> {
    let mut film = |culling| {
        let (mut scene, mut view) = build();
        // Motion takes a frame of its own, which would soften every cut.
        (view.culling, view.labels.motion) = (culling, false);
        Vec::from_iter(steps.iter().map(|step| {
            step(&mut scene, &mut view);
            renderer.draw(&scene, &view)
        }))
    };
    let unculled = film(Culling::Off);
    for culling in [Culling::Frustum, Culling::Full] {
        for (step, (expected, actual)) in unculled.iter().zip(film(culling)).enumerate() {
            assert_identical(expected, &actual, &format!("{culling:?} culling, step {step}"));
        }
    }
    unculled
}

fn ids_in(picture: &Picture) -> BTreeSet<u32> {
    picture.ids.iter().copied().filter(|&id| id != 0).collect()
}

fn hidden_objects_are_really_culled(renderer: &mut Renderer) {
    let shown = ids_in(&assert_unchanged(renderer, yard, &[STAY; 3])[0]).len() as u32;
    let (scene, mut view) = yard();
    let [off, frustum, full] = [Culling::Off, Culling::Frustum, Culling::Full].map(|culling| {
        view.culling = culling;
        // What is hidden may be learnt from the frame before.
        for _ in 0..2 {
            renderer.draw(&scene, &view);
        }
        let stats = renderer.stats();
        assert_eq!(stats.instances_total, BALLS + 2);
        (stats.instances_visible, stats.triangles_drawn)
    });
    println!("{shown} show; instances and triangles drawn: {off:?}, {frustum:?}, {full:?}");
    assert_eq!(off.0, BALLS + 2);
    assert!(frustum.0 < off.0 * 2 / 3 && frustum.1 < off.1 * 2 / 3);
    assert!(full.0 < frustum.0 * 2 / 3 && full.1 < frustum.1 * 2 / 3);
    assert!(full.0 >= shown);
}

fn odd_sizes_and_resizing(renderer: &mut Renderer) {
    let resizes = [[1, 1], [1, 257], [257, 1], [1023, 769], [33, 17]]
        .map(|size| move |_: &mut Scene, view: &mut View| view.size = UVec2::from(size));
    let steps = Vec::from_iter(resizes.iter().flat_map(|resize| [resize as Step, STAY]));
    let pictures = assert_unchanged(renderer, yard, &steps);
    assert!(pictures.iter().all(|picture| !ids_in(picture).is_empty()));
}

fn camera_cuts_and_alternating_cameras(renderer: &mut Renderer) {
    let front: Step = &|_, view| look(view, [0.2, 1.5, 3.0], [0.0, 1.0, -4.0]);
    let behind: Step = &|_, view| look(view, [0.5, 2.0, -5.0], [0.0, 0.0, -14.0]);
    let sidestep: Step = &|_, view| view.camera.world_from_view.translation.x += 0.7;
    assert_unchanged(renderer, yard, &[STAY, STAY, behind, front, behind, front, sidestep]);
}

fn a_removed_occluder(renderer: &mut Renderer) {
    let put_wall = |y| {
        move |scene: &mut Scene, _: &mut View| {
            let wall = scene.find_node("wall").unwrap();
            scene.set_transform(wall, DVec3::new(0.0, y, -4.0)).unwrap();
        }
    };
    let pictures = assert_unchanged(renderer, yard, &[STAY, STAY, &put_wall(-9.0), &put_wall(2.0)]);
    assert!(ids_in(&pictures[2]).len() > ids_in(&pictures[1]).len() + 20);
}

fn a_camera_inside_the_bounds(renderer: &mut Renderer) {
    let build = || {
        let mut stage = SceneBuilder::sunlit();
        stage.object(shapes::sphere(9.0, 48), material(|m| m.double_sided = true), [0.0; 3]);
        stage.object(shapes::torus(2.0, 0.4, 64), matte(BLUE), [0.0; 3]);
        stage.object(shapes::cuboid([1.0; 3]), matte(RED), [0.0; 3]);
        stage.seen_from([0.1, 0.2, 0.0], [1.0, 0.0, -2.0])
    };
    let grazing: Step = &|_, view| look(view, [2.0, 0.42, 0.0], [1.6, 0.3, -1.0]);
    for picture in assert_unchanged(renderer, build, &[STAY, STAY, grazing, STAY]) {
        assert!(!picture.ids.contains(&0) && ids_in(&picture).len() >= 2);
    }
}

fn orthographic_views(renderer: &mut Renderer) {
    let parallel = |near| {
        move |_: &mut Scene, view: &mut View| {
            view.camera.projection = Projection::orthographic(4.0, near, 20.0);
        }
    };
    let above: Step = &|_, view| look(view, [0.0, 9.0, 0.0], [0.0; 3]);
    assert_unchanged(renderer, yard, &[&parallel(0.0), STAY, &parallel(-5.0), above, STAY]);
}

fn objects_behind_cut_outs(renderer: &mut Renderer) {
    let build = || {
        yard_with(|stage| {
            let holes = stage.texture([16, 16], checker(1, [[255; 4], [255, 255, 255, 0]]));
            material(|m| (m.base_color_texture, m.alpha_mode) = (Some(holes), AlphaMode::Mask(0.5)))
        })
    };
    let (solid, view) = yard();
    let beside_the_wall = ids_in(&renderer.draw(&solid, &view)).len();
    let pictures = assert_unchanged(renderer, build, &[STAY; 3]);
    assert!(ids_in(&pictures[2]).len() > beside_the_wall + 20);
}

fn objects_smaller_than_a_pixel(renderer: &mut Renderer) {
    let build = || {
        let mut stage = SceneBuilder::sunlit();
        let grain = stage.mesh(shapes::sphere(0.012, 6), matte(YELLOW));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            stage.place(grain, DVec3::from([(); 3].map(|()| 3.0 * random.f64() - 1.5)));
        }
        stage.seen_from([0.0, 0.0, 6.0], [0.0; 3])
    };
    let shown = ids_in(&assert_unchanged(renderer, build, &[STAY; 2])[0]).len();
    assert!((300..2000).contains(&shown), "{shown} grains cover a pixel's centre");
}

fn golden_scenes_that_tempt_a_culler(renderer: &mut Renderer) {
    let later: Step = &|_, view| view.time_s += 0.2;
    let deformed = ["beyond_rest_bounds", "skin", "morphs"];
    let placed = ["near_plane", "mirrored", "double_sided", "far_from_origin", "reflection"];
    for name in deformed.into_iter().chain(placed) {
        println!("{name}");
        assert_unchanged(renderer, scenes::find(name).unwrap().build, &[STAY, later]);
    }
}

fn hidden_and_unseen_casters_keep_their_shadows(renderer: &mut Renderer) {
    const BEHIND_THE_SCREEN: [f64; 3] = [-0.6, 1.0, -1.0];
    const OVERHEAD: [f64; 3] = [-17.0, 24.0, 16.0];
    let build = |casters: &[[f64; 3]]| {
        let mut stage = SceneBuilder::sunlit();
        stage.floor(12.0);
        let upright = Transform::new([-1.3, 1.5, 1.5].into(), Quat::IDENTITY, Vec3::ONE);
        let screen = stage.mesh(shapes::quad([2.6, 3.0]), matte(BLUE));
        stage.place(screen, upright);
        for &at in casters {
            stage.object(shapes::sphere(0.35, 16), matte(RED), at);
        }
        let (scene, mut view) = stage.seen_from([0.0, 3.0, 5.0], [0.0; 3]);
        view.shadows = Shadows::Within(15.0);
        (scene, view)
    };
    let (scene, view) = build(&[]);
    let bare = renderer.draw(&scene, &view);
    for caster in [BEHIND_THE_SCREEN, OVERHEAD] {
        let picture = &assert_unchanged(renderer, || build(&[caster]), &[STAY; 2])[1];
        assert!(picture.ids == bare.ids, "the caster at {caster:?} is in view");
        let is_darker = |(now, before): &(&[u8; 4], &[u8; 4])| now[1] + 30 < before[1];
        let shadow = picture.color.iter().zip(&bare.color).filter(is_darker).count();
        assert!(shadow > 20, "the shadow of the caster at {caster:?} covers {shadow} pixels");
    }
}

fn nothing_that_the_reference_shows_is_culled(renderer: &mut Renderer) {
    let (scene, mut view) = yard();
    view.labels.motion = false;
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..12 {
        let [eye, target] = [4.0, 1.0].map(|height| {
            [24.0 * random.f64() - 12.0, height * random.f64(), 4.0 - 24.0 * random.f64()]
        });
        look(&mut view, eye, target);
        let (expected, drawn) =
            (claykiln_reference::render(&scene, &view).unwrap(), renderer.draw(&scene, &view));
        // One pixel may be lost to rounding at an edge, and two in a row are not.
        let pairs = expected.ids.windows(2).filter(|pair| pair[0] == pair[1] && pair[0] != 0);
        let shown = BTreeSet::from_iter(pairs.map(|pair| pair[0]));
        let lost = &shown - &ids_in(&drawn);
        assert!(lost.is_empty(), "{lost:?} are missing from {eye:?} toward {target:?}");
    }
}

fn a_quantised_mesh_at_a_tiny_scale(renderer: &mut Renderer) {
    let build = || {
        let mut stage = SceneBuilder::sunlit();
        let mesh = stage.mesh(shapes::sphere(8191.0, 32), matte(RED));
        let tiny = Transform::new(DVec3::ZERO, Quat::IDENTITY, Vec3::splat(6e-9));
        stage.node(Node::at(tiny).with_mesh(mesh));
        let (scene, mut view) = stage.seen_from([0.0, 0.0, 1.0], [0.0; 3]);
        view.camera = Camera::framing(scene.bounds(0.0), view.aspect());
        (scene, view)
    };
    let [picture] = &assert_unchanged(renderer, build, &[STAY])[..] else { unreachable!() };
    assert!(picture.ids.iter().filter(|&&id| id != 0).count() > picture.ids.len() / 20);
}
