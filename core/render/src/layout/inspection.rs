//! What the shaders that inspect a frame are told, and what they find.

use glam::UVec2;

use super::{EARLIER_VIEW, constants, records};

constants! { inspection_constants:
    /// A value of [`Shown::what`].
    SHOW_CLUSTERS: u32 = 0;
    SHOW_LOD: u32 = 1;
    SHOW_BATCHES: u32 = 2;
    SHOW_OVERDRAW: u32 = 3;
    SHOW_DEPTH: u32 = 4;
    SHOW_NORMALS: u32 = 5;
    SHOW_MOTION: u32 = 6;
    SHOW_PYRAMID: u32 = 7;
    SHOW_CASCADES: u32 = 8;
    SHOW_LIGHTS: u32 = 9;
    /// An image: of floats, of ids, of depths, or of the bits of depths.
    SHOW_FLOATS: u32 = 10;
    SHOW_IDS: u32 = 11;
    SHOW_DEPTHS: u32 = 12;
    SHOW_DEPTH_BITS: u32 = 13;

    NO_TRIANGLE: u32 = u32::MAX;
}

records! { inspection_records:
    /// A debug view.
    struct Shown {
        what: u32,
        /// Where the ring has each instance's draw call.
        calls_word: u32,
        /// Of the image that is shown.
        size: UVec2,
    }

    /// What one view's tests make of an instance.
    struct ViewProbe {
        /// The plane that its box is farthest beyond, plus one, and by how much.
        plane: u32,
        beyond: f32,
        /// The pixels that its box may cover.
        pixels: UVec2,
        /// The box's greatest depth, and the least that matters in those pixels.
        nearest: f32,
        least: f32,
        /// Its clusters, and the triangles of those that were drawn.
        chosen: u32,
        facing_away: u32,
        outside: u32,
        too_small: u32,
        hidden: u32,
        drawn: u32,
        triangles: u32,
        unused: u32,
    }

    /// A question about an instance, and its answer.
    struct Probe {
        pixel: UVec2,
        /// Plus one; or zero, for whichever is in the pixel.
        asked: u32,
        /// Plus one; or zero, for the background.
        found: u32,
        /// In the pixel, if Clay drew it.
        triangle: u32,
        /// What the draw distance and the density make of it.
        left_out: u32,
        views: [ViewProbe; EARLIER_VIEW as usize],
    }
}
