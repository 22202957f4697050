//! The frame graph: passes take handles and return them, and a plan comes out.
//!
//! After O'Donnell, "FrameGraph: Extensible Rendering Architecture in Frostbite". A frame's passes are
//! added in order. [`FrameGraph::end_frame`] then drops those that feed nothing, and gives memory to the
//! images and buffers that are left. There are two kinds:
//!
//! - A *transient* one lives from the first pass that uses it to the last. Its contents start undefined,
//!   and others have its memory before and after.
//! - A *persistent* one outlives the frame, as history, a result or the scene does. A `static`
//!   [`Persistent`] is its key, so only the module that owns that can reach it.
//!
//! Every list here is reused, so a steady frame that only Clay draws allocates nothing.

mod pass;
mod pass_culling;
mod pass_names;
mod persistent;
mod pipelines;
#[cfg(test)]
mod tests;
mod transient;
mod uploads;

pub use pass::{Constants, Input, Inputs, MAX_GROUPS, PassBuilder};
pub use persistent::{History, Persistent, Sizing};
pub(crate) use uploads::Loader;

use bytemuck::NoUninit;
use claykiln_plan::{
    BufferId, CONSTANTS_ALIGNMENT, FramePlan, ImageId, Pass, Readback, Resource, Span, Work,
    backend::Limits,
};
use persistent::Persistents;
use pipelines::Pipelines;
use transient::Transients;

use crate::error::RenderError;

/// The plan that is being written, and all that earlier ones left on the device.
pub struct FrameGraph {
    pub(crate) limits: Limits,
    plan: FramePlan,
    /// Where the frame that is being written starts, in a plan that may hold several.
    start: Start,
    frames: u64,
    /// The first thing that the frame asked for and cannot have.
    failure: Option<RenderError>,
    ids: Ids,
    transients: Transients,
    persistents: Persistents,
    pipelines: Pipelines,
}

#[derive(Clone, Copy, Default)]
struct Start {
    passes: usize,
    bindings: usize,
    draws: usize,
    readbacks: usize,
}

impl FrameGraph {
    /// For a device with these limits.
    pub fn new(limits: Limits) -> Self {
        let (plan, start, frames, failure, ids, transients, persistents, pipelines) =
            Default::default();
        Self { limits, plan, start, frames, failure, ids, transients, persistents, pipelines }
    }

    /// The plan so far, to add to.
    pub fn plan(&mut self) -> &mut FramePlan {
        &mut self.plan
    }

    /// The plan so far.
    pub fn planned(&self) -> &FramePlan {
        &self.plan
    }

    /// How many frames have ended.
    pub fn frame_number(&self) -> u64 {
        self.frames
    }

    /// The passes of the frame that is being written.
    pub fn passes(&self) -> &[Pass] {
        &self.plan.passes[self.start.passes..]
    }

    /// Drops the frame's unused passes, names the others apart, and gives memory to its transient resources.
    /// `inspect` sees the frame just before that, while each of them still has an id of its own.
    ///
    /// Another frame may follow in the same plan, unless this one reads back something that it would
    /// write over.
    pub fn end_frame<T>(&mut self, inspect: impl FnOnce(&Self) -> T) -> Result<T, RenderError> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.cull_passes();
        pass_names::make_unique(&mut self.plan.passes[self.start.passes..]);
        let seen = inspect(self);
        self.allocate_transients();
        self.free_idle_history();
        let FramePlan { passes, bindings, draws, readbacks, .. } = &self.plan;
        self.start = Start {
            passes: passes.len(),
            bindings: bindings.len(),
            draws: draws.len(),
            readbacks: readbacks.len(),
        };
        self.frames += 1;
        Ok(seen)
    }

    /// Starts the next plan, once a backend has taken this one.
    pub fn advance(&mut self) {
        self.drop_work();
        let plan = &mut self.plan;
        self.ids.recycle(plan.retired.drain(..));
        plan.pipelines.clear();
        plan.later_pipelines.clear();
        plan.buffers.clear();
        plan.images.clear();
        plan.uploads.clear();
        plan.upload_bytes.clear();
        plan.table_writes.clear();
        plan.number += 1;
    }

    /// Forgets the passes of a plan that could not be finished. What it made or wrote stays.
    pub fn drop_work(&mut self) {
        let plan = &mut self.plan;
        plan.constants.clear();
        plan.passes.clear();
        plan.bindings.clear();
        plan.draws.clear();
        plan.readbacks.clear();
        (plan.present, plan.timed, self.start, self.failure) = Default::default();
        self.transients.forget_frame();
    }

    /// Puts `value` in the ring, for the uniforms of any number of passes.
    pub fn constants(&mut self, value: &impl NoUninit) -> Constants {
        Constants(append(&mut self.plan.constants, bytemuck::bytes_of(value), CONSTANTS_ALIGNMENT))
    }

    /// Adds `items` to the ring, and gives their bytes.
    pub fn put_in_ring<T: NoUninit>(&mut self, items: &[T]) -> Span {
        append(&mut self.plan.constants, bytemuck::cast_slice(items), size_of::<u32>())
    }

    /// The same, for a shader: it gives the word at which they start.
    pub fn list_in_ring<T: NoUninit>(&mut self, items: &[T]) -> u32 {
        (self.put_in_ring(items).start / size_of::<u32>()) as u32
    }

    /// Adds a pass that fills `target` with zeros.
    pub fn clear(&mut self, name: &'static str, target: impl Into<Resource>) {
        self.add_pass(name, Work::Clear { target: target.into() });
    }

    /// Adds a pass that copies the start of `source` to a place in `target`.
    pub fn copy(
        &mut self,
        name: &'static str,
        source: BufferId,
        (target, offset): (BufferId, u64),
        bytes: u64,
    ) {
        self.add_pass(name, Work::Copy { source, target, offset, bytes });
    }

    fn add_pass(&mut self, name: &'static str, work: Work) {
        self.plan.passes.push(Pass { name, work });
    }

    /// Asks for bytes back after the plan's last pass, and gives their place among its results.
    pub fn read_back(&mut self, readback: Readback) -> usize {
        self.plan.readbacks.push(readback);
        self.plan.readbacks.len() - 1
    }

    /// Has the frame fail when it ends, so that no pass has to handle an error.
    fn check<T>(&mut self, outcome: Result<T, RenderError>) -> Option<T> {
        outcome.map_err(|error| _ = self.failure.get_or_insert(error)).ok()
    }
}

/// Gives out small ids, each of which is given again once the device has let go of it.
#[derive(Default)]
struct Ids {
    given: [u32; 2],
    free: [Vec<u32>; 2],
}

impl Ids {
    fn buffer(&mut self) -> BufferId {
        BufferId(self.take(0))
    }

    fn image(&mut self) -> ImageId {
        ImageId(self.take(1))
    }

    fn take(&mut self, kind: usize) -> u32 {
        self.free[kind].pop().unwrap_or_else(|| {
            self.given[kind] += 1;
            self.given[kind] - 1
        })
    }

    fn recycle(&mut self, retired: impl Iterator<Item = Resource>) {
        for resource in retired {
            match resource {
                Resource::Buffer(BufferId(id)) => self.free[0].push(id),
                Resource::Image(ImageId(id)) => self.free[1].push(id),
            }
        }
    }
}

fn append(list: &mut Vec<u8>, bytes: &[u8], alignment: usize) -> Span {
    let start = list.len().next_multiple_of(alignment);
    list.resize(start, 0);
    list.extend_from_slice(bytes);
    Span { start, len: bytes.len() }
}
