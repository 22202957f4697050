//! The life of a plan: it waits for a free frame, is recorded and submitted, and leaves results.
//!
//! One timeline semaphore counts finished plans. Plan `n` uses frame `n % FRAMES_IN_FLIGHT`.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use arrayvec::ArrayVec;
use ash::vk;
use claykiln_plan::{
    FramePlan, PipelineDescription,
    backend::{
        Backend, DeviceError, DeviceInfo, DeviceRanking, FRAMES_IN_FLIGHT, FrameResults,
        rank_devices,
    },
    glam::UVec2,
    pipeline_sort::{BuildOptions, BuildReport},
    store::Store,
};
use cpu_time::ThreadTime;

use crate::{
    adapter::{Adapter, adapters},
    barriers::Planner,
    device::{Device, Owned},
    error::{During, Result},
    frame::Frame,
    instance::Instance,
    pipelines::Pipelines,
    present::{self, Presenter, Target},
    record::{Destination, Recorder, Scratch},
    resources::Resources,
    staging::StagingPool,
    table, validation,
};

/// A core that sleeps until the device's interrupt can wake 0.4 ms late, which is most of a short
/// frame. Naps keep it near to waking for a tenth of the cost of spinning, so a wait begins with them.
const NAP: Duration = Duration::from_micros(10);
const NAPPING: Duration = Duration::from_millis(2);

/// The devices that [`VulkanBackend::open`] chooses from, in the order of their indices.
///
/// # Errors
///
/// If there is no loader, no driver, or no device with Vulkan 1.3.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(adapters(&Instance::new(false)?)?.0.into_iter().map(|adapter| adapter.info).collect())
}

/// The best of the ranked devices that can draw in the instance's window, if it has one.
pub(crate) fn choose_among(instance: &Instance, ranking: DeviceRanking) -> Result<Adapter> {
    let serves = |it: &Adapter| {
        instance
            .surface
            .iter()
            .all(|surface| it.has_swapchains && surface.is_reached_by(it.raw, it.queue_family))
    };
    let (mut adapters, refusal) = adapters(instance)?;
    let infos: Vec<_> = adapters.iter().map(|adapter| adapter.info.clone()).collect();
    let ranked = match (ranking(&infos), refusal) {
        // There is a driver after all, and it is more use to hear what that lacks.
        (Err(DeviceError::NoDriver(_)), Some(refusal)) => return Err(refusal),
        (ranked, _) => ranked?,
    };
    let best = ranked.iter().find(|&&index| serves(&adapters[index])).unwrap_or(&ranked[0]);
    let adapter = adapters.swap_remove(*best);
    if !serves(&adapter) {
        let name = adapter.info.name;
        return Err(DeviceError::Unsupported(format!("{name} cannot draw on this display")));
    }
    Ok(adapter)
}

/// Carries out plans on one Vulkan device.
///
/// A plan that fails may be half done, so after the first error every call returns that error.
pub struct VulkanBackend {
    device: Arc<Device>,
    queue: vk::Queue,
    timeline: Owned<vk::Semaphore>,
    /// How many plans the queue has been given.
    submitted: u64,
    /// How many of those have finished, and left their frames.
    reclaimed: u64,
    frames: Vec<Frame>,
    /// For each copy of the table, how many plans have finished once nothing reads it.
    table_read_until: [u64; FRAMES_IN_FLIGHT],
    pipelines: Pipelines,
    resources: Resources,
    staging: StagingPool,
    planner: Planner,
    scratch: Scratch,
    /// Present when there is a window.
    presenter: Option<Presenter>,
    /// Where the next plan presents, if there is none.
    pub(crate) lent: Option<Destination>,
    /// The results that nobody has collected, oldest first.
    ready: VecDeque<FrameResults>,
    /// Results that callers have handed back, kept for their memory.
    spare: Vec<FrameResults>,
    failure: Option<DeviceError>,
}

impl VulkanBackend {
    /// Opens the device with this index, UUID or part of a name; or else the best one.
    ///
    /// # Errors
    ///
    /// If there is no loader, no driver or no such device.
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        Self::open_with(&|devices| rank_devices(devices, wanted), None)
    }

    /// Like [`open`](Self::open), by any `ranking`. Compiled shaders are looked for in `store`, and kept there.
    ///
    /// # Errors
    ///
    /// The same. A store that fails only costs time.
    pub fn open_with(ranking: DeviceRanking, store: Option<Arc<dyn Store>>) -> Result<Self> {
        let instance = Instance::new(validation::is_requested())?;
        let adapter = choose_among(&instance, ranking)?;
        Self::on(instance, adapter, store)
    }

    pub(crate) fn on(
        instance: Instance,
        adapter: Adapter,
        store: Option<Arc<dyn Store>>,
    ) -> Result<Self> {
        let device = Device::new(instance, adapter)?;
        // SAFETY: the device was opened with one queue of this family.
        let queue = unsafe { device.get_device_queue(device.adapter.queue_family, 0) };
        Self::with(device, queue, store)
    }

    pub(crate) fn with(
        device: Arc<Device>,
        queue: vk::Queue,
        store: Option<Arc<dyn Store>>,
    ) -> Result<Self> {
        let resources = Resources::new(&device)?;
        let table_layout = resources.table.as_ref().map(|table| table.layout.clone());

        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let timeline = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: timeline semaphores are on.
        let timeline = unsafe { device.create_semaphore(&timeline, None) };
        Ok(Self {
            queue,
            timeline: device.own("timeline", timeline)?,
            submitted: 0,
            reclaimed: 0,
            frames: (0..FRAMES_IN_FLIGHT).map(|_| Frame::new(&device)).collect::<Result<_>>()?,
            table_read_until: [0; FRAMES_IN_FLIGHT],
            pipelines: Pipelines::new(&device, table_layout, store),
            resources,
            staging: StagingPool::default(),
            planner: Planner::new(),
            scratch: Scratch::default(),
            presenter: None,
            lent: None,
            ready: VecDeque::with_capacity(FRAMES_IN_FLIGHT + 1),
            spare: Vec::with_capacity(FRAMES_IN_FLIGHT + 1),
            failure: None,
            device,
        })
    }

    /// The instance must have a surface.
    #[cfg(feature = "window")]
    pub(crate) fn presenting(mut self, size: UVec2, vsync: present::Vsync) -> Result<Self> {
        self.presenter = Some(Presenter::new(&self.device, size, vsync)?);
        Ok(self)
    }

    /// Notes the window's new size in pixels, which may be zero. With no window it does nothing.
    pub fn resize_window(&mut self, size: UVec2) {
        if let Some(presenter) = &mut self.presenter {
            presenter.resize(size);
        }
    }

    pub(crate) fn is_hosted(&self) -> bool {
        self.device.instance.is_borrowed
    }

    /// Runs `action` unless there has been an error, and keeps any that it or the layer reports.
    fn guarded<T>(&mut self, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let outcome = action(self);
        let validated = self.device.instance.messages.check();
        let outcome = outcome.and_then(|value| validated.map(|()| value));
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// Waits until `plans` have finished, and gives the processor time that took in milliseconds.
    fn wait_for(&mut self, plans: u64) -> Result<f64> {
        self.reclaim()?;
        if self.reclaimed >= plans {
            return Ok(0.0);
        }
        let (semaphores, values) = ([self.timeline.raw()], [plans]);
        let wait = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        let start = ThreadTime::now();
        // SAFETY: the semaphore is this device's. The wait ends, because that value has been
        // submitted and a lost device returns an error.
        let wait_ns = |timeout| unsafe { self.device.wait_semaphores(&wait, timeout) };
        let last_nap = Instant::now() + NAPPING;
        while wait_ns(0) == Err(vk::Result::TIMEOUT) && Instant::now() < last_nap {
            std::thread::sleep(NAP);
        }
        wait_ns(u64::MAX).during("waiting for a frame")?;
        let spent = start.elapsed();
        self.reclaim()?;
        Ok(spent.as_secs_f64() * 1e3)
    }

    /// Takes the results out of every finished plan's frame, which leaves that frame free.
    fn reclaim(&mut self) -> Result<()> {
        if self.reclaimed == self.submitted {
            return Ok(());
        }
        // SAFETY: the semaphore is this device's.
        let finished = unsafe { self.device.get_semaphore_counter_value(self.timeline.raw()) }
            .during("asking which frames have finished")?;
        // Some drivers signal every value when they lose the device.
        if finished > self.submitted {
            return Err(DeviceError::Lost("its count of finished frames ran ahead".into()));
        }
        while self.reclaimed < finished {
            let frame = &mut self.frames[self.reclaimed as usize % FRAMES_IN_FLIGHT];
            frame.release(&mut self.resources, &mut self.staging);
            self.ready
                .push_back(frame.results(&self.device, self.spare.pop().unwrap_or_default())?);
            self.reclaimed += 1;
        }
        Ok(())
    }

    fn start(&mut self, plan: &FramePlan) -> Result<()> {
        if plan.number != self.submitted {
            let fault = format!("plan {} came in place of plan {}", plan.number, self.submitted);
            return Err(DeviceError::Driver(fault));
        }
        let Some(&table_read_until) = self.table_read_until.get(plan.table_copy) else {
            return Err(DeviceError::Driver(format!("the table has no copy {}", plan.table_copy)));
        };
        let writes_table = !plan.table_writes.is_empty();
        let frame_used_until = (plan.number + 1).saturating_sub(FRAMES_IN_FLIGHT as u64);
        let wait_cpu_ms =
            self.wait_for(frame_used_until.max(if writes_table { table_read_until } else { 0 }))?;

        let Self { device, resources, pipelines, planner, scratch, .. } = self;
        let pipelines_ready = pipelines.take_ready()?;
        let pipelines_created = pipelines.create(&plan.pipelines)?;
        pipelines.create_later(&plan.later_pipelines)?;
        resources.create(device, plan)?;

        let mut descriptor_update_us = 0.0;
        if writes_table {
            let start = Instant::now();
            let table = resources.table.as_ref().ok_or_else(table::absent)?;
            table.write(device, plan, resources)?;
            descriptor_update_us = start.elapsed().as_secs_f64() * 1e6;
        }

        let slot = plan.number as usize % FRAMES_IN_FLIGHT;
        let frame = &mut self.frames[slot];
        frame.prepare(device, plan, resources, &mut self.staging)?;
        let presenter = self.presenter.as_mut().filter(|_| plan.present.is_some());
        let target = presenter.map_or(Ok(None), |presenter| presenter.acquire(slot))?;
        let destination = target.map(Target::destination).or(self.lent.take());
        if let Some(picture) =
            plan.present.filter(|_| destination.is_some_and(|it| it.holds_linear))
        {
            frame.reserve_decoder(device, resources.images.get(picture.0)?.description.size)?;
        }
        let calls = Recorder { device, plan, frame, resources, pipelines, planner, scratch }
            .record(destination)?;
        if calls.table_binds > 0 {
            self.table_read_until[plan.table_copy] = plan.number + 1;
        }
        resources.retire(plan, &mut frame.retired)?;
        self.frames[slot].counts = FrameResults {
            number: plan.number,
            draw_calls: calls.draws,
            dispatches: calls.dispatches,
            descriptor_writes: plan.table_writes.len() as u32,
            descriptor_update_us,
            pipelines_created,
            pipelines_ready,
            uploaded_bytes: plan.uploads.iter().map(|upload| upload.bytes.len as u64).sum(),
            gpu_memory_bytes: self.memory_bytes(),
            wait_cpu_ms,
            ..FrameResults::default()
        };
        // Commands that the layer objects to may crash the driver.
        self.device.instance.messages.check()?;
        self.enqueue(self.frames[slot].commands, target)?;
        let shown = self.presenter.as_mut().zip(target);
        shown.map_or(Ok(()), |(presenter, target)| presenter.present(self.queue, target))
    }

    fn enqueue(&mut self, commands: vk::CommandBuffer, target: Option<Target>) -> Result<()> {
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let at = |stage, raw| vk::SemaphoreSubmitInfo::default().semaphore(raw).stage_mask(stage);
        let wait = target.map(|target| at(present::STAGE, target.acquired));
        let mut signal = ArrayVec::<_, 2>::new();
        signal.extend(target.map(|target| at(present::STAGE, target.drawn)));
        let finished = at(vk::PipelineStageFlags2::ALL_COMMANDS, self.timeline.raw());
        signal.push(finished.value(self.submitted + 1));
        let batch = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signal);
        // SAFETY: the commands are recorded, and `&mut self` makes the queue this thread's alone.
        unsafe { self.device.queue_submit2(self.queue, &[batch], vk::Fence::null()) }
            .during("submitting a frame")?;
        self.submitted += 1;
        Ok(())
    }

    fn memory_bytes(&self) -> u64 {
        let frames: u64 = self.frames.iter().map(Frame::memory_bytes).sum();
        self.resources.memory_bytes + self.staging.memory_bytes() + frames
    }
}

impl Backend for VulkanBackend {
    fn info(&self) -> &DeviceInfo {
        &self.device.adapter.info
    }

    fn build_ahead(
        &mut self,
        requests: &[PipelineDescription],
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport> {
        self.guarded(|backend| backend.pipelines.build(requests, options, progress))
    }

    fn submit(&mut self, plan: &FramePlan) -> Result<()> {
        self.guarded(|backend| backend.start(plan))
    }

    fn collect(&mut self, results: &mut FrameResults) -> Result<bool> {
        self.guarded(|backend| {
            if backend.ready.is_empty() {
                backend.reclaim()?;
            }
            let Some(oldest) = backend.ready.pop_front() else { return Ok(false) };
            backend.spare.push(std::mem::replace(results, oldest));
            Ok(true)
        })
    }

    async fn finish_all_but(&mut self, newest: usize) -> Result<()> {
        self.guarded(|backend| {
            let wait_cpu_ms = backend.wait_for(backend.submitted.saturating_sub(newest as u64))?;
            if let Some(newest) = backend.ready.back_mut() {
                newest.wait_cpu_ms += wait_cpu_ms;
            }
            Ok(())
        })
    }
}

impl Drop for VulkanBackend {
    fn drop(&mut self) {
        // If a wait fails the device is lost, and then too it no longer uses what is about to drop.
        if self.is_hosted() {
            // The host's queues are not ours to wait for.
            _ = self.wait_for(self.submitted);
        } else {
            // SAFETY: `&mut self` makes the only queue this thread's alone.
            _ = unsafe { self.device.device_wait_idle() };
        }
    }
}
