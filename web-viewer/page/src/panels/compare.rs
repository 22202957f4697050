//! Two pictures either side of a divider, their difference, and its figures.

use claykiln_render::inspect::Capture;
use web_sys::Event;

use super::{
    passes, plot, viewport,
    words::{duration, facts, note},
};
use crate::{
    Result,
    action::{Action, Actions},
    comparison::Comparison,
    difference::{NOTICEABLE_LEVELS, WHITE_LEVELS},
    dom::{self, El, by_id, el},
    reports::Reports,
    session::Session,
};

pub fn listen(actions: &Actions) {
    actions.on_click("with-reference", || Action::CompareWithReference);
    actions.on_click("with-capture", || Action::CompareWithCapture);
    actions.on_click("difference", || Action::ShowDifference);
    actions.on_click("end-comparison", || Action::EndComparison);
    dom::on(&by_id("split"), "input", |_: Event| place_divider());
    place_divider();
}

fn place_divider() {
    dom::set_style(&by_id("comparison"), "--split", &format!("{}%", dom::input("split").value()));
}

/// Lays the comparison over the viewport, or takes it away.
pub fn overlay(comparison: Option<&Comparison>) -> Result<()> {
    by_id("comparison").set_hidden(comparison.is_none());
    let Some(Comparison { pictures: [(own_name, own), (name, other)], difference, .. }) =
        comparison
    else {
        return Ok(());
    };
    let shows_map = dom::input("difference").checked();
    let legend = format!("Difference: black is none, and white {WHITE_LEVELS} levels");
    dom::set_text("left-name", own_name);
    dom::set_text("right-name", if shows_map { &legend } else { name });
    viewport::put(own)?;
    dom::put_pixels("other", other.size, if shows_map { &difference.map } else { &other.color })
}

pub fn show(session: Option<&Session>, reports: &Reports, comparison: Option<&Comparison>) {
    dom::set_enabled("with-reference", session.is_some_and(|it| it.painter.is_webgpu()));
    dom::set_enabled("with-capture", reports.capture.is_some());
    by_id("compare-controls").set_hidden(comparison.is_none());
    let advice = "The software reference draws the same view on one thread, which can take some \
                  seconds. A capture comes from “claykiln render --capture FILE” or from the \
                  window; open it as you would a scene.";
    let figures = comparison.map_or_else(|| vec![note(advice)], figures);
    dom::fill("figures", figures.into_iter().chain(reports.capture.iter().flat_map(origin)));
}

fn figures(
    Comparison { pictures: [(own, picture), (other, _)], difference, caveats }: &Comparison,
) -> Vec<El> {
    let percent = |share: f64| format!("{:.2}% of pixels", 100.0 * share);
    let noticeable = format!("Over {NOTICEABLE_LEVELS} levels");
    let pairs = [
        ("Mean difference", format!("{:.2} levels", difference.mean_levels)),
        ("Worst difference", format!("{} levels", difference.worst_levels)),
        (&noticeable, percent(difference.noticeable_share)),
    ];
    let ids = difference.equal_ids_share.map(|share| ("Same node", percent(share)));
    let size = ("Size", format!("{} × {}", picture.size.x, picture.size.y));
    let mut contents = vec![el("h3").text(format!("{own} against {other}"))];
    contents.extend(caveats.iter().map(|caveat| el("p.warn").text(caveat)));
    contents.push(facts(pairs.into_iter().chain(ids).chain([size])));
    contents
        .push(note("A pixel's difference is that of its worst channel, in sRGB levels of 255."));
    contents
}

fn origin(Capture { origin, report, .. }: &Capture) -> [El; 3] {
    let pairs = [
        ("Scene", origin.scene.clone()),
        ("Device", origin.device.clone()),
        ("Driver", origin.driver.clone()),
        (
            "Drawn with",
            format!("{} tier, {} raster, {} path", origin.tier, origin.raster, origin.path),
        ),
    ];
    let time = passes::gpu_ms(report).map(|ms| ("GPU time", duration(ms)));
    [el("h3").text("The capture"), facts(pairs.into_iter().chain(time)), plot::counters(report)]
}
