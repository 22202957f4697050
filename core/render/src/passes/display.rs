//! Tone maps a sample, and adds it to the picture.

use claykiln_plan::{Format, ImageId};
use claykiln_scene::{
    scene::Encoding,
    view::{Background, ToneMap},
};
use glam::{UVec2, Vec4};

use super::Shot;
use crate::{
    frame::FrameBuilder,
    layout::{ACES_CURVE, AGX_CURVE, Display, NEUTRAL_CURVE, NO_CURVE},
    renderer::RenderError,
    shaders::Shader,
};

/// The sum of the samples of the linear colour.
#[derive(Clone, Copy)]
pub(crate) struct LinearSums {
    pub image: ImageId,
    pub samples: u32,
}

pub(super) fn display(frame: &mut FrameBuilder, shot: &Shot) -> Result<ImageId, RenderError> {
    let (view, size) = (shot.view, shot.post.grid.size);
    let display = Display {
        background: match view.background {
            Background::Color([r, g, b]) => Encoding::Srgb.decode([r, g, b, u8::MAX]),
            _ => Vec4::ZERO,
        },
        exposure: view.exposure_stops.exp2().min(f32::MAX),
        curve: match view.tone_map {
            ToneMap::Aces => ACES_CURVE,
            ToneMap::Agx => AGX_CURVE,
            ToneMap::None => NO_CURVE,
            _ => NEUTRAL_CURVE,
        },
        sample_index: shot.sample,
        samples: shot.samples,
    };
    frame.constants("display", &display);
    let sums_size = if shot.samples > 1 { size } else { UVec2::ONE };
    let sums = sums_in_turn(frame, shot, ["even sums", "odd sums"], [sums_size; 2])?;
    let picture = frame.storage_image("picture", Format::Rgba8Unorm, size)?;
    add_sample(frame, shot, "display", Shader::Display, sums);
    Ok(picture)
}

/// Adds the sample with no curve too, if the view asks. It has the display pass's constants.
pub(super) fn linear(
    frame: &mut FrameBuilder,
    shot: &Shot,
) -> Result<Option<LinearSums>, RenderError> {
    if !shot.view.linear_color {
        return Ok(None);
    }
    let size = shot.post.grid.size;
    let sizes = [size, if shot.samples > 1 { size } else { UVec2::ONE }];
    let sums = sums_in_turn(frame, shot, ["even linear sums", "odd linear sums"], sizes)?;
    add_sample(frame, shot, "linear colour", Shader::Linear, sums);
    Ok(Some(LinearSums { image: sums[1], samples: shot.sample + 1 }))
}

/// The image that the last sample wrote, and the one that this writes. WebGPU cannot read and write
/// one image of four channels in a pass, so even and odd samples have one each.
fn sums_in_turn(
    frame: &mut FrameBuilder,
    shot: &Shot,
    names: [&'static str; 2],
    sizes: [UVec2; 2],
) -> Result<[ImageId; 2], RenderError> {
    let even = frame.storage_image(names[0], Format::Rgba32Uint, sizes[0])?;
    let odd = frame.storage_image(names[1], Format::Rgba32Uint, sizes[1])?;
    Ok(if shot.sample.is_multiple_of(2) { [odd, even] } else { [even, odd] })
}

fn add_sample(
    frame: &mut FrameBuilder,
    shot: &Shot,
    pass: &'static str,
    shader: Shader,
    [earlier, sums]: [ImageId; 2],
) {
    frame
        .run(pass, shader)
        .bind("earlier_sums", earlier)
        .bind("sample_sums", sums)
        .cover(shot.post.grid.size);
}
