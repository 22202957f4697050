//! The environment on the device, prefiltered for image-based lighting (IBL).

use std::sync::Arc;

use claykiln_plan::{
    Filter, Format, ImageDescription, ImageId, ImageRegion, ImageShape, ImageUse,
    SamplerDescription, Wrap,
};
use claykiln_scene::environment::{self, Environment, Map};
use glam::UVec2;
use half::f16;

use crate::{
    error::RenderError,
    frame_graph::{FrameGraph, Inputs, PassBuilder, Persistent},
};

static MAPS: [Persistent; 3] = [
    Persistent::named("radiance_map"),
    Persistent::named("irradiance_map"),
    Persistent::named("split_sum_map"),
];

/// An environment that the device holds.
pub(crate) struct Sky {
    environment: Arc<Environment>,
    maps: [ImageId; 3],
}

impl Sky {
    /// Sends `environment`, unless it is what is `held`.
    pub fn show(
        frame: &mut FrameGraph,
        held: Option<Self>,
        environment: &Arc<Environment>,
    ) -> Result<Self, RenderError> {
        let split_sum = match held {
            Some(held) if Arc::ptr_eq(&held.environment, environment) => return Ok(held),
            Some(held) => held.maps[2],
            None => write(frame, &MAPS[2], std::slice::from_ref(environment::split_sum()))?,
        };
        let radiance = write(frame, &MAPS[0], &environment.radiance)?;
        let irradiance = write(frame, &MAPS[1], std::slice::from_ref(&environment.irradiance))?;
        Ok(Self { environment: environment.clone(), maps: [radiance, irradiance, split_sum] })
    }
}

impl Inputs for Sky {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        let linear = |across| SamplerDescription::new(Filter::Linear, [across, Wrap::Clamp]);
        pass.read("radiance_map", self.maps[0])
            .read("irradiance_map", self.maps[1])
            .read("split_sum_map", self.maps[2])
            .read("panorama_sampler", linear(Wrap::Repeat))
            .read("table_sampler", linear(Wrap::Clamp))
    }
}

fn write(
    frame: &mut FrameGraph,
    key: &'static Persistent,
    levels: &[Map],
) -> Result<ImageId, RenderError> {
    let image = frame.persistent_image(
        key,
        ImageDescription {
            name: key.name,
            format: Format::Rgba16Float,
            size: levels[0].size,
            levels: levels.len() as u32,
            shape: ImageShape::Flat,
            usage: ImageUse::Texture,
        },
    )?;
    for (level, Map { size, texels }) in (0..).zip(levels) {
        let halves: Vec<_> =
            texels.iter().map(|texel| texel.extend(1.0).to_array().map(f16::from_f32)).collect();
        frame.write_image(
            image,
            ImageRegion { level, layer: 0, origin: UVec2::ZERO, size: *size },
            &halves,
        );
    }
    Ok(image)
}
