//! What a plan is for, and so what it takes from the frames before it and leaves to the next.

use claykiln_scene::view::View;

use crate::passes::{Grid, History, Keeping, Motion, Post};

/// A camera that turns more than 30° in a frame has cut: at 60 frames a second that is five turns.
const LEAST_COSINE_OF_A_TURN: f64 = 0.866;

/// Why a view is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// One of a run of frames.
    Frame,
    /// This sample of a finished picture.
    Sample(u32),
    /// The pose that a finished picture's motion is measured from.
    EarlierPose,
    /// Labels or depths for the plan that follows. It leaves the past as it finds it.
    Aside,
}

/// What earlier plans have left on the device.
#[derive(Clone, Copy, Default)]
pub(super) struct Past {
    pub motion: Option<Motion>,
    /// Of no use without `motion`.
    history: Option<History>,
}

/// How one plan draws its view.
pub(super) struct Course {
    /// Which sample it is, of how many.
    pub sample: [u32; 2],
    pub post: Post,
    /// What it measures motion from.
    pub motion: Option<Motion>,
    pub keeping: Keeping,
    /// Whether the plan after it measures from the same pose.
    holds_past: bool,
}

impl Course {
    /// A frame that `is_exact` samples the centre of each of the picture's pixels.
    pub fn new(view: &View, purpose: Purpose, past: Past, is_exact: bool) -> Self {
        let (is_frame, effects) = (purpose == Purpose::Frame, view.effects);
        let sample = match purpose {
            Purpose::Frame | Purpose::Aside => [0, 1],
            Purpose::Sample(index) => [index, view.samples],
            Purpose::EarlierPose => [0, view.samples],
        };
        let (blends, blurs) = (is_frame && effects.temporal_antialiasing, effects.shutter_s > 0.0);
        let motion = past.motion.filter(|_| view.labels.motion || blends || blurs);
        let unbroken = motion.filter(|motion| !(is_frame && is_cut(motion, view)));
        let history = blends.then(|| History::following(unbroken.and(past.history), view.size));
        let grid = match purpose {
            Purpose::Frame if is_exact => Grid::new(view.size, 1.0, 0),
            Purpose::Frame => {
                Grid::new(view.size, view.render_scale, history.map_or(0, History::phase))
            }
            Purpose::Sample(_) if !is_exact => Grid::of_sample(view.size, sample[0], sample[1]),
            _ => Grid::new(view.size, 1.0, 0),
        };
        // A camera can move while the clock stands still.
        let interval_s = unbroken.filter(|_| blurs).map(|motion| {
            let passed_s = (view.time_s - motion.time_s).abs();
            if is_frame && passed_s > 0.0 { passed_s } else { View::MOTION_INTERVAL_S }
        });

        let holds_past = match purpose {
            Purpose::Frame | Purpose::EarlierPose => false,
            Purpose::Sample(index) => index + 1 < view.samples,
            Purpose::Aside => true,
        };
        let keeping = match purpose {
            _ if holds_past => Keeping::Nothing,
            Purpose::EarlierPose => Keeping::All,
            _ if view.labels.motion => Keeping::All,
            Purpose::Frame if blends || blurs => Keeping::Seen,
            _ => Keeping::Nothing,
        };
        let post = Post { grid, history, interval_s, is_still: !is_frame };
        Self { sample, post, motion, keeping, holds_past }
    }

    /// What the device holds after the plan, whose own pose is `pose`.
    pub fn leaves(&self, past: Past, pose: Motion) -> Past {
        if self.holds_past {
            return past;
        }
        let motion = (self.keeping != Keeping::Nothing).then_some(pose);
        Past { motion, history: self.post.history }
    }
}

fn is_cut(motion: &Motion, view: &View) -> bool {
    motion.earlier_camera.forward().dot(view.camera.forward()) < LEAST_COSINE_OF_A_TURN
}
