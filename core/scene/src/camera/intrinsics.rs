//! A calibrated camera's numbers.

use glam::{DVec2, UVec2};

/// The focal lengths and the principal point of a pinhole camera, in pixels of a picture.
///
/// Pixels count from the picture's top left corner, x right and y down, so the first pixel's centre
/// is at (0.5, 0.5). OpenCV puts it at (0, 0): add a half to its `cx` and `cy`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intrinsics {
    /// `fx` and `fy`. They differ where pixels are not square.
    pub focal_px: DVec2,
    /// `cx` and `cy`: where the view axis meets the picture. It may lie outside.
    pub centre_px: DVec2,
    /// The picture's width and height.
    pub size: UVec2,
}

impl Intrinsics {
    /// `[fx, fy]` and `[cx, cy]`, for a picture of this `size`.
    pub fn new(
        focal_px: impl Into<DVec2>,
        centre_px: impl Into<DVec2>,
        size: impl Into<UVec2>,
    ) -> Self {
        Self { focal_px: focal_px.into(), centre_px: centre_px.into(), size: size.into() }
    }

    /// The same lens in a picture of another size: scaled to its height, and then widened or cropped
    /// alike on both sides.
    pub(super) fn resized(self, size: UVec2) -> Self {
        let scale = f64::from(size.y) / f64::from(self.size.y);
        let border = (size.as_dvec2() - scale * self.size.as_dvec2()) / 2.0;
        Self::new(scale * self.focal_px, scale * self.centre_px + border, size)
    }

    /// Where the ray through the picture's middle is after going one unit ahead, with +Y up.
    pub(super) fn middle_slope(self) -> DVec2 {
        (self.size.as_dvec2() / 2.0 - self.centre_px) / self.focal_px * DVec2::new(1.0, -1.0)
    }

    /// Whether single precision can draw through them. The bounds lie far beyond any real lens.
    pub(super) fn are_drawable(self) -> bool {
        /// In heights of the picture. A pixel so far from the principal point still has a few bits.
        const FARTHEST_CENTRE: f64 = 1e3;
        const FOCAL_LENGTHS: std::ops::RangeInclusive<f64> = 1e-4..=1e6;
        let height = f64::from(self.size.y);
        let off_centre = (self.centre_px - self.size.as_dvec2() / 2.0).abs() / height;
        self.size.x > 0
            && (self.focal_px / height).to_array().iter().all(|it| FOCAL_LENGTHS.contains(it))
            && off_centre.cmple(DVec2::splat(FARTHEST_CENTRE)).all()
    }
}
