//! The reference against values worked out by hand.

mod blending;
mod coverage;
mod display;
mod graphs;
mod labels;
mod lamp_shadows;
mod layers;
mod light;
mod offsets;
mod repeatable;
mod shadows;
mod strokes;
mod subject;
mod surfaces;
mod transmission;

use std::f32::consts::LN_2;

use claykiln_scene::{
    demo::{put, shapes},
    environment::Environment,
    picture::Picture,
    scene::{Geometry, Light, LightKind, Material, Node, NodeId, Scene, Transform},
    texture::mips::srgb_from_linear,
    view::{Background, Camera, Labels, Projection, ToneMap, View},
};
use glam::{DVec3, UVec2, Vec2, Vec3};

use crate::render;

/// A scene that fills [`head_on`] with one material.
fn wall(material: Material) -> Scene {
    let mut scene = Scene::new();
    put(&mut scene, shapes::quad([2.0, 2.0]), material, DVec3::ZERO);
    scene
}

/// Adds a white light that shines from `position` toward the origin.
fn shine(scene: &mut Scene, light: Light, position: DVec3) {
    let aim = Camera::look_at(position, DVec3::ZERO, DVec3::Y, right_angle()).world_from_view;
    scene.add_node(Node::at(aim).with_light(light)).unwrap();
}

fn white(kind: LightKind, intensity: f32) -> Light {
    Light::new(kind, Vec3::ONE, intensity)
}

fn unlit(color: Vec3) -> Material {
    Material { unlit: true, ..Material::plain(color, 0.0, 1.0) }
}

/// White, rough and not metal. Seen and lit head on, one lux makes it [`CHALK_RADIANCE`].
fn chalk() -> Material {
    Material::plain(Vec3::ONE, 0.0, 1.0)
}

/// One bounce off a fully rough mirror returns `1 − ln 2` of an even light, so later ones raise a
/// dielectric's highlight by `1 / (1 − Favg ln 2)`, with `Favg = 0.04 + 0.96 / 21`.
const CHALK_GAIN: f32 = 1.0 / (1.0 - (0.04 + 0.96 / 21.0) * LN_2);

/// What the highlight leaves.
const CHALK_DIFFUSE: f32 = 1.0 - 0.04 * (1.0 - LN_2) * CHALK_GAIN;

/// Specular is `F D V = 0.04 × (1 / π) × (1 / 4)`, before the gain.
const CHALK_RADIANCE: f32 = (CHALK_DIFFUSE + 0.01 * CHALK_GAIN) / std::f32::consts::PI;

/// 90 degrees, so that the picture's top is as far up as it is ahead.
fn right_angle() -> Projection {
    Projection::perspective(std::f64::consts::FRAC_PI_2, 0.1).with_far(1e3)
}

/// In the dark, with every label, no background and no tone curve.
fn bare(camera: Camera, size: impl Into<UVec2>) -> View {
    View {
        environment: Environment::uniform(Vec3::ZERO),
        background: Background::Transparent,
        tone_map: ToneMap::None,
        labels: Labels::ALL,
        ..View::new(camera, size).plain()
    }
}

/// Parallel rays down -Z from z = 10, over x and y from -1 to 1.
fn head_on(side: u32) -> View {
    let projection = Projection::orthographic(1.0, 1.0, 20.0);
    bare(Camera::look_at(10.0 * DVec3::Z, DVec3::ZERO, DVec3::Y, projection), [side, side])
}

/// [`right_angle`] at `eye`, facing `target`.
fn looking(eye: [f64; 3], target: [f64; 3], size: [u32; 2]) -> View {
    bare(Camera::look_at(eye.into(), target.into(), DVec3::Y, right_angle()), size)
}

fn draw(scene: &Scene, view: &View) -> Picture {
    render(scene, view).unwrap()
}

/// The colour of a picture of one pixel, which shows the origin.
fn at_origin(scene: &Scene) -> [u8; 4] {
    draw(scene, &head_on(1)).color[0]
}

/// The radiance of each pixel of [`head_on`], in an even light.
fn radiances(scene: &Scene, side: u32, ambient: f32) -> Vec<Vec3> {
    let environment = Environment::uniform(Vec3::splat(ambient));
    let view = View { environment, linear_color: true, ..head_on(side) };
    draw(scene, &view).linear_color.into_iter().map(glam::Vec4::truncate).collect()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, limit: f32) {
    assert!(found.abs_diff_eq(expected, limit), "{found}, not {expected}");
}

/// Each channel is the sRGB byte nearest to `radiance`, give or take a near tie.
#[track_caller]
fn assert_shows([r, g, b, alpha]: [u8; 4], radiance: impl Into<Vec3>) {
    let found = Vec3::from([r, g, b].map(f32::from));
    let expected = radiance.into().map(srgb_from_linear) * 255.0;
    assert!(found.abs_diff_eq(expected, 0.6) && alpha == 255, "{found} {alpha}, not {expected}");
}

#[track_caller]
fn assert_grey(pixel: [u8; 4], radiance: f32) {
    assert_shows(pixel, [radiance; 3]);
}

#[test]
fn an_invalid_view_is_refused_with_its_cause() {
    let error = render(&Scene::new(), &head_on(0)).unwrap_err();
    assert_eq!(error.to_string(), "invalid view: the size 0x0 is not within 1 to 8192 a side");
}

#[test]
fn labels_that_are_not_asked_for_are_empty() {
    let labels = Labels { ids: true, ..Labels::NONE };
    let picture = draw(&wall(chalk()), &View { labels, ..head_on(2) });
    assert_eq!(picture.ids, [1; 4]);
    assert!(picture.depth.is_empty() && picture.normals.is_empty() && picture.motion.is_empty());
}
