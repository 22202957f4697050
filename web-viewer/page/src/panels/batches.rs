//! The forward draw calls, each with the reason that it ended.

use claykiln_render::inspect::{BatchEnd, BatchList, BatchReport, FrameReport};

use super::words::{count, grouped, node_name, note};
use crate::{
    action::{Action, Actions},
    dom::{El, el},
    open::OpenScene,
};

pub fn listen(actions: &Actions) {
    actions.on_button("batches", "data-node", |index| index.parse().ok().map(Action::Reveal));
}

/// `stage` is the report's scene, if that is at hand.
pub fn describe(report: &FrameReport, stage: Option<&OpenScene>) -> Vec<El> {
    if report.batches.is_empty() {
        let why = "This frame has no forward batch. Clay draws opaque surfaces with none; the \
                   bindless plan's batched path puts everything in them.";
        return vec![note(why)];
    }
    // The camera's lists are drawn last, and are the ones that most people look for.
    let lists = report.batches.iter().rev().enumerate().map(|(index, list)| {
        let details = describe_list(list, stage);
        if index == 0 { details.attribute("open", "") } else { details }
    });
    lists.collect()
}

fn describe_list(list: &BatchList, stage: Option<&OpenScene>) -> El {
    let calls = el("span.kind").text(count(list.calls, "call", "calls"));
    let unlisted = list.calls.saturating_sub(list.batches.len());
    el("details")
        .child(el("summary").text(&list.name).child(calls))
        .children(list.batches.iter().enumerate().map(|(call, it)| describe_call(call, it, stage)))
        .children((unlisted > 0).then(|| note(format!("And {} more.", grouped(unlisted)))))
}

fn describe_call(call: usize, batch: &BatchReport, stage: Option<&OpenScene>) -> El {
    let first = stage.and_then(|stage| {
        let name = node_name(&stage.scene, stage.node(batch.first_node)?);
        let button = el("button.resource name").attribute("data-node", batch.first_node);
        Some(button.attribute("title", "Select its first node").text(name))
    });
    let size = [
        count(batch.instances as usize, "instance", "instances"),
        count(batch.commands, "command", "commands"),
        count(batch.triangles as usize, "triangle", "triangles"),
    ];
    let end = match batch.end {
        BatchEnd::Last => note("The last of its list."),
        end => el("p.warn").text(format!("Ends because {end}.")),
    };
    el("div.card")
        .child(
            el("p")
                .child(el("b").text(format!("Call {call} · {}", batch.pipeline)))
                .children(first),
        )
        .child(note(size.join(" · ")))
        .child(end)
}
