//! The pipelines that plans name, and which of them are still to be built. `docs/internals/pipelines.md`
//! gives the design.
//!
//! Each different pipeline has one [`Cell`], which the first thread to reach it fills while any
//! other waits. So a plan that cannot wait for the background builds what that has not started, and
//! nothing is built twice.

mod background;
mod builder;
mod bundles;
mod layout;
mod pipeline;
mod shader;
mod stored;
#[cfg(test)]
mod tests;

use std::{
    collections::{HashMap, HashSet},
    num::NonZeroUsize,
    sync::Arc,
    time::Instant,
};

use background::Background;
use builder::{Builder, Cell, Task};
use claykiln_plan::{
    PipelineDescription, PipelineId, RasterState,
    pipeline_sort::{BuildOptions, BuildReport, DynamicState, schedule},
    store::Store,
};
use pipeline::Key;

use crate::{device::Device, error::Result, resources::Registry, table::TableLayout};

pub(crate) use layout::{Layout, MAX_SLOTS};
pub(crate) use pipeline::Pipeline;

/// What an id stands for. Ids that differ only in dynamic state share a pipeline.
struct Named {
    cell: Arc<Cell>,
    raster: Option<RasterState>,
}

pub(crate) struct Pipelines {
    /// Started when a plan first needs it.
    background: Option<Background>,
    builder: Arc<Builder>,
    dynamic: DynamicState,
    cells: HashMap<Key, Arc<Cell>>,
    named: Registry<Named>,
    /// Those given to the background that no plan has been told of, or has waited for.
    pending: Vec<PipelineId>,
}

impl Pipelines {
    pub(crate) fn new(
        device: &Arc<Device>,
        table: Option<Arc<TableLayout>>,
        store: Option<Arc<dyn Store>>,
    ) -> Self {
        Self {
            background: None,
            builder: Arc::new(Builder::new(device, table, store)),
            dynamic: device.adapter.features.dynamic_state,
            cells: HashMap::new(),
            named: Registry::new("pipeline"),
            pending: Vec::new(),
        }
    }

    pub(crate) fn compute(&self, id: PipelineId) -> Result<&Pipeline> {
        match self.get(id)? {
            (pipeline, None) => Ok(pipeline),
            _ => Err(self.named.fault(id.0, "does not compute")),
        }
    }

    /// A pipeline, and the whole render state that `id` asks of it.
    pub(crate) fn render(&self, id: PipelineId) -> Result<(&Pipeline, RasterState)> {
        let (pipeline, raster) = self.get(id)?;
        Ok((pipeline, raster.ok_or_else(|| self.named.fault(id.0, "does not draw"))?))
    }

    fn get(&self, id: PipelineId) -> Result<(&Pipeline, Option<RasterState>)> {
        let Named { cell, raster } = self.named.get(id.0)?;
        let built = cell.get().ok_or_else(|| self.named.fault(id.0, "is not ready"))?;
        Ok((built.as_ref().map_err(Clone::clone)?, *raster))
    }

    /// Builds those of `requests` that are not built yet.
    pub(crate) fn build<'a>(
        &mut self,
        requests: impl IntoIterator<Item = &'a PipelineDescription>,
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport> {
        let start = Instant::now();
        let (tasks, mut report) = self.tasks(requests, options);
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
        report.threads = threads.map_or(1, NonZeroUsize::get).min(tasks.len());
        report.cache = self.builder.run(&tasks, report.threads, progress)?;
        report.seconds = start.elapsed().as_secs_f64();
        Ok(report)
    }

    /// Makes these ids ready, and says how many pipelines that took building or waiting for.
    pub(crate) fn create(&mut self, wanted: &[(PipelineId, PipelineDescription)]) -> Result<u32> {
        if wanted.is_empty() {
            return Ok(0);
        }
        let requests = wanted.iter().map(|(_, request)| request);
        let report = self.build(requests, &BuildOptions::default(), &|_, _| ())?;
        self.name(wanted);
        let ready: HashSet<_> = wanted.iter().map(|(id, _)| id).collect();
        self.pending.retain(|id| !ready.contains(id));
        Ok(report.created as u32)
    }

    /// Hands these to the background.
    pub(crate) fn create_later(
        &mut self,
        wanted: &[(PipelineId, PipelineDescription)],
    ) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let (tasks, _) =
            self.tasks(wanted.iter().map(|(_, request)| request), &BuildOptions::default());
        self.name(wanted);
        self.pending.extend(wanted.iter().map(|&(id, _)| id));
        let background = match self.background.take() {
            Some(running) => running,
            None => Background::start(self.builder.clone())?,
        };
        self.background.insert(background).send(tasks);
        Ok(())
    }

    /// The ids that the background has finished since the last call, or its failure.
    pub(crate) fn take_ready(&mut self) -> Result<Vec<PipelineId>> {
        let is_built =
            |id: &mut PipelineId| self.named.get(id.0).is_ok_and(|it| it.cell.get().is_some());
        let ready: Vec<_> = self.pending.extract_if(.., is_built).collect();
        ready.iter().try_for_each(|&id| self.get(id).map(drop))?;
        Ok(ready)
    }

    fn name(&mut self, wanted: &[(PipelineId, PipelineDescription)]) {
        for (id, request) in wanted {
            let cell = self.cell(self.key_of(request));
            *self.named.entry(id.0) = Some(Named { cell, raster: request.raster });
        }
    }

    fn cell(&mut self, key: Key) -> Arc<Cell> {
        self.cells.entry(key).or_default().clone()
    }

    /// The pipeline with all the dynamic state that the device has, unless one with none was built
    /// ahead for this very request.
    fn key_of(&self, request: &PipelineDescription) -> Key {
        let fixed = Key::new(request, DynamicState::default());
        if self.cells.contains_key(&fixed) { fixed } else { Key::new(request, self.dynamic) }
    }

    /// What is left to build of `requests`, in order, and its counts.
    fn tasks<'a>(
        &mut self,
        requests: impl IntoIterator<Item = &'a PipelineDescription>,
        options: &BuildOptions,
    ) -> (Vec<Task>, BuildReport) {
        let keyed = requests.into_iter().map(|request| match options.static_state {
            true => (request, Key::new(request, DynamicState::default())),
            false => (request, self.key_of(request)),
        });
        let mut wanted: Vec<_> = keyed.collect();
        let requested = wanted.len();
        wanted.retain(|(_, key)| {
            !self.cells.get(key).is_some_and(|cell| matches!(cell.get(), Some(Ok(_))))
        });

        let jobs = schedule(wanted.iter().map(|(_, key)| key.baked), options.order);
        let tasks = jobs.iter().map(|job| {
            let (request, key) = wanted[job.request];
            let cell = (!options.discard).then(|| self.cell(key));
            Task { code: request.shader.clone(), shader: job.shader, key, cell }
        });
        (tasks.collect(), BuildReport::counting(requested, &jobs))
    }
}
