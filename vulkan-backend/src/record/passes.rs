//! Records the work of one pass.

use arrayvec::ArrayVec;
use ash::vk;
use claykiln_plan::{
    Access, Attachment, ColorTargets, Draw, Groups, Load, MAX_COLOR_TARGETS, Pass, Resource, Work,
    glam::UVec2,
};

use super::{Calls, Recorder};
use crate::{convert, error::Result};

impl Recorder<'_> {
    pub(super) fn pass(&self, pass: &Pass, calls: &mut Calls) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        match pass.work {
            Work::Clear { target } => self.clear(target)?,
            Work::Copy { bytes: 0, .. } => {}
            Work::Copy { source, target, offset, bytes } => {
                let source = self.resources.buffers.get(source.0)?.raw();
                let target = self.resources.buffers.get(target.0)?.raw();
                let copy = vk::BufferCopy::default().dst_offset(offset).size(bytes);
                // SAFETY: recording, and a plan's copies are in bounds.
                unsafe { device.cmd_copy_buffer(commands, source, target, &[copy]) };
            }
            Work::Compute { pipeline, bindings, groups } => {
                let pipeline = self.pipelines.compute(pipeline)?;
                self.bind_pipeline(pipeline);
                self.push_bindings(&pipeline.layout, bindings)?;
                self.bind_table(&pipeline.layout, calls);
                match groups {
                    // SAFETY: recording, with the pipeline and all its descriptors bound.
                    Groups::Direct(it) => unsafe {
                        device.cmd_dispatch(commands, it.x, it.y, it.z)
                    },
                    Groups::Indirect { buffer, offset } => {
                        let buffer = self.resources.buffers.get(buffer.0)?.raw();
                        // SAFETY: the same, and a plan's arguments are in bounds.
                        unsafe { device.cmd_dispatch_indirect(commands, buffer, offset) };
                    }
                }
                calls.dispatches += 1;
            }
            Work::Render { colors, depth, draws } => {
                self.render(colors, depth, draws.of(&self.plan.draws), calls)?;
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
        colors: ColorTargets<Attachment>,
        depth: Option<Attachment>,
        draws: &[Draw],
        calls: &mut Calls,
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
        let colors = colors.iter().map(|target| attach(target, Access::ColorTarget));
        let colors: ArrayVec<_, MAX_COLOR_TARGETS> = colors.collect::<Result<_>>()?;
        let depth = depth.map(|target| attach(target, Access::DepthTarget)).transpose()?;
        let mut rendering = vk::RenderingInfo::default()
            .render_area(convert::rectangle(UVec2::ZERO, size))
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = &depth {
            rendering = rendering.depth_attachment(depth);
        }
        // SAFETY: recording, and a pass's targets have one size.
        unsafe { device.cmd_begin_rendering(commands, &rendering) };
        self.draws(draws, calls)?;
        // SAFETY: recording, inside the render pass.
        unsafe { device.cmd_end_rendering(commands) };
        Ok(())
    }
}
