//! Images that stay block-compressed on the device, at a quarter of the size of plain ones.

use claykiln_plan::{
    Format, ImageDescription, ImageId, ImageRegion, ImageShape, ImageUse, backend::Limits,
};
use claykiln_scene::{
    scene::Image,
    texture::{Block, mips},
};
use glam::UVec2;

use crate::{error::RenderError, frame_graph::Loader};

/// A flat image of its own, with every mip level as blocks. Pages cannot hold one: they are
/// filtered by hand, from rectangles that start at any texel.
pub(super) struct Blocks<'a> {
    pub description: ImageDescription,
    levels: &'a [Vec<Block>],
}

impl<'a> Blocks<'a> {
    /// `None` where `image` must go as `plain` texels. That includes a device whose colours the
    /// host decodes, as blocks could reach it only through its sRGB decoding.
    pub fn of(image: &'a Image, plain: Format, limits: &Limits) -> Option<Self> {
        let format = match plain {
            Format::Rgba8Unorm => Format::Bc7RgbaUnorm,
            Format::Rgba8UnormSrgb => Format::Bc7RgbaUnormSrgb,
            _ => return None,
        };
        let (size, levels) = (image.size(), image.block_levels());
        let description = ImageDescription {
            name: "a compressed texture",
            format,
            size,
            levels: mips::level_count(size),
            shape: ImageShape::Flat,
            usage: ImageUse::Texture,
        };
        let is_whole = levels.len() == description.levels as usize;
        (limits.block_textures && is_whole).then_some(Self { description, levels })
    }

    pub fn write(&self, target: ImageId, loader: &mut Loader) -> Result<(), RenderError> {
        (0..).zip(self.levels).try_for_each(|(level, blocks)| {
            let size = mips::level_size(self.description.size, level);
            let region = ImageRegion { level, layer: 0, origin: UVec2::ZERO, size };
            loader.write_blocks(target, region, blocks)
        })
    }
}
