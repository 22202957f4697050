//! What the reports of an output folder say of earlier runs.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap, HashSet},
    fs::File,
    io::{self, BufRead, BufReader, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{
    inputs::{Source, names_in},
    layout::is_view_name,
    report,
    stamp::Stamp,
};
use crate::files::output::cannot_write;

/// A failure is marked in place, so the two are of one length.
const FAILED: &str = r#""status":"failed""#;
const MENDED: &str = r#""status":"mended""#;

#[derive(Default)]
pub struct History {
    /// The pictures that the reports vouch for, by what drew them.
    pub by_driver: HashSet<Stamp>,
    pub by_reference: HashSet<Stamp>,
    pub failures: Vec<Failure>,
    /// If they were asked for: every file that was drawn, and the last scene that had each name.
    pub files: Vec<PathBuf>,
    names: BTreeMap<String, PathBuf>,
}

/// A line that says `failed`.
pub struct Failure {
    pub report: PathBuf,
    /// Of its status in that file.
    offset: u64,
    pub scene: PathBuf,
    pub view: Option<u32>,
    pub ends_process: bool,
}

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    scene: Cow<'a, str>,
    view: Option<u32>,
    #[serde(default)]
    files: Vec<String>,
    backend: Option<&'a str>,
    stamp: Option<&'a str>,
    #[serde(default)]
    ends_process: bool,
}

impl History {
    /// It reads every report of the folder, so that a rerun may be split another way.
    pub fn read(out: &Path, lists_files: bool) -> Result<Self> {
        let (mut history, cannot_read) =
            (Self::default(), |path: &Path| format!("cannot read {}", path.display()));
        for entry in out.read_dir().with_context(|| cannot_read(out))? {
            let path = entry.with_context(|| cannot_read(out))?.path();
            if report::is_report(&path) {
                history
                    .add(&path, lists_files.then_some(out))
                    .with_context(|| cannot_read(&path))?;
            }
        }
        Ok(history)
    }

    fn add(&mut self, report: &Path, out: Option<&Path>) -> io::Result<()> {
        let mut start = 0;
        for text in BufReader::new(File::open(report)?).split(b'\n') {
            let (text, line_start) = (text?, start);
            start += text.len() as u64 + 1;
            // One that another shard is still writing says nothing.
            let Ok(line) = serde_json::from_slice::<Line>(&text) else { continue };
            let (scene, view, ends_process) =
                (PathBuf::from(&*line.scene), line.view, line.ends_process);
            if let Some(stamp) = line.stamp {
                let drawn = if line.backend == Some("reference") {
                    &mut self.by_reference
                } else {
                    &mut self.by_driver
                };
                drawn.extend(stamp.parse::<Stamp>());
                if let Some((out, color)) = out.zip(line.files.first()) {
                    self.names.insert(name_of(color.as_ref()), scene);
                    self.files.extend(line.files.iter().map(|file| out.join(file)));
                }
            } else if let Some(at) = String::from_utf8_lossy(&text).find(FAILED) {
                self.failures.push(Failure {
                    report: report.into(),
                    offset: line_start + at as u64,
                    scene,
                    view,
                    ends_process,
                });
            }
        }
        Ok(())
    }

    /// Each name that a picture has, and its scene's whole path. A report has the path as it was given, so
    /// one that leads nowhere from here is taken for the one of `sources` that ends like it.
    pub fn names_among(&self, sources: &[Source]) -> Result<Vec<(String, PathBuf)>> {
        let mut by_file_name: HashMap<_, Vec<_>> = HashMap::new();
        sources
            .iter()
            .for_each(|it| by_file_name.entry(it.whole.file_name()).or_default().push(&it.whole));
        let resolve = |(name, path): (&String, &PathBuf)| {
            let (source, ending) = (Source::new(path.clone())?, PathBuf::from_iter(names_in(path)));
            let candidates = by_file_name.get(&path.file_name()).filter(|_| !source.is_there());
            let alike =
                Vec::from_iter(candidates.into_iter().flatten().filter(|it| it.ends_with(&ending)));
            Ok((
                name.clone(),
                if let [only] = alike[..] { only.to_path_buf() } else { source.whole },
            ))
        };
        self.names.iter().map(resolve).collect()
    }
}

/// The name of the scene whose picture is at this path.
fn name_of(color: &Path) -> String {
    let stem = color.with_extension("");
    let is_view = stem.file_name().and_then(|it| it.to_str()).is_some_and(is_view_name);
    stem.parent().filter(|_| is_view).unwrap_or(&stem).to_string_lossy().into()
}

impl Failure {
    /// So that a search for failures finds only those that still stand.
    pub fn mark_mended(&self) -> Result<()> {
        let mark = || {
            let mut file = File::options().write(true).open(&self.report)?;
            file.seek(SeekFrom::Start(self.offset))?;
            file.write_all(MENDED.as_bytes())
        };
        mark().with_context(|| cannot_write(&self.report))
    }
}
