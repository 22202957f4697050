//! Adaptive quality: its controls, the level over time, and the reason for each change.

use std::{collections::VecDeque, time::Duration};

use claykiln_render::quality::{Decision, Governor, Preset};
use claykiln_scene::view::View;
use web_sys::Event;

use super::words::{duration, facts, note, table};
use crate::{
    action::{Actions, Change},
    dom::{self, El, el, svg},
    painter::Frame,
};

const FRAMES_KEPT: usize = 300;
/// The first frames are drawn wider, down to this many across the plot.
const MIN_COLUMNS: usize = 40;
const MAX_LISTED: usize = 20;

pub fn listen(actions: &Actions) {
    for id in ["preset", "target"] {
        actions.on(&dom::by_id(id), "change", |_: Event| Some(Change::Quality));
    }
}

/// Limits each frame as the panel's controls say.
pub struct Quality {
    preset: Preset,
    governor: Option<Governor>,
    /// How long the last frame took, and the GPU's part of that.
    last: (Duration, Option<f64>),
    /// The level of each recent frame, oldest first.
    levels: VecDeque<u32>,
    frames: u64,
}

impl Quality {
    pub fn chosen() -> Self {
        let preset = match &*dom::select("preset").value() {
            "low" => Preset::Low,
            "medium" => Preset::Medium,
            "high" => Preset::High,
            _ => Preset::Ultra,
        };
        let target_fps = dom::input("target").value().parse().ok();
        let governor = target_fps.and_then(|fps| Governor::new(fps, preset).ok());
        Self { preset, governor, last: (Duration::ZERO, None), levels: VecDeque::new(), frames: 0 }
    }

    /// A governor needs a run of frames to go by.
    pub fn is_governing(&self) -> bool {
        self.governor.is_some()
    }

    pub fn stop(&mut self) {
        dom::input("target").set_value("");
        self.governor = None;
    }

    pub fn adapt(&mut self, wanted: &View) -> View {
        let Some(governor) = &mut self.governor else { return self.preset.limit(wanted) };
        let view = governor.adapt(wanted, self.last.0, self.last.1);
        self.levels.push_back(governor.level());
        self.levels.drain(..self.levels.len().saturating_sub(FRAMES_KEPT));
        self.frames += 1;
        view
    }

    pub fn observe(&mut self, frame: &Frame) {
        let whole = Duration::try_from_secs_f64(frame.whole_ms / 1e3).unwrap_or_default();
        self.last = (whole, frame.report.as_ref().and_then(super::passes::gpu_ms));
    }

    pub fn describe(&self, wanted: &View) -> Vec<El> {
        let Some(governor) = &self.governor else {
            let advice =
                note("Give a target above zero, and the level follows the time that frames take.");
            return vec![knobs(self.preset.level(), &self.preset.limit(wanted)), advice];
        };
        let row = |Decision { frame, level, reason, cost_ms, .. }: &Decision| {
            let number = |text: String| el("td.number").text(text);
            [
                number(frame.to_string()),
                number(level.to_string()),
                number(duration(*cost_ms)),
                el("td").text(reason),
            ]
        };
        let headings = [
            ("th.number", "Frame"),
            ("th.number", "Level"),
            ("th.number", "Took"),
            ("th", "Because"),
        ];
        vec![
            self.plot(governor),
            knobs(governor.level(), &governor.limit(wanted)),
            el("h3").text("Decisions, newest first"),
            table(headings, governor.decisions().rev().take(MAX_LISTED).map(row)),
        ]
    }

    fn plot(&self, governor: &Governor) -> El {
        let (top, first) = (Preset::Ultra.level(), self.frames - self.levels.len() as u64);
        let step = |(frame, level): (usize, &u32)| {
            format!("{frame},{y} {},{y} ", frame + 1, y = top - level)
        };
        let points = String::from_iter(self.levels.iter().enumerate().map(step));
        let marks = governor.decisions().filter_map(|it| {
            let x = it.frame.checked_sub(first)?;
            let line = svg("polyline.note").attribute("points", format!("{x},-1 {x},{}", top + 1));
            Some(line.child(svg("title").text(it.reason)))
        });
        let width = self.levels.len().max(MIN_COLUMNS);
        svg("svg.plot")
            .attribute("viewBox", format!("0 -0.5 {width} {}", top + 1))
            .attribute("preserveAspectRatio", "none")
            .attribute("role", "img")
            .attribute("aria-label", "The level of each recent frame, with a mark at each decision")
            .children(marks)
            .child(svg("polyline.good").attribute("points", points))
    }
}

fn knobs(level: u32, view: &View) -> El {
    let percent = |share: f32| format!("{:.0}%", 100.0 * share);
    let rate = match view.shadow_interval {
        1 => "every frame".into(),
        frames => format!("every {frames} frames"),
    };
    facts([
        ("Level", format!("{level} of {}", Preset::Ultra.level())),
        ("Render scale", percent(view.render_scale)),
        ("LOD error", format!("{} px", view.lod_error_px)),
        ("Shadows", format!("{:?}, {rate}", view.shadow_detail)),
        ("Shadowed lights", format!("up to {}", view.shadowed_lamps)),
        ("Occlusion", format!("{:?}", view.effects.ambient_occlusion)),
        ("Density", percent(view.density)),
    ])
}
