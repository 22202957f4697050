//! Material graphs: typed nodes that work out a material's values. `docs/guide/graphs.md` lists them.
//!
//! A graph is checked once, into a `Program`. Every constant becomes a parameter, and every name a
//! number, so graphs of one shape give the same WGSL and share their shaders.

mod check;
mod program;
mod reach;
mod signature;
mod source;
#[cfg(test)]
mod tests;
mod wgsl;

use std::sync::Arc;

pub use program::GraphTexture;
pub use program::Program;
pub use program::Step;
use source::Source;
pub use source::{GraphBuilder, Input, Op, Output};

/// Why a graph was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// The text is not a graph that this release reads.
    #[error("invalid material graph: {0}")]
    Format(String),
    /// A node is part of a cycle, or has an input that is wrong or missing.
    #[error("node {node:?} of the material graph: {problem}")]
    #[non_exhaustive]
    Node {
        /// Its name.
        node: String,
        /// What is wrong with it.
        problem: String,
    },
    /// An output is given something that it cannot take.
    #[error("output {output} of the material graph: {problem}")]
    #[non_exhaustive]
    Output {
        /// Which.
        output: Output,
        /// What is wrong with it.
        problem: String,
    },
}

/// A checked material graph. Clones share it.
///
/// ```
/// # use claykiln_scene::graph::{Graph, Op, Output};
/// let graph = Graph::builder()
///     .node("place", Op::Position, [])
///     .node("grain", Op::Noise3d, [("position", "place".into()), ("pivot", 0.5.into())])
///     .output(Output::Roughness, "grain")
///     .build()?;
/// assert_eq!(Graph::from_json(&graph.to_json())?, graph);
/// # Ok::<(), claykiln_scene::graph::GraphError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph(Arc<(Source, Program)>);

impl Graph {
    /// The version of the JSON form that [`Graph::to_json`] writes.
    pub const VERSION: u32 = 1;
    /// The most nodes that a graph may have.
    pub const MAX_NODES: usize = 512;

    /// A graph with no nodes yet.
    pub fn builder() -> GraphBuilder {
        GraphBuilder::default()
    }

    /// Reads and checks the JSON form.
    pub fn from_json(text: &str) -> Result<Self, GraphError> {
        let json = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        Self::from_value(&json.map_err(|error| GraphError::Format(error.to_string()))?)
    }

    /// The JSON form, which every later release reads.
    pub fn to_json(&self) -> String {
        self.0.0.to_json()
    }

    #[doc(hidden)]
    pub fn from_value(json: &serde_json::Value) -> Result<Self, GraphError> {
        Self::checked(Source::from_value(json)?)
    }

    fn checked(source: Source) -> Result<Self, GraphError> {
        let program = check::program_of(&source)?;
        Ok(Self(Arc::new((source, program))))
    }

    #[doc(hidden)]
    pub fn program(&self) -> &Program {
        &self.0.1
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.0.0 == other.0.0
    }
}
