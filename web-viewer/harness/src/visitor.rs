//! Uses the product's page as a visitor would, in a frame that is small so that it draws quickly.

use claykiln_core::glam::UVec2;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::js_sys::{Array, Function, Promise, Reflect, Uint8Array};
use web_sys::{
    CanvasRenderingContext2d, DataTransfer, Event, File, HtmlCanvasElement, HtmlIFrameElement,
    HtmlInputElement,
};

use crate::Outcome;
use crate::worker::window;

type Result<T> = std::result::Result<T, JsValue>;

pub async fn open() -> Result<Outcome> {
    let body = window().document().and_then(|document| document.body()).ok_or("no body")?;
    body.set_inner_html(r#"<iframe src="/page/index.html" width="224" height="600"></iframe>"#);
    settled().await
}

pub async fn choose_file(name: &str, bytes: &[u8]) -> Result<Outcome> {
    let file = File::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)), name)?;
    let choice = DataTransfer::new()?;
    choice.items().add_with_file(&file)?;
    let input: HtmlInputElement = element("file")?;
    input.set_files(choice.files().as_ref());
    input.dispatch_event(&Event::new("change")?)?;
    settled().await
}

pub async fn run(script: &str) -> Result<Outcome> {
    let page = frame()?.content_window().ok_or("the frame is empty")?;
    let eval: Function = Reflect::get(&page, &"eval".into())?.unchecked_into();
    eval.call1(&page, &script.into())?;
    settled().await
}

fn frame() -> Result<HtmlIFrameElement> {
    let document = window().document().ok_or("no document")?;
    Ok(document.query_selector("iframe")?.ok_or("the page is not open")?.unchecked_into())
}

/// The cast is unchecked because a frame has classes of its own, which `instanceof` tells apart.
fn element<T: JsCast>(id: &str) -> Result<T> {
    let found = frame()?.content_document().and_then(|page| page.get_element_by_id(id));
    Ok(found.ok_or_else(|| format!("the page has no #{id}"))?.unchecked_into())
}

/// What the page says and shows once it is no longer busy.
async fn settled() -> Result<Outcome> {
    const LOOK_EVERY_MS: i32 = 50;
    let status = loop {
        JsFuture::from(Promise::new(&mut |resolve, _| {
            _ = window()
                .set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, LOOK_EVERY_MS);
        }))
        .await?;
        if let Ok(status) = element::<web_sys::Element>("status")
            && status.get_attribute("data-state").as_deref() != Some("busy")
        {
            break status;
        }
    };
    let mut outcome =
        Outcome { text: status.text_content().unwrap_or_default(), ..Default::default() };
    let canvas: HtmlCanvasElement = element("canvas")?;
    if canvas.client_width() > 0 {
        let size = UVec2::new(canvas.width(), canvas.height());
        let context: CanvasRenderingContext2d =
            canvas.get_context("2d")?.ok_or("the canvas has no context")?.unchecked_into();
        let image = context.get_image_data(0.0, 0.0, size.x.into(), size.y.into())?;
        outcome.picture.size = size;
        outcome.picture.color = image.data().as_chunks().0.to_vec();
    }
    Ok(outcome)
}
