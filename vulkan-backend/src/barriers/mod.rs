//! Derives barriers from what each step reads and writes, with no device.
//!
//! Work is a sequence of steps (a plan's uploads, each pass, its readbacks), numbered without end
//! across plans. A resource remembers the step of its last write and, for each stage, of its last
//! read. Barriers are global, so one that is placed for one resource also orders all the others:
//! a table holds, for each pair of stages, the step of the last barrier between them. A use needs a
//! barrier only if it conflicts with an earlier one that the table does not yet cover. Independent
//! passes therefore overlap, and a resource that no step names costs nothing.

mod stage;
#[cfg(test)]
mod tests;

use ash::vk;
use claykiln_plan::{Access, BufferId, ImageId, ImageUse, Resource, Work};

use crate::convert;
pub(crate) use stage::{Stage, Stages};

/// Where the table can be read.
const SHADERS: Stages = Stages::of(&[Stage::Compute, Stage::Draw]);

/// What must happen before a step starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Barrier {
    /// All earlier work in these stages ends, and what it wrote becomes visible...
    pub(crate) from: Stages,
    /// ...before any later work in these.
    pub(crate) to: Stages,
    pub(crate) transitions: Vec<Transition>,
}

/// A change in the layout of a whole image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Transition {
    pub(crate) image: ImageId,
    pub(crate) from: Stages,
    pub(crate) to: Stages,
    pub(crate) old: vk::ImageLayout,
    pub(crate) new: vk::ImageLayout,
}

/// The past of one resource. Steps count from 1, so 0 means never.
#[derive(Clone, Copy, Default)]
struct History {
    /// `None` for a buffer.
    usage: Option<ImageUse>,
    /// Whether shaders may reach it through the table, which no pass declares.
    is_in_table: bool,
    layout: vk::ImageLayout,
    writers: Stages,
    written_at: u64,
    /// The stages that a transition has already shown that write to.
    shown_to: Stages,
    read_at: [u64; Stage::COUNT],
}

pub(crate) struct Planner {
    buffers: Vec<History>,
    images: Vec<History>,
    /// `[from][to]`: the work of `from` before this step is ordered before later work of `to`.
    ordered_at: [[u64; Stage::COUNT]; Stage::COUNT],
    step: u64,
    pending: Barrier,
    /// The last barrier given out, whose memory the next but one reuses.
    placed: Barrier,
}

impl Planner {
    pub(crate) fn new() -> Self {
        Self {
            buffers: Vec::new(),
            images: Vec::new(),
            ordered_at: Default::default(),
            step: 1,
            pending: Barrier::default(),
            placed: Barrier::default(),
        }
    }

    /// Starts the history of a new resource, with its `usage` if it is an image.
    pub(crate) fn create(&mut self, resource: Resource, usage: Option<ImageUse>) {
        let is_in_table = usage == Some(ImageUse::Texture);
        *self.history(resource) = History { usage, is_in_table, ..History::default() };
    }

    /// Notes that the coming step is a pass that does `work`, with this among its accesses.
    pub(crate) fn pass_uses(&mut self, work: &Work, resource: Resource, access: Access) {
        let stage = match access {
            Access::Read | Access::Write if matches!(work, Work::Render { .. }) => Stage::Draw,
            Access::Read | Access::Write => Stage::Compute,
            Access::Indirect => Stage::Indirect,
            Access::TransferRead | Access::TransferWrite => Stage::Transfer,
            Access::ColorTarget => Stage::Color,
            Access::DepthTarget => Stage::Depth,
        };
        self.uses(Stages::of(&[stage]), resource, access);
    }

    /// Notes that the coming step copies to or from `resource`.
    pub(crate) fn transfers(&mut self, resource: Resource, access: Access) {
        self.uses(Stages::of(&[Stage::Transfer]), resource, access);
    }

    /// Notes that the coming step uploads to `resource`. If that is in the table, any shader so far
    /// may have read it.
    pub(crate) fn uploads(&mut self, resource: Resource) {
        let last_step = self.step - 1;
        let history = self.history(resource);
        if history.is_in_table && (1..=last_step).contains(&history.written_at) {
            SHADERS.iter().for_each(|stage| history.read_at[stage as usize] = last_step);
        }
        self.transfers(resource, Access::TransferWrite);
    }

    /// Readies a resource that is in the table for any shader, from the coming step on.
    pub(crate) fn publish(&mut self, resource: Resource) {
        if self.history(resource).is_in_table {
            self.uses(SHADERS, resource, Access::Read);
        }
    }

    /// Notes that the table names `buffer`, from the coming step on. Textures need no such notice.
    pub(crate) fn enters_table(&mut self, buffer: BufferId) {
        if !std::mem::replace(&mut self.history(buffer.into()).is_in_table, true) {
            self.publish(buffer.into());
        }
    }

    /// Starts the step whose uses have been noted, and gives the barrier that it needs, if any.
    pub(crate) fn start_step(&mut self) -> Option<&Barrier> {
        std::mem::swap(&mut self.pending, &mut self.placed);
        (self.pending.from, self.pending.to) = Default::default();
        self.pending.transitions.clear();
        for from in self.placed.from.iter() {
            for to in self.placed.to.iter() {
                self.ordered_at[from as usize][to as usize] = self.step;
            }
        }
        self.step += 1;
        let is_needed = !self.placed.from.is_empty() || !self.placed.transitions.is_empty();
        is_needed.then_some(&self.placed)
    }

    fn uses(&mut self, stages: Stages, resource: Resource, access: Access) {
        let writes = access.writes();
        let mut history = *self.history(resource);
        let layout = history.usage.map_or(history.layout, |usage| convert::layout(usage, access));

        let changes_layout = layout != history.layout;
        if let (true, Resource::Image(image)) = (changes_layout, resource) {
            let mut from = history.writers;
            let readers = Stage::ALL.into_iter().filter(|&it| history.read_at[it as usize] > 0);
            readers.for_each(|reader| from.insert(reader));
            let transition =
                Transition { image, from, to: stages, old: history.layout, new: layout };
            self.pending.transitions.push(transition);
        } else {
            stages.iter().for_each(|stage| self.order_after(&history, stage, writes));
        }

        // A transition is a write too, but one that its own barrier shows to this step's stages.
        if writes || changes_layout {
            history = History {
                layout,
                writers: stages,
                written_at: self.step,
                shown_to: if writes { Stages::default() } else { stages },
                read_at: history.read_at.map(|step| if step == self.step { step } else { 0 }),
                ..history
            };
        }
        if !writes {
            stages.iter().for_each(|stage| history.read_at[stage as usize] = self.step);
        }
        *self.history(resource) = history;
    }

    /// Widens the pending barrier over the uses in `history` that conflict with one by `stage`.
    fn order_after(&mut self, history: &History, stage: Stage, writes: bool) {
        let write_is_hidden = !history.shown_to.contains(stage);
        for earlier in Stage::ALL {
            // Nothing can come between the uses of one step.
            let unordered = self.ordered_at[earlier as usize][stage as usize].max(1)..self.step;
            let after_write = write_is_hidden
                && history.writers.contains(earlier)
                && unordered.contains(&history.written_at);
            let after_read = writes && unordered.contains(&history.read_at[earlier as usize]);
            if after_write || after_read {
                self.pending.from.insert(earlier);
                self.pending.to.insert(stage);
            }
        }
    }

    fn history(&mut self, resource: Resource) -> &mut History {
        let (list, index) = match resource {
            Resource::Buffer(id) => (&mut self.buffers, id.0 as usize),
            Resource::Image(id) => (&mut self.images, id.0 as usize),
        };
        if list.len() <= index {
            list.resize(index + 1, History::default());
        }
        &mut list[index]
    }
}
