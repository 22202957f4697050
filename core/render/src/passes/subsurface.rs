//! Subsurface scattering: the diffuse light of skin, wax and marble, spread in the picture.
//!
//! The profile is `(e^(-r/d) + e^(-r/3d)) / 8πdr`, from Christensen and Burley, "Approximate
//! Reflectance Profiles for Efficient Subsurface Scattering". It is sampled on a disc in proportion to
//! its weight, as in Golubev, "Efficient Screen-Space Subsurface Scattering Using Burley's Normalized
//! Diffusion in Real-Time". Every pixel has the same taps, so there is no noise to filter.

use std::f32::consts::PI;

use claykiln_plan::{Format, ImageId};
use claykiln_scene::view::View;
use glam::{UVec2, Vec2, Vec4};

use super::Shot;
use crate::{
    frame::FrameBuilder,
    layout::{DIFFUSION_PAIRS, Diffusion},
    renderer::RenderError,
    shaders::{Features, Shader},
};

/// The golden section: steps of this share of a range never bunch up.
const GOLDEN: f32 = 0.618_034;

fn is_on(shot: &Shot) -> bool {
    shot.view.effects.subsurface && shot.resident.features().contains(Features::SUBSURFACE)
}

/// Makes the images in which shading leaves the light to spread.
pub(super) fn prepare(frame: &mut FrameBuilder, shot: &Shot) -> Result<(), RenderError> {
    if shot.resident.features().contains(Features::LAYERS) {
        let size = if is_on(shot) { shot.view.size } else { UVec2::ONE };
        frame.storage_image("diffuse_light", Format::Rg32Uint, size)?;
        frame.storage_image("scatterers", Format::Rgba32Uint, size)?;
    }
    Ok(())
}

/// Rewrites the pixels of the camera's `radiance` that scatter.
pub(super) fn spread(frame: &mut FrameBuilder, shot: &Shot, radiance: ImageId) {
    if !is_on(shot) {
        return;
    }
    let view = shot.view;
    let [at_eye, further] = [0.0, 1.0].map(|depth| {
        let window = view.camera.projection.window_at(depth, view.aspect());
        (2.0 * window.half_size.abs() / view.size.as_dvec2()).as_vec2()
    });
    let pixel_size = Vec4::from((at_eye, further - at_eye));
    frame.constants("diffusion", &Diffusion { pixel_size, pairs: pairs(shot.sample) });
    frame.run("subsurface", Shader::Subsurface).bind("shaded", radiance).cover(view.size);
}

/// One tap of each opposite pair, on rings of equal weight. Each sample of a picture has others.
fn pairs(sample: u32) -> [Vec4; DIFFUSION_PAIRS as usize] {
    let shift = View::jitter(sample) + 0.5;
    std::array::from_fn(|ring| {
        // The very middle has no length to divide by, and the very edge is infinitely far.
        let within = (ring as f32 + shift.x.clamp(0.01, 0.99)) / DIFFUSION_PAIRS as f32;
        let radius = radius_holding(within);
        let offset = Vec2::from_angle(PI * (ring as f32 * GOLDEN + shift.y)) * radius;
        let density = ((-radius).exp() + (-radius / 3.0).exp()) / radius;
        Vec4::new(offset.x, offset.y, radius, 1.0 / density)
    })
}

/// The radius within which this share of the light comes out. With `x = e^(-r/3)` the rest is
/// `(x³ + 3x) / 4`, a cubic whose one real root is a hyperbolic sine.
fn radius_holding(share: f32) -> f32 {
    -3.0 * (2.0 * ((2.0 * (1.0 - share)).asinh() / 3.0).sinh()).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_ring_holds_an_equal_share_of_the_profile() {
        for (ring, pair) in pairs(0).iter().enumerate() {
            let within = 1.0 - 0.25 * (-pair.z).exp() - 0.75 * (-pair.z / 3.0).exp();
            assert!((within * DIFFUSION_PAIRS as f32 - (ring as f32 + 0.5)).abs() < 1e-4);
        }
    }
}
