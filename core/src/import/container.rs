//! From a file's bytes to its JSON and its binary chunk, if it is a glTF that can be read.

use super::{
    ImportError, Result, Warning,
    error::{invalid, warning},
    json,
};

/// The extensions that are read, and one that holds only metadata.
const EXTENSIONS: [&str; 9] = [
    "CLAYKILN_materials_graph",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

pub(super) fn open<'a>(
    bytes: &'a [u8],
    warnings: &mut Vec<Warning>,
) -> Result<(json::File, Option<&'a [u8]>)> {
    refuse_lfs_pointer(bytes).map_err(|problem| invalid("the file", problem))?;
    let (text, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let file: json::File = serde_json::from_slice(text).map_err(|error| explain(text, &error))?;

    let asset = file.asset.as_ref();
    check_version(asset.ok_or_else(|| invalid("the file", "it has no asset, so it is not glTF"))?)?;
    let unsupported = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    let lacking: Vec<_> = file.extensions_required.iter().filter(unsupported).collect();
    if !lacking.is_empty() {
        let names: Vec<_> = lacking.iter().map(|name| name.escape_debug().to_string()).collect();
        return Err(ImportError::Unsupported { feature: names.join(" and ") });
    }
    warnings.extend(file.extensions_used.iter().filter(unsupported).map(|name| {
        let problem = format!("{} is not supported, and is ignored", name.escape_debug());
        warning("extensionsUsed", problem)
    }));
    Ok((file, binary))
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
    let header = bytes.get(..12).ok_or_else(|| cut_off("GLB header", 12))?;
    let word = |bytes: &[u8]| u32::from_le(bytemuck::pod_read_unaligned(&bytes[..4]));
    let (version, length) = (word(&header[4..]), word(&header[8..]));
    if version != 2 {
        return Err(ImportError::Unsupported { feature: format!("glTF {version}.0") });
    }
    let whole = bytes.get(..length as usize).ok_or_else(|| cut_off("GLB header", length.into()))?;

    let (mut text, mut binary) = (None, None);
    let mut rest = whole.get(12..).unwrap_or_default();
    while let Some((header, body)) = rest.split_at_checked(8) {
        let end = u64::from(length) - body.len() as u64 + u64::from(word(header));
        let split = body.split_at_checked(word(header) as usize);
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
    Err(ImportError::Unsupported { feature: format!("glTF {}", needed.escape_debug()) })
}

/// Says why `text` did not parse. Tracking the place is slow, so only a failure pays for it.
fn explain(text: &[u8], error: &serde_json::Error) -> ImportError {
    if text.is_empty() {
        return invalid("the file", "it is empty");
    }
    if error.is_eof() {
        return invalid("JSON", format!("the file is cut off: {error}"));
    }
    if error.is_syntax() {
        return invalid("the file", format!("it is neither GLB nor JSON in UTF-8: {error}"));
    }
    if let Ok(json::AnyVersion { asset }) = serde_json::from_slice(text)
        && let Err(other_version) = check_version(&asset)
    {
        return other_version;
    }
    let mut parser = serde_json::Deserializer::from_slice(text);
    match serde_path_to_error::deserialize::<_, json::File>(&mut parser) {
        Err(traced) if traced.path().iter().next().is_some() => invalid(traced.path(), error),
        _ => invalid("JSON", error),
    }
}
