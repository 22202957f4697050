//! Samples images as a GPU's samplers do.

use std::{borrow::Cow, sync::OnceLock};

use glam::{I64Vec2, UVec2, Vec2, Vec4};

use crate::{
    scene::{Encoding, Filter, Image, Scene, Texture, Wrap},
    texture::mips::{self, Alpha},
};

/// How a texture is read.
#[derive(Clone, Copy)]
pub struct Reading {
    pub encoding: Encoding,
    pub alpha: Alpha,
    /// How many mip levels may be, if not all.
    pub level_count: Option<u32>,
}

impl From<Encoding> for Reading {
    fn from(encoding: Encoding) -> Self {
        Self { encoding, alpha: Alpha::Unrelated, level_count: None }
    }
}

/// `None` is the image itself.
type Levels = OnceLock<Vec<Option<Image>>>;

/// A scene's images, each of which gets its mip levels when they are first read.
pub struct Textures<'a> {
    scene: &'a Scene,
    /// The share of a pixel's width that one sample stands for.
    sample_width: f32,
    /// For each image, in each encoding, with each meaning of alpha.
    levels: Vec<[[Levels; 2]; 2]>,
}

impl<'a> Textures<'a> {
    pub fn new(scene: &'a Scene, sample_width: f32) -> Self {
        Self { scene, sample_width, levels: vec![Default::default(); scene.images.len()] }
    }

    pub fn image(&self, texture: &Texture) -> &Image {
        &self.scene.images[texture.image.index()]
    }

    fn level(
        &self,
        texture: &Texture,
        Reading { encoding, alpha, .. }: Reading,
        level: usize,
    ) -> &Image {
        let image = self.image(texture);
        if level == 0 && alpha == Alpha::Unrelated {
            return image;
        }
        let made = |level| if let Cow::Owned(made) = level { Some(made) } else { None };
        let levels = &self.levels[texture.image.index()][encoding as usize][alpha as usize];
        let levels = levels
            .get_or_init(|| mips::levels(image, encoding, alpha).into_iter().map(made).collect());
        levels[level].as_ref().unwrap_or(image)
    }

    /// Linear RGBA at `uv`, which changes by `derivatives` to the next pixel each way.
    pub fn sample(
        &self,
        texture: &Texture,
        reading: impl Into<Reading>,
        uv: Vec2,
        derivatives: [Vec2; 2],
    ) -> Vec4 {
        let (size, sampler, reading) =
            (self.image(texture).size(), texture.sampler, reading.into());
        let read = |level: f32, filter| {
            let level = self.level(texture, reading, level as usize);
            let texel = |index: usize| reading.encoding.decode(level.pixels()[index]);
            filtered(level.size(), sampler.wrap, filter, uv, texel)
        };

        let [right, down] = derivatives.map(|change| (change * size.as_vec2()).length());
        let level = (right.max(down) * self.sample_width).log2();
        if level <= 0.0 {
            return read(0.0, sampler.magnify);
        }
        let level = level.min((reading.level_count.unwrap_or(mips::level_count(size)) - 1) as f32);
        match sampler.mip {
            None => read(0.0, sampler.minify),
            Some(Filter::Nearest) => read((level - 0.5).ceil(), sampler.minify),
            Some(Filter::Linear) => read(level.floor(), sampler.minify)
                .lerp(read(level.ceil(), sampler.minify), level.fract()),
        }
    }
}

/// Reads a grid at `uv`, given the `texel` at each index.
pub fn filtered(
    size: UVec2,
    wrap: [Wrap; 2],
    filter: Filter,
    uv: Vec2,
    texel: impl Fn(usize) -> Vec4,
) -> Vec4 {
    let place = uv * size.as_vec2();
    let place = if place.is_finite() { place } else { Vec2::ZERO };
    let column = |x| wrapped(x, size.x, wrap[0]);
    let row = |y| wrapped(y, size.y, wrap[1]) * size.x as usize;
    let whole = |place: Vec2| I64Vec2::from(place.floor().as_ivec2());
    if filter == Filter::Nearest {
        return texel(row(whole(place).y) + column(whole(place).x));
    }
    let (first, share) = (whole(place - 0.5), (place - 0.5).fract_gl());
    let (left, right) = (column(first.x), column(first.x + 1));
    let across = |row: usize| texel(row + left).lerp(texel(row + right), share.x);
    across(row(first.y)).lerp(across(row(first.y + 1)), share.y)
}

pub fn wrapped(texel: i64, count: u32, wrap: Wrap) -> usize {
    let count = i64::from(count);
    let inside = match wrap {
        _ if (0..count).contains(&texel) => texel,
        Wrap::Repeat => texel.rem_euclid(count),
        Wrap::Clamp => texel.clamp(0, count - 1),
        Wrap::Mirror => texel.rem_euclid(2 * count).min((-1 - texel).rem_euclid(2 * count)),
    };
    inside as usize
}
