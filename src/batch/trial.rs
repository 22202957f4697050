//! Finds the scene that killed a run, so that the rerun gets past it.
//!
//! A scene has a mark on disk for as long as it is in memory. The marks that a killed run leaves are the
//! suspects, and the rerun tries each in a process of its own. Most kills come from outside, and then all pass.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use claykiln_scene::text;

use super::{inputs::Source, report::UNFINISHED};
use crate::files::output;

const ENDING: &str = "scene";

/// It stays if the process ends with no unwinding, or through a panic.
pub struct Mark(PathBuf);

impl Mark {
    pub fn new(unfinished: &Path, source: &Source) -> Result<Self> {
        let name = source.name.as_os_str().as_encoded_bytes();
        let path = unfinished.join(format!("{:032x}.{ENDING}", xxhash_rust::xxh3::xxh3_128(name)));
        fs::write(&path, &*source.name.to_string_lossy())
            .with_context(|| output::cannot_write(&path))?;
        Ok(Self(path))
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            _ = fs::remove_file(&self.0);
        }
    }
}

/// The names of the scenes that any shard has a mark for.
pub fn suspects(out: &Path) -> HashSet<PathBuf> {
    let within = |folder: PathBuf| {
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let is_unfinished = |path: &PathBuf| {
        path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(UNFINISHED.as_bytes()))
    };
    let marks = within(out.into())
        .filter(is_unfinished)
        .flat_map(within)
        .filter(|it| output::has_ending(it, ENDING));
    marks.flat_map(fs::read_to_string).map(PathBuf::from).collect()
}

/// Says how the process of a trial ended, if it was not by itself.
pub fn death_by(trial: std::io::Result<Command>) -> Result<Option<String>> {
    let ended = trial.and_then(|mut it| it.stdin(Stdio::null()).output());
    let ended = ended.context("cannot start a process to try a scene in")?;
    let said = String::from_utf8_lossy(&ended.stderr);
    let last_words =
        said.lines().find(|line| !line.is_empty()).map(|it| format!(": {}", text::line(it)));
    let how =
        format!("drawing it ends the process ({}){}", ended.status, last_words.unwrap_or_default());
    Ok((!matches!(ended.status.code(), Some(0 | 1))).then_some(how))
}
