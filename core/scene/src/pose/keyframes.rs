//! Reads a channel between its keyframes, as in appendix C of the glTF specification.

use glam::{DQuat, DVec3, DVec4};

use crate::scene::{Interpolation, Keys};

/// A channel at one moment.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    channel: Keys<'a>,
    /// The keyframes before and after. Outside the channel's times both are the nearest one.
    keys: [usize; 2],
    /// The time between them.
    interval_s: f64,
    /// From 0 at the first to 1 at the second.
    progress: f64,
}

impl<'a> Sample<'a> {
    pub fn of(channel: Keys<'a>, clip_time_s: f32) -> Self {
        let times_s = channel.times_s;
        let passed = times_s.partition_point(|&key_s| key_s <= clip_time_s);
        let keys = [passed.saturating_sub(1), passed.min(times_s.len() - 1)];
        let [start_s, end_s] = keys.map(|key| f64::from(times_s[key]));
        let interval_s = end_s - start_s;
        let holds = interval_s == 0.0 || channel.interpolation == Interpolation::Step;
        let progress = if holds { 0.0 } else { (f64::from(clip_time_s) - start_s) / interval_s };
        Self { channel, keys, interval_s, progress }
    }

    /// One component of the value, or zero if it has fewer.
    pub fn number(&self, component: usize) -> f64 {
        let components = self.channel.components();
        if component >= components {
            return 0.0;
        }
        let stored = |value: usize| f64::from(self.channel.values[value * components + component]);
        let ([before, after], t) = (self.keys, self.progress);
        if self.channel.interpolation != Interpolation::CubicSpline {
            return stored(before) * (1.0 - t) + stored(after) * t;
        }
        let (start, leaving) = (stored(3 * before + 1), stored(3 * before + 2));
        let (arriving, end) = (stored(3 * after), stored(3 * after + 1));
        let eased = t * t * (3.0 - 2.0 * t);
        let bend = t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t);
        start * (1.0 - eased) + end * eased + self.interval_s * bend
    }

    /// The first four components.
    pub fn numbers(&self) -> DVec4 {
        DVec4::from([0, 1, 2, 3].map(|component| self.number(component)))
    }

    /// The value of a translation or scale channel.
    pub fn vector(&self) -> DVec3 {
        DVec3::from([0, 1, 2].map(|component| self.number(component)))
    }

    /// The value of a rotation channel. A quaternion with no length is no rotation.
    pub fn rotation(&self) -> DQuat {
        let unit = |sample: Self| DQuat::from_vec4(sample.numbers().normalize_or(DVec4::W));
        if self.channel.interpolation != Interpolation::Linear {
            return unit(*self);
        }
        let [start, end] = [0.0, 1.0].map(|progress| unit(Self { progress, ..*self }));
        start.slerp(end, self.progress)
    }
}
