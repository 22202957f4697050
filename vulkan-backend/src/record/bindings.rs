//! Binds a pipeline, and what its shader reads and writes.

use arrayvec::ArrayVec;
use ash::vk;
use claykiln_plan::{Bound, CONSTANTS_ALIGNMENT, Resource, Span, backend::DeviceError};

use super::{Calls, Recorder};
use crate::{
    convert,
    error::Result,
    pipelines::{Layout, MAX_SLOTS, Pipeline},
};

/// What one binding points at.
enum Descriptor {
    Buffer([vk::DescriptorBufferInfo; 1]),
    Image([vk::DescriptorImageInfo; 1]),
}

impl Recorder<'_> {
    pub(super) fn bind_pipeline(&self, pipeline: &Pipeline) {
        let point = pipeline.layout.bind_point;
        // SAFETY: recording.
        unsafe { self.device.cmd_bind_pipeline(self.frame.commands, point, pipeline.raw.raw()) };
    }

    /// Pushes group 0.
    pub(super) fn push_bindings(&self, layout: &Layout, bindings: Span) -> Result<()> {
        if bindings.len != layout.slots.len() {
            let (given, slots) = (bindings.len, layout.slots.len());
            let fault = format!("the plan gives {given} bindings to a shader with {slots} slots");
            return Err(DeviceError::Driver(fault));
        }
        let mut descriptors = ArrayVec::<_, MAX_SLOTS>::new();
        for binding in bindings.of(&self.plan.bindings) {
            descriptors.push(self.descriptor(binding.to)?);
        }
        let writes = (0..).zip(&layout.slots).zip(&descriptors).map(|((number, &kind), to)| {
            let write = vk::WriteDescriptorSet::default().dst_binding(number).descriptor_type(kind);
            match to {
                Descriptor::Buffer(buffer) => write.buffer_info(buffer),
                Descriptor::Image(image) => write.image_info(image),
            }
        });
        let writes: ArrayVec<_, MAX_SLOTS> = writes.collect();
        if !writes.is_empty() {
            let (push, commands) = (&self.device.push_descriptor, self.frame.commands);
            let (point, layout) = (layout.bind_point, layout.raw.raw());
            // SAFETY: recording, and a plan gives each slot what its type asks for.
            unsafe { push.cmd_push_descriptor_set(commands, point, layout, 0, &writes) };
        }
        Ok(())
    }

    /// Binds the plan's copy of the table as group 1, if `layout` has that.
    pub(super) fn bind_table(&self, layout: &Layout, calls: &mut Calls) {
        let (true, Some(table)) = (layout.has_table(), &self.resources.table) else { return };
        let (commands, copy) = (self.frame.commands, [table.copy(self.plan)]);
        let (point, layout) = (layout.bind_point, layout.raw.raw());
        // SAFETY: recording, and the layout was made with the table's.
        unsafe { self.device.cmd_bind_descriptor_sets(commands, point, layout, 1, &copy, &[]) };
        calls.table_binds += 1;
    }

    fn descriptor(&self, bound: Bound) -> Result<Descriptor> {
        let buffer = |buffer, offset, range| {
            Descriptor::Buffer([vk::DescriptorBufferInfo { buffer, offset, range }])
        };
        let image = vk::DescriptorImageInfo::default();
        Ok(match bound {
            Bound::Constants(block) => {
                buffer(self.frame.ring.raw(), block.start as u64, block.len as u64)
            }
            Bound::Ring => {
                // A range cannot be empty, and the ring is never shorter than this.
                let bytes = self.plan.constants.len().max(CONSTANTS_ALIGNMENT) as u64;
                let limit = self.device.adapter.info.limits.buffer_bytes;
                if bytes > limit {
                    let fault = format!("the constants have {bytes} bytes; the limit is {limit}");
                    return Err(DeviceError::Unsupported(fault));
                }
                buffer(self.frame.ring.raw(), 0, bytes)
            }
            Bound::Resource(Resource::Buffer(id), _) => {
                buffer(self.resources.buffers.get(id.0)?.raw(), 0, vk::WHOLE_SIZE)
            }
            Bound::Resource(Resource::Image(id), access) => {
                let bound = self.resources.images.get(id.0)?;
                let layout = convert::layout(bound.description.usage, access);
                Descriptor::Image([image.image_view(bound.view()).image_layout(layout)])
            }
            Bound::Sampler(sampler) => {
                Descriptor::Image([image.sampler(self.resources.samplers.get(sampler))])
            }
        })
    }
}
