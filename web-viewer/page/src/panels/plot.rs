//! The strip under the picture: the last frame's counters, and a plot of frame times.

use std::collections::VecDeque;

use claykiln_render::inspect::FrameReport;

use super::{
    passes::gpu_ms,
    words::{duration, facts, grouped},
};
use crate::{
    dom::{self, El, el, svg},
    painter::Frame,
};

const FRAMES_KEPT: usize = 90;
/// The first frames are drawn wider, down to this many across the plot.
const MIN_COLUMNS: usize = 20;
/// Each line's name, and the class that colours it.
const LINES: [(&str, &str); 3] = [("Frame", "warn"), ("CPU", "cool"), ("GPU", "good")];

/// The milliseconds of each of [`LINES`], oldest first.
#[derive(Default)]
pub struct Plot(VecDeque<[Option<f64>; LINES.len()]>);

impl Plot {
    pub fn add(&mut self, frame: &Frame) {
        let gpu_ms = frame.report.as_ref().and_then(gpu_ms);
        self.0.push_back([Some(frame.whole_ms), Some(frame.cpu_ms), gpu_ms]);
        self.0.drain(..self.0.len().saturating_sub(FRAMES_KEPT));
    }

    pub fn show(&self, report: Option<&FrameReport>) {
        let counters = el("div").children(report.map(counters));
        dom::fill("frame", [counters].into_iter().chain(self.chart()));
    }

    fn chart(&self) -> Option<El> {
        let latest = LINES.iter().zip(self.0.back()?).filter_map(|((name, class), ms)| {
            let text = format!("{name} {}", duration((*ms)?));
            Some(el("span").attribute("class", class).text(text))
        });
        // Twice the median, so that the frame which compiles the shaders does not flatten the rest.
        let mut times: Vec<f64> = self.0.iter().filter_map(|times| times[0]).collect();
        times.sort_by(f64::total_cmp);
        let top_ms = (2.0 * times.get((times.len() - 1) / 2)?).max(1.0);
        let lines = LINES.iter().enumerate().map(|(line, (_, class))| {
            let points = self.0.iter().enumerate().filter_map(|(frame, times)| {
                // Each frame is a short level step, so that one alone shows too.
                let y = 1.0 - (times[line]? / top_ms).min(1.0);
                Some(format!("{frame},{y:.3} {frame}.5,{y:.3} "))
            });
            svg("polyline").attribute("class", class).attribute("points", String::from_iter(points))
        });
        let width = self.0.len().max(MIN_COLUMNS);
        let plot = svg("svg.plot")
            .attribute("viewBox", format!("-0.25 -0.05 {width} 1.1"))
            .attribute("preserveAspectRatio", "none")
            .attribute("role", "img")
            .attribute("aria-label", "Recent frame times")
            .children(lines);
        let top = el("span.kind").text(duration(top_ms));
        Some(el("div.chart").child(el("p").children(latest)).child(plot).child(top))
    }
}

pub fn counters(report: &FrameReport) -> El {
    let value = |name: &str| report.counters.get(name).copied().unwrap_or(0);
    let [visible, all] = ["instances_visible", "instances_total"].map(value).map(grouped);
    facts([
        ("Instances", format!("{visible} / {all}")),
        ("Draws", grouped(value("draw_calls"))),
        ("Triangles", grouped(value("triangles_drawn"))),
        ("Dispatches", grouped(value("dispatches"))),
        ("Meshlets", grouped(value("clusters_early").saturating_add(value("clusters_late")))),
        ("Memory", format!("{} MiB", grouped(value("gpu_memory_bytes") >> 20))),
        ("In shadows", grouped(value("clusters_shadows"))),
        ("Uploaded", format!("{} KiB", grouped(value("uploaded_bytes").div_ceil(1 << 10)))),
    ])
}
