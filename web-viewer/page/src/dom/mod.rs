//! The little that the page needs of the browser's document.
//!
//! Text enters the document only as text nodes, so a name from a file can never become markup.

mod element;
mod patch;

use claykiln_scene::glam::UVec2;
use wasm_bindgen::{Clamped, JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    CanvasRenderingContext2d, Document, Element, Event, EventTarget, HtmlCanvasElement,
    HtmlElement, HtmlInputElement, HtmlSelectElement, ImageData, Window,
    js_sys::{self, Promise},
};

use crate::Result;
pub use element::{El, el, svg};
pub use patch::fill;

pub fn window() -> Window {
    web_sys::window().expect("the page runs in a window")
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

pub fn by_id(id: &str) -> HtmlElement {
    let found = document().get_element_by_id(id);
    found.unwrap_or_else(|| panic!("index.html has no #{id}")).unchecked_into()
}

pub fn input(id: &str) -> HtmlInputElement {
    by_id(id).unchecked_into()
}

pub fn select(id: &str) -> HtmlSelectElement {
    by_id(id).unchecked_into()
}

/// Leaves a menu that has this value alone, since the user may have it open.
pub fn choose(id: &str, value: &str) {
    if select(id).value() != value {
        select(id).set_value(value);
    }
}

/// Leaves equal text alone, so that a screen reader does not say it again.
pub fn set_text(id: &str, text: &str) {
    let element = by_id(id);
    if element.text_content().as_deref() != Some(text) {
        element.set_text_content(Some(text));
    }
}

pub fn set_attribute(element: &Element, name: &str, value: impl ToString) {
    element.set_attribute(name, &value.to_string()).expect("the attribute's name is valid");
}

pub fn set_enabled(id: &str, is_enabled: bool) {
    let toggled = by_id(id).toggle_attribute_with_force("disabled", !is_enabled);
    toggled.expect("the attribute's name is valid");
}

pub fn set_style(element: &HtmlElement, property: &str, value: &str) {
    element.style().set_property(property, value).expect("an element's own style is writable");
}

/// Calls `listener` with each event of this name, for as long as the page lives.
pub fn on<E: JsCast>(target: &EventTarget, name: &str, mut listener: impl FnMut(E) + 'static) {
    let listener = move |event: Event| listener(event.unchecked_into());
    let listener = Closure::<dyn FnMut(Event)>::new(listener).into_js_value();
    let added = target.add_event_listener_with_callback(name, listener.unchecked_ref());
    added.expect("a function is a listener");
}

/// The attribute `name` of the nearest element at or above the event's target that has it.
pub fn attribute_at(event: &Event, name: &str) -> Option<String> {
    let target: Element = event.target()?.dyn_into().ok()?;
    target.closest(&format!("[{name}]")).ok()??.get_attribute(name)
}

/// Makes the canvas `id` hold these sRGB pixels.
pub fn put_pixels(id: &str, size: UVec2, pixels: &[[u8; 4]]) -> Result<()> {
    let canvas: HtmlCanvasElement = by_id(id).unchecked_into();
    if size != UVec2::new(canvas.width(), canvas.height()) {
        canvas.set_width(size.x);
        canvas.set_height(size.y);
    }
    let context = canvas.get_context("2d").map_err(message)?;
    let context: CanvasRenderingContext2d =
        context.ok_or("the browser gives no canvas to draw on")?.unchecked_into();
    let image = ImageData::new_with_u8_clamped_array(Clamped(pixels.as_flattened()), size.x);
    Ok(context.put_image_data(&image.map_err(message)?, 0.0, 0.0).map_err(message)?)
}

pub fn now_ms() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now())
}

/// Waits until the browser has shown what is in the document.
pub async fn next_paint() {
    /// A tab in the background gets no animation frames.
    const AT_MOST_MS: i32 = 100;
    let after = |ms, resolve: &js_sys::Function| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(resolve, ms);
    };
    let frame = Promise::new(&mut |resolve, _| {
        _ = window().request_animation_frame(&resolve);
        after(AT_MOST_MS, &resolve);
    });
    _ = JsFuture::from(frame).await;
    // An animation frame's callbacks run just before its paint.
    _ = JsFuture::from(Promise::new(&mut |resolve, _| after(0, &resolve))).await;
}

/// What a promise gives, or the message of what it throws.
pub async fn settle<T: JsCast>(promise: Promise) -> std::result::Result<T, String> {
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(message)
}

fn message(thrown: JsValue) -> String {
    thrown.unchecked_into::<js_sys::Error>().message().into()
}
