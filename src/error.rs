//! What can go wrong.

use crate::{
    DeviceError, RenderError, graph::GraphError, import::ImportError, scene::SceneError,
    view::EnvironmentError,
};

/// Any of the library's errors. Each narrower one converts into it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A glTF file was refused.
    #[error(transparent)]
    Import(#[from] ImportError),
    /// An `.hdr` file was refused.
    #[error(transparent)]
    Environment(#[from] EnvironmentError),
    /// A material graph was refused.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// An edit to a scene, or a view, was refused. The scene and the renderer are as they were.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A device could not be opened, cannot do the work, or stopped working.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// A frame could not be drawn for another reason, such as a scene past the device's limits.
    #[error(transparent)]
    Render(RenderError),
    /// A picture's colour does not fit its size.
    #[error("cannot encode the picture: {0}")]
    Encode(String),
}

impl From<RenderError> for Error {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Scene(error) => Self::Scene(error),
            RenderError::Device(error) => Self::Device(error),
            other => Self::Render(other),
        }
    }
}
