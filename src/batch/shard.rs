//! One of several equal parts of a job.

use std::{ops::Range, str::FromStr};

/// One of several equal parts of a job. It parses from `I/N`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub(super) index: u32,
    pub(super) count: u32,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 0, count: 1 };

    /// Part `index` of `count`, counted from 0, if there is one.
    pub fn new(index: u32, count: u32) -> Option<Self> {
        (index < count).then_some(Self { index, count })
    }

    /// What tells its own files from those of other shards.
    pub(super) fn in_file_names(shard: Option<Self>) -> String {
        shard.map(|Self { index, count }| format!("-{index}-of-{count}")).unwrap_or_default()
    }

    /// Its part of `total` pictures. They are consecutive, so that few shards load each scene.
    pub(super) fn part_of(self, total: u64) -> Range<u64> {
        let edge = |index: u32| u128::from(total) * u128::from(index) / u128::from(self.count);
        edge(self.index) as u64..edge(self.index + 1) as u64
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/');
        let shard =
            numbers.and_then(|(index, count)| Self::new(index.parse().ok()?, count.parse().ok()?));
        shard.ok_or("expected I/N with I from 0 to N - 1, such as 0/8")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_follow_each_other_cover_the_job_and_differ_by_one_at_most() {
        for (total, count) in [(0, 3), (2, 5), (1000, 7), (u64::MAX, 3)] {
            let mut end = 0;
            for index in 0..count {
                let part = Shard { index, count }.part_of(total);
                assert!(part.start == end && part.end - end - total / u64::from(count) <= 1);
                end = part.end;
            }
            assert_eq!(end, total);
        }
    }
}
