//! The inspector: a page that draws a scene, and shows what each frame did and why.
//!
//! Every event becomes an `action::Action`. One task, the `inspector::Inspector`, owns all the
//! state: it takes the actions that have come, draws if they changed the picture, and has the
//! `panels` describe the frame. `docs/guide/inspector.md` is the manual.

#![cfg(target_arch = "wasm32")]

mod action;
mod address;
mod comparison;
mod difference;
mod dom;
mod inspector;
mod open;
mod painter;
mod panels;
mod reports;
mod session;
mod status;

use wasm_bindgen::prelude::wasm_bindgen;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        status::say(&format!("Claykiln has stopped; reload the page. {panic}"));
        status::set(status::State::Failed);
    }));
    wasm_bindgen_futures::spawn_local(inspector::Inspector::run());
}
