//! A timeline for each array of descriptors: which slots enter, leave and wait, frame by frame.

use claykiln_render::inspect::{DescriptorStep, FrameReport, SlotReport};

use super::words::{count, grouped, note};
use crate::{
    dom::{El, el, svg},
    reports::{Moment, Plan},
};

/// What can happen to a slot: its name, the class that colours it, and where a step lists it.
/// A slot that leaves also waits, so leaving is drawn later.
type Happening = (&'static str, &'static str, fn(&DescriptorStep) -> &[SlotReport]);
const HAPPENINGS: [Happening; 3] = [
    ("Entered", "good", |step| &step.entered),
    ("Waiting", "warn", |step| &step.waiting),
    ("Left", "bad", |step| &step.left),
];
/// Of each happening in the last frame.
const MAX_NAMED: usize = 4;
/// A timeline is at least this many slots high and frames wide, so that one slot is not a slab.
const MIN_ROWS: u32 = 8;
const MIN_COLUMNS: usize = 20;

/// With no `plan` to give the earlier frames, each timeline holds the report's alone.
pub fn describe(report: &FrameReport, plan: Option<&Plan>) -> Vec<El> {
    if report.descriptors.is_empty() {
        return vec![note("This frame has no array of descriptors: only the bindless tier does.")];
    }
    let arrays = report.descriptors.iter().map(|last| {
        match plan.and_then(|plan| plan.history.get(&last.array)) {
            Some(moments) => describe_array(last, &Vec::from_iter(moments)),
            None => describe_array(last, &[&Moment::after(None, last)]),
        }
    });
    let advice = "Frames run to the right and slots down, with grey for a slot in use. Move the \
                  camera to see slots come and go.";
    plan.map(|_| note(advice)).into_iter().chain(arrays).collect()
}

fn describe_array(last: &DescriptorStep, moments: &[&Moment]) -> El {
    let summary = format!(
        "{} of {} needed · {} · {}",
        grouped(last.needed),
        grouped(last.resources),
        count(last.capacity as usize, "slot", "slots"),
        count(last.writes, "write", "writes"),
    );
    let happenings = HAPPENINGS.into_iter().flat_map(|(name, class, slots)| {
        [el("dt").attribute("class", class).text(name), el("dd").text(listed(slots(last)))]
    });
    el("div.array")
        .child(el("h2").text(&last.array))
        .child(note(summary))
        .child(timeline(moments))
        .child(el("dl").children(happenings))
}

fn listed(slots: &[SlotReport]) -> String {
    let named =
        slots.iter().take(MAX_NAMED).map(|it| format!("{} (slot\u{a0}{})", it.resource, it.slot));
    let more = slots.len().checked_sub(MAX_NAMED + 1).map(|it| format!("{} more", grouped(it + 1)));
    let parts: Vec<_> = named.chain(more).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}

fn timeline(moments: &[&Moment]) -> El {
    let mut rows = MIN_ROWS;
    let mut marks = |class: &str, slots: &dyn Fn(&Moment) -> Vec<u32>| {
        let mut outline = String::new();
        for (frame, moment) in moments.iter().enumerate() {
            // A run of slots is one rectangle, since an array may have thousands in use.
            for run in slots(moment).chunk_by(|a, b| a.checked_add(1) == Some(*b)) {
                rows = rows.max(run[0].saturating_add(run.len() as u32));
                outline += &format!("M{frame}.05 {}h.9v{}h-.9z", run[0], run.len());
            }
        }
        svg("path").attribute("class", class).attribute("d", outline)
    };
    let held = marks("note", &|moment| moment.held.iter().copied().collect());
    let happenings = HAPPENINGS.map(|(_, class, slots)| {
        marks(class, &|moment| slots(&moment.step).iter().map(|it| it.slot).collect())
    });
    svg("svg.plot")
        .attribute("viewBox", format!("0 0 {} {rows}", moments.len().max(MIN_COLUMNS)))
        .attribute("preserveAspectRatio", "none")
        .attribute("role", "img")
        .child(svg("title").text(format!("The first {rows} slots, over {} frames", moments.len())))
        .child(held)
        .children(happenings)
}
