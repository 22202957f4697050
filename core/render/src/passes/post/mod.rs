//! The effects between shading and display. `docs/effects.md` describes them.
//!
//! Each reads `radiance`, and supplies its own image under that name. One that is off adds no pass.

mod bloom;
mod depth_and_motion;
mod depth_of_field;
mod grid;
mod motion_blur;
mod temporal;
mod upscale;

use claykiln_plan::{Format, ImageId, SamplerDescription};
use claykiln_scene::{
    scene::{Filter, Wrap},
    view::View,
};
use glam::UVec2;

use super::{Shot, motion::KeptPose};
use crate::{
    frame::FrameBuilder,
    layout::{BLUR_TILE_SIDE, PostFrame},
    renderer::RenderError,
    shaders::Shader,
};
pub(crate) use grid::Grid;
pub(crate) use temporal::History;

/// History is weighed by its exposed brightness. Within this many stops of one, that stays finite.
const MOST_STOPS: f32 = 24.0;

/// What one frame's effects go by, beside the view.
pub(crate) struct Post {
    pub grid: Grid,
    /// What the frame is blended with, if it is.
    pub history: Option<History>,
    /// The time since the earlier pose, if there is one that motion can be blurred from.
    pub interval_s: Option<f32>,
    /// Whether it is a sample of a finished picture, which can spend more.
    pub is_still: bool,
}

impl Post {
    /// Whether an effect reads each pixel's depth or motion.
    pub fn needs_depth_and_motion(&self, view: &View) -> bool {
        self.history.is_some() || self.interval_s.is_some() || view.effects.focus.is_some()
    }

    /// The farthest that a blur spreads a point, in pixels of the picture. It bounds the tiles that
    /// each searches, and the gaps between taps. A small picture can afford a greater share.
    fn most_reach_px(&self) -> f32 {
        (self.grid.size.y as f32 / 24.0).max(24.0)
    }
}

/// Leaves `radiance` at the picture's size, and what the display pass needs for bloom.
pub(super) fn apply(
    frame: &mut FrameBuilder,
    shot: &Shot,
    earlier_pose: Option<KeptPose>,
) -> Result<(), RenderError> {
    let Post { grid, history, .. } = *shot.post;
    frame.supply("blending_sampler", SamplerDescription::new(Filter::Linear, [Wrap::Clamp; 2]));
    frame.constants("post", &constants(shot));

    if let Some(pose) = earlier_pose.filter(|_| shot.post.needs_depth_and_motion(shot.view)) {
        depth_and_motion::draw(frame, shot, pose)?;
    }
    // Before the frames are blended, which smooths its grain. Streaks come after, or they would lag.
    depth_of_field::defocus(frame, shot)?;
    match history {
        Some(history) => temporal::blend(frame, history)?,
        None if grid.is_scaled() => upscale::filter(frame, grid.size)?,
        None => {}
    }
    motion_blur::streak(frame, shot)?;
    bloom::scatter(frame, shot)
}

fn constants(shot: &Shot) -> PostFrame {
    let Post { grid, history, .. } = *shot.post;
    PostFrame {
        earlier_from_clip: depth_and_motion::earlier_from_clip(shot),
        size: grid.size,
        drawn_size: grid.drawn_size,
        shift: grid.shift(),
        ratio: grid.ratio(),
        exposure: exposure(shot.view),
        sky_depth: depth_and_motion::depth_at(shot.view.camera.projection, f64::INFINITY) as f32,
        phase: grid.phase,
        has_history: history.is_some_and(|history| !history.is_empty()).into(),
        unused: 0,
    }
}

fn exposure(view: &View) -> f32 {
    view.exposure_stops.clamp(-MOST_STOPS, MOST_STOPS).exp2()
}

/// An image of half floats.
fn light_image(
    frame: &mut FrameBuilder,
    name: &'static str,
    size: UVec2,
) -> Result<ImageId, RenderError> {
    frame.storage_image(name, Format::Rgba16Float, size)
}

/// Runs a shader that writes `filtered`, and has that take the place of `radiance`.
fn replace_radiance(
    frame: &mut FrameBuilder,
    [pass, image]: [&'static str; 2],
    shader: Shader,
    size: UVec2,
) -> Result<(), RenderError> {
    let image = light_image(frame, image, size)?;
    frame.run(pass, shader).bind("filtered", image).cover(size);
    frame.supply("radiance", image);
    Ok(())
}

/// Runs a shader that notes the widest blur in each tile of an image of this size.
fn note_blur_tiles(
    frame: &mut FrameBuilder,
    [pass, image]: [&'static str; 2],
    shader: Shader,
    size: UVec2,
) -> Result<(), RenderError> {
    let tiles = size.map(|side| side.div_ceil(BLUR_TILE_SIDE));
    let image = frame.storage_image(image, Format::R32Uint, tiles)?;
    frame.run(pass, shader).bind("noted_blur_tiles", image).dispatch(tiles.extend(1));
    frame.supply("blur_tiles", image);
    Ok(())
}
