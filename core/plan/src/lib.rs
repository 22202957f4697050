//! A frame as plain data.
//!
//! A plan names resources, pipelines and passes, and holds no callback and no device object, so it
//! can be printed, compared and carried out by any [`Backend`](crate::backend::Backend).
//! Coordinates are WebGPU's: clip +Y is up, depth runs from 0 to 1, and texel (0, 0) is top left.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#![forbid(unsafe_code)]

pub mod backend;
mod pass;
mod pipeline;
pub mod pipeline_sort;
mod replace;
mod resource;
mod shader;
mod table;

pub use claykiln_scene::{
    store,
    texture::{Filter, Wrap},
};
pub use glam;
pub use pass::{
    Access, Attachment, Binding, Bound, Draw, DrawCount, Groups, IndexedDraw, Load, Pass, Span,
    Work,
};
pub use pipeline::{
    ColorTargets, Cull, DepthState, MAX_COLOR_TARGETS, PipelineDescription, PipelineId, RasterState,
};
pub use resource::{
    BufferDescription, BufferId, Format, ImageDescription, ImageId, ImageRegion, ImageShape,
    ImageUse, Readback, Resource, SamplerDescription, Upload, UploadTarget,
};
use serde::Serialize;
pub use shader::{ShaderCode, ShaderError, Slot, SlotKind, TexelKind};
pub use table::{BLOCK_ALIGNMENT, TableArray, TableEntry, TableWrite};

/// The alignment of each block in [`FramePlan::constants`]: the most that any device asks for.
pub const CONSTANTS_ALIGNMENT: usize = 256;

/// Everything that a device does for one frame, in the order of the fields.
///
/// Resources and pipelines live from the plan that creates them until one destroys them. Ids are
/// small integers, and one is reused only in a plan after the one that destroyed it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FramePlan {
    /// Counts plans from zero, with no gap.
    pub number: u64,
    /// Pipelines to create. They may be built in parallel, and equal ones are built once.
    pub pipelines: Vec<(PipelineId, PipelineDescription)>,
    /// Pipelines to build in the background. A plan may use one once
    /// [`FrameResults::pipelines_ready`](crate::backend::FrameResults::pipelines_ready) has named it,
    /// or after listing it again in `pipelines`, which waits for it.
    pub later_pipelines: Vec<(PipelineId, PipelineDescription)>,
    /// Buffers to create, with undefined contents.
    pub buffers: Vec<(BufferId, BufferDescription)>,
    /// Images to create, with undefined contents.
    pub images: Vec<(ImageId, ImageDescription)>,
    /// Writes to buffers and images. Those of one plan do not overlap.
    pub uploads: Vec<Upload>,
    /// The bytes of every upload.
    #[serde(serialize_with = "length")]
    pub upload_bytes: Vec<u8>,
    /// Which of the table's [`FRAMES_IN_FLIGHT`](crate::backend::FRAMES_IN_FLIGHT) copies this plan
    /// writes and reads. Before writing, the backend waits for the last plan that read it.
    pub table_copy: usize,
    /// Changes to that copy, each to a different slot. A slot that no shader reads may be unwritten,
    /// or name a resource that is gone.
    pub table_writes: Vec<TableWrite>,
    /// This frame's uniform blocks, per-draw data and draw commands, for the backend's ring buffer.
    #[serde(serialize_with = "length")]
    pub constants: Vec<u8>,
    /// The work. Each pass sees all that earlier passes and plans wrote; the backend derives the
    /// barriers from [`FramePlan::accesses`].
    pub passes: Vec<Pass>,
    /// The passes' bindings.
    pub bindings: Vec<Binding>,
    /// The render passes' draws.
    pub draws: Vec<Draw>,
    /// What to copy back to the host after the passes.
    pub readbacks: Vec<Readback>,
    /// An `Rgba8Unorm` image of sRGB bytes with straight alpha, to stretch after the passes over the
    /// backend's window, or an image that it has been lent.
    pub present: Option<ImageId>,
    /// Resources to destroy once the device has finished this plan.
    pub retired: Vec<Resource>,
    /// Whether to measure each pass, at the cost of overlap between them.
    pub timed: bool,
}

fn length<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(bytes.len() as u64)
}

impl FramePlan {
    /// Every resource that `pass` touches, and how. What it reaches through the table is left out:
    /// only uploads write that.
    pub fn accesses<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = (Resource, Access)> {
        let mut direct = arrayvec::ArrayVec::<_, { MAX_COLOR_TARGETS + 1 }>::new();
        let (mut bindings, mut draws): (&[Binding], &[Draw]) = (&[], &[]);
        match &pass.work {
            Work::Clear { target } => direct.push((*target, Access::TransferWrite)),
            Work::Copy { source, target, .. } => {
                direct.push((Resource::Buffer(*source), Access::TransferRead));
                direct.push((Resource::Buffer(*target), Access::TransferWrite));
            }
            Work::Compute { bindings: span, groups, .. } => {
                bindings = span.of(&self.bindings);
                if let Groups::Indirect { buffer, .. } = *groups {
                    direct.push((buffer.into(), Access::Indirect));
                }
            }
            Work::Render { colors, depth, draws: span } => {
                direct.extend(
                    colors.iter().map(|to| (Resource::Image(to.image), Access::ColorTarget)),
                );
                direct.extend(depth.map(|to| (Resource::Image(to.image), Access::DepthTarget)));
                draws = span.of(&self.draws);
            }
        }
        // Thousands of draws may share their bindings.
        let runs = draws.chunk_by(|a, b| a.bindings == b.bindings);
        let drawn = runs.flat_map(|run| run[0].bindings.of(&self.bindings));
        let bound = bindings.iter().chain(drawn).filter_map(|binding| match binding.to {
            Bound::Resource(resource, access) => Some((resource, access)),
            Bound::Constants(_) | Bound::Ring | Bound::Sampler(_) => None,
        });
        let runs = draws.chunk_by(|a, b| a.count.buffer() == b.count.buffer());
        let arguments = runs.filter_map(|run| run[0].count.buffer());
        let arguments = arguments.map(|buffer| (Resource::Buffer(buffer), Access::Indirect));
        direct.into_iter().chain(bound).chain(arguments)
    }
}
