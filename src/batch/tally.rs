//! Tells the report and the user how each piece of work ended.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use anyhow::Result;
use claykiln_scene::text;

use super::{
    inputs::Source,
    job::Task,
    report::{Event, Report},
    stamp::Stamp,
};
use crate::{
    DeviceInfo,
    files::picture::PictureFiles,
    progress::{self, Progress},
};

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
}

impl<'a> Tally<'a> {
    pub fn start(report: &'a Report, progress: &'a Progress, total: u64) -> Self {
        progress.tell(progress::Event::Pictures(0, total));
        let (drawn, failed, warnings, failures) = Default::default();
        Self { report, progress, total, drawn, failed, warnings, failures }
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
        self.progress.tell(progress::Event::Failure(&placed(path, view, message)));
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
        self.progress.warn(placed(scene, view, message));
        self.report.add(scene, view, Event::Warning { message })
    }

    fn advance(&self, counter: &AtomicU64, pictures: u64) {
        counter.fetch_add(pictures, Relaxed);
        let ended = self.drawn.load(Relaxed) + self.failed.load(Relaxed);
        self.progress.tell(progress::Event::Pictures(ended, self.total));
    }

    pub fn summary(self, finished_before: u64) -> Summary {
        let [drawn, failed, warnings] =
            [self.drawn, self.failed, self.warnings].map(AtomicU64::into_inner);
        Summary { drawn, finished_before, failed, warnings, report: self.report.path.clone() }
    }
}

/// What became of a run's pictures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Those that it drew.
    pub drawn: u64,
    /// Those that an earlier run had.
    pub finished_before: u64,
    /// Those that it could not.
    pub failed: u64,
    /// How many warnings it added to its report.
    pub warnings: u64,
    /// That report, with a line of JSON for each of these.
    pub report: PathBuf,
}

fn placed(scene: &Path, view: Option<u32>, message: &str) -> String {
    let scene = scene.display().to_string();
    let place = match view {
        Some(view) => format!("{scene}, view {view}: "),
        // The importer names the file itself.
        None if message.contains(&scene) => String::new(),
        None => format!("{scene}: "),
    };
    place + message
}
