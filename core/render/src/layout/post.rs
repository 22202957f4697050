//! What motion and the effects after shading are told.

use glam::{IVec3, Mat4, UVec2, Vec2};

use super::{GROUP_SIDE, Rows, constants, records};

constants! { post_constants:
    /// A depth is multiplied by this to be kept in a half float, which then holds it to 0.05% as far
    /// as 500 million times the near plane's distance.
    DEPTH_SCALE: f32 = 32768.0;
    /// The side of the tiles that note how far their pixels blur. One workgroup covers a tile with
    /// 2x2 pixels to a thread.
    BLUR_TILE_SIDE: u32 = 2 * GROUP_SIDE;
    /// The side, in pixels, of the finest texels of the light that the lens scatters.
    GLOW_TEXEL_SIDE: u32 = 4;
}

records! { post_records:
    /// Where an instance was.
    struct Placement {
        cell_from_mesh: Rows,
        cell: IVec3,
        /// The number of the plan that kept it.
        plan: u32,
    }

    /// What the effects share.
    struct PostFrame {
        /// To where the earlier camera saw a point that has not moved.
        earlier_from_clip: Mat4,
        /// Of the picture, and of what the camera has drawn.
        size: UVec2,
        drawn_size: UVec2,
        /// A place in the picture, times `ratio` and plus `shift`, is that place in what is drawn.
        shift: Vec2,
        ratio: f32,
        exposure: f32,
        /// The depth of what is endlessly far.
        sky_depth: f32,
        /// Differs between frames or samples that are averaged.
        phase: u32,
        has_history: u32,
        unused: u32,
    }

    /// The radius of the circle of confusion, in drawn pixels: above zero where a point is too near,
    /// and below where it is too far.
    struct Defocus {
        radius_at_zero: f32,
        radius_per_depth: f32,
        most_radius: f32,
        most_taps: u32,
    }

    struct Shutter {
        /// How far a streak reaches each way, for each pixel moved.
        reach_per_pixel: f32,
        most_reach: f32,
        most_taps: u32,
        unused: u32,
    }

    struct Glare {
        /// What the lens scatters of the radiance above `threshold`.
        share: f32,
        threshold: f32,
        /// One level's part in the sum of itself and all that are coarser.
        level_share: f32,
        unused: u32,
    }
}
