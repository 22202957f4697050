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
    /// Options contradict each other. Nothing has been done.
    #[error("{0}")]
    Usage(String),
    /// Work on files failed. It says what was being done, and its sources say why.
    #[error(transparent)]
    Files(Box<dyn std::error::Error + Send + Sync>),
}

/// The work on files gathers its causes with `anyhow`.
#[cfg(feature = "files")]
impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(Self::Usage(_)) => Self::Usage(format!("{error:#}")),
            _ => Self::Files(error.into()),
        }
    }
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
