//! From files, folders and lists to scenes.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use claykiln_import::listing::folded;
use walkdir::{DirEntry, WalkDir};

use super::text;
use crate::{
    files::output::{has_ending, is_scene},
    load::demo_name,
};

/// The endings of models that are not read.
const OTHER_FORMATS: [&str; 22] = [
    "3dm", "3ds", "3mf", "abc", "blend", "dae", "fbx", "iges", "igs", "max", "obj", "off", "ply",
    "skp", "step", "stl", "stp", "usd", "usda", "usdc", "usdz", "vrm",
];

pub struct Source {
    /// As the user gave it.
    pub path: PathBuf,
    /// The same from a root, which tells it from every other scene.
    pub whole: PathBuf,
    /// What its files are called in the output folder. At first it is the way to the scene from the deepest
    /// folder that holds every input, and [`names`](super::names) has the last word.
    pub name: PathBuf,
}

impl Source {
    pub fn new(path: PathBuf) -> Result<Self> {
        let (whole, name) = match demo_name(&path) {
            Some(demo) => (path.clone(), format!("demo-{demo}").into()),
            None => (absolute(&path)?, PathBuf::new()),
        };
        Ok(Self { path, whole, name })
    }

    /// Whether there is something to read that has an end.
    pub fn is_there(&self) -> bool {
        demo_name(&self.path).is_some() || self.path.is_file()
    }
}

#[derive(Default)]
pub struct Found {
    /// Each once. One that cannot be read is among them, to be reported in its turn.
    pub sources: Vec<Source>,
    /// What a folder holds that may be a model and is not drawn, and why.
    pub passed_over: Vec<(PathBuf, &'static str)>,
}

pub fn find(inputs: &[PathBuf]) -> Result<Found> {
    let (mut found, mut root) = (Found::default(), None::<PathBuf>);
    for path in with_lists_read(inputs)? {
        // A mistyped path must not move the root, and so every name.
        let (mut folder, is_there) = (absolute(&path)?, path.exists());
        if path.is_dir() {
            found.search(&path)?;
        } else {
            folder.pop();
            found.sources.push(Source::new(path)?);
        }
        if is_there {
            root = Some(root.map(|root| shared_folder(&root, &folder)).unwrap_or(folder));
        }
    }
    let example =
        found.passed_over.first().map(|(path, why)| format!("; {}: {why}", path.display()));
    ensure!(
        !found.sources.is_empty(),
        "the inputs hold no .gltf or .glb file{}",
        example.unwrap_or_default()
    );

    let root = root.unwrap_or_default();
    for source in found.sources.iter_mut().filter(|it| it.name.as_os_str().is_empty()) {
        // Paths on two drives share no folder, not even a root.
        source.name = names_in(source.whole.strip_prefix(&root).unwrap_or(&source.whole)).collect();
    }
    found.sources.sort_by(|a, b| a.whole.cmp(&b.whole));
    found.sources.dedup_by(|a, b| a.whole == b.whole);
    Ok(found)
}

/// The parts of `path` that are names of files and folders.
pub fn names_in(path: &Path) -> impl DoubleEndedIterator<Item = Component<'_>> {
    path.components().filter(|part| matches!(part, Component::Normal(_)))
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

impl Found {
    fn search(&mut self, folder: &Path) -> Result<()> {
        // Among the hidden files are the `._` twins that macOS leaves beside each model.
        let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
        // A link to a closed folder fails with no path, so each folder's links are followed here.
        let mut waiting = vec![(folder.to_owned(), Vec::new())];
        while let Some((folder, mut above)) = waiting.pop() {
            above.extend(folder.canonicalize());
            for entry in WalkDir::new(&folder).into_iter().filter_entry(is_shown) {
                match entry {
                    Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => {}
                    Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                        let (real, here) = (
                            entry.path().canonicalize()?,
                            entry.path().with_file_name("").canonicalize()?,
                        );
                        let is_loop = above.iter().chain([&here]).any(|it| it.starts_with(&real));
                        waiting.extend(
                            (!is_loop).then(|| (entry.into_path(), [&above[..], &[here]].concat())),
                        );
                    }
                    Ok(entry) => self.add(entry.into_path())?,
                    Err(closed) => {
                        self.sources.push(Source::new(closed.path().unwrap_or(&folder).into())?)
                    }
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, path: PathBuf) -> Result<()> {
        let is_broken = !is_scene(&path) && !path.exists();
        // A link with no ending was most likely a folder of models.
        if is_scene(&path) || (is_broken && path.extension().is_none()) {
            self.sources.push(Source::new(path)?);
        } else if is_broken {
            self.passed_over.push((path, "it is a link to nothing"));
        } else if OTHER_FORMATS.iter().any(|ending| has_ending(&path, ending)) {
            self.passed_over.push((path, "only glTF is read; convert it to .glb"));
        }
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// With no `..`. Links are not followed, since a link's name is often the only one that means anything.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(folded(&std::path::absolute(path).with_context(|| format!("cannot find {path:?}"))?))
}

fn shared_folder(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
}
