//! Turns the pointer and the keys in the viewport into moves and picks.

use std::{cell::Cell, rc::Rc};

use claykiln_scene::glam::{DVec2, DVec3};
use web_sys::{Event, KeyboardEvent, PointerEvent, WheelEvent};

use super::{Transport, toolbar, viewport};
use crate::{
    action::{Actions, Change},
    dom::{self, by_id},
};

/// A press that moves less than this share of the picture's height is a click.
const CLICK_SLACK: f64 = 0.006;
/// The drag that an arrow key stands for.
const ARROW_DRAG: f64 = 0.03;
/// What most browsers scroll for a notch of the wheel.
const NOTCH_PX: f64 = 100.0;
const NOTCH_LINES: f64 = 3.0;

/// By their places on the keyboard, whatever its layout.
const FLYING_KEYS: [(&str, DVec3); 6] = [
    ("KeyW", DVec3::NEG_Z),
    ("KeyS", DVec3::Z),
    ("KeyA", DVec3::NEG_X),
    ("KeyD", DVec3::X),
    ("KeyQ", DVec3::NEG_Y),
    ("KeyE", DVec3::Y),
];

#[derive(Clone, Copy)]
struct Press {
    place: DVec2,
    is_drag: bool,
    pans: bool,
}

pub fn listen(actions: &Actions) {
    listen_to_pointer(actions);
    listen_to_flying_keys(actions);
    actions.on(&by_id("viewport"), "keydown", |event: KeyboardEvent| {
        let change = shortcut(&event.key()).filter(|_| !is_the_browsers(&event))?;
        event.prevent_default();
        Some(change)
    });
}

fn listen_to_pointer(actions: &Actions) {
    let (target, press) = (by_id("viewport"), Rc::new(Cell::new(None)));
    let [down, moved, cancelled, up] = [(); 4].map(|()| press.clone());
    dom::on(&target, "pointerdown", move |event: PointerEvent| {
        // It fails only for a pointer that has gone already.
        _ = by_id("viewport").set_pointer_capture(event.pointer_id());
        let pans = event.button() != 0 || event.shift_key();
        down.set(Some(Press { place: viewport::place_of(&event), is_drag: false, pans }));
    });
    actions.on(&target, "pointermove", move |event: PointerEvent| {
        let (before, place) = (moved.get()?, viewport::place_of(&event));
        let drag = (place - before.place) * DVec2::new(viewport::aspect(), 1.0);
        (before.is_drag || drag.length() > CLICK_SLACK).then(|| {
            moved.set(Some(Press { place, is_drag: true, ..before }));
            if before.pans { Change::Pan(drag) } else { turn(drag) }
        })
    });
    dom::on(&target, "pointercancel", move |_: Event| cancelled.set(None));
    actions.on(&target, "pointerup", move |_: Event| {
        up.take().filter(|it| !it.is_drag && !it.pans).map(|it| Change::Pick(it.place))
    });
    dom::on(&target, "contextmenu", |event: Event| event.prevent_default());
    actions.on(&target, "wheel", |event: WheelEvent| {
        event.prevent_default();
        let is_in_pixels = event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL;
        Some(Change::Zoom(-event.delta_y() / if is_in_pixels { NOTCH_PX } else { NOTCH_LINES }))
    });
}

fn listen_to_flying_keys(actions: &Actions) {
    let (target, held) = (by_id("viewport"), Rc::new(Cell::new([false; FLYING_KEYS.len()])));
    let hold = move |keys: &dyn Fn(&str, bool) -> bool| {
        let before = held.get();
        held.set(std::array::from_fn(|index| keys(FLYING_KEYS[index].0, before[index])));
        let ways = FLYING_KEYS.iter().zip(held.get()).filter(|(_, is_held)| *is_held);
        (held.get() != before).then(|| Change::Fly(ways.map(|((_, way), _)| *way).sum()))
    };
    let [down, up, lost] = [(); 3].map(|()| hold.clone());
    actions.on(&target, "keydown", move |event: KeyboardEvent| {
        down(&|key, is_held| is_held || (key == event.code() && !is_the_browsers(&event)))
    });
    actions.on(&target, "keyup", move |event: KeyboardEvent| {
        up(&|key, is_held| is_held && key != event.code())
    });
    actions.on(&target, "blur", move |_: Event| lost(&|_, _| false));
}

fn is_the_browsers(event: &KeyboardEvent) -> bool {
    event.ctrl_key() || event.meta_key() || event.alt_key()
}

fn turn(drag: DVec2) -> Change {
    if toolbar::is_flying() { Change::Look(drag) } else { Change::Orbit(drag) }
}

fn shortcut(key: &str) -> Option<Change> {
    Some(match key {
        "ArrowLeft" => turn(ARROW_DRAG * DVec2::NEG_X),
        "ArrowRight" => turn(ARROW_DRAG * DVec2::X),
        "ArrowUp" => turn(ARROW_DRAG * DVec2::NEG_Y),
        "ArrowDown" => turn(ARROW_DRAG * DVec2::Y),
        "+" | "=" => Change::Zoom(1.0),
        "-" => Change::Zoom(-1.0),
        "Enter" => Change::Pick(DVec2::splat(0.5)),
        "f" | "F" => Change::FreezeOrThaw,
        "g" | "G" => Change::GoToSelection,
        "h" | "H" => Change::ResetCamera,
        " " => Change::Transport(Transport::PlayOrPause),
        "," => Change::Transport(Transport::Step(-1)),
        "." => Change::Transport(Transport::Step(1)),
        _ => return None,
    })
}
