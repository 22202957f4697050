//! Which tier, rasteriser and texture format a device gets.

use serde::Serialize;

use crate::{
    backend::{DeviceError, DeviceInfo},
    plan::Format,
    shaders::Features,
};

/// How shaders reach textures. Both give the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tier {
    /// Through an array of descriptors.
    Bindless,
    /// From pages of a texture array, within WebGPU's default limits.
    Compat,
}

/// What draws the triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Raster {
    /// The graphics pipeline.
    Hardware,
    /// Compute shaders, with 64-bit atomics.
    Compute,
}

/// NVIDIA's data-centre chips that keep graphics units in only a few of their processing clusters,
/// as a word of the device's name. Every other device draws with its hardware.
const COMPUTE_CHIPS: [&str; 13] = [
    "A30", "A100", "A800", "H20", "H100", "H200", "H800", "GH200", "B100", "B200", "B300", "GB200",
    "GB300",
];

pub(super) fn choose(
    device: &DeviceInfo,
    tier: Option<Tier>,
    raster: Option<Raster>,
) -> Result<(Tier, Raster), DeviceError> {
    let lacks =
        |what: &str| Err(DeviceError::Unsupported(format!("{} has no {what}", device.name)));
    let (has_table, has_atomics) = (device.limits.has_table(), device.limits.wide_atomics);
    if tier == Some(Tier::Bindless) && !has_table {
        return lacks("descriptor indexing, which the bindless tier needs");
    }
    if raster == Some(Raster::Compute) && !has_atomics {
        return lacks("64-bit atomics, which the compute rasteriser needs");
    }
    let best_tier = if has_table { Tier::Bindless } else { Tier::Compat };
    let best_raster = if has_atomics && is_compute_chip(&device.name) {
        Raster::Compute
    } else {
        Raster::Hardware
    };
    Ok((tier.unwrap_or(best_tier), raster.unwrap_or(best_raster)))
}

fn is_compute_chip(name: &str) -> bool {
    name.starts_with("NVIDIA") && name.split([' ', '-']).any(|word| COMPUTE_CHIPS.contains(&word))
}

/// lavapipe's samplers decode sRGB by a polynomial that is up to 0.3 of a level too bright, which
/// shows in a fifth of a picture's bytes. It gets texels that are decoded already, at twice the size.
pub(super) fn color_format(device: &DeviceInfo) -> Format {
    if device.name.starts_with("llvmpipe") { Format::Rgba16Float } else { Format::Rgba8UnormSrgb }
}

pub(super) fn features(tier: Tier, raster: Raster) -> Features {
    let mut features = Features::empty();
    features.set(Features::BINDLESS, tier == Tier::Bindless);
    features.set(Features::COMPUTE_RASTER, raster == Raster::Compute);
    features
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_chips_with_little_raster_hardware_draw_in_compute() {
        for name in
            ["NVIDIA H100 80GB HBM3", "NVIDIA H200", "NVIDIA A100-SXM4-40GB", "NVIDIA GH200 480GB"]
        {
            assert!(is_compute_chip(name), "{name}");
        }
        for name in [
            "NVIDIA GeForce RTX 4090",
            "NVIDIA RTX A1000",
            "NVIDIA A10",
            "NVIDIA L40S",
            "Intel(R) Arc(tm) A30",
        ] {
            assert!(!is_compute_chip(name), "{name}");
        }
    }
}
