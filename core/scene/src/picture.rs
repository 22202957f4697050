//! A finished picture and its labels.

use glam::{UVec2, Vec2, Vec3, Vec4};

/// Colour, and the labels that the view asked for. Every list is row by row, top row first; one
/// that was not asked for is empty.
#[derive(Clone, Default, PartialEq)]
pub struct Picture {
    /// Width and height in pixels.
    pub size: UVec2,
    /// sRGB with straight alpha.
    pub color: Vec<[u8; 4]>,
    /// Radiance after exposure, with no tone curve and no limit of one. It is premultiplied by its
    /// alpha, as in an EXR file.
    pub linear_color: Vec<Vec4>,
    /// Distance along the view axis; 0 for the background.
    pub depth: Vec<f32>,
    /// The [`label`](crate::scene::Node::label) of the node in each pixel; 0 for the background.
    pub ids: Vec<u32>,
    /// Unit shading normals in world space; 0 for the background.
    pub normals: Vec<Vec3>,
    /// How far the surface in each pixel has moved, in pixels, x right and y down; 0 for the
    /// background.
    pub motion: Vec<Vec2>,
    /// Whether a finished picture has the background in every pixel.
    #[doc(hidden)]
    pub is_all_background: bool,
}

impl Picture {
    /// Whether there is nothing to see in a finished picture: no surface is in view, or all is black.
    pub fn shows_nothing(&self) -> bool {
        self.is_all_background || self.color.iter().all(|&pixel| pixel == [0, 0, 0, u8::MAX])
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Picture({}x{})", self.size.x, self.size.y)
    }
}
