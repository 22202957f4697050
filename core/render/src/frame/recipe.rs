//! One dispatch or draw, from its shader and whatever it is given by name.

use arrayvec::ArrayVec;
use claykiln_plan::{
    Access, Attachment, Binding, Bound, Draw, DrawCount, PipelineId, SlotKind, Span, Work,
};
use glam::{UVec2, UVec3};

use super::{FrameBuilder, Supply};
use crate::{
    layout::{GROUP_SIDE, GROUP_THREADS},
    shaders::Shader,
};

/// The most workgroups along one axis of a dispatch.
pub(crate) const MOST_GROUPS: u32 = 65_535;
/// The workgroups that stride through a long list: two for each that the largest device holds at
/// once, so that uneven ones even out.
const STRIDING_GROUPS: u64 = 8192;

/// A shader, with what is bound for it alone.
#[must_use]
pub(crate) struct Recipe<'a> {
    frame: &'a mut FrameBuilder,
    name: &'static str,
    pipeline: PipelineId,
    own: ArrayVec<(&'static str, Supply), 4>,
}

impl FrameBuilder {
    pub fn run(&mut self, name: &'static str, shader: Shader) -> Recipe<'_> {
        self.run_pipeline(name, self.current(shader))
    }

    pub fn run_pipeline(&mut self, name: &'static str, pipeline: PipelineId) -> Recipe<'_> {
        Recipe { frame: self, name, pipeline, own: ArrayVec::new() }
    }

    /// Adds a render pass of the draws that `record` makes.
    pub fn render(
        &mut self,
        name: &'static str,
        color: Option<Attachment>,
        depth: impl Into<Option<Attachment>>,
        record: impl FnOnce(&mut Self),
    ) {
        let start = self.plan.draws.len();
        record(self);
        let draws = Span { start, len: self.plan.draws.len() - start };
        self.add_pass(name, Work::Render { color, depth: depth.into(), draws });
    }
}

impl Recipe<'_> {
    pub fn bind(mut self, name: &'static str, supply: impl Into<Supply>) -> Self {
        self.own.push((name, supply.into()));
        self
    }

    pub fn dispatch(mut self, groups: UVec3) {
        let (pipeline, bindings) = self.resolve();
        self.frame.add_pass(self.name, Work::Compute { pipeline, bindings, groups });
    }

    /// One thread for each texel.
    pub fn cover(self, size: UVec2) {
        self.dispatch(size.map(|side| side.div_ceil(GROUP_SIDE)).extend(1));
    }

    /// At least this many workgroups, folded into rows.
    pub fn repeat(self, groups: u32) {
        let rows = groups.div_ceil(MOST_GROUPS).max(1);
        self.dispatch(UVec3::new(groups.div_ceil(rows).max(1), rows, 1));
    }

    /// For a shader that strides through a list which takes at most this many threads. An indirect
    /// dispatch would spare the idle ones, at a greater cost in waiting for its arguments.
    pub fn stride(self, threads: u64) {
        self.repeat(threads.div_ceil(GROUP_THREADS.into()).min(STRIDING_GROUPS) as u32);
    }

    /// One draw for each count, all with the same bindings.
    pub fn draw(mut self, origin: UVec2, size: UVec2, counts: impl IntoIterator<Item = DrawCount>) {
        let (pipeline, bindings) = self.resolve();
        let draw = |count| Draw { pipeline, bindings, origin, size, count };
        self.frame.plan.draws.extend(counts.into_iter().map(draw));
    }

    /// Panics if a slot has no supply. That is a fault in a pass, which any test that plans it meets.
    fn resolve(&mut self) -> (PipelineId, Span) {
        let FrameBuilder { plan, supplies, pipelines, .. } = &mut *self.frame;
        let slots = &pipelines.describe(self.pipeline).shader.slots;
        let span = Span { start: plan.bindings.len(), len: slots.len() };
        plan.bindings.extend(slots.iter().map(|slot| {
            let own = self.own.iter().copied().find(|&(name, _)| name == slot.name);
            let shared = || {
                supplies.get_key_value(slot.name.as_str()).map(|(&name, &supply)| (name, supply))
            };
            let Some((name, supply)) = own.or_else(shared) else {
                unreachable!("nothing is bound to {} in {}", slot.name, self.name)
            };
            let writes = matches!(
                slot.kind,
                SlotKind::Buffer { writable: true } | SlotKind::StorageImage(_)
            );
            let to = match supply {
                Supply::Resource(resource) if writes => Bound::Resource(resource, Access::Write),
                Supply::Resource(resource) => Bound::Resource(resource, Access::Read),
                Supply::Other(bound) => bound,
            };
            Binding { name, to }
        }));
        (self.pipeline, span)
    }
}
