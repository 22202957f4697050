//! Writes plans: passes that bind by name, over resources that are kept by name.
//!
//! A shader's slot takes whatever has the slot's name, unless the pass gives it something else. So a
//! pass names only what is its own. Every list here is reused, so a steady frame that only Clay
//! draws allocates nothing.

mod pipelines;
mod pool;
mod recipe;
mod uploads;

use std::collections::HashMap;

use bytemuck::NoUninit;
use claykiln_plan::{
    Bound, BufferId, CONSTANTS_ALIGNMENT, FramePlan, ImageId, Pass, Readback, Resource,
    SamplerDescription, Span, Work, backend::Limits,
};
use pipelines::Pipelines;
use pool::Pool;

pub(crate) use pool::Sizing;
pub(crate) use recipe::MOST_GROUPS;
pub(crate) use uploads::Loader;

/// What a slot can be given.
#[derive(Clone, Copy)]
pub(crate) enum Supply {
    Resource(Resource),
    Other(Bound),
}

impl From<BufferId> for Supply {
    fn from(buffer: BufferId) -> Self {
        Self::Resource(buffer.into())
    }
}

impl From<ImageId> for Supply {
    fn from(image: ImageId) -> Self {
        Self::Resource(image.into())
    }
}

impl From<SamplerDescription> for Supply {
    fn from(sampler: SamplerDescription) -> Self {
        Self::Other(Bound::Sampler(sampler))
    }
}

/// The plan that is being written, and all that earlier ones left on the device.
pub(crate) struct FrameBuilder {
    pub limits: Limits,
    plan: FramePlan,
    pool: Pool,
    supplies: HashMap<&'static str, Supply>,
    pipelines: Pipelines,
}

impl FrameBuilder {
    pub fn new(limits: Limits) -> Self {
        let (plan, pool, supplies, pipelines) = Default::default();
        let mut frame = Self { limits, plan, pool, supplies, pipelines };
        frame.supply("ring", Supply::Other(Bound::Ring));
        frame
    }

    /// The plan so far.
    pub fn plan(&mut self) -> &mut FramePlan {
        &mut self.plan
    }

    pub fn planned(&self) -> &FramePlan {
        &self.plan
    }

    /// Starts the next plan, once a backend has taken this one.
    pub fn advance(&mut self) {
        self.drop_work();
        let plan = &mut self.plan;
        self.pool.recycle(plan.retired.drain(..));
        plan.pipelines.clear();
        plan.later_pipelines.clear();
        plan.buffers.clear();
        plan.images.clear();
        plan.uploads.clear();
        plan.upload_bytes.clear();
        plan.table_writes.clear();
        plan.number += 1;
    }

    /// Forgets the passes of a frame that could not be finished. What it made or wrote stays.
    pub fn drop_work(&mut self) {
        let plan = &mut self.plan;
        plan.constants.clear();
        plan.passes.clear();
        plan.bindings.clear();
        plan.draws.clear();
        plan.readbacks.clear();
        (plan.present, plan.timed) = (None, false);
    }

    /// Gives `supply` to each slot of this name, from here on.
    pub fn supply(&mut self, name: &'static str, supply: impl Into<Supply>) {
        self.supplies.insert(name, supply.into());
    }

    /// Gives `value` to each uniform of this name, from here to the end of the plan.
    pub fn constants(&mut self, name: &'static str, value: &impl NoUninit) {
        let block = self.block(value);
        self.supply(name, block);
    }

    /// Puts `value` in the ring, for uniforms that are given it.
    pub fn block(&mut self, value: &impl NoUninit) -> Supply {
        let bytes = bytemuck::bytes_of(value);
        Supply::Other(Bound::Constants(append(
            &mut self.plan.constants,
            bytes,
            CONSTANTS_ALIGNMENT,
        )))
    }

    /// Adds `items` to the ring, and gives their bytes.
    pub fn put_in_ring<T: NoUninit>(&mut self, items: &[T]) -> Span {
        append(&mut self.plan.constants, bytemuck::cast_slice(items), size_of::<u32>())
    }

    /// The same, for a shader: it gives the word at which they start.
    pub fn list_in_ring<T: NoUninit>(&mut self, items: &[T]) -> u32 {
        (self.put_in_ring(items).start / size_of::<u32>()) as u32
    }

    pub fn clear(&mut self, name: &'static str, target: impl Into<Resource>) {
        self.add_pass(name, Work::Clear { target: target.into() });
    }

    pub fn add_pass(&mut self, name: &'static str, work: Work) {
        self.plan.passes.push(Pass { name, work });
    }

    /// Asks for bytes back, and gives their place among the plan's results.
    pub fn read_back(&mut self, readback: Readback) -> usize {
        self.plan.readbacks.push(readback);
        self.plan.readbacks.len() - 1
    }
}

fn append(list: &mut Vec<u8>, bytes: &[u8], alignment: usize) -> Span {
    let start = list.len().next_multiple_of(alignment);
    list.resize(start, 0);
    list.extend_from_slice(bytes);
    Span { start, len: bytes.len() }
}
