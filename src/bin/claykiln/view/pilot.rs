//! Turns the pointer and the held keys into a camera.

use std::collections::HashSet;

use claykiln::{
    glam::{DVec2, DVec3},
    load::LoadedScene,
    view::Camera,
};
use claykiln_render::inspect::Navigator;
use winit::{
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{KeyCode, PhysicalKey},
};

use super::keys;

/// The scrolling on a touchpad that counts as one step of a wheel.
const PIXELS_A_STEP: f64 = 50.0;
/// In distances to the target a second, without Shift and with it.
const SPEEDS: [f64; 2] = [0.5, 2.0];

#[derive(Default)]
pub struct Pilot {
    /// `None` until the user takes over from the scene's camera.
    navigator: Option<Navigator>,
    /// Whether a drag turns the camera where it stands, and not round its target.
    pub is_flying: bool,
    pointer: Option<DVec2>,
    button: Option<MouseButton>,
    held: HashSet<KeyCode>,
}

impl Pilot {
    pub fn camera(&self) -> Option<Camera> {
        self.navigator.map(|navigator| navigator.camera)
    }

    pub fn let_go(&mut self) {
        self.navigator = None;
    }

    pub fn handle(&mut self, event: &WindowEvent, loaded: &LoadedScene) {
        match *event {
            WindowEvent::CursorMoved { position, .. } => {
                let now = DVec2::new(position.x, position.y);
                let drag = now - self.pointer.replace(now).unwrap_or(now);
                self.drag(drag / f64::from(loaded.view.size.y), loaded);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.button = state.is_pressed().then_some(button);
            }
            WindowEvent::MouseWheel { delta, .. } => self.navigator(loaded).zoom(match delta {
                MouseScrollDelta::LineDelta(_, steps) => steps.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_STEP,
            }),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => {
                _ = if state.is_pressed() { self.held.insert(key) } else { self.held.remove(&key) }
            }
            // Their release would go to another window.
            WindowEvent::Focused(false) => (self.button, self.held) = Default::default(),
            _ => {}
        }
    }

    /// Flies as the held keys say.
    pub fn advance(&mut self, seconds: f64, loaded: &LoadedScene) {
        let way: DVec3 = self.held.iter().copied().map(keys::way).sum();
        if let Some(way) = way.try_normalize() {
            let speed = SPEEDS[usize::from(self.is_shifted())];
            self.navigator(loaded).fly(speed * way, seconds);
        }
    }

    fn drag(&mut self, drag: DVec2, loaded: &LoadedScene) {
        let make_move = match self.button {
            Some(MouseButton::Right | MouseButton::Middle) => Navigator::pan,
            Some(MouseButton::Left) if self.is_shifted() => Navigator::pan,
            Some(MouseButton::Left) if self.is_flying => Navigator::look,
            Some(MouseButton::Left) => Navigator::orbit,
            _ => return,
        };
        make_move(self.navigator(loaded), drag);
    }

    fn is_shifted(&self) -> bool {
        self.held.contains(&KeyCode::ShiftLeft) || self.held.contains(&KeyCode::ShiftRight)
    }

    fn navigator(&mut self, LoadedScene { scene, view, .. }: &LoadedScene) -> &mut Navigator {
        self.navigator.get_or_insert_with(|| Navigator::new(view.camera, scene.bounds(view.time_s)))
    }
}
