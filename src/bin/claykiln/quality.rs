//! `--quality` and `--target-fps`, for the commands that draw a run of frames.

use std::{fmt, time::Instant};

use anyhow::Result;
use clap::Args;
use claykiln::{
    Renderer,
    quality::{Decision, Governor, Preset, SystemThermometer},
    view::View,
};
use serde::Serialize;

use crate::options::{Names, one_of, positive};

const PRESETS: Names<Preset> = &[
    ("low", Preset::Low),
    ("medium", Preset::Medium),
    ("high", Preset::High),
    ("ultra", Preset::Ultra),
];

#[derive(Args)]
pub struct QualityOptions {
    /// The most to spend on a frame [default: ultra, which is all that the other options ask for].
    #[arg(long, value_parser = one_of(PRESETS))]
    quality: Option<Preset>,
    /// Lower the quality whenever frames are slower than this, or the machine is hot.
    #[arg(long, value_name = "N", value_parser = positive)]
    target_fps: Option<f32>,
}

impl QualityOptions {
    pub fn are_given(&self) -> bool {
        self.quality.is_some() || self.target_fps.is_some()
    }
}

/// Limits each frame's view as the options say.
pub struct Quality {
    preset: Preset,
    target_fps: Option<f32>,
    governor: Option<Governor>,
    last_frame: Option<Instant>,
    frames_at_level: [u64; Preset::Ultra.level() as usize + 1],
}

/// What a run of frames was drawn at.
#[derive(Serialize)]
pub struct QualityReport {
    preset: Preset,
    target_fps: Option<f32>,
    level: u32,
    frames_at_level: Vec<u64>,
    decisions: Vec<Decision>,
}

impl Quality {
    pub fn new(&QualityOptions { quality, target_fps }: &QualityOptions) -> Result<Self> {
        let preset = quality.unwrap_or(Preset::Ultra);
        let governor = target_fps.map(|fps| Governor::new(fps, preset)).transpose()?;
        let governor = governor.map(|it| it.with_thermometer(SystemThermometer::start()));
        Ok(Self { preset, target_fps, governor, last_frame: None, frames_at_level: [0; _] })
    }

    /// The view of the next frame of the run.
    pub fn adapt(&mut self, wanted: &View, renderer: &Renderer) -> View {
        let now = Instant::now();
        let elapsed = now - self.last_frame.replace(now).unwrap_or(now);
        let gpu_ms = renderer.stats().and_then(|frame| frame.gpu_ms);
        let adapted = self.governor.as_mut().map(|it| it.adapt(wanted, elapsed, gpu_ms));
        self.frames_at_level[self.level() as usize] += 1;
        adapted.unwrap_or_else(|| self.preset.limit(wanted))
    }

    /// That of a frame outside the run, which the governor learns nothing from.
    pub fn limit(&self, wanted: &View) -> View {
        self.governor.as_ref().map_or_else(|| self.preset.limit(wanted), |it| it.limit(wanted))
    }

    fn level(&self) -> u32 {
        self.governor.as_ref().map_or(self.preset.level(), Governor::level)
    }

    /// The level, if a governor moves it.
    pub fn words(&self) -> Option<String> {
        self.governor
            .as_ref()
            .map(|it| format!("quality {} of {}", it.level(), self.preset.level()))
    }

    pub fn report(&self) -> QualityReport {
        QualityReport {
            preset: self.preset,
            target_fps: self.target_fps,
            level: self.level(),
            frames_at_level: self.frames_at_level.into(),
            decisions: self.governor.iter().flat_map(Governor::decisions).copied().collect(),
        }
    }
}

impl fmt::Display for QualityReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:24} {:10}", "level of quality", self.level)?;
        self.decisions.iter().try_for_each(|Decision { frame, level, reason, cost_ms, .. }| {
            writeln!(out, "  from frame {frame}, level {level}: {reason} ({cost_ms:.3} ms)")
        })
    }
}
