//! Records the copy of a plan's picture to the window's image.

use ash::vk;
use claykiln_core::glam::UVec2;
use claykiln_core::plan::{Access, Format, ImageId};

use super::Recorder;
use crate::convert;
use crate::error::Result;
use crate::present::{STAGE, Target};

impl Recorder<'_> {
    /// Stretches `picture` over `target`. The planner never sees the window's image, which has the
    /// same two transitions each time.
    pub(super) fn present(&mut self, picture: ImageId, target: Target) -> Result<()> {
        self.planner.transfers(picture.into(), Access::TransferRead);
        self.start_step()?;

        let picture = self.resources.images.get(picture.0)?;
        let size = picture.description.size;
        let from = convert::layout(picture.description.usage, Access::TransferRead);
        let to = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        // The semaphores are waited for and signalled in this stage too, which links them up.
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(STAGE)
            .dst_stage_mask(STAGE)
            .image(target.image)
            .subresource_range(convert::whole_image(Format::Rgba8Unorm));
        let before = [barrier.dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE).new_layout(to)];
        let after = [barrier
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .old_layout(to)
            .new_layout(vk::ImageLayout::PRESENT_SRC_KHR)];
        let [before, after] = [&before, &after]
            .map(|barrier| vk::DependencyInfo::default().image_memory_barriers(barrier));

        let layer = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let all = [vk::ImageBlit::default()
            .src_subresource(layer)
            .src_offsets(corners(size))
            .dst_subresource(layer)
            .dst_offsets(corners(target.size))];
        let filter = if size == target.size { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let (device, commands) = (self.device, self.frame.commands);
        // SAFETY: recording, outside a render pass. The target is on loan to this plan, and every
        // device can blit between 8-bit RGBA and BGRA.
        unsafe {
            device.cmd_pipeline_barrier2(commands, &before);
            device.cmd_blit_image(commands, picture.raw(), from, target.image, to, &all, filter);
            device.cmd_pipeline_barrier2(commands, &after);
        }
        Ok(())
    }
}

fn corners(size: UVec2) -> [vk::Offset3D; 2] {
    [vk::Offset3D::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }]
}
