//! A white ball in a white furnace neither makes light nor loses it, whatever its layers.

use std::f32::consts::PI;

use claykiln_golden::scenes::SceneBuilder;
use claykiln_scene::{
    demo::shapes,
    glam::{UVec2, Vec2, Vec3},
    picture::Picture,
    scene::{Light, LightKind, Material, Scene},
    view::View,
};

use crate::device::{Draw, Renderer, head_on};

on_every_device!(every_layer_keeps_its_energy);

const SIDE: u32 = 12;
/// Enough suns that the highlights of neighbours merge at a roughness of 0.6.
const SUNS: u32 = 233;

type Layer = fn(&mut Material);

const LAYERS: [(&str, Layer); 12] = [
    ("dielectric", |_| {}),
    ("metal", |m| m.metallic = 1.0),
    ("half a metal", |m| m.metallic = 0.5),
    ("specular", |m| (m.specular.strength, m.specular.color) = (0.6, Vec3::splat(9.0))),
    ("ior", |m| m.ior = 2.4),
    ("clearcoat", |m| (m.clearcoat.strength, m.clearcoat.roughness) = (1.0, m.roughness)),
    ("sheen", |m| (m.sheen.color, m.sheen.roughness) = (Vec3::ONE, m.roughness)),
    ("iridescence", |m| (m.iridescence.strength, m.iridescence.ior) = (1.0, 2.0)),
    ("anisotropy", |m| (m.anisotropy.strength, m.metallic) = (0.5, 1.0)),
    ("thin glass", |m| (m.transmission.strength, m.ior) = (1.0, 2.0)),
    ("solid glass", |m| {
        (m.transmission.strength, m.transmission.thickness, m.ior) = (0.5, 1.0, 2.0)
    }),
    ("subsurface", |m| m.scattering_distance_m = Vec3::new(0.2, 0.1, 0.0)),
];

/// Suns on a Fibonacci lattice, which together stand for a radiance of 1 from every direction.
fn ring_with_suns(stage: &mut SceneBuilder) {
    let sun = Light::new(LightKind::Directional, Vec3::ONE, 4.0 * PI / SUNS as f32);
    for index in 0..SUNS {
        let height = 1.0 - 2.0 * (index as f32 + 0.5) / SUNS as f32;
        let around = Vec2::from_angle(index as f32 * PI * (3.0 - 5_f32.sqrt()));
        stage.light(sun, [0.0; 3], (around * (1.0 - height * height).sqrt()).extend(height).into());
    }
}

/// The most that a pixel of the ball strays from 1. A film's colour is taken from the light below it,
/// so there the brightest channel alone keeps all.
fn stray(picture: &Picture, is_tinted: bool) -> f32 {
    let is_on_ball = |at: &u32| {
        let from_middle = UVec2::new(at % SIDE, at / SIDE).as_vec2() + 0.5 - SIDE as f32 / 2.0;
        from_middle.length() < 0.47 * SIDE as f32
    };
    let stray = |at: u32| {
        let color = picture.linear_color[at as usize].truncate();
        assert!(color.is_finite());
        if is_tinted {
            (color.max_element() - 1.0).abs()
        } else {
            (color - 1.0).abs().max_element()
        }
    };
    (0..SIDE * SIDE).filter(is_on_ball).map(stray).fold(0.0, f32::max)
}

fn check(label: &str, mut draw: impl FnMut(&Scene, &View) -> Picture) {
    let mut failures = Vec::new();
    for (name, layer) in LAYERS {
        let strays =
            [(false, 0.0), (false, 1.0), (true, 0.6), (true, 1.0)].map(|(has_suns, roughness)| {
                let (mut stage, mut white) =
                    (SceneBuilder::default(), Material::plain(Vec3::ONE, 0.0, roughness));
                layer(&mut white);
                // The table is for round highlights, and stands in for a stretched one.
                let limit = match (has_suns, white.anisotropy.strength > 0.0) {
                    (false, _) => 0.003,
                    (true, false) => 0.015,
                    (true, true) => 0.05,
                };
                let is_tinted = white.iridescence.strength > 0.0;
                stage.object(shapes::sphere(1.0, 24), white, [0.0; 3]);
                if has_suns {
                    ring_with_suns(&mut stage);
                }
                let mut view = head_on(SIDE, if has_suns { 0.0 } else { 1.0 });
                view.effects.subsurface = true;
                let stray = stray(&draw(&stage.scene, &view), is_tinted);
                failures.extend((stray > limit).then_some((name, has_suns, roughness, stray)));
                stray
            });
        println!("{label}, {name}: {strays:.4?}");
    }
    assert_eq!(failures, []);
}

fn every_layer_keeps_its_energy(renderer: &mut Renderer) {
    check(&renderer.label(), |scene, view| renderer.draw(scene, view));
}

#[test]
fn every_layer_keeps_its_energy_in_the_reference() {
    check("the reference", |scene, view| claykiln_reference::render(scene, view).unwrap());
}
