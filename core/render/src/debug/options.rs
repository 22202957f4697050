//! What a frame can be asked to show or explain.

use claykiln_scene::{scene::NodeId, view::Camera};
use glam::UVec2;

/// Changes to what frames show. The default is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Debugging {
    /// What takes the picture's place.
    pub show: Option<DebugView>,
    /// Culls and chooses levels of detail for this camera, in place of the one that draws. Each frame
    /// is then drawn twice, and the first gives this camera's depth pyramid.
    pub culling_camera: Option<Camera>,
}

/// A picture of something that a frame works out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each has its legend")]
pub enum DebugView {
    Meshlets,
    Lod,
    Batches,
    Overdraw,
    Depth,
    Normals,
    Motion,
    Pyramid,
    Cascades,
    Lights,
    /// One of [`FrameReport::images`](crate::inspect::FrameReport::images), as the frame leaves it.
    Image(String),
}

impl DebugView {
    /// All but the images.
    pub const ALL: [Self; 10] = [
        Self::Meshlets,
        Self::Lod,
        Self::Batches,
        Self::Overdraw,
        Self::Depth,
        Self::Normals,
        Self::Motion,
        Self::Pyramid,
        Self::Cascades,
        Self::Lights,
    ];

    /// One lowercase word, or an image's own name.
    pub fn name(&self) -> &str {
        self.words().0
    }

    /// How to read it.
    pub fn legend(&self) -> &'static str {
        self.words().1
    }

    fn words(&self) -> (&str, &'static str) {
        match self {
            Self::Meshlets => ("clusters", "A colour for each meshlet. Forward surfaces are grey."),
            Self::Lod => {
                ("lod", "Blue is full detail; green, yellow and red are coarser, up to level 8.")
            }
            Self::Batches => {
                ("batches", "A colour for each forward draw call. What Clay draws is grey.")
            }
            Self::Overdraw => {
                ("overdraw", "Clay's triangles over each pixel: blue is 1, and red is 9 or more.")
            }
            Self::Depth => {
                ("depth", "Brighter is nearer, with a line each time the distance doubles.")
            }
            Self::Normals => ("normals", "The shading normal: red is +X, green +Y and blue +Z."),
            Self::Motion => (
                "motion",
                "Grey is still; redder has moved right, and greener down, since the last frame.",
            ),
            Self::Pyramid => (
                "pyramid",
                "The farthest depth in each cell that culling tests, in bands from 4 to 64 pixels.",
            ),
            Self::Cascades => (
                "cascades",
                "The shadow map that each pixel reads: red, green, blue and yellow, from near to far.",
            ),
            Self::Lights => (
                "lights",
                "The punctual lights that each pixel tests: grey is none, blue is 1, and red is 32 or more.",
            ),
            Self::Image(name) => (
                name,
                "Radiance is tone-mapped, depth runs through the colours as it doubles, and each id has a colour.",
            ),
        }
    }
}

/// What a frame is asked to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Whatever this pixel shows, counted from the top left.
    Pixel(UVec2),
    /// Each primitive of this node, whether or not it is drawn.
    Node(NodeId),
}
