//! The whole job, and the part of it that this run has to do.

use std::{
    cell::LazyCell,
    collections::{BTreeSet, HashSet},
    ops::Range,
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{
    BatchOptions, Cameras, inputs::Source, shard::Shard, stamp::Stamp, views::Views,
    written::Written,
};
use crate::{
    files::picture::PictureFiles,
    import::ImportOptions,
    load::{LoadOptions, LoadedScene, sky::PreparedSky},
    progress::Progress,
};

pub struct Job<'a> {
    pub options: &'a BatchOptions,
    /// The options' own, with all that its views imply.
    pub load: LoadOptions,
    pub views: Views<'a>,
    pub sky: PreparedSky,
    pub sources: Vec<Source>,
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
    /// It refuses whatever would spoil every picture. It has no sources yet.
    pub fn new(options: &'a BatchOptions) -> Result<Self> {
        let mut load = options.load.clone();
        load.time_s = load.time_s.or(options.frames.map(|_| 0.0));
        if !matches!(options.cameras, Cameras::One) {
            load.camera = Some("fit".into());
        }
        load.view.validate()?;
        Ok(Self {
            options,
            load,
            // Before the files that it covers are read, so that no edit falls between the two.
            settings_stamp: Stamp::of_settings(options),
            views: Views::new(options)?,
            sources: Vec::new(),
            sky: PreparedSky::new(&options.load.sky)?,
        })
    }

    pub fn files(&self, source: &Source, view: u32) -> PictureFiles {
        self.options.files(&source.name, self.views.name(view))
    }

    /// All that shards have to agree on.
    pub fn stamp(&self) -> Stamp {
        let options = Stamp::of_options(self.options);
        let files = self.options.files("scene".as_ref(), None);
        let start = Stamp::of((options, Vec::from_iter(files.paths().map(|it| it.file_name()))));
        let views = (0..self.views.count() as u32).map(|view| self.views.describe(view));
        let names = self.sources.iter().map(|source| source.name.to_string_lossy().into());
        views.chain(names).fold(start, |stamp, text| Stamp::of((stamp, text)))
    }

    /// The scene's files from earlier runs that this job does not write, such as the later views of a longer
    /// turntable.
    pub fn stale_files(&self, source: &Source, written: &Written) -> BTreeSet<PathBuf> {
        let layout = self.options;
        let views = layout.out.join(&source.name).read_dir().into_iter().flatten().flatten();
        let files = views.map(|entry| entry.path()).chain(layout.possible_files(&source.name));
        let mut stale: BTreeSet<_> =
            files.filter(|path| written.has(path) && path.exists()).collect();
        for view in
            (0..self.views.count() as u32).take(if stale.is_empty() { 0 } else { usize::MAX })
        {
            self.files(source, view).paths().for_each(|own| _ = stale.remove(own));
        }
        stale
    }

    /// Each source, with the shard's views of it.
    pub fn parts(&self) -> impl IndexedParallelIterator<Item = (&Source, Range<u32>)> {
        let (count, shard) = (self.views.count(), self.options.shard.unwrap_or(Shard::WHOLE));
        let Range { start, end } = shard.part_of(self.sources.len() as u64 * count);
        self.sources.par_iter().enumerate().map(move |(index, source)| {
            let [start, end] =
                [start, end].map(|at| at.saturating_sub(index as u64 * count).min(count) as u32);
            (source, start..end)
        })
    }

    /// Opens a scene, with one of `shares` equal parts of the memory that files may take.
    pub fn load(&self, source: &Source, shares: u64, progress: &Progress) -> Result<LoadedScene> {
        if source.path.is_dir() {
            source.path.read_dir().context("cannot read the folder")?;
        }
        // A pipe would hold up the whole run.
        ensure!(source.is_there() || !source.path.exists(), "it is not a regular file");
        let mut load = self.load.clone();
        // A limit that was chosen is for each file.
        if load.import.max_decoded_bytes == ImportOptions::default().max_decoded_bytes {
            load.import.max_decoded_bytes /= shares;
        }
        LoadedScene::under(
            &self.sky,
            &source.path,
            &load,
            &|scene, clip| self.views.framed_times_s(scene, clip),
            progress,
        )
    }

    pub fn scene_stamp(&self, source: &Source) -> Stamp {
        self.settings_stamp.with_scene(&source.path, &self.load.import)
    }

    /// The shard's pictures that are not among the `finished`, and how many are.
    pub fn remaining(&self, finished: &HashSet<Stamp>) -> (Vec<Task<'_>>, u64) {
        let tasks = self.parts().map(|(source, views)| self.task(source, views, finished));
        let tasks: Vec<_> = tasks.filter(|task| !task.runs.is_empty()).collect();
        let own: u64 = self.parts().map(|(_, views)| views.len() as u64).sum();
        let skipped = own - tasks.iter().map(Task::pictures).sum::<u64>();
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
