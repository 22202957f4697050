//! A graph as its author writes it, in code or in JSON.

use std::{collections::BTreeMap, fmt};

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Graph, GraphError};

/// What a node does. The names in JSON are MaterialX's: these in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "docs/guide/graphs.md gives each with its inputs")]
pub enum Op {
    Constant,
    Texcoord,
    Position,
    Normal,
    GeomColor,
    Time,
    Image,
    Image3d,
    ImageCube,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Min,
    Max,
    AbsVal,
    Floor,
    Fract,
    Sqrt,
    Sin,
    Cos,
    Clamp,
    Mix,
    SmoothStep,
    IfGreater,
    Normalize,
    Magnitude,
    DotProduct,
    CrossProduct,
    Extract,
    Convert,
    Combine2,
    Combine3,
    Combine4,
    Noise2d,
    Noise3d,
    Fractal3d,
    CellNoise3d,
    NormalMap,
}

/// A value of the material that a graph may replace.
// Steps are numbered in this order, so the outputs that most passes need come first: their code is
// then the same whatever else a graph does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Output {
    /// Added to each vertex, in the world's axes and units. It must have a bound.
    VertexOffset,
    /// What the material's alpha mode reads.
    Alpha,
    /// The shading normal, in the world's axes.
    Normal,
    /// Linear RGB.
    BaseColor,
    /// From 0 to 1.
    Metallic,
    /// From 0 to 1.
    Roughness,
    /// The share of the environment's light that arrives.
    Occlusion,
    /// Linear radiance.
    Emissive,
}

impl Output {
    /// How many numbers it takes.
    pub(super) fn width(self) -> usize {
        match self {
            Self::Alpha | Self::Metallic | Self::Roughness | Self::Occlusion => 1,
            Self::VertexOffset | Self::Normal | Self::BaseColor | Self::Emissive => 3,
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What a node's input is given. Text, `f32` and the vectors all convert into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a name, a number or a list of numbers")]
#[non_exhaustive]
pub enum Input {
    /// Another node; or for `file`, `type` and `space`, a word.
    Name(String),
    /// A constant, which also serves for a vector of equal numbers.
    Number(f32),
    /// A constant of 2 to 4 numbers.
    Vector(Vec<f32>),
}

impl From<&str> for Input {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<f32> for Input {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

macro_rules! from_vectors {
    ($($vector:ty),*) => {$(
        impl From<$vector> for Input {
            fn from(vector: $vector) -> Self {
                Self::Vector(vector.to_array().into())
            }
        }
    )*};
}

from_vectors!(Vec2, Vec3, Vec4);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Node {
    pub op: Op,
    #[serde(flatten)]
    pub inputs: BTreeMap<String, Input>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    #[serde(default)]
    pub nodes: BTreeMap<String, Node>,
    pub outputs: BTreeMap<Output, Input>,
}

impl Source {
    pub fn from_value(json: &serde_json::Value) -> Result<Self, GraphError> {
        let problem = match json["version"].as_f64() {
            Some(version) if version == f64::from(Graph::VERSION) => {
                let source = serde_path_to_error::deserialize(json);
                return source.map_err(|error| GraphError::Format(error.to_string()));
            }
            Some(version) => {
                format!("it has version {version}; this release reads {}", Graph::VERSION)
            }
            None => "it has no version".into(),
        };
        Err(GraphError::Format(problem))
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Stored<'a> {
            version: u32,
            #[serde(flatten)]
            source: &'a Source,
        }
        serde_json::to_string_pretty(&Stored { version: Graph::VERSION, source: self })
            .expect("every key is text")
    }
}

/// A graph in the making. Nodes may come in any order, and a name that is used again is replaced.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GraphBuilder(Source);

impl GraphBuilder {
    /// Adds a node, with each of its inputs by name.
    pub fn node<'a>(
        mut self,
        name: &str,
        op: Op,
        inputs: impl IntoIterator<Item = (&'a str, Input)>,
    ) -> Self {
        let inputs = inputs.into_iter().map(|(name, input)| (name.into(), input)).collect();
        self.0.nodes.insert(name.into(), Node { op, inputs });
        self
    }

    /// Replaces one of the material's values with a node's, or with a constant.
    pub fn output(mut self, output: Output, input: impl Into<Input>) -> Self {
        self.0.outputs.insert(output, input.into());
        self
    }

    /// Checks every node.
    pub fn build(self) -> Result<Graph, GraphError> {
        Graph::checked(self.0)
    }
}
