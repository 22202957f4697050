//! Holds the shards of a job to the same inputs and options. Each works out its part from the whole job, so
//! if they differed, some pictures would be in nobody's.
//!
//! A round is every shard's run of one job. While it is open, it has a folder with a mark for each shard that
//! has joined, and another for each that has ended. Only one may be open for a number of shards.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use super::{RECORDS, shard::Shard, stamp::Stamp};
use crate::files::output::cannot_write;

pub struct Round {
    shard: Shard,
    /// It holds the open rounds.
    folder: PathBuf,
    job: String,
}

impl Round {
    /// Fails if other shards have begun another job, and not all have ended it.
    pub fn join(out: &Path, shard: Shard, job: Stamp) -> Result<Self> {
        let folder = out.join(RECORDS).join(format!("shards/{}", shard.count));
        let round = Self { shard, folder, job: job.to_string() };
        let rival = round.enter().with_context(|| cannot_write(&round.folder))?;
        if let Some(other) = rival {
            // Whoever sees this mark meanwhile is refused too, which errs on the safe side.
            _ = fs::remove_file(round.mark(&round.job, "joined"));
            bail!(
                "shard {other}/{0} began with other inputs or options, so together they would miss pictures. \
                 Give all {0} the same; to drop the earlier job, delete {1}",
                shard.count,
                round.folder.display()
            );
        }
        Ok(round)
    }

    fn mark(&self, job: &str, state: &str) -> PathBuf {
        self.folder.join(job).join(format!("{}.{state}", self.shard.index))
    }

    /// Says that the last round to close was of this job. A shard that runs it again then opens no new one.
    fn closed_mark(&self, job: &str) -> PathBuf {
        self.folder.join(format!("{job}.closed"))
    }

    /// Gives a shard that is in another open round, if there is one.
    fn enter(&self) -> io::Result<Option<u32>> {
        if !self.closed_mark(&self.job).exists() {
            fs::create_dir_all(self.folder.join(&self.job))?;
            fs::write(self.mark(&self.job, "joined"), "")?;
        }
        let names = self
            .folder
            .read_dir()?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut others: Vec<String> = names.collect::<io::Result<_>>()?;
        others.retain(|name| !name.starts_with(&self.job));
        let is_open = |job: &&String| !self.closed_mark(job).exists();
        let mut members =
            others.iter().filter(is_open).flat_map(|job| self.shards_that("joined", job));
        let rival = members.find(|&index| index != self.shard.index);
        // Nobody else is in them, and a closed one's pictures are about to change.
        for path in others.iter().filter(|_| rival.is_none()).map(|name| self.folder.join(name)) {
            _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(path));
        }
        Ok(rival)
    }

    fn shards_that(&self, state: &str, job: &str) -> Vec<u32> {
        let marks = self.folder.join(job).read_dir().into_iter().flatten().flatten();
        let index = |name: &str| name.strip_suffix(state)?.strip_suffix('.')?.parse().ok();
        marks.filter_map(|mark| index(mark.file_name().to_str()?)).collect()
    }

    /// This shard has tried all its pictures. The last to say so closes the round.
    pub fn end(self) -> Result<()> {
        let end = || {
            if self.closed_mark(&self.job).exists() {
                return Ok(());
            }
            fs::create_dir_all(self.folder.join(&self.job))?;
            fs::write(self.mark(&self.job, "ended"), "")?;
            if self.shards_that("ended", &self.job).len() == self.shard.count as usize {
                fs::write(self.closed_mark(&self.job), "")?;
                // Two may close it at once.
                _ = fs::remove_dir_all(self.folder.join(&self.job));
            }
            io::Result::Ok(())
        };
        end().with_context(|| cannot_write(&self.folder))
    }
}
