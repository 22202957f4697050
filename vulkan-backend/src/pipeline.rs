//! Builds one pipeline with its layout. Group 0 is pushed with each command, so it needs no pool.

use std::ffi::CString;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;
use claykiln_core::backend::DeviceError;
use claykiln_core::plan::{DepthState, Format, PipelineDescription, RasterState};

use crate::device::{Device, Owned};
use crate::error::Result;
use crate::table::Table;
use crate::{convert, spirv};

/// The descriptors that every device can push at once.
pub(crate) const MAX_SLOTS: usize = 32;

pub(crate) struct Pipeline {
    pub(crate) raw: Owned<vk::Pipeline>,
    pub(crate) layout: Owned<vk::PipelineLayout>,
    _group: Owned<vk::DescriptorSetLayout>,
    pub(crate) bind_point: vk::PipelineBindPoint,
    /// The type of each binding in group 0.
    pub(crate) slots: Vec<vk::DescriptorType>,
    pub(crate) uses_table: bool,
}

impl Pipeline {
    /// There must be a `table` if the shader uses it.
    pub(crate) fn new(
        device: &Arc<Device>,
        description: &PipelineDescription,
        table: Option<&Table>,
    ) -> Result<Self> {
        let PipelineDescription { shader, raster } = description;
        let name = &shader.name;
        let group = group_layout(device, description)?;
        let table = table.filter(|_| shader.uses_table).map(|table| table.layout.raw());
        let groups: Vec<_> = [group.raw()].into_iter().chain(table).collect();
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&groups);
        // SAFETY: both layouts are this device's, and only the first is pushed.
        let layout = device.own(name, unsafe { device.create_pipeline_layout(&layout, None) })?;

        let code = spirv::compile(shader, device.adapter.info.limits.table_slots)?;
        let module = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: naga wrote the code from a validated module.
        let module = device.own(name, unsafe { device.create_shader_module(&module, None) })?;
        let entries = &shader.module.entry_points;
        let names: Vec<_> =
            entries.iter().map(|entry| CString::new(&*entry.name).unwrap_or_default()).collect();
        let stages = entries.iter().zip(&names).map(|(entry, name)| {
            let stage = match entry.stage {
                naga::ShaderStage::Vertex => vk::ShaderStageFlags::VERTEX,
                naga::ShaderStage::Fragment => vk::ShaderStageFlags::FRAGMENT,
                _ => vk::ShaderStageFlags::COMPUTE,
            };
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(module.raw())
                .name(name)
        });
        let stages: Vec<_> = stages.collect();

        let (made, bind_point) = match raster {
            Some(raster) => {
                (render(device, layout.raw(), &stages, raster), vk::PipelineBindPoint::GRAPHICS)
            }
            None => (compute(device, layout.raw(), stages[0]), vk::PipelineBindPoint::COMPUTE),
        };
        Ok(Self {
            raw: device.own(name, made)?,
            layout,
            _group: group,
            bind_point,
            slots: shader.slots.iter().map(|slot| convert::descriptor_type(slot.kind)).collect(),
            uses_table: shader.uses_table,
        })
    }
}

fn group_layout(
    device: &Arc<Device>,
    PipelineDescription { shader, raster }: &PipelineDescription,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    if shader.slots.len() > MAX_SLOTS {
        let fault = format!("shader `{}` has more than {MAX_SLOTS} bindings", shader.name);
        return Err(DeviceError::Unsupported(fault));
    }
    let bindings = (0..).zip(&shader.slots).map(|(number, slot)| {
        use vk::ShaderStageFlags as Stage;
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(convert::descriptor_type(slot.kind))
            .descriptor_count(1)
            .stage_flags(match raster {
                None => Stage::COMPUTE,
                Some(_) if slot.in_vertex_stage => Stage::VERTEX | Stage::FRAGMENT,
                Some(_) => Stage::FRAGMENT,
            })
    });
    let bindings: Vec<_> = bindings.collect();
    let layout = vk::DescriptorSetLayoutCreateInfo::default()
        .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
        .bindings(&bindings);
    // SAFETY: the extension is on, and the bindings are few enough to push.
    device.own(&shader.name, unsafe { device.create_descriptor_set_layout(&layout, None) })
}

fn compute(
    device: &Device,
    layout: vk::PipelineLayout,
    stage: vk::PipelineShaderStageCreateInfo<'_>,
) -> VkResult<vk::Pipeline> {
    let description = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
    // SAFETY: the layout was made from this shader's own bindings.
    unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[description], None) }
        .map(|made| made[0])
        .map_err(|(_, code)| code)
}

fn render(
    device: &Device,
    layout: vk::PipelineLayout,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    state: &RasterState,
) -> VkResult<vk::Pipeline> {
    let vertices = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
        .cull_mode(if state.cull_back_faces {
            vk::CullModeFlags::BACK
        } else {
            vk::CullModeFlags::NONE
        })
        .line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = match state.depth {
        Some(DepthState::TestAndWrite) => vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL),
        None => vk::PipelineDepthStencilStateCreateInfo::default(),
    };
    let color_format = state.color.map(convert::format);
    let overwrite = state.color.map(|_| {
        vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
    });
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(overwrite.as_slice());
    let depth_format = state.depth.map(|_| convert::format(Format::Depth32Float));
    let mut targets = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(color_format.as_slice())
        .depth_attachment_format(depth_format.unwrap_or(vk::Format::UNDEFINED));
    let description = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .dynamic_state(&dynamic)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut targets);
    // SAFETY: the layout was made from this shader's own bindings, and the state needs no feature.
    unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[description], None) }
        .map(|made| made[0])
        .map_err(|(_, code)| code)
}
