//! Hands out places in the scene's buffers, and takes them back.
//!
//! An update takes two steps. Every part first leases its room, which settles the size of each
//! buffer, and then writes itself straight into the plans.

use std::ops::{Deref, DerefMut, Range};

use range_alloc::RangeAllocator;

use crate::layout::{QUAD_BYTES, quads_of};

/// A buffer is made as long as its last allocation needs, so its ranges come from a line that is never full.
const ENDLESS: u64 = u64::MAX / 2;

/// A buffer, counted in quads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Heap,
    Vertices,
    Poses,
}

/// Something that knows its places, and holds them until it is [released](Room::release).
#[must_use]
pub(super) struct Allocated<T> {
    places: T,
    ranges: Vec<(Space, Range<u64>)>,
}

impl<T> Deref for Allocated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.places
    }
}

impl<T> DerefMut for Allocated<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.places
    }
}

/// What is taken in each [`Space`].
pub(super) struct Allocator([RangeAllocator<u64>; 3]);

impl Default for Allocator {
    /// The heap's first quad is left out, so that zero can stand for nothing.
    fn default() -> Self {
        Self([1, 0, 0].map(|start| RangeAllocator::new(start..ENDLESS)))
    }
}

impl Allocator {
    /// How long a buffer has to be.
    pub fn end(&self, space: Space) -> u64 {
        let ranges = &self.0[space as usize];
        ranges.allocated_ranges().last().map_or(ranges.initial_range().start, |last| last.end)
    }

    pub fn allocate<T>(&mut self, place: impl FnOnce(&mut Reservation) -> T) -> Allocated<T> {
        let mut reservation = Reservation { allocator: self, ranges: Vec::new() };
        Allocated { places: place(&mut reservation), ranges: reservation.ranges }
    }

    pub fn release<T>(&mut self, allocated: impl IntoIterator<Item = Allocated<T>>) {
        for (space, range) in allocated.into_iter().flat_map(|it| it.ranges) {
            self.0[space as usize].free_range(range);
        }
    }
}

/// Gathers the places of one thing. A place that does not fit 32 bits is never used: the buffer is
/// refused before anything is written.
pub(super) struct Reservation<'a> {
    allocator: &'a mut Allocator,
    ranges: Vec<(Space, Range<u64>)>,
}

impl Reservation<'_> {
    /// The first of this many quads, or zero for none.
    pub fn take(&mut self, space: Space, quads: usize) -> u32 {
        if quads == 0 {
            return 0;
        }
        let Range { start, end } = self.allocator.0[space as usize]
            .allocate_range(quads as u64)
            .expect("no scene fills 63 bits");
        match self.ranges.last_mut() {
            Some((last, range)) if *last == space && range.end == start => range.end = end,
            _ => self.ranges.push((space, start..end)),
        }
        start as u32
    }

    /// The quad of the heap at which there is now room for `count` of `T`.
    pub fn reserve<T>(&mut self, count: usize) -> u32 {
        self.take(Space::Heap, (count * size_of::<T>()).div_ceil(QUAD_BYTES))
    }

    /// The word at which there is.
    pub fn reserve_words<T>(&mut self, count: usize) -> u32 {
        self.reserve::<T>(count).wrapping_mul(4)
    }

    /// Room for a record of `T` and then `count` of `U`.
    pub fn reserve_with<T, U>(&mut self, count: usize) -> u32 {
        let following = (count * size_of::<U>()).div_ceil(QUAD_BYTES);
        self.take(Space::Heap, quads_of::<T>() as usize + following)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_used_again_and_a_buffer_ends_with_its_last_allocation() {
        let mut allocator = Allocator::default();
        let [first, second] =
            [4, 6].map(|quads| allocator.allocate(|it| it.take(Space::Heap, quads)));
        assert_eq!((*first, *second, allocator.end(Space::Heap)), (1, 5, 11));
        allocator.release([first]);
        assert_eq!(*allocator.allocate(|it| it.take(Space::Heap, 3)), 1);
        allocator.release([second]);
        assert_eq!([Space::Heap, Space::Poses].map(|it| allocator.end(it)), [4, 0]);
    }
}
