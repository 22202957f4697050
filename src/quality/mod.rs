//! Trades detail for time: fixed presets, and a governor that holds a frame rate.
//!
//! ```no_run
//! # fn play(renderer: &mut claykiln::Renderer, scene: &claykiln::scene::Scene, view: &claykiln::view::View)
//! # -> Result<(), claykiln::Error> {
//! use claykiln::quality::{Governor, Preset, SystemThermometer};
//! use std::time::Instant;
//!
//! let mut governor = Governor::new(60.0, Preset::Ultra)?.with_thermometer(SystemThermometer::start());
//! let mut last = Instant::now();
//! loop {
//!     let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
//!     let gpu_ms = renderer.stats().and_then(|frame| frame.gpu_ms);
//!     renderer.submit(scene, &governor.adapt(view, elapsed, gpu_ms))?;
//! }
//! # }
//! ```

#[cfg(target_os = "android")]
mod android;
#[cfg(not(target_os = "android"))]
mod sysfs;

use std::{
    sync::mpsc::{self, Receiver, TrySendError},
    thread,
    time::Duration,
};

pub use claykiln_render::quality::{Decision, Governor, Preset, Reason, Thermometer};

/// Android gives no answer to a program that asks more than once a second, or on some versions, two.
const BETWEEN_READINGS: Duration = Duration::from_secs(2);

/// This machine's heat: from the thermal zones and the processors' sensors on Linux, and from the
/// thermal headroom on Android 12 or later. Elsewhere it knows none.
///
/// A sensor may take many milliseconds to answer, so they are read on a thread of their own, which
/// ends soon after this is dropped.
#[derive(Debug)]
pub struct SystemThermometer {
    readings: Receiver<Option<f32>>,
    newest: Option<f32>,
}

impl SystemThermometer {
    /// Starts to read the sensors.
    pub fn start() -> Self {
        #[cfg(target_os = "android")]
        let open = android::Headroom::open;
        #[cfg(not(target_os = "android"))]
        let open = || sysfs::Sensors::under("/sys".as_ref());
        Self::polling(open, BETWEEN_READINGS)
    }

    fn polling<T: Thermometer>(
        open: impl FnOnce() -> Option<T> + Send + 'static,
        pause: Duration,
    ) -> Self {
        let (sender, readings) = mpsc::sync_channel(1);
        let poll = move || {
            let Some(mut sensors) = open() else { return };
            while !matches!(sender.try_send(sensors.heat()), Err(TrySendError::Disconnected(_))) {
                thread::sleep(pause);
            }
        };
        // A process that may start no thread goes without.
        _ = thread::Builder::new().name("thermometer".into()).spawn(poll);
        Self { readings, newest: None }
    }
}

impl Thermometer for SystemThermometer {
    fn heat(&mut self) -> Option<f32> {
        self.newest = self.readings.try_recv().unwrap_or(self.newest);
        self.newest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Waits for each reading that the test gives it.
    struct Slow(Receiver<f32>);

    impl Thermometer for Slow {
        fn heat(&mut self) -> Option<f32> {
            self.0.recv().ok()
        }
    }

    #[test]
    fn a_sensor_that_hangs_holds_up_no_frame_and_is_let_go_at_the_end() {
        let (give, given) = mpsc::sync_channel(0);
        let mut thermometer = SystemThermometer::polling(|| Some(Slow(given)), Duration::ZERO);
        assert_eq!(thermometer.heat(), None);
        // It takes the second only once it has handed on the first.
        (0..2).for_each(|_| give.send(0.5).unwrap());
        assert_eq!([(); 3].map(|()| thermometer.heat()), [Some(0.5); 3]);
        drop(thermometer);
        assert!((0..2).any(|_| give.send(0.5).is_err()));
    }
}
