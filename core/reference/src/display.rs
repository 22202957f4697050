//! From radiance to the bytes of the picture.

use claykiln_scene::{
    scene::Encoding,
    texture::mips::srgb_from_linear,
    view::{Background, ToneMap, View},
};
use glam::{Mat3, Vec3, Vec4};

/// One sample in the display's linear range, over the background. Both have premultiplied alpha.
pub(super) fn premultiplied(view: &View, radiance: Vec4) -> Vec4 {
    let background = background(view);
    if radiance.w == 0.0 {
        return background;
    }
    let exposed = radiance.truncate() / radiance.w * view.exposure_stops.exp2();
    background.lerp(tone_mapped(view.tone_map, exposed).extend(1.0), radiance.w)
}

/// The same with no curve and no limit of one.
pub(super) fn linear(view: &View, radiance: Vec4) -> Vec4 {
    /// The sum of the most samples is still finite.
    const BRIGHTEST: f32 = 1e35;
    let exposed = radiance.truncate() * view.exposure_stops.exp2();
    within(exposed, BRIGHTEST).extend(radiance.w) + background(view) * (1.0 - radiance.w)
}

fn background(view: &View) -> Vec4 {
    match view.background {
        Background::Color([r, g, b]) => Encoding::Srgb.decode([r, g, b, 255]),
        _ => Vec4::ZERO,
    }
}

/// Not a number becomes zero.
fn within(radiance: Vec3, most: f32) -> Vec3 {
    radiance.map(|value| if value > 0.0 { value.min(most) } else { 0.0 })
}

/// The mean of `samples` samples, as sRGB with straight alpha.
pub(super) fn encoded(sum: Vec4, samples: u32) -> [u8; 4] {
    if sum.w == 0.0 {
        return [0; 4];
    }
    let color = (sum.truncate() / sum.w).map(srgb_from_linear);
    color.extend(sum.w / samples as f32).to_array().map(|value| (value * 255.0 + 0.5) as u8)
}

pub(super) fn tone_mapped(curve: ToneMap, radiance: Vec3) -> Vec3 {
    /// White under every curve, and small enough to square.
    const BLINDING: f32 = 1e12;
    let radiance = within(radiance, BLINDING);
    let mapped = match curve {
        ToneMap::Aces => aces(radiance),
        ToneMap::Agx => agx(radiance),
        ToneMap::None => radiance,
        _ => neutral(radiance),
    };
    mapped.clamp(Vec3::ZERO, Vec3::ONE)
}

fn neutral(radiance: Vec3) -> Vec3 {
    const KNEE: f32 = 0.76;
    const DESATURATION: f32 = 0.15;
    // Takes away the 4% that a dielectric reflects, so that its base colour is what shows.
    let least = radiance.min_element().min(0.08);
    let color = radiance - (least - 6.25 * least * least);
    let peak = color.max_element();
    if peak < KNEE {
        return color;
    }
    let compressed = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    let whiteness = 1.0 - 1.0 / (DESATURATION * (peak - compressed) + 1.0);
    (color * (compressed / peak)).lerp(Vec3::splat(compressed), whiteness)
}

fn aces(radiance: Vec3) -> Vec3 {
    let inward = from_rows([
        [0.59719, 0.35458, 0.04823],
        [0.076, 0.90834, 0.01566],
        [0.0284, 0.13383, 0.83777],
    ]);
    let outward = from_rows([
        [1.60475, -0.53108, -0.07367],
        [-0.10208, 1.10813, -0.00605],
        [-0.00327, -0.07276, 1.07602],
    ]);
    let x = inward * (radiance / 0.6);
    outward
        * ((x * (x + 0.024_578_6) - 0.000_090_537) / (x * (0.983_729 * x + 0.432_951) + 0.238_081))
}

fn agx(radiance: Vec3) -> Vec3 {
    const DARKEST_STOP: f32 = -12.47393;
    const BRIGHTEST_STOP: f32 = 4.026_069;
    /// From the sixth power down.
    const FIT: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];
    let inset = from_rows([
        [0.842_479, 0.078_434, 0.079_224],
        [0.042_328, 0.878_469, 0.079_166],
        [0.042_376, 0.078_434, 0.879_143],
    ]);
    let curve = |value: f32| {
        let x = ((value.log2() - DARKEST_STOP) / (BRIGHTEST_STOP - DARKEST_STOP)).clamp(0.0, 1.0);
        FIT.iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
    };
    (inset.inverse() * (inset * radiance).map(curve)).max(Vec3::ZERO).powf(2.2)
}

fn from_rows(rows: [[f32; 3]; 3]) -> Mat3 {
    Mat3::from_cols_array_2d(&rows).transpose()
}
