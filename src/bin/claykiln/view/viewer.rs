//! An open window: what it shows, and what events do to that.

use std::{
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use claykiln::{
    DeviceKind, Error, Renderer,
    glam::UVec2,
    load::LoadedScene,
    view::{Camera, View},
};
use claykiln_render::debug::{DebugView, Debugging};
use winit::{
    dpi::PhysicalSize,
    event::{KeyEvent, WindowEvent},
    event_loop::ActiveEventLoop,
    keyboard::PhysicalKey,
    window::Window,
};

use super::{
    Arguments,
    keys::{self, Command},
    pilot::Pilot,
    title::Title,
};
use crate::{
    capture, outputs,
    progress::{Terminal, say},
    quality::Quality,
};

const STEP_S: f64 = 1.0 / 60.0;
/// After a stall, or a time spent minimised, the clock and the camera go on from where they were.
const LONGEST_FRAME_S: f64 = 0.5;

/// A frame that is not shown has no display to wait for.
const BETWEEN_REFUSED_FRAMES: Duration = Duration::from_millis(50);

pub struct Viewer {
    window: Arc<Window>,
    /// In pixels. It may be zero, or more than a picture may have.
    size: UVec2,
    is_covered: bool,
    renderer: Renderer,
    quality: Quality,
    loaded: LoadedScene,
    /// The loaded's camera as it was loaded.
    home: Camera,
    pilot: Pilot,
    debugging: Debugging,
    /// A single-precision sum would stop growing within hours.
    time_s: f64,
    is_paused: bool,
    last_frame: Instant,
    title: Title,
    /// Whether the last frame was past one of the device's limits.
    was_refused: bool,
}

impl Viewer {
    /// The window stays hidden until it has something to show.
    pub fn open(
        events: &ActiveEventLoop,
        arguments: &Arguments,
        loaded: LoadedScene,
    ) -> Result<Self> {
        let &Arguments { vsync, paused, ref quality, ref drawing } = arguments;
        let attributes = Window::default_attributes()
            .with_title(&loaded.origin.scene)
            .with_inner_size(PhysicalSize::new(loaded.view.size.x, loaded.view.size.y))
            .with_visible(false);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        let size = pixels(window.inner_size());
        let mut renderer =
            Renderer::in_window(window.clone(), size, vsync, &drawing.settings.for_renderer())?;
        let device = renderer.device();
        if device.kind == DeviceKind::Software {
            eprintln!("note: drawing in software, on {}. See `claykiln doctor`.", device.name);
        }
        renderer.load(&loaded.scene, &loaded.view, &*Terminal::start().stage("loading"))?;

        eprintln!("{}", keys::help());
        window.set_visible(true);
        Ok(Self {
            window,
            size,
            is_covered: false,
            was_refused: false,
            renderer,
            quality: Quality::new(quality)?,
            home: loaded.view.camera,
            time_s: loaded.view.time_s.into(),
            loaded,
            pilot: Pilot::default(),
            debugging: Debugging::default(),
            is_paused: paused,
            last_frame: Instant::now(),
            title: Title::new(),
        })
    }

    /// Keeps the clock, the user's camera and the debug view; and on an error, the old scene too.
    pub fn replace(&mut self, loaded: LoadedScene) -> Result<()> {
        self.renderer.load(&loaded.scene, &loaded.view, &*Terminal::start().stage("loading"))?;
        (self.home, self.loaded) = (loaded.view.camera, loaded);
        self.pose();
        Ok(())
    }

    /// Asks for the next frame if anyone would see it, and says whether it did.
    pub fn ask_for_frame(&self) -> bool {
        let is_hidden = self.is_covered || self.window.is_minimized() == Some(true);
        let is_seen = !is_hidden && self.size.min_element() > 0;
        if is_seen {
            self.window.request_redraw();
        }
        is_seen
    }

    /// An error is one that the window cannot go on from.
    pub fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        self.pilot.handle(event, &self.loaded);
        match *event {
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::Resized(size) => {
                self.size = pixels(size);
                self.renderer.resize_window(self.size);
            }
            WindowEvent::Occluded(is_covered) => self.is_covered = is_covered,
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            // A key that was down as the window gained focus is synthetic, and was meant for another.
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat, .. },
                is_synthetic: false,
                ..
            } if state.is_pressed() => {
                if let Some(command) = Command::of(key).filter(|it| !repeat || it.repeats()) {
                    self.obey(events, command);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn obey(&mut self, events: &ActiveEventLoop, command: Command) {
        self.pose();
        let Debugging { show, culling_camera } = &mut self.debugging;
        match command {
            Command::Show(view) if show.as_ref() == Some(&view) => *show = None,
            Command::Show(view) => {
                eprintln!("{}: {}", view.name(), view.legend());
                *show = Some(view);
            }
            Command::Freeze => *culling_camera = culling_camera.xor(Some(self.loaded.view.camera)),
            Command::Pause => self.is_paused ^= true,
            Command::Step(frames) => {
                (self.time_s, self.is_paused) = (self.time_s + frames * STEP_S, true);
            }
            Command::SwitchCamera => self.pilot.is_flying ^= true,
            Command::ResetCamera => {
                self.pilot.let_go();
                self.renderer.cut();
            }
            Command::Screenshot => self.save("png", Self::screenshot),
            Command::Capture => self.save("capture.json", Self::capture),
            Command::Quit => events.exit(),
        }
        self.renderer.set_debugging(self.debugging.clone());
    }

    fn draw(&mut self) -> Result<()> {
        let last_frame = std::mem::replace(&mut self.last_frame, Instant::now());
        let seconds = (self.last_frame - last_frame).as_secs_f64().min(LONGEST_FRAME_S);
        if !self.is_paused {
            self.time_s += seconds;
        }
        self.pilot.advance(seconds, &self.loaded);
        self.pose();
        let view = self.quality.adapt(&self.loaded.view, &self.renderer);
        match self.renderer.submit(&self.loaded.scene, &view) {
            // Another view, size or version of the file may fit.
            Err(Error::Render(refusal)) => {
                if !std::mem::replace(&mut self.was_refused, true) {
                    say(format_args!("error: {refusal}"));
                }
                thread::sleep(BETWEEN_REFUSED_FRAMES);
            }
            outcome => self.was_refused = outcome.map(|()| false)?,
        }
        if let Some(figures) = self.renderer.stats().and_then(|stats| self.title.figures(stats)) {
            let (scene, state) = (&self.loaded.origin.scene, self.state());
            self.window.set_title(&format!("{scene} | {figures} | {state}"));
        }
        Ok(())
    }

    /// Brings the view up to date with the window, the clock and the user's camera.
    fn pose(&mut self) {
        let loaded = &mut self.loaded;
        // A larger window gets a smaller picture of its shape, stretched.
        let size = self.size / self.size.max_element().div_ceil(View::MAX_SIDE).max(1);
        (loaded.view.size, loaded.view.camera) = (size.max(UVec2::ONE), self.home);
        loaded.seek(self.time_s as f32);
        if let Some(camera) = self.pilot.camera() {
            (loaded.view.camera, loaded.view.earlier_camera) = (camera, None);
        }
    }

    fn state(&self) -> String {
        let paused = format!("paused at {:.3} s", self.time_s);
        let quality = self.quality.words();
        let words = [
            Some(if self.pilot.is_flying { "fly" } else { "orbit" }),
            self.debugging.show.as_ref().map(DebugView::name),
            self.debugging.culling_camera.map(|_| "culling frozen"),
            self.is_paused.then_some(&*paused),
            quality.as_deref(),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// A finished picture, as `render` draws it.
    fn screenshot(&mut self) -> Result<Vec<u8>> {
        Ok(claykiln::encode_png(&self.renderer.render(&self.loaded.scene, &self.loaded.view)?)?)
    }

    /// Of the plain picture, which is what the inspector draws again to compare with it.
    fn capture(&mut self) -> Result<Vec<u8>> {
        self.renderer.set_debugging(Debugging::default());
        self.renderer.submit(&self.loaded.scene, &self.loaded.view)?;
        capture::take(&self.loaded, &mut self.renderer)
    }

    /// A full disk is no reason to close the window, and a lost device fails the next frame too.
    fn save(&mut self, ending: &str, contents: fn(&mut Self) -> Result<Vec<u8>>) {
        let scene = self.loaded.origin.scene.replace(':', "-");
        let stem = Path::new(&scene).file_stem().unwrap_or_default().to_string_lossy();
        match contents(self).and_then(|bytes| Ok(outputs::write_numbered(&stem, ending, &bytes)?)) {
            Ok(name) => eprintln!("saved {name}"),
            Err(error) => say(format_args!("error: {error:#}")),
        }
    }
}

fn pixels(size: PhysicalSize<u32>) -> UVec2 {
    UVec2::new(size.width, size.height)
}
