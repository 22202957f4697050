//! The frame's passes as a graph: each is joined to those whose results it uses.

use std::collections::{BTreeSet, HashMap};

use claykiln_render::{
    debug::DebugView,
    inspect::{FrameReport, PassReport},
};

use super::words::{count, duration, facts, note};
use crate::{
    action::{Action, Actions, Change},
    dom::{El, el, svg},
};

/// The height of `.pass` in the style sheet.
const ROW_PX: usize = 22;
/// The room for the edges, to the left of the names.
const GUTTER_PX: f64 = 72.0;

/// The image that the viewport shows, where the report's images can be shown at all.
type Shown<'a> = Option<&'a Option<DebugView>>;

pub fn listen(actions: &Actions) {
    actions.on_button("passes", "data-pass", |name| Some(Action::OpenPass(name)));
    actions.on_button("passes", "data-image", |name| {
        Some(Change::Show((!name.is_empty()).then_some(DebugView::Image(name))))
    });
}

/// `None` if no pass was timed.
pub fn gpu_ms(report: &FrameReport) -> Option<f64> {
    report.passes.iter().filter_map(|pass| pass.gpu_ms).reduce(|sum, ms| sum + ms)
}

pub fn describe(report: &FrameReport, open: Option<&str>, shown: Shown) -> Vec<El> {
    let passes = &report.passes;
    let open = passes.iter().position(|pass| Some(&*pass.name) == open);
    let longest_ms = passes.iter().filter_map(|pass| pass.gpu_ms).fold(0.0, f64::max);
    let rows = passes
        .iter()
        .enumerate()
        .map(|(index, pass)| row(pass, longest_ms).attribute("aria-pressed", open == Some(index)));
    let details = match open {
        Some(open) => details(report, &passes[open], shown),
        None => {
            let time = gpu_ms(report).map(|ms| format!(", {} on the GPU", duration(ms)));
            let summary = count(passes.len(), "pass", "passes") + &time.unwrap_or_default();
            let advice = "A line joins each pass to those whose results it uses. Choose a pass to \
                          see what it reads and writes, and to look at its images.";
            vec![el("h2").text(summary), note(advice)]
        }
    };
    vec![
        el("div.graph").child(graph(passes, open)).child(el("div").children(rows)),
        el("div.pass-details").children(details),
    ]
}

fn row(pass: &PassReport, longest_ms: f64) -> El {
    let work =
        if pass.kind == "render" { count(pass.draws, "draw", "draws") } else { pass.kind.clone() };
    let share = pass.gpu_ms.filter(|_| longest_ms > 0.0).map(|ms| ms / longest_ms);
    el("button.pass")
        .attribute("data-pass", &pass.name)
        .child(el("span.name").text(&pass.name))
        .child(el("span.kind").text(work))
        .children(share.map(|it| el("meter").attribute("value", it).attribute("aria-hidden", true)))
        .children(pass.gpu_ms.map(|ms| el("span.number").text(duration(ms))))
}

/// From the last pass that wrote each resource, to each that goes on to use it.
fn edges(passes: &[PassReport]) -> BTreeSet<(usize, usize)> {
    let (mut last_writers, mut edges) = (HashMap::new(), BTreeSet::new());
    for (index, pass) in passes.iter().enumerate() {
        let used = pass.reads.iter().chain(&pass.writes);
        edges.extend(used.filter_map(|name| Some((*last_writers.get(name)?, index))));
        last_writers.extend(pass.writes.iter().map(|name| (name, index)));
    }
    edges
}

fn graph(passes: &[PassReport], open: Option<usize>) -> El {
    let (x, y_of) = (GUTTER_PX - 6.0, |index: usize| index * ROW_PX + ROW_PX / 2);
    let mut edges = Vec::from_iter(edges(passes));
    // Later ones are drawn on top.
    edges.sort_by_key(|&(from, to)| [Some(from), Some(to)].contains(&open));
    let arcs = edges.into_iter().map(|(from, to)| {
        // A cubic curve reaches three quarters of the way to its control points.
        let reach = ((to - from) as f64 / passes.len() as f64).sqrt() * x * 4.0 / 3.0;
        let (left, top, bottom) = (x - reach, y_of(from), y_of(to));
        let selector = match open {
            Some(open) if open == to => "path.cool",
            Some(open) if open == from => "path.good",
            _ => "path",
        };
        svg(selector)
            .attribute("d", format!("M{x} {top}C{left:.1} {top} {left:.1} {bottom} {x} {bottom}"))
    });
    let dots = (0..passes.len()).map(|index| {
        let dot = svg(if open == Some(index) { "circle" } else { "circle.note" });
        dot.attribute("cx", x).attribute("cy", y_of(index)).attribute("r", 3)
    });
    svg("svg")
        .attribute("width", GUTTER_PX)
        .attribute("height", passes.len() * ROW_PX)
        .attribute("aria-hidden", true)
        .children(arcs.chain(dots))
}

fn details(report: &FrameReport, pass: &PassReport, shown: Shown) -> Vec<El> {
    let pairs = [
        pass.groups.map(|[x, y, z]| ("Workgroups", format!("{x} × {y} × {z}"))),
        (!pass.pipelines.is_empty()).then(|| ("Pipelines", pass.pipelines.join(", "))),
    ];
    let mut contents = vec![el("h2").text(&pass.name), facts(pairs.into_iter().flatten())];
    for (selector, heading, names) in
        [("h3.good", "Writes", &pass.writes), ("h3.cool", "Reads", &pass.reads)]
    {
        if !names.is_empty() {
            contents.push(el(selector).text(heading));
            contents.push(el("p.row").children(names.iter().map(|it| resource(report, it, shown))));
        }
    }
    contents
}

/// An image that can be shown is a button, which a second click releases.
fn resource(report: &FrameReport, name: &str, shown: Shown) -> El {
    let Some(image) = report.images.iter().find(|image| image.name == name) else {
        return el("span.resource").text(name);
    };
    let chip = shown.map_or(el("span.resource"), |shown| {
        let is_shown = *shown == Some(DebugView::Image(name.into()));
        el("button.resource")
            .attribute("data-image", if is_shown { "" } else { name })
            .attribute("aria-pressed", is_shown)
    });
    let [width, height] = image.size;
    chip.attribute("title", &image.format)
        .text(name)
        .child(el("span.kind").text(format!("{width}×{height}")))
}
