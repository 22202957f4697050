//! All that can be asked for: the page, `session.json`, and the scene's files.
//!
//! A request only ever chooses from a list, so none can spell its way to another file.

use std::{fs, path::Path};

use claykiln_scene::text::quoted;
use hyper::body::Bytes;
use percent_encoding::percent_decode_str;

use super::{
    page::{INDEX, Page},
    scene::{Listing, Source, route},
};
use claykiln::files::has_ending;

use crate::progress::say;

/// Tells the page what to open.
const SESSION: &str = "session.json";

type MediaTypes = &'static [(&'static str, &'static str)];

const PAGE_TYPES: MediaTypes = &[
    ("html", "text/html; charset=utf-8"),
    ("css", "text/css; charset=utf-8"),
    ("js", "text/javascript; charset=utf-8"),
    ("json", "application/json"),
    ("wasm", "application/wasm"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
];
/// A scene may come from a stranger, so none of these is a type that a browser runs.
const SCENE_TYPES: MediaTypes = &[
    ("gltf", "model/gltf+json"),
    ("glb", "model/gltf-binary"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("png", "image/png"),
    ("webp", "image/webp"),
];

pub struct Content {
    pub media_type: &'static str,
    pub bytes: Bytes,
}

pub struct Site {
    page: Page,
    source: Source,
    listing: Listing,
}

impl Site {
    pub fn new(page: Page, source: Source) -> Self {
        let mut site = Self { page, source, listing: Listing::default() };
        site.list_again();
        site
    }

    fn list_again(&mut self) {
        let before = std::mem::replace(&mut self.listing, self.source.list());
        for name in self.listing.refused.iter().filter(|name| !before.refused.contains(name)) {
            say(format_args!(
                "warning: {} leads out of the scene's folder, and is not served; --confine=DIR allows a wider one",
                quoted(name)
            ));
        }
    }

    /// What is at the path of a URL, if anything.
    pub fn get(&mut self, url_path: &str) -> Option<Content> {
        let route = route(&percent_decode_str(url_path).decode_utf8().ok()?);
        let name = if route.is_empty() { INDEX } else { &route };
        if name == SESSION {
            // The page asks once as it starts, so reloading it follows an edit to the scene.
            self.list_again();
            let session = serde_json::json!({"scene": self.listing.scene});
            return Some(content(name, PAGE_TYPES, session.to_string().into()));
        }
        if let Some(bytes) = self.page.file(name) {
            return Some(content(name, PAGE_TYPES, bytes));
        }
        // A device or a pipe may never end.
        let path = self.listing.files.get(name).filter(|path| path.is_file())?;
        Some(content(name, SCENE_TYPES, fs::read(path).ok()?.into()))
    }
}

fn content(name: &str, types: MediaTypes, bytes: Bytes) -> Content {
    let known = types.iter().find(|(ending, _)| has_ending(Path::new(name), ending));
    Content { media_type: known.map_or("application/octet-stream", |it| it.1), bytes }
}
