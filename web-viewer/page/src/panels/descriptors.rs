//! A timeline for each array of descriptors: which slots enter, leave and wait, frame by frame.

use claykiln_core::inspect::{DescriptorStep, FrameReport, SlotReport};

use super::words::{count, grouped, note};
use crate::dom::{El, el, svg};
use crate::reports::Plan;

/// What can happen to a slot: its name, the class that colours it, and where a step lists it.
/// A slot that leaves also waits, so leaving is drawn later.
type Happening = (&'static str, &'static str, fn(&DescriptorStep) -> &[SlotReport]);
const HAPPENINGS: [Happening; 3] = [
    ("Entered", "good", |step| &step.entered),
    ("Waiting", "warn", |step| &step.waiting),
    ("Left", "bad", |step| &step.left),
];
/// Of each happening in the last frame.
const MOST_NAMED: usize = 4;
/// A timeline is at least this many slots high, so that one slot is not a slab.
const FEWEST_ROWS: u32 = 8;

/// With no `plan` to give the earlier frames, each timeline holds the report's alone.
pub fn describe(report: &FrameReport, plan: Option<&Plan>) -> Vec<El> {
    if report.descriptors.is_empty() {
        return vec![note("This frame has no array of descriptors: only the bindless tier does.")];
    }
    let arrays = report.descriptors.iter().map(|last| {
        let earlier = plan.map(|plan| plan.history.iter().flatten());
        let steps = earlier.map(|steps| steps.filter(|step| step.array == last.array).collect());
        describe_array(last, &steps.unwrap_or_else(|| vec![last]))
    });
    let advice =
        "Frames run to the right, and slots down. Move the camera to see slots come and go.";
    plan.map(|_| note(advice)).into_iter().chain(arrays).collect()
}

fn describe_array(last: &DescriptorStep, steps: &[&DescriptorStep]) -> El {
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
        .child(
            el("div.title").child(el("h2").text(&last.array)).child(el("span.note").text(summary)),
        )
        .child(timeline(steps))
        .child(el("dl").children(happenings))
}

fn listed(slots: &[SlotReport]) -> String {
    let named =
        slots.iter().take(MOST_NAMED).map(|it| format!("{} (slot {})", it.resource, it.slot));
    let more = slots.len().checked_sub(MOST_NAMED + 1).map(|it| format!("{} more", it + 1));
    let parts: Vec<_> = named.chain(more).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}

fn timeline(steps: &[&DescriptorStep]) -> El {
    let mut rows = FEWEST_ROWS;
    let marks = HAPPENINGS.map(|(_, class, slots)| {
        let mut outline = String::new();
        for (frame, step) in steps.iter().enumerate() {
            for SlotReport { slot, .. } in slots(step) {
                rows = rows.max(slot.saturating_add(1));
                outline += &format!("M{frame}.1 {slot}h.8v1h-.8z");
            }
        }
        svg("path").attribute("class", class).attribute("d", outline)
    });
    svg("svg.plot")
        .attribute("viewBox", format!("0 0 {} {rows}", Plan::FRAMES_KEPT))
        .attribute("preserveAspectRatio", "none")
        .attribute("role", "img")
        .child(svg("title").text(format!("The first {rows} slots, over {} frames", steps.len())))
        .children(marks)
}
