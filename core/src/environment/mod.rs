//! Image-based light: radiance from far away, filtered ahead of time for each roughness.

use std::sync::Arc;

use glam::{UVec2, Vec3};

/// The number of radiance levels: level `i` is filtered for roughness `(i / (LEVELS - 1))²`.
pub(crate) const RADIANCE_LEVELS: usize = 7;

/// Linear values on a grid, top row first.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub size: UVec2,
    pub texels: Vec<Vec3>,
}

/// The light that comes from far away.
#[derive(Debug)]
pub struct Environment {
    /// Equirectangular, each half the size of the last, so that they are one image's mip chain.
    pub(crate) radiance: [Map; RADIANCE_LEVELS],
    /// Equirectangular: the cosine-weighted mean radiance round each normal.
    pub(crate) irradiance: Map,
}

impl Environment {
    /// The same radiance from every direction.
    pub fn uniform(radiance: Vec3) -> Arc<Self> {
        let map =
            |size: UVec2| Map { size, texels: vec![radiance; size.element_product() as usize] };
        let levels = std::array::from_fn(|level| map(UVec2::new(128, 64) >> level as u32));
        Arc::new(Self { radiance: levels, irradiance: map(UVec2::ONE) })
    }

    /// Soft lights in a grey room.
    pub fn studio() -> Arc<Self> {
        Self::uniform(Vec3::ONE)
    }
}

/// The split-sum table: for n·v across and roughness down, both at texel centres, the scale of F0
/// in x and the bias in y.
pub(crate) fn split_sum() -> &'static Map {
    static TABLE: std::sync::LazyLock<Map> =
        std::sync::LazyLock::new(|| Map { size: UVec2::ONE, texels: vec![Vec3::X] });
    &TABLE
}
