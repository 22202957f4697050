//! Which pixels a projected triangle covers, in exact integer arithmetic.

use std::ops::Range;

use glam::{DVec2, I64Vec2, UVec2};

/// Vertices snap to this many steps a pixel.
const STEPS: i64 = 256;

/// A projected vertex.
#[derive(Clone, Copy, Default)]
pub struct Corner {
    /// In steps from the centre of the top left pixel.
    at: I64Vec2,
    depth: f64,
}

impl Corner {
    /// Snaps a position in pixels from the picture's top left corner.
    pub fn new(pixel: DVec2, depth: f64) -> Self {
        let steps = (pixel - 0.5) * STEPS as f64;
        Self { at: steps.map(f64::round_ties_even).as_i64vec2(), depth }
    }
}

/// A triangle that may cover a pixel's centre.
pub struct Outline {
    /// Clockwise in the picture.
    corners: [I64Vec2; 3],
    /// The pixels of its bounding box that are in the picture.
    pub rows: Range<u32>,
    columns: Range<u32>,
    /// At the first corner, and its change for each step right and down.
    depth: f64,
    depth_slope: DVec2,
}

impl Outline {
    /// `None` if it plainly covers nothing, or if `is_drawn` refuses it, when told whether it runs
    /// counter-clockwise.
    pub fn new(corners: [Corner; 3], size: UVec2, is_drawn: impl Fn(bool) -> bool) -> Option<Self> {
        let [a, b, c] = corners;
        let first = (a.at.min(b.at).min(c.at) + (STEPS - 1)).max(I64Vec2::ZERO) / STEPS;
        let end = ((a.at.max(b.at).max(c.at) + STEPS) / STEPS).min(size.as_i64vec2());
        let area = (b.at - a.at).perp_dot(c.at - a.at);
        if first.x >= end.x || first.y >= end.y || area == 0 || !is_drawn(area < 0) {
            return None;
        }
        let rise =
            |to: Corner, other: Corner| (to.depth - a.depth) * (other.at - a.at).as_dvec2().perp();
        Some(Self {
            corners: if area > 0 { [a.at, b.at, c.at] } else { [a.at, c.at, b.at] },
            rows: first.y as u32..end.y as u32,
            columns: first.x as u32..end.x as u32,
            depth: a.depth,
            depth_slope: (rise(c, b) - rise(b, c)) / area as f64,
        })
    }

    /// The pixels of row `y` whose centres are inside, or on a top or left edge.
    pub fn span(&self, y: u32) -> Range<u32> {
        let (mut first, mut end) = (i64::from(self.columns.start), i64::from(self.columns.end));
        let [a, b, c] = self.corners;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let edge = to - from;
            let is_top_left = edge.y < 0 || (edge.y == 0 && edge.x > 0);
            // Pixel x is inside where `room >= x * fall`.
            let row_start = I64Vec2::new(0, i64::from(y) * STEPS);
            let room = edge.perp_dot(row_start - from) - i64::from(!is_top_left);
            let fall = edge.y * STEPS;
            if fall > 0 {
                end = end.min(room.div_euclid(fall) + 1);
            } else if fall < 0 {
                first = first.max(-room.div_euclid(-fall));
            } else if room < 0 {
                return 0..0;
            }
        }
        if first < end { first as u32..end as u32 } else { 0..0 }
    }

    /// z/w along row `y`, for each x.
    pub fn depths(&self, y: u32) -> impl Fn(u32) -> f32 {
        let row_start = I64Vec2::new(0, i64::from(y) * STEPS) - self.corners[0];
        let start = self.depth + self.depth_slope.dot(row_start.as_dvec2());
        let slope = self.depth_slope.x * STEPS as f64;
        move |x| (start + slope * f64::from(x)) as f32
    }
}
