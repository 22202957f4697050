//! `claykiln bench`: times frames of one sample a pixel, 1/60 s apart.

use std::{path::PathBuf, time::Instant};

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use claykiln::{Renderer, load::LoadedScene, view::View};

use crate::{
    options::{Drawing, finite},
    outputs::{self, ending_in},
    progress::Terminal,
    quality::{Quality, QualityOptions},
    statistics::{Meter, Statistics, Timing},
};

const FRAMES_A_SECOND: f32 = 60.0;
/// Past this the clock, a single-precision number of seconds, no longer steps evenly.
const MAX_FRAMES: i64 = 1_000_000;
/// Far more than it takes for every list to reach its size.
const MAX_GROWTHS: u32 = 32;

#[derive(Args)]
pub struct Arguments {
    /// The frames to time.
    #[arg(long, value_name = "N", default_value = "600")]
    #[arg(value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: u32,
    /// The frames to draw first, untimed.
    #[arg(long, value_name = "N", default_value = "60")]
    #[arg(value_parser = value_parser!(u32).range(0..=MAX_FRAMES))]
    warmup: u32,
    /// Print the statistics as JSON.
    #[arg(long)]
    json: bool,
    /// Afterwards, write one frame as the timed run draws it.
    #[arg(long, value_name = "FILE.png", value_parser = ending_in(&["png"]))]
    png: Option<PathBuf>,
    /// That frame's time [default: the first frame's].
    #[arg(long, value_name = "S", requires = "png", allow_hyphen_values = true)]
    #[arg(value_parser = finite)]
    png_time: Option<f32>,
    /// Write the statistics as JSON.
    #[arg(long, value_name = "FILE.json", value_parser = outputs::no_scene())]
    stats: Option<PathBuf>,
    #[command(flatten)]
    quality: QualityOptions,
    #[command(flatten)]
    drawing: Drawing,
}

struct Bench {
    loaded: LoadedScene,
    renderer: Renderer,
    quality: Quality,
    start_s: f32,
}

pub fn run(arguments: &Arguments, started: Instant) -> Result<()> {
    let &Arguments { frames, warmup, json, ref png, png_time, ref stats, ref quality, ref drawing } =
        arguments;
    outputs::check(png.iter().chain(stats), || drawing.inputs())?;
    let progress = Terminal::start();
    let (mut options, wanted) = (drawing.settings.for_loading(), drawing.settings.for_renderer());
    options.loops = true;
    let (mut loaded, mut renderer) =
        LoadedScene::open_with_renderer(&drawing.source, &options, &wanted, &progress)?;
    // A frame takes one.
    loaded.view.samples = 1;
    // The plain run is the baseline that other renderers are held against, and has the sun's alone.
    if drawing.settings.look.lamp_shadows.is_none() && !quality.are_given() {
        loaded.view.shadowed_lamps = 0;
    }
    renderer.load(&loaded.scene, &loaded.view, &*progress.stage("loading"))?;
    let mut bench =
        Bench { start_s: loaded.view.time_s, loaded, renderer, quality: Quality::new(quality)? };

    progress.stage("drawing the first frame");
    bench.draw_complete_frame(bench.start_s)?;
    let first_frame = started.elapsed();

    progress.stage("warming up");
    // Backward along the whole path, so that it meets all that the timed run will, and leads into it.
    for remaining in (0..u64::from(warmup)).rev() {
        bench.submit((remaining * u64::from(frames) / u64::from(warmup)) as u32)?;
    }
    bench.renderer.finish()?;

    progress.stage("timing frames");
    let timing = bench.time(frames)?;
    let mut statistics = Statistics::new(&bench.renderer, &bench.loaded.view, timing, first_frame);
    statistics.quality = quality.are_given().then(|| bench.quality.report());

    // Timestamps slow a frame down, so the passes are timed in a run of their own.
    if bench.renderer.stats().is_some() {
        progress.stage("timing passes");
        bench.renderer.set_timed(true);
        for frame in 0..frames {
            bench.submit(frame)?;
            bench.renderer.finish()?;
            statistics.passes.add(bench.renderer.stats(), frames);
        }
    }

    let mut files = Vec::new();
    if let Some(path) = png {
        bench.lead_up_to(png_time.unwrap_or(bench.start_s))?;
        files.push((path.as_path(), claykiln::encode_png(&bench.renderer.picture()?)?));
    }
    if let Some(path) = stats {
        files.push((path, outputs::json(&statistics)?.into()));
    }
    drop(progress);
    outputs::write(&files)?;
    outputs::print(&if json { outputs::json(&statistics)? } else { statistics.to_string() })
}

impl Bench {
    fn submit(&mut self, frame: u32) -> Result<()> {
        self.seek(frame);
        self.draw(&self.quality.limit(&self.loaded.view))
    }

    fn seek(&mut self, frame: u32) {
        self.loaded.seek(self.start_s + frame as f32 / FRAMES_A_SECOND);
    }

    fn draw(&mut self, view: &View) -> Result<()> {
        Ok(self.renderer.submit(&self.loaded.scene, view)?)
    }

    /// A frame that overflows a list makes it grow, so the next one has room.
    fn draw_complete_frame(&mut self, time_s: f32) -> Result<()> {
        self.loaded.seek(time_s);
        for _ in 0..MAX_GROWTHS {
            self.draw(&self.quality.limit(&self.loaded.view))?;
            self.renderer.finish()?;
            if !self.renderer.stats().is_some_and(|frame| frame.incomplete) {
                return Ok(());
            }
        }
        bail!("a frame still left geometry out after {MAX_GROWTHS} tries")
    }

    /// Draws the frame at `time_s`, after those that its effects blend with or blur from.
    fn lead_up_to(&mut self, time_s: f32) -> Result<()> {
        /// Twice as many as history lasts.
        const LEADING_FRAMES: u16 = 30;
        let effects = self.loaded.view.effects;
        let leading = match self.renderer.tier() {
            None => 0,
            Some(_) if effects.temporal_antialiasing => LEADING_FRAMES,
            Some(_) => (effects.shutter_s > 0.0).into(),
        };
        self.renderer.cut();
        let time_at = |before| time_s - f32::from(before) / FRAMES_A_SECOND;
        (0..=leading).rev().try_for_each(|before| self.draw_complete_frame(time_at(before)))
    }

    fn time(&mut self, frames: u32) -> Result<Timing> {
        let incomplete =
            |renderer: &Renderer| renderer.totals().map_or(0, |all| all.incomplete_frames);
        let incomplete_before = incomplete(&self.renderer);
        let mut meter = Meter::start(&self.renderer, frames);
        for frame in 0..frames {
            self.seek(frame);
            let view = self.quality.adapt(&self.loaded.view, &self.renderer);
            self.draw(&view)?;
            if frame + 1 == frames {
                self.renderer.finish()?;
            }
            meter.end_frame();
        }
        let timing = meter.stop(&self.renderer);
        let incomplete = incomplete(&self.renderer) - incomplete_before;
        ensure!(
            incomplete == 0,
            "{incomplete} timed frames left geometry out while a list grew, so the times are void; \
             `--warmup {frames}` lets the lists grow first"
        );
        Ok(timing)
    }
}
