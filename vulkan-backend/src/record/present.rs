//! Records the copy of a plan's picture to an image that is not the backend's.

use ash::vk;
use claykiln_plan::{Access, Format, ImageId, glam::UVec2};

use super::Recorder;
use crate::{convert, error::Result};

const WRITTEN: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// An image that the planner never sees. What it held is dropped.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub(crate) image: vk::Image,
    pub(crate) size: UVec2,
    /// What it is left in.
    pub(crate) layout: vk::ImageLayout,
    /// Where it is used before and after.
    pub(crate) stage: vk::PipelineStageFlags2,
    /// Whether it is given linear values, which an sRGB format encodes again, or the picture's own.
    pub(crate) holds_linear: bool,
}

impl Recorder<'_> {
    /// Stretches `picture` over `target`.
    pub(super) fn present(&mut self, picture: ImageId, target: Destination) -> Result<()> {
        self.planner.transfers(picture.into(), Access::TransferRead);
        self.start_step()?;

        let (device, commands) = (self.device, self.frame.commands);
        let picture = self.resources.images.get(picture.0)?;
        let (size, usage) = (picture.description.size, picture.description.usage);
        let (mut source, mut from) = (picture.raw(), convert::layout(usage, Access::TransferRead));
        let layer = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        if let Some(decoder) = self.frame.decoder.as_ref().filter(|_| target.holds_linear) {
            let (image, layout) = (decoder.raw(), vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
            let all = vk::ImageCopy::default().src_subresource(layer).dst_subresource(layer);
            let all = [all.extent(convert::extent(size).into())];
            // SAFETY: recording, outside a render pass. The two have the same size and texels.
            let copy =
                || unsafe { device.cmd_copy_image(commands, source, from, image, WRITTEN, &all) };
            self.overwrite(Destination { image, layout, ..target }, copy);
            (source, from) = (image, layout);
        }

        let all = [vk::ImageBlit::default()
            .src_subresource(layer)
            .src_offsets(corners(size))
            .dst_subresource(layer)
            .dst_offsets(corners(target.size))];
        let filter = if size == target.size { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        // SAFETY: recording, outside a render pass. The target is on loan to this plan, in a format
        // that every device can blit to.
        self.overwrite(target, || unsafe {
            device.cmd_blit_image(commands, source, from, target.image, WRITTEN, &all, filter);
        });
        Ok(())
    }

    /// Puts the transfer that `record` makes between the transitions of its target.
    fn overwrite(&self, target: Destination, record: impl FnOnce()) {
        let first = vk::ImageSubresourceRange {
            level_count: 1,
            layer_count: 1,
            ..convert::whole_image(Format::Rgba8Unorm)
        };
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(target.stage)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(target.stage)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .image(target.image)
            .subresource_range(first);
        let place = |barrier| {
            let barriers = [barrier];
            let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
            // SAFETY: recording, outside a render pass.
            unsafe { self.device.cmd_pipeline_barrier2(self.frame.commands, &dependency) };
        };
        place(barrier.new_layout(WRITTEN));
        record();
        place(barrier.old_layout(WRITTEN).new_layout(target.layout));
    }
}

fn corners(size: UVec2) -> [vk::Offset3D; 2] {
    [vk::Offset3D::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }]
}
