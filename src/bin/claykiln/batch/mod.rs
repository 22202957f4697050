//! `claykiln batch`: many pictures from one process. `docs/batch.md` is its manual.
//!
//! A job is every view of every scene, in an order that depends only on the arguments. A shard takes
//! a run of it, leaves out what the reports show to be finished, and sends the rest down the line.

mod inputs;
mod job;
mod layout;
mod line;
mod report;
mod shard;
mod stamp;
mod tally;
mod text;
mod views;

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use clap::Args;
use claykiln::Renderer;

use self::{
    job::{Job, Task},
    layout::Layout,
    report::{Report, Stamps},
    shard::Shard,
    tally::Tally,
    views::ViewOptions,
};
use crate::{
    options::{Sampling, Settings},
    progress::Progress,
    session,
};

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
    let progress = Progress::start();
    progress.stage("listing the scenes");
    let job = Job::new(arguments)?;
    if arguments.settings.content.animation.is_some() && job.views.play().is_none() {
        progress.warn("without --time or --frames, no animation is applied");
    }
    let report = Report::open(&arguments.layout.out, arguments.shard)?;

    let wanted = arguments.settings.for_renderer();
    let open = || {
        progress.stage("opening the device");
        Renderer::new(&wanted)
    };
    progress.stage("looking for finished work");
    let Stamps { by_driver: mut finished, by_reference } = report.stamps()?;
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
    if let Some(mut renderer) = renderer.filter(|_| !tasks.is_empty()) {
        session::note_fallback(&renderer, &progress);
        session::note_missing_effects(&arguments.settings.look, &renderer, &progress);
        progress.stage("loading");
        line::run(&job, &tasks, &mut renderer, &tally)?;
    }
    tally.conclude(skipped, started.elapsed())
}
