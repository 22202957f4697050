//! `claykiln render`: one finished picture.

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use clap::Args;
use claykiln::{Backend, DrawPath, scene::Track};

use crate::{
    capture,
    metadata::NodeNames,
    options::{Drawing, Sampling, WrongUsage},
    outputs,
    picture_files::PictureFiles,
    progress::Progress,
    session,
    shot::Play,
    statistics::{Meter, Statistics},
};

pub const EXAMPLES: &str = "\
Examples:
  claykiln render model.glb -o model.png --background transparent
  claykiln render model.glb -o model.exr --env sky.hdr --eye 2,1,3 --fov 30
  claykiln render model.glb -o a.png --size 640x480 --intrinsics 525,525,320,240 \\
      --depth depth.npy --ids ids.npy --metadata a.json";

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    files: PictureFiles,
    #[command(flatten)]
    sampling: Sampling,
    /// Write the statistics as JSON.
    #[arg(long, value_name = "FILE.json", value_parser = outputs::no_scene())]
    stats: Option<PathBuf>,
    /// Write the frame's passes, counters, timings, camera and picture, for the inspector to open.
    #[arg(long, value_name = "FILE", value_parser = outputs::no_scene())]
    capture: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(arguments: &Arguments, started: Instant) -> Result<()> {
    let Arguments { files, sampling, stats, capture, drawing } = arguments;
    let settings = &drawing.settings;
    let mut wanted = settings.for_renderer();
    if capture.is_some() {
        if wanted.backend == Some(Backend::Reference) {
            return Err(WrongUsage("--backend reference has no frame to --capture".into()).into());
        }
        // Naming the usual path makes `auto` fall back to a software driver, not to the reference.
        wanted.path.get_or_insert(DrawPath::Clay);
    }
    outputs::check(files.paths().chain(stats).chain(capture), || drawing.inputs())?;
    let progress = Progress::start();
    if settings.content.animation.is_some() && settings.content.time.is_none() {
        progress.warn("without --time, no animation is applied");
    }

    let play: Play = settings.content.time.and(Some(Track::once));
    let (mut shot, mut renderer) = session::open(drawing, &wanted, play, &progress)?;
    shot.view.samples = sampling.samples.unwrap_or(renderer.samples_for(&shot.view));
    files.ask(&mut shot.view);
    shot.warn_if_motionless(&progress);
    shot.seek(shot.view.time_s);
    session::load(&shot, &mut renderer, &progress)?;

    progress.stage("drawing");
    renderer.set_timed(stats.is_some());
    let mut meter = Meter::start(&renderer, 1);
    let picture = renderer.render(&shot.scene, &shot.view)?;
    meter.end_frame();
    let (timing, first_frame) = (meter.stop(&renderer), started.elapsed());

    if picture.shows_nothing() {
        progress.warn(session::SHOWS_NOTHING);
    }
    progress.stage("writing");
    let names = files.metadata.as_ref().map(|_| NodeNames::of(&shot.scene)).unwrap_or_default();
    let mut files = files.encode(&picture, &shot.view.resolved(&shot.scene), &names)?;
    if let Some(path) = stats {
        let mut statistics = Statistics::new(&renderer, &shot.view, timing, first_frame);
        statistics.passes.add(renderer.stats(), 1);
        files.push((path, outputs::json(&statistics)?.into()));
    }
    if let Some(path) = capture {
        progress.stage("capturing");
        files.push((path, capture::take(&shot, &mut renderer)?));
    }
    outputs::write(&files)
}
