//! Why a frame could not be drawn.

use claykiln_plan::{ShaderError, backend::DeviceError};
use claykiln_scene::scene::SceneError;

/// Why a frame could not be drawn. Unless the device was lost, the renderer can draw others.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The view is invalid. The library gives this and the next as errors of their own.
    #[doc(hidden)]
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The device failed, or lacks something.
    #[doc(hidden)]
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// A shader does not compile.
    #[error(transparent)]
    Shader(#[from] ShaderError),
    /// The scene or the picture is past one of the device's limits.
    #[error(
        "too large for this device: {what} would take {needed} {unit}, and the limit is {limit}"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The buffer, image or table.
        what: &'static str,
        /// What is counted.
        unit: &'static str,
        /// How many it would take.
        needed: u64,
        /// How many it may.
        limit: u64,
    },
    /// A geometry could not be cut into meshlets.
    #[error("geometry {index} cannot be cut into meshlets: {problem}")]
    #[non_exhaustive]
    Geometry {
        /// Its place among the scene's.
        index: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// The lists of what to draw were still too short after growing many times.
    #[error("the frame has more to draw than the device's lists hold")]
    Overflow,
}

impl RenderError {
    pub(crate) fn check_limit(
        what: &'static str,
        unit: &'static str,
        needed: u64,
        limit: u64,
    ) -> Result<(), Self> {
        if needed <= limit { Ok(()) } else { Err(Self::TooLarge { what, unit, needed, limit }) }
    }
}
