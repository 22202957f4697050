//! What one plan holds while it is in flight: its commands, its segment of the ring, and the places
//! that its results land in. Each part grows to the largest plan so far and is then reused.

use std::{ops::Range, sync::Arc};

use ash::vk;
use claykiln_plan::{
    Format, FramePlan, ImageDescription, ImageShape, ImageUse, Readback, backend::FrameResults,
    glam::UVec2,
};

use crate::{
    device::{Device, Owned},
    error::{During, Result},
    memory::{Buffer, BufferRole, Image},
    resources::{Resources, Retired},
    staging::StagingPool,
};

/// The most that a plan uploads through the ring, whose kind of memory is scarce.
const RING_UPLOAD_BYTES: usize = 1 << 20;
/// The least size of a ring segment or a readback buffer, and the step that they grow by.
const GRANULE_BYTES: u64 = 64 << 10;
/// Image copies start at a multiple of their texel's size, and this is the largest.
const COPY_ALIGNMENT: usize = 16;

pub(crate) struct Frame {
    pool: Owned<vk::CommandPool>,
    pub(crate) commands: vk::CommandBuffer,
    /// The plan's constants, then its uploads if they are small.
    pub(crate) ring: Buffer,
    staging: Option<Buffer>,
    pub(crate) readback: Buffer,
    /// Where in `readback` each of the plan's readbacks lands.
    pub(crate) readback_ranges: Vec<Range<usize>>,
    /// An sRGB image, through which a picture goes to one that holds linear values.
    pub(crate) decoder: Option<Image>,
    timestamps: Option<Owned<vk::QueryPool>>,
    /// One for each query in `timestamps`.
    ticks: Vec<u64>,
    /// How many of those the plan writes: one at the start, and one after each timed pass or the last.
    stamps: usize,
    /// The names of the passes, if they are timed.
    timed_passes: Vec<&'static str>,
    pub(crate) retired: Retired,
    /// The results that are known on submission.
    pub(crate) counts: FrameResults,
}

impl Frame {
    pub(crate) fn new(device: &Arc<Device>) -> Result<Self> {
        let pool =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the device was opened with this queue family.
        let pool = device.own("commands", unsafe { device.create_command_pool(&pool, None) })?;
        let request = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool.raw())
            .command_buffer_count(1);
        // SAFETY: the pool is this device's, and frees the buffer with itself.
        let commands = unsafe { device.allocate_command_buffers(&request) };
        Ok(Self {
            pool,
            commands: commands.during("making a command buffer")?[0],
            ring: Buffer::new(device, "ring", GRANULE_BYTES, BufferRole::Ring)?,
            staging: None,
            readback: Buffer::new(device, "readback", GRANULE_BYTES, BufferRole::Readback)?,
            readback_ranges: Vec::new(),
            decoder: None,
            timestamps: None,
            ticks: Vec::new(),
            stamps: 0,
            timed_passes: Vec::new(),
            retired: Retired::default(),
            counts: FrameResults::default(),
        })
    }

    /// Takes `plan`'s bytes and makes room for its results. The last plan here must have finished.
    pub(crate) fn prepare(
        &mut self,
        device: &Arc<Device>,
        plan: &FramePlan,
        resources: &Resources,
        staging: &mut StagingPool,
    ) -> Result<()> {
        // SAFETY: the pool's only command buffer has finished.
        unsafe { device.reset_command_pool(self.pool.raw(), vk::CommandPoolResetFlags::empty()) }
            .during("reusing a command buffer")?;
        self.write_bytes(device, plan, staging)?;
        self.place_readbacks(device, plan, resources)?;
        self.reserve_timestamps(device, plan)
    }

    fn write_bytes(
        &mut self,
        device: &Arc<Device>,
        plan: &FramePlan,
        staging: &mut StagingPool,
    ) -> Result<()> {
        let small_uploads: &[u8] = if plan.upload_bytes.len() <= RING_UPLOAD_BYTES {
            staging.rest();
            &plan.upload_bytes
        } else {
            self.staging = Some(staging.fill(device, &plan.upload_bytes)?);
            &[]
        };
        let uploads_start = ring_uploads_start(plan);
        let end = uploads_start + small_uploads.len();
        if end as u64 > self.ring.bytes() {
            self.ring =
                Buffer::new(device, "ring", end.next_power_of_two() as u64, BufferRole::Ring)?;
        }
        let ring = self.ring.mapped();
        ring[..plan.constants.len()].copy_from_slice(&plan.constants);
        ring[uploads_start..end].copy_from_slice(small_uploads);
        Ok(())
    }

    fn place_readbacks(
        &mut self,
        device: &Arc<Device>,
        plan: &FramePlan,
        resources: &Resources,
    ) -> Result<()> {
        self.readback_ranges.clear();
        let mut end = 0;
        for readback in &plan.readbacks {
            let bytes = match *readback {
                Readback::Buffer { bytes, .. } => bytes,
                Readback::Image(image) => resources.images.get(image.0)?.packed_bytes(),
            };
            self.readback_ranges.push(end..end + bytes as usize);
            end += (bytes as usize).next_multiple_of(COPY_ALIGNMENT);
        }
        if end as u64 > self.readback.bytes() {
            let bytes = (end as u64).next_multiple_of(GRANULE_BYTES);
            self.readback = Buffer::new(device, "readback", bytes, BufferRole::Readback)?;
        }
        Ok(())
    }

    fn reserve_timestamps(&mut self, device: &Arc<Device>, plan: &FramePlan) -> Result<()> {
        self.timed_passes.clear();
        self.stamps = 0;
        if plan.passes.is_empty() || device.adapter.clock.is_none() {
            return Ok(());
        }
        self.timed_passes.extend(plan.passes.iter().filter(|_| plan.timed).map(|pass| pass.name));
        self.stamps = 1 + self.timed_passes.len().max(1);
        if self.ticks.len() < self.stamps {
            self.ticks.resize(self.stamps.next_power_of_two(), 0);
            let pool = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(self.ticks.len() as u32);
            // SAFETY: the count is more than zero.
            let pool = unsafe { device.create_query_pool(&pool, None) };
            self.timestamps = Some(device.own("timestamps", pool)?);
        }
        Ok(())
    }

    pub(crate) fn reserve_decoder(&mut self, device: &Arc<Device>, size: UVec2) -> Result<()> {
        let (format, shape, usage) = (Format::Rgba8UnormSrgb, ImageShape::Flat, ImageUse::Texture);
        let wanted = ImageDescription { name: "decoder", format, size, levels: 1, shape, usage };
        if self.decoder.as_ref().is_none_or(|held| held.description != wanted) {
            self.decoder = Some(Image::new(device, &wanted)?);
        }
        Ok(())
    }

    /// The buffer that holds the plan's upload bytes, and where they start in it.
    pub(crate) fn upload_source(&self, plan: &FramePlan) -> (vk::Buffer, u64) {
        match &self.staging {
            Some(staging) => (staging.raw(), 0),
            None => (self.ring.raw(), ring_uploads_start(plan) as u64),
        }
    }

    /// The pool that the plan writes its timestamps to, and how many those are.
    pub(crate) fn timestamps(&self) -> Option<(vk::QueryPool, u32)> {
        self.timestamps
            .as_ref()
            .filter(|_| self.stamps > 0)
            .map(|it| (it.raw(), self.stamps as u32))
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        [&self.ring, &self.readback]
            .into_iter()
            .chain(&self.staging)
            .map(Buffer::memory_bytes)
            .chain(self.decoder.iter().map(Image::memory_bytes))
            .sum()
    }

    /// Gives up what only the plan needed. It must have finished.
    pub(crate) fn release(&mut self, resources: &mut Resources, staging: &mut StagingPool) {
        resources.destroy(&mut self.retired);
        if let Some(buffer) = self.staging.take() {
            staging.give_back(buffer);
        }
    }

    /// The results of the plan, which must have finished, in the memory of `spare`.
    pub(crate) fn results(&mut self, device: &Device, spare: FrameResults) -> Result<FrameResults> {
        let FrameResults { mut readbacks, mut pass_ms, .. } = spare;
        readbacks.resize_with(self.readback_ranges.len(), Vec::new);
        for (bytes, range) in readbacks.iter_mut().zip(&self.readback_ranges) {
            self.readback.mapped()[range.clone()].clone_into(bytes);
        }
        pass_ms.clear();
        if let (Some((pool, _)), Some(clock)) = (self.timestamps(), device.adapter.clock) {
            let ticks = &mut self.ticks[..self.stamps];
            // SAFETY: the pool has this many queries, and the finished plan wrote them all.
            unsafe { device.get_query_pool_results(pool, 0, ticks, vk::QueryResultFlags::TYPE_64) }
                .during("reading timestamps")?;
            let times = ticks.windows(2).map(|pair| clock.elapsed_ms(pair[0], pair[1]));
            pass_ms.extend(self.timed_passes.iter().copied().zip(times));
            self.counts.gpu_ms = Some(clock.elapsed_ms(ticks[0], ticks[ticks.len() - 1]));
        }
        Ok(FrameResults { readbacks, pass_ms, ..std::mem::take(&mut self.counts) })
    }
}

fn ring_uploads_start(plan: &FramePlan) -> usize {
    plan.constants.len().next_multiple_of(COPY_ALIGNMENT)
}
