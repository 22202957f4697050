//! Motion blur, over a shutter that opens before the frame's time and closes as long after.

use super::{Shot, note_blur_tiles, replace_radiance};
use crate::{frame::FrameBuilder, layout::Shutter, renderer::RenderError, shaders::Shader};

/// Along each of two streaks. The eye forgives grain on what moves, but not in a still.
const MOST_TAPS_OF_A_FRAME: u32 = 12;
const MOST_TAPS_OF_A_STILL: u32 = 48;
/// Takes the least motion that half floats hold past the longest streak, and overflows nothing.
const MOST_REACH_PER_PIXEL: f32 = 1e12;

pub(super) fn streak(frame: &mut FrameBuilder, shot: &Shot) -> Result<(), RenderError> {
    let Some(interval_s) = shot.post.interval_s else { return Ok(()) };
    let shutter = Shutter {
        reach_per_pixel: (0.5 * shot.view.effects.shutter_s / interval_s).min(MOST_REACH_PER_PIXEL),
        most_reach: shot.post.most_reach_px(),
        most_taps: if shot.post.is_still { MOST_TAPS_OF_A_STILL } else { MOST_TAPS_OF_A_FRAME },
        unused: 0,
    };
    frame.constants("shutter", &shutter);
    let size = shot.post.grid.size;
    note_blur_tiles(frame, ["motion tiles", "streak tiles"], Shader::StreakTiles, size)?;
    replace_radiance(frame, ["motion blur", "streaked"], Shader::Streaks, size)
}
