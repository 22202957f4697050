//! Keeps an array of descriptors up to date by writing only what has changed (Marchalot, "Porting
//! Detroit: Become Human from PlayStation 4 to PC").
//!
//! Each frame lists the resources that it needs. That list and the last frame's give what entered
//! and what left, in one pass over each: a resource carries the number of the last list that held
//! it, so nothing is sorted or hashed. There is one copy of the array for each frame in flight, and
//! each catches up by replaying the deltas that it has missed.

use claykiln_plan::backend::FRAMES_IN_FLIGHT;
use serde::{Deserialize, Serialize};

/// How long a delta is kept, and a slot that it vacates left alone: while any frame in flight can
/// read it, and one frame more.
pub const FRAMES_KEPT: usize = FRAMES_IN_FLIGHT + 1;

/// A resource, by its index, and the slot that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotEntry {
    /// In the array.
    pub slot: u32,
    /// Among those that there are.
    pub resource: u32,
}

/// What one frame changed.
#[derive(Clone, Debug, Default)]
pub struct Delta {
    /// Those that got a slot. One that comes back before its slot is free keeps it, and is not here.
    pub entered: Vec<SlotEntry>,
    /// Those that the last frame needed, and this one does not.
    pub left: Vec<SlotEntry>,
}

#[derive(Clone, Copy, Default)]
struct State {
    slot: Option<u32>,
    /// The last list that held it.
    listed_in: u64,
    /// The frame in which it left, unless it has come back.
    left_in: Option<u64>,
}

/// One array's slots, and its recent history.
#[derive(Default)]
pub struct DescriptorDelta {
    capacity: u32,
    states: Vec<State>,
    needed: Vec<u32>,
    needed_before: Vec<u32>,
    lists: u64,
    frame: u64,
    /// Frame `n`'s is at `n % FRAMES_KEPT`.
    deltas: [Delta; FRAMES_KEPT],
    vacated: Vec<u32>,
    never_used: u32,
}

impl DescriptorDelta {
    /// An empty array of `capacity` slots, for resources whose indices are below `resources`.
    pub fn new(resources: usize, capacity: u32) -> Self {
        Self { capacity, states: vec![State::default(); resources], ..Self::default() }
    }

    /// Makes room for one more resource, and gives its index.
    pub fn add_resource(&mut self) -> u32 {
        self.states.push(State::default());
        self.states.len() as u32 - 1
    }

    /// Whether a resource has a slot. Its index may stand for another only once it has none.
    pub fn has_slot(&self, resource: u32) -> bool {
        self.states[resource as usize].slot.is_some()
    }

    /// Says what the next frame needs, with any repeats, and gives how many that is. Nothing changes
    /// until [`advance`](Self::advance), so a frame that needs too many can be refused.
    pub fn list(&mut self, resources: impl IntoIterator<Item = u32>) -> usize {
        self.lists += 1;
        self.needed.clear();
        for resource in resources {
            if std::mem::replace(&mut self.states[resource as usize].listed_in, self.lists)
                != self.lists
            {
                self.needed.push(resource);
            }
        }
        self.needed.len()
    }

    /// Starts a frame that needs what was last listed, and says whether all of it has a slot. If it
    /// fits the array, that is so after at most [`FRAMES_KEPT`] more calls.
    pub fn advance(&mut self) -> bool {
        self.hold();
        let delta = &mut self.deltas[self.frame as usize % FRAMES_KEPT];
        for &resource in &self.needed_before {
            let state = &mut self.states[resource as usize];
            if let Some(slot) = state.slot.filter(|_| state.listed_in != self.lists) {
                state.left_in = Some(self.frame);
                delta.left.push(SlotEntry { slot, resource });
            }
        }
        let mut is_whole = true;
        for &resource in &self.needed {
            let state = &mut self.states[resource as usize];
            state.left_in = None;
            if state.slot.is_none() {
                let fresh = (self.never_used < self.capacity).then_some(self.never_used);
                self.never_used += u32::from(fresh.is_some());
                state.slot = fresh.or_else(|| self.vacated.pop());
                delta.entered.extend(state.slot.map(|slot| SlotEntry { slot, resource }));
                is_whole &= state.slot.is_some();
            }
        }
        self.needed_before.clone_from(&self.needed);
        is_whole
    }

    /// Starts a frame that needs what the last one had, at a cost that does not grow with that.
    pub fn hold(&mut self) {
        self.frame += 1;
        let expired = &mut self.deltas[self.frame as usize % FRAMES_KEPT];
        expired.entered.clear();
        for SlotEntry { slot, resource } in expired.left.drain(..) {
            let state = &mut self.states[resource as usize];
            if state.left_in == Some(self.frame - FRAMES_KEPT as u64) {
                (state.slot, state.left_in) = (None, None);
                self.vacated.push(slot);
            }
        }
    }

    /// What this frame changed.
    pub fn newest(&self) -> &Delta {
        &self.deltas[self.frame as usize % FRAMES_KEPT]
    }

    /// What to write into this frame's copy of the array, which was last written
    /// [`FRAMES_IN_FLIGHT`] frames ago.
    pub fn replay(&self) -> impl Iterator<Item = SlotEntry> {
        let delta = |ago| &self.deltas[(self.frame as usize + FRAMES_KEPT - ago) % FRAMES_KEPT];
        (0..FRAMES_IN_FLIGHT).rev().flat_map(move |ago| delta(ago).entered.iter().copied())
    }

    /// Those that have left, and whose slots are not free yet.
    pub fn waiting(&self) -> impl Iterator<Item = SlotEntry> {
        (0..FRAMES_KEPT as u64).filter_map(|ago| self.frame.checked_sub(ago)).flat_map(
            move |frame| {
                let left = self.deltas[frame as usize % FRAMES_KEPT].left.iter().copied();
                left.filter(move |it| self.states[it.resource as usize].left_in == Some(frame))
            },
        )
    }

    /// All that this frame needs and has a slot for.
    pub fn entries(&self) -> impl Iterator<Item = SlotEntry> {
        let entry = |&resource: &u32| {
            Some(SlotEntry { slot: self.states[resource as usize].slot?, resource })
        };
        self.needed_before.iter().filter_map(entry)
    }
}

/// What one frame did to one array of descriptors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DescriptorStep {
    /// What it holds, such as `2D textures`.
    pub array: String,
    /// Its slots.
    pub capacity: u32,
    /// How many resources the scene has for it.
    pub resources: usize,
    /// How many of those the frame needs.
    pub needed: usize,
    /// Those that got a slot, because they came into use.
    pub entered: Vec<SlotReport>,
    /// Those that went out of use.
    pub left: Vec<SlotReport>,
    /// Those that have left, and whose slot an earlier frame may still read.
    pub waiting: Vec<SlotReport>,
    /// The descriptors that this frame's copy was given.
    pub writes: usize,
}

/// A resource in a slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlotReport {
    /// In its array.
    pub slot: u32,
    /// Such as `image 12` or `material 3`, by its index in the scene.
    pub resource: String,
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, VecDeque};

    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn frame(array: &mut DescriptorDelta, needed: &[u32]) -> [Vec<u32>; 3] {
        array.list(needed.iter().copied());
        assert!(array.advance());
        let Delta { entered, left } = array.newest().clone();
        [entered, left, array.replay().collect::<Vec<_>>()]
            .map(|entries| entries.iter().map(|entry| entry.resource).collect())
    }

    #[test]
    fn only_changes_are_written_and_each_reaches_three_copies() {
        let array = &mut DescriptorDelta::new(9, 9);
        assert_eq!(frame(array, &[4, 2, 4]), [vec![4, 2], vec![], vec![4, 2]]);
        assert_eq!(frame(array, &[2, 7]), [vec![7], vec![4], vec![4, 2, 7]]);
        assert_eq!(frame(array, &[7, 2]), [vec![], vec![], vec![4, 2, 7]]);
        assert_eq!(frame(array, &[7, 2, 4]), [vec![], vec![], vec![7]]);
        assert_eq!(frame(array, &[7, 2, 4]), [[0; 0]; 3]);
    }

    #[test]
    fn a_slot_waits_four_frames_for_its_next_tenant() {
        let array = &mut DescriptorDelta::new(2, 1);
        frame(array, &[0]);
        array.list([1]);
        let steps = [(); 5].map(|()| (array.advance(), array.waiting().count()));
        assert_eq!(steps, [(false, 1), (false, 1), (false, 1), (false, 1), (true, 0)]);
    }

    const RESOURCES: u32 = 24;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_copy_holds_what_its_frame_needs_and_no_slot_in_flight_is_overwritten(
            capacity in 1..=RESOURCES,
            history in vec(prop::option::weighted(0.8, vec(0..RESOURCES, 0..16)), 1..60),
        ) {
            let mut array = DescriptorDelta::new(RESOURCES as usize, capacity);
            let mut copies = [(); FRAMES_IN_FLIGHT].map(|()| vec![None; capacity as usize]);
            let (mut in_flight, mut frames) = (VecDeque::<Vec<SlotEntry>>::new(), 0);
            let mut needed = BTreeSet::new();
            for listed in history {
                if let Some(listed) = &listed {
                    let distinct = BTreeSet::from_iter(listed.iter().copied());
                    prop_assert_eq!(array.list(listed.iter().copied()), distinct.len());
                    if distinct.len() > capacity as usize {
                        continue;
                    }
                    needed = distinct;
                }
                for waited in 0.. {
                    prop_assert!(waited <= FRAMES_KEPT);
                    let is_whole = if listed.is_some() { array.advance() } else { array.hold(); true };
                    frames += 1;
                    let copy = &mut copies[frames % FRAMES_IN_FLIGHT];
                    for SlotEntry { slot, resource } in array.replay() {
                        let mut read = in_flight.iter().flatten();
                        prop_assert!(read.all(|other| other.slot != slot || other.resource == resource));
                        copy[slot as usize] = Some(resource);
                    }
                    in_flight.push_front(array.entries().filter(|_| is_whole).collect());
                    in_flight.truncate(FRAMES_IN_FLIGHT);
                    if is_whole {
                        let held = array.entries().filter(|it| copy[it.slot as usize] == Some(it.resource));
                        prop_assert_eq!(&held.map(|it| it.resource).collect::<BTreeSet<_>>(), &needed);
                        break;
                    }
                }
            }
        }
    }
}
