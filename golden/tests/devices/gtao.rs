//! Contact shading against form factors, and the sampled lobe against its integral.

use claykiln_golden::scenes::{SceneBuilder, material};
use claykiln_scene::{
    demo::shapes,
    environment::Environment,
    glam::{DVec3, UVec2, Vec3},
    scene::{Material, Scene},
    view::{Labels, Occlusion, Projection, View},
};

use crate::device::{Draw, Renderer};

on_every_device!(
    an_open_floor_and_a_convex_ball_keep_all_their_light,
    the_foot_of_a_wall_sees_half_the_sky_at_any_scale,
    parallel_rays_find_the_same_before_the_eye_and_behind_it,
    a_glowing_wall_lights_the_floor_of_a_finished_picture,
    a_finished_picture_reflects_the_integral_of_its_lobe,
);

const SIDE: u32 = 64;
/// So dark that what it bounces back can be left out.
const ALBEDO: f32 = 0.05;

fn diffuse(albedo: f32) -> Material {
    material(|it| (it.base_color, it.specular.strength) = (Vec3::splat(albedo).extend(1.0), 0.0))
}

fn under_white_sky((scene, mut view): (Scene, View), samples: u32) -> (Scene, View) {
    (view.environment, view.effects.ambient_occlusion) =
        (Environment::uniform(Vec3::ONE), Occlusion::High);
    (view.size, view.samples, view.labels, view.linear_color) =
        (UVec2::splat(SIDE), samples, Labels::NONE, true);
    (scene, view)
}

/// The mean red of the middle of a row.
fn red_in_row(renderer: &mut Renderer, (scene, view): &(Scene, View), row: u32) -> f32 {
    let colors = renderer.draw(scene, view).linear_color;
    colors[(row * SIDE + SIDE / 2 - 4) as usize..][..8].iter().map(|it| it.x).sum::<f32>() / 8.0
}

/// The floor meets `wall` across the middle of the picture.
fn corner(wall: Material, scale: f32, samples: u32) -> (Scene, View) {
    let (mut stage, size) = (SceneBuilder::default(), f64::from(scale));
    stage.object(shapes::grid([20.0 * scale; 2], [1, 1]), diffuse(ALBEDO), [0.0; 3]);
    stage.object(shapes::quad([20.0 * scale; 2]), wall, [0.0; 3]);
    let (scene, mut view) = stage.seen_from([0.0, 2.0 * size, 2.0 * size], [0.0; 3]);
    view.camera.projection = Projection::perspective(0.7, 0.1 * size);
    under_white_sky((scene, view), samples)
}

fn an_open_floor_and_a_convex_ball_keep_all_their_light(renderer: &mut Renderer) {
    for (shape, samples) in [(shapes::grid([50.0; 2], [3, 3]), 1), (shapes::sphere(2.0, 32), 2)] {
        let mut stage = SceneBuilder::default();
        stage.object(shape, diffuse(ALBEDO), [0.0; 3]);
        let (scene, view) = under_white_sky(stage.seen_from([0.3, 2.5, 3.0], [0.0; 3]), samples);
        let darkest =
            renderer.draw(&scene, &view).linear_color.iter().map(|it| it.x).fold(1.0, f32::min);
        assert!((0.98..1.01).contains(&(darkest / ALBEDO)), "{darkest}");
    }
}

/// The search ends short of the wall's top, so the share is a little above a half.
fn the_foot_of_a_wall_sees_half_the_sky_at_any_scale(renderer: &mut Renderer) {
    for (scale, samples, most) in [(1.0, 1, 0.85), (1.0, 4, 0.65), (1e-3, 4, 0.65), (1e3, 4, 0.65)]
    {
        let shot = corner(diffuse(0.0), scale, samples);
        let [foot, open] =
            [SIDE / 2 + 1, SIDE - 1].map(|row| red_in_row(renderer, &shot, row) / ALBEDO);
        assert!(
            (0.48..most).contains(&foot) && open > 0.95,
            "{foot}, {open} at {scale}, {samples}"
        );
    }
}

fn parallel_rays_find_the_same_before_the_eye_and_behind_it(renderer: &mut Renderer) {
    let [before, behind] = [0.0, 6.0].map(|step| {
        let mut shot = corner(diffuse(0.0), 1.0, 2);
        let camera = &mut shot.1.camera;
        camera.projection = Projection::orthographic(1.0, -9.0, 9.0);
        camera.world_from_view.translation += step * camera.forward();
        red_in_row(renderer, &shot, SIDE / 2 + 1) / ALBEDO
    });
    assert!((0.48..0.7).contains(&before) && (before - behind).abs() < 0.01, "{before}, {behind}");
}

fn a_glowing_wall_lights_the_floor_of_a_finished_picture(renderer: &mut Renderer) {
    let mut glowing = diffuse(0.0);
    glowing.emissive = Vec3::X * 4.0;
    let mut shot = corner(glowing, 1.0, 4);
    shot.1.environment = Environment::uniform(Vec3::ZERO);
    // The form factor is a half, of which the shaders take 0.6.
    let share = red_in_row(renderer, &shot, SIDE / 2 + 1) / ALBEDO / 4.0;
    assert!((0.2..0.31).contains(&share), "{share}");
}

/// A white metal floor is seen at a low angle, under a sky that is bright only near the horizon.
fn a_finished_picture_reflects_the_integral_of_its_lobe(renderer: &mut Renderer) {
    const ALPHA: f64 = 0.16;
    let sky = |height: f64| (-6.0 * height.abs()).exp();
    let eye = DVec3::new(0.0, 1.0, 4.0);
    let (mut lit, mut all) = (0.0, 0.0);
    for (ring, turn) in (0..400).flat_map(|ring| (0..400).map(move |turn| (ring, turn))) {
        let (height, turn) = ((f64::from(ring) + 0.5) / 400.0, f64::from(turn) / 400.0);
        let light = DVec3::new((1.0 - height * height).sqrt(), height, 0.0)
            .rotate_y(std::f64::consts::TAU * turn);
        let (view, alpha2) = (eye.normalize(), ALPHA * ALPHA);
        let smith = |cosine: f64| (cosine * cosine * (1.0 - alpha2) + alpha2).sqrt();
        let spread = (light + view).normalize().y.powi(2) * (alpha2 - 1.0) + 1.0;
        let weight = height / (spread * spread * (height * smith(view.y) + view.y * smith(height)));
        (lit, all) = (lit + weight * sky(height), all + weight);
    }

    let mut stage = SceneBuilder::default();
    stage.object(
        shapes::grid([50.0; 2], [1, 1]),
        Material::plain(Vec3::ONE, 1.0, ALPHA.sqrt() as f32),
        [0.0; 3],
    );
    let mut shot = under_white_sky(stage.seen_from(eye.into(), [0.0; 3]), 8);
    shot.1.environment = Environment::from_fn(|toward| Vec3::splat(sky(toward.y.into()) as f32));
    let found = [SIDE / 2 - 1, SIDE / 2].map(|row| f64::from(red_in_row(renderer, &shot, row)));
    let ratio = (found[0] + found[1]) / 2.0 / (lit / all);
    // The tenth of the light that bounces twice comes from all round, where this sky is dimmer.
    assert!((0.9..1.05).contains(&ratio), "{ratio}");
}
