//! `claykiln view`: a scene in a window. `docs/guide/window.md` is its manual.

mod app;
mod display;
mod keys;
mod pilot;
mod title;
mod viewer;
mod watch;

use std::{sync::mpsc, thread};

use anyhow::Result;
use clap::Args;
use claykiln::{Backend, load::LoadedScene};
use claykiln_vulkan::Vsync;

use self::{app::App, watch::Watch};
use crate::{
    options::{Drawing, Names, one_of},
    progress::Terminal,
    quality::QualityOptions,
};

const VSYNCS: Names<Vsync> = &[("on", Vsync::On), ("off", Vsync::Off)];

#[derive(Args)]
pub struct Arguments {
    /// Whether frames wait for the display.
    #[arg(long, default_value = "on", value_parser = one_of(VSYNCS))]
    vsync: Vsync,
    /// Start with the animation stopped.
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    quality: QualityOptions,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let drawing = &arguments.drawing;
    if !matches!(drawing.settings.for_renderer().backend, None | Some(Backend::Vulkan)) {
        return Err(claykiln::Error::Usage("only --backend vulkan draws in a window".into()).into());
    }
    let events = display::connect()?;
    // Before the first reading, so that no edit falls between the two.
    let watch = Watch::new(drawing);
    let mut app = App::new(arguments, read(drawing)?);

    let (proxy, (running, stopped)) = (events.create_proxy(), mpsc::channel());
    thread::scope(|scope| {
        // The window goes on drawing the old scene while the new one is read.
        scope.spawn(move || watch.run(&stopped, || _ = proxy.send_event(read(drawing))));
        let _running = running;
        events.run_app(&mut app)
    })?;
    app.outcome()
}

fn read(drawing: &Drawing) -> Result<LoadedScene> {
    let progress = Terminal::start();
    let mut options = drawing.settings.for_loading();
    options.loops = true;
    let loaded = LoadedScene::open(&drawing.source, &options, &progress)?;
    loaded.prepare(&drawing.settings.for_renderer(), &progress);
    Ok(loaded)
}
