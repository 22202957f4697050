//! The files that batches have written in an output folder. No other is ever replaced.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_128;

use super::RECORDS;
use crate::files::output::cannot_write;

/// Each shard adds to a list of its own: one path a line, as a JSON string. A path is listed before its
/// file is in place, so a kill cannot leave a file of ours that looks like a user's.
pub struct Written {
    out: PathBuf,
    list: File,
    /// By earlier runs.
    known: HashSet<u128>,
}

impl Written {
    /// `part` tells this shard's list from the others.
    pub fn open(out: &Path, part: &str) -> Result<Self> {
        let folder = out.join(RECORDS).join("written");
        let open = || -> Result<Self> {
            fs::create_dir_all(&folder)?;
            let mut known = HashSet::new();
            for entry in folder.read_dir()? {
                for line in BufReader::new(File::open(entry?.path())?).split(b'\n') {
                    known.extend(Some(line?).filter(|it| !it.is_empty()).map(|it| xxh3_128(&it)));
                }
            }
            let list = File::options()
                .create(true)
                .append(true)
                .open(folder.join(format!("1{part}.jsonl")))?;
            // A full disk may have cut the last line short.
            (&list).write_all(b"\n")?;
            Ok(Self { out: out.into(), list, known })
        };
        open().with_context(|| cannot_write(&folder))
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    fn line(&self, path: &Path) -> String {
        let within = path.strip_prefix(&self.out).unwrap_or(path);
        serde_json::Value::from(within.to_string_lossy()).to_string()
    }

    /// Whether an earlier run wrote it.
    pub fn has(&self, path: &Path) -> bool {
        self.known.contains(&xxh3_128(self.line(path).as_bytes()))
    }

    /// Fails if one of `paths` holds something that no run wrote.
    pub fn check<'a>(&self, mut paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        paths.try_for_each(|path| {
            let is_free = self.has(path) || path.symlink_metadata().is_err();
            ensure!(
                is_free,
                "{}: no batch wrote what is there; move it, or choose another --out",
                cannot_write(path)
            );
            Ok(())
        })
    }

    /// Notes that `paths` are about to be written.
    pub fn add<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        let lines: String =
            paths.filter(|path| !self.has(path)).map(|path| self.line(path) + "\n").collect();
        (&self.list)
            .write_all(lines.as_bytes())
            .with_context(|| cannot_write(&self.out.join(RECORDS)))
    }

    /// Takes on the files of a folder that has reports and no lists.
    pub fn inherit(&mut self, paths: &[PathBuf]) -> Result<()> {
        self.add(paths.iter())?;
        let hashes = Vec::from_iter(paths.iter().map(|path| xxh3_128(self.line(path).as_bytes())));
        self.known.extend(hashes);
        Ok(())
    }
}
