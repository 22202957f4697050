//! The pipelines that plans name. Equal requests share one; wgpu has no dynamic render state.

mod errand;
mod shader;

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

use claykiln_plan::{
    PipelineDescription, PipelineId,
    backend::DeviceError,
    pipeline_sort::{BuildOptions, BuildReport, DynamicState, Job, Order, PipelineKey, schedule},
};
use errand::Errand;
use shader::{Pipeline, Shader};

use super::fault::{captured, unknown};

type Built = Vec<(PipelineKey, Pipeline)>;

/// Pipelines that are being built in the background.
struct Batch {
    keys: HashSet<PipelineKey>,
    errand: Errand<Result<Built, DeviceError>>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    built: HashMap<PipelineKey, Pipeline>,
    named: HashMap<PipelineId, PipelineKey>,
    batches: Vec<Batch>,
    /// Those given to the background that no plan has been told of, or has waited for.
    pending: Vec<PipelineId>,
}

impl Pipelines {
    pub(super) fn compute(
        &self,
        id: PipelineId,
    ) -> Result<(&wgpu::ComputePipeline, &wgpu::BindGroupLayout), DeviceError> {
        match self.get(id) {
            Some(Pipeline::Compute(pipeline, layout)) => Ok((pipeline, layout)),
            _ => Err(unknown(id)),
        }
    }

    pub(super) fn render(
        &self,
        id: PipelineId,
    ) -> Result<(&wgpu::RenderPipeline, &wgpu::BindGroupLayout), DeviceError> {
        match self.get(id) {
            Some(Pipeline::Render(pipeline, layout)) => Ok((pipeline, layout)),
            _ => Err(unknown(id)),
        }
    }

    fn get(&self, id: PipelineId) -> Option<&Pipeline> {
        self.built.get(self.named.get(&id)?)
    }

    /// Builds those of `requests` that are not built yet, on this thread, or waits for them.
    pub(super) fn build<'a>(
        &mut self,
        device: &wgpu::Device,
        requests: impl ExactSizeIterator<Item = &'a PipelineDescription>,
        options: &BuildOptions,
        progress: &dyn Fn(usize, usize),
    ) -> Result<BuildReport, DeviceError> {
        // A browser has no `Instant`, and compiles elsewhere.
        let start = (!cfg!(target_arch = "wasm32")).then(Instant::now);
        let requested = requests.len();
        let mut wanted = self.unbuilt(requests);
        let mut report = BuildReport::counting(requested, &jobs(&wanted));

        self.take_batches(|batch| {
            wanted.iter().any(|request| batch.keys.contains(&key_of(request)))
        })?;
        wanted.retain(|request| !self.built.contains_key(&key_of(request)));
        let mut done = report.created - jobs(&wanted).len();
        build_each(device, &wanted, |key, pipeline| {
            self.built.extend((!options.discard).then_some((key, pipeline)));
            done += 1;
            progress(done, report.created);
        })?;
        report.threads = report.created.min(1);
        report.seconds = start.map_or(0.0, |start| start.elapsed().as_secs_f64());
        Ok(report)
    }

    /// Makes these ids ready, and says how many pipelines that took building or waiting for.
    pub(super) fn create(
        &mut self,
        device: &wgpu::Device,
        wanted: &[(PipelineId, PipelineDescription)],
    ) -> Result<u32, DeviceError> {
        let requests = wanted.iter().map(|(_, request)| request);
        let report = self.build(device, requests, &BuildOptions::default(), &|_, _| ())?;
        self.named.extend(wanted.iter().map(|(id, request)| (*id, key_of(request))));
        self.pending.retain(|pending| wanted.iter().all(|(id, _)| id != pending));
        Ok(report.created as u32)
    }

    /// Hands these to the background.
    pub(super) fn create_later(
        &mut self,
        device: &wgpu::Device,
        wanted: &[(PipelineId, PipelineDescription)],
    ) {
        self.named.extend(wanted.iter().map(|(id, request)| (*id, key_of(request))));
        self.pending.extend(wanted.iter().map(|&(id, _)| id));
        let mut wanted = self.unbuilt(wanted.iter().map(|(_, request)| request));
        wanted.retain(|request| {
            self.batches.iter().all(|batch| !batch.keys.contains(&key_of(request)))
        });
        if wanted.is_empty() {
            return;
        }
        let (keys, device) = (wanted.iter().map(key_of).collect(), device.clone());
        let errand = Errand::start(move || {
            let mut built = Built::new();
            let build =
                || build_each(&device, &wanted, |key, pipeline| built.push((key, pipeline)));
            captured(&device, build).map(|()| built)
        });
        self.batches.push(Batch { keys, errand });
    }

    /// The ids that the background has finished since the last call, or its failure.
    pub(super) fn take_ready(&mut self) -> Result<Vec<PipelineId>, DeviceError> {
        self.take_batches(|batch| batch.errand.is_done())?;
        Ok(self.pending.extract_if(.., |id| self.built.contains_key(&self.named[id])).collect())
    }

    /// Waits for the chosen batches, and keeps their pipelines.
    fn take_batches(
        &mut self,
        is_chosen: impl FnMut(&mut Batch) -> bool,
    ) -> Result<(), DeviceError> {
        for batch in self.batches.extract_if(.., is_chosen) {
            self.built.extend(batch.errand.wait()?);
        }
        Ok(())
    }

    fn unbuilt<'a>(
        &self,
        requests: impl Iterator<Item = &'a PipelineDescription>,
    ) -> Vec<PipelineDescription> {
        requests.filter(|request| !self.built.contains_key(&key_of(request))).cloned().collect()
    }
}

fn key_of(request: &PipelineDescription) -> PipelineKey {
    DynamicState::default().key_of(request)
}

/// With one thread nothing waits for a shader, so its clones follow it and only one is held.
fn jobs(requests: &[PipelineDescription]) -> Vec<Job> {
    schedule(requests.iter().map(key_of), Order::Adjacent)
}

fn build_each(
    device: &wgpu::Device,
    requests: &[PipelineDescription],
    mut take: impl FnMut(PipelineKey, Pipeline),
) -> Result<(), DeviceError> {
    for clones in jobs(requests).chunk_by(|a, b| a.shader == b.shader) {
        let shader = Shader::new(device, &requests[clones[0].request].shader)?;
        for request in clones.iter().map(|job| &requests[job.request]) {
            take(key_of(request), shader.pipeline(device, request.raster));
        }
    }
    Ok(())
}
