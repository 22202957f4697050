//! The view, as the URL's fragment keeps it: `#scene=demo:plaza&camera=0,2,9,0,1,0&show=lod`.

use std::{cell::Cell, rc::Rc};

use claykiln_scene::glam::DVec3;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{UrlSearchParams, js_sys};

use crate::dom::window;

/// Anyone can type a fragment, so a part that makes no sense is left out.
#[derive(Default)]
pub struct Address {
    /// The name of the scene that the rest is about.
    pub scene: Option<String>,
    /// An eye and its target.
    pub camera: Option<[DVec3; 2]>,
    /// Of an orthographic camera.
    pub half_height: Option<f64>,
    pub frozen: Option<[DVec3; 2]>,
    /// The file's own camera has clipping planes and a roll, which two points cannot give.
    pub is_frozen_at_home: bool,
    pub time_s: Option<f32>,
    /// An index, or `none`.
    pub clip: Option<String>,
    pub show: Option<String>,
    pub node: Option<usize>,
    /// The value of the menu of resolutions.
    pub scale: Option<String>,
    pub is_plain: bool,
}

impl Address {
    pub fn current() -> Self {
        let fragment = window().location().hash().unwrap_or_default();
        let parts = UrlSearchParams::new_with_str(fragment.trim_start_matches('#')).ok();
        let text = |name: &str| parts.as_ref()?.get(name);
        let number = |text: &str| text.parse().ok().filter(|it: &f64| (*it as f32).is_finite());
        let points = |name: &str| {
            let numbers: Vec<_> = text(name)?.split(',').map(number).collect::<Option<_>>()?;
            let ([eye, target], []) = numbers.as_chunks::<3>() else { return None };
            (eye != target).then(|| [*eye, *target].map(DVec3::from))
        };
        Self {
            scene: text("scene"),
            camera: points("camera"),
            half_height: text("half-height").and_then(|it| number(&it)).filter(|it| it.is_normal()),
            frozen: points("frozen"),
            is_frozen_at_home: text("frozen").is_some_and(|it| it == "home"),
            time_s: text("time").and_then(|it| number(&it)).map(|it| it as f32),
            clip: text("clip"),
            show: text("show"),
            node: text("node").and_then(|it| it.parse().ok()),
            scale: text("scale"),
            is_plain: text("effects").is_some_and(|it| it == "off"),
        }
    }

    fn fragment(self) -> String {
        let escaped =
            |text: String| String::from(js_sys::encode_uri_component(&text)).replace("%3A", ":");
        let points = |[eye, target]: [DVec3; 2]| {
            // A hundred-thousandth of the distance is well under a pixel.
            let decimals = (5.0 - eye.distance(target).log10()).clamp(0.0, 15.0) as usize;
            let numbers = [eye.to_array(), target.to_array()].concat();
            numbers.iter().map(|it| format!("{it:.decimals$}")).collect::<Vec<_>>().join(",")
        };
        let parts = [
            ("scene", self.scene.map(escaped)),
            ("camera", self.camera.map(points)),
            ("half-height", self.half_height.map(|it| it.to_string())),
            ("frozen", self.is_frozen_at_home.then(|| "home".into()).or(self.frozen.map(points))),
            ("time", self.time_s.map(|it| it.to_string())),
            ("clip", self.clip),
            ("show", self.show.map(escaped)),
            ("node", self.node.map(|it| it.to_string())),
            ("scale", self.scale),
            ("effects", self.is_plain.then(|| "off".into())),
        ];
        let parts =
            parts.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        format!("#{}", parts.collect::<Vec<_>>().join("&"))
    }
}

/// Writes the fragment once the view has come to rest. Browsers refuse to do so for every frame.
pub struct AddressBar {
    fragment: Rc<Cell<String>>,
    write: Closure<dyn Fn()>,
    timer: Option<i32>,
}

impl AddressBar {
    const REST_MS: i32 = 200;

    pub fn new() -> Self {
        let fragment = Rc::new(Cell::new(String::new()));
        let latest = fragment.clone();
        let write = Closure::new(move || {
            if let Ok(history) = window().history() {
                _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&latest.take()));
            }
        });
        Self { fragment, write, timer: None }
    }

    pub fn show(&mut self, address: Address) {
        self.fragment.set(address.fragment());
        if let Some(timer) = self.timer {
            window().clear_timeout_with_handle(timer);
        }
        let write = self.write.as_ref().unchecked_ref();
        let timer =
            window().set_timeout_with_callback_and_timeout_and_arguments_0(write, Self::REST_MS);
        self.timer = timer.ok();
    }
}
