//! The whole job, and the part of it that this run has to do.

use std::{cell::LazyCell, collections::HashSet, ops::Range, path::PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::{
    Arguments,
    inputs::{self, Source},
    shard::Shard,
    stamp::Stamp,
    views::Views,
};
use crate::{picture_files::PictureFiles, sky::Sky};

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub views: Views<'a>,
    pub sky: Sky,
    sources: Vec<Source>,
    settings_stamp: Stamp,
}

/// Some views of one scene.
pub struct Task<'a> {
    pub source: &'a Source,
    /// As runs, so that a job takes memory by its scenes and not by its pictures.
    runs: Vec<Range<u32>>,
}

impl Task<'_> {
    pub fn views(&self) -> impl Iterator<Item = u32> {
        self.runs.iter().cloned().flatten()
    }

    pub fn pictures(&self) -> u64 {
        self.runs.iter().map(|run| run.len() as u64).sum()
    }

    fn add(&mut self, view: u32) {
        match self.runs.last_mut() {
            Some(run) if run.end == view => run.end += 1,
            _ => self.runs.push(view..view + 1),
        }
    }
}

impl<'a> Job<'a> {
    /// It refuses whatever would spoil every picture.
    pub fn new(arguments: &'a Arguments) -> Result<Self> {
        let Arguments { inputs, sampling, views, settings, .. } = arguments;
        Ok(Self {
            arguments,
            // Before the files that it covers are read, so that no edit falls between the two.
            settings_stamp: Stamp::of_settings(settings, sampling),
            views: Views::new(views, settings)?,
            sources: inputs::sources(inputs)?,
            sky: Sky::new(&settings.look)?,
        })
    }

    pub fn files(&self, source: &Source, view: u32) -> PictureFiles {
        self.arguments.layout.files(&source.name, self.views.name(view))
    }

    /// A label beside the task's first picture that this job does not write.
    pub fn stale_label(&self, task: &Task) -> Option<PathBuf> {
        let name = self.views.name(task.views().next()?);
        self.arguments.layout.other_labels(&task.source.name, name).find(|path| path.exists())
    }

    pub fn scene_stamp(&self, source: &Source) -> Stamp {
        self.settings_stamp.with_scene(&source.path, &self.arguments.settings.reading.for_import())
    }

    /// The shard's pictures that are not among the `finished`, and how many are.
    pub fn remaining(&self, finished: &HashSet<Stamp>) -> (Vec<Task<'_>>, u64) {
        let count = self.views.count();
        let shard = self.arguments.shard.unwrap_or(Shard::WHOLE);
        let Range { start, end } = shard.part_of(self.sources.len() as u64 * count);
        let task = |(index, source)| {
            let first = index as u64 * count;
            let [start, end] = [start, end].map(|at| at.saturating_sub(first).min(count) as u32);
            self.task(source, start..end, finished)
        };
        let tasks = self.sources.par_iter().enumerate().map(task);
        let tasks: Vec<_> = tasks.filter(|task| !task.runs.is_empty()).collect();
        let skipped = end - start - tasks.iter().map(Task::pictures).sum::<u64>();
        (tasks, skipped)
    }

    fn task<'s>(
        &self,
        source: &'s Source,
        views: Range<u32>,
        finished: &HashSet<Stamp>,
    ) -> Task<'s> {
        // It reads the scene's file, which only a scene with pictures is worth.
        let scene = LazyCell::new(|| self.scene_stamp(source));
        let is_finished = |view| {
            let files = self.files(source, view);
            files.color.exists()
                && finished.contains(&scene.with_picture(&self.views.describe(view), &files))
        };
        let mut task = Task { source, runs: Vec::new() };
        let to_do = views.filter(|&view| finished.is_empty() || !is_finished(view));
        to_do.for_each(|view| task.add(view));
        task
    }
}
