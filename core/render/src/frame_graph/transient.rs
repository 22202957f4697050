//! Images and buffers that live for part of a frame, and the pool of device memory that they share.
//!
//! Until its frame ends, one is known by a virtual id. Then each takes a resource from the pool that has its
//! format and size and that nothing holds during its life. Taken in the order in which lives begin, that uses
//! as few as can be.

use claykiln_plan::{
    BufferDescription, BufferId, Format, ImageDescription, ImageId, ImageUse, Resource,
};
use glam::UVec2;

use super::{FrameGraph, Sizing};

/// Marks a virtual id. The rest of it counts the frame's transient resources.
const VIRTUAL: u32 = 1 << 31;
/// The pool frees what no frame has used for this many: an effect that is off, but not one that is off for
/// a moment.
pub(super) const MAX_IDLE_FRAMES: u64 = 256;

#[derive(Clone, Copy)]
pub(super) enum Description {
    Image(ImageDescription),
    Buffer(BufferDescription, Sizing),
}

impl Description {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Image(image) => image.name,
            Self::Buffer(buffer, _) => buffer.name,
        }
    }

    fn serves(&self, wanted: &Self) -> bool {
        match (*self, *wanted) {
            (Self::Image(held), Self::Image(wanted)) => {
                ImageDescription { name: held.name, ..wanted } == held
            }
            (Self::Buffer(held, Sizing::Exact), Self::Buffer(wanted, Sizing::Exact)) => {
                held.bytes == wanted.bytes
            }
            (Self::Buffer(held, _), Self::Buffer(wanted, sizing)) => {
                held.name == wanted.name && sizing.next(held.bytes, wanted.bytes) == held.bytes
            }
            _ => false,
        }
    }
}

/// The first and last passes that use a resource.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    pub first: usize,
    last: usize,
}

impl Lifetime {
    pub fn at(pass: usize) -> Self {
        Self { first: pass, last: pass }
    }
}

pub(super) struct Transient {
    pub description: Description,
    /// `None` while no kept pass is known to use it.
    pub lifetime: Option<Lifetime>,
    backing: Option<Resource>,
}

/// A resource on the device.
struct Pooled {
    resource: Resource,
    /// With the name of the one that it was made for.
    description: Description,
    /// The frame that last used it, and the last pass of that frame to do so.
    held_until: (u64, usize),
}

#[derive(Default)]
pub(super) struct Transients {
    declared: Vec<Transient>,
    by_birth: Vec<usize>,
    pool: Vec<Pooled>,
}

impl Transients {
    pub fn get(&self, resource: Resource) -> Option<&Transient> {
        self.declared.get(index_of(resource)?)
    }

    pub fn get_mut(&mut self, resource: Resource) -> Option<&mut Transient> {
        self.declared.get_mut(index_of(resource)?)
    }

    /// The frame's images, the newest first.
    pub fn images(&self) -> impl Iterator<Item = (ImageId, ImageDescription)> {
        self.declared.iter().enumerate().rev().filter_map(|(index, it)| match it.description {
            Description::Image(image) => Some((ImageId(VIRTUAL | index as u32), image)),
            Description::Buffer(..) => None,
        })
    }

    pub fn forget_frame(&mut self) {
        self.declared.clear();
    }

    fn declare(&mut self, description: Description) -> u32 {
        self.declared.push(Transient { description, lifetime: None, backing: None });
        VIRTUAL | (self.declared.len() as u32 - 1)
    }
}

fn index_of(resource: Resource) -> Option<usize> {
    let (Resource::Buffer(BufferId(id)) | Resource::Image(ImageId(id))) = resource;
    id.checked_sub(VIRTUAL).map(|index| index as usize)
}

impl FrameGraph {
    /// An image for this frame.
    pub fn transient(&mut self, image: ImageDescription) -> ImageId {
        self.check(self.check_side(&image));
        ImageId(self.transients.declare(Description::Image(image)))
    }

    /// One that compute shaders write.
    pub fn storage_image(&mut self, name: &'static str, format: Format, size: UVec2) -> ImageId {
        self.transient(ImageDescription::flat(name, format, size, ImageUse::Storage))
    }

    /// One that render passes write.
    pub fn target_image(&mut self, name: &'static str, format: Format, size: UVec2) -> ImageId {
        self.transient(ImageDescription::flat(name, format, size, ImageUse::Target))
    }

    /// A buffer for this frame, with room for `count` of `T` and at least one.
    pub fn transient_buffer<T>(
        &mut self,
        name: &'static str,
        count: u64,
        sizing: Sizing,
    ) -> BufferId {
        let bytes = self.check(self.bytes_of::<T>(name, count)).unwrap_or_default();
        BufferId(
            self.transients.declare(Description::Buffer(BufferDescription { name, bytes }, sizing)),
        )
    }

    /// Gives each transient resource that a pass uses one from the pool, and puts that one's id in the plan.
    pub(super) fn allocate_transients(&mut self) {
        let mut by_birth = std::mem::take(&mut self.transients.by_birth);
        by_birth.clear();
        let declared = &self.transients.declared;
        by_birth.extend((0..declared.len()).filter(|&index| declared[index].lifetime.is_some()));
        by_birth
            .sort_unstable_by_key(|&index| (declared[index].lifetime.map(|it| it.first), index));
        for &index in &by_birth {
            let Transient { description, lifetime, .. } = self.transients.declared[index];
            self.transients.declared[index].backing =
                lifetime.map(|it| self.take_from_pool(description, it));
        }
        self.transients.by_birth = by_birth;

        let Self { plan, transients, start, frames, .. } = self;
        let backing =
            |resource| transients.get(resource).and_then(|it| it.backing).unwrap_or(resource);
        plan.replace_resources(
            [start.passes, start.bindings, start.draws, start.readbacks],
            backing,
        );

        // What was made for a name that has now taken something else has been outgrown, unless
        // frames of two sizes take turns.
        let Transients { declared, pool, .. } = transients;
        let is_outgrown =
            |name| declared.iter().any(|it| it.backing.is_some() && it.description.name() == name);
        let is_spent = |it: &mut Pooled| {
            let idle_frames = *frames - it.held_until.0;
            idle_frames > MAX_IDLE_FRAMES
                || (idle_frames > 1
                    && is_outgrown(it.description.name())
                    && !declared.iter().any(|wanted| it.description.serves(&wanted.description)))
        };
        plan.retired.extend(pool.extract_if(.., is_spent).map(|it| it.resource));
        declared.clear();
    }

    fn take_from_pool(
        &mut self,
        wanted: Description,
        Lifetime { first, last }: Lifetime,
    ) -> Resource {
        let (pool, now) = (&mut self.transients.pool, self.frames);
        let free = pool
            .iter_mut()
            .filter(|it| it.held_until < (now, first) && it.description.serves(&wanted));
        // Its own if it can, so that a debugger's names mislead as little as may be.
        if let Some(found) = free.min_by_key(|it| it.description.name() != wanted.name()) {
            found.held_until = (now, last);
            return found.resource;
        }
        let (resource, description) = match wanted {
            Description::Image(image) => (self.create_image(image).into(), wanted),
            Description::Buffer(BufferDescription { name, bytes }, sizing) => {
                let held = pool.iter().find_map(|it| match it.description {
                    Description::Buffer(held, _) if held.name == name => Some(held.bytes),
                    _ => None,
                });
                let roomy = held
                    .map_or(bytes, |held| sizing.next(held, bytes))
                    .min(self.max_buffer_bytes());
                let buffer = BufferDescription { name, bytes: bytes.max(roomy / 16 * 16) };
                (self.create_buffer(buffer).into(), Description::Buffer(buffer, sizing))
            }
        };
        self.transients.pool.push(Pooled { resource, description, held_until: (now, last) });
        resource
    }
}
