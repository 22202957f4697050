//! Pipelines, each with a layout written out from its shader's slots.
//!
//! wgpu's automatic layouts have no dynamic offsets, and leave out a binding that no entry point
//! uses, whereas a plan binds every slot.

use std::collections::HashMap;
use std::sync::Arc;

use claykiln_core::backend::DeviceError;
use claykiln_core::plan::{
    PipelineDescription, PipelineId, RasterState, ShaderCode, SlotKind, TexelKind,
};

use super::convert;
use super::fault::unknown;

#[derive(Default)]
pub(super) struct Pipelines {
    compute: HashMap<PipelineId, (wgpu::ComputePipeline, wgpu::BindGroupLayout)>,
    render: HashMap<PipelineId, (wgpu::RenderPipeline, wgpu::BindGroupLayout)>,
}

/// A shader as the device has it, which pipelines that differ only in state share.
struct Shader {
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
}

impl Pipelines {
    pub(super) fn compute(
        &self,
        id: PipelineId,
    ) -> Result<&(wgpu::ComputePipeline, wgpu::BindGroupLayout), DeviceError> {
        self.compute.get(&id).ok_or_else(|| unknown(id))
    }

    pub(super) fn render(
        &self,
        id: PipelineId,
    ) -> Result<&(wgpu::RenderPipeline, wgpu::BindGroupLayout), DeviceError> {
        self.render.get(&id).ok_or_else(|| unknown(id))
    }

    pub(super) fn create(
        &mut self,
        device: &wgpu::Device,
        pipelines: &[(PipelineId, PipelineDescription)],
    ) -> Result<(), DeviceError> {
        let mut shaders = HashMap::new();
        for (id, PipelineDescription { shader: code, raster }) in pipelines {
            if code.uses_table {
                let need = format!("the shader {:?} needs a texture table", code.name);
                return Err(DeviceError::Unsupported(need));
            }
            let shader =
                shaders.entry(Arc::as_ptr(code)).or_insert_with(|| Shader::new(device, code));
            let layout = shader.layout.clone();
            if let Some(raster) = raster {
                self.render.insert(*id, (shader.render_pipeline(device, code, raster), layout));
            } else {
                self.compute.insert(*id, (shader.compute_pipeline(device, code), layout));
            }
        }
        Ok(())
    }
}

/// Shaders initialise their own workgroup memory.
const COMPILATION: wgpu::PipelineCompilationOptions =
    wgpu::PipelineCompilationOptions { constants: &[], zero_initialize_workgroup_memory: false };

impl Shader {
    fn new(device: &wgpu::Device, code: &ShaderCode) -> Self {
        let label = Some(code.name.as_str());
        let source = wgpu::ShaderSource::Wgsl(code.wgsl.as_str().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let entries = layout_entries(code);
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&group)],
            immediate_size: 0,
        });
        Self { module, layout: group, pipeline_layout }
    }

    fn compute_pipeline(&self, device: &wgpu::Device, code: &ShaderCode) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&code.name),
            layout: Some(&self.pipeline_layout),
            module: &self.module,
            entry_point: None,
            compilation_options: COMPILATION,
            cache: None,
        })
    }

    fn render_pipeline(
        &self,
        device: &wgpu::Device,
        code: &ShaderCode,
        raster: &RasterState,
    ) -> wgpu::RenderPipeline {
        let target = raster.color.map(|format| Some(convert::format(format).into()));
        let fragment =
            has_stage(code, naga::ShaderStage::Fragment).then_some(wgpu::FragmentState {
                module: &self.module,
                entry_point: None,
                compilation_options: COMPILATION,
                targets: target.as_slice(),
            });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&code.name),
            layout: Some(&self.pipeline_layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: None,
                compilation_options: COMPILATION,
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: raster.cull_back_faces.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: raster.depth.map(convert::depth_state),
            multisample: Default::default(),
            fragment,
            multiview_mask: None,
            cache: None,
        })
    }
}

fn has_stage(code: &ShaderCode, stage: naga::ShaderStage) -> bool {
    code.module.entry_points.iter().any(|entry| entry.stage == stage)
}

/// The binding numbers of each image that the shader samples, and of the sampler that it uses.
fn sampled_pairs(code: &ShaderCode) -> Vec<(u32, u32)> {
    let number = |variable: naga::Handle<naga::GlobalVariable>| {
        Some(code.module.global_variables[variable].binding.as_ref()?.binding)
    };
    (0..code.module.entry_points.len())
        .flat_map(|index| &code.info.get_entry_point(index).sampling_set)
        .filter_map(|pair| number(pair.image).zip(number(pair.sampler)))
        .collect()
}

fn layout_entries(code: &ShaderCode) -> Vec<wgpu::BindGroupLayoutEntry> {
    let pairs = sampled_pairs(code);
    let is_compute = has_stage(code, naga::ShaderStage::Compute);
    let entries = (0..).zip(&code.slots).map(|(binding, slot)| {
        let visibility = match (is_compute, slot.in_vertex_stage) {
            (true, _) => wgpu::ShaderStages::COMPUTE,
            (false, true) => wgpu::ShaderStages::VERTEX_FRAGMENT,
            (false, false) => wgpu::ShaderStages::FRAGMENT,
        };
        let ty = binding_type(code, binding, &pairs);
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    });
    entries.collect()
}

fn binding_type(code: &ShaderCode, binding: u32, pairs: &[(u32, u32)]) -> wgpu::BindingType {
    let kind = |binding: u32| code.slots[binding as usize].kind;
    let buffer = |ty, has_dynamic_offset| wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset,
        min_binding_size: None,
    };
    match kind(binding) {
        SlotKind::Constants => buffer(wgpu::BufferBindingType::Uniform, true),
        SlotKind::Buffer { writable } => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !writable }, false)
        }
        SlotKind::Texture { texel, array } => wgpu::BindingType::Texture {
            sample_type: match texel {
                // An image that is only loaded may then have 32-bit floats, which do not filter.
                TexelKind::Float => wgpu::TextureSampleType::Float {
                    filterable: pairs.iter().any(|&(image, _)| image == binding),
                },
                TexelKind::Uint => wgpu::TextureSampleType::Uint,
                TexelKind::Depth => wgpu::TextureSampleType::Depth,
            },
            view_dimension: convert::view_dimension(array),
            multisampled: false,
        },
        SlotKind::StorageImage(format) => wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: convert::format(format),
            view_dimension: wgpu::TextureViewDimension::D2,
        },
        SlotKind::Sampler => {
            let mut images = pairs.iter().filter(|&&(_, sampler)| sampler == binding);
            let filters = images.all(|&(image, _)| {
                matches!(kind(image), SlotKind::Texture { texel: TexelKind::Float, .. })
            });
            wgpu::BindingType::Sampler(match filters {
                true => wgpu::SamplerBindingType::Filtering,
                false => wgpu::SamplerBindingType::NonFiltering,
            })
        }
    }
}
