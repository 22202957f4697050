//! The noises of a material graph. They hash integers, so that every device gets the same pattern.

use glam::{UVec3, Vec3};

/// Brings the gradient noise's deviation to 0.29, so that its clamp is rarely met.
const GAIN: f32 = 1.5;

/// Perlin's noise with his quintic fade, from -1 to 1.
pub fn gradient(point: Vec3) -> f32 {
    let (cell, within) = (cell_of(point), point.fract_gl());
    let fade = within.map(|t| t.powi(3) * (10.0 - 15.0 * t + 6.0 * t * t));
    let rise = |corner: UVec3| {
        let bits = hash(cell.wrapping_add(corner));
        let slope =
            Vec3::from([0, 10, 20].map(|shift| (bits >> shift & 1023) as f32 / 511.5 - 1.0));
        slope.dot(within - corner.as_vec3())
    };
    let between = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let edge = |y, z| between(rise(UVec3::new(0, y, z)), rise(UVec3::new(1, y, z)), fade.x);
    let face = |z| between(edge(0, z), edge(1, z), fade.y);
    (GAIN * between(face(0), face(1), fade.z)).clamp(-1.0, 1.0)
}

/// Each octave is `lacunarity` times as fine as the last, and `diminish` times as strong.
pub fn fractal(point: Vec3, octaves: usize, lacunarity: f32, diminish: f32) -> f32 {
    let finer = |&(place, weight): &(Vec3, f32)| Some((place * lacunarity, weight * diminish));
    let octaves = std::iter::successors(Some((point, 1.0)), finer).take(octaves);
    octaves.map(|(place, weight)| weight * gradient(place)).sum()
}

/// From 0 to 1, and the same throughout each unit cube.
pub fn cell(point: Vec3) -> f32 {
    (hash(cell_of(point)) >> 8) as f32 / (1 << 24) as f32
}

fn cell_of(point: Vec3) -> UVec3 {
    point.map(|along| along.floor().clamp(-1e9, 1e9)).as_ivec3().as_uvec3()
}

/// A weighted sum of the coordinates, mixed by Wellons's `lowbias32`.
fn hash(cell: UVec3) -> u32 {
    let terms = cell.wrapping_mul(UVec3::new(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
    let mut bits = terms.to_array().into_iter().fold(0x9e37_79b9, u32::wrapping_add);
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}
