//! Uses the product's page as a visitor would.

use claykiln_scene::glam::UVec2;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    CanvasRenderingContext2d, DataTransfer, DragEvent, DragEventInit, Element, Event, File,
    HtmlCanvasElement, HtmlElement, HtmlIFrameElement, HtmlInputElement, KeyboardEvent,
    KeyboardEventInit, PointerEvent, PointerEventInit, Window,
    js_sys::{Array, Function, Promise, Reflect, Uint8Array},
};

use crate::{Outcome, Step, worker::window};

type Result<T> = std::result::Result<T, JsValue>;

pub async fn take(step: Step) -> Result<Outcome> {
    let answer = |text| Ok(Outcome { text, ..Default::default() });
    match step {
        Step::Open(address) => open(&address)?,
        Step::Choose(files) => {
            element::<HtmlInputElement>("#file")?.set_files(transfer(&files)?.files().as_ref());
            send("#file", &Event::new("change")?)?;
        }
        Step::Drop(files) => drop_files(&files)?,
        Step::Click(selector) => element::<HtmlElement>(&selector)?.click(),
        Step::Set(selector, value) => {
            Reflect::set(&element(&selector)?, &"value".into(), &value.into())?;
            send(&selector, &Event::new("input")?)?;
            send(&selector, &Event::new("change")?)?;
        }
        Step::Press(selector, key) => press(&selector, &key)?,
        Step::Drag(from, to) => {
            point("pointerdown", from)?;
            point("pointermove", to)?;
            point("pointerup", to)?;
        }
        Step::Read(selector) => return answer(read(&selector)?),
        Step::ReadAddress => {
            // Longer than the page's own timer, so this one fires after it on any machine.
            sleep(300).await?;
            return answer(page()?.location().hash()?);
        }
        Step::Run(script) => {
            // The page's own policy forbids `eval`.
            let eval: Function = Reflect::get(&window(), &"eval".into())?.unchecked_into();
            let script = eval.call1(&JsValue::NULL, &format!("page => {{ {script} }}").into())?;
            script.unchecked_into::<Function>().call1(&JsValue::NULL, &*page()?)?;
        }
    }
    settled().await
}

fn open(address: &str) -> Result<()> {
    let body = window().document().and_then(|document| document.body()).ok_or("no body")?;
    body.set_inner_html(&format!(
        r#"<iframe src="/page/index.html{address}" width="1366" height="768"></iframe>"#
    ));
    Ok(())
}

fn transfer(files: &[(String, Vec<u8>)]) -> Result<DataTransfer> {
    let transfer = DataTransfer::new()?;
    for (name, bytes) in files {
        let parts = Array::of1(&Uint8Array::from(&bytes[..]));
        transfer.items().add_with_file(&File::new_with_u8_array_sequence(&parts, name)?)?;
    }
    Ok(transfer)
}

/// As in a real drag, the page must accept each step by cancelling its event.
fn drop_files(files: &[(String, Vec<u8>)]) -> Result<()> {
    let init = DragEventInit::new();
    init.set_bubbles(true);
    init.set_cancelable(true);
    init.set_data_transfer(Some(&transfer(files)?));
    for name in ["dragenter", "dragover", "drop"] {
        let event = DragEvent::new_with_event_init_dict(name, &init)?;
        send("#viewport", &event)?;
        if !event.default_prevented() {
            return Err(format!("the page refuses the {name}").into());
        }
    }
    Ok(())
}

fn press(selector: &str, key: &str) -> Result<()> {
    let init = KeyboardEventInit::new();
    init.set_bubbles(true);
    init.set_key(key);
    init.set_code(&format!("Key{}", key.to_uppercase()));
    ["keydown", "keyup"].into_iter().try_for_each(|name| {
        send(selector, &*KeyboardEvent::new_with_keyboard_event_init_dict(name, &init)?)
    })
}

fn point(name: &str, [x, y]: [f64; 2]) -> Result<()> {
    let (area, init) =
        (element::<Element>("#viewport")?.get_bounding_client_rect(), PointerEventInit::new());
    init.set_client_x((area.left() + x * area.width()) as i32);
    init.set_client_y((area.top() + y * area.height()) as i32);
    send("#viewport", &*PointerEvent::new_with_event_init_dict(name, &init)?)
}

fn send(selector: &str, event: &Event) -> Result<()> {
    element::<Element>(selector)?.dispatch_event(event).map(drop)
}

/// The text as it is laid out, with runs of white space as one space.
fn read(selector: &str) -> Result<String> {
    let found = page()?.document().ok_or("no document")?.query_selector_all(selector)?;
    let lines = (0..found.length()).filter_map(|index| found.get(index)).map(|node| {
        let text = node.unchecked_into::<HtmlElement>().inner_text();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    });
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

fn page() -> Result<Window> {
    let document = window().document().ok_or("no document")?;
    let frame = document.query_selector("iframe")?.ok_or("the page is not open")?;
    Ok(frame.unchecked_into::<HtmlIFrameElement>().content_window().ok_or("the frame is empty")?)
}

/// The cast is unchecked because a frame has classes of its own, which `instanceof` tells apart.
fn element<T: JsCast>(selector: &str) -> Result<T> {
    let found = page()?.document().ok_or("no document")?.query_selector(selector)?;
    Ok(found.ok_or_else(|| format!("the page has no {selector}"))?.unchecked_into())
}

async fn sleep(ms: i32) -> Result<()> {
    let timer = Promise::new(&mut |resolve, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, ms);
    });
    JsFuture::from(timer).await.map(drop)
}

/// What the page says and shows once it is no longer busy.
async fn settled() -> Result<Outcome> {
    const LOOK_EVERY_MS: i32 = 20;
    let status = loop {
        sleep(LOOK_EVERY_MS).await?;
        if let Ok(status) = element::<Element>("#status:not([data-state=busy])") {
            break status;
        }
    };
    let mut outcome =
        Outcome { text: status.text_content().unwrap_or_default(), ..Default::default() };
    let canvas: HtmlCanvasElement = element("#canvas")?;
    if canvas.client_width() > 0 {
        outcome.picture.size = UVec2::new(canvas.width(), canvas.height());
        outcome.picture.color = pixels_of(&canvas)?;
    }
    Ok(outcome)
}

/// Through a copy: Chromium warns in the console of a canvas that is read again and again.
fn pixels_of(canvas: &HtmlCanvasElement) -> Result<Vec<[u8; 4]>> {
    let copy: HtmlCanvasElement = canvas.clone_node()?.unchecked_into();
    let context: CanvasRenderingContext2d =
        copy.get_context("2d")?.ok_or("the canvas has no context")?.unchecked_into();
    context.draw_image_with_html_canvas_element(canvas, 0.0, 0.0)?;
    let image = context.get_image_data(0.0, 0.0, copy.width().into(), copy.height().into())?;
    Ok(image.data().as_chunks().0.to_vec())
}
