//! Motion blur, over a shutter that opens before the frame's time and closes as long after.
//!
//! After McGuire et al., "A Reconstruction Filter for Plausible Motion Blur".

use claykiln_plan::ImageId;

use crate::{
    frame_graph::FrameGraph,
    layout::records,
    post::{self, Post},
    shaders::{Shader, features, shaders},
};

shaders! {
    TILES = Shader::new("MotionBlurTiles", "motion_blur").with(features![FIRST_STEP]);
    GATHER = Shader::new("MotionBlur", "motion_blur");
}

records! {
    struct Shutter {
        /// How far a streak reaches each way, for each pixel moved.
        reach_per_pixel: f32,
        max_reach: f32,
        max_taps: u32,
        unused: u32,
    }
}

/// Along each of two streaks. The eye forgives grain on what moves, but not in a still.
const MAX_TAPS_OF_A_FRAME: u32 = 12;
const MAX_TAPS_OF_A_STILL: u32 = 48;
/// Takes the least motion that half floats hold past the longest streak, and overflows nothing.
const MAX_REACH_PER_PIXEL: f32 = 1e12;

/// Blurs what has moved in the last `interval_s`, if there is an earlier pose to blur from.
pub(crate) fn apply(
    frame: &mut FrameGraph,
    post: &Post,
    interval_s: Option<f32>,
    radiance: ImageId,
) -> ImageId {
    let Some(interval_s) = interval_s else { return radiance };
    let shutter = frame.constants(&Shutter {
        reach_per_pixel: (0.5 * post.view.effects.shutter_s / interval_s).min(MAX_REACH_PER_PIXEL),
        max_reach: post.max_reach_px(),
        max_taps: if post.sample.is_still { MAX_TAPS_OF_A_STILL } else { MAX_TAPS_OF_A_FRAME },
        unused: 0,
    });
    let size = frame.size_of(radiance);
    let ((tiles, groups), blurred) = (
        post::blur_tiles(frame, "motion tiles", size),
        post::light_image(frame, "motion blurred", size),
    );
    frame
        .pass("motion tiles", &TILES)
        .with(post)
        .read("shutter", shutter)
        .write("noted_blur_tiles", tiles)
        .dispatch(groups);
    frame
        .pass("motion blur", &GATHER)
        .with(post)
        .read("shutter", shutter)
        .read("radiance", radiance)
        .read("blur_tiles", tiles)
        .write("filtered", blurred)
        .cover(size);
    blurred
}
