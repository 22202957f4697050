//! The files that a glTF file names, found without importing it.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;
use serde::Deserialize;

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
}

/// Each local file's path from [`folder`], with forward slashes and no percent escapes. A file that
/// cannot be read or parsed names none; saying what is wrong with it is the importer's job.
pub fn of(scene: &Path) -> Vec<String> {
    let document = json(scene).ok().and_then(|text| {
        serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)).ok()
    });
    let Document { buffers, images } = document.unwrap_or_default();
    buffers.into_iter().chain(images).filter_map(|entry| local_path(&entry.uri?)).collect()
}

/// The folder that the names in `scene` start from.
pub fn folder(scene: &Path) -> PathBuf {
    Path::new(".").join(scene.parent().unwrap_or(scene))
}

/// Reads no further into a GLB than its first chunk.
fn json(scene: &Path) -> io::Result<Vec<u8>> {
    /// A GLB's header, and that of its first chunk.
    const HEADERS_BYTES: u64 = 20;
    // What is read from a pipe would be lost to the importer.
    if !scene.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let (file, mut text) = (File::open(scene)?, Vec::new());
    (&file).take(HEADERS_BYTES).read_to_end(&mut text)?;
    let mut remaining = u64::MAX;
    if let [[b'g', b'l', b'T', b'F'], _, _, length, [b'J', b'S', b'O', b'N']] = *text.as_chunks().0
    {
        remaining = u32::from_le_bytes(length).into();
        text.clear();
    }
    file.take(remaining).read_to_end(&mut text)?;
    Ok(text)
}

/// As the importer reads `uri`. `None` for inline data, and for what lies on a network.
fn local_path(uri: &str) -> Option<String> {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        return None;
    }
    let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let path = path.strip_prefix("file://").filter(|rest| rest.starts_with('/')).unwrap_or(&path);
    (!path.starts_with("//") && !path.contains("://")).then(|| path.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glb_names_the_local_files_that_its_json_does() {
        let json = r#"{"buffers": [{}, {"uri": "data:,a"}, {"uri": "a%20b.bin"}], "images": [
            {"uri": "..\\c.png"}, {"uri": "file:///d.png"},
            {"uri": "https://example.com/e.png"}, {"uri": "//host/f.png"}]}"#;
        let length = (json.len() as u32).to_le_bytes();
        let glb =
            [b"glTF\x02\0\0\0\0\0\0\0", &length[..], b"JSON", json.as_bytes(), b"\0\0\0\0BIN\0"];
        let file = tempfile::NamedTempFile::new().unwrap();
        for contents in [glb.concat(), format!("\u{feff}{json}").into()] {
            std::fs::write(&file, contents).unwrap();
            assert_eq!(of(file.path()), ["a b.bin", "../c.png", "/d.png"]);
        }
    }
}
