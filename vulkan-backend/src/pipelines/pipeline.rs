//! One pipeline: what tells it from others, and how the driver is asked for it.

use std::sync::Arc;

use ash::{prelude::VkResult, vk};
use claykiln_plan::{
    ColorTargets, DepthState, Format, PipelineDescription, RasterState,
    pipeline_sort::{DynamicState, PipelineKey},
};

use super::Layout;
use crate::{
    convert,
    device::{Device, Owned},
};

pub(crate) struct Pipeline {
    pub(crate) raw: Owned<vk::Pipeline>,
    pub(crate) layout: Arc<Layout>,
    /// What must be set before it draws.
    pub(crate) dynamic: DynamicState,
}

/// Equal for the requests that one pipeline serves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) baked: PipelineKey,
    pub(super) dynamic: DynamicState,
}

impl Key {
    /// Leaves dynamic those parts of `offered` that the request has a use for.
    pub(super) fn new(request: &PipelineDescription, offered: DynamicState) -> Self {
        let dynamic = request.raster.map_or_else(DynamicState::default, |state| DynamicState {
            blend: offered.blend && state.colors != ColorTargets::NONE,
            ..offered
        });
        Self { baked: dynamic.key_of(request), dynamic }
    }
}

/// What a pipeline is made from. All is of one device, and the layout is the stages' own.
pub(super) struct PipelineInputs<'a> {
    pub(super) stages: &'a [vk::PipelineShaderStageCreateInfo<'a>],
    pub(super) layout: vk::PipelineLayout,
    pub(super) cache: vk::PipelineCache,
    pub(super) flags: vk::PipelineCreateFlags,
}

impl PipelineInputs<'_> {
    pub(super) fn compute(&self, device: &Device) -> VkResult<vk::Pipeline> {
        let description = vk::ComputePipelineCreateInfo::default()
            .flags(self.flags)
            .stage(self.stages[0])
            .layout(self.layout);
        // SAFETY: the layout was made from this shader's own bindings, and a cache locks itself.
        unsafe { device.create_compute_pipelines(self.cache, &[description], None) }
            .map(|made| made[0])
            .map_err(|(_, code)| code)
    }

    pub(super) fn render(
        &self,
        device: &Device,
        state: RasterState,
        dynamic: DynamicState,
    ) -> VkResult<vk::Pipeline> {
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = dynamic_states(dynamic);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .cull_mode(convert::cull_mode(state.cull))
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(state.depth.is_some())
            .depth_write_enable(state.depth == Some(DepthState::TestAndWrite))
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let blend = Vec::from_iter(
            state.colors.iter().map(|_| premultiplied_over().blend_enable(state.blend)),
        );
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blend);
        let color_formats = Vec::from_iter(state.colors.iter().map(convert::format));
        let depth_format = state.depth.map(|_| convert::format(Format::Depth32Float));
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&color_formats)
            .depth_attachment_format(depth_format.unwrap_or(vk::Format::UNDEFINED));
        let description = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags)
            .stages(self.stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(self.layout)
            .push_next(&mut targets);
        // SAFETY: as for a compute pipeline, and state is dynamic only where the device allows it.
        unsafe { device.create_graphics_pipelines(self.cache, &[description], None) }
            .map(|made| made[0])
            .map_err(|(_, code)| code)
    }
}

fn dynamic_states(dynamic: DynamicState) -> Vec<vk::DynamicState> {
    let mut states = vec![vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
    if dynamic.cull_and_depth {
        states.extend([vk::DynamicState::CULL_MODE, vk::DynamicState::DEPTH_WRITE_ENABLE]);
    }
    states.extend(dynamic.blend.then_some(vk::DynamicState::COLOR_BLEND_ENABLE_EXT));
    states
}

fn premultiplied_over() -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState::default()
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .color_write_mask(vk::ColorComponentFlags::RGBA)
}
