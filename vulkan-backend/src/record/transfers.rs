//! Records the copies from the host before the passes, and to the host after them.

use ash::vk;
use claykiln_plan::{
    Access, ImageRegion, ImageShape, Readback, Resource, TableEntry, Upload, UploadTarget,
    glam::UVec2,
};

use super::Recorder;
use crate::{convert, error::Result, memory::Image};

impl Recorder<'_> {
    /// One barrier readies every target, and each run of uploads to one target is one command.
    pub(super) fn uploads(&mut self) -> Result<()> {
        let plan = self.plan;
        let runs = plan.uploads.chunk_by(|a, b| target(a) == target(b));
        for run in runs.clone() {
            self.planner.uploads(target(&run[0]));
        }
        self.start_step()?;
        for run in runs {
            self.upload_run(run)?;
            self.planner.publish(target(&run[0]));
        }
        for &(image, _) in &plan.images {
            self.planner.publish(image.into());
        }
        for write in &plan.table_writes {
            if let TableEntry::Block { buffer, .. } = write.entry {
                self.planner.enters_table(buffer);
            }
        }
        Ok(())
    }

    fn upload_run(&mut self, run: &[Upload]) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        let (source, base) = self.frame.upload_source(self.plan);
        let (to_buffer, to_image) =
            (&mut self.scratch.buffer_copies, &mut self.scratch.image_copies);
        to_buffer.clear();
        to_image.clear();
        // Vulkan has no empty copy.
        for upload in run.iter().filter(|upload| upload.bytes.len > 0) {
            let (src_offset, size) = (base + upload.bytes.start as u64, upload.bytes.len as u64);
            match upload.target {
                UploadTarget::Buffer(_, dst_offset) => {
                    to_buffer.push(vk::BufferCopy { src_offset, dst_offset, size });
                }
                UploadTarget::Image(id, region) => {
                    to_image.push(image_copy(self.resources.images.get(id.0)?, region, src_offset));
                }
            }
        }
        match target(&run[0]) {
            Resource::Buffer(id) if !to_buffer.is_empty() => {
                let buffer = self.resources.buffers.get(id.0)?;
                // SAFETY: recording, and a plan's uploads are in bounds and apart.
                unsafe { device.cmd_copy_buffer(commands, source, buffer.raw(), to_buffer) };
            }
            Resource::Image(id) if !to_image.is_empty() => {
                let image = self.resources.images.get(id.0)?;
                let layout = convert::layout(image.description.usage, Access::TransferWrite);
                // SAFETY: recording, and a plan's uploads are in bounds and apart.
                unsafe {
                    device.cmd_copy_buffer_to_image(commands, source, image.raw(), layout, to_image)
                };
            }
            _ => {}
        }
        Ok(())
    }

    /// The plan's last step, which also places any barrier that its uploads left pending.
    pub(super) fn readbacks(&mut self) -> Result<()> {
        let Self { device, plan, frame, resources, .. } = *self;
        for readback in &plan.readbacks {
            let source = match *readback {
                Readback::Buffer { buffer, .. } => buffer.into(),
                Readback::Image(image) => image.into(),
            };
            self.planner.transfers(source, Access::TransferRead);
        }
        self.start_step()?;

        let (commands, host) = (frame.commands, frame.readback.raw());
        for (readback, range) in plan.readbacks.iter().zip(&frame.readback_ranges) {
            let dst_offset = range.start as u64;
            match *readback {
                Readback::Buffer { buffer, offset, bytes } => {
                    let buffer = resources.buffers.get(buffer.0)?;
                    let copy = vk::BufferCopy { src_offset: offset, dst_offset, size: bytes };
                    // SAFETY: recording, and the frame has made room.
                    unsafe { device.cmd_copy_buffer(commands, buffer.raw(), host, &[copy]) };
                }
                Readback::Image(image) => {
                    let image = resources.images.get(image.0)?;
                    let size = image.description.size;
                    let all = ImageRegion { level: 0, layer: 0, origin: UVec2::ZERO, size };
                    let copy = [image_copy(image, all, dst_offset)];
                    let layout = convert::layout(image.description.usage, Access::TransferRead);
                    // SAFETY: recording, and the frame has made room.
                    unsafe {
                        device.cmd_copy_image_to_buffer(commands, image.raw(), layout, host, &copy)
                    };
                }
            }
        }
        if !plan.readbacks.is_empty() {
            let to_host = [vk::MemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::COPY)
                .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
                .dst_stage_mask(vk::PipelineStageFlags2::HOST)
                .dst_access_mask(vk::AccessFlags2::HOST_READ)];
            let dependency = vk::DependencyInfo::default().memory_barriers(&to_host);
            // SAFETY: recording, outside a render pass.
            unsafe { device.cmd_pipeline_barrier2(commands, &dependency) };
        }
        Ok(())
    }
}

fn target(upload: &Upload) -> Resource {
    match upload.target {
        UploadTarget::Buffer(buffer, _) => buffer.into(),
        UploadTarget::Image(image, _) => image.into(),
    }
}

/// Between `region` of `image` and rows with no padding from `buffer_offset` on.
fn image_copy(image: &Image, region: ImageRegion, buffer_offset: u64) -> vk::BufferImageCopy {
    let vk::Rect2D { offset, extent } = convert::rectangle(region.origin, region.size);
    let (base_array_layer, z) = match image.description.shape {
        ImageShape::Volume(_) => (0, region.layer as i32),
        _ => (region.layer, 0),
    };
    vk::BufferImageCopy::default()
        .buffer_offset(buffer_offset)
        .image_subresource(vk::ImageSubresourceLayers {
            aspect_mask: convert::aspect(image.description.format),
            mip_level: region.level,
            base_array_layer,
            layer_count: 1,
        })
        .image_offset(vk::Offset3D { x: offset.x, y: offset.y, z })
        .image_extent(extent.into())
}
