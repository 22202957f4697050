//! Hands out places in the scene's buffers, and takes them back.
//!
//! An update takes two steps. Every part first leases its room, which settles the size of each
//! buffer, and then writes itself straight into the plans.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::{Deref, DerefMut, Range},
};

use crate::layout::{QUAD_BYTES, quads_of};

/// A buffer, counted in quads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Heap,
    Vertices,
    Poses,
}

/// Something that knows its places, and holds them until it is [released](Room::release).
#[must_use]
pub(super) struct Leased<T> {
    places: T,
    ranges: Vec<(Space, Range<u64>)>,
}

impl<T> Deref for Leased<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.places
    }
}

impl<T> DerefMut for Leased<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.places
    }
}

/// What is taken in each [`Space`].
pub(super) struct Room([Gaps; 3]);

impl Default for Room {
    /// The heap's first quad is left out, so that zero can stand for nothing.
    fn default() -> Self {
        Self([1, 0, 0].map(|end| Gaps { end, ..Gaps::default() }))
    }
}

impl Room {
    /// How long a buffer has to be.
    pub fn end(&self, space: Space) -> u64 {
        self.0[space as usize].end
    }

    pub fn lease<T>(&mut self, place: impl FnOnce(&mut Lease) -> T) -> Leased<T> {
        let mut lease = Lease { room: self, ranges: Vec::new() };
        Leased { places: place(&mut lease), ranges: lease.ranges }
    }

    pub fn release<T>(&mut self, leased: impl IntoIterator<Item = Leased<T>>) {
        for (space, range) in leased.into_iter().flat_map(|it| it.ranges) {
            self.0[space as usize].give_back(range);
        }
    }
}

/// Gathers the places of one thing. A place that does not fit 32 bits is never used: the buffer is
/// refused before anything is written.
pub(super) struct Lease<'a> {
    room: &'a mut Room,
    ranges: Vec<(Space, Range<u64>)>,
}

impl Lease<'_> {
    /// The first of this many quads, or zero for none.
    pub fn take(&mut self, space: Space, quads: usize) -> u32 {
        if quads == 0 {
            return 0;
        }
        let Range { start, end } = self.room.0[space as usize].take(quads as u64);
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

/// The free parts of a line that has no end. The shortest gap that fits is taken, and neighbours
/// join, each in logarithmic time.
#[derive(Default)]
struct Gaps {
    /// All from here on is free.
    end: u64,
    ends_by_start: BTreeMap<u64, u64>,
    lengths_and_starts: BTreeSet<(u64, u64)>,
}

impl Gaps {
    fn take(&mut self, count: u64) -> Range<u64> {
        let Some(&(length, start)) = self.lengths_and_starts.range((count, 0)..).next() else {
            self.end += count;
            return self.end - count..self.end;
        };
        self.close(start);
        self.open(start + count..start + length);
        start..start + count
    }

    fn give_back(&mut self, Range { mut start, mut end }: Range<u64>) {
        let before = self.ends_by_start.range(..start).next_back();
        if let Some((&earlier, _)) = before.filter(|&(_, &its_end)| its_end == start) {
            self.close(earlier);
            start = earlier;
        }
        end = self.close(end).unwrap_or(end);
        if end == self.end {
            self.end = start;
        } else {
            self.open(start..end);
        }
    }

    fn open(&mut self, gap: Range<u64>) {
        if !gap.is_empty() {
            self.ends_by_start.insert(gap.start, gap.end);
            self.lengths_and_starts.insert((gap.end - gap.start, gap.start));
        }
    }

    /// Forgets the gap that starts here, if one does, and gives its end.
    fn close(&mut self, start: u64) -> Option<u64> {
        let end = self.ends_by_start.remove(&start)?;
        self.lengths_and_starts.remove(&(end - start, start));
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn ranges_never_meet_and_all_come_back(
            steps in vec((1..40_u64, prop::option::of(any::<Index>())), 1..200),
        ) {
            let (mut gaps, mut held) = (Gaps::default(), Vec::<Range<u64>>::new());
            for (count, given_back) in steps {
                let longest = gaps.lengths_and_starts.last().map_or(0, |gap| gap.0);
                let (end, taken) = (gaps.end, gaps.take(count));
                prop_assert_eq!(gaps.end, if longest >= count { end } else { end + count });
                prop_assert!(held.iter().all(|it| it.end <= taken.start || taken.end <= it.start));
                held.push(taken);
                if let Some(index) = given_back {
                    gaps.give_back(held.swap_remove(index.index(held.len())));
                }
            }
            held.into_iter().for_each(|range| gaps.give_back(range));
            prop_assert_eq!((gaps.end, gaps.ends_by_start.len()), (0, 0));
        }
    }
}
