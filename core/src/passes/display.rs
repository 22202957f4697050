//! Tone maps a sample, and adds it to the picture.

use glam::Vec4;

use super::Shot;
use crate::{
    frame::FrameBuilder,
    layout::{ACES_CURVE, AGX_CURVE, Display, NEUTRAL_CURVE, NO_CURVE},
    plan::{Format, ImageId},
    renderer::RenderError,
    scene::Encoding,
    shaders::Shader,
    view::{Background, ToneMap},
};

pub(super) fn display(frame: &mut FrameBuilder, shot: &Shot) -> Result<ImageId, RenderError> {
    let view = shot.view;
    let display = Display {
        background: match view.background {
            Background::Color([r, g, b]) => Encoding::Srgb.decode([r, g, b, u8::MAX]),
            Background::Environment | Background::Transparent => Vec4::ZERO,
        },
        exposure: view.exposure_stops.exp2().min(f32::MAX),
        curve: match view.tone_map {
            ToneMap::Neutral => NEUTRAL_CURVE,
            ToneMap::Aces => ACES_CURVE,
            ToneMap::Agx => AGX_CURVE,
            ToneMap::None => NO_CURVE,
        },
        sample_index: shot.sample,
        samples: shot.samples,
    };
    frame.constants("display", &display);
    frame.buffer::<Vec4>(
        "sample_sums",
        if shot.samples > 1 { view.size.element_product().into() } else { 0 },
    )?;
    let picture = frame.storage_image("picture", Format::Rgba8Unorm, view.size)?;
    frame.run("display", Shader::Display).cover(view.size);
    Ok(picture)
}
