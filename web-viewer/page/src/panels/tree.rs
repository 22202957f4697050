//! The scene tree. Only the rows in sight are in the document, so a scene's size does not slow it.
//!
//! It answers its own events, and so does not wait for a frame that is being drawn.

use std::{cell::RefCell, rc::Rc};

use claykiln_scene::scene::{NodeId, Scene};
use wasm_bindgen::JsCast;
use web_sys::{Event, KeyboardEvent};

use super::{outline::Outline, words::count};
use crate::{
    action::{Actions, Change},
    dom::{self, El, by_id, el},
};

/// The height of `.node` in the style sheet.
const ROW_PX: usize = 22;
/// Deeper nodes are indented no further, so that their names stay in sight.
const MAX_INDENTS: usize = 10;

pub struct Tree(Rc<RefCell<State>>);

struct State {
    outline: Outline,
    selected: Option<usize>,
    actions: Actions,
}

impl Tree {
    pub fn new(actions: &Actions) -> Self {
        let state = State { outline: Outline::default(), selected: None, actions: actions.clone() };
        let tree = Self(Rc::new(RefCell::new(state)));
        tree.on(&by_id("tree"), "scroll", |_, _| {});
        tree.on(&dom::window(), "resize", |_, _| {});
        tree.on(&by_id("tree"), "click", State::click);
        tree.on(&by_id("tree"), "keydown", State::press);
        tree.on(&by_id("search"), "input", |state, _| {
            state.outline.search(&dom::input("search").value());
            by_id("tree").set_scroll_top(0);
        });
        tree.on(&by_id("search"), "keydown", |state, event| {
            if ["Enter", "ArrowDown"].contains(&&*event.unchecked_ref::<KeyboardEvent>().key()) {
                event.prevent_default();
                state.choose_row(0);
                _ = by_id("tree").focus();
            }
        });
        tree
    }

    pub fn show(&self, scene: &Scene) {
        let mut state = self.0.borrow_mut();
        (state.outline, state.selected) = (Outline::of(scene), None);
        dom::input("search").set_value("");
        state.draw();
    }

    /// Marks a node that was chosen elsewhere.
    pub fn mark(&self, node: Option<NodeId>) {
        let mut state = self.0.borrow_mut();
        state.selected = node.and_then(|node| state.outline.reveal(node));
        state.draw();
        state.scroll_to_selected(rows_in_sight() / 3);
    }

    fn on(&self, target: &web_sys::EventTarget, name: &str, listener: fn(&mut State, &Event)) {
        let state = self.0.clone();
        dom::on(target, name, move |event: Event| {
            let mut state = state.borrow_mut();
            listener(&mut state, &event);
            state.draw();
        });
    }
}

impl State {
    fn click(&mut self, event: &Event) {
        let number = |name| dom::attribute_at(event, name)?.parse::<usize>().ok();
        if let Some(entry) = number("data-toggle") {
            self.outline.set_open(entry, !self.outline.entries[entry].is_open);
        } else if let Some(row) = number("data-row") {
            self.choose_row(row);
        }
    }

    fn press(&mut self, event: &Event) {
        let row = self.selected.and_then(|entry| self.outline.row_of(entry));
        let moved = |by: isize| row.map_or(0, |row| row.saturating_add_signed(by));
        let page = rows_in_sight() as isize;
        match &*event.unchecked_ref::<KeyboardEvent>().key() {
            "ArrowDown" => self.choose_row(moved(1)),
            "ArrowUp" => self.choose_row(moved(-1)),
            "PageDown" => self.choose_row(moved(page)),
            "PageUp" => self.choose_row(moved(-page)),
            "Home" => self.choose_row(0),
            "End" => self.choose_row(usize::MAX),
            "ArrowRight" => {
                self.selected.into_iter().for_each(|it| self.outline.set_open(it, true))
            }
            "ArrowLeft" => self.close_or_ascend(),
            _ => return,
        }
        event.prevent_default();
    }

    fn close_or_ascend(&mut self) {
        let Some(selected) = self.selected else { return };
        let entry = &self.outline.entries[selected];
        if entry.is_open && entry.descendants > 0 {
            self.outline.set_open(selected, false);
        } else if let Some(row) = entry.parent.and_then(|parent| self.outline.row_of(parent)) {
            self.choose_row(row);
        }
    }

    fn choose_row(&mut self, row: usize) {
        let rows = &self.outline.rows;
        if let Some(&entry) = rows.get(row).or(rows.last()) {
            self.selected = Some(entry);
            self.actions.send(Change::Select(self.outline.entries[entry].node));
            self.scroll_to_selected(0);
        }
    }

    /// Brings it into sight, with `margin` rows either side.
    fn scroll_to_selected(&self, margin: usize) {
        let Some(row) = self.selected.and_then(|entry| self.outline.row_of(entry)) else { return };
        let (tree, top) = (by_id("tree"), (row * ROW_PX) as i32);
        let margin_px = (margin * ROW_PX) as i32;
        let least = top + ROW_PX as i32 + margin_px - tree.client_height();
        tree.set_scroll_top(tree.scroll_top().max(least).min(top - margin_px));
    }

    fn draw(&self) {
        let (tree, holder, rows) = (by_id("tree"), by_id("tree-rows"), self.outline.rows.len());
        dom::set_style(&by_id("tree-height"), "height", &format!("{}px", rows * ROW_PX));
        let first = tree.scroll_top().max(0) as usize / ROW_PX;
        dom::set_style(&holder, "top", &format!("{}px", first * ROW_PX));
        // A row at each end may be partly in sight.
        let in_sight = first..rows.min(first + rows_in_sight() + 2);
        dom::fill("tree-rows", in_sight.map(|row| self.row(row)));

        let active = self.selected.map(|entry| format!("node-{entry}"));
        dom::set_attribute(&tree, "aria-activedescendant", active.unwrap_or_default());
        let all = count(self.outline.entries.len(), "node", "nodes");
        let matches = count(rows, "match", "matches");
        let total = if self.outline.is_searching() { format!("{matches} in {all}") } else { all };
        dom::set_text("tree-count", &total);
    }

    fn row(&self, row: usize) -> El {
        let index = self.outline.rows[row];
        let (entry, is_nested) = (&self.outline.entries[index], !self.outline.is_searching());
        let depth = if is_nested { entry.depth } else { 0 };
        let mut toggle = el("span.toggle");
        let mut item = el("div.node")
            .attribute("id", format!("node-{index}"))
            .attribute("role", "treeitem")
            .attribute("aria-level", depth + 1)
            .attribute("aria-selected", self.selected == Some(index))
            .attribute("data-row", row);
        if is_nested && entry.descendants > 0 {
            item = item.attribute("aria-expanded", entry.is_open);
            toggle = toggle.attribute("data-toggle", index);
        }
        item.children((0..depth.min(MAX_INDENTS)).map(|_| el("span.indent")))
            .child(toggle)
            .child(el("span.name").attribute("title", &entry.name).text(&entry.name))
            .child(el("span.kind").text(&entry.remark))
    }
}

fn rows_in_sight() -> usize {
    by_id("tree").client_height().max(0) as usize / ROW_PX
}
