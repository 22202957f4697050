//! Builds a list of pipelines on several threads, holding each shader only while it is needed.

use std::{
    panic,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use claykiln_plan::{ShaderCode, pipeline_sort::CacheState, store::Store};

use super::{
    bundles::Bundles,
    layout::Layouts,
    pipeline::{Key, Pipeline},
    shader::Shader,
    stored::Arena,
};
use crate::{
    device::{Device, lock},
    error::Result,
    table::TableLayout,
};

/// Where a pipeline is, once it has been built.
pub(super) type Cell = OnceLock<Result<Pipeline>>;

/// One pipeline to build.
pub(super) struct Task {
    pub(super) code: Arc<ShaderCode>,
    /// Counts the different shaders of a list from zero.
    pub(super) shader: usize,
    pub(super) key: Key,
    /// With none, the pipeline is dropped once it is built.
    pub(super) cell: Option<Arc<Cell>>,
}

/// What all threads that build pipelines share.
pub(super) struct Builder {
    device: Arc<Device>,
    layouts: Layouts,
    arena: Option<Arena>,
    /// Held while a pipeline is made from cached code. That takes microseconds, nearly all under
    /// locks of the driver's: one of NVIDIA's is fifteen times slower on 16 threads than on one.
    warm_turn: Mutex<()>,
    is_stopped: AtomicBool,
}

/// A shader, from the first of its tasks to the last.
#[derive(Default)]
struct Held {
    shader: Option<Arc<Shader>>,
    tasks_left: usize,
}

impl Builder {
    pub(super) fn new(
        device: &Arc<Device>,
        table: Option<Arc<TableLayout>>,
        store: Option<Arc<dyn Store>>,
    ) -> Self {
        Self {
            device: device.clone(),
            layouts: Layouts::new(table),
            arena: store.map(|store| Arena::new(store, &device.adapter)),
            warm_turn: Mutex::default(),
            is_stopped: false.into(),
        }
    }

    /// Makes every run, now or later, start no further task.
    pub(super) fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    /// Starts `tasks` in order, on this many threads with the caller's. A failure ends them.
    pub(super) fn run(
        &self,
        tasks: &[Task],
        threads: usize,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<CacheState> {
        let shaders = tasks.iter().map(|task| task.shader + 1).max().unwrap_or(0);
        let held = Vec::from_iter((0..shaders).map(|_| Mutex::<Held>::default()));
        tasks.iter().for_each(|task| lock(&held[task.shader]).tasks_left += 1);

        let bundles = self.arena.as_ref().map(|arena| Bundles::new(&self.device, arena));
        let bundles = bundles.as_ref();
        let (next, done) = (AtomicUsize::new(0), Mutex::new(0));
        let work = || -> Result<CacheState> {
            let mut worst = if self.arena.is_some() { CacheState::Warm } else { CacheState::Cold };
            while !self.is_stopped.load(Relaxed)
                && let Some(task) = tasks.get(next.fetch_add(1, Relaxed))
            {
                let held = &held[task.shader];
                self.carry_out(task, held, bundles)
                    .inspect_err(|_| next.store(tasks.len(), Relaxed))?;
                worst = worst.max(self.release(held, bundles));
                // Under the lock, so that the counts arrive in order.
                let mut done = lock(&done);
                *done += 1;
                progress(*done, tasks.len());
            }
            Ok(worst)
        };
        thread::scope(|scope| {
            // If the system has no more threads, those that there are do the work.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..threads).map_while(spawn).collect();
            helpers.into_iter().fold(work(), |worst, helper| {
                let other = helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
                Ok(worst?.max(other?))
            })
        })
    }

    fn carry_out(&self, task: &Task, held: &Mutex<Held>, bundles: Option<&Bundles>) -> Result<()> {
        let shader = || self.shader(task, held, bundles);
        let Some(cell) = &task.cell else { return self.make(&*shader()?, task.key, drop) };
        let built = cell.get_or_init(|| self.make(&*shader()?, task.key, std::convert::identity));
        built.as_ref().map(drop).map_err(Clone::clone)
    }

    /// Gives the pipeline to `then`, within its turn if it takes one: destroying contends too.
    fn make<T>(&self, shader: &Shader, key: Key, then: fn(Pipeline) -> T) -> Result<T> {
        if let Some(bundle) = shader.bundle_of(key) {
            let _turn = lock(&self.warm_turn);
            if let Some(pipeline) = shader.cached(&self.device, key, bundle)? {
                return Ok(then(pipeline));
            }
        }
        shader.compile(&self.device, key).map(then)
    }

    /// The first task to ask loads the shader, while any other waits.
    fn shader(
        &self,
        task: &Task,
        held: &Mutex<Held>,
        bundles: Option<&Bundles>,
    ) -> Result<Arc<Shader>> {
        let mut held = lock(held);
        if let Some(shader) = &held.shader {
            return Ok(shader.clone());
        }
        let layout = self.layouts.get(&self.device, &task.code, task.key.baked.raster.is_some())?;
        let shader = Shader::load(&self.device, &task.code, layout, bundles)?;
        Ok(held.shader.insert(Arc::new(shader)).clone())
    }

    /// Ends one task of a shader. The last stores and drops it, and says what the shelf had.
    fn release(&self, held: &Mutex<Held>, bundles: Option<&Bundles>) -> CacheState {
        let mut held = lock(held);
        held.tasks_left -= 1;
        let is_last = held.tasks_left == 0;
        match (held.shader.take_if(|_| is_last).and_then(Arc::into_inner), bundles) {
            (Some(shader), Some(bundles)) => shader.store(&self.device, bundles),
            _ => CacheState::Warm,
        }
    }
}
