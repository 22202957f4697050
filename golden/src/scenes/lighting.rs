//! Scenes about lights, shadows, the environment and the display's curve.

use claykiln_scene::{
    demo::shapes,
    environment::Environment,
    glam::{DVec3, Vec3},
    scene::{Light, LightKind, Material, Mirror, Scene},
    view::{Background, Shadows, ToneMap, View},
};

use super::{BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, material, matte};

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

fn at_night((scene, mut view): (Scene, View)) -> (Scene, View) {
    view.environment = Environment::uniform(Vec3::splat(0.01));
    view.background = Background::Color([20, 24, 40]);
    (scene, view)
}

/// Point lights with and without a range, a soft and a hard spot, and two directional lights.
pub fn punctual_lights() -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    stage.floor(8.0);
    stage.object(shapes::sphere(0.6, 24), Material::plain(WHITE, 0.0, 0.3), [0.0, 0.6, 0.0]);
    let spot = LightKind::spot;
    stage.light(Light::new(LightKind::Point, RED, 3.0), [-1.6, 0.7, 1.2], DOWN);
    stage.light(Light::new(LightKind::Point, GREEN, 5.0).with_range(1.5), [1.5, 0.6, 1.2], DOWN);
    stage.light(Light::new(spot(0.1, 0.6), BLUE, 40.0), [-2.0, 2.0, -1.5], DOWN);
    stage.light(Light::new(spot(0.3, 0.33), YELLOW, 30.0), [0.0, 2.5, -1.0], [0.7, -1.0, -0.2]);
    for x in [-1.0, 1.0] {
        stage.light(Light::new(LightKind::Directional, WHITE, 0.2), [0.0; 3], [x, -0.5, -0.5]);
    }
    at_night(stage.seen_from([0.3, 4.0, 5.0], [0.0; 3]))
}

/// A carpet of 1,000 small lights.
pub fn thousand_lights() -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    stage.floor(22.0);
    stage.object(shapes::torus(1.5, 0.3, 24), matte(WHITE), [0.0, 0.0, 2.0]);
    for index in 0..1000 {
        let color = [RED, GREEN, BLUE, YELLOW, WHITE, RED, BLUE][index % 7];
        let at = [(index % 40) as f64 * 0.5 - 9.75, 0.35, (index / 40) as f64 * 0.7 - 10.0];
        stage.light(Light::new(LightKind::Point, color, 0.6).with_range(0.8), at, DOWN);
    }
    at_night(stage.seen_from([0.4, 5.0, 9.0], [0.0, 0.0, 1.0]))
}

/// Pillars through all four cascades and past the last, and a caster that is out of view.
pub fn cascades() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(200.0);
    let pillar = stage.mesh(shapes::cuboid([0.4, 4.0, 0.4]), matte(RED));
    for index in 0..12 {
        stage.place(pillar, DVec3::new(-1.5, 2.0, 1.0 - 1.42_f64.powi(index)));
    }
    stage.object(shapes::sphere(0.4, 24), matte(WHITE), [1.0, 0.4, 0.0]);
    stage.object(shapes::torus(0.5, 0.12, 16), matte(BLUE), [-4.8, 6.0, 4.6]);
    let (scene, mut view) = stage.seen_from([1.0, 3.0, 5.0], [0.0, 0.0, -3.0]);
    view.shadows = Shadows::Within(40.0);
    (scene, view)
}

/// Metal and paint under an environment with a colour for each axis, and no light besides.
pub fn environment() -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    for (index, roughness) in [0.0, 0.2, 0.5, 1.0].into_iter().enumerate() {
        for (y, metallic) in [(0.55, 1.0), (-0.55, 0.0)] {
            let surface = Material::plain(WHITE, metallic, roughness);
            stage.object(shapes::sphere(0.5, 32), surface, [0.0, y, 1.65 - 1.1 * index as f64]);
        }
    }
    // Toward -X, where the map's two ends meet.
    let (scene, mut view) = stage.seen_from([5.0, 0.4, 0.6], [0.0; 3]);
    view.environment = Environment::from_fn(|toward: Vec3| {
        let lamp = 6.0 * toward.dot(Vec3::new(0.0, 0.6, 0.8)).max(0.0).powi(40);
        (0.4 + 0.35 * toward).powf(2.0) + lamp
    });
    (scene, view)
}

/// Rows of colours, each swatch twice as bright as the last. The edges run a quarter of a pixel
/// from the pixels' centres, so that no rasteriser's rounding counts against the curve.
fn swatches(tone_map: ToneMap) -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    for (row, color) in [WHITE, RED, GREEN, BLUE, YELLOW].into_iter().enumerate() {
        for stop in 0..10 {
            let mut glowing = Material::plain(Vec3::ZERO, 1.0, 1.0);
            glowing.emissive = color * 2_f32.powi(stop - 6);
            let at = [0.4 * f64::from(stop) - 1.8, 1.2 - 0.6 * row as f64, 0.0];
            stage.object(shapes::quad([0.36, 0.546]), glowing, at);
        }
    }
    let (scene, mut view) = stage.seen_from([0.0, 0.0, 4.396], [0.0; 3]);
    (view.tone_map, view.exposure_stops) = (tone_map, 1.0);
    (scene, view)
}

pub fn tone_neutral() -> (Scene, View) {
    swatches(ToneMap::Neutral)
}

pub fn tone_aces() -> (Scene, View) {
    swatches(ToneMap::Aces)
}

pub fn tone_agx() -> (Scene, View) {
    swatches(ToneMap::Agx)
}

pub fn tone_none() -> (Scene, View) {
    swatches(ToneMap::None)
}

/// A smooth and a rippled mirror, with shadows, a box through the plane and a ball below it.
pub fn reflection() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let ripples = stage.texture([1, 64], |texel| {
        [128, (128.0 + 25.0 * (texel.y as f32 * std::f32::consts::TAU / 8.0).sin()) as u8, 255, 255]
    });
    for (x, normals) in [(-1.5, None), (1.5, Some(ripples))] {
        let water = material(|m| {
            (m.metallic, m.roughness, m.planar_reflection) = (0.8, 0.05, true);
            m.normal_texture = normals;
        });
        stage.object(shapes::grid([3.0, 6.0], [1, 1]), water, [x, 0.25, 0.0]);
    }
    stage.object(shapes::cuboid([0.7, 2.0, 0.7]), matte(RED), [-1.0, 0.5, 0.0]);
    stage.object(shapes::sphere(0.5, 20), matte(YELLOW), [0.9, 1.0, 0.0]);
    stage.object(shapes::cuboid([4.0, 1.4, 0.1]), matte(WHITE), [0.0, 1.0, -1.0]);
    stage.object(shapes::sphere(0.4, 12), matte(GREEN), [0.0, -0.4, 1.0]);
    stage.scene.set_mirror(Some(Mirror::new(DVec3::Y * 0.25, DVec3::Y))).unwrap();
    let (scene, mut view) = stage.seen_from([0.7, 1.6, 5.0], [0.0, 0.3, 0.0]);
    view.shadows = Shadows::Within(12.0);
    (scene, view)
}
