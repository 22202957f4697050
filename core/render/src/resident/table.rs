//! What the table's arrays can hold, and how each frame's copy of them comes to hold what it needs.

use std::collections::VecDeque;

use claykiln_plan::{
    BufferId, Resource, TableArray, TableEntry, TableWrite, backend::FRAMES_IN_FLIGHT,
};

use crate::{
    choices::Descriptors,
    descriptor_delta::{DescriptorDelta, DescriptorStep, SlotEntry, SlotReport},
    error::RenderError,
    frame_graph::FrameGraph,
};

/// Something that an array can hold.
#[derive(Clone, Copy)]
pub(super) struct Descriptor {
    array: TableArray,
    resource: u32,
}

#[derive(Clone, Copy)]
struct Held {
    /// `None` until it is filled, and once it is removed.
    entry: Option<TableEntry>,
    /// The word of the heap that tells shaders its slot.
    word: u32,
    /// The index of its image in the scene, or for a block, of its material.
    source: u32,
}

#[derive(Default)]
struct Array {
    resources: Vec<Held>,
    /// Those that were removed, oldest first.
    vacant: VecDeque<u32>,
    capacity: u32,
    delta: DescriptorDelta,
}

impl Array {
    fn count(&self) -> usize {
        self.resources.len() - self.vacant.len()
    }
}

/// It outlives a scene, so that the next one can retire its images.
#[derive(Default)]
pub(crate) struct Table {
    arrays: [Array; TableArray::ALL.len()],
    /// Whether something has come or gone since the arrays were last told what there is.
    is_edited: bool,
    /// Whether the arrays have been told of needs that they have not met yet.
    is_changing: bool,
}

impl Table {
    /// Empties the arrays, and gives them their numbers of slots.
    pub(super) fn reset(&mut self, frame: &mut FrameGraph, slots: [u32; TableArray::ALL.len()]) {
        let arrays = slots.map(|capacity| Array {
            capacity,
            delta: DescriptorDelta::new(0, capacity),
            ..Array::default()
        });
        let earlier = std::mem::replace(&mut self.arrays, arrays);
        earlier.iter().flat_map(|it| &it.resources).for_each(|held| retire(frame, held.entry));
    }

    /// Adds something that is [filled](Self::fill) later.
    pub(super) fn add(&mut self, array: TableArray, word: u32, source: u32) -> Descriptor {
        let Array { resources, vacant, delta, .. } = &mut self.arrays[array as usize];
        let held = Held { entry: None, word, source };
        let resource = vacant.pop_front_if(|it| !delta.has_slot(*it)).unwrap_or_else(|| {
            resources.push(held);
            delta.add_resource()
        });
        (resources[resource as usize], self.is_edited) = (held, true);
        Descriptor { array, resource }
    }

    pub(super) fn fill(&mut self, Descriptor { array, resource }: Descriptor, entry: TableEntry) {
        self.arrays[array as usize].resources[resource as usize].entry = Some(entry);
    }

    /// Its image goes once the frames in flight have finished, and its slot is free a frame later.
    pub(super) fn remove(&mut self, frame: &mut FrameGraph, descriptor: Descriptor) {
        let array = &mut self.arrays[descriptor.array as usize];
        retire(frame, array.resources[descriptor.resource as usize].entry.take());
        array.vacant.push_back(descriptor.resource);
        self.is_edited = true;
    }

    /// Has every block written again, now that they lie in another buffer.
    pub(super) fn move_blocks(&mut self, heap: BufferId) {
        let array = &mut self.arrays[TableArray::Block as usize];
        for held in &mut array.resources {
            if let Some(TableEntry::Block { buffer, .. }) = &mut held.entry {
                *buffer = heap;
            }
        }
        array.delta = DescriptorDelta::new(array.resources.len(), array.capacity);
        self.is_edited = true;
    }

    /// Whether the arrays hold all that there is at once.
    pub(super) fn fits(&self) -> bool {
        self.arrays.iter().all(|array| array.count() <= array.capacity as usize)
    }

    /// Once all has been filled: until frames say what they need, they need everything.
    pub(super) fn need_all(&mut self) {
        if std::mem::take(&mut self.is_edited) {
            for Array { resources, delta, .. } in &mut self.arrays {
                delta
                    .list((0..).zip(&*resources).filter_map(|(it, held)| held.entry.and(Some(it))));
            }
            self.is_changing = true;
        }
    }

    /// Says what the next frame needs, with any repeats.
    pub(super) fn need<'a>(
        &mut self,
        needed: impl Iterator<Item = &'a Descriptor> + Clone,
    ) -> Result<(), RenderError> {
        let arrays = TableArray::ALL.into_iter().zip(&mut self.arrays);
        for (which, array) in arrays.filter(|(_, array)| array.count() > 0) {
            let own = needed.clone().filter(|descriptor| descriptor.array == which);
            let count = array.delta.list(own.map(|descriptor| descriptor.resource));
            let what = match which {
                TableArray::Flat => "the textures in view",
                TableArray::Volume => "the 3D textures in view",
                TableArray::Cube => "the cube textures in view",
                TableArray::Block => "the graph materials in view",
            };
            RenderError::check_limit(what, "descriptors", count as u64, array.capacity.into())?;
        }
        self.is_changing = true;
        Ok(())
    }

    /// Gives this plan the next copy, and brings that up to date. If something that is needed has to
    /// wait for a slot, this says `false`, and the plan must draw nothing.
    pub fn advance(&mut self, frame: &mut FrameGraph, heap: BufferId, way: Descriptors) -> bool {
        frame.plan().table_copy = (frame.plan().table_copy + 1) % FRAMES_IN_FLIGHT;
        let mut is_whole = true;
        for (array, Array { resources, delta, .. }) in
            TableArray::ALL.into_iter().zip(&mut self.arrays)
        {
            if self.is_changing {
                is_whole &= delta.advance();
            } else {
                delta.hold();
            }
            for SlotEntry { slot, resource } in &delta.newest().entered {
                frame.write(heap, 4 * u64::from(resources[*resource as usize].word), &[*slot]);
            }
            let write = |SlotEntry { slot, resource }| {
                Some(TableWrite { array, slot, entry: resources[resource as usize].entry? })
            };
            let writes = &mut frame.plan().table_writes;
            match way {
                Descriptors::Delta => writes.extend(delta.replay().filter_map(write)),
                Descriptors::Full => writes.extend(delta.entries().filter_map(write)),
            }
        }
        self.is_changing = !is_whole;
        is_whole
    }

    /// What the frame that makes these writes has done to each array that holds anything.
    pub fn steps(&self, writes: &[TableWrite]) -> Vec<DescriptorStep> {
        let step = |(which, array): (TableArray, &Array)| {
            let (name, kind) = match which {
                TableArray::Flat => ("2D textures", "image"),
                TableArray::Volume => ("3D textures", "image"),
                TableArray::Cube => ("cube textures", "image"),
                TableArray::Block => ("parameter blocks", "material"),
            };
            let named = |SlotEntry { slot, resource }| SlotReport {
                slot,
                resource: format!("{kind} {}", array.resources[resource as usize].source),
            };
            let Array { delta, capacity, .. } = array;
            DescriptorStep {
                array: name.into(),
                capacity: *capacity,
                resources: array.count(),
                needed: delta.entries().count(),
                entered: delta.newest().entered.iter().copied().map(named).collect(),
                left: delta.newest().left.iter().copied().map(named).collect(),
                waiting: delta.waiting().map(named).collect(),
                writes: writes.iter().filter(|write| write.array == which).count(),
            }
        };
        let arrays = TableArray::ALL.into_iter().zip(&self.arrays);
        arrays.filter(|(_, array)| array.count() > 0).map(step).collect()
    }
}

fn retire(frame: &mut FrameGraph, entry: Option<TableEntry>) {
    if let Some(TableEntry::Image(image)) = entry {
        frame.plan().retired.push(Resource::from(image));
    }
}
