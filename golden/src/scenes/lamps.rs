//! Scenes about the shadows of point and spot lights.

use claykiln_scene::{
    demo::shapes,
    environment::Environment,
    glam::Vec3,
    scene::{AlphaMode, Filter, Light, LightKind, Scene},
    view::{Background, Shadows, View},
};

use super::{BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, checker, material, matte};

/// A point light among a ball, a limb, a cut-out and a pane, whose shadows cross its cube's seams; and a
/// spot, whose caster is out of view.
pub fn lamp_shadows() -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    stage.floor(9.0);
    stage.object(shapes::quad([9.0, 5.0]), matte(WHITE), [0.0, 2.5, -2.5]);
    stage.object(shapes::sphere(0.35, 20), matte(RED), [0.75, 0.6, 0.6]);
    stage.limb(3, GREEN, [0.9, 0.0, -1.2]);
    let mut holes = stage.texture([4, 4], checker(1, [[255; 4], [255, 255, 255, 0]]));
    // A filtered chequer averages to the cutoff itself, where each GPU's rounding would decide.
    (holes.sampler.magnify, holes.sampler.minify) = (Filter::Nearest, Filter::Nearest);
    holes.sampler.mip = None;
    let lattice =
        material(|m| (m.base_color_texture, m.alpha_mode) = (Some(holes), AlphaMode::Mask(0.5)));
    stage.object(shapes::quad([1.0, 1.0]), lattice, [-0.8, 1.3, -1.1]);
    let glass = material(|m| (m.base_color, m.alpha_mode) = (BLUE.extend(0.7), AlphaMode::Blend));
    stage.object(shapes::grid([1.2, 1.2], [1, 1]), glass, [-1.3, 0.3, 0.9]);
    stage.object(shapes::torus(0.3, 0.08, 16), matte(WHITE), [2.2, 4.2, 1.4]);

    let down = [0.0, -1.0, 0.0];
    // Off the floor's grid lines: SwiftShader gets a triangle's depths wrong if a corner has w = 0.
    stage.light(Light::new(LightKind::Point, WHITE, 9.0).with_range(9.0), [0.2, 1.4, 0.15], down);
    let spot = LightKind::spot(0.2, 0.26);
    stage.light(Light::new(spot, YELLOW, 90.0), [2.2, 6.0, 1.4], down);
    let (scene, mut view) = stage.seen_from([0.5, 3.2, 6.5], [0.2, 0.6, 0.0]);
    view.environment = Environment::uniform(Vec3::splat(0.03));
    view.background = Background::Color([20, 24, 40]);
    (view.shadows, view.shadowed_lamps) = (Shadows::Fitted, 2);
    (scene, view)
}
