//! The pixels of a texture, plain or block-compressed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::UVec2;

use crate::{error::SceneError, texture::mips};

/// A square of [`BLOCK_SIDE`] texels, as BC7.
#[doc(hidden)]
pub type Block = [u8; 16];

#[doc(hidden)]
pub const BLOCK_SIDE: u32 = 4;

/// How many blocks cover `size` each way.
#[doc(hidden)]
pub fn block_grid(size: UVec2) -> UVec2 {
    size.map(|side| side.div_ceil(BLOCK_SIDE))
}

/// 8-bit RGBA pixels with straight alpha, top row first.
#[derive(Clone)]
pub struct Image {
    size: UVec2,
    /// The mip levels of a compressed image, largest first. A plain one has none.
    block_levels: Vec<Vec<Block>>,
    /// A compressed image is decoded only if something needs its pixels.
    pixels: OnceLock<Vec<[u8; 4]>>,
    /// What [`Image::mask_levels`] has given for each cutoff so far.
    mask_levels: Arc<Mutex<Vec<(u8, u32)>>>,
}

fn invalid<T>(problem: String) -> Result<T, SceneError> {
    Err(SceneError::Invalid { what: "image", problem })
}

fn check_size(size: UVec2) -> Result<(), SceneError> {
    if size.min_element() == 0 || size.max_element() > Image::MAX_SIDE {
        let UVec2 { x, y } = size;
        return invalid(format!("{x}x{y} is not within 1 to {} a side", Image::MAX_SIDE));
    }
    Ok(())
}

impl Image {
    /// The longest side that an image may have.
    pub const MAX_SIDE: u32 = 16_384;

    /// Wraps `pixels`, which must hold four bytes for each texel.
    pub fn from_rgba8(size: UVec2, pixels: Vec<u8>) -> Result<Self, SceneError> {
        check_size(size)?;
        let UVec2 { x, y } = size;
        if pixels.len() != 4 * x as usize * y as usize {
            return invalid(format!("{} bytes do not make {x}x{y} RGBA texels", pixels.len()));
        }
        let pixels = bytemuck::try_cast_vec(pixels)
            .unwrap_or_else(|(_, spare_capacity)| bytemuck::cast_slice(&spare_capacity).to_vec());
        Ok(Self::plain(size, pixels))
    }

    /// Wraps mip levels of BC7 blocks, largest first and each row by row.
    ///
    /// With every level down to one texel, the image stays compressed on a device that can sample
    /// it so. Otherwise it is decoded, and the levels that it lacks are filtered from its last.
    pub fn from_bc7(size: UVec2, levels: Vec<Vec<[u8; 16]>>) -> Result<Self, SceneError> {
        check_size(size)?;
        let (given, most) = (levels.len(), mips::level_count(size) as usize);
        if !(1..=most).contains(&given) {
            return invalid(format!("it has {given} levels, and its size allows 1 to {most}"));
        }
        for (level, blocks) in (0..).zip(&levels) {
            let needed = block_grid(mips::level_size(size, level)).element_product() as usize;
            if blocks.len() != needed {
                return invalid(format!("level {level} has {} of {needed} blocks", blocks.len()));
            }
        }
        Ok(Self {
            size,
            block_levels: levels,
            pixels: OnceLock::new(),
            mask_levels: Arc::default(),
        })
    }

    /// Calls `texel` for each position. The size is clamped to what an image may have.
    pub fn from_fn(size: UVec2, mut texel: impl FnMut(UVec2) -> [u8; 4]) -> Self {
        let size = size.clamp(UVec2::ONE, UVec2::splat(Self::MAX_SIDE));
        let positions = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let mut pixels = Vec::with_capacity(size.element_product() as usize);
        pixels.extend(positions.map(&mut texel));
        Self::plain(size, pixels)
    }

    fn plain(size: UVec2, pixels: Vec<[u8; 4]>) -> Self {
        Self { size, block_levels: Vec::new(), pixels: pixels.into(), mask_levels: Arc::default() }
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The texels, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.pixels.get_or_init(|| decode(self.size, &self.block_levels[0]))
    }

    /// The compressed levels that it came with, largest first.
    #[doc(hidden)]
    pub fn block_levels(&self) -> &[Vec<Block>] {
        &self.block_levels
    }

    /// How many mip levels a mask with this `cutoff` may read and keep its coverage.
    #[doc(hidden)]
    pub fn mask_levels(&self, cutoff: f32) -> u32 {
        let cutoff = (255.0 * cutoff).ceil() as u8;
        let mut known = self.mask_levels.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known.iter().find(|it| it.0 == cutoff).map(|it| it.1);
        found.unwrap_or_else(|| {
            let count = mips::levels_that_keep_coverage(self, cutoff);
            known.push((cutoff, count));
            count
        })
    }

    /// One of those levels, decoded.
    pub(crate) fn own_level(&self, level: u32) -> Option<Self> {
        let (size, blocks) =
            (mips::level_size(self.size, level), self.block_levels.get(level as usize)?);
        Some(Self::plain(size, decode(size, blocks)))
    }
}

fn decode(size: UVec2, blocks: &[Block]) -> Vec<[u8; 4]> {
    const SIDE: usize = BLOCK_SIDE as usize;
    let (width, across) = (size.x as usize, block_grid(size).x as usize);
    let mut pixels = vec![[0; 4]; size.element_product() as usize];
    for (rows, blocks) in pixels.chunks_mut(SIDE * width).zip(blocks.chunks(across)) {
        for (left, block) in (0..).step_by(SIDE).zip(blocks) {
            let mut square = [[[0; 4]; SIDE]; SIDE];
            bcdec_rs::bc7(block, bytemuck::bytes_of_mut(&mut square), 4 * SIDE);
            let inside = SIDE.min(width - left);
            for (row, texels) in rows.chunks_mut(width).zip(&square) {
                row[left..][..inside].copy_from_slice(&texels[..inside]);
            }
        }
    }
    pixels
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size
            && self.block_levels == other.block_levels
            && (!self.block_levels.is_empty() || self.pixels() == other.pixels())
    }
}

impl Eq for Image {}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({}x{})", self.size.x, self.size.y)
    }
}
