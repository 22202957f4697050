//! One dispatch or draw: its shader, what it reads and writes, and how much of it runs.

use bytemuck::NoUninit;
use claykiln_plan::{
    Access, Attachment, Binding, Bound, BufferId, ColorTargets, Draw, DrawCount, Groups, ImageId,
    PipelineId, Resource, SamplerDescription, Slot, SlotKind, Span, Work,
};
use glam::{UVec2, UVec3};

use super::FrameGraph;
use crate::{
    layout::{GROUP_SIDE, GROUP_THREADS},
    shaders::Shader,
};

/// The most workgroups along one axis of a dispatch.
pub const MAX_GROUPS: u32 = 65_535;
/// The workgroups that stride through a long list: two for each that the largest device holds at
/// once, so that uneven ones even out.
const STRIDING_GROUPS: u64 = 8192;

/// A block of uniforms in the ring.
#[derive(Clone, Copy, Default)]
pub struct Constants(pub(super) Span);

/// What one of a shader's slots can be given.
#[derive(Clone, Copy)]
pub enum Input {
    /// A buffer or an image.
    Resource(Resource),
    /// Uniforms, the ring or a sampler.
    Other(Bound),
    /// Nothing that the shader will look at. The slot gets a tiny stand-in.
    Absent,
}

impl From<ImageId> for Input {
    fn from(image: ImageId) -> Self {
        Self::Resource(image.into())
    }
}

impl From<BufferId> for Input {
    fn from(buffer: BufferId) -> Self {
        Self::Resource(buffer.into())
    }
}

impl From<Constants> for Input {
    fn from(Constants(span): Constants) -> Self {
        Self::Other(Bound::Constants(span))
    }
}

impl From<SamplerDescription> for Input {
    fn from(sampler: SamplerDescription) -> Self {
        Self::Other(Bound::Sampler(sampler))
    }
}

impl<T: Into<Self>> From<Option<T>> for Input {
    fn from(input: Option<T>) -> Self {
        input.map_or(Self::Absent, T::into)
    }
}

/// Handles that go together, such as the scene's buffers or a visibility buffer.
pub trait Inputs {
    /// Gives each to its slot in `pass`.
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a>;
}

impl<A: Inputs, B: Inputs> Inputs for (&A, &B) {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.with(self.0).with(self.1)
    }
}

impl<A: Inputs, B: Inputs, C: Inputs> Inputs for (&A, &B, &C) {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.with(self.0).with(self.1).with(self.2)
    }
}

impl Inputs for () {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass
    }
}

/// A pass that is being given its inputs. Each goes to the shader's variable of the same name, in the place
/// of any given before. One that this variant of the shader lacks is ignored.
#[must_use]
pub struct PassBuilder<'a> {
    frame: &'a mut FrameGraph,
    name: &'static str,
    pipeline: PipelineId,
    bindings: Span,
}

impl FrameGraph {
    /// Starts a pass, or a draw within one, with the scene's variant of `shader`.
    pub(crate) fn pass(&mut self, name: &'static str, shader: &'static Shader) -> PassBuilder<'_> {
        self.pass_with(name, self.current(shader))
    }

    /// The same, with any pipeline.
    pub fn pass_with(&mut self, name: &'static str, pipeline: PipelineId) -> PassBuilder<'_> {
        let bindings = Span {
            start: self.plan.bindings.len(),
            len: self.describe_pipeline(pipeline).shader.slots.len(),
        };
        self.plan
            .bindings
            .resize(bindings.start + bindings.len, Binding { name: "", to: Bound::Ring });
        PassBuilder { frame: self, name, pipeline, bindings }
            .bind("ring", Input::Other(Bound::Ring))
    }

    /// Adds a render pass of the draws that `record` makes.
    pub fn render(
        &mut self,
        name: &'static str,
        colors: &[Attachment],
        depth: Option<Attachment>,
        record: impl FnOnce(&mut Self),
    ) {
        let start = self.plan.draws.len();
        record(self);
        let draws = Span { start, len: self.plan.draws.len() - start };
        self.add_pass(name, Work::Render { colors: ColorTargets::new(colors), depth, draws });
    }
}

impl PassBuilder<'_> {
    /// Gives it a group of inputs.
    pub fn with(self, inputs: &impl Inputs) -> Self {
        inputs.bind(self)
    }

    /// Gives it something that it only reads.
    pub fn read(self, slot: &'static str, input: impl Into<Input>) -> Self {
        debug_assert!(
            self.slot(slot).is_none_or(|(_, kind)| !kind.is_written()),
            "{slot} is written"
        );
        self.bind(slot, input)
    }

    /// Gives it something that it writes.
    pub fn write(self, slot: &'static str, input: impl Into<Input>) -> Self {
        debug_assert!(
            self.slot(slot).is_none_or(|(_, kind)| kind.is_written()),
            "{slot} is only read"
        );
        self.bind(slot, input)
    }

    /// Gives it uniforms of its own.
    pub fn uniform(self, slot: &'static str, value: &impl NoUninit) -> Self {
        if self.slot(slot).is_none() {
            return self;
        }
        let constants = self.frame.constants(value);
        self.bind(slot, constants)
    }

    /// Gives it something that some shaders read and others write.
    pub fn bind(self, slot: &'static str, input: impl Into<Input>) -> Self {
        let Some((index, kind)) = self.slot(slot) else { return self };
        let access = if kind.is_written() { Access::Write } else { Access::Read };
        let to = match input.into() {
            Input::Resource(resource) => Bound::Resource(resource, access),
            Input::Absent => Bound::Resource(self.frame.stand_in(slot, kind), access),
            Input::Other(bound) => bound,
        };
        self.frame.plan.bindings[self.bindings.start + index] = Binding { name: slot, to };
        self
    }

    /// Runs this many workgroups.
    pub fn dispatch(self, groups: UVec3) {
        self.compute(Groups::Direct(groups));
    }

    /// Runs as many as three words of `buffer` say, from byte `offset` on. For a list with no
    /// useful bound; [`Self::stride`] is faster for one that has.
    pub fn dispatch_indirect(self, buffer: BufferId, offset: u64) {
        self.compute(Groups::Indirect { buffer, offset });
    }

    /// Runs one thread for each texel of an image of this size.
    pub fn cover(self, size: UVec2) {
        self.dispatch(size.map(|side| side.div_ceil(GROUP_SIDE)).extend(1));
    }

    /// Runs at least this many workgroups, folded into rows.
    pub fn repeat(self, groups: u32) {
        let rows = groups.div_ceil(MAX_GROUPS).max(1);
        self.dispatch(UVec3::new(groups.div_ceil(rows).max(1), rows, 1));
    }

    /// For a shader that strides through a list which takes at most this many threads. An indirect
    /// dispatch would spare the idle ones, at a greater cost in waiting for its arguments.
    pub fn stride(self, threads: u64) {
        self.repeat(threads.div_ceil(GROUP_THREADS.into()).min(STRIDING_GROUPS) as u32);
    }

    /// Within a render pass, one draw for each count, into the same rectangle.
    pub fn draw(self, origin: UVec2, size: UVec2, counts: impl IntoIterator<Item = DrawCount>) {
        let (pipeline, bindings) = self.complete();
        let draw = |count| Draw { pipeline, bindings, origin, size, count };
        self.frame.plan.draws.extend(counts.into_iter().map(draw));
    }

    fn compute(self, groups: Groups) {
        let (pipeline, bindings) = self.complete();
        self.frame.add_pass(self.name, Work::Compute { pipeline, bindings, groups });
    }

    fn slots(&self) -> &[Slot] {
        &self.frame.describe_pipeline(self.pipeline).shader.slots
    }

    fn slot(&self, name: &str) -> Option<(usize, SlotKind)> {
        let mut slots = self.slots().iter().enumerate();
        slots.find(|(_, slot)| slot.name == name).map(|(index, slot)| (index, slot.kind))
    }

    /// Panics if a slot has no input. That is a fault in a pass, which any test that plans it meets.
    fn complete(&self) -> (PipelineId, Span) {
        for (slot, binding) in self.slots().iter().zip(self.bindings.of(&self.frame.plan.bindings))
        {
            assert!(!binding.name.is_empty(), "{} is not given {}", self.name, slot.name);
        }
        (self.pipeline, self.bindings)
    }
}
