//! Many pictures of many scenes into one folder, as `claykiln batch` draws them. A rerun skips what is finished.
//!
//! ```no_run
//! use claykiln::batch::{self, BatchOptions, Cameras};
//!
//! let mut options = BatchOptions::new(["models"], "views");
//! options.cameras = Cameras::Turntable(24);
//! options.load.view.labels.depth = true;
//! assert_eq!(batch::run(&options, &Default::default())?.failed, 0);
//! # Ok::<(), claykiln::Error>(())
//! ```
//!
//! A job is every view of every scene, in an order that depends only on the options. A shard takes
//! a run of it, leaves out what the reports show to be finished, and sends the rest down the line.

mod history;
mod inputs;
mod job;
mod layout;
mod line;
mod names;
mod report;
mod round;
mod shard;
mod stamp;
mod tally;
mod text;
mod trial;
mod views;
mod written;

pub use shard::Shard;
pub use tally::Summary;
pub use views::{Cameras, MAX_VIEWS, read_cameras};

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use rayon::prelude::*;

use self::{
    history::{Failure, History},
    inputs::{Found, Source},
    job::{Job, Task},
    names::Names,
    report::Report,
    round::Round,
    tally::Tally,
    written::Written,
};
use crate::{
    Error, Renderer, RendererOptions,
    load::{self, LoadOptions},
    progress::Progress,
};

/// The hidden folder in which an output folder keeps its names, its files and its shards.
const RECORDS: &str = ".claykiln";

/// What to draw, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchOptions {
    /// Scenes, folders of them at any depth, and `.txt` files that list either.
    pub inputs: Vec<PathBuf>,
    /// The folder for the pictures and the report.
    pub out: PathBuf,
    /// How each scene is opened and looked at. Each label of its view gets a file, and linear colour makes the
    /// picture OpenEXR in the place of PNG.
    pub load: LoadOptions,
    /// The cameras of each scene.
    pub cameras: Cameras,
    /// How many evenly spaced times of the animation each camera draws.
    pub frames: Option<u32>,
    /// The time that would follow the last of those. `None` is the animation's end.
    pub until_s: Option<f32>,
    /// Whether labels are OpenEXR files, and not NumPy's.
    pub labels_as_exr: bool,
    /// Whether each picture gets a JSON file of its camera and its ids' names.
    pub metadata: bool,
    /// The part of the job that this run does. Parts may share one folder.
    pub shard: Option<Shard>,
    /// The device.
    pub renderer: RendererOptions,
    /// Gives a command that calls [`try_scene`] on a scene, and exits with 0 or 1. With it, a rerun finds and
    /// leaves out a scene that killed the run before.
    pub trial: Option<fn(&Path) -> std::io::Result<Command>>,
}

impl BatchOptions {
    /// The default picture of each scene.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<PathBuf>>,
        out: impl Into<PathBuf>,
    ) -> Self {
        let (load, cameras, frames, until_s, labels_as_exr, metadata, shard, renderer, trial) =
            Default::default();
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            out: out.into(),
            load,
            cameras,
            frames,
            until_s,
            labels_as_exr,
            metadata,
            shard,
            renderer,
            trial,
        }
    }
}

/// Draws every picture that is not finished. A scene or a picture that fails is counted and reported, and the
/// rest go on.
///
/// # Errors
///
/// If the options would spoil every picture, or the output folder or the device fails.
pub fn run(options: &BatchOptions, progress: &Progress) -> Result<Summary, Error> {
    Ok(run_job(Job::new(options)?, progress)?)
}

fn run_job(mut job: Job, progress: &Progress) -> Result<Summary> {
    let (options, out) = (job.options, &job.options.out);
    progress.stage("listing the scenes");
    let Found { mut sources, passed_over } = inputs::find(&options.inputs)?;
    if job.load.animation.is_some() && job.load.time_s.is_none() {
        progress.warn("without --time or --frames, no animation is applied");
    }

    progress.stage("looking for finished work");
    let suspects = trial::suspects(out);
    let report = Report::open(out, options.shard)?;
    let (names, mut written) =
        (Names::read(out)?, Written::open(out, &Shard::in_file_names(options.shard))?);
    let mut history = History::read(out, names.are_missing())?;
    written.inherit(&std::mem::take(&mut history.files))?;
    let inherited = history.names_among(&sources)?;
    names.settle(&mut sources, &inherited)?;
    job.sources = sources;
    let round = options.shard.map(|shard| Round::join(out, shard, job.stamp())).transpose()?;

    let wanted = &options.renderer;
    let open = || {
        progress.stage("opening the device");
        Renderer::new(wanted)
    };
    let History { by_driver: mut finished, by_reference, failures, .. } = history;
    // What fell back to the reference has no effects, and is drawn again once there is a driver.
    let may_do_better = wanted.backend.is_none() && !by_reference.is_empty();
    let mut renderer = may_do_better.then(open).transpose()?;
    if renderer.as_ref().and_then(Renderer::tier).is_none() {
        finished.extend(by_reference);
    }
    let (tasks, skipped) = job.remaining(&finished);
    // With nothing to draw, no device is needed.
    if renderer.is_none() && !tasks.is_empty() {
        renderer = Some(open()?);
    }

    let tally = Tally::start(&report, progress, tasks.iter().map(Task::pictures).sum());
    if options.shard.is_none_or(|shard| shard.index == 0) {
        warn_of_passed_over(&passed_over, &tally, progress)?;
    }
    warn_of_stale_files(&job, &written, &tally)?;
    let tasks = survivors(options, &tasks, &suspects, &failures, &tally)?;
    if let Some(mut renderer) = renderer.filter(|_| !tasks.is_empty()) {
        load::note_shortcomings(&renderer, job.load.view.effects, progress);
        progress.stage("loading");
        line::run(&job, &tasks, &mut renderer, &tally, &written)?;
    }
    mark_mended(&job, &failures, &tally)?;
    round.map_or(Ok(()), Round::end)?;
    Ok(tally.summary(skipped))
}

/// Draws one picture of `scene` as a batch would, and writes nothing.
pub fn try_scene(options: &BatchOptions, scene: &Path) -> Result<(), Error> {
    let (job, progress) = (Job::new(options)?, Progress::new(|_| ()));
    let loaded = job.load(&Source::new(scene.into())?, 1, &progress)?;
    let view = job.views.view(&loaded, &job.views.path(&loaded, &progress)?, 0)?;
    Renderer::new(&options.renderer)?.render(&loaded.scene, &view).map(drop)
}

/// Leaves out the tasks whose scenes end a process, of those that a killed run held or that have before.
fn survivors<'a>(
    options: &BatchOptions,
    tasks: &'a [Task<'a>],
    suspects: &HashSet<PathBuf>,
    failures: &[Failure],
    tally: &Tally,
) -> Result<Vec<&'a Task<'a>>> {
    let killers = failures.iter().filter(|failure| failure.ends_process);
    let killers: HashSet<_> =
        killers.flat_map(|it| Source::new(it.scene.clone())).map(|it| it.whole).collect();
    let mut survivors = Vec::with_capacity(tasks.len());
    for task @ Task { source, .. } in tasks {
        let is_suspect = suspects.contains(&source.name) || killers.contains(&source.whole);
        match options
            .trial
            .filter(|_| is_suspect)
            .map(|it| trial::death_by(it(&source.path)))
            .transpose()?
            .flatten()
        {
            Some(how) => tally.ends_process(task, &how)?,
            None => survivors.push(task),
        }
    }
    Ok(survivors)
}

fn warn_of_passed_over(
    files: &[(PathBuf, &str)],
    tally: &Tally,
    progress: &Progress,
) -> Result<()> {
    if let [(first, why), others @ ..] = files {
        let others =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        progress.warn(format_args!("passed over {}{others}: {why}", first.display()));
    }
    files.iter().try_for_each(|(path, why)| tally.warn(path, &format!("it is passed over: {why}")))
}

/// The shard that has a scene's first view speaks for it.
fn warn_of_stale_files(job: &Job, written: &Written, tally: &Tally) -> Result<()> {
    job.parts().filter(|(_, views)| views.contains(&0) && !written.is_empty()).try_for_each(
        |(source, _)| {
            let stale = job.stale_files(source, written);
            let files = match (stale.first(), stale.last()) {
                (Some(first), Some(last)) if first != last => {
                    format!("{} files, {} to {}, are", stale.len(), first.display(), last.display())
                }
                (Some(only), _) => format!("{} is", only.display()),
                _ => return Ok(()),
            };
            tally.alert(
                &source.path,
                None,
                &format!("{files} from an earlier run, and no part of this one"),
            )
        },
    )
}

/// A scene's failure in another shard's report stands for views that this one may not have.
fn mark_mended(job: &Job, failures: &[Failure], tally: &Tally) -> Result<()> {
    let own = job.parts().filter(|(_, views)| !(failures.is_empty() || views.is_empty()));
    let own: HashMap<_, _> = own.map(|(source, views)| (&source.whole, (source, views))).collect();
    let is_mended = |failure: &&Failure| match Source::new(failure.scene.clone())
        .ok()
        .and_then(|it| own.get(&it.whole))
    {
        Some((source, views)) => {
            let has_all =
                failure.report == tally.report.path || views.len() as u64 == job.views.count();
            failure.view.map_or(has_all, |view| views.contains(&view))
                && !tally.has_lost(source, failure.view)
        }
        // It was a folder that could not be read.
        None => failure.scene.read_dir().is_ok(),
    };
    failures.iter().filter(is_mended).try_for_each(Failure::mark_mended)
}
