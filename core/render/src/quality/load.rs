//! Turns the times of single frames into figures that a spike does not move.

use arrayvec::ArrayVec;
use claykiln_plan::backend::FRAMES_IN_FLIGHT;
use glam::DVec2;

/// Frames are judged in windows of this long, so that a few steps fit in a second.
const WINDOW_S: f64 = 0.1;
/// A slow frame counts for no more than this of it. So a window has four, and two spikes cannot be
/// its median.
const LONGEST_FRAME_S: f64 = WINDOW_S / 4.0;
/// At thousands of frames a second, this many are enough.
const MAX_FRAMES: usize = 64;
/// The windows that must leave time over before the level rises.
const CALM_WINDOWS: usize = 3;
/// Those over which a few late frames in every window are told from one spike.
const LONG_WINDOWS: usize = 8;

/// What frames take at one level, in milliseconds.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// The median of the last window.
    pub typical: f64,
    /// The means of the last few windows and of many, once there have been as many.
    pub calm: Option<f64>,
    pub long: Option<f64>,
}

/// The frames since the last change.
#[derive(Debug, Default)]
pub(super) struct Load {
    skipped: usize,
    window: ArrayVec<f64, MAX_FRAMES>,
    window_s: f64,
    /// Each window's sum and its count of frames, the newest first.
    sums: ArrayVec<DVec2, LONG_WINDOWS>,
}

impl Load {
    /// Gives a reading at the end of each window. In a mean, no frame counts for more than `max_ms`.
    pub fn add(&mut self, cost_ms: f64, elapsed_s: f64, max_ms: f64) -> Option<Reading> {
        // These were on their way before the change, and the next has made images anew.
        if self.skipped <= FRAMES_IN_FLIGHT {
            self.skipped += 1;
            return None;
        }
        self.window.push(cost_ms);
        self.window_s += elapsed_s.min(LONGEST_FRAME_S);
        if self.window_s < WINDOW_S && !self.window.is_full() {
            return None;
        }
        let mut costs = std::mem::take(&mut self.window);
        self.window_s = 0.0;
        costs.sort_unstable_by(f64::total_cmp);
        self.sums.truncate(LONG_WINDOWS - 1);
        self.sums.insert(0, costs.iter().map(|ms| DVec2::new(ms.min(max_ms), 1.0)).sum());
        let mean_of = |count| {
            self.sums.get(..count).map(|it| it.iter().sum()).map(|sum: DVec2| sum.x / sum.y)
        };
        let typical = costs[(costs.len() - 1) / 2];
        Some(Reading { typical, calm: mean_of(CALM_WINDOWS), long: mean_of(LONG_WINDOWS) })
    }
}
