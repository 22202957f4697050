//! From files, folders and lists to scenes that each have a name of their own.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::text;
use crate::{
    outputs::{has_ending, is_scene},
    shot::demo_name,
};

pub struct Source {
    /// As the user gave it.
    pub path: PathBuf,
    /// The way to it from the deepest folder that holds every input.
    pub name: PathBuf,
}

/// Each scene once, in the order of their names. A file that cannot be read is among them, to be
/// reported in its turn.
pub fn sources(inputs: &[PathBuf]) -> Result<Vec<Source>> {
    let (mut sources, mut files, mut root) = (Vec::new(), Vec::new(), None::<PathBuf>);
    for path in with_lists_read(inputs)? {
        if let Some(demo) = demo_name(&path) {
            sources.push(Source { name: format!("demo-{demo}").into(), path });
            continue;
        }
        let mut folder = absolute(&path)?;
        if path.is_dir() {
            files.extend(scenes_in(&path));
        } else {
            folder.pop();
            files.push(path);
        }
        root = Some(root.map(|root| shared_folder(&root, &folder)).unwrap_or(folder));
    }
    let depth = root.map_or(0, |root| root.components().count());
    for path in files {
        // Paths on two drives share no folder, not even a root.
        let is_name = |part: &Component| matches!(part, Component::Normal(_));
        let name = absolute(&path)?.components().skip(depth).filter(is_name).collect();
        sources.push(Source { path, name });
    }
    ensure!(!sources.is_empty(), "the inputs hold no .gltf or .glb file");

    sources.sort_by(|a, b| a.name.cmp(&b.name));
    for [a, b] in sources.array_windows().filter(|[a, b]| a.name == b.name) {
        let is_repeat = a.path.canonicalize().ok() == b.path.canonicalize().ok();
        ensure!(
            is_repeat,
            "{} and {} would share their pictures",
            a.path.display(),
            b.path.display()
        );
    }
    sources.dedup_by(|a, b| a.name == b.name);
    Ok(sources)
}

fn with_lists_read(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for input in inputs {
        if has_ending(input, "txt") && !input.is_dir() {
            paths.extend(text::entries(&text::read(input)?).map(PathBuf::from));
        } else {
            paths.push(input.clone());
        }
    }
    Ok(paths)
}

fn scenes_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    // Among the hidden files are the `._` twins that macOS leaves beside each model.
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown);
    entries.filter_map(move |entry| match entry {
        Ok(entry) => {
            (entry.file_type().is_file() && is_scene(entry.path())).then(|| entry.into_path())
        }
        Err(error) if error.loop_ancestor().is_some() => None,
        // A broken link or a closed folder must not pass in silence.
        Err(error) => {
            error.path().filter(|path| is_scene(path) || path.is_dir()).map(Path::to_owned)
        }
    })
}

/// With no `..`. Links are not followed, since a link's name is often the only one that means anything.
fn absolute(path: &Path) -> Result<PathBuf> {
    let whole = std::path::absolute(path).with_context(|| format!("cannot find {path:?}"))?;
    let mut folded = PathBuf::new();
    for part in whole.components() {
        match part {
            Component::ParentDir => _ = folded.pop(),
            _ => folded.push(part),
        }
    }
    Ok(folded)
}

fn shared_folder(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
}
