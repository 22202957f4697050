//! Holds the level down while the device is hot, before it throttles itself and frames stall.

use std::fmt;

use super::Preset;

/// Says how hot a device is.
pub trait Thermometer: Send {
    /// 1 where the device starts to throttle hard, and less by 1 for each 30 °C below that, as on the
    /// scale of Android's thermal headroom. `None` if it is not known.
    ///
    /// A governor calls it once a second, between two frames, so it must not wait.
    fn heat(&mut self) -> Option<f32>;
}

/// 3 °C from throttling.
const HOT: f32 = 0.9;
/// 9 °C from it. A step up that has to be taken back lowers this for the next, down to 18 °C from it.
const COOL: f32 = 0.7;
const COOLER_BY: f32 = 0.1;
const COOLEST: f32 = 0.4;
/// A fall of more than a sensor's jitter shows that the last step was enough.
const FALLING: f32 = 0.02;
const READ_EVERY_S: f64 = 1.0;
/// A device takes seconds to show what a step has done. Steps up are the ones that can wait.
const STEP_DOWN_S: f64 = 5.0;
const STEP_UP_S: f64 = 15.0;
/// Other programs may be the cause, so heat alone takes the level no lower than this.
const FLOOR: u32 = Preset::Low.level();

pub(super) struct Heat {
    thermometer: Box<dyn Thermometer>,
    /// The highest level that it allows.
    cap: u32,
    cool: f32,
    has_stepped_up: bool,
    read_s: f64,
    /// When the cap last moved, and the heat then.
    step: (f64, f32),
}

impl Heat {
    pub fn new(thermometer: Box<dyn Thermometer>) -> Self {
        let never = f64::NEG_INFINITY;
        Self {
            thermometer,
            cap: Preset::Ultra.level(),
            cool: COOL,
            has_stepped_up: false,
            read_s: never,
            step: (never, 0.0),
        }
    }

    /// The highest level that it allows now. `level` is the one in use.
    pub fn cap(&mut self, level: u32, time_s: f64) -> u32 {
        if time_s - self.read_s < READ_EVERY_S {
            return self.cap;
        }
        self.read_s = time_s;
        let heat = self.thermometer.heat().filter(|heat| heat.is_finite()).unwrap_or(0.0);
        let (waited_s, is_falling) = (time_s - self.step.0, heat < self.step.1 - FALLING);
        if heat >= HOT && waited_s >= STEP_DOWN_S {
            self.cap = level.saturating_sub((!is_falling).into()).max(FLOOR);
            self.step = (time_s, heat);
            if std::mem::take(&mut self.has_stepped_up) {
                self.cool = (self.cool - COOLER_BY).max(COOLEST);
            }
        } else if heat <= self.cool && waited_s >= STEP_UP_S && self.cap < Preset::Ultra.level() {
            (self.cap, self.step) = (self.cap + 1, (time_s, heat));
            // A second step shows that the first has held.
            if std::mem::replace(&mut self.has_stepped_up, true) {
                self.cool = COOL;
            }
        }
        self.cap
    }
}

impl fmt::Debug for Heat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Heat").field("cap", &self.cap).finish_non_exhaustive()
    }
}
