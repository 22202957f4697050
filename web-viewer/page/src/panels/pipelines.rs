//! The order in which the scene's pipelines are built.

use claykiln_render::inspect::FrameReport;

use super::words::{count, note, table};
use crate::dom::{El, el};

const WHY: &str = "In the order of building. A clone has the shader of an earlier pipeline and \
                   another render state. Clones come last, when the driver has that shader compiled.";

pub fn describe(report: &FrameReport) -> Vec<El> {
    let all = count(report.pipelines.len(), "pipeline", "pipelines");
    let clones = count(report.pipelines.iter().filter(|it| it.is_clone).count(), "clone", "clones");
    let rows = report.pipelines.iter().zip(1..).map(|(pipeline, place)| {
        let badge = pipeline.is_clone.then(|| el("span.badge cool").text("clone"));
        [
            el("td.number note").text(place),
            el("td").text(&pipeline.name).text(" ").children(badge),
            el("td.note").text(&pipeline.state),
        ]
    });
    let headings = [("th.number", "Order"), ("th", "Pipeline"), ("th", "State")];
    vec![el("h2").text(format!("{all}, with {clones}")), note(WHY), table(headings, rows)]
}
