//! The files that a glTF file names, found without importing it: for whoever must serve, fetch or
//! watch them.

use std::{
    collections::HashSet,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::{container, json, uri::Target};

/// Only buffers and images have URIs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    buffers: Vec<Entry>,
    images: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    uri: Option<String>,
    #[serde(default)]
    extensions: json::BufferExtensions,
}

/// The path of each local file that an import may read, once, as its resolver would be given it.
/// What cannot be read or parsed names none: saying what is wrong with it is the importer's job.
pub fn named_in(scene: impl Read) -> Vec<String> {
    let text = container::read_json(scene).unwrap_or_default();
    let Document { buffers, images } =
        serde_json::from_slice(container::without_byte_order_mark(&text)).unwrap_or_default();
    let entries = buffers.into_iter().chain(images).filter(|it| !it.extensions.is_fallback());
    let paths = entries.filter_map(|entry| match Target::of(&entry.uri?) {
        Target::File(path) => Some(path),
        Target::Inline | Target::Network => None,
    });
    let mut seen = HashSet::new();
    paths.filter(|path| seen.insert(path.clone())).collect()
}

/// The same for the file at `scene`. Each path starts from [`folder_of`] it.
pub fn named_by(scene: &Path) -> Vec<String> {
    // What is read from a pipe would be lost to the importer.
    let file = scene.is_file().then(|| File::open(scene).ok()).flatten();
    file.map(named_in).unwrap_or_default()
}

/// The folder that the names in `scene` start from.
pub fn folder_of(scene: &Path) -> PathBuf {
    Path::new(".").join(scene.parent().unwrap_or(scene))
}
