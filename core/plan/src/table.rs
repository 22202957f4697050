//! The table: arrays of descriptors that shaders index, as group 1.

use serde::Serialize;

use crate::{BufferId, ImageId};

/// The alignment of a [`TableEntry::Block`]: the most that any device asks for.
pub const BLOCK_ALIGNMENT: u64 = 256;

/// One of the table's arrays. Its number is its binding. After them, at
/// [`TableArray::SAMPLERS_BINDING`], stands [`SamplerDescription::all`](super::SamplerDescription::all).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum TableArray {
    /// Of `texture_2d<f32>`.
    Flat,
    /// Of `texture_3d<f32>`.
    Volume,
    /// Of `texture_cube<f32>`.
    Cube,
    /// Of read-only storage buffers.
    ///
    /// A fragment shader whose image slots differ within a triangle must read a block before it
    /// samples them. If it first reads one after, lavapipe 26.2 gives the lanes that cover no pixel
    /// a null address for the table, and crashes.
    Block,
}

impl TableArray {
    /// In the order of their bindings.
    pub const ALL: [Self; 4] = [Self::Flat, Self::Volume, Self::Cube, Self::Block];
    /// Where the samplers are.
    pub const SAMPLERS_BINDING: u32 = 4;
}

/// Points a slot of the table at a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct TableWrite {
    /// Which array.
    pub array: TableArray,
    /// Where in it.
    pub slot: u32,
    /// Of the array's kind.
    pub entry: TableEntry,
}

/// What a slot of the table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum TableEntry {
    /// A whole image, which only uploads write.
    Image(ImageId),
    /// A part of a buffer, which only uploads write.
    Block {
        /// The buffer.
        buffer: BufferId,
        /// A multiple of [`BLOCK_ALIGNMENT`].
        offset: u64,
        /// A multiple of 16, and more than zero.
        bytes: u32,
    },
}
