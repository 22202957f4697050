//! Chooses each frame's level.
//!
//! It falls at once when frames are slow, as far as the levels' guessed costs say, and rises when they
//! leave time over. A guess can be wrong, so after a fall it *holds* until the load drops or a wait is
//! over. That keeps it from going up and down.

use std::{collections::VecDeque, time::Duration};

use claykiln_scene::{scene::SceneError, view::View};

use super::{
    Decision, Preset, Reason, Thermometer,
    heat::Heat,
    levels::LEVELS,
    load::{Load, Reading},
    motion::Motion,
};

/// Shares of a frame's time: past the first the level falls, and a change aims for the second. The
/// GPU needs some to spare, for what its timestamps leave out.
const GPU_SHARES: [f64; 2] = [0.95, 0.85];
/// The time between frames is the whole share when the display holds them back.
const WALL_SHARES: [f64; 2] = [1.05, 0.95];
/// A spike counts as one missed frame, however long it is.
const SPIKE_SHARE: f64 = 2.0;
/// Frames that take longer than this share were not held back by the display, and hide no time.
const ON_TIME_SHARE: f64 = 1.02;
/// How long it holds after a fall at first, and once rises have failed again and again.
const FIRST_WAIT_S: f64 = 4.0;
const LONGEST_WAIT_S: f64 = 32.0;
/// Frames that cost less than this share of what they did show that the load has dropped.
const RELIEF: f64 = 0.85;
/// In fast motion, meshes may stray this many times as far.
const HURRIED_LOD: f32 = 2.0;
const DECISIONS_KEPT: usize = 256;

/// Holds a frame rate by limiting each frame's view. No level needs a new pipeline.
#[derive(Debug)]
pub struct Governor {
    budget_ms: f64,
    ceiling: u32,
    level: u32,
    frame: u64,
    time_s: f64,
    load: Load,
    cost_ms: f64,
    hold: Hold,
    /// When the level last rose, unless it has fallen since.
    risen_s: Option<f64>,
    /// The falls since frames were last fast enough.
    falls: u32,
    heat: Option<Heat>,
    motion: Motion,
    is_hurried: bool,
    decisions: VecDeque<Decision>,
}

/// Keeps the level from rising after a fall. The default is none.
#[derive(Debug, Default)]
struct Hold {
    until_s: f64,
    wait_s: f64,
    /// What frames cost when the level in use was first measured.
    first_ms: Option<f64>,
}

impl Governor {
    /// It starts at `ceiling`, and never goes above it.
    ///
    /// # Errors
    ///
    /// If `target_fps` is not a number above zero.
    pub fn new(target_fps: f32, ceiling: Preset) -> Result<Self, SceneError> {
        if !(target_fps > 0.0 && target_fps.is_finite()) {
            let problem = format!("{target_fps} is not a number above zero");
            return Err(SceneError::invalid("frame rate", problem));
        }
        Ok(Self {
            budget_ms: 1e3 / f64::from(target_fps),
            ceiling: ceiling.level(),
            level: ceiling.level(),
            frame: 0,
            time_s: 0.0,
            load: Load::default(),
            cost_ms: 0.0,
            hold: Hold::default(),
            risen_s: None,
            falls: 0,
            heat: None,
            motion: Motion::default(),
            is_hurried: false,
            decisions: VecDeque::with_capacity(DECISIONS_KEPT),
        })
    }

    /// The same governor, which also keeps the device from throttling.
    #[must_use]
    pub fn with_thermometer(self, thermometer: impl Thermometer + 'static) -> Self {
        Self { heat: Some(Heat::new(Box::new(thermometer))), ..self }
    }

    /// Gives the view to submit in place of `wanted`. Call it once a frame, with the time since the
    /// last call and the [GPU's time](crate::renderer::FrameStats::gpu_ms) for the newest finished frame.
    #[must_use]
    pub fn adapt(&mut self, wanted: &View, elapsed: Duration, gpu_ms: Option<f64>) -> View {
        let elapsed_s = elapsed.as_secs_f64();
        self.time_s += elapsed_s;
        let cap = self.heat.as_mut().map(|heat| heat.cap(self.level, self.time_s));
        let top = cap.map_or(self.ceiling, |cap| cap.min(self.ceiling));
        if top < self.level {
            self.risen_s = None;
            self.change(top, Reason::Heat);
        }
        let gpu_ms = gpu_ms.filter(|ms| ms.is_finite()).map(|ms| ms.max(0.0));
        let cost_ms = gpu_ms.unwrap_or(1e3 * elapsed_s);
        if let Some(reading) = self.load.add(cost_ms, elapsed_s, SPIKE_SHARE * self.budget_ms) {
            self.judge(reading, top, gpu_ms.is_some());
        }
        // A device that has time for everything saves nothing.
        let is_hurried =
            self.motion.is_fast(&wanted.camera, self.time_s) && self.level < self.ceiling;
        if std::mem::replace(&mut self.is_hurried, is_hurried) != is_hurried {
            self.note(if is_hurried { Reason::Motion } else { Reason::Rest });
        }
        self.frame += 1;
        self.limit(wanted)
    }

    /// `wanted` as the last frame was limited.
    #[must_use]
    pub fn limit(&self, wanted: &View) -> View {
        let mut view = LEVELS[self.level as usize].limit(wanted);
        view.lod_error_px *= if self.is_hurried { HURRIED_LOD } else { 1.0 };
        view
    }

    /// From 0 to that of [`Preset::Ultra`].
    pub fn level(&self) -> u32 {
        self.level
    }

    /// The last 256, oldest first.
    pub fn decisions(&self) -> impl DoubleEndedIterator<Item = &Decision> {
        self.decisions.iter()
    }

    fn judge(&mut self, Reading { typical, calm, long }: Reading, top: u32, has_gpu_time: bool) {
        let shares = if has_gpu_time { GPU_SHARES } else { WALL_SHARES };
        let [limit_ms, aim_ms] = shares.map(|share| share * self.budget_ms);
        self.cost_ms = long.map_or(typical, |long| long.max(typical));
        if self.cost_ms > limit_ms {
            return self.fall(aim_ms, has_gpu_time);
        }
        self.falls = 0;
        // A rise that has held for so long shows that the load is not what it was.
        if self.risen_s.take_if(|it| self.time_s - *it >= LONGEST_WAIT_S).is_some() {
            self.hold = Hold::default();
        }
        let first_ms = *self.hold.first_ms.get_or_insert(typical);
        let Some(calm) = calm.filter(|&calm| calm <= limit_ms) else { return };
        self.cost_ms = calm.max(typical);
        if self.cost_ms < RELIEF * first_ms {
            self.hold = Hold::default();
        }
        if self.time_s >= self.hold.until_s && self.level < top {
            self.rise(aim_ms, top, has_gpu_time);
        }
    }

    fn rise(&mut self, aim_ms: f64, top: u32, has_gpu_time: bool) {
        // Under the load that made it fall, it feels its way.
        let top = if self.hold.wait_s > 0.0 { self.level + 1 } else { top };
        let level = self.highest_within(aim_ms).min(top);
        if level > self.level {
            self.change(level, Reason::Headroom);
        } else if !has_gpu_time && self.cost_ms <= ON_TIME_SHARE * self.budget_ms {
            self.change(self.level + 1, Reason::Trial);
        } else {
            return;
        }
        self.risen_s = Some(self.time_s);
    }

    fn fall(&mut self, aim_ms: f64, has_gpu_time: bool) {
        if self.level == 0 {
            return;
        }
        // Each fall that was not enough shows that the levels save less than was guessed.
        self.falls += 1;
        let next = self.level.saturating_sub(self.falls);
        let rise_failed = self.risen_s.take().is_some();
        let (level, wait_s) = match (rise_failed && self.hold.wait_s > 0.0, has_gpu_time) {
            (false, _) => {
                (self.highest_within(aim_ms).min(next), self.hold.wait_s.max(FIRST_WAIT_S))
            }
            // The GPU's time will show a drop in the load, which without it only a trial may find.
            (true, true) => (next, LONGEST_WAIT_S),
            (true, false) => (next, (2.0 * self.hold.wait_s).min(LONGEST_WAIT_S)),
        };
        self.hold = Hold { until_s: self.time_s + wait_s, wait_s, first_ms: None };
        self.change(level, Reason::Slow);
    }

    /// The highest level that is guessed to take no longer than `ms`, or else the lowest.
    fn highest_within(&self, ms: f64) -> u32 {
        let top_ms = self.cost_ms / LEVELS[self.level as usize].cost;
        LEVELS.iter().rposition(|level| level.cost * top_ms <= ms).unwrap_or(0) as u32
    }

    fn change(&mut self, level: u32, reason: Reason) {
        (self.level, self.load, self.hold.first_ms) = (level, Load::default(), None);
        self.note(reason);
    }

    fn note(&mut self, reason: Reason) {
        let Self { frame, time_s, level, cost_ms, .. } = *self;
        if self.decisions.len() == DECISIONS_KEPT {
            self.decisions.pop_front();
        }
        self.decisions.push_back(Decision { frame, time_s, level, reason, cost_ms });
    }
}
