//! A frame as plain data.
//!
//! A plan names resources, pipelines and passes, and holds no callback and no device object, so it
//! can be printed, compared and carried out by any [`Backend`](crate::backend::Backend).
//! Coordinates are WebGPU's: clip +Y is up, depth runs from 0 to 1, and texel (0, 0) is top left.

mod pass;
mod pipeline;
mod reflect;
mod resource;

pub use pass::{Access, Attachment, Binding, Bound, Draw, DrawCount, Load, Pass, Span, Work};
pub use pipeline::{
    DepthState, PipelineDescription, PipelineId, RasterState, ShaderCode, Slot, SlotKind, TexelKind,
};
pub use reflect::ShaderError;
pub use resource::{
    BufferDescription, BufferId, Format, ImageDescription, ImageId, ImageRegion, ImageUse,
    Readback, Resource, SamplerDescription, Upload, UploadTarget,
};
use serde::Serialize;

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
    /// Pipelines to create. They may be built in parallel.
    pub pipelines: Vec<(PipelineId, PipelineDescription)>,
    /// Buffers to create, with undefined contents.
    pub buffers: Vec<(BufferId, BufferDescription)>,
    /// Images to create, with undefined contents.
    pub images: Vec<(ImageId, ImageDescription)>,
    /// Writes to buffers and images. Those of one plan do not overlap.
    pub uploads: Vec<Upload>,
    /// The bytes of every upload.
    #[serde(serialize_with = "length")]
    pub upload_bytes: Vec<u8>,
    /// Slots of the texture table to point at images. There is one copy of the table for each frame
    /// in flight; this plan writes and reads copy `number % FRAMES_IN_FLIGHT` alone. A slot that no
    /// shader reads may be unwritten, or name an image that is gone.
    pub table_writes: Vec<(u32, ImageId)>,
    /// This frame's uniform blocks, for the backend's ring buffer.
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
    /// Resources to destroy once the device has finished this plan.
    pub retired: Vec<Resource>,
    /// Whether to measure each pass, at the cost of overlap between them.
    pub timed: bool,
}

fn length<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(bytes.len() as u64)
}

impl FramePlan {
    /// Every resource that `pass` touches, and how. The texture table's images are left out: only
    /// uploads write them.
    pub fn accesses<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = (Resource, Access)> {
        let mut direct = arrayvec::ArrayVec::<_, 2>::new();
        let (mut bindings, mut draws): (&[Binding], &[Draw]) = (&[], &[]);
        match &pass.work {
            Work::Clear { target } => direct.push((*target, Access::TransferWrite)),
            Work::Copy { source, target, .. } => {
                direct.push((Resource::Buffer(*source), Access::TransferRead));
                direct.push((Resource::Buffer(*target), Access::TransferWrite));
            }
            Work::Compute { bindings: span, .. } => bindings = span.of(&self.bindings),
            Work::Render { color, depth, draws: span } => {
                direct.extend(color.map(|to| (Resource::Image(to.image), Access::ColorTarget)));
                direct.extend(depth.map(|to| (Resource::Image(to.image), Access::DepthTarget)));
                draws = span.of(&self.draws);
            }
        }
        let drawn = draws.iter().flat_map(|draw| draw.bindings.of(&self.bindings));
        let bound = bindings.iter().chain(drawn).filter_map(|binding| match binding.to {
            Bound::Resource(resource, access) => Some((resource, access)),
            Bound::Constants(_) | Bound::Sampler(_) => None,
        });
        let arguments = draws.iter().filter_map(|draw| match draw.count {
            DrawCount::Indirect { buffer, .. } => {
                Some((Resource::Buffer(buffer), Access::Indirect))
            }
            DrawCount::Direct { .. } => None,
        });
        direct.into_iter().chain(bound).chain(arguments)
    }
}
