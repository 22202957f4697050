//! What a governor did, and why.

use std::fmt;

use serde::Serialize;

/// One change that a [`Governor`](super::Governor) has made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The first frame that it applies to, from 0.
    pub frame: u64,
    /// The sum of the times that the governor had been given by then.
    pub time_s: f64,
    /// The level from then on.
    pub level: u32,
    /// Why.
    pub reason: Reason,
    /// What frames were last seen to take: the GPU's time, or without one, the time between them.
    pub cost_ms: f64,
}

/// Why a governor made a change. It prints as a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Frames took too long, so the level fell.
    Slow,
    /// They left time over, so it rose.
    Headroom,
    /// With no GPU time, waiting for the display may hide the time that is left, so it rose to find out.
    Trial,
    /// The device is about to throttle, so it fell.
    Heat,
    /// The camera moves too fast for detail to show, so meshes are coarser at the same level.
    Motion,
    /// That is over.
    Rest,
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Slow => "frames are too slow",
            Self::Headroom => "there is time to spare",
            Self::Trial => "there may be time to spare",
            Self::Heat => "the device is hot",
            Self::Motion => "fast motion hides detail",
            Self::Rest => "detail shows again",
        })
    }
}
