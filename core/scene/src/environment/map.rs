//! Grids of linear values, and what can be done with one that is an equirectangular panorama.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};
use half::{f16, slice::HalfFloatSliceExt};
use rayon::prelude::*;

/// Linear values on a grid, top row first.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Map {
    pub size: UVec2,
    pub texels: Vec<Vec3>,
}

pub(super) fn panorama_size(width: u32) -> UVec2 {
    UVec2::new(width, width / 2)
}

/// The cosine and sine of the angle from +Y to the middle of a row. The sine is in proportion to
/// the solid angle of the row's texels.
pub(super) fn polar(row: usize, height: u32) -> Vec2 {
    Vec2::from_angle((row as f32 + 0.5) / height as f32 * PI)
}

impl Map {
    /// A panorama whose rows `fill` writes, in parallel.
    pub(super) fn of_rows(width: u32, fill: impl Fn(usize, &mut [Vec3]) + Sync) -> Self {
        let size = panorama_size(width);
        let mut texels = vec![Vec3::ZERO; size.element_product() as usize];
        texels.par_chunks_mut(width as usize).enumerate().for_each(|(y, row)| fill(y, row));
        Self { size, texels }
    }

    /// A panorama of the values in the directions of its texels' centres.
    pub(super) fn of_directions(width: u32, value: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let heading = |x| Vec2::from_angle(((x as f32 + 0.5) / width as f32 - 0.5) * TAU);
        let headings: Vec<_> = (0..width).map(heading).collect();
        Self::of_rows(width, |y, row| {
            let [cos, sin] = polar(y, width / 2).to_array();
            for (texel, heading) in row.iter_mut().zip(&headings) {
                *texel = value(Vec3::new(heading.x * sin, cos, heading.y * sin));
            }
        })
    }

    pub(super) fn row(&self, y: usize) -> &[Vec3] {
        &self.texels[y * self.size.x as usize..][..self.size.x as usize]
    }

    /// The same panorama at another width. Shrinking takes the mean over each texel's solid angle,
    /// and growing interpolates.
    pub(super) fn resampled(&self, width: u32) -> Self {
        if self.size == panorama_size(width) {
            return self.clone();
        }
        let UVec2 { x: columns, y: rows } = self.size;
        let wrapped = |(x, share): (i64, f32)| (x.rem_euclid(columns.into()) as usize, share);
        let across: Vec<Vec<_>> = (0..width as usize)
            .map(|x| covered(x, columns, width).map(wrapped).collect())
            .collect();
        Self::of_rows(width, |y, row| {
            let mut total = 0.0;
            for (source_y, share) in covered(y, rows, width / 2) {
                let source_y = source_y.clamp(0, i64::from(rows) - 1) as usize;
                let (source, weight) = (self.row(source_y), share * polar(source_y, rows).y);
                total += weight;
                for (texel, shares) in row.iter_mut().zip(&across) {
                    for &(x, share) in shares {
                        *texel += source[x] * (share * weight);
                    }
                }
            }
            row.iter_mut().for_each(|texel| *texel /= total);
        })
    }

    /// Each value becomes the nearest one that a half float holds.
    pub(super) fn rounded(mut self) -> Self {
        const BATCH: usize = 1024;
        for values in bytemuck::cast_slice_mut::<_, f32>(&mut self.texels).chunks_mut(BATCH) {
            let halves = &mut [f16::ZERO; BATCH][..values.len()];
            values.iter_mut().for_each(|value| *value = value.min(f16::MAX.to_f32_const()));
            halves.convert_from_f32_slice(values);
            halves.convert_to_f32_slice(values);
        }
        self
    }
}

/// The texels of a line of `from` that lie under texel `at` of a line of `to`, with their shares.
/// The window is one texel wide at the least, which makes it a linear interpolation.
fn covered(at: usize, from: u32, to: u32) -> impl Iterator<Item = (i64, f32)> {
    let ratio = f64::from(from) / f64::from(to);
    let (middle, window) = ((at as f64 + 0.5) * ratio, ratio.max(1.0));
    let (start, end) = (middle - window / 2.0, middle + window / 2.0);
    (start.floor() as i64..end.ceil() as i64).map(move |texel| {
        let overlap = end.min(texel as f64 + 1.0) - start.max(texel as f64);
        (texel, (overlap / window) as f32)
    })
}
