//! The files that a glTF file names, found without importing it: for whoever must serve, fetch or
//! watch them.

use std::{
    collections::HashSet,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use crate::{ImportOptions, container, json, uri::Target, work::Work};

pub use crate::folder::{SceneFolder, Unreached, folded};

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
    let parsed = container::parse(&text, &mut Work::new(&ImportOptions::default()));
    let Document { buffers, images } = parsed.unwrap_or_default();
    let entries = buffers.into_iter().chain(images).filter(|it| !it.extensions.is_fallback());
    let paths = entries.filter_map(|entry| match Target::of(&entry.uri?) {
        Target::File(path) => Some(path),
        Target::Inline | Target::Network => None,
    });
    let mut seen = HashSet::new();
    paths.filter(|path| seen.insert(path.clone())).collect()
}

/// The same for the file at `scene`. A [`SceneFolder`] finds each.
pub fn named_by(scene: &Path) -> Vec<String> {
    // What is read from a pipe would be lost to the importer.
    let file = scene.is_file().then(|| File::open(scene).ok()).flatten();
    file.map(named_in).unwrap_or_default()
}

/// Where on disk the files are that `scene` names and may read. One that is missing is where it would be.
pub fn files_of(scene: &Path, options: &ImportOptions) -> Vec<PathBuf> {
    let Ok(folder) = SceneFolder::of(scene, options) else { return Vec::new() };
    let locate = |name: String| match folder.locate(&name) {
        Ok(path) => Some(path),
        Err(Unreached::Missing(_)) => Some(folder.path().join(name)),
        Err(Unreached::Outside) => None,
    };
    named_by(scene).into_iter().filter_map(locate).collect()
}
