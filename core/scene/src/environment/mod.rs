//! Image-based light: radiance from far away, filtered ahead of time for each roughness.
//!
//! This is the split sum of Karis, "Real Shading in Unreal Engine 4". Every value is rounded to what
//! a half float holds, so the GPU and the software reference read the same numbers.

mod hdr;
mod map;
mod prefilter;
mod sheen;
mod split_sum;
mod studio;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use glam::{UVec2, Vec3};
pub use hdr::EnvironmentError;
pub use map::Map;
pub use split_sum::SPLIT_SUM_SIDE;
pub use split_sum::split_sum;

/// The number of radiance levels: level `i` is filtered for roughness `(i / (LEVELS - 1))²`.
#[doc(hidden)]
pub const RADIANCE_LEVELS: usize = 7;
/// The narrowest first level that halves down to a last one of 2x1.
const UNIFORM_WIDTH: u32 = 2 << (RADIANCE_LEVELS - 1);
/// The narrowest first level whose last, of 8x4, still shows where the light comes from.
const MIN_WIDTH: u32 = 512;
/// The widest first level: 22 MB on the GPU with the others.
const MAX_WIDTH: u32 = 2048;
/// Brighter than any sun, and dim enough that sums stay finite.
const MAX_SOURCE_RADIANCE: f32 = 1e12;

/// The light that comes from far away.
#[derive(Debug)]
pub struct Environment {
    /// Equirectangular, each half the size of the last, so that they are one image's mip chain.
    #[doc(hidden)]
    pub radiance: [Map; RADIANCE_LEVELS],
    /// Equirectangular: the cosine-weighted mean radiance round each normal.
    #[doc(hidden)]
    pub irradiance: Map,
    pub(crate) is_studio: bool,
}

impl Environment {
    /// The same radiance from every direction.
    pub fn uniform(radiance: Vec3) -> Arc<Self> {
        let irradiance = Map { size: UVec2::ONE, texels: vec![physical(radiance)] }.rounded();
        let radiance = std::array::from_fn(|level| {
            let size = map::panorama_size(UNIFORM_WIDTH >> level);
            Map { size, texels: vec![irradiance.texels[0]; size.element_product() as usize] }
        });
        Arc::new(Self { radiance, irradiance, is_studio: false })
    }

    /// Soft lights in a grey room. They light the top of a white model to about 1, so it keeps its shape.
    pub fn studio() -> Arc<Self> {
        static STUDIO: OnceLock<Arc<Environment>> = OnceLock::new();
        // Built outside the lock: a rayon thread that waits for the filter runs other tasks
        // meanwhile, and one that asked for the studio would wait on itself.
        let build = || Self {
            is_studio: true,
            ..Self::filtered(&Map::of_directions(MIN_WIDTH, studio::room()))
        };
        let studio = STUDIO.get().cloned().unwrap_or_else(|| build().into());
        STUDIO.get_or_init(|| studio).clone()
    }

    /// A generated sky, from the radiance that is seen along each unit direction.
    ///
    /// It is sampled about every 0.7 degrees, so a sun is better added as a directional light.
    /// Negative values and NaN count as zero.
    pub fn from_fn(radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Arc<Self> {
        Self::filtered(&Map::of_directions(MIN_WIDTH, |direction| physical(radiance(direction))))
            .into()
    }

    /// An equirectangular Radiance `.hdr` file, with +Y at the top and +X in the middle.
    pub fn from_hdr(bytes: &[u8]) -> Result<Arc<Self>, EnvironmentError> {
        let mut source = hdr::decode(bytes)?;
        source.texels.iter_mut().for_each(|texel| *texel = physical(*texel));
        let width = source.size.x.next_power_of_two().clamp(MIN_WIDTH, MAX_WIDTH);
        Ok(Self::filtered(&source.resampled(width)).into())
    }

    fn filtered(sharp: &Map) -> Self {
        let (radiance, irradiance) = prefilter::levels_and_irradiance(sharp);
        Self {
            radiance: radiance.map(Map::rounded),
            irradiance: irradiance.rounded(),
            is_studio: false,
        }
    }
}

fn physical(radiance: Vec3) -> Vec3 {
    radiance.map(|value| if value > 0.0 { value.min(MAX_SOURCE_RADIANCE) } else { 0.0 })
}
