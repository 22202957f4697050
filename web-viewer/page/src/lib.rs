//! A page that draws the showcase, or a file that the user chooses, and says what drew it.
//!
//! It draws on WebGPU. Where that is missing or fails, it says why and draws with the software
//! reference. The canvas shows only while it holds a finished picture.

#![cfg(target_arch = "wasm32")]

mod dom;
mod draw;

use std::error::Error;

use claykiln_core::reference;
use claykiln_core::scene::Scene;
use claykiln_core::view::View;
use dom::{Page, State};
use wasm_bindgen::prelude::wasm_bindgen;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SHOWCASE: &str = "plaza";

#[wasm_bindgen(start)]
fn start() {
    let page = Page::find().expect("index.html has the elements that the page needs");
    std::panic::set_hook(Box::new(|panic| {
        if let Some(page) = Page::find() {
            page.say(State::Failed, &format!("Claykiln has stopped; reload the page. {panic}"));
        }
    }));
    page.on_file(|page, file| async move {
        let name = file.name();
        page.announce(&format!("Loading {name}…")).await;
        let loaded = match dom::bytes_of(&file).await {
            Ok(bytes) => draw::load_file(&bytes, page.picture_size()),
            Err(error) => Err(error),
        };
        show(&page, &name, loaded).await;
    });
    wasm_bindgen_futures::spawn_local(async move {
        let loaded = draw::load_demo(SHOWCASE, page.picture_size());
        show(&page, &format!("demo:{SHOWCASE}"), loaded).await;
    });
}

/// A scene that is ready to draw.
struct Loaded {
    scene: Scene,
    view: View,
    /// What the importer left out or replaced.
    warnings: Vec<String>,
}

async fn show(page: &Page, name: &str, loaded: Result<Loaded>) {
    match async { paint(page, name, loaded?).await }.await {
        Ok(report) => page.say(State::Drawn, &report),
        Err(error) => page.say(State::Failed, &format!("Cannot draw {name}: {error}")),
    }
}

/// Puts the picture on the canvas, and returns what to say of it.
async fn paint(page: &Page, name: &str, loaded: Loaded) -> Result<String> {
    let Loaded { scene, view, warnings } = loaded;
    page.announce(&format!("Drawing {name}…")).await;
    let (picture, report) = match draw::on_webgpu(&scene, &view).await {
        Ok((picture, device)) => {
            (picture, format!("{name}, drawn by {} on WebGPU ({}).", device.backend, device.name))
        }
        Err(why) => {
            page.announce(&format!("{why}. Drawing {name} in software…")).await;
            let picture = reference::render(&scene, &view)?;
            (picture, format!("{name}, drawn by the software reference. {why}."))
        }
    };
    page.put(&picture)?;
    Ok([report].into_iter().chain(warnings).collect::<Vec<_>>().join("\n"))
}
