//! The production line: some threads load scenes, one draws, and the rest encode and write.
//!
//! The queues between them are bounded, so the slowest stage sets the pace and memory stays level. A
//! stage that stops drops its end of a queue, which stops its neighbours. An error that spoils one
//! scene or picture goes to the tally; one that is returned ends the run.

use std::{
    fs,
    num::NonZeroUsize,
    panic::resume_unwind,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, SyncSender},
    },
    thread::{self, ScopedJoinHandle},
};

use anyhow::{Context, Result};
use rayon::{ThreadPoolBuilder, prelude::*};

use super::{
    job::{Job, Task},
    stamp::Stamp,
    tally::Tally,
    trial::Mark,
    views::CameraPath,
    written::Written,
};
use crate::{
    DeviceError, DeviceInfo, Picture, Renderer,
    files::{
        metadata::NodeNames,
        output::{self, cannot_write},
    },
    import::ImportError,
    load::{LoadedScene, SHOWS_NOTHING},
    progress::Progress,
    view::View,
};

/// Each holds a scene. One large file keeps every core busy, and a small one few.
const MAX_LOADERS: usize = 4;
const CORES_A_LOADER: usize = 2;
/// One thread that draws keeps no more than this busy.
const MAX_WRITERS: usize = 32;
/// What they hold between them, unless one picture is larger. A pixel takes 8 to 100 bytes.
const MAX_PIXELS_IN_WRITING: usize = 1 << 25;
/// Enough that drawing need not wait for a writer to wake.
const WAITING_PICTURES: usize = 2;

struct Ready<'a> {
    task: &'a Task<'a>,
    loaded: LoadedScene,
    path: CameraPath,
    names: Arc<NodeNames>,
    stamp: Stamp,
    mark: Mark,
}

struct Drawn<'a> {
    task: &'a Task<'a>,
    index: u32,
    view: View,
    picture: Picture,
    names: Arc<NodeNames>,
    /// The scene's.
    stamp: Stamp,
}

struct Line<'a> {
    job: &'a Job<'a>,
    tally: &'a Tally<'a>,
    device: DeviceInfo,
    needs_meshlets: bool,
    written: &'a Written,
    /// How many scenes may be in memory at once.
    shares: u64,
    too_large: Mutex<Vec<&'a Task<'a>>>,
}

/// The scenes in memory share what files may take of it. Those that need more are drawn last, one at a time.
pub fn run(
    job: &Job,
    tasks: &[&Task],
    renderer: &mut Renderer,
    tally: &Tally,
    written: &Written,
) -> Result<()> {
    let (device, needs_meshlets) = (renderer.device().clone(), renderer.tier().is_some());
    let loaders = (cores() / CORES_A_LOADER).clamp(1, MAX_LOADERS);
    let (shares, too_large) = (loaders as u64 + 1, Mutex::default());
    let mut line = Line { job, tally, written, device, needs_meshlets, shares, too_large };
    run_on(&line, tasks, loaders, renderer)?;
    line.shares = 1;
    let too_large =
        std::mem::take(line.too_large.get_mut().unwrap_or_else(PoisonError::into_inner));
    too_large.into_iter().try_for_each(|task| run_on(&line, &[task], 1, renderer))
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

fn run_on<'a>(
    line: &Line<'a>,
    tasks: &[&'a Task<'a>],
    loaders: usize,
    renderer: &mut Renderer,
) -> Result<()> {
    let (job, cores) = (line.job, cores());
    let room = MAX_PIXELS_IN_WRITING / job.views.max_pixels() as usize;
    // Their own pool: waiting for pictures in the shared one would starve the importer.
    let writers = ThreadPoolBuilder::new().num_threads(cores.min(room).clamp(1, MAX_WRITERS));
    let writers = writers.build().context("cannot start threads")?;

    let taken = AtomicUsize::new(0);
    let next_task = || tasks.get(taken.fetch_add(1, Relaxed)).copied();
    thread::scope(|scope| {
        let (to_drawing, scenes) = mpsc::sync_channel(0);
        let (to_writing, pictures) = mpsc::sync_channel(WAITING_PICTURES);
        let loaders = std::iter::repeat_n(to_drawing, loaders);
        let load =
            |queue| scope.spawn(move || line.load_all(std::iter::from_fn(next_task), &queue));
        let mut stages = Vec::from_iter(loaders.map(load));
        stages.push(scope.spawn(move || {
            writers.install(|| pictures.into_iter().par_bridge().try_for_each(|it| line.write(it)))
        }));
        line.draw_all(renderer, scenes, to_writing)?;
        stages.into_iter().try_for_each(outcome)
    })
}

fn needs_more_memory(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(ImportError::Read { cause, .. }) => cause.kind() == std::io::ErrorKind::FileTooLarge,
        error => matches!(error, Some(ImportError::TooLarge { .. })),
    }
}

fn outcome(stage: ScopedJoinHandle<Result<()>>) -> Result<()> {
    stage.join().unwrap_or_else(|panic| resume_unwind(panic))
}

impl<'a> Line<'a> {
    fn load_all(
        &self,
        tasks: impl Iterator<Item = &'a Task<'a>>,
        queue: &SyncSender<Ready<'a>>,
    ) -> Result<()> {
        for task in tasks {
            let mark = Mark::new(&self.tally.report.unfinished, task.source)?;
            let (loaded, warnings) =
                Progress::gathering(|progress| self.load(task, mark, progress));
            if self.shares > 1 && loaded.as_ref().is_err_and(needs_more_memory) {
                self.too_large.lock().unwrap_or_else(PoisonError::into_inner).push(task);
                continue;
            }
            warnings.iter().try_for_each(|it| self.tally.warn(&task.source.path, it))?;
            match loaded.map(|loaded| queue.send(loaded).is_ok()) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => self.tally.failed(task, None, &error)?,
            }
        }
        Ok(())
    }

    fn load(&self, task: &'a Task<'a>, mark: Mark, progress: &Progress) -> Result<Ready<'a>> {
        let (job, source) = (self.job, task.source);
        // First, so that an edit during the reading has the next run draw again.
        let stamp = job.scene_stamp(source);
        let loaded = job.load(source, self.shares, progress)?;
        let path = job.views.path(&loaded, progress)?;
        if self.needs_meshlets {
            loaded.prepare(&job.options.renderer, progress);
        }
        if let Some(folder) = job.files(source, 0).color.parent() {
            fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
        }
        let names = job.files(source, 0).names_in(&loaded.scene);
        Ok(Ready { task, loaded, path, names: names.into(), stamp, mark })
    }

    fn draw_all(
        &self,
        renderer: &mut Renderer,
        scenes: Receiver<Ready<'a>>,
        queue: SyncSender<Drawn<'a>>,
    ) -> Result<()> {
        for Ready { task, loaded, path, names, stamp, mark: _mark } in scenes {
            // Apart from the views, so that a scene that does not fit is tried only once.
            if let Err(error) = renderer.load(&loaded.scene, &loaded.view, |_| {}) {
                self.drawing_failed(task, None, error.into())?;
                continue;
            }
            let mut refused = Vec::new();
            let views =
                task.views().filter_map(|index| match self.job.views.view(&loaded, &path, index) {
                    Ok(view) => Some(((index, view.resolved(&loaded.scene)), view)),
                    Err(error) => {
                        refused.push((index, error));
                        None
                    }
                });
            for ((index, view), picture) in renderer.render_each(&loaded.scene, views) {
                match picture.map(|picture| Drawn {
                    task,
                    index,
                    view,
                    picture,
                    names: names.clone(),
                    stamp,
                }) {
                    Ok(drawn) => {
                        if queue.send(drawn).is_err() {
                            return Ok(());
                        }
                    }
                    Err(error) => self.drawing_failed(task, Some(index), error.into())?,
                }
            }
            refused
                .into_iter()
                .try_for_each(|(index, error)| self.tally.failed(task, Some(index), &error))?;
        }
        Ok(())
    }

    /// A lost device draws nothing more.
    fn drawing_failed(&self, task: &Task, view: Option<u32>, error: anyhow::Error) -> Result<()> {
        self.tally.failed(task, view, &error)?;
        match error.downcast_ref() {
            Some(crate::Error::Device(DeviceError::Lost(_))) => Err(error),
            _ => Ok(()),
        }
    }

    /// A disk that takes no file ends the run. A name that it does not take spoils only that picture.
    fn write(&self, drawn: Drawn) -> Result<()> {
        let Drawn { task, index, view, picture, names, stamp } = drawn;
        let files = self.job.files(task.source, index);
        if let Err(error) = self.written.check(files.paths()) {
            return self.tally.failed(task, Some(index), &error);
        }
        if picture.shows_nothing() {
            self.tally.alert(&task.source.path, Some(index), SHOWS_NOTHING)?;
        }
        self.written.add(files.paths())?;
        let mut staged = Vec::new();
        for (path, bytes) in files.encode(&picture, &view, &names)? {
            let file = output::temporary(&self.tally.report.unfinished, &bytes);
            staged.push((path, file.with_context(|| cannot_write(path))?.into_temp_path()));
        }
        for (path, file) in staged {
            let moved = file.persist(path).map_err(std::io::Error::from);
            if let Err(error) = moved.with_context(|| cannot_write(path)) {
                return self.tally.failed(task, Some(index), &error);
            }
        }
        let stamp = stamp.with_picture(&self.job.views.describe(index), &files);
        self.tally.drawn(task, index, &files, &self.device, stamp)
    }
}
