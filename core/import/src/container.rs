//! From a file's bytes to its JSON and its binary chunk, if it is a glTF that can be read.

use std::io::{self, Read};

use claykiln_scene::{json::without_byte_order_mark, text};
use serde::de::DeserializeOwned;

use crate::{ImportError, Result, error::invalid, json, limits, memory, work::Work};

const GLB_MAGIC: &[u8] = b"glTF";
const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

pub(super) fn open<'a>(bytes: &'a [u8], work: &mut Work) -> Result<(json::File, Option<&'a [u8]>)> {
    refuse_lfs_pointer(bytes).map_err(|problem| invalid("the file", problem))?;
    let (text, binary) = if bytes.starts_with(GLB_MAGIC) { chunks(bytes)? } else { (bytes, None) };
    let file: json::File = parse(text, work)?;
    let asset = file.asset.as_ref();
    check_version(asset.ok_or_else(|| invalid("the file", "it has no asset, so it is not glTF"))?)?;
    Ok((file, binary))
}

/// The JSON alone, unchecked. It reads no further into a GLB than the first chunk.
pub(super) fn read_json(mut file: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    file.by_ref().take((GLB_HEADER_BYTES + CHUNK_HEADER_BYTES) as u64).read_to_end(&mut text)?;
    let mut remaining = memory::default_limit();
    if text.starts_with(GLB_MAGIC) && text.ends_with(b"JSON") {
        remaining = text.get(GLB_HEADER_BYTES..).and_then(word).unwrap_or(0).into();
        text.clear();
    }
    file.take(remaining).read_to_end(&mut text)?;
    Ok(text)
}

/// Holds the JSON to the limits, and reads it.
pub(super) fn parse<T: DeserializeOwned>(text: &[u8], work: &mut Work) -> Result<T> {
    let text = without_byte_order_mark(text);
    let parsed_bytes = parsed_bytes(text)?;
    work.reserve("the JSON", parsed_bytes)?;
    match serde_json::from_slice(text) {
        // glTF has the last of two equal keys win. A tree of values does that, at a few times the
        // cost, so only the files that need it pay.
        Err(error) if error.to_string().starts_with("duplicate field") => {
            work.reserve("the JSON", parsed_bytes.saturating_mul(4))?;
            let tree: serde_json::Value =
                serde_json::from_slice(text).map_err(|error| explain(text, &error))?;
            serde_path_to_error::deserialize(tree).map_err(|it| invalid(it.path(), it.inner()))
        }
        parsed => parsed.map_err(|error| explain(text, &error)),
    }
}

fn word(bytes: &[u8]) -> Option<u32> {
    bytes.first_chunk().copied().map(u32::from_le_bytes)
}

/// About the memory that `text` takes once it is parsed. Brackets and commas inside strings count
/// too, which errs on the safe side and needs no parsing.
fn parsed_bytes(text: &[u8]) -> Result<u64> {
    /// The largest struct that an object in a list can become.
    const OBJECT_BYTES: u64 = size_of::<json::Material>() as u64;
    /// The largest that any other item of a list can.
    const ITEM_BYTES: u64 = size_of::<String>() as u64;
    limits::JSON_BYTES.check("the JSON", text.len() as u64)?;
    let [objects, arrays, commas] = b"{[,".map(|wanted| {
        // Sums that fit a byte let the compiler use vector instructions.
        let count = |part: &[u8]| part.iter().map(|&it| u8::from(it == wanted)).sum::<u8>();
        text.chunks(128).map(|part| u64::from(count(part))).sum::<u64>()
    });
    limits::JSON_CONTAINERS.check("the JSON", objects + arrays)?;
    Ok(2 * text.len() as u64 + objects * OBJECT_BYTES + commas * ITEM_BYTES)
}

/// A clone made without Git LFS has a few lines of text in place of each large file.
pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> std::result::Result<(), &'static str> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer; `git lfs pull` fetches the contents");
    }
    Ok(())
}

/// The JSON and binary chunks of a GLB.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_off = |place, needed: u64| {
        invalid(place, format!("the file is cut off: it has {} of {needed} bytes", bytes.len()))
    };
    let field = |at: usize| {
        bytes.get(at..).and_then(word).ok_or_else(|| cut_off("GLB header", GLB_HEADER_BYTES as u64))
    };
    let (version, length) = (field(4)?, field(8)?);
    if version != 2 {
        return Err(other_version(&format!("{version}.0")));
    }
    let whole = bytes.get(..length as usize).ok_or_else(|| cut_off("GLB header", length.into()))?;

    let (mut text, mut binary) = (None, None);
    let mut rest = whole.get(GLB_HEADER_BYTES..).unwrap_or_default();
    while let Some((header, body)) = rest.split_at_checked(CHUNK_HEADER_BYTES)
        && let Some(chunk_bytes) = word(header)
    {
        let end = u64::from(length) - body.len() as u64 + u64::from(chunk_bytes);
        let split = body.split_at_checked(chunk_bytes as usize);
        let (chunk, after) = split.ok_or_else(|| cut_off("GLB chunk", end))?;
        match &header[4..] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((text.ok_or_else(|| invalid("GLB header", "no JSON chunk follows it"))?, binary))
}

fn check_version(asset: &json::Asset) -> Result<()> {
    let needed = match &asset.min_version {
        _ if asset.version.split('.').next() != Some("2") => &asset.version,
        Some(least) if least != "2.0" => least,
        _ => return Ok(()),
    };
    Err(other_version(needed))
}

fn other_version(version: &str) -> ImportError {
    ImportError::Unsupported {
        feature: format!("glTF {}", text::bare(version)),
        can_be_ignored: false,
    }
}

/// Says why `text` did not parse. Tracking the place is slow, so only a failure pays for it.
fn explain(text: &[u8], error: &serde_json::Error) -> ImportError {
    if text.is_empty() {
        return invalid("the file", "it is empty");
    }
    if error.is_eof() {
        return invalid("JSON", format!("the file is cut off: {error}"));
    }
    // The parser has no category for this. It does not apply to what is skipped.
    if error.to_string().starts_with("recursion limit") {
        return invalid("JSON", format!("it is nested more than 128 deep: {error}"));
    }
    if error.is_syntax() && text.trim_ascii_start().starts_with(b"{") {
        return invalid("JSON", format!("it is malformed: {error}"));
    }
    if error.is_syntax() {
        return invalid("the file", format!("it is neither GLB nor JSON in UTF-8: {error}"));
    }
    if let Ok(json::AnyVersion { asset }) = serde_json::from_slice(text)
        && let Err(refusal) = check_version(&asset)
    {
        return refusal;
    }
    let mut parser = serde_json::Deserializer::from_slice(text);
    match serde_path_to_error::deserialize::<_, json::File>(&mut parser) {
        Err(traced) if traced.path().iter().next().is_some() => invalid(traced.path(), error),
        _ => invalid("JSON", error),
    }
}
