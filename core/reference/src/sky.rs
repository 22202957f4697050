//! Reads the environment and the split-sum table.

use std::f32::consts::{PI, TAU};

use claykiln_scene::{
    cpu_raster::{lens::Lens, texture::filtered},
    environment::{self, Environment, Map, RADIANCE_LEVELS},
    scene::{Filter, Wrap},
};
use glam::{UVec2, Vec2, Vec3};

/// What `pixel` shows where there is no surface.
pub(super) fn background(environment: &Environment, lens: &Lens, pixel: UVec2) -> Vec3 {
    panorama(&environment.radiance[0], panorama_uv(lens.ray(pixel)))
}

pub(super) fn radiance(environment: &Environment, direction: Vec3, roughness: f32) -> Vec3 {
    let (uv, level) = (panorama_uv(direction), (RADIANCE_LEVELS - 1) as f32 * roughness.sqrt());
    let read = |level: f32| panorama(&environment.radiance[level as usize], uv);
    read(level.floor()).lerp(read(level.ceil()), level.fract())
}

pub(super) fn irradiance(environment: &Environment, normal: Vec3) -> Vec3 {
    panorama(&environment.irradiance, panorama_uv(normal))
}

/// The scale of F0, the scale of F90, and what a white sheen reflects.
pub(super) fn split_sum(n_dot_v: f32, roughness: f32) -> [f32; 3] {
    let table = environment::split_sum();
    let row = (roughness * (table.size.y - 1) as f32 + 0.5) / table.size.y as f32;
    bilinear(table, Wrap::Clamp, Vec2::new(n_dot_v, row)).into()
}

fn panorama_uv(direction: Vec3) -> Vec2 {
    Vec2::new(0.5 + direction.z.atan2(direction.x) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI)
}

fn panorama(map: &Map, uv: Vec2) -> Vec3 {
    bilinear(map, Wrap::Repeat, uv)
}

fn bilinear(map: &Map, across: Wrap, uv: Vec2) -> Vec3 {
    let texel = |index: usize| map.texels[index].extend(0.0);
    filtered(map.size, [across, Wrap::Clamp], Filter::Linear, uv, texel).truncate()
}
