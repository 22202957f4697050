//! `claykiln render`: one finished picture.

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use clap::{Args, value_parser};
use claykiln::{DeviceKind, scene::Track, view::View};

use crate::{
    labels::LabelFiles,
    options::Drawing,
    outputs::{self, ending_in},
    progress::Progress,
    session,
    shot::Play,
    statistics::{Meter, Statistics},
};

/// The samples of `--post on`. Software pays for each in full.
const GPU_SAMPLES: u32 = 16;
const SOFTWARE_SAMPLES: u32 = 4;

#[derive(Args)]
pub struct Arguments {
    /// The picture.
    #[arg(short, long, value_name = "FILE.png", value_parser = ending_in(&["png"]))]
    output: PathBuf,
    /// Samples a pixel [default: 16 on a GPU, 4 in software, 1 with --post off].
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(View::MAX_SAMPLES)))]
    samples: Option<u32>,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    labels: LabelFiles,
}

pub fn run(arguments: &Arguments, started: Instant) -> Result<()> {
    let Arguments { output, samples, drawing, labels } = arguments;
    outputs::check(labels.paths().chain([output]).chain(&drawing.stats))?;
    let progress = Progress::start();
    if drawing.content.animation.is_some() && drawing.content.time.is_none() {
        progress.say(format_args!("warning: without --time, no animation is applied"));
    }

    let play: Play = drawing.content.time.and(Some(Track::once));
    let (mut shot, mut renderer) = session::open(drawing, play, &progress)?;
    shot.view.samples = samples.unwrap_or(match renderer.device().kind {
        _ if !drawing.look.post => 1,
        DeviceKind::Software => SOFTWARE_SAMPLES,
        _ => GPU_SAMPLES,
    });
    shot.view.labels = labels.wanted();
    shot.seek(shot.view.time_s);
    session::load(&shot, &mut renderer, &progress)?;

    progress.stage("drawing");
    renderer.set_timed(drawing.stats.is_some());
    let mut meter = Meter::start(&renderer, 1);
    let picture = renderer.render(&shot.scene, &shot.view)?;
    meter.end_frame();
    let (timing, first_frame) = (meter.stop(&renderer), started.elapsed());

    progress.stage("writing");
    let mut files = labels.encode(&picture)?;
    files.push((output, claykiln::encode_png(&picture)?));
    if let Some(path) = &drawing.stats {
        let mut statistics = Statistics::new(&renderer, &shot.view, timing, first_frame);
        statistics.passes.add(renderer.stats(), 1);
        files.push((path, outputs::json(&statistics)?.into()));
    }
    outputs::write(&files)
}
