//! One of several equal parts of a job.

use std::{ops::Range, str::FromStr};

#[derive(Clone, Copy)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// What tells its own files from those of other shards.
    pub fn in_file_names(shard: Option<Self>) -> String {
        shard.map(|Self { index, count }| format!("-{index}-of-{count}")).unwrap_or_default()
    }

    /// Its part of `total` pictures. They are consecutive, so that few shards load each scene.
    pub fn part_of(self, total: u64) -> Range<u64> {
        let edge = |index: u32| u128::from(total) * u128::from(index) / u128::from(self.count);
        edge(self.index) as u64..edge(self.index + 1) as u64
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/');
        let shard = numbers.and_then(|(index, count)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        });
        let shard = shard.filter(|shard| shard.index < shard.count);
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
