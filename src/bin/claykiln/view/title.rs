//! The frame statistics in the window's title.

use std::time::{Duration, Instant};

use claykiln::FrameStats;

/// Slow enough to read.
const BETWEEN_CHANGES: Duration = Duration::from_millis(500);

/// Counts frames from one change of the title to the next.
pub struct Title {
    since: Instant,
    frames: u32,
}

impl Title {
    pub fn new() -> Self {
        Self { since: Instant::now(), frames: 0 }
    }

    /// Counts a frame, and gives the figures if they are due. `newest` has finished.
    pub fn figures(&mut self, newest: &FrameStats) -> Option<String> {
        self.frames += 1;
        let elapsed = self.since.elapsed();
        if elapsed < BETWEEN_CHANGES {
            return None;
        }
        let rate = f64::from(std::mem::replace(self, Self::new()).frames) / elapsed.as_secs_f64();
        let FrameStats { instances_visible, instances_total, triangles_drawn, draw_calls, .. } =
            newest;
        // Not every device has timestamps.
        let gpu = newest.gpu_ms.map(|ms| format!(", GPU {ms:.2} ms")).unwrap_or_default();
        Some(format!(
            "{rate:.0} fps{gpu} | instances {instances_visible} of {instances_total}, \
             triangles {triangles_drawn}, draws {draw_calls}"
        ))
    }
}
