//! The figures of `--stats` and `bench`. A count is `null` on the reference, which keeps none.

use std::{
    fmt,
    time::{Duration, Instant},
};

use claykiln::{ClusterCounts, DrawPath, FrameStats, Raster, Renderer, Tier, Totals, view::View};
use claykiln_plan::backend::FRAMES_IN_FLIGHT;
use serde::Serialize;

use crate::{process, quality::QualityReport};

#[derive(Serialize)]
pub struct Statistics {
    /// Rises when a key changes its meaning or goes. Keys may be added without that.
    version: u32,
    backend: &'static str,
    device: String,
    driver: String,
    tier: Option<Tier>,
    raster: Option<Raster>,
    path: Option<DrawPath>,
    size: [u32; 2],
    samples: u32,
    draw_calls: Option<u32>,
    dispatches: Option<u32>,
    instances_total: Option<u32>,
    instances_visible: Option<u32>,
    triangles_drawn: Option<u32>,
    clusters: Option<ClusterCounts>,
    vertices_deformed: Option<u32>,
    #[serde(flatten)]
    timing: Timing,
    first_frame_s: f64,
    peak_rss_mb: Option<f64>,
    gpu_memory_mb: Option<f64>,
    pub passes: Passes,
    pub quality: Option<QualityReport>,
}

impl Statistics {
    /// The counts are those of the renderer's newest finished frame.
    pub fn new(renderer: &Renderer, view: &View, timing: Timing, first_frame: Duration) -> Self {
        let (device, last) = (renderer.device(), renderer.stats());
        Self {
            version: 1,
            backend: device.backend,
            device: device.name.clone(),
            driver: device.driver.clone(),
            tier: renderer.tier(),
            raster: renderer.raster(),
            path: renderer.path(),
            size: view.size.into(),
            samples: view.samples,
            draw_calls: last.map(|frame| frame.draw_calls),
            dispatches: last.map(|frame| frame.dispatches),
            instances_total: last.map(|frame| frame.instances_total),
            instances_visible: last.map(|frame| frame.instances_visible),
            triangles_drawn: last.map(|frame| frame.triangles_drawn),
            clusters: last.map(|frame| frame.clusters),
            vertices_deformed: last.map(|frame| frame.vertices_deformed),
            timing,
            first_frame_s: first_frame.as_secs_f64(),
            peak_rss_mb: process::peak_rss_mb(),
            gpu_memory_mb: last.map(|frame| frame.gpu_memory_bytes as f64 / f64::from(1 << 20)),
            passes: Passes::default(),
            quality: None,
        }
    }
}

/// Measures a run of frames. It starts and stops on an idle device.
pub struct Meter {
    totals: Option<Totals>,
    cpu_ms: Option<f64>,
    /// The start, and then the end of each frame.
    marks: Vec<Instant>,
}

/// What a run of frames took; per frame, but for the pipelines.
#[derive(Serialize)]
pub struct Timing {
    frames: usize,
    frame_ms: Spread,
    cpu_ms: Option<f64>,
    descriptor_writes: Option<f64>,
    descriptor_update_us: Option<f64>,
    uploaded_bytes: Option<f64>,
    pipelines_created_in_frames: Option<u64>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Spread {
    mean: f64,
    p50: f64,
    p99: f64,
}

impl Meter {
    pub fn start(renderer: &Renderer, frames: u32) -> Self {
        let mut marks = Vec::with_capacity(frames as usize + 1);
        let (totals, cpu_ms) = (renderer.totals().copied(), process::cpu_ms());
        marks.push(Instant::now());
        Self { totals, cpu_ms, marks }
    }

    pub fn end_frame(&mut self) {
        self.marks.push(Instant::now());
    }

    pub fn stop(self, renderer: &Renderer) -> Timing {
        let cpu_ms = process::cpu_ms().zip(self.cpu_ms).map(|(now, before)| now - before);
        let frame_ms = self.marks.windows(2).map(|ends| (ends[1] - ends[0]).as_secs_f64() * 1e3);
        let frames = frame_ms.len();
        let totals = renderer.totals().zip(self.totals.as_ref());
        let gain = |total: fn(&Totals) -> f64| totals.map(|(now, then)| total(now) - total(then));
        let each = |sum: Option<f64>| sum.map(|sum| sum / frames as f64);
        let wait_cpu_ms = gain(|totals| totals.wait_cpu_ms).unwrap_or(0.0);
        Timing {
            frames,
            frame_ms: Spread::of(&frame_ms.collect::<Vec<_>>()),
            cpu_ms: each(cpu_ms.map(|all| (all - wait_cpu_ms).max(0.0))),
            descriptor_writes: each(gain(|totals| totals.descriptor_writes as f64)),
            descriptor_update_us: each(gain(|totals| totals.descriptor_update_us)),
            uploaded_bytes: each(gain(|totals| totals.uploaded_bytes as f64)),
            pipelines_created_in_frames: totals
                .map(|(now, then)| now.pipelines_created - then.pipelines_created),
        }
    }
}

impl Spread {
    /// The first intervals fill the device's queue and the last drains it. The mean needs them, but
    /// as the times of single frames they mean nothing. A run of no others has its mean alone.
    fn of(intervals: &[f64]) -> Self {
        let mean = intervals.iter().sum::<f64>() / intervals.len() as f64;
        let steady = intervals.get(FRAMES_IN_FLIGHT..intervals.len() - 1);
        let mut sorted = steady.filter(|steady| !steady.is_empty()).unwrap_or(&[mean]).to_vec();
        sorted.sort_by(f64::total_cmp);
        let percentile = |percent: usize| sorted[(percent * sorted.len()).div_ceil(100) - 1];
        Self { mean, p50: percentile(50), p99: percentile(99) }
    }
}

/// The GPU time of each pass, in the order of the frame.
#[derive(Default, Serialize)]
pub struct Passes(Vec<Pass>);

#[derive(Serialize)]
struct Pass {
    name: &'static str,
    gpu_ms: f64,
}

impl Passes {
    /// Adds one of `frames` frames to the mean.
    pub fn add(&mut self, frame: Option<&FrameStats>, frames: u32) {
        for &(name, gpu_ms) in frame.iter().flat_map(|frame| &frame.pass_ms) {
            let gpu_ms = gpu_ms / f64::from(frames);
            match self.0.iter_mut().find(|pass| pass.name == name) {
                Some(pass) => pass.gpu_ms += gpu_ms,
                None => self.0.push(Pass { name, gpu_ms }),
            }
        }
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { backend, device, size: [width, height], timing, .. } = self;
        let Spread { mean, p50, p99 } = timing.frame_ms;
        write!(out, "{} frames of {width}x{height} by {backend} on {device}", timing.frames)?;
        if let (Some(tier), Some(raster), Some(path)) = (self.tier, self.raster, self.path) {
            let way = format!(", {tier:?} tier, {raster:?} raster, {path:?} path");
            write!(out, "{}", way.to_lowercase())?;
        }
        writeln!(out, "\n\n{:24} {mean:10.3} ms (p50 {p50:.3}, p99 {p99:.3})", "frame")?;
        let count = |count: Option<u32>| count.map(f64::from);
        let rows = [
            ("CPU a frame", timing.cpu_ms, 3, " ms"),
            ("first frame", Some(self.first_frame_s), 3, " s"),
            ("peak host memory", self.peak_rss_mb, 0, " MiB"),
            ("GPU memory", self.gpu_memory_mb, 0, " MiB"),
            ("draw calls", count(self.draw_calls), 0, ""),
            ("dispatches", count(self.dispatches), 0, ""),
            ("descriptors a frame", timing.descriptor_writes, 1, ""),
            ("instances", count(self.instances_total), 0, ""),
            ("visible instances", count(self.instances_visible), 0, ""),
            ("triangles drawn", count(self.triangles_drawn), 0, ""),
        ];
        for (what, value, decimals, unit) in rows {
            if let Some(value) = value {
                writeln!(out, "{what:24} {value:10.decimals$}{unit}")?;
            }
        }
        self.quality.iter().try_for_each(|quality| quality.fmt(out))?;
        if !self.passes.0.is_empty() {
            writeln!(out, "\nGPU time of each pass")?;
        }
        let mut passes = self.passes.0.iter();
        passes.try_for_each(|Pass { name, gpu_ms }| writeln!(out, "{name:24} {gpu_ms:10.3} ms"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filling_and_draining_the_queue_count_in_the_mean_alone() {
        let steady = (1..=100).rev().map(f64::from);
        let intervals: Vec<_> = [0.0; 3].into_iter().chain(steady).chain([150.0]).collect();
        assert_eq!(Spread::of(&intervals), Spread { mean: 50.0, p50: 50.0, p99: 99.0 });
        assert_eq!(Spread::of(&[0.0, 0.0, 21.0]), Spread { mean: 7.0, p50: 7.0, p99: 7.0 });
    }
}
