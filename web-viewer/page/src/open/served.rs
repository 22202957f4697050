//! The scene that `claykiln inspect` serves beside the page.

use serde::Deserialize;
use wasm_bindgen::JsCast;
use web_sys::js_sys::{self, Uint8Array};
use web_sys::{ReadableStreamDefaultReader, ReadableStreamReadResult, Response, UrlSearchParams};

use crate::dom::{settle, window};
use crate::{Result, status};

const SESSION: &str = "session.json";

#[derive(Deserialize)]
struct Session {
    scene: String,
}

/// The scene's relative URL, or `demo:NAME`. A static site has no session, and asking for one would
/// put an error in the console, so the query says whether there is one.
pub async fn scene() -> Result<Option<String>> {
    let query = UrlSearchParams::new_with_str(&window().location().search().unwrap_or_default());
    if !query.is_ok_and(|query| query.has("served")) {
        return Ok(None);
    }
    let read = async || -> Result<Session> { Ok(serde_json::from_slice(&fetch(SESSION).await?)?) };
    Ok(Some(read().await.map_err(|error| format!("Cannot read {SESSION}: {error}"))?.scene))
}

/// The URL of the file that the one at `url` calls `name`.
pub fn neighbour(url: &str, name: &str) -> String {
    let folder = url.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let parts = name.split('/').map(|part| String::from(js_sys::encode_uri_component(part)));
    parts.fold(folder.into(), |url, part| format!("{url}/{part}"))
}

pub fn file_name(url: &str) -> String {
    let last_part = url.rsplit('/').next().unwrap_or(url);
    js_sys::decode_uri_component(last_part).map_or_else(|_| last_part.into(), String::from)
}

/// Downloads a file, and shows how far that has come.
pub async fn fetch(url: &str) -> std::result::Result<Vec<u8>, String> {
    let response: Response = settle(window().fetch_with_str(url)).await?;
    let Some(body) = response.body().filter(|_| response.ok()) else {
        return Err(format!("the server answers {} for {url}", response.status()));
    };
    let length = response.headers().get("Content-Length").ok().flatten();
    let length = length.and_then(|length| length.parse::<f64>().ok()).filter(|&all| all > 0.0);
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    let (task, mut bytes) = (format!("Fetching {}…", file_name(url)), Vec::new());
    loop {
        status::progress(&task, length.map(|length| bytes.len() as f64 / length));
        let chunk: ReadableStreamReadResult = settle(reader.read()).await?;
        if chunk.get_done() == Some(true) {
            return Ok(bytes);
        }
        bytes.extend(chunk.get_value().unchecked_into::<Uint8Array>().to_vec());
        if bytes.len() as u64 > super::MAX_BYTES {
            return Err(super::TOO_LARGE.into());
        }
    }
}
