//! Lays transmissive surfaces over the opaque picture, which they show bent and blurred.

use claykiln_scene::{
    cpu_raster::{canvas::Canvas, lens::Lens, raster::Fragment, texture::filtered},
    environment::Environment,
    scene::{Filter, Wrap},
    view::Projection,
};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::{layers::Layers, sky, surface::Surface};

/// The width of the blur at an α of 1, as a share of the picture's height.
const BLUR_HEIGHTS: f32 = 0.5;

/// The opaque surfaces' radiance, premultiplied by their coverage. Each level is half the last.
pub(super) struct Backdrop(Vec<Level>);

struct Level {
    size: UVec2,
    texels: Vec<Vec4>,
}

impl Level {
    fn halved(&self) -> Self {
        const KERNEL: [(i32, f32); 4] = [(-1, 0.125), (0, 0.375), (1, 0.375), (2, 0.125)];
        let size = (self.size + 1) / 2;
        let texel = |index: u32| {
            let first = 2 * UVec2::new(index % size.x, index / size.x).as_ivec2();
            let mut sum = Vec4::ZERO;
            for (down, of_row) in KERNEL {
                for (right, of_column) in KERNEL {
                    let at = (first + IVec2::new(right, down)).max(IVec2::ZERO);
                    let at = at.as_uvec2().min(self.size - 1);
                    sum += self.texels[(at.y * self.size.x + at.x) as usize] * of_row * of_column;
                }
            }
            sum
        };
        Self { size, texels: (0..size.element_product()).into_par_iter().map(texel).collect() }
    }
}

impl Backdrop {
    pub fn new(radiance: &Canvas<Vec4>, opaque: &Canvas<Fragment>) -> Self {
        let covered = |pixel, value| opaque.get(pixel).id().map_or(Vec4::ZERO, |_| value);
        let sharp = Level { size: radiance.size, texels: radiance.to_rows(covered) };
        let halved = |level: &Level| (level.size.y > 1).then(|| level.halved());
        Self(std::iter::successors(Some(sharp), halved).collect())
    }

    /// At a place in pixels, blurred over about `width` of them.
    fn at(&self, place: Vec2, width: f32) -> Vec4 {
        let read = |level: f32| {
            let Level { size, texels } = &self.0[level as usize];
            let uv = (place / level.exp2() / size.as_vec2()).saturate();
            filtered(*size, [Wrap::Clamp; 2], Filter::Linear, uv, |index| texels[index])
        };
        let level = width.max(1.0).log2();
        read(level.floor()).lerp(read(level.ceil()), level.fract())
    }
}

/// A facet turns light that passes it by `ior - 1` of its tilt.
pub(super) fn roughness(surface: &Surface, layers: &Layers) -> f32 {
    surface.roughness * (layers.ior - 1.0).min(1.0).sqrt()
}

/// The radiance of the surfaces and the environment behind `surface`.
pub(super) fn seen_through(
    (lens, environment): (&Lens, &Environment),
    backdrop: Option<&Backdrop>,
    pixel: UVec2,
    surface: &Surface,
    layers: &Layers,
) -> Vec3 {
    let ray = lens.ray(pixel);
    let path = ray.refract(surface.normal, 1.0 / layers.ior) * layers.thickness_m;
    let exit = surface.position + path.as_dvec3();
    let (onward, min_w) = match lens.camera.projection {
        Projection::Orthographic { .. } => (ray, 1.0),
        other => ((exit - lens.camera.eye()).as_vec3().normalize_or(ray), other.depth_range().0),
    };
    let [from, to] = [surface.position, exit].map(|point| {
        let clip = lens.viewport.clip(point);
        lens.viewport.pixel_from_clip(clip.with_w(clip.w.max(min_w)))
    });
    let roughness = roughness(surface, layers);
    let width = roughness * roughness * BLUR_HEIGHTS * lens.viewport.size.y as f32;
    let place = pixel.as_vec2() + 0.5 + (to - from).as_vec2();
    let behind = backdrop.map_or(Vec4::ZERO, |it| it.at(place, width));
    let distant = sky::radiance(environment, onward, roughness);
    behind.truncate() + (1.0 - behind.w) * distant
}
