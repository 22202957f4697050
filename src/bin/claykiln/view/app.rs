//! The life of the window, as the event loop calls for it.

use std::time::Duration;

use anyhow::Result;
use claykiln::load::LoadedScene;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    window::WindowId,
};

use super::{Arguments, viewer::Viewer};
use crate::progress::say;

/// Not every window system says when a window is restored, so a hidden one looks this often.
const HIDDEN_NAP: Duration = Duration::from_millis(250);

pub struct App<'a> {
    arguments: &'a Arguments,
    /// The scene, until there is a window for it.
    waiting: Option<LoadedScene>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl<'a> App<'a> {
    pub fn new(arguments: &'a Arguments, loaded: LoadedScene) -> Self {
        Self { arguments, waiting: Some(loaded), viewer: None, outcome: Ok(()) }
    }

    /// The error that closed the window, if one did.
    pub fn outcome(self) -> Result<()> {
        self.outcome
    }

    fn fail(&mut self, events: &ActiveEventLoop, error: anyhow::Error) {
        (self.viewer, self.outcome) = (None, Err(error));
        events.exit();
    }
}

/// Its own events are the readings of a file that has changed.
impl ApplicationHandler<Result<LoadedScene>> for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(loaded) = self.waiting.take() else { return };
        match Viewer::open(events, self.arguments, loaded) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(error) => self.fail(events, error),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) = self.viewer.as_mut().map(|viewer| viewer.handle(events, &event)) {
            self.fail(events, error);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, reading: Result<LoadedScene>) {
        let Some(viewer) = &mut self.viewer else { return };
        match reading.and_then(|loaded| viewer.replace(loaded)) {
            Ok(()) => say(format_args!("reloaded {}", self.arguments.drawing.source.display())),
            Err(error) => say(format_args!("error: {error:#}; keeping the scene as it was")),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let is_drawing = self.viewer.as_ref().is_some_and(Viewer::ask_for_frame);
        let nap = ControlFlow::wait_duration(HIDDEN_NAP);
        events.set_control_flow(if is_drawing { ControlFlow::Wait } else { nap });
    }

    /// The swapchain must go while there is still a connection to the display.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}
