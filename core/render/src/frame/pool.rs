//! Buffers and images that are kept from plan to plan, and made again when their size changes.

use std::collections::HashMap;

use claykiln_plan::{
    BufferDescription, BufferId, Format, ImageDescription, ImageId, ImageShape, ImageUse, Resource,
    Work,
};
use glam::UVec2;

use super::FrameBuilder;
use crate::renderer::RenderError;

/// How a buffer follows the room that is asked of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sizing {
    /// It has just that.
    Exact,
    /// It has up to twice that, so that it is seldom made again.
    Roomy,
    /// It never shrinks, and a pass copies what it held when it grows.
    Growing,
}

impl Sizing {
    fn next(self, held: u64, needed: u64) -> u64 {
        match self {
            Self::Roomy | Self::Growing if needed > held => needed.max(held + held / 4),
            Self::Roomy if needed >= held / 2 => held,
            Self::Growing => held,
            Self::Exact | Self::Roomy => needed,
        }
    }
}

/// Small numbers, each of which is given again once it is free.
#[derive(Default)]
struct Ids {
    next: u32,
    free: Vec<u32>,
}

impl Ids {
    fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.next += 1;
            self.next - 1
        })
    }
}

#[derive(Default)]
pub(super) struct Pool {
    buffers: HashMap<&'static str, (BufferId, BufferDescription)>,
    images: HashMap<&'static str, (ImageId, ImageDescription)>,
    buffer_ids: Ids,
    image_ids: Ids,
}

impl Pool {
    pub fn recycle(&mut self, retired: impl Iterator<Item = Resource>) {
        for resource in retired {
            match resource {
                Resource::Buffer(BufferId(id)) => self.buffer_ids.free.push(id),
                Resource::Image(ImageId(id)) => self.image_ids.free.push(id),
            }
        }
    }
}

impl FrameBuilder {
    /// The buffer of this name, with room for `count` of `T` and at least one, supplied to slots of
    /// the same name. It keeps what it holds while its size stays the same.
    pub fn buffer<T>(&mut self, name: &'static str, count: u64) -> Result<BufferId, RenderError> {
        self.sized_buffer::<T>(name, count, Sizing::Exact)
    }

    /// The same, for a count that may change a little with every frame.
    pub fn sized_buffer<T>(
        &mut self,
        name: &'static str,
        count: u64,
        sizing: Sizing,
    ) -> Result<BufferId, RenderError> {
        let item = size_of::<T>() as u64;
        // Shaders count words in 32 bits.
        let (needed, limit) = (count.max(1) * item, self.limits.buffer_bytes.min(u32::MAX.into()));
        RenderError::check_limit(name, "bytes", needed, limit)?;
        let kept = self.pool.buffers.get(name).map(|&(id, kept)| (id, kept.bytes));
        let bytes =
            kept.map_or(needed, |(_, held)| sizing.next(held, needed).min(limit) / item * item);
        let id = match kept {
            Some((id, held)) if held == bytes => id,
            _ => {
                let id = BufferId(self.pool.buffer_ids.take());
                self.plan.buffers.push((id, BufferDescription { name, bytes }));
                self.pool.buffers.insert(name, (id, BufferDescription { name, bytes }));
                self.plan.retired.extend(kept.map(|(id, _)| Resource::from(id)));
                if let (Sizing::Growing, Some((source, bytes))) = (sizing, kept) {
                    self.add_pass("grow", Work::Copy { source, target: id, bytes });
                }
                id
            }
        };
        self.supply(name, id);
        Ok(id)
    }

    /// The image of this description's name, kept and supplied as a buffer is.
    pub fn image(&mut self, description: ImageDescription) -> Result<ImageId, RenderError> {
        let id = match self.pool.images.get(description.name) {
            Some(&(id, kept)) if kept == description => id,
            _ => {
                let id = self.unnamed_image(description)?;
                let replaced = self.pool.images.insert(description.name, (id, description));
                self.plan.retired.extend(replaced.map(|(id, _)| Resource::from(id)));
                id
            }
        };
        self.supply(description.name, id);
        Ok(id)
    }

    /// An image that compute shaders write.
    pub fn storage_image(
        &mut self,
        name: &'static str,
        format: Format,
        size: UVec2,
    ) -> Result<ImageId, RenderError> {
        self.drawn_image(name, format, size, ImageUse::Storage)
    }

    /// An image that render passes write.
    pub fn target_image(
        &mut self,
        name: &'static str,
        format: Format,
        size: UVec2,
    ) -> Result<ImageId, RenderError> {
        self.drawn_image(name, format, size, ImageUse::Target)
    }

    /// An image that passes write.
    pub fn drawn_image(
        &mut self,
        name: &'static str,
        format: Format,
        size: UVec2,
        usage: ImageUse,
    ) -> Result<ImageId, RenderError> {
        self.image(ImageDescription {
            name,
            format,
            size,
            levels: 1,
            shape: ImageShape::Flat,
            usage,
        })
    }

    pub fn image_named(&self, name: &str) -> Option<(ImageId, ImageDescription)> {
        self.pool.images.get(name).copied()
    }

    pub fn name_of(&self, resource: Resource) -> Option<&'static str> {
        let buffers = self.pool.buffers.iter().map(|(&name, &(id, _))| (name, Resource::from(id)));
        let images = self.pool.images.iter().map(|(&name, &(id, _))| (name, Resource::from(id)));
        buffers.chain(images).find(|&(_, other)| other == resource).map(|(name, _)| name)
    }

    /// A new image, which the caller retires.
    pub fn unnamed_image(&mut self, description: ImageDescription) -> Result<ImageId, RenderError> {
        let side = description.size.max_element().into();
        RenderError::check_limit(
            description.name,
            "texels a side",
            side,
            self.limits.image_side.into(),
        )?;
        let id = ImageId(self.pool.image_ids.take());
        self.plan.images.push((id, description));
        Ok(id)
    }
}
