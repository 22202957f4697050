//! A frame, described for people.
//!
//! A [`Capture`](super::Capture) stores these types. So a field may be added, with a default, but
//! none may go or change its meaning.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::Fate;
use crate::descriptor_delta::DescriptorStep;

/// What one frame did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameReport {
    /// By the names of the program's statistics, such as `draw_calls` and `triangles_drawn`.
    pub counters: BTreeMap<String, u64>,
    /// In order.
    pub passes: Vec<PassReport>,
    /// The images that its passes touch.
    pub images: Vec<ImageReport>,
    /// The forward passes' lists that are not empty.
    pub batches: Vec<BatchList>,
    /// One for each array of descriptors that the scene uses. The compat tier has none.
    pub descriptors: Vec<DescriptorStep>,
    /// The scene's pipelines, in the order of building on a device with no dynamic state.
    pub pipelines: Vec<PipelineReport>,
    /// The instance in the pixel that was asked about, or those of the node.
    pub subjects: Vec<InstanceReport>,
}

/// One pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassReport {
    /// Unique in its frame.
    pub name: String,
    /// `clear`, `copy`, `compute` or `render`.
    pub kind: String,
    /// The names of the buffers and images that it only reads.
    pub reads: Vec<String>,
    /// Those that it writes.
    pub writes: Vec<String>,
    /// The names of its pipelines.
    pub pipelines: Vec<String>,
    /// A render pass's draw calls.
    pub draws: usize,
    /// A compute pass's workgroups.
    pub groups: Option<[u32; 3]>,
    /// If the frame was timed, and the device can.
    pub gpu_ms: Option<f64>,
}

/// One image.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageReport {
    /// As passes name it, and as [`DebugView::Image`](super::DebugView::Image) takes it.
    pub name: String,
    /// By WebGPU's names.
    pub format: String,
    /// In texels.
    pub size: [u32; 2],
}

/// The draw calls of one forward list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BatchList {
    /// Its view and its pass.
    pub name: String,
    /// How many calls it has.
    pub calls: usize,
    /// The first of them, up to [`BatchList::MAX_LISTED`].
    pub batches: Vec<BatchReport>,
}

impl BatchList {
    /// The naive path has far more than anyone reads.
    pub const MAX_LISTED: usize = 500;
}

/// One draw call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BatchReport {
    /// Its pipeline's name.
    pub pipeline: String,
    /// More than one makes it a multi-draw.
    pub commands: usize,
    /// The primitives that it draws.
    pub instances: u64,
    /// Of them all.
    pub triangles: u64,
    /// The index of its first primitive's node.
    pub first_node: usize,
    /// Why the next primitive is not in it.
    pub end: BatchEnd,
}

/// Why a batch ended. It prints as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each prints its meaning")]
pub enum BatchEnd {
    Shader,
    State,
    Geometry,
    NoMerging,
    Last,
}

impl fmt::Display for BatchEnd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Shader => "the next has another shader",
            Self::State => "the next has the same shader and another render state",
            Self::Geometry => "the next has another geometry, and this tier has no multi-draw",
            Self::NoMerging => "the naive path merges nothing",
            Self::Last => "the list ends",
        })
    }
}

/// One pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PipelineReport {
    /// Its number, and its shader's name with the variant's features.
    pub name: String,
    /// `compute`, or its render state in words.
    pub state: String,
    /// Whether an earlier one has the same shader.
    pub is_clone: bool,
}

/// One primitive of one node. Each index is the scene's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstanceReport {
    /// Its node.
    pub node: usize,
    /// That node's name.
    pub node_name: Option<String>,
    /// That node's mesh.
    pub mesh: usize,
    /// Its place in that mesh.
    pub primitive: usize,
    /// Its material.
    pub material: usize,
    /// That material's name.
    pub material_name: Option<String>,
    /// At full detail.
    pub triangles: usize,
    /// How many levels of detail it has.
    pub levels: usize,
    /// What draws it for the camera: Clay, or a call of a list in [`FrameReport::batches`].
    pub batch: String,
    /// What shades it, unless it is a forward surface that the camera does not draw.
    pub pipeline: Option<String>,
    /// Where it was asked about by a pixel that Clay drew.
    pub pixel: Option<PixelReport>,
    /// One for each view that the frame drew, with the camera's first.
    pub views: Vec<ViewReport>,
}

/// The triangle in a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PixelReport {
    /// Among its geometry's, of every level.
    #[serde(rename = "cluster")]
    pub meshlet: usize,
    /// How many triangles that has.
    #[serde(rename = "cluster_triangles")]
    pub meshlet_triangles: u32,
    /// The meshlet's level of detail. Zero is the finest.
    pub lod: usize,
    /// How far it may stray from full detail, in the mesh's units.
    pub error: f32,
}

/// What one view made of an instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewReport {
    /// `camera`, `mirror`, or `cascade 0` to `cascade 3`.
    pub view: String,
    /// It prints as a sentence.
    pub fate: Fate,
}
