//! The plaza's materials, and the textures that they are painted with.

use std::f32::consts::{PI, TAU};

use glam::{Affine2, IVec2, UVec2, Vec2, Vec3};

use super::{
    VALID,
    noise::{fractal, of_cell, ramp},
};
use crate::scene::{AlphaMode, Image, Material, MaterialId, Scene, Texture};

/// The side of each texture, in texels.
const SIDE: u32 = 128;

#[derive(Clone, Copy)]
pub(super) struct Palette {
    pub ashlar: MaterialId,
    pub marble: MaterialId,
    pub plasters: [MaterialId; 4],
    /// A wall under a roof, which sees little of the sky.
    pub sheltered: MaterialId,
    pub roof: MaterialId,
    pub flagstone: MaterialId,
    pub glass: MaterialId,
    pub shutters: [MaterialId; 2],
    pub iron: MaterialId,
    pub gold: MaterialId,
    pub copper: MaterialId,
    pub wood: MaterialId,
    /// White, for vertex colours to dye.
    pub cloth: MaterialId,
    /// Likewise.
    pub skin: MaterialId,
    /// Likewise.
    pub leaves: MaterialId,
    pub lamplight: MaterialId,
    pub water: MaterialId,
}

impl Palette {
    pub fn new(scene: &mut Scene) -> Self {
        let ashlar = Finish::new(scene, 2.8, ashlar);
        let mottled = Finish::new(scene, 4.0, mottled);
        let tiles = Finish::new(scene, 2.0, roof_tiles);
        let flagstone = Finish::new(scene, 1.0, flagstone);
        let slats = Finish::new(scene, 0.5, slats);
        let ripples = Finish::new(scene, 5.0, |uv| (1.0, 0.008 * fractal(uv, [5, 12])));
        let sprig = painted(scene, sprig);
        let shade = Texture::new(scene.add_image(Image::from_fn(UVec2::ONE, |_| [120; 4])));

        let plain =
            |color: [f32; 3], metallic, rough| Material::plain(color.into(), metallic, rough);
        let mut add = |material| scene.add_material(material).expect(VALID);
        let plasters =
            [[0.72, 0.45, 0.2], [0.52, 0.21, 0.13], [0.8, 0.66, 0.46], [0.76, 0.4, 0.28]];
        let shutters = [[0.04, 0.13, 0.09], [0.1, 0.19, 0.26]];
        Self {
            ashlar: add(ashlar.on([0.74, 0.65, 0.52], 0.8)),
            marble: add(mottled.on([0.8, 0.75, 0.66], 0.5)),
            plasters: plasters.map(|color| add(mottled.on(color, 0.9))),
            sheltered: add(Material {
                occlusion_texture: Some(shade),
                ..ashlar.on([0.62, 0.47, 0.33], 0.9)
            }),
            roof: add(tiles.on([0.52, 0.18, 0.08], 0.8)),
            flagstone: add(flagstone.on([1.0; 3], 0.6)),
            glass: add(plain([0.06, 0.08, 0.1], 0.8, 0.1)),
            shutters: shutters.map(|color| add(slats.on(color, 0.5))),
            iron: add(plain([0.04, 0.045, 0.05], 0.7, 0.4)),
            gold: add(plain([1.0, 0.7, 0.28], 1.0, 0.28)),
            copper: add(Material { metallic: 0.3, ..mottled.on([0.2, 0.42, 0.37], 0.45) }),
            wood: add(mottled.on([0.16, 0.09, 0.055], 0.7)),
            cloth: add(Material { double_sided: true, ..plain([1.0; 3], 0.0, 0.85) }),
            skin: add(Material {
                scattering_distance_m: Vec3::new(0.003, 0.0012, 0.0007),
                ..plain([1.0; 3], 0.0, 0.5)
            }),
            leaves: add(Material {
                base_color_texture: Some(sprig),
                alpha_mode: AlphaMode::Mask(0.4),
                ..plain([1.0; 3], 0.0, 0.8)
            }),
            lamplight: add(Material {
                emissive: Vec3::new(4.0, 2.0, 0.55),
                ..plain([0.1; 3], 0.0, 0.3)
            }),
            water: add(Material {
                normal_texture: Some(ripples.normals),
                planar_reflection: true,
                ..plain([0.22, 0.38, 0.4], 0.9, 0.04)
            }),
        }
    }
}

/// A grey pattern and its relief, which any colour can wear.
struct Finish {
    shades: Texture,
    normals: Texture,
}

impl Finish {
    /// `pattern` gives a shade from 0 to 1 and a height, as a share of the `span` in metres over
    /// which it repeats.
    fn new(scene: &mut Scene, span: f32, pattern: impl Fn(Vec2) -> (f32, f32)) -> Self {
        let transform = Affine2::from_scale(Vec2::splat(span.recip()));
        let shades = painted(scene, |uv| Vec3::splat(pattern(uv).0).extend(1.0).into());
        let normals = painted(scene, |uv| {
            let height = |step: Vec2| pattern((uv + step / SIDE as f32).fract_gl()).1;
            let fall = |step: Vec2| (height(-step / 2.0) - height(step / 2.0)) * SIDE as f32;
            let normal = Vec3::new(fall(Vec2::X), fall(Vec2::NEG_Y), 1.0).normalize();
            (normal * 0.5 + 0.5).extend(1.0).into()
        });
        Self { shades: Texture { transform, ..shades }, normals: Texture { transform, ..normals } }
    }

    fn on(&self, color: [f32; 3], roughness: f32) -> Material {
        Material {
            base_color_texture: Some(self.shades),
            normal_texture: Some(self.normals),
            ..Material::plain(color.into(), 0.0, roughness)
        }
    }
}

fn painted(scene: &mut Scene, color: impl Fn(Vec2) -> [f32; 4]) -> Texture {
    Texture::new(scene.add_image(Image::from_fn(UVec2::splat(SIDE), |texel| {
        color((texel.as_vec2() + 0.5) / SIDE as f32).map(|value| (value * 255.0).round() as u8)
    })))
}

/// The distance to the nearest edge of a unit square, each way.
fn from_edges(point: Vec2) -> Vec2 {
    0.5 - (point.fract_gl() - 0.5).abs()
}

/// Six courses of dressed stone.
fn ashlar(uv: Vec2) -> (f32, f32) {
    let course = (uv.y * 6.0).floor();
    let point = Vec2::new((uv.x * 3.0 + course / 2.0) % 3.0, uv.y * 6.0);
    let face = ramp(0.0, 0.08, (from_edges(point) * Vec2::new(2.0, 1.0)).min_element());
    let stone = 0.76 + 0.12 * of_cell(point.as_ivec2()) + 0.14 * fractal(uv, [8, 16]);
    (stone * (0.72 + 0.28 * face), 0.004 * face)
}

fn mottled(uv: Vec2) -> (f32, f32) {
    let stain = fractal(uv, [6, 4]);
    (0.72 + 0.34 * stain, 0.004 * stain)
}

fn roof_tiles(uv: Vec2) -> (f32, f32) {
    let point = uv * Vec2::new(8.0, 5.0);
    let barrel = (point.x.fract() * PI).sin();
    (0.55 + 0.25 * barrel + 0.2 * of_cell(point.as_ivec2()), 0.03 * barrel)
}

/// One worn stone, with its joint.
fn flagstone(uv: Vec2) -> (f32, f32) {
    let face = ramp(0.0, 0.03, from_edges(uv).min_element());
    let wear = fractal(uv, [5, 5]);
    ((0.82 + 0.2 * wear) * (0.6 + 0.4 * face), 0.008 * face + 0.012 * wear)
}

fn slats(uv: Vec2) -> (f32, f32) {
    let slope = (uv.y * 4.0).fract();
    (0.7 + 0.3 * slope, 0.04 * slope)
}

/// Leaves scattered over a disc, with nothing between them.
fn sprig(uv: Vec2) -> [f32; 4] {
    const LEAVES: i32 = 34;
    let leaf = |index: i32| {
        let random = |which| of_cell(IVec2::new(index, which));
        // The golden angle spreads them evenly.
        let outward = Vec2::from_angle(index as f32 * TAU * 0.382);
        let middle = 0.5 + outward * 0.39 * (index as f32 / LEAVES as f32).sqrt();
        let along = Vec2::from_angle(random(0) - 0.5).rotate(outward);
        let (length, width) =
            ((uv - middle).dot(along) / 0.1, (uv - middle).perp_dot(along) / 0.05);
        (width.abs() < 1.0 - length * length).then(|| 0.7 + 0.3 * random(1))
    };
    (0..LEAVES).find_map(leaf).map_or([0.85, 0.85, 0.85, 0.0], |shade| [shade, shade, shade, 1.0])
}
