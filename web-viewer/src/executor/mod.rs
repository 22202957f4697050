//! The [`Backend`]: each plan becomes one submission, and waits in a queue to be collected.

mod adapter;
mod bindings;
mod convert;
mod fault;
mod passes;
mod pipelines;
mod progress;
mod readback;
mod resources;
mod target;
#[cfg(test)]
mod tests;
mod timer;

use std::collections::VecDeque;

use bindings::Bindings;
use claykiln_plan::{
    FramePlan, PipelineDescription,
    backend::{Backend, DeviceError, DeviceInfo, DeviceRanking, FrameResults, rank_devices},
    pipeline_sort::{BuildOptions, BuildReport},
};
use fault::Fault;
use passes::Recorder;
use pipelines::Pipelines;
use progress::Progress;
use readback::{Staged, Staging};
use resources::Resources;
#[cfg(not(target_arch = "wasm32"))]
use std::time::Duration;
use target::Target;
use timer::Timer;

pub use adapter::devices;

/// Carries out plans on one wgpu device.
pub struct WgpuBackend {
    info: DeviceInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    fault: Fault,
    pipelines: Pipelines,
    resources: Resources,
    bindings: Bindings,
    staging: Staging,
    timer: Option<Timer>,
    target: Target,
    /// Whether the device is the backend's own, with its callbacks.
    owns_device: bool,
    /// Submitted and not yet collected, oldest first.
    frames: VecDeque<Frame>,
}

struct Frame {
    /// All but the readbacks and the passes' times.
    results: FrameResults,
    readbacks: Vec<Staged>,
    timestamps: Option<Staged>,
    progress: Progress,
}

impl WgpuBackend {
    /// Opens the device of [`devices`] that has this index or this text in its name; with `None`,
    /// the best one. A browser without WebGPU gives [`DeviceError::NoDriver`].
    pub async fn open(wanted: Option<&str>) -> Result<Self, DeviceError> {
        Self::open_with(&|devices| rank_devices(devices, wanted)).await
    }

    /// The same, by any `ranking`.
    pub async fn open_with(ranking: DeviceRanking<'_>) -> Result<Self, DeviceError> {
        let (info, device, queue) = adapter::open(ranking).await?;
        let fault = Fault::watch(&device);
        let backend = Self::on(info, device, queue, Some(fault));
        backend.fault.check().map(|()| backend)
    }

    /// Draws on a device that another program owns, and leaves its callbacks as they are.
    pub fn hosted(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, DeviceError> {
        let info = adapter::describe_device(device)?;
        fault::captured(device, || Ok(Self::on(info, device.clone(), queue.clone(), None)))
    }

    /// Has the next plan, if it presents, do so in `texture`.
    pub fn lend(&mut self, texture: wgpu::Texture) -> Result<(), DeviceError> {
        if self.owns_device {
            return Err(DeviceError::Unsupported("the texture is of another device".into()));
        }
        self.target.lend(texture)
    }

    fn on(
        info: DeviceInfo,
        device: wgpu::Device,
        queue: wgpu::Queue,
        watched: Option<Fault>,
    ) -> Self {
        Self {
            owns_device: watched.is_some(),
            fault: watched.unwrap_or_default(),
            target: Target::default(),
            pipelines: Pipelines::default(),
            resources: Resources::default(),
            bindings: Bindings::new(&device),
            staging: Staging::new(&device),
            timer: Timer::new(&device),
            frames: VecDeque::new(),
            info,
            device,
            queue,
        }
    }

    /// Runs `step` unless the device has failed. If either fails, so does every later call.
    fn guard<T>(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        self.fault.check()?;
        let outcome = if self.owns_device {
            step(self)
        } else {
            fault::captured(&self.device.clone(), || step(self))
        };
        let value = outcome.map_err(|error| self.fault.record(error))?;
        self.fault.check().map(|()| value)
    }

    fn start(&mut self, plan: &FramePlan) -> Result<(), DeviceError> {
        if !plan.table_writes.is_empty() {
            return Err(DeviceError::Unsupported("the plan writes to a texture table".into()));
        }
        let mut results = FrameResults { number: plan.number, ..Default::default() };
        results.pipelines_ready = self.pipelines.take_ready()?;
        results.pipelines_created = self.pipelines.create(&self.device, &plan.pipelines)?;
        self.pipelines.create_later(&self.device, &plan.later_pipelines);
        self.resources.create(&self.device, &self.info.limits, plan)?;
        results.uploaded_bytes = self.resources.upload(&self.queue, plan)?;
        self.bindings.write_constants(&self.queue, &self.info.limits, plan)?;

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let timestamps = self.record_passes(&mut encoder, plan, &mut results)?;
        if let Some(picture) = plan.present {
            self.target.record(&self.device, &mut encoder, self.resources.image(picture)?);
        }
        let copy = |&readback| self.staging.copy(&mut encoder, readback, &self.resources);
        let readbacks: Vec<_> = plan.readbacks.iter().map(copy).collect::<Result<_, _>>()?;
        let commands = encoder.finish();
        self.fault.check()?;
        self.queue.submit([commands]);
        let to_map = readbacks.iter().chain(&timestamps).map(|staged| &staged.buffer);
        let progress = Progress::new(&self.queue, to_map);

        self.staging.free_spare();
        self.bindings.forget(&plan.retired);
        plan.retired.iter().try_for_each(|&resource| self.resources.destroy(resource))?;
        results.gpu_memory_bytes =
            self.resources.held_bytes() + self.bindings.held_bytes() + self.staging.held_bytes();
        self.frames.push_back(Frame { results, readbacks, timestamps, progress });
        Ok(())
    }

    /// Returns the buffer that will hold the timestamps, if the device has them.
    fn record_passes(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &FramePlan,
        results: &mut FrameResults,
    ) -> Result<Option<Staged>, DeviceError> {
        let passes = plan.passes.len();
        let timed = plan.timed && passes <= Timer::MAX_PASSES;
        let timer = self.timer.as_ref().filter(|_| passes > 0);
        let Self { pipelines, resources, bindings, .. } = self;
        let mut recorder = Recorder { plan, pipelines, resources, bindings, results };
        for (index, pass) in plan.passes.iter().enumerate() {
            let stamps = timer.and_then(|timer| match timed {
                true => Some(timer.stamps(index)),
                false => timer.stamps_of_all(index, passes),
            });
            recorder.record(encoder, pass, stamps)?;
        }
        Ok(timer.map(|timer| {
            results
                .pass_ms
                .extend(plan.passes.iter().filter(|_| timed).map(|pass| (pass.name, 0.0)));
            let resolved = timer.resolve(encoder, results.pass_ms.len().max(1));
            self.staging.copy_buffer(encoder, resolved.buffer(), 0, resolved.size())
        }))
    }

    fn read(&mut self, frame: Frame, results: &mut FrameResults) -> Result<(), DeviceError> {
        let readbacks = std::mem::take(&mut results.readbacks);
        *results = FrameResults { readbacks, ..frame.results };
        results.readbacks.resize_with(frame.readbacks.len(), Vec::new);
        for (staged, bytes) in frame.readbacks.into_iter().zip(&mut results.readbacks) {
            staged.read(bytes)?;
            self.staging.give_back(staged);
        }
        if let Some(staged) = frame.timestamps {
            let mut bytes = Vec::new();
            staged.read(&mut bytes)?;
            self.staging.give_back(staged);
            let times = || Timer::milliseconds(&bytes, self.queue.get_timestamp_period());
            results.pass_ms.iter_mut().zip(times()).for_each(|((_, ms), time)| *ms = time);
            results.gpu_ms = Some(times().sum());
        }
        Ok(())
    }

    /// Blocks until at most `unfinished` plans are.
    #[cfg(not(target_arch = "wasm32"))]
    fn block_until(&mut self, unfinished: usize) -> Result<(), DeviceError> {
        /// A poll waits for the newest plan, so this is how late an older one may be noticed.
        const PATIENCE: Duration = Duration::from_micros(500);
        for frame in self.frames.iter_mut().rev().skip(unfinished).rev() {
            while !frame.progress.is_done()? {
                progress::poll(&self.device, PATIENCE)?;
                self.fault.check()?;
            }
        }
        Ok(())
    }
}

impl Backend for WgpuBackend {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn build_ahead(
        &mut self,
        requests: &[PipelineDescription],
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, DeviceError> {
        self.guard(|backend| {
            backend.pipelines.build(&backend.device, requests.iter(), options, progress)
        })
    }

    fn submit(&mut self, plan: &FramePlan) -> Result<(), DeviceError> {
        self.guard(|backend| {
            #[cfg(not(target_arch = "wasm32"))]
            backend.block_until(claykiln_plan::backend::FRAMES_IN_FLIGHT - 1)?;
            backend.start(plan)
        })
    }

    fn collect(&mut self, results: &mut FrameResults) -> Result<bool, DeviceError> {
        self.guard(|backend| {
            #[cfg(not(target_arch = "wasm32"))]
            progress::poll(&backend.device, Duration::ZERO)?;
            let oldest = backend.frames.front_mut();
            let is_done = oldest.map_or(Ok(false), |frame| frame.progress.is_done())?;
            match backend.frames.pop_front_if(|_| is_done) {
                Some(frame) => backend.read(frame, results).map(|()| true),
                None => Ok(false),
            }
        })
    }

    async fn finish_all_but(&mut self, newest: usize) -> Result<(), DeviceError> {
        #[cfg(not(target_arch = "wasm32"))]
        self.guard(|backend| backend.block_until(newest))?;
        for frame in self.frames.iter_mut().rev().skip(newest).rev() {
            self.fault.check()?;
            frame.progress.done().await.map_err(|error| self.fault.record(error))?;
        }
        self.fault.check()
    }
}

/// A browser would otherwise keep the device's memory until it next collects garbage.
#[cfg(target_arch = "wasm32")]
impl Drop for WgpuBackend {
    fn drop(&mut self) {
        if self.owns_device {
            self.device.destroy();
        }
    }
}
