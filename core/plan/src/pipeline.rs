//! Pipelines: a shader and a render state.

use std::sync::Arc;

use serde::Serialize;

use crate::{Format, ShaderCode};

/// Names a pipeline on the device. Pipelines are never destroyed before the backend is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct PipelineId(pub u32);

/// A compute pipeline, or a render pipeline if it has `raster`.
#[derive(Clone, Debug, Serialize)]
pub struct PipelineDescription {
    /// Its code.
    pub shader: Arc<ShaderCode>,
    /// Its fixed-function state.
    pub raster: Option<RasterState>,
}

/// The fixed-function state of a render pipeline that draws triangle lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct RasterState {
    /// The format of each colour target.
    pub colors: ColorTargets<Format>,
    /// How it uses the `Depth32Float` target.
    pub depth: Option<DepthState>,
    /// Which triangles are dropped.
    pub cull: Cull,
    /// Whether a fragment's premultiplied colour is laid over each target's, or replaces it.
    pub blend: bool,
}

/// Which triangles are dropped. Front faces are counter-clockwise in clip space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Cull {
    None,
    Back,
    Front,
}

/// How a pipeline uses the depth target. A fragment passes if its depth is greater or equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum DepthState {
    /// It leaves the target as it is.
    Test,
    /// It writes its depth.
    TestAndWrite,
}

/// The most colour targets in a pass: what every Vulkan device has.
pub const MAX_COLOR_TARGETS: usize = 4;

/// One `T` for each colour target, in the order of a fragment shader's locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ColorTargets<T>(pub(crate) [Option<T>; MAX_COLOR_TARGETS]);

impl<T: Copy> ColorTargets<T> {
    /// Depth alone.
    pub const NONE: Self = Self([None; _]);

    /// Panics if there are more than [`MAX_COLOR_TARGETS`].
    pub const fn new(targets: &[T]) -> Self {
        let (mut all, mut index) = (Self::NONE, 0);
        while index < targets.len() {
            all.0[index] = Some(targets[index]);
            index += 1;
        }
        all
    }

    /// Each in turn.
    pub fn iter(self) -> impl Iterator<Item = T> {
        self.0.into_iter().flatten()
    }
}
