//! Turns a plan's table writes into descriptors.

use arrayvec::ArrayVec;
use ash::vk;
use claykiln_plan::{
    Access, FramePlan, ImageShape, TableArray, TableEntry, TableWrite, backend::DeviceError,
};

use crate::table::{Table, descriptor_type};
use crate::{convert, device::Device, error::Result, resources::Resources};

/// Writes go to the driver in batches that fit on the stack.
const BATCH: usize = 256;

/// What a batch's slots point at, in order.
#[derive(Default)]
struct Descriptors {
    images: ArrayVec<vk::DescriptorImageInfo, BATCH>,
    blocks: ArrayVec<vk::DescriptorBufferInfo, BATCH>,
}

impl Table {
    /// Applies the plan's writes. The last plan that read its copy must have finished.
    pub(crate) fn write(
        &self,
        device: &Device,
        plan: &FramePlan,
        resources: &Resources,
    ) -> Result<()> {
        let slots = device.adapter.info.limits.table_slots;
        for batch in plan.table_writes.chunks(BATCH) {
            let mut descriptors = Descriptors::default();
            for write in batch {
                let (TableWrite { array, slot, .. }, slots) = (write, slots[write.array as usize]);
                if *slot >= slots {
                    let fault = format!("slot {slot} is past the {slots} of the {array:?} array");
                    return Err(DeviceError::Unsupported(fault));
                }
                descriptors.push(write, resources)?;
            }

            let (mut images, mut blocks) = (&descriptors.images[..], &descriptors.blocks[..]);
            let mut writes = ArrayVec::<_, BATCH>::new();
            for run in batch.chunk_by(|a, b| a.array == b.array && a.slot + 1 == b.slot) {
                let TableWrite { array, slot, .. } = run[0];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(self.copy(plan))
                    .dst_binding(array as u32)
                    .dst_array_element(slot)
                    .descriptor_type(descriptor_type(array));
                writes.push(match array {
                    TableArray::Block => write.buffer_info(take(&mut blocks, run.len())),
                    _ => write.image_info(take(&mut images, run.len())),
                });
            }
            // SAFETY: the slots exist and are given resources of their kind, and the device is not
            // using this copy.
            unsafe { device.update_descriptor_sets(&writes, &[]) };
        }
        Ok(())
    }
}

impl Descriptors {
    fn push(&mut self, write: &TableWrite, resources: &Resources) -> Result<()> {
        let fits = match write.entry {
            TableEntry::Image(id) => {
                let image = resources.images.get(id.0)?;
                let layout = convert::layout(image.description.usage, Access::Read);
                let info = vk::DescriptorImageInfo::default().image_view(image.view());
                self.images.push(info.image_layout(layout));
                matches!(
                    (write.array, image.description.shape),
                    (TableArray::Flat, ImageShape::Flat)
                        | (TableArray::Volume, ImageShape::Volume(_))
                        | (TableArray::Cube, ImageShape::Cube)
                )
            }
            TableEntry::Block { buffer, offset, bytes } => {
                let (buffer, range) = (resources.buffers.get(buffer.0)?, bytes.into());
                self.blocks.push(vk::DescriptorBufferInfo { buffer: buffer.raw(), offset, range });
                write.array == TableArray::Block && offset + range <= buffer.bytes()
            }
        };
        if fits { Ok(()) } else { Err(DeviceError::Driver(format!("{write:?} does not fit"))) }
    }
}

/// Moves past the first `count` items, and gives them.
fn take<'a, T>(items: &mut &'a [T], count: usize) -> &'a [T] {
    let taken;
    (taken, *items) = items.split_at(count);
    taken
}
