//! The line that says what the page is doing, and the progress bar over the picture.

use crate::dom::{self, by_id};

#[derive(Clone, Copy)]
pub enum State {
    Busy,
    Drawn,
    Failed,
}

pub fn set(state: State) {
    let name = match state {
        State::Busy => "busy",
        State::Drawn => "drawn",
        State::Failed => "failed",
    };
    dom::set_attribute(&by_id("status"), "data-state", name);
}

/// Says how a task ended.
pub fn say(text: &str) {
    dom::set_text("status", text);
    by_id("loading").set_hidden(true);
}

/// Shows a task, with the share of it that is done if that is known.
pub fn progress(task: &str, share: Option<f64>) {
    dom::set_text("status", task);
    dom::set_text("task", task);
    by_id("loading").set_hidden(false);
    match share {
        Some(share) => dom::set_attribute(&by_id("progress"), "value", share),
        None => _ = by_id("progress").remove_attribute("value"),
    }
}

/// Like [`progress`], before work that holds the thread.
pub async fn announce(task: &str, share: Option<f64>) {
    progress(task, share);
    dom::next_paint().await;
}
