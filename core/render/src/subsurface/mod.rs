//! Subsurface scattering: the diffuse light of skin, wax and marble, spread in the picture.
//!
//! The profile is `(e^(-r/d) + e^(-r/3d)) / 8πdr`, from Christensen and Burley, "Approximate
//! Reflectance Profiles for Efficient Subsurface Scattering". It is sampled on a disc in proportion to
//! its weight, as in Golubev, "Efficient Screen-Space Subsurface Scattering Using Burley's Normalized
//! Diffusion in Real-Time". Every pixel has the same taps, so there is no noise to filter.

use std::f32::consts::PI;

use claykiln_plan::{Format, ImageId};
use claykiln_scene::view::View;
use glam::{Vec2, Vec4};

use crate::{
    frame_graph::{FrameGraph, Inputs, PassBuilder},
    gpu_scene::GpuScene,
    layout::{constants, records},
    shaders::{Features, Shader, shaders},
    views::Sample,
};

shaders! {
    SPREAD = Shader::new("Subsurface", "subsurface").only_for(Features::SUBSURFACE);
}

constants! {
    /// The pairs of points from which light is gathered below a surface.
    DIFFUSION_PAIRS: u32 = 16;
}

records! {
    /// How light is gathered below a surface.
    struct Diffusion {
        /// The width and height of a pixel at the eye, and their growth with each metre of depth.
        pixel_size: Vec4,
        /// For a scattering distance of 1: an offset, its length, and the inverse of its density.
        pairs: [Vec4; DIFFUSION_PAIRS as usize],
    }
}

/// The golden section: steps of this share of a range never bunch up.
const GOLDEN: f32 = 0.618_034;

/// The images in which shading leaves the light to spread. By default there are none, and it leaves nothing.
#[derive(Default)]
pub(crate) struct Scattered(Option<[ImageId; 2]>);

impl Scattered {
    /// There are some if `view` and the scene have a use for them.
    pub fn new(frame: &mut FrameGraph, scene: &GpuScene, view: &View) -> Self {
        let images = [("diffuse_light", Format::Rg32Uint), ("scatterers", Format::Rgba32Uint)];
        let is_on = view.effects.subsurface && scene.features.contains(Features::SUBSURFACE);
        Self(
            is_on
                .then(|| images.map(|(name, format)| frame.storage_image(name, format, view.size))),
        )
    }
}

impl Inputs for Scattered {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.bind("diffuse_light", self.0.map(|it| it[0]))
            .bind("scatterers", self.0.map(|it| it[1]))
    }
}

/// Rewrites the pixels of `radiance` that scatter.
pub(crate) fn spread(
    frame: &mut FrameGraph,
    scene: &GpuScene,
    scattered: &Scattered,
    radiance: ImageId,
    view: &View,
    sample: Sample,
) {
    if scattered.0.is_none() {
        return;
    }
    let [at_eye, further] = [0.0, 1.0].map(|depth| {
        let window = view.camera.projection.window_at(depth, view.aspect());
        (2.0 * window.half_size.abs() / view.size.as_dvec2()).as_vec2()
    });
    let diffusion = Diffusion {
        pixel_size: Vec4::from((at_eye, further - at_eye)),
        pairs: pairs(sample.index),
    };
    frame
        .pass("subsurface", &SPREAD)
        .with(scene)
        .uniform("diffusion", &diffusion)
        .with(scattered)
        .write("shaded", radiance)
        .cover(view.size);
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
