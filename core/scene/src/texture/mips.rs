//! Mip chains, filtered in linear light.

use std::{borrow::Cow, sync::LazyLock};

use glam::{UVec2, Vec4};

use crate::texture::{Encoding, Image};

/// What an image's alpha has to do with its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub enum Alpha {
    /// Nothing: it is a channel like the others.
    Unrelated,
    /// It says how much of the colour is there, so that of a clear texel must never show.
    Coverage,
}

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
    #[doc(hidden)]
    pub fn decode(self, texel: [u8; 4]) -> Vec4 {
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
#[doc(hidden)]
pub fn level_count(size: UVec2) -> u32 {
    size.max_element().ilog2() + 1
}

/// Each level is half the size of the last, rounded down.
#[doc(hidden)]
pub fn level_size(size: UVec2, level: u32) -> UVec2 {
    (size >> level).max(UVec2::ONE)
}

/// Every level of `image`, down to one texel: its own as far as they go, and then filtered ones.
#[doc(hidden)]
pub fn levels(image: &Image, encoding: Encoding, alpha: Alpha) -> Vec<Cow<'_, Image>> {
    // An image that brings its own levels is shown as its author filtered it.
    let is_cut_out = alpha == Alpha::Coverage
        && image.block_levels().len() <= 1
        && image.pixels().iter().any(|texel| texel[3] < u8::MAX);
    let mut levels = vec![Cow::Borrowed(image)];
    for level in 1..level_count(image.size()) {
        let larger = &*levels[levels.len() - 1];
        let filtered = || match is_cut_out {
            false => halved(larger, |texel| encoding.decode(texel), |mean| encoding.encode(mean)),
            true => halved(
                larger,
                |it| premultiplied(encoding.decode(it)),
                |it| encoding.encode(straight(it)),
            ),
        };
        levels.push(Cow::Owned(image.own_level(level).unwrap_or_else(filtered)));
    }
    if is_cut_out {
        for smaller in (1..levels.len()).rev() {
            levels[smaller - 1] = Cow::Owned(with_bleed(&levels[smaller - 1], &levels[smaller]));
        }
    }
    levels
}

/// Alpha is kept above zero, so that a mean of clear texels still has a colour.
fn premultiplied(texel: Vec4) -> Vec4 {
    texel.with_w(1.0) * texel.w.max(1e-7)
}

fn straight(mean: Vec4) -> Vec4 {
    (mean / mean.w).with_w(mean.w)
}

/// `level` with the colour of each clear texel taken from the next smaller one. A sampler blends
/// straight colours, so at an outline it would otherwise show whatever the clear texels hold.
fn with_bleed(level: &Image, smaller: &Image) -> Image {
    let texel = |image: &Image, at: UVec2| image.pixels()[(at.y * image.size().x + at.x) as usize];
    Image::from_fn(level.size(), |at| match texel(level, at) {
        [.., 0] => {
            let [red, green, blue, _] = texel(smaller, at * smaller.size() / level.size());
            [red, green, blue, 0]
        }
        shown => shown,
    })
}

/// How many levels of `image`, from the largest on, a mask may read. Filtering moves alpha toward its
/// mean, so in later ones a fine pattern would fall all on one side of `cutoff`, and dissolve or close up.
pub(crate) fn levels_that_keep_coverage(image: &Image, cutoff: u8) -> u32 {
    /// Coverage is compared in squares of this many texels, as one part of an atlas may be fine.
    const CELL_SIDE: u32 = 8;
    /// Of a cell's area, and of all that is solid. Rounding one straight edge costs a cell 1/16.
    const TOLERANCE: f32 = 0.1;
    let decoded = image.own_level(0);
    let mut texels = decoded.as_ref().unwrap_or(image).pixels().iter();
    let alpha_and_solid = Image::from_fn(image.size(), |_| {
        let alpha = texels.next().map_or(0, |texel| texel[3]);
        [alpha, if alpha >= cutoff { u8::MAX } else { 0 }, 0, 0]
    });
    let keeps_coverage = |level: &&Cow<Image>| {
        let (size, cells) = (level.size(), level.size().map(|side| side.div_ceil(CELL_SIDE)));
        let (mut excesses, mut total) = (vec![0.0_f32; cells.element_product() as usize], 0.0_f64);
        for (index, &[_, solid, ..]) in (0..).zip(level.pixels()) {
            let (at, solid) =
                (UVec2::new(index % size.x, index / size.x), f32::from(solid) / 255.0);
            let cell = at / CELL_SIDE;
            excesses[(cell.y * cells.x + cell.x) as usize] += share_kept(level, at, cutoff) - solid;
            total += f64::from(solid);
        }
        excesses.iter().sum::<f32>().abs() <= TOLERANCE * total as f32
            && excesses.iter().all(|it| it.abs() <= TOLERANCE * CELL_SIDE.pow(2) as f32)
    };
    let levels = levels(&alpha_and_solid, Encoding::Linear, Alpha::Unrelated);
    1 + levels[1..].iter().take_while(keeps_coverage).count() as u32
}

/// The share of a texel in which the first channel, filtered bilinearly, reaches `cutoff`. A texel that only
/// just reaches it does so at its centre alone, so the middles of its quarters are asked.
fn share_kept(image: &Image, at: UVec2, cutoff: u8) -> f32 {
    let (size, pixels) = (image.size(), image.pixels());
    let value = |x: u32, y: u32| u32::from(pixels[(y * size.x + x) as usize][0]);
    let [before, after] = [at.saturating_sub(UVec2::ONE), (at + 1).min(size - 1)];
    let is_kept = |&(x, y): &(u32, u32)| {
        9 * value(at.x, at.y) + 3 * (value(x, at.y) + value(at.x, y)) + value(x, y)
            >= 16 * u32::from(cutoff)
    };
    let quarters =
        [(before.x, before.y), (after.x, before.y), (before.x, after.y), (after.x, after.y)];
    quarters.iter().filter(|it| is_kept(it)).count() as f32 / 4.0
}

/// A box filter. Along a side of odd length each texel covers parts of three.
fn halved(
    source: &Image,
    decode: impl Fn([u8; 4]) -> Vec4,
    encode: impl Fn(Vec4) -> [u8; 4],
) -> Image {
    let (from, pixels) = (source.size(), source.pixels());
    let to = level_size(from, 1);
    // Nearly all are even both ways, and this is most of a small model's load.
    if from == to * 2 {
        let (width, quarter) = (from.x as usize, |index: usize| 0.25 * decode(pixels[index]));
        return Image::from_fn(to, |at| {
            let top = 2 * (at.y as usize * width + at.x as usize);
            let bottom = top + width;
            encode(quarter(top) + quarter(top + 1) + quarter(bottom) + quarter(bottom + 1))
        });
    }
    let covered = |at: u32, from: u32, to: u32| {
        let (start, end) = (at * from, (at + 1) * from);
        (start / to..end.div_ceil(to)).map(move |texel| {
            let overlap = end.min((texel + 1) * to) - start.max(texel * to);
            (texel, overlap as f32 / from as f32)
        })
    };
    Image::from_fn(to, |at| {
        let mut sum = Vec4::ZERO;
        for (y, height) in covered(at.y, from.y, to.y) {
            for (x, width) in covered(at.x, from.x, to.x) {
                sum += width * height * decode(pixels[(y * from.x + x) as usize]);
            }
        }
        encode(sum)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn smaller_levels(image: &Image, encoding: Encoding) -> Vec<Cow<'_, Image>> {
        levels(image, encoding, Alpha::Unrelated).split_off(1)
    }

    #[test]
    fn clear_texels_tint_no_level_of_a_cut_out() {
        const LEAF: [u8; 4] = [255, 220, 40, 255];
        let image =
            Image::from_fn(UVec2::new(13, 8), |at| if at.x % 5 == 1 { LEAF } else { [0; 4] });
        let [cut_out, plain] =
            [Alpha::Coverage, Alpha::Unrelated].map(|it| levels(&image, Encoding::Srgb, it));
        for (level, plain) in cut_out.iter().zip(&plain) {
            for (texel, plain) in level.pixels().iter().zip(plain.pixels()) {
                assert!(texel[..3] == LEAF[..3] && texel[3].abs_diff(plain[3]) <= 1, "{texel:?}");
            }
        }
    }

    #[test]
    fn a_mask_stops_at_the_last_level_that_holds_its_pattern() {
        let levels_of = |is_solid: fn(UVec2) -> bool| {
            let image = Image::from_fn(UVec2::splat(256), |at| [255 * u8::from(is_solid(at)); 4]);
            levels_that_keep_coverage(&image, 128)
        };
        assert_eq!(levels_of(|_| true), 9);
        assert_eq!(levels_of(|at| at.x < 128), 8);
        assert_eq!(levels_of(|at| at.x % 16 < 4), 3);
        // Wires in one corner of an atlas that is otherwise solid.
        assert_eq!(levels_of(|at| at.max_element() >= 32 || at.x % 4 == 0), 1);
    }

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
