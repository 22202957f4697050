//! Blurs a panorama by the GGX lobe of each roughness, seen head on.
//!
//! Every texel under the lobe is summed, so even a small bright sun leaves no noise. That is
//! affordable because wide lobes work on small maps, and because all the texels of a row see the
//! same weights, shifted.

use std::f32::consts::TAU;

use glam::Vec3A;

use super::{Map, RADIANCE_LEVELS, map::polar};

/// No lobe is summed over a narrower map than this.
const MIN_WORKING_WIDTH: u32 = 64;
/// A lobe ends where it has fallen to this share of its peak. It is lowered by as much, so that it
/// ends with no step, and loses under 1% of its weight.
const LOBE_FLOOR: f32 = 2e-5;

/// The radiance levels, the first of which is `sharp`, and the irradiance.
pub(super) fn levels_and_irradiance(sharp: &Map) -> ([Map; RADIANCE_LEVELS], Map) {
    let (mut source, mut roughest) = (sharp.clone(), None);
    let levels = std::array::from_fn(|level| {
        if level == 0 {
            return sharp.clone();
        }
        let alpha = (level as f32 / (RADIANCE_LEVELS - 1) as f32).powi(4);
        let width = sharp.size.x >> level;
        // Texels of α radians resolve the lobe, and finer ones would only cost time.
        let resolving_width = ((TAU / alpha) as u32).next_power_of_two();
        source = source.resampled(width.min(resolving_width).max(MIN_WORKING_WIDTH));
        roughest.insert(convolved(&source, alpha)).resampled(width)
    });
    // At α = 1 GGX is the same in every direction, which leaves the cosine of the irradiance.
    (levels, roughest.unwrap_or(source))
}

/// The weight of light at an angle to the normal, when the view is along the normal: `D × n·l`.
fn lobe(cos: f32, alpha: f32) -> f32 {
    let sin2_half = ((1.0 - cos) / 2.0).max(0.0);
    let spread = 1.0 + sin2_half * (1.0 / (alpha * alpha) - 1.0);
    cos / (spread * spread) - LOBE_FLOOR
}

fn convolved(source: &Map, alpha: f32) -> Map {
    let (width, height) = (source.size.x as usize, source.size.y);
    let turns: Vec<_> = (0..=width / 2).map(|x| (x as f32 / width as f32 * TAU).cos()).collect();
    // Each row twice over, so that a shifted row is one slice.
    let twice = |y| source.row(y).iter().chain(source.row(y)).map(|&texel| texel.into()).collect();
    let rows: Vec<(_, Vec<Vec3A>)> =
        (0..height as usize).map(|y| (polar(y, height), twice(y))).collect();

    Map::of_rows(source.size.x, |y, row| {
        let normal = rows[y].0;
        let (mut sums, mut total) = (vec![Vec3A::ZERO; width], 0.0);
        for (light, texels) in &rows {
            // As a step down from the nearest texel's cosine, which is then exactly 1 in its own row.
            let nearest = 1.0 - normal.distance_squared(*light) / 2.0;
            let weight = |turn: &f32| lobe(nearest - normal.y * light.y * (1.0 - turn), alpha);
            let weights = turns.iter().map(weight).take_while(|&weight| weight > 0.0);
            for (shift, weight) in weights.enumerate() {
                // With no turn or half a turn, left and right are the same texel.
                let share = if shift == 0 || shift == width / 2 { 0.5 } else { 1.0 };
                let weight = weight * share * light.y;
                let (left, right) = (&texels[width - shift..][..width], &texels[shift..][..width]);
                for x in 0..width {
                    sums[x] += (left[x] + right[x]) * weight;
                }
                total += 2.0 * weight;
            }
        }
        for (texel, sum) in row.iter_mut().zip(sums) {
            *texel = (sum / total).into();
        }
    })
}
