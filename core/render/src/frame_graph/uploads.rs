//! Sends bytes to the device. A large scene goes in many plans, so little of it is held twice.

use bytemuck::NoUninit;
use claykiln_plan::{BufferId, ImageId, ImageRegion, Upload, UploadTarget};
use claykiln_scene::texture::{BLOCK_SIDE, Block};

use super::{FrameGraph, append};
use crate::error::RenderError;

const UPLOAD_ALIGNMENT: usize = 16;
/// A loading plan is sent once it holds this much.
const PLAN_BYTES: usize = 8 << 20;

impl FrameGraph {
    /// Writes `items` from byte `offset` on. A write that follows on from the last one joins it.
    pub fn write<T: NoUninit>(&mut self, buffer: BufferId, offset: u64, items: &[T]) {
        let (plan, bytes) = (&mut self.plan, bytemuck::cast_slice(items));
        match plan.uploads.last_mut() {
            _ if bytes.is_empty() => {}
            Some(Upload { target: UploadTarget::Buffer(last, start), bytes: span })
                if *last == buffer && *start + span.len as u64 == offset =>
            {
                plan.upload_bytes.extend_from_slice(bytes);
                span.len += bytes.len();
            }
            _ => self.upload(UploadTarget::Buffer(buffer, offset), bytes),
        }
    }

    /// Writes `texels` to a part of an image.
    pub fn write_image<T: NoUninit>(&mut self, image: ImageId, region: ImageRegion, texels: &[T]) {
        self.upload(UploadTarget::Image(image, region), bytemuck::cast_slice(texels));
    }

    fn upload(&mut self, target: UploadTarget, bytes: &[u8]) {
        let bytes = append(&mut self.plan.upload_bytes, bytes, UPLOAD_ALIGNMENT);
        self.plan.uploads.push(Upload { target, bytes });
    }
}

/// Writes to the device, and sends each plan on as it fills.
pub(crate) struct Loader<'a> {
    pub frame: &'a mut FrameGraph,
    /// Submits the plan and starts the next.
    pub send: &'a mut dyn FnMut(&mut FrameGraph) -> Result<(), RenderError>,
}

impl Loader<'_> {
    pub fn write<T: NoUninit>(
        &mut self,
        buffer: BufferId,
        offset: u64,
        items: &[T],
    ) -> Result<(), RenderError> {
        let pieces = bytemuck::cast_slice::<_, u8>(items).chunks(PLAN_BYTES);
        for (start, piece) in (offset..).step_by(PLAN_BYTES).zip(pieces) {
            self.frame.write(buffer, start, piece);
            self.send_if_full()?;
        }
        Ok(())
    }

    pub fn write_image<T: NoUninit>(
        &mut self,
        image: ImageId,
        region: ImageRegion,
        texels: &[T],
    ) -> Result<(), RenderError> {
        self.write_rows(image, region, texels, 1)
    }

    pub fn write_blocks(
        &mut self,
        image: ImageId,
        region: ImageRegion,
        blocks: &[Block],
    ) -> Result<(), RenderError> {
        self.write_rows(image, region, blocks, BLOCK_SIDE)
    }

    /// Each item is a square of `side` texels, which the region's far edges may cut.
    fn write_rows<T: NoUninit>(
        &mut self,
        image: ImageId,
        mut region: ImageRegion,
        items: &[T],
        side: u32,
    ) -> Result<(), RenderError> {
        let (width, bottom) =
            (region.size.x.div_ceil(side) as usize, region.origin.y + region.size.y);
        for rows in items.chunks(PLAN_BYTES / size_of::<T>() / width * width) {
            region.size.y = ((rows.len() / width) as u32 * side).min(bottom - region.origin.y);
            self.frame.write_image(image, region, rows);
            region.origin.y += region.size.y;
            self.send_if_full()?;
        }
        Ok(())
    }

    fn send_if_full(&mut self) -> Result<(), RenderError> {
        if self.frame.plan.upload_bytes.len() < PLAN_BYTES {
            Ok(())
        } else {
            (self.send)(self.frame)
        }
    }

    /// Sends what is left, and gives back the memory that loading took.
    pub fn finish(self) -> Result<(), RenderError> {
        (self.send)(self.frame)?;
        self.frame.plan.upload_bytes = Vec::new();
        self.frame.plan.uploads = Vec::new();
        Ok(())
    }
}
