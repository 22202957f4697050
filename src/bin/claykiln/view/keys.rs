//! What each key does. Keys go by their place on a US keyboard, which keeps W, A, S and D together.

use claykiln::glam::DVec3;
use claykiln_render::debug::DebugView;
use winit::keyboard::KeyCode;

const HELP: &str = "\
Drag           orbit, or look round    Tab          switch between those two
Right drag     pan                     Wheel        zoom
W A S D Q E    fly; Shift is faster    R            back to the scene's camera
Space          pause                   Left, Right  step by 1/60 s
P              save a screenshot       C            save a capture for the inspector
F              freeze culling          Esc          quit
A digit shows a debug view, and the same digit again the picture:
";

/// In the order of [`DebugView::ALL`].
const DIGITS: [KeyCode; DebugView::ALL.len()] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0]
};

pub enum Command {
    /// Or the picture, if this shows already.
    Show(DebugView),
    Freeze,
    Pause,
    /// By this many frames.
    Step(f64),
    SwitchCamera,
    ResetCamera,
    Screenshot,
    Capture,
    Quit,
}

impl Command {
    pub fn of(key: KeyCode) -> Option<Self> {
        Some(match key {
            KeyCode::KeyF => Self::Freeze,
            KeyCode::Space => Self::Pause,
            KeyCode::ArrowLeft => Self::Step(-1.0),
            KeyCode::ArrowRight => Self::Step(1.0),
            KeyCode::Tab => Self::SwitchCamera,
            KeyCode::KeyR => Self::ResetCamera,
            KeyCode::KeyP => Self::Screenshot,
            KeyCode::KeyC => Self::Capture,
            KeyCode::Escape => Self::Quit,
            _ => Self::Show(DIGITS.into_iter().zip(DebugView::ALL).find(|it| it.0 == key)?.1),
        })
    }

    /// Whether it is done again and again while its key is held.
    pub fn repeats(&self) -> bool {
        matches!(self, Self::Step(_))
    }
}

/// Where the camera flies while `key` is held: right, up and backward.
pub fn way(key: KeyCode) -> DVec3 {
    match key {
        KeyCode::KeyW => DVec3::NEG_Z,
        KeyCode::KeyA => DVec3::NEG_X,
        KeyCode::KeyS => DVec3::Z,
        KeyCode::KeyD => DVec3::X,
        KeyCode::KeyQ => DVec3::NEG_Y,
        KeyCode::KeyE => DVec3::Y,
        _ => DVec3::ZERO,
    }
}

pub fn help() -> String {
    let views =
        (1..).zip(DebugView::ALL).map(|(nth, view)| format!("{} {}", nth % 10, view.name()));
    format!("{HELP}{}", views.collect::<Vec<_>>().join("  "))
}
