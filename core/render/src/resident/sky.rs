//! The environment on the device.

use std::sync::Arc;

use claykiln_plan::{
    Format, ImageDescription, ImageRegion, ImageShape, ImageUse, SamplerDescription,
};
use claykiln_scene::{
    environment::{self, Environment, Map},
    scene::{Filter, Wrap},
};
use glam::UVec2;
use half::f16;

use crate::{frame::FrameBuilder, renderer::RenderError};

/// The environment that the device holds.
#[derive(Default)]
pub(crate) struct Sky(Option<Arc<Environment>>);

impl Sky {
    /// Sends `environment`, unless it is there already.
    pub fn show(
        &mut self,
        frame: &mut FrameBuilder,
        environment: &Arc<Environment>,
    ) -> Result<(), RenderError> {
        if self.0.as_ref().is_some_and(|held| Arc::ptr_eq(held, environment)) {
            return Ok(());
        }
        write(frame, "radiance_map", &environment.radiance)?;
        write(frame, "irradiance_map", std::slice::from_ref(&environment.irradiance))?;
        if self.0.replace(environment.clone()).is_none() {
            write(frame, "split_sum_map", std::slice::from_ref(environment::split_sum()))?;
            let linear = |across| SamplerDescription::new(Filter::Linear, [across, Wrap::Clamp]);
            frame.supply("panorama_sampler", linear(Wrap::Repeat));
            frame.supply("table_sampler", linear(Wrap::Clamp));
        }
        Ok(())
    }
}

fn write(frame: &mut FrameBuilder, name: &'static str, levels: &[Map]) -> Result<(), RenderError> {
    let image = frame.image(ImageDescription {
        name,
        format: Format::Rgba16Float,
        size: levels[0].size,
        levels: levels.len() as u32,
        shape: ImageShape::Flat,
        usage: ImageUse::Texture,
    })?;
    for (level, Map { size, texels }) in (0..).zip(levels) {
        let halves: Vec<_> =
            texels.iter().map(|texel| texel.extend(1.0).to_array().map(f16::from_f32)).collect();
        frame.write_image(
            image,
            ImageRegion { level, layer: 0, origin: UVec2::ZERO, size: *size },
            &halves,
        );
    }
    Ok(())
}
