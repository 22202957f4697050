//! A shader as the device has it, with a layout written out from its slots.
//!
//! wgpu's automatic layouts have no dynamic offsets, and leave out a binding that no entry point
//! uses, whereas a plan binds every slot.

use claykiln_plan::{RasterState, ShaderCode, SlotKind, TexelKind, backend::DeviceError};

use crate::executor::convert;

/// Pipelines that differ only in state share one.
pub(super) struct Shader<'a> {
    name: &'a str,
    module: wgpu::ShaderModule,
    has_fragment_stage: bool,
    layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
}

/// A pipeline, and the layout of its bind group.
pub(super) enum Pipeline {
    Compute(wgpu::ComputePipeline, wgpu::BindGroupLayout),
    Render(wgpu::RenderPipeline, wgpu::BindGroupLayout),
}

/// Shaders initialise their own workgroup memory.
const COMPILATION: wgpu::PipelineCompilationOptions =
    wgpu::PipelineCompilationOptions { constants: &[], zero_initialize_workgroup_memory: false };

impl<'a> Shader<'a> {
    pub(super) fn new(device: &wgpu::Device, code: &'a ShaderCode) -> Result<Self, DeviceError> {
        let name = &*code.name;
        if code.uses_table {
            return Err(DeviceError::Unsupported(format!("the shader {name:?} needs a table")));
        }
        let (parsed, info) = code.parse()?;
        let entries = layout_entries(code, &parsed, &info);
        let (label, source) = (Some(name), wgpu::ShaderSource::Wgsl(code.wgsl().into()));
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&group)],
            immediate_size: 0,
        });
        let has_fragment_stage = has_stage(&parsed, naga::ShaderStage::Fragment);
        Ok(Self { name, module, has_fragment_stage, layout: group, pipeline_layout })
    }

    pub(super) fn pipeline(&self, device: &wgpu::Device, raster: Option<RasterState>) -> Pipeline {
        match raster {
            Some(state) => {
                Pipeline::Render(self.render_pipeline(device, state), self.layout.clone())
            }
            None => Pipeline::Compute(self.compute_pipeline(device), self.layout.clone()),
        }
    }

    fn compute_pipeline(&self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.name),
            layout: Some(&self.pipeline_layout),
            module: &self.module,
            entry_point: None,
            compilation_options: COMPILATION,
            cache: None,
        })
    }

    fn render_pipeline(&self, device: &wgpu::Device, raster: RasterState) -> wgpu::RenderPipeline {
        let target = |format| {
            Some(wgpu::ColorTargetState {
                blend: raster.blend.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..convert::format(format).into()
            })
        };
        let targets = Vec::from_iter(raster.colors.iter().map(target));
        let fragment = self.has_fragment_stage.then_some(wgpu::FragmentState {
            module: &self.module,
            entry_point: None,
            compilation_options: COMPILATION,
            targets: &targets,
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.name),
            layout: Some(&self.pipeline_layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: None,
                compilation_options: COMPILATION,
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: convert::culled_face(raster.cull),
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

fn has_stage(module: &naga::Module, stage: naga::ShaderStage) -> bool {
    module.entry_points.iter().any(|entry| entry.stage == stage)
}

/// The binding numbers of each image that the shader samples, and of the sampler that it uses.
fn sampled_pairs(module: &naga::Module, info: &naga::valid::ModuleInfo) -> Vec<(u32, u32)> {
    let number = |variable: naga::Handle<naga::GlobalVariable>| {
        Some(module.global_variables[variable].binding.as_ref()?.binding)
    };
    (0..module.entry_points.len())
        .flat_map(|index| &info.get_entry_point(index).sampling_set)
        .filter_map(|pair| number(pair.image).zip(number(pair.sampler)))
        .collect()
}

fn layout_entries(
    code: &ShaderCode,
    module: &naga::Module,
    info: &naga::valid::ModuleInfo,
) -> Vec<wgpu::BindGroupLayoutEntry> {
    let pairs = sampled_pairs(module, info);
    let is_compute = has_stage(module, naga::ShaderStage::Compute);
    let entries = (0..).zip(&*code.slots).map(|(binding, slot)| {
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
