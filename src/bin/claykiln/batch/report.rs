//! A shard's own part of the output folder: its report, and a place for files that are not yet whole.

use std::{
    borrow::Cow,
    collections::HashSet,
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{shard::Shard, stamp::Stamp};
use crate::outputs::{cannot_write, has_ending};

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

/// The pictures that reports vouch for, by what drew them.
#[derive(Default)]
pub struct Stamps {
    pub by_driver: HashSet<Stamp>,
    pub by_reference: HashSet<Stamp>,
}

/// What happened to a scene, or to one of its views.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Event<'a> {
    Drawn { files: Vec<Cow<'a, str>>, backend: &'a str, device: &'a str, stamp: String },
    Failed { message: &'a str },
    Warning { message: &'a str },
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
        let part = shard.map(|Shard { index, count }| format!("-{index}-of-{count}"));
        let part = part.unwrap_or_default();
        let path = out.join(format!("{STEM}{part}.{ENDING}"));
        fs::create_dir_all(out).with_context(|| cannot_write(out))?;
        let file = File::options().create(true).read(true).append(true).open(&path);
        let file = file.with_context(|| cannot_write(&path))?;
        // Some cluster file systems have no locks, which is no reason to stop.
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
        let unfinished = out.join(format!(".unfinished{part}"));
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

    /// Those in every report of the folder, so that a rerun may be split another way.
    pub fn stamps(&self) -> Result<Stamps> {
        let mut stamps = Stamps::default();
        for entry in self.out.read_dir().with_context(|| cannot_read(&self.out))? {
            let entry = entry.with_context(|| cannot_read(&self.out))?;
            let (name, path) = (entry.file_name(), entry.path());
            if name.as_encoded_bytes().starts_with(STEM.as_bytes()) && has_ending(&path, ENDING) {
                read_stamps(&path, &mut stamps).with_context(|| cannot_read(&path))?;
            }
        }
        Ok(stamps)
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        // The next run tries again.
        _ = fs::remove_dir_all(&self.unfinished);
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// A line that has no stamp, or that another shard is still writing, vouches for nothing.
fn read_stamps(path: &Path, stamps: &mut Stamps) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Stamped<'a> {
        stamp: &'a str,
        backend: &'a str,
    }
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        let Ok(Stamped { stamp, backend }) = serde_json::from_slice(&line) else { continue };
        let drawn =
            if backend == "reference" { &mut stamps.by_reference } else { &mut stamps.by_driver };
        drawn.extend(stamp.parse::<Stamp>());
    }
    Ok(())
}
