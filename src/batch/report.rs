//! A shard's own part of the output folder: its report, and a place for files that are not yet whole.

use std::{
    borrow::Cow,
    fs::{self, File, TryLockError},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::shard::Shard;
use crate::files::output::{cannot_write, has_ending};

pub const UNFINISHED: &str = ".unfinished";
const STEM: &str = "report";
const ENDING: &str = "jsonl";
/// How each line begins.
const OPENING: &[u8] = br#"{"version":1,"scene":"#;

/// Each shard has its own, since appending to one file from several machines is not safe.
pub struct Report {
    pub path: PathBuf,
    pub out: PathBuf,
    /// Files are written here, and then moved into place. It goes when the run ends, or if that is
    /// killed, when the next one starts.
    pub unfinished: PathBuf,
    file: File,
}

/// What happened to a scene, or to one of its views.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Event<'a> {
    Drawn {
        files: Vec<Cow<'a, str>>,
        backend: &'a str,
        device: &'a str,
        stamp: String,
    },
    Failed {
        message: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        ends_process: bool,
    },
    Warning {
        message: &'a str,
    },
}

#[derive(Serialize)]
struct Line<'a> {
    /// Rises when a key changes its meaning or goes. Keys may be added without that.
    version: u32,
    scene: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<u32>,
    #[serde(flatten)]
    event: Event<'a>,
}

impl Report {
    pub fn open(out: &Path, shard: Option<Shard>) -> Result<Self> {
        let part = Shard::in_file_names(shard);
        let path = out.join(format!("{STEM}{part}.{ENDING}"));
        fs::create_dir_all(out).with_context(|| cannot_write(out))?;
        let file = File::options().create(true).read(true).append(true).open(&path);
        let file = file.with_context(|| cannot_write(&path))?;
        // Some meshlet file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another batch is writing {}; give each its own --shard", path.display());
        }
        let mut opening = Vec::new();
        let read = (&file).take(OPENING.len() as u64).read_to_end(&mut opening);
        read.with_context(|| cannot_read(&path))?;
        let name = path.display();
        ensure!(
            OPENING.starts_with(&opening),
            "{name} is not a batch's report; choose another --out"
        );
        let unfinished = out.join(format!("{UNFINISHED}{part}"));
        let report = Self { path, out: out.into(), unfinished, file };
        report.clear_up_after_a_kill().with_context(|| cannot_write(out))?;
        Ok(report)
    }

    fn clear_up_after_a_kill(&self) -> io::Result<()> {
        if self.unfinished.exists() {
            fs::remove_dir_all(&self.unfinished)?;
        }
        fs::create_dir(&self.unfinished)?;
        // A full disk may have cut the last line short.
        let (mut file, mut byte) = (&self.file, [0]);
        let mut length = file.metadata()?.len();
        while length > 0 {
            file.seek(SeekFrom::Start(length - 1))?;
            file.read_exact(&mut byte)?;
            if byte == *b"\n" {
                break;
            }
            length -= 1;
        }
        if length < file.metadata()?.len() { file.set_len(length) } else { Ok(()) }
    }

    /// One line in one write, so that threads and kills leave only whole ones.
    pub fn add(&self, scene: &Path, view: Option<u32>, event: Event) -> Result<()> {
        let line = Line { version: 1, scene: scene.to_string_lossy(), view, event };
        let text = serde_json::to_string(&line)? + "\n";
        (&self.file).write_all(text.as_bytes()).with_context(|| cannot_write(&self.path))
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        // After a panic it has the marks of the scenes that may be to blame.
        if !std::thread::panicking() {
            _ = fs::remove_dir_all(&self.unfinished);
        }
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub fn is_report(path: &Path) -> bool {
    let has_stem =
        path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(STEM.as_bytes()));
    has_stem && has_ending(path, ENDING) && path.is_file()
}
