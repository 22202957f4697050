//! Trades detail for time: fixed [presets](Preset), and a [`Governor`] that holds a frame rate.
//!
//! Both turn a view into a cheaper one, and know nothing of a renderer. The governor has no clock of
//! its own either, so a simulation can drive it. `docs/guide/quality.md` is the manual.

mod decision;
mod governor;
mod heat;
mod levels;
mod load;
mod motion;
#[cfg(test)]
mod tests;

pub use decision::{Decision, Reason};
pub use governor::Governor;
pub use heat::Thermometer;
pub use levels::Preset;
