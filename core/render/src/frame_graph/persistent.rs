//! Images and buffers that are kept from frame to frame, and made again when their size changes.

use std::ptr;

use bytemuck::NoUninit;
use claykiln_plan::{
    BufferDescription, BufferId, Format, ImageDescription, ImageId, ImageUse, Resource, SlotKind,
    TexelKind,
};
use glam::UVec2;

use super::{FrameGraph, transient::MAX_IDLE_FRAMES};
use crate::error::RenderError;

/// The key to one resource that outlives frames. It must be a `static`: its address is what counts, and its
/// name is for people.
pub struct Persistent {
    /// What reports and debuggers call it.
    pub name: &'static str,
}

impl Persistent {
    /// A key of this name.
    pub const fn named(name: &'static str) -> Self {
        Self { name }
    }
}

/// Two images that take turns, so that a frame can read what the one before it wrote.
#[derive(Clone, Copy)]
pub struct History {
    /// What the last turn wrote, unless it `is_new`.
    pub earlier: ImageId,
    /// Whether this is the first turn at this size, so that `earlier` is undefined.
    pub is_new: bool,
    /// For this frame to write.
    pub next: ImageId,
}

/// How a buffer follows the room that is asked of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizing {
    /// It has just that.
    Exact,
    /// It has up to twice that, so that it is seldom made again.
    Roomy,
    /// It never shrinks, and a pass copies what it held when it grows.
    Growing,
}

impl Sizing {
    pub(super) fn next(self, held: u64, needed: u64) -> u64 {
        match self {
            Self::Roomy | Self::Growing if needed > held => needed.max(held + held / 4),
            Self::Roomy if needed >= held / 2 => held,
            Self::Growing => held,
            Self::Exact | Self::Roomy => needed,
        }
    }
}

#[derive(Default)]
pub(super) struct Persistents {
    buffers: Vec<(&'static Persistent, BufferId, u64)>,
    images: Vec<(&'static Persistent, ImageId, ImageDescription)>,
    /// The history images, each with the frame that last used it.
    last_uses: Vec<(&'static Persistent, u64)>,
    /// Those that are written are one for each slot's name: WebGPU refuses one image as two outputs of a pass.
    stand_ins: Vec<((SlotKind, &'static str), Resource)>,
}

impl Persistents {
    pub fn is_stand_in(&self, resource: Resource) -> bool {
        self.stand_ins.iter().any(|it| it.1 == resource)
    }
}

impl FrameGraph {
    /// The image of this key. It keeps what it holds while it stays the same size, and frames go on using it.
    pub fn history_image(
        &mut self,
        key: &'static Persistent,
        format: Format,
        size: UVec2,
        usage: ImageUse,
    ) -> ImageId {
        let description = ImageDescription::flat(key.name, format, size, usage);
        let last_uses = &mut self.persistents.last_uses;
        match last_uses.iter_mut().find(|it| ptr::eq(it.0, key)) {
            Some((_, frame)) => *frame = self.frames,
            None => last_uses.push((key, self.frames)),
        }
        // One that is too large fails the frame in the same way.
        self.persistent_image(key, description).unwrap_or_else(|_| self.transient(description))
    }

    /// The pair of these keys, as they stand on this `turn`.
    pub fn history(
        &mut self,
        keys: &'static [Persistent; 2],
        format: Format,
        size: UVec2,
        turn: u32,
    ) -> History {
        let made_before = self.plan.images.len();
        let [next, earlier] = [turn, turn + 1]
            .map(|it| &keys[it as usize % 2])
            .map(|key| self.history_image(key, format, size, ImageUse::Storage));
        History { earlier, next, is_new: self.plan.images.len() > made_before }
    }

    /// The buffer of this key, with room for `count` of `T` and at least one.
    pub fn history_buffer<T>(
        &mut self,
        key: &'static Persistent,
        count: u64,
        sizing: Sizing,
    ) -> BufferId {
        self.persistent_buffer::<T>(key, count, sizing)
            .unwrap_or_else(|_| self.transient_buffer::<T>(key.name, count, sizing))
    }

    /// The buffer of this key, which holds just `items` when the plan starts.
    pub fn upload_buffer<T: NoUninit>(
        &mut self,
        key: &'static Persistent,
        items: &[T],
    ) -> BufferId {
        let buffer = self.history_buffer::<T>(key, items.len() as u64, Sizing::Exact);
        if self.failure.is_none() {
            self.write(buffer, 0, items);
        }
        buffer
    }

    /// Like [`Self::history_buffer`], outside a frame.
    pub fn persistent_buffer<T>(
        &mut self,
        key: &'static Persistent,
        count: u64,
        sizing: Sizing,
    ) -> Result<BufferId, RenderError> {
        let (needed, item, limit) =
            (self.bytes_of::<T>(key.name, count)?, size_of::<T>() as u64, self.max_buffer_bytes());
        let place = self.persistents.buffers.iter().position(|it| ptr::eq(it.0, key));
        let kept = place.map(|place| self.persistents.buffers[place]);
        let bytes =
            kept.map_or(needed, |(.., held)| sizing.next(held, needed).min(limit) / item * item);
        if let Some((_, id, _)) = kept.filter(|&(.., held)| held == bytes) {
            return Ok(id);
        }
        let id = self.create_buffer(BufferDescription { name: key.name, bytes });
        if let Some((_, old, held)) = place.map(|place| self.persistents.buffers.swap_remove(place))
        {
            self.plan.retired.push(old.into());
            if sizing == Sizing::Growing {
                self.copy("grow", old, (id, 0), held);
            }
        }
        self.persistents.buffers.push((key, id, bytes));
        Ok(id)
    }

    /// Like [`Self::history_image`], outside a frame and for any image.
    pub fn persistent_image(
        &mut self,
        key: &'static Persistent,
        description: ImageDescription,
    ) -> Result<ImageId, RenderError> {
        let place = self.persistents.images.iter().position(|it| ptr::eq(it.0, key));
        if let Some((_, id, _)) =
            place.map(|place| self.persistents.images[place]).filter(|it| it.2 == description)
        {
            return Ok(id);
        }
        let id = self.owned_image(description)?;
        self.plan.retired.extend(
            place.map(|place| Resource::from(self.persistents.images.swap_remove(place).1)),
        );
        self.persistents.images.push((key, id, description));
        Ok(id)
    }

    /// A new image, which the caller retires.
    pub fn owned_image(&mut self, description: ImageDescription) -> Result<ImageId, RenderError> {
        self.check_side(&description).map(|()| self.create_image(description))
    }

    /// The images that this frame can use: its transient ones, the newest first, and then those with keys.
    pub fn images(&self) -> impl Iterator<Item = (ImageId, ImageDescription)> {
        self.transients.images().chain(self.persistents.images.iter().map(|&(_, id, it)| (id, it)))
    }

    /// The size of one of those.
    pub fn size_of(&self, image: ImageId) -> UVec2 {
        self.images().find(|it| it.0 == image).map_or(UVec2::ONE, |it| it.1.size)
    }

    /// What people call a resource of this frame.
    pub fn name_of(&self, resource: Resource) -> Option<&'static str> {
        let buffers =
            self.persistents.buffers.iter().map(|&(key, id, _)| (key, Resource::from(id)));
        let images = self.persistents.images.iter().map(|&(key, id, _)| (key, Resource::from(id)));
        let persistent = buffers.chain(images).find(|it| it.1 == resource).map(|it| it.0.name);
        persistent.or(self.transients.get(resource).map(|it| it.description.name()))
    }

    /// Frees the history of effects and labels that are off.
    pub(super) fn free_idle_history(&mut self) {
        let Persistents { images, last_uses, .. } = &mut self.persistents;
        for (key, _) in last_uses.extract_if(.., |it| self.frames - it.1 > MAX_IDLE_FRAMES) {
            let idle = images.extract_if(.., |it| ptr::eq(it.0, key));
            self.plan.retired.extend(idle.map(|it| Resource::from(it.1)));
        }
    }

    /// For a slot that has to be given something, though its shader will not look.
    pub(super) fn stand_in(&mut self, slot: &'static str, kind: SlotKind) -> Resource {
        /// More than any record that a shader's buffer must have room for.
        const BUFFER: BufferDescription = BufferDescription { name: "stand-in", bytes: 256 };
        let key = (kind, if kind.is_written() { slot } else { "" });
        if let Some(&(_, resource)) = self.persistents.stand_ins.iter().find(|it| it.0 == key) {
            return resource;
        }
        let image = match kind {
            SlotKind::StorageImage(format) => Some((format, ImageUse::Storage)),
            SlotKind::Texture { texel: TexelKind::Float, .. } => {
                Some((Format::Rgba16Float, ImageUse::Storage))
            }
            SlotKind::Texture { texel: TexelKind::Uint, .. } => {
                Some((Format::R32Uint, ImageUse::Storage))
            }
            SlotKind::Texture { texel: TexelKind::Depth, .. } => {
                Some((Format::Depth32Float, ImageUse::Target))
            }
            SlotKind::Buffer { .. } | SlotKind::Constants | SlotKind::Sampler => None,
        };
        let resource = match image {
            Some((format, usage)) => self
                .create_image(ImageDescription::flat(BUFFER.name, format, UVec2::ONE, usage))
                .into(),
            None => self.create_buffer(BUFFER).into(),
        };
        self.persistents.stand_ins.push((key, resource));
        resource
    }

    pub(super) fn create_image(&mut self, description: ImageDescription) -> ImageId {
        let id = self.ids.image();
        self.plan.images.push((id, description));
        id
    }

    pub(super) fn create_buffer(&mut self, description: BufferDescription) -> BufferId {
        let id = self.ids.buffer();
        self.plan.buffers.push((id, description));
        id
    }

    /// Shaders count words in 32 bits.
    pub(super) fn max_buffer_bytes(&self) -> u64 {
        self.limits.buffer_bytes.min(u32::MAX.into())
    }

    pub(super) fn bytes_of<T>(&self, name: &'static str, count: u64) -> Result<u64, RenderError> {
        let bytes = count.max(1) * size_of::<T>() as u64;
        RenderError::check_limit(name, "bytes", bytes, self.max_buffer_bytes()).map(|()| bytes)
    }

    pub(super) fn check_side(&self, image: &ImageDescription) -> Result<(), RenderError> {
        RenderError::check_limit(
            image.name,
            "texels a side",
            image.size.max_element().into(),
            self.limits.image_side.into(),
        )
    }
}
