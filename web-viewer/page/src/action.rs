//! What the user can ask for, and the queue that holds it while a frame is drawn.

use claykiln_render::debug::DebugView;
use claykiln_scene::{
    glam::{DVec2, DVec3},
    scene::NodeId,
};
use futures_channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use wasm_bindgen::JsCast;
use web_sys::{Event, EventTarget};

use crate::{
    dom,
    open::Offer,
    panels::{Tab, Transport},
    reports::Source,
    status,
};

pub enum Action {
    /// Opens `demo:NAME`.
    OpenDemo(String),
    OpenFiles(Offer),
    /// The user has changed the URL's fragment.
    FollowAddress,
    /// The viewport or the resolution has changed.
    Resize,
    Raise(Tab),
    /// Changes what the picture shows.
    Change(Change),
    /// Selects the node of this index, and finds it in the tree.
    Reveal(usize),
    /// Shows the details of the pass of this name.
    OpenPass(String),
    TakeFrom(Source),
    /// The choices for the bindless plan have changed.
    Replan,
    CompareWithReference,
    CompareWithCapture,
    ShowDifference,
    EndComparison,
}

/// Each needs a new frame. Drags are in heights of the picture.
pub enum Change {
    Show(Option<DebugView>),
    Orbit(DVec2),
    Look(DVec2),
    Pan(DVec2),
    Zoom(f64),
    /// Flies this way until told another.
    Fly(DVec3),
    ResetCamera,
    GoToSelection,
    FreezeOrThaw,
    SwitchEffects,
    /// At these shares of the picture's width and height.
    Pick(DVec2),
    Select(NodeId),
    Transport(Transport),
    Clip(Option<usize>),
    /// The preset or the target frame rate has changed.
    Quality,
}

impl From<Change> for Action {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

#[derive(Clone)]
pub struct Actions(UnboundedSender<Action>);

impl Actions {
    pub fn new() -> (Self, UnboundedReceiver<Action>) {
        let (sender, receiver) = mpsc::unbounded();
        (Self(sender), receiver)
    }

    pub fn send(&self, action: impl Into<Action>) {
        if self.0.unbounded_send(action.into()).is_ok() {
            status::set(status::State::Busy);
        }
    }

    /// Sends whatever `listener` makes of each event of this name.
    pub fn on<E: JsCast, A: Into<Action>>(
        &self,
        target: &EventTarget,
        name: &str,
        mut listener: impl FnMut(E) -> Option<A> + 'static,
    ) {
        let actions = self.clone();
        dom::on(target, name, move |event| {
            if let Some(action) = listener(event) {
                actions.send(action);
            }
        });
    }

    pub fn on_click<A: Into<Action>>(&self, id: &str, action: impl Fn() -> A + 'static) {
        self.on(&dom::by_id(id), "click", move |_: Event| Some(action()));
    }

    /// For a `select`, with the value that was chosen.
    pub fn on_choice<A: Into<Action>>(&self, id: &str, action: impl Fn(String) -> A + 'static) {
        let select = dom::select(id);
        self.on(&dom::by_id(id), "change", move |_: Event| Some(action(select.value())));
    }

    /// For the buttons that a panel makes: a click inside `id` on one that has `attribute`.
    pub fn on_button<A: Into<Action>>(
        &self,
        id: &str,
        attribute: &'static str,
        action: impl Fn(String) -> Option<A> + 'static,
    ) {
        self.on(&dom::by_id(id), "click", move |event: Event| {
            action(dom::attribute_at(&event, attribute)?)
        });
    }
}
