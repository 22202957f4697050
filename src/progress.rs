//! How long work says what it is doing.

use std::{
    fmt::Display,
    sync::{Arc, Mutex, PoisonError},
};

/// Something that work has to say.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// What it is doing, and the share of that which is done, if it knows.
    Stage(&'static str, Option<f32>),
    /// How many of a batch's pictures are drawn or have failed, and how many it has in all.
    Pictures(u64, u64),
    /// Nothing is wrong, but people may not expect this.
    Note(&'a str),
    /// A result may not be what was meant.
    Warning(&'a str),
    /// A part of the work is lost, and the rest goes on.
    Failure(&'a str),
}

/// Where events go. It is told from any thread. The default prints all but stages and counts to standard error.
#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(Event) + Send + Sync>);

impl Progress {
    /// Tells `observer` of each event.
    pub fn new(observer: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(observer))
    }

    /// Passes an event on.
    pub fn tell(&self, event: Event) {
        self.0(event);
    }

    /// Starts a stage. It may report the share that is done through what this gives.
    pub fn stage(&self, name: &'static str) -> Arc<dyn Fn(f32) + Send + Sync> {
        self.tell(Event::Stage(name, None));
        let progress = self.clone();
        Arc::new(move |share| progress.tell(Event::Stage(name, Some(share))))
    }

    /// Passes a warning on.
    pub fn warn(&self, problem: impl Display) {
        self.tell(Event::Warning(&problem.to_string()));
    }

    /// Runs `work` beside other work, and gives its warnings with its outcome.
    pub(crate) fn gathering<T>(work: impl FnOnce(&Self) -> T) -> (T, Vec<String>) {
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let kept = warnings.clone();
        let outcome = work(&Self::new(move |event| {
            if let Event::Warning(text) = event {
                kept.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
            }
        }));
        (outcome, std::mem::take(&mut *warnings.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl Event<'_> {
    /// The line that a log shows for it, if it is worth one. It may quote a file, and holds plain text alone.
    pub fn line(&self) -> Option<String> {
        let (kind, text) = match *self {
            Self::Stage(..) | Self::Pictures(..) => return None,
            Self::Note(text) => ("note", text),
            Self::Warning(text) => ("warning", text),
            Self::Failure(text) => ("error", text),
        };
        Some(claykiln_scene::text::line(format_args!("{kind}: {text}")))
    }
}

impl Default for Progress {
    fn default() -> Self {
        Self::new(|event| event.line().into_iter().for_each(|line| eprintln!("{line}")))
    }
}

impl std::fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Progress").finish_non_exhaustive()
    }
}
