//! Turns a plan into commands: its uploads, its passes and its readbacks, with the barriers between.
//!
//! Every command here is sound for the same reasons, which the `SAFETY` comments call *recording*:
//! the command buffer is open and this thread's alone, every handle comes from [`Resources`],
//! [`Pipelines`] or the [`Frame`] and so outlives the plan, and the planner has put each image in
//! the layout named.

mod bindings;
mod draws;
mod passes;
mod present;
mod transfers;

use ash::vk;
use claykiln_plan::FramePlan;

use crate::{
    barriers::Planner,
    convert,
    device::Device,
    error::{During, Result},
    frame::Frame,
    pipelines::Pipelines,
    resources::Resources,
};
pub(crate) use present::Destination;

/// The commands that a plan took.
#[derive(Default)]
pub(crate) struct Calls {
    pub(crate) draws: u32,
    pub(crate) dispatches: u32,
    pub(crate) table_binds: u32,
}

/// Lists that keep their memory from plan to plan.
#[derive(Default)]
pub(crate) struct Scratch {
    image_barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
    buffer_copies: Vec<vk::BufferCopy>,
    image_copies: Vec<vk::BufferImageCopy>,
}

pub(crate) struct Recorder<'a> {
    pub(crate) device: &'a Device,
    pub(crate) plan: &'a FramePlan,
    /// Prepared for `plan`.
    pub(crate) frame: &'a Frame,
    /// With those that `plan` creates.
    pub(crate) resources: &'a Resources,
    pub(crate) pipelines: &'a Pipelines,
    pub(crate) planner: &'a mut Planner,
    pub(crate) scratch: &'a mut Scratch,
}

impl Recorder<'_> {
    /// Fills the frame's command buffer. The picture that the plan presents goes to `target`.
    pub(crate) fn record(mut self, target: Option<Destination>) -> Result<Calls> {
        let Self { device, plan, frame, .. } = self;
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: preparing the frame reset its command buffer.
        unsafe { device.begin_command_buffer(frame.commands, &once) }.during("starting a frame")?;
        for &(id, _) in &plan.buffers {
            self.planner.create(id.into(), None);
        }
        for &(id, image) in &plan.images {
            self.planner.create(id.into(), Some(image.usage));
        }
        self.uploads()?;

        if let Some((pool, queries)) = frame.timestamps() {
            // SAFETY: recording, outside a render pass, and the pool has this many queries.
            unsafe { device.cmd_reset_query_pool(frame.commands, pool, 0, queries) };
        }
        self.timestamp(0);
        let mut calls = Calls::default();
        for (query, pass) in (1..).zip(&plan.passes) {
            for (resource, access) in plan.accesses(pass) {
                self.planner.pass_uses(&pass.work, resource, access);
            }
            self.start_step()?;
            self.pass(pass, &mut calls)?;
            if plan.timed {
                self.timestamp(query);
            }
        }
        if !plan.timed {
            self.timestamp(1);
        }

        if let Some((picture, target)) = plan.present.zip(target) {
            self.present(picture, target)?;
        }
        self.readbacks()?;
        // SAFETY: recording, outside a render pass.
        unsafe { device.end_command_buffer(frame.commands) }.during("recording a frame")?;
        Ok(calls)
    }

    /// Records the one barrier, if any, for the uses that the planner has been told of.
    fn start_step(&mut self) -> Result<()> {
        let Some(barrier) = self.planner.start_step() else { return Ok(()) };
        let memory = (!barrier.from.is_empty()).then(|| {
            let ((from, _, wrote), (to, reads, writes)) =
                (barrier.from.flags(), barrier.to.flags());
            vk::MemoryBarrier2::default()
                .src_stage_mask(from)
                .src_access_mask(wrote)
                .dst_stage_mask(to)
                .dst_access_mask(reads | writes)
        });
        let images = &mut self.scratch.image_barriers;
        images.clear();
        for change in &barrier.transitions {
            let image = self.resources.images.get(change.image.0)?;
            let ((from, _, wrote), (to, reads, writes)) = (change.from.flags(), change.to.flags());
            images.push(
                vk::ImageMemoryBarrier2::default()
                    .src_stage_mask(from)
                    .src_access_mask(wrote & convert::layout_access(change.old))
                    .dst_stage_mask(to)
                    .dst_access_mask((reads | writes) & convert::layout_access(change.new))
                    .old_layout(change.old)
                    .new_layout(change.new)
                    .image(image.raw())
                    .subresource_range(convert::whole_image(image.description.format)),
            );
        }
        let dependency = vk::DependencyInfo::default()
            .memory_barriers(memory.as_slice())
            .image_memory_barriers(images);
        // SAFETY: recording, outside a render pass.
        unsafe { self.device.cmd_pipeline_barrier2(self.frame.commands, &dependency) };
        Ok(())
    }

    /// Notes when all the work so far ends. One pass's end is the next one's start, so their times
    /// add up to the whole, barriers included.
    fn timestamp(&self, query: u32) {
        if let Some((pool, _)) = self.frame.timestamps() {
            let all = vk::PipelineStageFlags2::ALL_COMMANDS;
            // SAFETY: recording, and the query has been reset.
            unsafe { self.device.cmd_write_timestamp2(self.frame.commands, all, pool, query) };
        }
    }
}
