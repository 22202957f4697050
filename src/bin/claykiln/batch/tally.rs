//! Tells the report and the user how each piece of work ended.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use claykiln::DeviceInfo;
use claykiln_scene::text;
use indicatif::HumanDuration;

use super::{
    inputs::Source,
    job::Task,
    report::{Event, Report},
    stamp::Stamp,
};
use crate::{picture_files::PictureFiles, progress::Progress};

/// The views that were lost, by each scene's whole path.
type Failures = HashMap<PathBuf, HashSet<Option<u32>>>;

pub struct Tally<'a> {
    pub report: &'a Report,
    progress: &'a Progress,
    /// The pictures that this run has to draw.
    total: u64,
    drawn: AtomicU64,
    failed: AtomicU64,
    warnings: AtomicU64,
    failures: Mutex<Failures>,
    started: Instant,
}

impl<'a> Tally<'a> {
    /// The time left is judged from here on.
    pub fn start(report: &'a Report, progress: &'a Progress, total: u64) -> Self {
        let (drawn, failed, warnings, failures) = Default::default();
        Self { report, progress, total, drawn, failed, warnings, failures, started: Instant::now() }
    }

    pub fn drawn(
        &self,
        task: &Task,
        view: u32,
        files: &PictureFiles,
        device: &DeviceInfo,
        stamp: Stamp,
    ) -> Result<()> {
        let within = files.paths().map(|path| path.strip_prefix(&self.report.out).unwrap_or(path));
        let event = Event::Drawn {
            files: within.map(Path::to_string_lossy).collect(),
            backend: device.backend,
            device: &device.name,
            stamp: stamp.to_string(),
        };
        self.report.add(&task.source.path, Some(view), event)?;
        self.advance(&self.drawn, 1);
        Ok(())
    }

    /// With no `view`, all of the task's are lost.
    pub fn failed(&self, task: &Task, view: Option<u32>, error: &anyhow::Error) -> Result<()> {
        self.lost(task, view, &text::line(format_args!("{error:#}")), false)
    }

    pub fn ends_process(&self, task: &Task, how: &str) -> Result<()> {
        self.lost(task, None, how, true)
    }

    fn lost(
        &self,
        task: &Task,
        view: Option<u32>,
        message: &str,
        ends_process: bool,
    ) -> Result<()> {
        let Source { path, whole, .. } = task.source;
        self.report.add(path, view, Event::Failed { message, ends_process })?;
        self.say("error", path, view, message);
        self.failures().entry(whole.clone()).or_default().insert(view);
        self.advance(&self.failed, if view.is_some() { 1 } else { task.pictures() });
        Ok(())
    }

    fn failures(&self) -> MutexGuard<'_, Failures> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether that view failed in this run, or with no `view`, any.
    pub fn has_lost(&self, source: &Source, view: Option<u32>) -> bool {
        self.failures()
            .get(&source.whole)
            .is_some_and(|lost| view.is_none() || lost.contains(&view) || lost.contains(&None))
    }

    /// Only the report has it, since a large job's warnings would bury its errors.
    pub fn warn(&self, scene: &Path, message: &str) -> Result<()> {
        self.warnings.fetch_add(1, Relaxed);
        self.report.add(scene, None, Event::Warning { message })
    }

    /// A warning that what is in the output folder would mislead. Standard error has it too.
    pub fn alert(&self, scene: &Path, view: Option<u32>, message: &str) -> Result<()> {
        self.warnings.fetch_add(1, Relaxed);
        self.say("warning", scene, view, message);
        self.report.add(scene, view, Event::Warning { message })
    }

    fn say(&self, kind: &str, scene: &Path, view: Option<u32>, message: &str) {
        let scene = scene.display().to_string();
        let place = match view {
            Some(view) => format!("{scene}, view {view}: "),
            // The importer names the file itself.
            None if message.contains(&scene) => String::new(),
            None => format!("{scene}: "),
        };
        self.progress.say(format_args!("{kind}: {place}{message}"));
    }

    fn advance(&self, counter: &AtomicU64, pictures: u64) {
        counter.fetch_add(pictures, Relaxed);
        let ended = self.drawn.load(Relaxed) + self.failed.load(Relaxed);
        self.progress.show(state(ended, self.total, self.started.elapsed()));
    }

    /// Sums up, and fails if any picture did.
    pub fn conclude(self, skipped: u64, time: Duration) -> Result<()> {
        let [drawn, failed, warnings] =
            [self.drawn, self.failed, self.warnings].map(AtomicU64::into_inner);
        self.progress.say(format_args!(
            "pictures drawn: {drawn}, finished before: {skipped}, failed: {failed}; \
             warnings: {warnings}; {:.1} s",
            time.as_secs_f64()
        ));
        ensure!(failed == 0, "not every picture was drawn; see {}", self.report.path.display());
        Ok(())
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
