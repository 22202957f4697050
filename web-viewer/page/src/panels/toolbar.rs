//! The row of controls at the top, and dropping files on the page.

use claykiln_render::debug::DebugView;
use claykiln_scene::demo;
use web_sys::{DragEvent, Event};

use super::words::option;
use crate::{
    action::{Action, Actions, Change},
    dom::{self, by_id},
    open::{DEMO_PREFIX, Offer},
    session::Session,
};

const SHADED: &str = "";
const FULL_SCALE: &str = "1";

pub fn listen(actions: &Actions) {
    let demos = demo::NAMES.iter().map(|name| option(format!("{DEMO_PREFIX}{name}"), name));
    dom::fill("demo", [option("", "Demos").attribute("hidden", "")].into_iter().chain(demos));
    actions.on_choice("demo", |name| {
        dom::select("demo").set_value("");
        Action::OpenDemo(name)
    });
    dom::on(&by_id("open"), "click", |_: Event| by_id("file").click());
    actions.on(&by_id("file"), "change", |_: Event| {
        let offer = Offer::chosen(dom::input("file").files());
        // With nothing chosen, choosing the same file again is a change too.
        dom::input("file").set_value("");
        (!offer.is_empty()).then_some(Action::OpenFiles(offer))
    });
    listen_for_drops(actions);

    actions.on_choice("show", |name| Change::Show(view_named(&name)));
    actions.on_choice("scale", |_| Action::Resize);
    actions.on_click("effects", || Change::SwitchEffects);
    actions.on_click("home", || Change::ResetCamera);
    actions.on_click("freeze", || Change::FreezeOrThaw);
    actions.on(&dom::window(), "hashchange", |_: Event| Some(Action::FollowAddress));
}

fn listen_for_drops(actions: &Actions) {
    let (page, highlight) = (dom::document(), |class| by_id("viewport").set_class_name(class));
    // A browser gives a drop only to a page that has cancelled both.
    for name in ["dragenter", "dragover"] {
        dom::on(&page, name, move |event: Event| {
            event.prevent_default();
            highlight("dropping");
        });
    }
    dom::on(&page, "dragleave", move |_: Event| highlight(""));
    actions.on(&page, "drop", move |event: DragEvent| {
        event.prevent_default();
        highlight("");
        let offer = Offer::dropped(&event.data_transfer()?);
        (!offer.is_empty()).then_some(Action::OpenFiles(offer))
    });
}

pub fn show(session: Option<&Session>) {
    let shown = session.and_then(|session| session.show.as_ref());
    let image = shown.filter(|shown| matches!(shown, DebugView::Image(_)));
    let views = DebugView::ALL;
    let choices = views.iter().chain(image).map(|view| option(view.name(), title(view)));
    dom::fill("show", [option(SHADED, "Shaded")].into_iter().chain(choices));
    dom::choose("show", shown.map_or(SHADED, DebugView::name));

    let is_frozen = session.is_some_and(|session| session.frozen.is_some());
    dom::set_attribute(&by_id("freeze"), "aria-pressed", is_frozen);
    let has_webgpu = session.is_some_and(|session| session.painter.is_webgpu());
    dom::set_attribute(
        &by_id("effects"),
        "aria-pressed",
        session.is_some_and(Session::has_effects),
    );
    ["show", "effects", "freeze"].into_iter().for_each(|id| dom::set_enabled(id, has_webgpu));
}

/// `None` for the shaded picture.
pub fn view_named(name: &str) -> Option<DebugView> {
    let known = DebugView::ALL.into_iter().find(|view| view.name() == name);
    known.or_else(|| (name != SHADED).then(|| DebugView::Image(name.into())))
}

pub fn title(view: &DebugView) -> String {
    match (view, view.name().split_at_checked(1)) {
        (DebugView::Lod, _) => "Level of detail".into(),
        (DebugView::Image(_), _) | (_, None) => view.name().into(),
        (_, Some((initial, rest))) => initial.to_uppercase() + rest,
    }
}

pub fn is_flying() -> bool {
    dom::select("mode").value() == "fly"
}

/// The screen's pixels for each of the picture's, along one side.
pub fn scale() -> f64 {
    dom::select("scale").value().parse().unwrap_or(1.0)
}

/// `None` for full resolution.
pub fn scale_choice() -> Option<String> {
    Some(dom::select("scale").value()).filter(|choice| choice != FULL_SCALE)
}

pub fn choose_scale(choice: Option<&str>) {
    let menu = dom::select("scale");
    menu.set_value(choice.unwrap_or(FULL_SCALE));
    if menu.value().is_empty() {
        menu.set_value(FULL_SCALE);
    }
}

/// The reference draws on one thread, so it starts at no more than half resolution.
pub fn spare_the_processor() {
    choose_scale(Some(scale_choice().as_deref().unwrap_or("2")));
}
