//! Tone maps a sample, and adds it to the picture.

use claykiln_plan::{Format, ImageId, ImageUse};
use claykiln_scene::{
    scene::Encoding,
    view::{Background, ToneMap, View},
};
use glam::{UVec2, Vec4};

use crate::{
    bloom::Halo,
    frame_graph::{FrameGraph, Inputs, Persistent},
    layout::{constants, records},
    post::Post,
    shaders::{Shader, shaders},
    views::Sample,
};

shaders! {
    DISPLAY = Shader::new("Display", "display");
    LINEAR = Shader::new("Linear", "linear");
}

constants! {
    /// A value of [`Display::curve`].
    NO_CURVE: u32 = 0;
    NEUTRAL_CURVE: u32 = 1;
    ACES_CURVE: u32 = 2;
    AGX_CURVE: u32 = 3;
}

records! {
    /// How radiance becomes the picture.
    struct Display {
        /// Premultiplied, for pixels with no surface.
        background: Vec4,
        exposure: f32,
        curve: u32,
        /// Which sample this is, of how many.
        sample_index: u32,
        samples: u32,
    }
}

static PICTURE: Persistent = Persistent::named("picture");
// WebGPU cannot read and write one image of four channels in a pass, so even and odd samples have one each.
static SUMS: [Persistent; 2] = [Persistent::named("even sums"), Persistent::named("odd sums")];
static LINEAR_SUMS: [Persistent; 2] =
    [Persistent::named("even linear sums"), Persistent::named("odd linear sums")];

/// The sum of the samples of the linear colour.
#[derive(Clone, Copy)]
pub(crate) struct LinearSums {
    pub image: ImageId,
    pub samples: u32,
}

/// Gives the picture so far, and its linear colour if the view asks. Where `radiance` shows a surface, it says
/// so among the counters of `frame_inputs`.
pub(crate) fn add_sample(
    frame: &mut FrameGraph,
    frame_inputs: &impl Inputs,
    post: &Post,
    radiance: ImageId,
    halo: &Halo,
) -> (ImageId, Option<LinearSums>) {
    let Post { view, sample, .. } = *post;
    let (size, display) = (sample.grid.size, frame.constants(&constants_of(view, sample)));
    let picture = frame.history_image(&PICTURE, Format::Rgba8Unorm, size, ImageUse::Storage);
    let add = |frame: &mut FrameGraph, name, shader, earlier: Option<ImageId>, sums: ImageId| {
        frame
            .pass(name, shader)
            .with(frame_inputs)
            .with(post)
            .with(halo)
            .read("display", display)
            .read("radiance", radiance)
            .read("earlier_sums", earlier)
            .write("sample_sums", sums)
            .write("picture", picture)
            .cover(size);
    };
    // A picture of one sample has no use for sums, and lets go of any that an earlier one had.
    let sums_size = if sample.count > 1 { size } else { UVec2::ONE };
    let sums = frame.history(&SUMS, Format::Rgba32Uint, sums_size, sample.index);
    debug_assert!(sample.index == 0 || !sums.is_new, "the sums of the earlier samples are lost");
    add(frame, "display", &DISPLAY, Some(sums.earlier), sums.next);
    let linear = view.linear_color.then(|| {
        let sums = match sample.count {
            1 => (
                None,
                frame.history_image(&LINEAR_SUMS[0], Format::Rgba32Uint, size, ImageUse::Storage),
            ),
            _ => {
                let sums = frame.history(&LINEAR_SUMS, Format::Rgba32Uint, size, sample.index);
                (Some(sums.earlier), sums.next)
            }
        };
        add(frame, "linear colour", &LINEAR, sums.0, sums.1);
        LinearSums { image: sums.1, samples: sample.index + 1 }
    });
    (picture, linear)
}

fn constants_of(view: &View, sample: Sample) -> Display {
    Display {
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
        sample_index: sample.index,
        samples: sample.count,
    }
}
