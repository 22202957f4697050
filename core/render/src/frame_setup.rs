//! What a frame is for, and so what it takes from the frames before it and leaves to the next.

use claykiln_scene::view::{Labels, View};

use crate::{
    motion::{KeptPoses, PoseHistory},
    queries::Asked,
    taa::TaaHistory,
    views::{Grid, Sample},
};

/// A camera that turns more than 30° in a frame has cut: at 60 frames a second that is five turns.
const MIN_COSINE_OF_A_TURN: f64 = 0.866;

/// Why a view is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// One of a run of frames.
    Frame,
    /// This sample of a finished picture.
    Sample(u32),
    /// The pose that a finished picture's motion is measured from.
    EarlierPose,
    /// Labels or depths for the frame that follows. It leaves history as it finds it.
    Aside,
}

/// What earlier frames have left on the device.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameHistory {
    pub motion: Option<PoseHistory>,
    /// Of no use without `motion`.
    taa: Option<TaaHistory>,
}

/// How one frame draws its view.
pub(crate) struct FrameSetup {
    pub sample: Sample,
    /// What it is blended with, if it is.
    pub taa: Option<TaaHistory>,
    /// The time since the earlier pose, if there is one that motion can be blurred from.
    pub interval_s: Option<f32>,
    /// What it measures motion from.
    pub earlier_pose: Option<PoseHistory>,
    pub kept_poses: KeptPoses,
    /// If not, nobody sees its colours, and the graph drops all that leads to them.
    pub wants_color: bool,
    /// Whether it has another size than the frames round it, whose HZB it must leave alone.
    pub is_apart: bool,
    /// Whether the frame after it measures from the same pose.
    holds_history: bool,
}

impl FrameSetup {
    /// A frame that `is_exact` samples the centre of each of the picture's pixels.
    pub fn new(view: &View, purpose: Purpose, held: FrameHistory, is_exact: bool) -> Self {
        let (is_frame, effects) = (purpose == Purpose::Frame, view.effects);
        let sample = match purpose {
            Purpose::Frame | Purpose::Aside => [0, 1],
            Purpose::Sample(index) => [index, view.samples],
            Purpose::EarlierPose => [0, view.samples],
        };
        let (blends, blurs) = (is_frame && effects.temporal_antialiasing, effects.shutter_s > 0.0);
        let motion = held.motion.filter(|_| view.labels.motion || blends || blurs);
        let unbroken = motion.filter(|motion| !(is_frame && is_cut(motion, view)));
        let history = blends.then(|| TaaHistory::following(unbroken.and(held.taa), view.size));
        let grid = match purpose {
            Purpose::Frame if is_exact => Grid::new(view.size, 1.0, 0),
            Purpose::Frame => {
                Grid::new(view.size, view.render_scale, history.map_or(0, TaaHistory::phase))
            }
            Purpose::Sample(_) if !is_exact => Grid::of_sample(view.size, sample[0], sample[1]),
            _ => Grid::new(view.size, 1.0, 0),
        };
        // A camera can move while the clock stands still.
        let interval_s = unbroken.filter(|_| blurs).map(|motion| {
            let passed_s = (view.time_s - motion.time_s).abs();
            if is_frame && passed_s > 0.0 { passed_s } else { View::MOTION_INTERVAL_S }
        });

        let holds_history = match purpose {
            Purpose::Frame | Purpose::EarlierPose => false,
            Purpose::Sample(index) => index + 1 < view.samples,
            Purpose::Aside => true,
        };
        let kept_poses = match purpose {
            _ if holds_history => KeptPoses::Nothing,
            Purpose::EarlierPose => KeptPoses::All,
            _ if view.labels.motion => KeptPoses::All,
            Purpose::Frame if blends || blurs => KeptPoses::Seen,
            _ => KeptPoses::Nothing,
        };
        let sample = Sample { grid, index: sample[0], count: sample[1], is_still: !is_frame };
        let wants_color = matches!(purpose, Purpose::Frame | Purpose::Sample(_));
        Self {
            sample,
            taa: history,
            interval_s,
            earlier_pose: motion,
            kept_poses,
            wants_color,
            is_apart: false,
            holds_history,
        }
    }

    /// Whether a label, a pick, a probe or an effect has to know what each pixel shows.
    pub fn is_labelled(&self, view: &View, asked: &Asked) -> bool {
        let is_asked =
            view.labels != Labels::NONE || !asked.pixels.is_empty() || asked.subject.is_some();
        (is_asked && self.sample.index == 0)
            || self.taa.is_some()
            || self.interval_s.is_some()
            || view.effects.focus.is_some()
    }

    /// What the device holds after the frame, whose own pose is `pose`.
    pub fn leaves(&self, held: FrameHistory, pose: PoseHistory) -> FrameHistory {
        if self.holds_history {
            return held;
        }
        let motion = (self.kept_poses != KeptPoses::Nothing).then_some(pose);
        FrameHistory { motion, taa: self.taa }
    }
}

fn is_cut(motion: &PoseHistory, view: &View) -> bool {
    motion.earlier_camera.forward().dot(view.camera.forward()) < MIN_COSINE_OF_A_TURN
}
