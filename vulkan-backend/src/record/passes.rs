//! Records the work of one pass.

use arrayvec::ArrayVec;
use ash::vk;
use claykiln_core::backend::DeviceError;
use claykiln_core::glam::UVec2;
use claykiln_core::plan::{
    Access, Attachment, Bound, Draw, DrawCount, Load, Pass, PipelineId, Resource, Span, Work,
};

use super::{Calls, Recorder};
use crate::convert;
use crate::error::Result;
use crate::pipeline::MAX_SLOTS;

/// What one binding points at.
enum Descriptor {
    Buffer([vk::DescriptorBufferInfo; 1]),
    Image([vk::DescriptorImageInfo; 1]),
}

impl Recorder<'_> {
    pub(super) fn pass(&self, pass: &Pass, calls: &mut Calls) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        match pass.work {
            Work::Clear { target } => self.clear(target)?,
            Work::Copy { bytes: 0, .. } => {}
            Work::Copy { source, target, bytes } => {
                let source = self.resources.buffers.get(source.0)?.raw();
                let target = self.resources.buffers.get(target.0)?.raw();
                let copy = vk::BufferCopy::default().size(bytes);
                // SAFETY: recording, and a plan's copies are in bounds.
                unsafe { device.cmd_copy_buffer(commands, source, target, &[copy]) };
            }
            Work::Compute { pipeline, bindings, groups } => {
                self.bind(pipeline, bindings)?;
                // SAFETY: recording, with the pipeline and all its descriptors bound.
                unsafe { device.cmd_dispatch(commands, groups.x, groups.y, groups.z) };
                calls.dispatches += 1;
            }
            Work::Render { color, depth, draws } => {
                self.render(color, depth, draws.of(&self.plan.draws))?;
                calls.draws += draws.len as u32;
            }
        }
        Ok(())
    }

    fn clear(&self, target: Resource) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        match target {
            Resource::Buffer(id) => {
                let buffer = self.resources.buffers.get(id.0)?.raw();
                // SAFETY: recording.
                unsafe { device.cmd_fill_buffer(commands, buffer, 0, vk::WHOLE_SIZE, 0) };
            }
            Resource::Image(id) => {
                let image = self.resources.images.get(id.0)?;
                let layout = convert::layout(image.description.usage, Access::TransferWrite);
                let all = [convert::whole_image(image.description.format)];
                let zeros = vk::ClearColorValue::default();
                // SAFETY: recording, and plans clear only storage images, which hold colour.
                unsafe {
                    device.cmd_clear_color_image(commands, image.raw(), layout, &zeros, &all)
                };
            }
        }
        Ok(())
    }

    fn render(
        &self,
        color: Option<Attachment>,
        depth: Option<Attachment>,
        draws: &[Draw],
    ) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        let mut size = UVec2::ZERO;
        let mut attach = |target: Attachment, access| -> Result<_> {
            let image = self.resources.images.get(target.image.0)?;
            size = image.description.size;
            // The clear value is zeros by default.
            Ok(vk::RenderingAttachmentInfo::default()
                .image_view(image.view())
                .image_layout(convert::layout(image.description.usage, access))
                .store_op(vk::AttachmentStoreOp::STORE)
                .load_op(match target.load {
                    Load::Clear => vk::AttachmentLoadOp::CLEAR,
                    Load::Keep => vk::AttachmentLoadOp::LOAD,
                }))
        };
        let color = color.map(|target| attach(target, Access::ColorTarget)).transpose()?;
        let depth = depth.map(|target| attach(target, Access::DepthTarget)).transpose()?;
        let mut rendering = vk::RenderingInfo::default()
            .render_area(convert::rectangle(UVec2::ZERO, size))
            .layer_count(1)
            .color_attachments(color.as_slice());
        if let Some(depth) = &depth {
            rendering = rendering.depth_attachment(depth);
        }
        // SAFETY: recording, and a pass's targets have one size.
        unsafe { device.cmd_begin_rendering(commands, &rendering) };
        draws.iter().try_for_each(|draw| self.draw(draw))?;
        // SAFETY: recording, inside the render pass.
        unsafe { device.cmd_end_rendering(commands) };
        Ok(())
    }

    fn draw(&self, draw: &Draw) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        self.bind(draw.pipeline, draw.bindings)?;
        // SAFETY: recording, inside a render pass, with the pipeline and all its descriptors bound.
        unsafe {
            device.cmd_set_viewport(commands, 0, &[convert::viewport(draw.origin, draw.size)]);
            device.cmd_set_scissor(commands, 0, &[convert::rectangle(draw.origin, draw.size)]);
            match draw.count {
                DrawCount::Direct { vertices, instances } => {
                    device.cmd_draw(commands, vertices, instances, 0, 0);
                }
                DrawCount::Indirect { buffer, offset } => {
                    let buffer = self.resources.buffers.get(buffer.0)?.raw();
                    device.cmd_draw_indirect(commands, buffer, offset, 1, 0);
                }
            }
        }
        Ok(())
    }

    /// Binds a pipeline, pushes its group 0, and binds the table if it uses that.
    fn bind(&self, id: PipelineId, bindings: Span) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        let pipeline = self.resources.pipelines.get(id.0)?;
        if bindings.len != pipeline.slots.len() {
            let (given, slots) = (bindings.len, pipeline.slots.len());
            let fault = format!("the plan gives {given} bindings for the {slots} slots of {id:?}");
            return Err(DeviceError::Driver(fault));
        }
        let mut descriptors = ArrayVec::<_, MAX_SLOTS>::new();
        for binding in bindings.of(&self.plan.bindings) {
            descriptors.push(self.descriptor(binding.to)?);
        }
        let writes = (0..).zip(&pipeline.slots).zip(&descriptors).map(|((number, &kind), to)| {
            let write = vk::WriteDescriptorSet::default().dst_binding(number).descriptor_type(kind);
            match to {
                Descriptor::Buffer(buffer) => write.buffer_info(buffer),
                Descriptor::Image(image) => write.image_info(image),
            }
        });
        let writes: ArrayVec<_, MAX_SLOTS> = writes.collect();

        let (point, layout) = (pipeline.bind_point, pipeline.layout.raw());
        // SAFETY: recording, and a plan gives each slot what its type asks for.
        unsafe {
            device.cmd_bind_pipeline(commands, point, pipeline.raw.raw());
            if !writes.is_empty() {
                device.push_descriptor.cmd_push_descriptor_set(commands, point, layout, 0, &writes);
            }
            if let (true, Some(table)) = (pipeline.uses_table, &self.resources.table) {
                device.cmd_bind_descriptor_sets(
                    commands,
                    point,
                    layout,
                    1,
                    &[table.copy(self.plan)],
                    &[],
                );
            }
        }
        Ok(())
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
