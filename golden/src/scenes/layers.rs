//! Scenes about what materials have beyond metallic-roughness.

use claykiln_scene::{
    demo::shapes,
    glam::{Affine2, DVec3, Quat, Vec2, Vec3},
    scene::{AlphaMode, Light, LightKind, Material, Scene, Transform},
    view::{Shadows, ToneMap, View},
};

use super::{
    BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, checker, material,
    materials::{bump_map, cell, facing_the_wall},
    matte,
};

fn edited(mut material: Material, edit: impl FnOnce(&mut Material)) -> Material {
    edit(&mut material);
    material
}

/// Twelve balls, in the sun and a lamp.
fn exhibit(mut stage: SceneBuilder, surfaces: [Material; 12]) -> (Scene, View) {
    stage.light(Light::new(LightKind::Point, Vec3::ONE, 9.0), [2.5, -1.0, 2.5], [0.0, 0.0, -1.0]);
    for (index, surface) in surfaces.into_iter().enumerate() {
        stage.object(shapes::sphere(0.5, 24), surface, cell(index, [4, 3]));
    }
    facing_the_wall(stage, 5.0)
}

/// From the top left, two balls each: specular and IOR, clearcoat, sheen, iridescence and
/// anisotropy. Then one with every layer, and one with none.
pub fn layers() -> (Scene, View) {
    let plastic = |color: Vec3| Material::plain(0.3 * color, 0.0, 0.35);
    let metal = |color| Material::plain(color, 1.0, 0.35);
    let surfaces = [
        edited(plastic(BLUE), |m| (m.specular.color, m.specular.strength) = (9.0 * YELLOW, 0.7)),
        edited(plastic(GREEN), |m| m.ior = 2.4),
        edited(matte(RED), |m| (m.clearcoat.strength, m.clearcoat.roughness) = (1.0, 0.2)),
        edited(metal(BLUE), |m| (m.clearcoat.strength, m.clearcoat.roughness) = (0.7, 0.6)),
        edited(matte(0.1 * RED), |m| (m.sheen.color, m.sheen.roughness) = (YELLOW, 0.3)),
        edited(matte(0.1 * BLUE), |m| (m.sheen.color, m.sheen.roughness) = (WHITE, 0.9)),
        edited(plastic(Vec3::ZERO), |m| (m.iridescence.strength, m.iridescence.ior) = (1.0, 2.2)),
        edited(metal(Vec3::splat(0.4)), |m| m.iridescence.strength = 1.0),
        edited(metal(WHITE), |m| m.anisotropy.strength = 0.8),
        edited(metal(YELLOW), |m| (m.anisotropy.strength, m.anisotropy.rotation_rad) = (0.6, 1.0)),
        edited(Material::plain(GREEN, 0.5, 0.4), |m| {
            (m.clearcoat.strength, m.clearcoat.roughness, m.emissive) = (1.0, 0.25, 0.1 * RED);
            (m.sheen.color, m.sheen.roughness, m.ior) = (BLUE, 0.5, 1.8);
            (m.iridescence.strength, m.anisotropy.strength) = (0.7, 0.5);
        }),
        matte(WHITE),
    ];
    exhibit(SceneBuilder::sunlit(), surfaces)
}

/// Each of the layers' twelve maps on a ball of its own. No two of the image's channels are alike.
pub fn layer_maps() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let mut pattern = stage.texture([32, 32], |texel| {
        let stripes =
            [texel.x / 8, texel.y / 8, (texel.x + texel.y) / 8, texel.x / 8 + texel.y / 8];
        stripes.map(|stripe| [70, 255][stripe as usize % 2])
    });
    pattern.transform = Affine2::from_scale(Vec2::new(2.0, 1.0));
    let (map, bumps) = (Some(pattern), Some(bump_map(&mut stage, Vec2::ONE)));
    stage.object(shapes::quad([2.4, 0.5]), matte(RED), [1.2, -1.3, -0.8]);

    let dark = || Material::plain(0.05 * BLUE, 0.0, 0.4);
    let bright = || edited(dark(), |m| m.ior = 4.0);
    let coated = || edited(dark(), |m| (m.clearcoat.strength, m.clearcoat.roughness) = (1.0, 0.5));
    let cloth = || edited(dark(), |m| (m.sheen.color, m.sheen.roughness) = (Vec3::ONE, 0.8));
    let filmed = || edited(dark(), |m| (m.iridescence.strength, m.iridescence.ior) = (1.0, 2.4));
    let surfaces = [
        edited(bright(), |m| m.specular.strength_texture = map),
        edited(bright(), |m| m.specular.color_texture = map),
        edited(coated(), |m| m.clearcoat.strength_texture = map),
        edited(coated(), |m| m.clearcoat.roughness_texture = map),
        edited(coated(), |m| (m.clearcoat.normal_texture, m.clearcoat.normal_scale) = (bumps, 0.8)),
        edited(cloth(), |m| m.sheen.color_texture = map),
        edited(cloth(), |m| m.sheen.roughness_texture = map),
        edited(filmed(), |m| m.iridescence.strength_texture = map),
        edited(filmed(), |m| m.iridescence.thickness_texture = map),
        edited(Material::plain(WHITE, 1.0, 0.4), |m| {
            (m.anisotropy.strength, m.anisotropy.rotation_rad) = (0.9, 0.4);
            m.anisotropy.texture = map;
        }),
        edited(glass(0.3, 0.0), |m| m.transmission.strength_texture = map),
        edited(glass(0.3, 0.8), |m| {
            (m.transmission.thickness_texture, m.transmission.attenuation_color) = (map, GREEN);
            m.transmission.attenuation_distance_m = 1.0;
        }),
    ];
    let (scene, mut view) = exhibit(stage, surfaces);
    // The neutral curve takes away just what a coat reflects.
    view.tone_map = ToneMap::None;
    (scene, view)
}

fn glass(roughness: f32, thickness: f32) -> Material {
    material(|m| {
        (m.roughness, m.transmission.strength, m.transmission.thickness) =
            (roughness, 1.0, thickness);
    })
}

/// Before a chequered wall and the sky. Above: thin panes that are tinted, frosted, and blended.
/// Below: solid balls that are clear, rough, and absorbing on a scaled node.
pub fn transmission() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let squares = Some(stage.texture([64, 32], checker(4, [[60, 60, 70, 255], [240; 4]])));
    stage.object(
        shapes::quad([3.4, 2.0]),
        material(|m| m.base_color_texture = squares),
        [0.0, -0.2, -0.7],
    );
    let panes = [
        edited(glass(0.1, 0.0), |m| m.base_color = YELLOW.extend(1.0)),
        glass(0.55, 0.0),
        edited(glass(0.1, 0.0), |m| {
            (m.base_color, m.alpha_mode) = (RED.extend(0.6), AlphaMode::Blend)
        }),
    ];
    for (index, pane) in panes.into_iter().enumerate() {
        stage.object(shapes::quad([0.9, 0.9]), pane, cell(index, [3, 2]));
    }
    stage.object(shapes::sphere(0.5, 24), glass(0.15, 0.7), cell(3, [3, 2]));
    stage.object(
        shapes::sphere(0.5, 24),
        edited(glass(0.5, 0.7), |m| m.ior = 1.33),
        cell(4, [3, 2]),
    );
    let mut bottle = glass(0.2, 0.3);
    (bottle.transmission.attenuation_color, bottle.transmission.attenuation_distance_m) =
        (GREEN, 0.8);
    let bottle = stage.mesh(shapes::sphere(0.25, 24), bottle);
    stage.place(
        bottle,
        Transform::new(DVec3::from(cell(5, [3, 2])), Quat::IDENTITY, Vec3::splat(2.0)),
    );
    stage.light(Light::new(LightKind::Point, BLUE, 0.2), [0.0, 0.5, -0.4], [0.0, 0.0, 1.0]);
    let (scene, mut view) = facing_the_wall(stage, 3.8);
    view.shadows = Shadows::Fitted;
    (scene, view)
}

/// The shadow of a bar across two bumpy balls, of which the right one scatters red light furthest.
pub fn subsurface() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let mut skin = Material::plain(Vec3::new(0.8, 0.5, 0.4), 0.0, 0.45);
    skin.normal_texture = Some(bump_map(&mut stage, Vec2::splat(0.5)));
    stage.object(shapes::sphere(0.52, 24), skin.clone(), cell(0, [2, 1]));
    skin.scattering_distance_m = Vec3::new(0.037, 0.014, 0.007);
    stage.object(shapes::sphere(0.52, 24), skin, cell(1, [2, 1]));
    stage.object(shapes::cuboid([3.0, 0.06, 0.06]), matte(BLUE), [-0.3, 0.5, 0.75]);
    let (scene, mut view) = facing_the_wall(stage, 2.6);
    (view.shadows, view.effects.subsurface) = (Shadows::Fitted, true);
    (scene, view)
}
