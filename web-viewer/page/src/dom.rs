//! The elements of `index.html`.

use claykiln_core::glam::UVec2;
use claykiln_core::picture::Picture;
use wasm_bindgen::{Clamped, JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::js_sys::{self, Promise, Uint8Array};
use web_sys::{
    CanvasRenderingContext2d, Element, File, HtmlCanvasElement, HtmlInputElement, ImageData, Window,
};

use crate::Result;

#[derive(Clone)]
pub struct Page {
    window: Window,
    status: Element,
    canvas: HtmlCanvasElement,
    file: HtmlInputElement,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Busy,
    Drawn,
    Failed,
}

impl Page {
    pub fn find() -> Option<Self> {
        let window = web_sys::window()?;
        let document = window.document()?;
        Some(Self {
            status: document.get_element_by_id("status")?,
            canvas: document.get_element_by_id("canvas")?.dyn_into().ok()?,
            file: document.get_element_by_id("file")?.dyn_into().ok()?,
            window,
        })
    }

    /// As wide as the text, at 16 by 9.
    pub fn picture_size(&self) -> UVec2 {
        let width = self.status.client_width().max(16).unsigned_abs();
        UVec2::new(width, width * 9 / 16)
    }

    pub fn say(&self, state: State, text: &str) {
        let name = match state {
            State::Busy => "busy",
            State::Drawn => "drawn",
            State::Failed => "failed",
        };
        self.status.set_text_content(Some(text));
        self.status.set_attribute("data-state", name).expect("the attribute's name is valid");
        self.canvas.set_hidden(state != State::Drawn);
        self.file.set_disabled(state == State::Busy);
    }

    /// Says `text`, and gives the browser time to show it before work that holds the thread.
    pub async fn announce(&self, text: &str) {
        /// Two frames of a display. A tab in the background gets no animation frame to wait for.
        const PAUSE_MS: i32 = 35;
        self.say(State::Busy, text);
        let pause = Promise::new(&mut |resolve, _| {
            let timer = self
                .window
                .set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, PAUSE_MS);
            timer.expect("a function and a delay make a timer");
        });
        _ = JsFuture::from(pause).await;
    }

    pub fn put(&self, picture: &Picture) -> Result<()> {
        self.canvas.set_width(picture.size.x);
        self.canvas.set_height(picture.size.y);
        let context = self.canvas.get_context("2d").map_err(message)?;
        let context: CanvasRenderingContext2d =
            context.ok_or("the browser gives no canvas to draw on")?.unchecked_into();
        let pixels = Clamped(picture.color.as_flattened());
        let image =
            ImageData::new_with_u8_clamped_array(pixels, picture.size.x).map_err(message)?;
        Ok(context.put_image_data(&image, 0.0, 0.0).map_err(message)?)
    }

    /// Starts `open` whenever the user chooses a file.
    pub fn on_file<F: Future<Output = ()> + 'static>(&self, open: fn(Self, File) -> F) {
        let page = self.clone();
        let listener = Closure::<dyn Fn()>::new(move || {
            if let Some(file) = page.file.files().and_then(|files| files.get(0)) {
                // With nothing chosen, choosing the same file again is a change too.
                page.file.set_value("");
                spawn_local(open(page.clone(), file));
            }
        });
        self.file.set_onchange(Some(listener.into_js_value().unchecked_ref()));
    }
}

pub async fn bytes_of(file: &File) -> Result<Vec<u8>> {
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(message)?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

fn message(thrown: JsValue) -> String {
    thrown.unchecked_into::<js_sys::Error>().message().into()
}
