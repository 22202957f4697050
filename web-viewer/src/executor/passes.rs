//! Records a plan's passes. wgpu places the barriers between them.

use claykiln_plan::{
    Attachment, BufferId, Draw, DrawCount, FramePlan, Groups, Pass, Resource, Work,
    backend::{DeviceError, FrameResults},
};

use super::{
    bindings::Bindings, convert, pipelines::Pipelines, resources::Resources, timer::Stamps,
};

pub(super) struct Recorder<'a> {
    pub plan: &'a FramePlan,
    pub pipelines: &'a Pipelines,
    pub resources: &'a Resources,
    pub bindings: &'a mut Bindings,
    /// Counts the draws and dispatches.
    pub results: &'a mut FrameResults,
}

impl<'a> Recorder<'a> {
    pub(super) fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        pass: &Pass,
        stamps: Option<Stamps>,
    ) -> Result<(), DeviceError> {
        match pass.work {
            Work::Clear { target: Resource::Buffer(target) } => {
                let target = self.resources.buffer(target)?;
                Stamps::around(stamps, encoder, |encoder| encoder.clear_buffer(target, 0, None));
            }
            Work::Clear { target: Resource::Image(_) } => {
                let need = format!("the pass {:?} clears a storage image", pass.name);
                return Err(DeviceError::Unsupported(need));
            }
            Work::Copy { source, target, offset, bytes } => {
                let (source, target) =
                    (self.resources.buffer(source)?, self.resources.buffer(target)?);
                Stamps::around(stamps, encoder, |encoder| {
                    encoder.copy_buffer_to_buffer(source, 0, target, offset, bytes);
                });
            }
            Work::Compute { pipeline, bindings, groups } => {
                let (pipeline, layout) = self.pipelines.compute(pipeline)?;
                let bindings = bindings.of(&self.plan.bindings);
                let (group, offsets) = self.bindings.group(layout, bindings, self.resources)?;
                let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: Some(pass.name),
                    timestamp_writes: stamps.map(Stamps::for_compute),
                });
                compute.set_pipeline(pipeline);
                compute.set_bind_group(0, &group, offsets);
                match groups {
                    Groups::Direct(it) => compute.dispatch_workgroups(it.x, it.y, it.z),
                    Groups::Indirect { buffer, offset } => {
                        compute.dispatch_workgroups_indirect(self.resources.buffer(buffer)?, offset)
                    }
                }
                self.results.dispatches += 1;
            }
            Work::Render { colors, depth, draws } => {
                let colors = colors.iter().map(|target| self.color_target(target).map(Some));
                let colors: Vec<_> = colors.collect::<Result<_, _>>()?;
                let depth = depth.map(|target| self.depth_target(target)).transpose()?;
                let mut render = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    label: Some(pass.name),
                    color_attachments: &colors,
                    depth_stencil_attachment: depth,
                    timestamp_writes: stamps.map(Stamps::for_render),
                    ..Default::default()
                });
                let mut last = None;
                for draw in draws.of(&self.plan.draws) {
                    self.set_state(&mut render, draw, last.replace(draw))?;
                    self.draw(&mut render, draw.count)?;
                }
            }
        }
        Ok(())
    }

    fn color_target(
        &self,
        target: Attachment,
    ) -> Result<wgpu::RenderPassColorAttachment<'a>, DeviceError> {
        Ok(wgpu::RenderPassColorAttachment {
            view: &self.resources.image(target.image)?.view,
            depth_slice: None,
            resolve_target: None,
            ops: convert::operations(target.load),
        })
    }

    fn depth_target(
        &self,
        target: Attachment,
    ) -> Result<wgpu::RenderPassDepthStencilAttachment<'a>, DeviceError> {
        Ok(wgpu::RenderPassDepthStencilAttachment {
            view: &self.resources.image(target.image)?.view,
            depth_ops: Some(convert::operations(target.load)),
            stencil_ops: None,
        })
    }

    /// Sets what `draw` needs and the `last` draw of the pass has not left.
    fn set_state(
        &mut self,
        render: &mut wgpu::RenderPass,
        draw: &Draw,
        last: Option<&Draw>,
    ) -> Result<(), DeviceError> {
        if last.is_none_or(|last| (last.pipeline, last.bindings) != (draw.pipeline, draw.bindings))
        {
            let (pipeline, layout) = self.pipelines.render(draw.pipeline)?;
            if last.is_none_or(|last| last.pipeline != draw.pipeline) {
                render.set_pipeline(pipeline);
            }
            let bindings = draw.bindings.of(&self.plan.bindings);
            let (group, offsets) = self.bindings.group(layout, bindings, self.resources)?;
            render.set_bind_group(0, &group, offsets);
        }
        if last.is_none_or(|last| (last.origin, last.size) != (draw.origin, draw.size)) {
            let (origin, size) = (draw.origin.as_vec2(), draw.size.as_vec2());
            render.set_viewport(origin.x, origin.y, size.x, size.y, 0.0, 1.0);
            render.set_scissor_rect(draw.origin.x, draw.origin.y, draw.size.x, draw.size.y);
        }
        if let Some(id) = indices(draw).filter(|&id| last.and_then(indices) != Some(id)) {
            render
                .set_index_buffer(self.resources.buffer(id)?.slice(..), wgpu::IndexFormat::Uint32);
        }
        Ok(())
    }

    fn draw(&mut self, render: &mut wgpu::RenderPass, count: DrawCount) -> Result<(), DeviceError> {
        match count {
            DrawCount::Direct { vertices, instances } => render.draw(0..vertices, 0..instances),
            DrawCount::Indirect { buffer, offset } => {
                render.draw_indirect(self.resources.buffer(buffer)?, offset);
            }
            DrawCount::Indexed { draw, .. } => render.draw_indexed(
                draw.first_index..draw.first_index + draw.index_count,
                draw.base_vertex,
                draw.first_instance..draw.first_instance + draw.instance_count,
            ),
            DrawCount::Many { .. } => {
                return Err(DeviceError::Unsupported("it has no multi-draw".into()));
            }
        }
        self.results.draw_calls += 1;
        Ok(())
    }
}

fn indices(draw: &Draw) -> Option<BufferId> {
    draw.count.buffer().filter(|_| matches!(draw.count, DrawCount::Indexed { .. }))
}
