//! What the inspector and the window need to see inside a frame.
//!
//! - [`Debugging`] changes what a renderer's frames show.
//! - [`GpuRenderer::inspect`](crate::renderer::GpuRenderer::inspect) has a frame give a
//!   [`FrameReport`], and a [`Planner`] gives one for the bindless tier with no device.
//! - A [`Capture`] keeps a report with its picture and its view.
//! - A [`Navigator`] turns drags and keys into a camera.

mod capture;
mod debugging;
mod fate;
mod navigator;
mod outline;
mod planner;
mod report;
mod subjects;
#[cfg(test)]
mod tests;

pub use capture::{Capture, CaptureError, CapturedView, Lens, Origin, Surroundings};
pub use debugging::{DebugView, Debugging, Subject};
pub use fate::{ClusterFates, Fate};
pub use navigator::Navigator;
pub(crate) use outline::outline;
#[cfg(test)]
pub(crate) use planner::Nowhere;
pub use planner::Planner;
pub use report::{
    BatchEnd, BatchList, BatchReport, DescriptorStep, FrameReport, ImageReport, InstanceReport,
    PassReport, PipelineReport, PixelReport, SlotReport, ViewReport,
};
pub(crate) use subjects::Findings;
