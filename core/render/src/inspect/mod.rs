//! What the inspector and the window need to see inside a frame.
//!
//! - [`Debugging`](crate::debug::Debugging) changes what a renderer's frames show.
//! - `GpuRenderer::inspect` has a frame give a
//!   [`FrameReport`], and a `Planner` gives one for the bindless tier with no device.
//! - A [`Capture`] keeps a report with its picture and its view.
//! - A [`Navigator`] turns drags and keys into a camera.

mod capture;
mod fate;
mod navigator;
mod outline;
mod report;
mod subjects;
#[cfg(test)]
mod tests;
mod version_1;

pub use crate::descriptor_delta::{DescriptorStep, SlotReport};
pub use capture::{Capture, CaptureError, CapturedView, Origin, Surroundings};
pub use fate::{Fate, MeshletFates};
pub use navigator::Navigator;
pub(crate) use outline::outline;
pub use report::{
    BatchEnd, BatchList, BatchReport, FrameReport, ImageReport, InstanceReport, PassReport,
    PipelineReport, PixelReport, ViewReport,
};
pub(crate) use subjects::Findings;
