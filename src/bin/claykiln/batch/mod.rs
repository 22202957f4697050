//! `claykiln batch`: many pictures from one process. `docs/batch.md` is its manual.
//!
//! A job is every view of every scene, in an order that depends only on the arguments. A shard takes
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

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::Result;
use clap::Args;
use claykiln::Renderer;
use rayon::prelude::*;

use self::{
    history::{Failure, History},
    inputs::{Found, Source},
    job::{Job, Task},
    layout::Layout,
    names::Names,
    report::Report,
    round::Round,
    shard::Shard,
    tally::Tally,
    views::ViewOptions,
    written::Written,
};
use crate::{
    options::{Sampling, Settings},
    progress::Progress,
    session,
};

/// The hidden folder in which an output folder keeps its names, its files and its shards.
const RECORDS: &str = ".claykiln";

pub const EXAMPLES: &str = "\
Examples:
  claykiln batch models --out thumbnails --size 256x256 --background transparent
  claykiln batch model.glb --out views --turntable 120 --depth --ids --metadata
  claykiln batch room.glb --out views --cameras cameras.json
  claykiln batch walker.glb --out frames --frames 60 --until 2
  claykiln batch files.txt --out views --turntable 24 --shard 0/8";

#[derive(Args)]
pub struct Arguments {
    /// Scenes, folders of .gltf and .glb files at any depth, and .txt files that list either.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Do only part I of N, counted from 0. The parts may share one folder.
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Draw one picture of this scene alone, and write nothing.
    #[arg(long, hide = true)]
    trial: Option<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    views: ViewOptions,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(arguments: &Arguments, started: Instant) -> Result<()> {
    let (mut job, out) = (Job::new(arguments)?, &arguments.layout.out);
    if let Some(scene) = &arguments.trial {
        return try_scene(&job, scene);
    }
    let progress = Progress::start();
    progress.stage("listing the scenes");
    let Found { mut sources, passed_over } = inputs::find(&arguments.inputs)?;
    if arguments.settings.content.animation.is_some() && job.views.play().is_none() {
        progress.warn("without --time or --frames, no animation is applied");
    }

    progress.stage("looking for finished work");
    let suspects = trial::suspects(out);
    let report = Report::open(out, arguments.shard)?;
    let (names, mut written) =
        (Names::read(out)?, Written::open(out, &Shard::in_file_names(arguments.shard))?);
    let mut history = History::read(out, names.are_missing())?;
    written.inherit(&std::mem::take(&mut history.files))?;
    let inherited = history.names_among(&sources)?;
    names.settle(&mut sources, &inherited)?;
    job.sources = sources;
    let round = arguments.shard.map(|shard| Round::join(out, shard, job.stamp())).transpose()?;

    let wanted = arguments.settings.for_renderer();
    let open = || {
        progress.stage("opening the device");
        Renderer::new(&wanted)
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

    let tally = Tally::start(&report, &progress, tasks.iter().map(Task::pictures).sum());
    if arguments.shard.is_none_or(|shard| shard.index == 0) {
        warn_of_passed_over(&passed_over, &tally, &progress)?;
    }
    warn_of_stale_files(&job, &written, &tally)?;
    let tasks = survivors(&tasks, &suspects, &failures, &tally)?;
    if let Some(mut renderer) = renderer.filter(|_| !tasks.is_empty()) {
        session::note_fallback(&renderer, &progress);
        session::note_missing_effects(&arguments.settings.look, &renderer, &progress);
        progress.stage("loading");
        line::run(&job, &tasks, &mut renderer, &tally, &written)?;
    }
    mark_mended(&job, &failures, &tally)?;
    round.map_or(Ok(()), Round::end)?;
    tally.conclude(skipped, started.elapsed())
}

fn try_scene(job: &Job, scene: &Path) -> Result<()> {
    let (mut renderer, progress) =
        (Renderer::new(&job.arguments.settings.for_renderer())?, Progress::unseen());
    let mut shot = job.shot(&Source::new(scene.into())?, 1, renderer.device(), &progress)?;
    let course = job.views.course(&shot, &progress)?;
    job.views.aim(&mut shot, &course, 0)?;
    Ok(renderer.render(&shot.scene, &shot.view).map(drop)?)
}

/// Leaves out the tasks whose scenes end a process, of those that a killed run held or that have before.
fn survivors<'a>(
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
        match is_suspect.then(|| trial::death_by(&source.path)).transpose()?.flatten() {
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
