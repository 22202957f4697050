//! Mip chains, filtered in linear light.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};

use crate::scene::{Encoding, Image};

/// The linear value of an sRGB-encoded one, both from 0 to 1.
pub fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The sRGB encoding of a linear value, both from 0 to 1.
pub fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// Enough steps that the darkest sRGB values, which lie closest together, survive a round trip.
const LINEAR_STEPS: usize = 1 << 14;

static DECODED: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0)));
static ENCODED: LazyLock<[u8; LINEAR_STEPS + 1]> = LazyLock::new(|| {
    let encode = |step| srgb_from_linear(step as f32 / LINEAR_STEPS as f32);
    std::array::from_fn(|step| (encode(step) * 255.0).round() as u8)
});

impl Encoding {
    /// A texel's linear RGBA.
    pub(crate) fn decode(self, texel: [u8; 4]) -> Vec4 {
        match self {
            Self::Linear => Vec4::from(texel.map(f32::from)) / 255.0,
            Self::Srgb => {
                let (table, [r, g, b, alpha]) = (&*DECODED, texel);
                let linear = |byte: u8| table[usize::from(byte)];
                Vec4::new(linear(r), linear(g), linear(b), f32::from(alpha) / 255.0)
            }
        }
    }

    pub(crate) fn encode(self, linear: Vec4) -> [u8; 4] {
        let plain = (linear * 255.0 + 0.5).to_array().map(|value| value as u8);
        match self {
            Self::Linear => plain,
            Self::Srgb => {
                let (table, steps) = (&*ENCODED, linear * LINEAR_STEPS as f32 + 0.5);
                let byte = |step: f32| table[(step as u32 as usize).min(LINEAR_STEPS)];
                [byte(steps.x), byte(steps.y), byte(steps.z), plain[3]]
            }
        }
    }
}

/// The number of levels from `size` down to one texel, both included.
pub(crate) fn level_count(size: UVec2) -> u32 {
    size.max_element().ilog2() + 1
}

/// Each level is half the size of the last, rounded down.
pub(crate) fn level_size(size: UVec2, level: u32) -> UVec2 {
    (size >> level).max(UVec2::ONE)
}

/// The levels below `image` down to one texel: its own as far as they go, and then filtered ones.
pub(crate) fn smaller_levels(image: &Image, encoding: Encoding) -> Vec<Image> {
    let mut levels = Vec::new();
    for level in 1..level_count(image.size()) {
        let filtered = || halved(levels.last().unwrap_or(image), encoding);
        levels.push(image.own_level(level).unwrap_or_else(filtered));
    }
    levels
}

/// A box filter. Along a side of odd length each texel covers parts of three.
fn halved(source: &Image, encoding: Encoding) -> Image {
    let (from, pixels) = (source.size(), source.pixels());
    let to = level_size(from, 1);
    let covered = |at: u32, from: u32, to: u32| {
        let (start, end) = (at * from, (at + 1) * from);
        (start / to..end.div_ceil(to)).map(move |texel| {
            let overlap = end.min((texel + 1) * to) - start.max(texel * to);
            (texel, overlap as f32 / from as f32)
        })
    };
    if from == to * 2 {
        return halved_evenly(source, encoding);
    }
    Image::from_fn(to, |at| {
        let mut sum = Vec4::ZERO;
        for (y, height) in covered(at.y, from.y, to.y) {
            for (x, width) in covered(at.x, from.x, to.x) {
                sum += width * height * encoding.decode(pixels[(y * from.x + x) as usize]);
            }
        }
        encoding.encode(sum)
    })
}

/// The same where both sides are even, as nearly all are. This is most of a small model's load.
fn halved_evenly(source: &Image, encoding: Encoding) -> Image {
    let (pixels, width) = (source.pixels(), source.size().x as usize);
    let quarter = |index: usize| 0.25 * encoding.decode(pixels[index]);
    Image::from_fn(source.size() / 2, |at| {
        let top = 2 * (at.y as usize * width + at.x as usize);
        let bottom = top + width;
        encoding.encode(quarter(top) + quarter(top + 1) + quarter(bottom) + quarter(bottom + 1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_to_half_the_light() {
        let image = Image::from_fn(UVec2::new(2, 1), |at| [255 * at.x as u8; 4]);
        assert_eq!(smaller_levels(&image, Encoding::Srgb)[0].pixels(), [[188, 188, 188, 128]]);
        assert_eq!(smaller_levels(&image, Encoding::Linear)[0].pixels(), [[128; 4]]);
    }

    #[test]
    fn each_square_of_four_becomes_one_texel() {
        let image = Image::from_fn(UVec2::new(4, 4), |at| [(2 * at.x + 20 * at.y) as u8; 4]);
        let expected = [11, 15, 51, 55].map(|mean| [mean; 4]);
        assert_eq!(smaller_levels(&image, Encoding::Linear)[0].pixels(), expected);
    }

    #[test]
    fn every_texel_of_an_odd_side_counts_equally() {
        let image = Image::from_fn(UVec2::new(5, 1), |at| [if at.x == 4 { 250 } else { 0 }; 4]);
        let levels = smaller_levels(&image, Encoding::Linear);
        assert_eq!(levels[0].pixels(), [[0; 4], [100; 4]]);
        assert_eq!(levels[1].pixels(), [[50; 4]]);
    }

    #[test]
    fn every_srgb_byte_survives_a_round_trip() {
        for byte in 0..=255 {
            assert_eq!(Encoding::Srgb.encode(Encoding::Srgb.decode([byte; 4])), [byte; 4]);
        }
    }
}
