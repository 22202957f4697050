//! Progress on standard error: nothing for a short run, a line that updates on a terminal, and a new
//! line now and then in a log.

use std::{
    fmt::Display,
    io::IsTerminal,
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const QUIET_ON_TERMINAL: Duration = Duration::from_millis(700);
const BETWEEN_REDRAWS: Duration = Duration::from_millis(100);
const BETWEEN_LOG_LINES: Duration = Duration::from_secs(3);

/// Prints a line on standard error. It may quote a file, so the terminal gets it as plain text.
pub fn say(message: impl Display) {
    eprintln!("{}", claykiln_scene::text::line(message));
}

/// Shows what is going on, until it is dropped.
pub struct Progress {
    line: ProgressBar,
    /// Dropping the sender stops the thread.
    display: Option<(Sender<()>, JoinHandle<()>)>,
    /// The warnings that it had nowhere to show.
    kept: Mutex<Vec<String>>,
}

impl Progress {
    pub fn start() -> Self {
        let line = ProgressBar::hidden().with_style(ProgressStyle::default_spinner());
        let (shown, (running, stopped)) = (line.clone(), mpsc::channel());
        let display = Some((running, thread::spawn(move || display(&shown, &stopped))));
        Self { line, display, kept: Mutex::default() }
    }

    /// One that shows no stage and keeps its warnings, for work that goes on beside other work.
    pub fn unseen() -> Self {
        Self { line: ProgressBar::hidden(), display: None, kept: Mutex::default() }
    }

    pub fn into_warnings(mut self) -> Vec<String> {
        self.kept.get_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Says how far the work has come, in the stage's place.
    pub fn show(&self, state: String) {
        self.line.set_message(state);
    }

    pub fn warn(&self, problem: impl Display) {
        if self.display.is_some() {
            self.say(format_args!("warning: {problem}"));
        } else if let Ok(mut kept) = self.kept.lock() {
            kept.push(problem.to_string());
        }
    }

    /// Starts a stage. It may report the share that is done through what this gives.
    pub fn stage(&self, name: &'static str) -> Arc<dyn Fn(f32) + Send + Sync> {
        let line = self.line.clone();
        line.set_message(name);
        Arc::new(move |share| line.set_message(format!("{name}: {:.0}%", 100.0 * share)))
    }

    /// Prints a line that stays.
    pub fn say(&self, text: std::fmt::Arguments) {
        self.line.suspend(|| say(text));
    }
}

impl Drop for Progress {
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
