//! What this process has used. Only Unix is asked; elsewhere the figures are absent.

pub use system::{cpu_ms, peak_rss_mb};

#[cfg(unix)]
mod system {
    use std::time::Duration;

    use nix::{
        sys::resource::{UsageWho, getrusage},
        time::ClockId,
    };

    /// The processor time of all threads so far.
    pub fn cpu_ms() -> Option<f64> {
        Some(Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now().ok()?).as_secs_f64() * 1e3)
    }

    /// The most memory held at once, in units of 2²⁰ bytes.
    pub fn peak_rss_mb() -> Option<f64> {
        const UNITS_A_MB: f64 = if cfg!(target_vendor = "apple") { 1_048_576.0 } else { 1024.0 };
        Some(getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss() as f64 / UNITS_A_MB)
    }
}

#[cfg(not(unix))]
mod system {
    pub fn cpu_ms() -> Option<f64> {
        None
    }

    pub fn peak_rss_mb() -> Option<f64> {
        None
    }
}
