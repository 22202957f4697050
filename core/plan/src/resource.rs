//! Buffers, images and samplers, and the bytes that go to and from them.

use claykiln_scene::scene::{Filter, Wrap};
use glam::UVec2;
use serde::Serialize;

use crate::Span;

/// Names a buffer on the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct BufferId(pub u32);

/// Names an image on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ImageId(pub u32);

/// A buffer or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Resource {
    /// A whole buffer.
    Buffer(BufferId),
    /// A whole image.
    Image(ImageId),
}

impl From<BufferId> for Resource {
    fn from(buffer: BufferId) -> Self {
        Self::Buffer(buffer)
    }
}

impl From<ImageId> for Resource {
    fn from(image: ImageId) -> Self {
        Self::Image(image)
    }
}

/// A buffer that can be bound as storage, hold indirect arguments or indices, and be copied both ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct BufferDescription {
    /// For people and debuggers.
    pub name: &'static str,
    /// A multiple of 4, and more than zero.
    pub bytes: u64,
}

/// An image. Shaders can sample every one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ImageDescription {
    /// For people and debuggers.
    pub name: &'static str,
    /// Of its texels.
    pub format: Format,
    /// Of its largest level.
    pub size: UVec2,
    /// How many mip levels it has.
    pub levels: u32,
    /// What it has beyond width and height.
    pub shape: ImageShape,
    /// What writes it.
    pub usage: ImageUse,
}

impl ImageDescription {
    /// One level of one layer.
    pub fn flat(name: &'static str, format: Format, size: UVec2, usage: ImageUse) -> Self {
        Self { name, format, size, levels: 1, shape: ImageShape::Flat, usage }
    }
}

/// What an image has beyond width and height. Shaders reach volumes and cubes through the table
/// alone, so only a backend that has one meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ImageShape {
    /// Nothing.
    Flat,
    /// This many layers.
    Array(u32),
    /// This many slices in depth. It has one level.
    Volume(u32),
    /// Six square faces: +X, -X, +Y, -Y, +Z, -Z.
    Cube,
}

impl ImageShape {
    /// How many layers, slices or faces there are.
    pub fn layers(self) -> u32 {
        match self {
            Self::Flat => 1,
            Self::Array(count) | Self::Volume(count) => count,
            Self::Cube => 6,
        }
    }
}

/// What writes an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ImageUse {
    /// Uploads.
    Texture,
    /// Compute shaders. It has one level and can be read back.
    Storage,
    /// Render passes. It has one level, and can be read back unless it holds depth.
    Target,
    /// Both compute shaders and render passes.
    StorageAndTarget,
}

/// The layout of a texel, by WebGPU's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Format {
    Rgba8Unorm,
    Rgba8UnormSrgb,
    Rgba16Float,
    Rgba32Float,
    R32Uint,
    Rg32Uint,
    Rgba32Uint,
    Depth32Float,
    Bc7RgbaUnorm,
    Bc7RgbaUnormSrgb,
}

impl Format {
    /// The size of one texel, or its share of a block.
    pub fn texel_bytes(self) -> u32 {
        match self {
            Self::Bc7RgbaUnorm | Self::Bc7RgbaUnormSrgb => 1,
            Self::Rgba8Unorm | Self::Rgba8UnormSrgb | Self::R32Uint | Self::Depth32Float => 4,
            Self::Rgba16Float | Self::Rg32Uint => 8,
            Self::Rgba32Float | Self::Rgba32Uint => 16,
        }
    }
}

/// A sampler with no anisotropy, comparison or limit on the level. Backends make each one once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SamplerDescription {
    /// Within a level.
    pub filter: Filter,
    /// Between levels.
    pub mip: Filter,
    /// Along u, and along v and w.
    pub wrap: [Wrap; 2],
}

impl SamplerDescription {
    /// The number of different samplers.
    pub const COUNT: usize = 36;

    /// Blends nothing, as an image of integers or depths requires.
    pub const UNFILTERED: Self =
        Self { filter: Filter::Nearest, mip: Filter::Nearest, wrap: [Wrap::Clamp; 2] };

    /// A sampler that blends between levels.
    pub fn new(filter: Filter, wrap: [Wrap; 2]) -> Self {
        Self { filter, mip: Filter::Linear, wrap }
    }

    /// Every sampler, in the order of [`SamplerDescription::index`].
    pub fn all() -> [Self; Self::COUNT] {
        const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];
        std::array::from_fn(|index| Self {
            filter: [Filter::Nearest, Filter::Linear][index / 9 % 2],
            mip: [Filter::Linear, Filter::Nearest][index / 18],
            wrap: [WRAPS[index % 3], WRAPS[index / 3 % 3]],
        })
    }

    /// Its slot in the table's array of samplers.
    pub fn index(self) -> usize {
        let first = if self.mip == Filter::Linear { 0 } else { 18 };
        first + 9 * self.filter as usize + 3 * self.wrap[1] as usize + self.wrap[0] as usize
    }
}

/// A rectangle in one level of one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ImageRegion {
    /// The mip level.
    pub level: u32,
    /// The array layer, the slice or the face.
    pub layer: u32,
    /// The top left texel.
    pub origin: UVec2,
    /// In texels.
    pub size: UVec2,
}

/// Bytes to write to the device.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Upload {
    /// Where they go.
    pub target: UploadTarget,
    /// In [`FramePlan::upload_bytes`](super::FramePlan::upload_bytes), starting at a multiple of
    /// 16. Image rows, of texels or of whole blocks, have no padding.
    pub bytes: Span,
}

/// Where an upload goes.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum UploadTarget {
    /// A buffer, from this byte on. The offset and the length are multiples of 4.
    Buffer(BufferId, u64),
    /// Part of an image. The rest keeps what it had.
    Image(ImageId, ImageRegion),
}

/// Bytes to copy back to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Readback {
    /// Part of a buffer. Both numbers are multiples of 4, and `bytes` is more than zero.
    Buffer {
        /// The source.
        buffer: BufferId,
        /// The first byte.
        offset: u64,
        /// How many.
        bytes: u64,
    },
    /// A whole image of one level and one layer.
    Image(ImageId),
}
