//! The canvas, and the legend over it.

use claykiln_scene::{
    glam::{DVec2, UVec2},
    picture::Picture,
    view::View,
};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{HtmlCanvasElement, MouseEvent, ResizeObserver};

use super::toolbar;
use crate::{
    Result,
    action::{Action, Actions},
    dom::{self, by_id, el},
    session::Session,
};

pub fn listen(actions: &Actions) {
    let actions = actions.clone();
    let on_resize = Closure::<dyn Fn()>::new(move || actions.send(Action::Resize)).into_js_value();
    let observer = ResizeObserver::new(on_resize.unchecked_ref());
    observer.expect("a function makes an observer").observe(&by_id("viewport"));
}

/// The viewport's corner and size, in CSS pixels.
fn area() -> [DVec2; 2] {
    let area = by_id("viewport").get_bounding_client_rect();
    [DVec2::new(area.left(), area.top()), DVec2::new(area.width(), area.height()).max(DVec2::ONE)]
}

pub fn picture_size() -> UVec2 {
    let pixels = area()[1] * dom::window().device_pixel_ratio() / toolbar::scale();
    pixels.round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(View::MAX_SIDE))
}

/// Whether the last picture is still of the right size.
pub fn fits() -> bool {
    let canvas: HtmlCanvasElement = by_id("canvas").unchecked_into();
    UVec2::new(canvas.width(), canvas.height()) == picture_size()
}

/// Where the pointer is, as shares of the picture's width and height.
pub fn place_of(event: &MouseEvent) -> DVec2 {
    let [corner, size] = area();
    (DVec2::new(event.client_x().into(), event.client_y().into()) - corner) / size
}

pub fn aspect() -> f64 {
    let [_, size] = area();
    size.x / size.y
}

pub fn put(picture: &Picture) -> Result<()> {
    by_id("canvas").set_hidden(false);
    dom::put_pixels("canvas", picture.size, &picture.color)
}

pub fn clear() {
    by_id("canvas").set_hidden(true);
    show_vacancy(None);
}

/// Says, in the picture's place, why there is none.
pub fn show_vacancy(why: Option<&str>) {
    by_id("vacant").set_hidden(why.is_none());
    dom::set_text("why-vacant", why.unwrap_or_default());
}

pub fn show_legend(session: Option<&Session>) {
    let session = session.filter(|session| session.painter.is_webgpu());
    let view = session.and_then(|it| it.show.as_ref()).map(|view| {
        el("p").child(el("b").text(toolbar::title(view))).text(format!(" · {}", view.legend()))
    });
    let frozen = session.and_then(|it| it.frozen).map(|_| {
        let advice = " · Move the camera to see what was left out.";
        el("p").child(el("b.cool").text("Culling is frozen")).text(advice)
    });
    dom::fill("legend", view.into_iter().chain(frozen));
}
