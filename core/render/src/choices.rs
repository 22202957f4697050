//! Which tier, rasteriser, path and texture format a device gets.

use std::num::NonZeroU32;

use claykiln_plan::{
    Format, TableArray,
    backend::{DeviceError, DeviceInfo},
};
use serde::Serialize;

use crate::{batch::Merging, shaders::Features};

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

/// How primitives get to the picture. All give the same one at full detail, but that only Clay
/// spreads light below a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DrawPath {
    /// The device culls, draws and shades all that it can. Blended surfaces, glass, material graphs,
    /// lines and points go in forward batches.
    Clay,
    /// The host culls everything, and it all goes in forward batches, at full detail.
    Batched,
    /// The same culling and shaders with one bind and one draw for each primitive, as a baseline.
    Naive,
}

/// Which descriptors a frame writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Descriptors {
    /// Those that have come into use.
    #[default]
    Delta,
    /// All that it needs, as a baseline.
    Full,
}

/// How to draw. What is not named is the best that the device has.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "their types say it all")]
pub struct Choices {
    pub tier: Option<Tier>,
    pub raster: Option<Raster>,
    pub path: Option<DrawPath>,
    pub descriptors: Descriptors,
    /// The most slots to use in each array of descriptors.
    pub descriptor_capacity: Option<NonZeroU32>,
}

/// How a device holds textures.
#[derive(Clone, Copy)]
pub(crate) struct Texturing {
    pub tier: Tier,
    /// sRGB, or linear half floats that the host has decoded.
    pub color_format: Format,
}

/// Every choice, settled for a device.
pub(crate) struct Settings {
    pub texturing: Texturing,
    pub raster: Raster,
    pub path: DrawPath,
    pub merging: Merging,
    pub descriptors: Descriptors,
    pub table_slots: [u32; TableArray::ALL.len()],
}

/// NVIDIA's data-centre chips that keep graphics units in only a few of their processing clusters,
/// as a word of the device's name. Every other device draws with its hardware.
const COMPUTE_CHIPS: [&str; 13] = [
    "A30", "A100", "A800", "H20", "H100", "H200", "H800", "GH200", "B100", "B200", "B300", "GB200",
    "GB300",
];

impl Settings {
    pub fn new(device: &DeviceInfo, choices: Choices) -> Result<Self, DeviceError> {
        let Choices { tier, raster, path, descriptors, descriptor_capacity } = choices;
        let lacks =
            |what: &str| Err(DeviceError::Unsupported(format!("{} has no {what}", device.name)));
        let (has_table, has_atomics) = (device.limits.has_table(), device.limits.wide_atomics);
        if tier == Some(Tier::Bindless) && !has_table {
            return lacks("descriptor indexing, which the bindless tier needs");
        }
        if raster == Some(Raster::Compute) && !has_atomics {
            return lacks("64-bit atomics, which the compute rasteriser needs");
        }
        let tier = tier.unwrap_or(if has_table { Tier::Bindless } else { Tier::Compat });
        let path = path.unwrap_or(DrawPath::Clay);
        let prefers_compute =
            path == DrawPath::Clay && has_atomics && is_compute_chip(&device.name);
        let merging = match path {
            DrawPath::Naive => Merging::None,
            _ if tier == Tier::Bindless && device.limits.multi_draw => Merging::MultiDraw,
            _ => Merging::Instances,
        };
        let max_slots = descriptor_capacity.map_or(u32::MAX, NonZeroU32::get);
        Ok(Self {
            texturing: Texturing { tier, color_format: color_format(device) },
            raster: raster.unwrap_or(if prefers_compute {
                Raster::Compute
            } else {
                Raster::Hardware
            }),
            path,
            merging,
            descriptors,
            table_slots: device.limits.table_slots.map(|slots| slots.min(max_slots)),
        })
    }

    pub fn features(&self) -> Features {
        let mut features = Features::empty();
        features.set(Features::BINDLESS, self.texturing.tier == Tier::Bindless);
        features.set(Features::COMPUTE_RASTER, self.raster == Raster::Compute);
        features
    }
}

fn is_compute_chip(name: &str) -> bool {
    name.starts_with("NVIDIA") && name.split([' ', '-']).any(|word| COMPUTE_CHIPS.contains(&word))
}

/// lavapipe's samplers decode sRGB by a polynomial that is up to 0.3 of a level too bright, which
/// shows in a fifth of a picture's bytes. It gets texels that are decoded already, at twice the size.
fn color_format(device: &DeviceInfo) -> Format {
    if device.name.starts_with("llvmpipe") { Format::Rgba16Float } else { Format::Rgba8UnormSrgb }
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
