//! Records the draws of a render pass, setting only what differs from the draw before.

use ash::vk;
use claykiln_plan::{
    BufferId, Cull, DepthState, Draw, DrawCount, IndexedDraw, MAX_COLOR_TARGETS, PipelineId, Span,
    backend::DeviceError, glam::UVec2,
};

use super::{Calls, Recorder};
use crate::{convert, error::Result, pipelines::Layout};

/// What the command buffer has been given, or `None` where that is not known.
#[derive(Default)]
struct Current {
    pipeline: Option<vk::Pipeline>,
    cull: Option<Cull>,
    writes_depth: Option<bool>,
    blend: Option<bool>,
    /// Descriptors stay bound while pipelines share a layout.
    bindings: Option<(vk::PipelineLayout, Span)>,
    area: Option<(UVec2, UVec2)>,
    indices: Option<BufferId>,
}

/// Makes `wanted` current, and says whether that takes a command.
fn changes<T: Copy + PartialEq>(current: &mut Option<T>, wanted: T) -> bool {
    current.replace(wanted) != Some(wanted)
}

impl Recorder<'_> {
    /// A render pass must have begun.
    pub(super) fn draws(&self, draws: &[Draw], calls: &mut Calls) -> Result<()> {
        let (device, commands) = (self.device, self.frame.commands);
        let current = &mut Current::default();
        for run in draws.chunk_by(|a, b| a.pipeline == b.pipeline) {
            let layout = self.set_pipeline(run[0].pipeline, current)?;
            for draw in run {
                if changes(&mut current.bindings, (layout.raw.raw(), draw.bindings)) {
                    self.push_bindings(layout, draw.bindings)?;
                }
                // Never skipped: a plan with a draw for each object stands for a renderer that
                // binds a descriptor set for each.
                self.bind_table(layout, calls);
                if changes(&mut current.area, (draw.origin, draw.size)) {
                    let viewport = convert::viewport(draw.origin, draw.size);
                    let scissor = convert::rectangle(draw.origin, draw.size);
                    // SAFETY: recording.
                    unsafe {
                        device.cmd_set_viewport(commands, 0, &[viewport]);
                        device.cmd_set_scissor(commands, 0, &[scissor]);
                    }
                }
                calls.draws += self.draw(draw.count, current)?;
            }
        }
        Ok(())
    }

    /// Binds a pipeline, and sets the parts of its id's render state that it leaves dynamic.
    fn set_pipeline(&self, id: PipelineId, current: &mut Current) -> Result<&Layout> {
        let (device, commands) = (self.device, self.frame.commands);
        let (pipeline, state) = self.pipelines.render(id)?;
        if changes(&mut current.pipeline, pipeline.raw.raw()) {
            self.bind_pipeline(pipeline);
        }
        // A pipeline overwrites whatever state it does not leave dynamic.
        if pipeline.dynamic.cull_and_depth {
            if changes(&mut current.cull, state.cull) {
                // SAFETY: recording.
                unsafe { device.cmd_set_cull_mode(commands, convert::cull_mode(state.cull)) };
            }
            let writes_depth = state.depth == Some(DepthState::TestAndWrite);
            if changes(&mut current.writes_depth, writes_depth) {
                // SAFETY: recording.
                unsafe { device.cmd_set_depth_write_enable(commands, writes_depth) };
            }
        } else {
            (current.cull, current.writes_depth) = (None, None);
        }
        if !pipeline.dynamic.blend {
            current.blend = None;
        } else if changes(&mut current.blend, state.blend) {
            let blends = [state.blend.into(); MAX_COLOR_TARGETS];
            let blends = &blends[..state.colors.iter().count()];
            // SAFETY: recording, and blending is dynamic only where the device has the feature.
            unsafe { device.dynamic_state3.cmd_set_color_blend_enable(commands, 0, blends) };
        }
        Ok(&pipeline.layout)
    }

    /// Gives the number of calls. The pipeline and all that it needs must be set.
    fn draw(&self, count: DrawCount, current: &mut Current) -> Result<u32> {
        let (device, commands) = (self.device, self.frame.commands);
        match count {
            DrawCount::Direct { vertices, instances } => {
                // SAFETY: recording, inside a render pass, with all state set.
                unsafe { device.cmd_draw(commands, vertices, instances, 0, 0) };
            }
            DrawCount::Indirect { buffer, offset } => {
                let buffer = self.resources.buffers.get(buffer.0)?.raw();
                // SAFETY: as above, and a plan's arguments lie within their buffer.
                unsafe { device.cmd_draw_indirect(commands, buffer, offset, 1, 0) };
            }
            DrawCount::Indexed { indices, draw } => {
                self.set_indices(indices, current)?;
                // SAFETY: as above, and a plan's indices lie within their buffer.
                unsafe {
                    device.cmd_draw_indexed(
                        commands,
                        draw.index_count,
                        draw.instance_count,
                        draw.first_index,
                        draw.base_vertex,
                        draw.first_instance,
                    );
                }
            }
            DrawCount::Many { indices, commands } => {
                self.set_indices(indices, current)?;
                return self.draw_many(commands);
            }
        }
        Ok(1)
    }

    /// One call, unless the device takes fewer commands at once than `bytes` of the ring hold.
    fn draw_many(&self, bytes: Span) -> Result<u32> {
        const STRIDE: usize = size_of::<IndexedDraw>();
        let (device, commands, ring) = (self.device, self.frame.commands, self.frame.ring.raw());
        if !device.adapter.info.limits.multi_draw {
            return Err(DeviceError::Unsupported("it has no multi-draw".into()));
        }
        if bytes.start + bytes.len > self.plan.constants.len() {
            return Err(DeviceError::Driver("draw commands lie past the plan's constants".into()));
        }
        let (all, most) = (bytes.len / STRIDE, device.adapter.multi_draw_commands as usize);
        for first in (0..all).step_by(most) {
            let (offset, count) =
                ((bytes.start + first * STRIDE) as u64, most.min(all - first) as u32);
            // SAFETY: recording, inside a render pass, with all state set. The ring holds these
            // commands, and the device takes this many.
            unsafe {
                device.cmd_draw_indexed_indirect(commands, ring, offset, count, STRIDE as u32)
            };
        }
        Ok(all.div_ceil(most) as u32)
    }

    fn set_indices(&self, id: BufferId, current: &mut Current) -> Result<()> {
        if changes(&mut current.indices, id) {
            let (commands, buffer) = (self.frame.commands, self.resources.buffers.get(id.0)?.raw());
            // SAFETY: recording, and any of a plan's buffers may hold indices.
            unsafe {
                self.device.cmd_bind_index_buffer(commands, buffer, 0, vk::IndexType::UINT32)
            };
        }
        Ok(())
    }
}
