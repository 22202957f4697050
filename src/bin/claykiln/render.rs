//! `claykiln render`: one finished picture.

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use clap::Args;
use claykiln::{
    Backend, DrawPath,
    load::{LoadedScene, SHOWS_NOTHING},
};

use crate::{
    capture,
    options::{Drawing, Sampling},
    outputs,
    picture_files::FileOptions,
    progress::Terminal,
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
    files: FileOptions,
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
    let (settings, files) = (&drawing.settings, files.files());
    let mut wanted = settings.for_renderer();
    if capture.is_some() {
        if wanted.backend == Some(Backend::Reference) {
            return Err(claykiln::Error::Usage(
                "--backend reference has no frame to --capture".into(),
            )
            .into());
        }
        // Naming the usual path makes `auto` fall back to a software driver, not to the reference.
        wanted.path.get_or_insert(DrawPath::Clay);
    }
    outputs::check(files.paths().chain(stats).chain(capture), || drawing.inputs())?;
    let progress = Terminal::start();
    if settings.content.animation.is_some() && settings.content.time.is_none() {
        progress.warn("without --time, no animation is applied");
    }

    let mut options = settings.for_loading();
    sampling.apply(&mut options.view);
    files.ask(&mut options.view);
    let (mut loaded, mut renderer) =
        LoadedScene::open_with_renderer(&drawing.source, &options, &wanted, &progress)?;
    loaded.view.samples = renderer.samples_for(&loaded.view);
    renderer.load(&loaded.scene, &loaded.view, &*progress.stage("loading"))?;

    progress.stage("drawing");
    renderer.set_timed(stats.is_some());
    let mut meter = Meter::start(&renderer, 1);
    let picture = renderer.render(&loaded.scene, &loaded.view)?;
    meter.end_frame();
    let (timing, first_frame) = (meter.stop(&renderer), started.elapsed());

    if picture.shows_nothing() {
        progress.warn(SHOWS_NOTHING);
    }
    progress.stage("writing");
    let names = files.names_in(&loaded.scene);
    let mut files = files.encode(&picture, &loaded.view.resolved(&loaded.scene), &names)?;
    if let Some(path) = stats {
        let mut statistics = Statistics::new(&renderer, &loaded.view, timing, first_frame);
        statistics.passes.add(renderer.stats(), 1);
        files.push((path, outputs::json(&statistics)?.into()));
    }
    if let Some(path) = capture {
        progress.stage("capturing");
        files.push((path, capture::take(&loaded, &mut renderer)?));
    }
    Ok(outputs::write(&files)?)
}
