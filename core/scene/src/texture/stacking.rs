//! 3D and cube textures, which are ordinary images that hold their slices one above another.

use glam::UVec2;

/// What the rows of an image make up. A volume or a cube has no mip levels, and is read with its
/// sampler's `magnify` filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stacking {
    /// One picture.
    Flat,
    /// Square slices, with w = 0 at the top. w wraps as v does.
    Volume,
    /// Six square faces, in the order +X, -X, +Y, -Y, +Z, -Z and turned as Vulkan's are. Filtering
    /// crosses their edges.
    Cube,
}

impl Stacking {
    /// Says what is wrong with an image of this size, if anything is.
    pub(crate) fn check(self, UVec2 { x, y }: UVec2) -> Result<(), String> {
        let wanted = match self {
            Self::Volume if !y.is_multiple_of(x) => "a 3D texture is a vertical strip of squares",
            Self::Cube if y != 6 * x => "a cube texture is a vertical strip of six squares",
            _ => return Ok(()),
        };
        Err(format!("its image is {x}x{y}, and {wanted}"))
    }
}
