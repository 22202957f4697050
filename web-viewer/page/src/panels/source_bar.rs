//! Chooses which report a panel shows, and says what that report is.

use claykiln_render::choices::{Choices, DrawPath, Tier};
use web_sys::Event;

use crate::{
    action::{Action, Actions},
    dom::{self, by_id},
    reports::{Reports, Source},
};

const SOURCES: [(&str, Source); 3] =
    [("frame", Source::Frame), ("plan", Source::Plan), ("capture", Source::Capture)];

pub fn listen(actions: &Actions) {
    actions.on(&by_id("source"), "change", |_: Event| {
        let chosen = dom::select("source").value();
        SOURCES.iter().find(|(name, _)| *name == chosen).map(|&(_, it)| Action::TakeFrom(it))
    });
    for id in ["path", "capacity"] {
        actions.on(&by_id(id), "change", |_: Event| Some(Action::Replan));
    }
}

pub fn choices() -> Choices {
    let is_clay = dom::select("path").value() == "clay";
    Choices {
        tier: Some(Tier::Bindless),
        path: Some(if is_clay { DrawPath::Clay } else { DrawPath::Batched }),
        descriptor_capacity: dom::input("capacity").value().parse().ok(),
        ..Choices::default()
    }
}

/// With no source, the bar is hidden.
pub fn show(source: Option<Source>, reports: &Reports) {
    by_id("source-bar").set_hidden(source.is_none());
    let Some(&(name, source)) = SOURCES.iter().find(|(_, it)| Some(*it) == source) else { return };
    dom::choose("source", name);
    dom::set_enabled("source-capture", reports.capture.is_some());
    by_id("plan-choices").set_hidden(source != Source::Plan);
    let note = match (source, &reports.capture) {
        (Source::Plan, _) => {
            "Core's plan for the bindless tier. The browser does not run it.".into()
        }
        (Source::Capture, Some(capture)) => {
            let origin = &capture.origin;
            format!("Captured on {}: {} tier, {} path.", origin.device, origin.tier, origin.path)
        }
        _ => "What WebGPU ran for this picture: compat tier, Clay path.".into(),
    };
    dom::set_text("source-note", &note);
}
