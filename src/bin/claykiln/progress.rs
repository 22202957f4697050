//! Progress on standard error: nothing for a short run, a line that updates on a terminal, and a new
//! line now and then in a log.

use std::{
    fmt::Display,
    io::IsTerminal,
    ops::Deref,
    sync::{
        OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use claykiln::progress::{Event, Progress};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

const QUIET_ON_TERMINAL: Duration = Duration::from_millis(700);
const BETWEEN_REDRAWS: Duration = Duration::from_millis(100);
const BETWEEN_LOG_LINES: Duration = Duration::from_secs(3);

/// Prints a line on standard error. It may quote a file, so the terminal gets it as plain text.
pub fn say(message: impl Display) {
    eprintln!("{}", claykiln_scene::text::line(message));
}

/// Shows what is going on, until it is dropped.
pub struct Terminal {
    progress: Progress,
    /// Dropping the sender stops the thread.
    display: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Terminal {
    pub fn start() -> Self {
        let line = ProgressBar::hidden().with_style(ProgressStyle::default_spinner());
        let (shown, (running, stopped), first_picture) =
            (line.clone(), mpsc::channel(), OnceLock::new());
        let display = Some((running, thread::spawn(move || display(&shown, &stopped))));
        let progress = Progress::new(move |event| match event {
            Event::Stage(name, None) => line.set_message(name),
            Event::Stage(name, Some(share)) => {
                line.set_message(format!("{name}: {:.0}%", 100.0 * share))
            }
            Event::Pictures(ended, total) => line.set_message(state(
                ended,
                total,
                first_picture.get_or_init(Instant::now).elapsed(),
            )),
            _ => line.suspend(|| event.line().into_iter().for_each(say)),
        });
        Self { progress, display }
    }
}

impl Deref for Terminal {
    type Target = Progress;

    fn deref(&self) -> &Progress {
        &self.progress
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.display.take() {
            drop(running);
            thread.join().ok();
        }
    }
}

fn display(line: &ProgressBar, stopped: &Receiver<()>) {
    let runs_for = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !std::io::stderr().is_terminal() {
        while runs_for(BETWEEN_LOG_LINES) {
            eprintln!("{} ({} s)", line.message(), line.elapsed().as_secs());
        }
    } else if runs_for(QUIET_ON_TERMINAL) {
        line.set_draw_target(ProgressDrawTarget::stderr());
        while runs_for(BETWEEN_REDRAWS) {
            line.tick();
        }
        line.finish_and_clear();
    }
}

fn state(ended: u64, total: u64, time: Duration) -> String {
    let rate = ended as f64 / time.as_secs_f64();
    let left = Duration::try_from_secs_f64((total - ended) as f64 / rate).unwrap_or_default();
    format!("{ended} of {total} pictures, {rate:.1} a second, {} left", HumanDuration(left))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_from_the_rate_so_far() {
        let shown = state(100, 1300, Duration::from_secs(50));
        assert_eq!(shown, "100 of 1300 pictures, 2.0 a second, 10 minutes left");
    }
}
