//! Turns primitives into few draw calls (Marchalot, "Porting Detroit: Become Human from
//! PlayStation 4 to PC").
//!
//! A scene has one vertex buffer and a frame one descriptor set, so only the pipeline parts one batch
//! from the next. Neighbours of one geometry become instances of one command, and a draw's instance
//! index counts through a list that says which primitive each is.

use std::ops::Range;

use claykiln_plan::IndexedDraw;
use rayon::prelude::*;

/// One primitive to draw. Items sort by their fields in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    /// Equal for items that have the same pipeline.
    pub pipeline: u32,
    /// Its geometry. Sorting by this, and not by an address, keeps the order the same after edits.
    pub geometry: u32,
    /// Where that starts in the index buffer.
    pub first_index: u32,
    /// How many indices that has.
    pub index_count: u32,
    /// Its place among the scene's instances.
    pub instance: u32,
}

/// How much one draw call may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merging {
    /// One primitive.
    None,
    /// Instances of one geometry.
    Instances,
    /// Any that have one pipeline.
    MultiDraw,
}

/// One draw call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// As its items have it.
    pub pipeline: u32,
    /// In [`Batches::commands`]. Only a multi-draw has more than one.
    pub commands: Range<usize>,
}

/// The draw calls of one pass.
#[derive(Clone, Debug, Default)]
pub struct Batches {
    /// In the order of drawing.
    pub calls: Vec<Batch>,
    /// Their first instances count from the start of `instances`.
    pub commands: Vec<IndexedDraw>,
    /// Each item's instance.
    pub instances: Vec<u32>,
}

impl Batches {
    /// For items that the depth test sorts out, and so may be drawn in any order.
    pub fn in_any_order(mut items: Vec<Item>, merging: Merging) -> Self {
        items.par_sort_unstable();
        Self::in_order(&items, merging)
    }

    /// For items that must be drawn in this order, as blended ones are.
    pub fn in_order(items: &[Item], merging: Merging) -> Self {
        let instances = items.iter().map(|item| item.instance).collect();
        let (mut batches, mut first_instance) = (Self { instances, ..Self::default() }, 0);
        let is_instance = |a: &Item, b: &Item| {
            merging != Merging::None && *a == Item { instance: a.instance, ..*b }
        };
        for run in items.chunk_by(is_instance) {
            let Item { pipeline, first_index, index_count, .. } = run[0];
            let (next, instance_count) = (batches.commands.len(), run.len() as u32);
            batches.commands.push(IndexedDraw {
                index_count,
                instance_count,
                first_index,
                base_vertex: 0,
                first_instance,
            });
            first_instance += instance_count;
            match batches.calls.last_mut() {
                Some(call) if merging == Merging::MultiDraw && call.pipeline == pipeline => {
                    call.commands.end += 1;
                }
                _ => batches.calls.push(Batch { pipeline, commands: next..next + 1 }),
            }
        }
        batches
    }

    /// Each instance that is drawn, after the place of its call.
    pub fn calls_and_instances(&self) -> impl Iterator<Item = (usize, u32)> {
        self.calls.iter().enumerate().flat_map(move |(index, call)| {
            let of_command = |it: &IndexedDraw| {
                &self.instances[it.first_instance as usize..][..it.instance_count as usize]
            };
            self.commands[call.commands.clone()]
                .iter()
                .flat_map(of_command)
                .map(move |&it| (index, it))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    /// What a device would draw, in order.
    fn drawn(batches: &Batches) -> Vec<Item> {
        let mut items = Vec::new();
        for Batch { pipeline, commands } in batches.calls.clone() {
            for command in &batches.commands[commands] {
                let IndexedDraw { first_index, index_count, .. } = *command;
                let listed = &batches.instances[command.first_instance as usize..];
                let geometry = first_index / 30;
                let item =
                    |&instance| Item { pipeline, geometry, first_index, index_count, instance };
                items.extend(listed[..command.instance_count as usize].iter().map(item));
            }
        }
        items
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_item_is_drawn_once_in_the_fewest_calls(kinds in vec((0..4_u32, 0..5_u32), 0..80)) {
            let item = |(instance, &(pipeline, geometry)): (u32, &(u32, u32))| {
                Item { pipeline, geometry, first_index: 30 * geometry, index_count: 3 + 3 * geometry, instance }
            };
            let items: Vec<_> = (0..).zip(&kinds).map(item).collect();
            let pipelines = BTreeSet::from_iter(kinds.iter().map(|kind| kind.0)).len();
            for (merging, calls) in [
                (Merging::None, items.len()),
                (Merging::Instances, BTreeSet::from_iter(&kinds).len()),
                (Merging::MultiDraw, pipelines),
            ] {
                prop_assert_eq!(&drawn(&Batches::in_order(&items, merging)), &items);
                let batches = Batches::in_any_order(items.clone(), merging);
                let mut found = drawn(&batches);
                found.sort_by_key(|item| item.instance);
                prop_assert_eq!((batches.calls.len(), &found), (calls, &items));
            }
        }
    }
}
