//! Bloom: the lens takes a share of the bright light from each pixel, and spreads it widely.

use arrayvec::ArrayVec;
use glam::UVec2;

use super::{Shot, exposure, light_image};
use crate::{
    frame::FrameBuilder,
    layout::{GLOW_TEXEL_SIDE, Glare},
    renderer::RenderError,
    shaders::Shader,
};

/// After exposure: two stops above white, where every tone curve has flattened out. So lamps and
/// glints bloom, and lit surfaces do not.
const THRESHOLD: f32 = 4.0;
/// The coarsest level's texels are about this share of the picture's height, whatever its size.
const WIDEST_SHARE: u32 = 16;
/// With fewer, a small picture's halo would have no tail.
const FEWEST_LEVELS: usize = 3;

macro_rules! levels {
    ($($level:literal)*) => {
        [$([concat!("bright light ", $level), concat!("glow ", $level)]),*]
    };
}

/// For each level that the largest picture has: its light, and the sum of that and all that are coarser.
const IMAGES: [[&str; 2]; 8] = levels!(0 1 2 3 4 5 6 7);

/// Supplies `glare` and `glow`, with which the display pass moves the light.
pub(super) fn scatter(frame: &mut FrameBuilder, shot: &Shot) -> Result<(), RenderError> {
    let (share, threshold) = (shot.view.effects.bloom, THRESHOLD / exposure(shot.view));
    let glare = Glare { share, threshold, ..Glare::default() };
    frame.constants("glare", &glare);
    if share == 0.0 {
        let unread = light_image(frame, "no glow", UVec2::ONE)?;
        frame.supply("glow", unread);
        return Ok(());
    }

    let size = shot.post.grid.size;
    let widest_texels = (size.y / WIDEST_SHARE / GLOW_TEXEL_SIDE).max(1);
    let count = (widest_texels.ilog2() as usize + 1).max(FEWEST_LEVELS);
    let mut levels = ArrayVec::<_, { IMAGES.len() }>::new();
    for (level, [light, sum]) in IMAGES.into_iter().enumerate().take(count) {
        let size = size.map(|side| side.div_ceil(GLOW_TEXEL_SIDE << level));
        let light = light_image(frame, light, size)?;
        let (pass, shader) = match level {
            0 => ("bloom select", Shader::BloomSelect),
            _ => ("bloom halve", Shader::BloomHalve),
        };
        frame.run(pass, shader).bind("level", light).cover(size);
        frame.supply("glow", light);
        levels.push((light, sum, size));
    }
    // Each level gets an equal share, so that the halo falls off as the square of the distance.
    for (summed, &(light, sum, size)) in levels.iter().rev().enumerate().skip(1) {
        let sum = light_image(frame, sum, size)?;
        frame.constants("glare", &Glare { level_share: 1.0 / (summed + 1) as f32, ..glare });
        frame
            .run("bloom sum", Shader::BloomSum)
            .bind("finer", light)
            .bind("level", sum)
            .cover(size);
        frame.supply("glow", sum);
    }
    Ok(())
}
