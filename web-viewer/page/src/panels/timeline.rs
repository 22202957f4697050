//! The animation's clock, and the controls under the picture that set it.

use claykiln_scene::view::View;
use web_sys::Event;

use super::words::option;
use crate::{
    action::{Actions, Change},
    dom::{self, by_id},
    open::OpenScene,
};

#[derive(Clone, Copy)]
pub enum Transport {
    PlayOrPause,
    /// Pauses, and goes this many frames on.
    Step(i8),
    Seek(f32),
}

#[derive(Default)]
pub struct Timeline {
    pub time_s: f32,
    pub is_playing: bool,
    duration_s: f32,
}

impl Timeline {
    pub fn listen(actions: &Actions) {
        let buttons = [
            ("play", Transport::PlayOrPause),
            ("step", Transport::Step(1)),
            ("step-back", Transport::Step(-1)),
        ];
        for (id, transport) in buttons {
            actions.on_click(id, move || Change::Transport(transport));
        }
        actions.on(&by_id("time"), "input", |_: Event| {
            Some(Change::Transport(Transport::Seek(dom::input("time").value().parse().ok()?)))
        });
        actions.on_choice("clip", |index| Change::Clip(index.parse().ok()));
    }

    /// Paused at the start of what `stage` plays.
    pub fn of(stage: &OpenScene) -> Self {
        let clips = stage.scene.clips().map(|(id, clip)| {
            option(id.index(), clip.name.clone().unwrap_or_else(|| format!("Clip {}", id.index())))
        });
        dom::fill("clip", clips.chain([option("", "No animation")]));
        dom::select("clip").set_value(&stage.clip.map(|it| it.to_string()).unwrap_or_default());
        by_id("clip").set_hidden(stage.is_demo || stage.scene.clips().len() == 0);

        let duration_s = stage.duration_s();
        dom::set_attribute(&by_id("time"), "max", duration_s);
        Self { duration_s, ..Self::default() }
    }

    /// For when no scene is open.
    pub fn clear() {
        by_id("clip").set_hidden(true);
        Self::default().show();
    }

    pub fn apply(&mut self, transport: Transport) {
        match transport {
            Transport::PlayOrPause => self.is_playing = !self.is_playing && self.duration_s > 0.0,
            Transport::Step(frames) => {
                self.is_playing = false;
                self.advance(f32::from(frames) * View::MOTION_INTERVAL_S);
            }
            Transport::Seek(time_s) => self.time_s = time_s,
        }
    }

    pub fn advance(&mut self, by_s: f32) {
        if self.duration_s > 0.0 {
            self.time_s = (self.time_s + by_s).rem_euclid(self.duration_s);
        }
    }

    pub fn show(&self) {
        let Self { time_s, is_playing, duration_s } = *self;
        for control in ["play", "step", "step-back", "time"] {
            dom::set_enabled(control, duration_s > 0.0);
        }
        dom::set_text("play", if is_playing { "Pause" } else { "Play" });
        dom::input("time").set_value(&time_s.to_string());
        let clock = format!("{time_s:.2} / {duration_s:.2} s");
        dom::set_text("clock", if duration_s > 0.0 { &clock } else { "No animation" });
    }
}
