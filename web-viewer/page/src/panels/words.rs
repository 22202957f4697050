//! The phrases and small elements that the panels share.

use claykiln_scene::scene::{NodeId, Scene};

use crate::dom::{El, el};

pub fn node_name(scene: &Scene, node: NodeId) -> String {
    let name = scene.node(node).and_then(|node| node.name.as_deref()).filter(|it| !it.is_empty());
    name.map_or_else(|| format!("Node {}", node_number(scene, node)), String::from)
}

/// Its index in the file, which the importer's warnings and the id pictures go by too.
pub fn node_number(scene: &Scene, node: NodeId) -> u32 {
    scene.node(node).map_or(0, |node| node.label - 1)
}

/// With commas between the thousands.
pub fn grouped(number: impl ToString) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number), if number == 1 { one } else { many })
}

/// To three digits, with its unit.
pub fn duration(ms: f64) -> String {
    let (number, unit) = if ms < 1e3 { (ms, "ms") } else { (ms / 1e3, "s") };
    let decimals = [10.0, 100.0].into_iter().filter(|&limit| number < limit).count();
    format!("{number:.decimals$} {unit}")
}

pub fn note(text: impl ToString) -> El {
    el("p.note").text(text)
}

pub fn option(value: impl ToString, text: impl ToString) -> El {
    el("option").attribute("value", value).text(text)
}

/// Names and their values, in two columns.
pub fn facts<'a>(pairs: impl IntoIterator<Item = (&'a str, String)>) -> El {
    let cells = |(name, value)| [el("dt").text(name), el("dd").text(value)];
    el("dl").children(pairs.into_iter().flat_map(cells))
}

/// `headings` are each a selector and a text.
pub fn table<const N: usize>(
    headings: [(&str, &str); N],
    rows: impl IntoIterator<Item = [El; N]>,
) -> El {
    let headings = headings.map(|(selector, text)| el(selector).text(text));
    let rows = rows.into_iter().map(|cells| el("tr").children(cells));
    el("table")
        .child(el("thead").child(el("tr").children(headings)))
        .child(el("tbody").children(rows))
}
