//! Hands out places in the heap, and writes to them.
//!
//! Loading takes two steps. Every part first reserves its room, which settles the size of each
//! buffer, and then writes itself straight into the plans.

use bytemuck::NoUninit;

use crate::{
    frame::Loader,
    layout::{QUAD_BYTES, quads_of},
    plan::BufferId,
    renderer::RenderError,
};

/// The room that has been handed out.
pub(super) struct Room {
    pub heap_quads: u64,
    pub vertices: u64,
    pub pose_quads: u64,
}

impl Room {
    /// The heap's first quad is left out, so that zero can stand for nothing.
    pub const EMPTY: Self = Self { heap_quads: 1, vertices: 0, pose_quads: 0 };

    /// The quad at which there is now room for `count` of `T`.
    pub fn reserve<T>(&mut self, count: usize) -> u32 {
        take(&mut self.heap_quads, (count * size_of::<T>()).div_ceil(QUAD_BYTES))
    }

    /// The word at which there is now room for `count` of `T`, or zero for none.
    pub fn reserve_words<T>(&mut self, count: usize) -> u32 {
        if count == 0 { 0 } else { self.reserve::<T>(count).wrapping_mul(4) }
    }

    /// Room for a record of `T` and then `count` of `U`.
    pub fn reserve_with<T, U>(&mut self, count: usize) -> u32 {
        let at = take(&mut self.heap_quads, quads_of::<T>() as usize);
        self.reserve::<U>(count);
        at
    }
}

/// A place that does not fit 32 bits is never used: the buffer is refused before anything is written.
pub(super) fn take(used: &mut u64, count: usize) -> u32 {
    *used += count as u64;
    (*used - count as u64) as u32
}

/// The buffers that hold the scene.
#[derive(Clone, Copy)]
pub(crate) struct Buffers {
    pub heap: BufferId,
    pub vertices: BufferId,
    pub instances: BufferId,
    pub poses: BufferId,
    pub lights: BufferId,
}

/// Writes to the scene's buffers.
pub(super) struct Writer<'a, 'b> {
    pub loader: &'a mut Loader<'b>,
    pub buffers: Buffers,
}

impl Writer<'_, '_> {
    /// Writes to the heap from a quad on, and gives the quad that follows.
    pub fn quads<T: NoUninit>(&mut self, at: u32, items: &[T]) -> Result<u32, RenderError> {
        self.loader.write(self.buffers.heap, u64::from(at) * QUAD_BYTES as u64, items)?;
        Ok(at + size_of_val(items).div_ceil(QUAD_BYTES) as u32)
    }

    /// Writes to the heap from a word on.
    pub fn words<T: NoUninit>(&mut self, at: u32, items: &[T]) -> Result<(), RenderError> {
        self.loader.write(self.buffers.heap, u64::from(at) * 4, items)
    }

    /// Writes to an array of `T` from an index on.
    pub fn items<T: NoUninit>(
        &mut self,
        buffer: BufferId,
        first: u32,
        items: &[T],
    ) -> Result<(), RenderError> {
        self.loader.write(buffer, u64::from(first) * size_of::<T>() as u64, items)
    }
}
