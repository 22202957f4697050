//! Bloom: the lens takes a share of the bright light from each pixel, and spreads it widely.
//!
//! A chain of downsamples and then of upsamples, after Jimenez, "Next Generation Post Processing in Call of Duty:
//! Advanced Warfare".

use arrayvec::ArrayVec;
use claykiln_plan::ImageId;

use crate::{
    frame_graph::{Constants, FrameGraph, Inputs, PassBuilder},
    layout::{constants, records},
    post::{self, Post},
    shaders::{Shader, features, shaders},
};

shaders! {
    SELECT = Shader::new("BloomSelect", "bloom").with(features![FIRST_STEP]);
    HALVE = Shader::new("BloomHalve", "bloom");
    SUM = Shader::new("BloomSum", "bloom").with(features![LAST_STEP]);
}

constants! {
    /// The side, in pixels, of the finest texels of the light that the lens scatters.
    GLOW_TEXEL_SIDE: u32 = 4;
}

records! {
    struct Bloom {
        /// What the lens scatters of the radiance above `threshold`.
        share: f32,
        threshold: f32,
        /// One level's part in the sum of itself and all that are coarser.
        level_share: f32,
        unused: u32,
    }
}

/// After exposure: two stops above white, where every tone curve has flattened out. So punctual lights and
/// glints bloom, and lit surfaces do not.
const THRESHOLD: f32 = 4.0;
/// The coarsest level's texels are about this share of the picture's height, whatever its size.
const WIDEST_SHARE: u32 = 16;
/// With fewer, a small picture's halo would have no tail.
const MIN_LEVELS: usize = 3;

macro_rules! levels {
    ($($level:literal)*) => {
        [$([concat!("bright light ", $level), concat!("glow ", $level)]),*]
    };
}

/// For each level that the largest picture has: its light, and the sum of that and all that are coarser.
const IMAGES: [[&str; 2]; 8] = levels!(0 1 2 3 4 5 6 7);

/// The scattered light, with which the display pass moves it from where it was.
pub(crate) struct Halo {
    constants: Constants,
    glow: Option<ImageId>,
}

impl Inputs for Halo {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.read("bloom", self.constants).read("glow", self.glow)
    }
}

/// Spreads the bright part of `radiance`.
pub(crate) fn scatter(frame: &mut FrameGraph, post: &Post, radiance: ImageId) -> Halo {
    let bloom = Bloom {
        share: post.view.effects.bloom,
        threshold: THRESHOLD / post::exposure(post.view),
        ..Bloom::default()
    };
    let mut halo = Halo { constants: frame.constants(&bloom), glow: None };
    if bloom.share == 0.0 {
        return halo;
    }

    let size = frame.size_of(radiance);
    let widest_texels = (size.y / WIDEST_SHARE / GLOW_TEXEL_SIDE).max(1);
    let count = (widest_texels.ilog2() as usize + 1).max(MIN_LEVELS);
    let mut levels = ArrayVec::<_, { IMAGES.len() }>::new();
    for (level, [light, sum]) in IMAGES.into_iter().enumerate().take(count) {
        let size = size.map(|side| side.div_ceil(GLOW_TEXEL_SIDE << level));
        let light = post::light_image(frame, light, size);
        let (name, shader) =
            if level == 0 { ("bloom select", &SELECT) } else { ("bloom halve", &HALVE) };
        frame
            .pass(name, shader)
            .with(post)
            .with(&halo)
            .read("radiance", radiance)
            .write("level", light)
            .cover(size);
        halo.glow = Some(light);
        levels.push((light, sum, size));
    }
    // Each level gets an equal share, so that the halo falls off as the square of the distance.
    for (summed, &(light, sum, size)) in levels.iter().rev().enumerate().skip(1) {
        let (sum, level_share) = (post::light_image(frame, sum, size), 1.0 / (summed + 1) as f32);
        frame
            .pass("bloom sum", &SUM)
            .with(post)
            .uniform("bloom", &Bloom { level_share, ..bloom })
            .read("glow", halo.glow)
            .read("finer", light)
            .write("level", sum)
            .cover(size);
        halo.glow = Some(sum);
    }
    halo
}
