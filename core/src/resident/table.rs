//! What the table's arrays can hold, and how each frame's copy of them comes to hold what it needs.

use crate::{
    backend::FRAMES_IN_FLIGHT,
    descriptor_delta::{DescriptorDelta, Tenant},
    frame::FrameBuilder,
    inspect::{DescriptorStep, SlotReport},
    plan::{BufferId, ImageDescription, ImageId, Resource, TableArray, TableEntry, TableWrite},
    renderer::{Descriptors, RenderError},
};

/// Something that an array can hold. Those of one array have neighbouring words.
#[derive(Clone, Copy)]
pub(super) struct Descriptor {
    pub array: TableArray,
    /// The word of the heap that tells shaders its slot.
    pub word: u32,
    /// The index of its image in the scene, or for a block, of its material.
    pub source: u32,
}

#[derive(Default)]
struct Array {
    entries: Vec<TableEntry>,
    sources: Vec<u32>,
    first_word: u32,
    capacity: u32,
    delta: DescriptorDelta,
}

/// It outlives a scene, so that the next one can retire its images.
#[derive(Default)]
pub(crate) struct Table {
    arrays: [Array; TableArray::ALL.len()],
    /// Whether the arrays have been told of needs that they have not met yet.
    is_changing: bool,
}

impl Table {
    pub(super) fn clear(&mut self, frame: &mut FrameBuilder) {
        let entries = std::mem::take(&mut self.arrays).into_iter().flat_map(|array| array.entries);
        frame.plan().retired.extend(entries.filter_map(|entry| match entry {
            TableEntry::Image(image) => Some(Resource::from(image)),
            TableEntry::Block { .. } => None,
        }));
    }

    /// Entries are added in the order of their words.
    pub(super) fn add(
        &mut self,
        Descriptor { array, word, source }: Descriptor,
        entry: TableEntry,
    ) {
        let array = &mut self.arrays[array as usize];
        array.first_word = word - array.entries.len() as u32;
        array.entries.push(entry);
        array.sources.push(source);
    }

    pub(super) fn add_image(
        &mut self,
        frame: &mut FrameBuilder,
        descriptor: Descriptor,
        description: ImageDescription,
    ) -> Result<ImageId, RenderError> {
        let image = frame.unnamed_image(description)?;
        self.add(descriptor, TableEntry::Image(image));
        Ok(image)
    }

    /// Gives the arrays their slots, once all has been added. Until frames say what they need, they
    /// need everything; this says whether that fits.
    pub(super) fn open(&mut self, capacities: [u32; TableArray::ALL.len()]) -> bool {
        for (array, capacity) in self.arrays.iter_mut().zip(capacities) {
            array.delta = DescriptorDelta::new(array.entries.len(), capacity);
            array.delta.list(0..array.entries.len() as u32);
            array.capacity = capacity;
        }
        self.is_changing = true;
        self.arrays.iter().all(|array| array.entries.len() <= array.capacity as usize)
    }

    /// Says what the next frame needs, with any repeats.
    pub(super) fn need<'a>(
        &mut self,
        needed: impl Iterator<Item = &'a Descriptor> + Clone,
    ) -> Result<(), RenderError> {
        let arrays = TableArray::ALL.into_iter().zip(&mut self.arrays);
        for (which, array) in arrays.filter(|(_, array)| !array.entries.is_empty()) {
            let own = needed.clone().filter(|descriptor| descriptor.array == which);
            let count = array.delta.list(own.map(|descriptor| descriptor.word - array.first_word));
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
    pub fn advance(&mut self, frame: &mut FrameBuilder, heap: BufferId, way: Descriptors) -> bool {
        frame.plan().table_copy = (frame.plan().table_copy + 1) % FRAMES_IN_FLIGHT;
        let mut is_whole = true;
        for (array, Array { entries, first_word, delta, .. }) in
            TableArray::ALL.into_iter().zip(&mut self.arrays)
        {
            if self.is_changing {
                is_whole &= delta.advance();
            } else {
                delta.hold();
            }
            for Tenant { slot, resource } in &delta.newest().entered {
                frame.write(heap, 4 * u64::from(*first_word + resource), &[*slot]);
            }
            let write = |Tenant { slot, resource }| TableWrite {
                array,
                slot,
                entry: entries[resource as usize],
            };
            let writes = &mut frame.plan().table_writes;
            match way {
                Descriptors::Delta => writes.extend(delta.replay().map(write)),
                Descriptors::Full => writes.extend(delta.tenants().map(write)),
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
            let named = |Tenant { slot, resource }| SlotReport {
                slot,
                resource: format!("{kind} {}", array.sources[resource as usize]),
            };
            let Array { delta, capacity, entries, .. } = array;
            DescriptorStep {
                array: name.into(),
                capacity: *capacity,
                resources: entries.len(),
                needed: delta.tenants().count(),
                entered: delta.newest().entered.iter().copied().map(named).collect(),
                left: delta.newest().left.iter().copied().map(named).collect(),
                waiting: delta.waiting().map(named).collect(),
                writes: writes.iter().filter(|write| write.array == which).count(),
            }
        };
        let arrays = TableArray::ALL.into_iter().zip(&self.arrays);
        arrays.filter(|(_, array)| !array.entries.is_empty()).map(step).collect()
    }
}
