//! `claykiln render`: one finished picture.

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use clap::{Args, value_parser};
use claykiln::{Backend, DrawPath, scene::Track, view::View};

use crate::{
    capture,
    labels::LabelFiles,
    options::{Drawing, WrongUsage},
    outputs::{self, ending_in},
    progress::Progress,
    session,
    shot::Play,
    statistics::{Meter, Statistics},
};

#[derive(Args)]
pub struct Arguments {
    /// The picture.
    #[arg(short, long, value_name = "FILE.png", value_parser = ending_in(&["png"]))]
    output: PathBuf,
    /// Samples a pixel [default: 16 on a GPU, 4 in software, 1 with --post off].
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(View::MAX_SAMPLES)))]
    samples: Option<u32>,
    /// Write the statistics as JSON.
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
    /// Write the frame's passes, counters, timings, camera and picture, for the inspector to open.
    #[arg(long, value_name = "FILE")]
    capture: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    labels: LabelFiles,
}

pub fn run(arguments: &Arguments, started: Instant) -> Result<()> {
    let Arguments { output, samples, stats, capture, drawing, labels } = arguments;
    let mut wanted = drawing.for_renderer();
    if capture.is_some() {
        if wanted.backend == Some(Backend::Reference) {
            return Err(WrongUsage("--backend reference has no frame to --capture".into()).into());
        }
        // Naming the usual path makes `auto` fall back to a software driver, not to the reference.
        wanted.path.get_or_insert(DrawPath::Clay);
    }
    outputs::check(labels.paths().chain([output]).chain(stats).chain(capture))?;
    let progress = Progress::start();
    if drawing.content.animation.is_some() && drawing.content.time.is_none() {
        progress.say(format_args!("warning: without --time, no animation is applied"));
    }

    let play: Play = drawing.content.time.and(Some(Track::once));
    let (mut shot, mut renderer) = session::open(drawing, &wanted, play, &progress)?;
    shot.view.samples = samples.unwrap_or(drawing.look.samples(renderer.device()));
    shot.view.labels = labels.wanted();
    shot.seek(shot.view.time_s);
    session::load(&shot, &mut renderer, &progress)?;

    progress.stage("drawing");
    renderer.set_timed(stats.is_some());
    let mut meter = Meter::start(&renderer, 1);
    let picture = renderer.render(&shot.scene, &shot.view)?;
    meter.end_frame();
    let (timing, first_frame) = (meter.stop(&renderer), started.elapsed());

    progress.stage("writing");
    let mut files = labels.encode(&picture)?;
    files.push((output, claykiln::encode_png(&picture)?));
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
