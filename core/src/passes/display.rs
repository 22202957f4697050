//! Tone maps a sample, and adds it to the picture.

use glam::{UVec2, Vec4};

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
    let sums_size = if shot.samples > 1 { view.size } else { UVec2::ONE };
    let even = frame.storage_image("even sums", Format::Rgba32Uint, sums_size)?;
    let odd = frame.storage_image("odd sums", Format::Rgba32Uint, sums_size)?;
    let (earlier, sums) = if shot.sample.is_multiple_of(2) { (odd, even) } else { (even, odd) };
    let picture = frame.storage_image("picture", Format::Rgba8Unorm, view.size)?;
    frame
        .run("display", Shader::Display)
        .bind("earlier_sums", earlier)
        .bind("sample_sums", sums)
        .cover(view.size);
    Ok(picture)
}
