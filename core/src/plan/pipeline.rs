//! Shaders, and the pipelines made from them.

use std::sync::Arc;

use serde::Serialize;

use super::Format;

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

/// One whole WGSL module.
///
/// It has one compute entry point, or one vertex entry point and at most one fragment entry point.
/// Vertices have no attributes. Shaders keep their own indices in bounds, end their loops, never
/// divide an integer by zero and initialise their workgroup memory, so a backend need add no check.
#[derive(Clone, Debug, Serialize)]
pub struct ShaderCode {
    /// For people and debuggers.
    pub name: String,
    /// The source.
    #[serde(skip)]
    pub wgsl: String,
    /// The source, parsed.
    #[serde(skip)]
    pub module: naga::Module,
    /// What validating `module` gave.
    #[serde(skip)]
    pub info: naga::valid::ModuleInfo,
    /// The bindings of group 0, numbered from zero.
    pub slots: Vec<Slot>,
    /// Whether it has group 1, the texture table: `binding_array<texture_2d<f32>>` at binding 0,
    /// and [`SamplerDescription::all`](super::SamplerDescription::all) as an array at binding 1.
    pub uses_table: bool,
}

/// One binding of a shader.
#[derive(Clone, Debug, Serialize)]
pub struct Slot {
    /// The variable's name.
    pub name: String,
    /// Its type.
    pub kind: SlotKind,
    /// Whether the vertex stage uses it. It is visible to the fragment or compute stage regardless.
    pub in_vertex_stage: bool,
}

/// The type of a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum SlotKind {
    /// `var<uniform>`.
    Constants,
    /// `var<storage>`.
    Buffer {
        /// Whether it is `read_write`.
        writable: bool,
    },
    /// A sampled image.
    Texture {
        /// What a load gives.
        texel: TexelKind,
        /// Whether it has layers.
        array: bool,
    },
    /// `texture_storage_2d`, which is written, or where there are wide atomics, updated atomically.
    StorageImage(Format),
    /// `sampler`.
    Sampler,
}

/// What a sampled image gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum TexelKind {
    /// `f32`, from a format that can be filtered.
    Float,
    /// `u32`.
    Uint,
    /// `texture_depth_2d`. A sampler that is used with it does not filter.
    Depth,
}

/// The fixed-function state of a render pipeline that draws triangle lists, with no blending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct RasterState {
    /// The format of the colour target.
    pub color: Option<Format>,
    /// How it uses the `Depth32Float` target.
    pub depth: Option<DepthState>,
    /// Whether triangles that are clockwise in clip space are dropped.
    pub cull_back_faces: bool,
}

/// How a pipeline uses the depth target. Depth is reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum DepthState {
    /// A fragment passes if its depth is greater or equal, and writes it.
    TestAndWrite,
}
