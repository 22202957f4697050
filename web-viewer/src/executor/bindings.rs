//! Bind groups, kept from frame to frame, and the constants and samplers that they point at.
//!
//! Each plan's constants overwrite the last one's, which the queue orders after the work that read
//! them. Blocks are reached by dynamic offset. A bind group therefore depends only on its
//! resources, and a frame that binds what an earlier one did creates none.

use std::collections::HashMap;

use claykiln_plan::{
    Binding, Bound, CONSTANTS_ALIGNMENT, Filter, FramePlan, Resource, SamplerDescription, Span,
    backend::{DeviceError, Limits},
};

use super::{
    convert,
    resources::{Resources, plain_buffer},
};

/// Room for 256 blocks, which is more than a frame of GPU-driven passes has.
const FIRST_RING_BYTES: u64 = 256 * CONSTANTS_ALIGNMENT as u64;

pub(super) struct Bindings {
    device: wgpu::Device,
    ring: wgpu::Buffer,
    /// By description, and by whether the layout lets it filter.
    samplers: HashMap<SamplerDescription, wgpu::Sampler>,
    groups: HashMap<wgpu::BindGroupLayout, HashMap<Vec<Bound>, wgpu::BindGroup>>,
    /// What the latest call of [`Bindings::group`] bound, with every block of constants at zero.
    key: Vec<Bound>,
    /// Where those blocks really are.
    offsets: Vec<u32>,
}

impl Bindings {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            ring: create_ring(device, FIRST_RING_BYTES),
            samplers: HashMap::new(),
            groups: HashMap::new(),
            key: Vec::new(),
            offsets: Vec::new(),
        }
    }

    pub(super) fn held_bytes(&self) -> u64 {
        self.ring.size()
    }

    /// Sends the plan's constants to the ring, which grows if they do not fit.
    pub(super) fn write_constants(
        &mut self,
        queue: &wgpu::Queue,
        limits: &Limits,
        plan: &FramePlan,
    ) -> Result<(), DeviceError> {
        let (bytes, limit) = (plan.constants.len() as u64, limits.buffer_bytes);
        if bytes > limit {
            let need = format!("the constants need {bytes} bytes, and the limit is {limit}");
            return Err(DeviceError::Unsupported(need));
        }
        if bytes > self.ring.size() {
            self.ring.destroy();
            self.ring = create_ring(&self.device, bytes.next_power_of_two().min(limit & !3));
            self.groups.clear();
        }
        queue.write_buffer(&self.ring, 0, &plan.constants);
        Ok(())
    }

    /// The bind group that gives a pipeline `bindings`, and its dynamic offsets.
    pub(super) fn group(
        &mut self,
        layout: &wgpu::BindGroupLayout,
        bindings: &[Binding],
        resources: &Resources,
    ) -> Result<(wgpu::BindGroup, &[u32]), DeviceError> {
        self.key.clear();
        self.offsets.clear();
        for binding in bindings {
            self.key.push(match binding.to {
                Bound::Constants(block) => {
                    self.offsets.push(block.start as u32);
                    Bound::Constants(Span { start: 0, ..block })
                }
                other => other,
            });
        }
        if let Some(group) = self.groups.get(layout).and_then(|made| made.get(&self.key)) {
            return Ok((group.clone(), &self.offsets));
        }
        let group = self.create_group(layout, resources)?;
        let made = self.groups.entry(layout.clone()).or_default();
        made.insert(self.key.clone(), group.clone());
        Ok((group, &self.offsets))
    }

    /// Drops the groups that hold any of `retired`, whose ids may come to mean something else.
    pub(super) fn forget(&mut self, retired: &[Resource]) {
        if retired.is_empty() {
            return;
        }
        let is_retired = |to: &Bound| matches!(to, Bound::Resource(id, _) if retired.contains(id));
        for made in self.groups.values_mut() {
            made.retain(|key, _| !key.iter().any(is_retired));
        }
    }

    fn create_group(
        &mut self,
        layout: &wgpu::BindGroupLayout,
        resources: &Resources,
    ) -> Result<wgpu::BindGroup, DeviceError> {
        for to in &self.key {
            if let Bound::Sampler(description) = *to {
                let create = || create_sampler(&self.device, description);
                self.samplers.entry(description).or_insert_with(create);
            }
        }
        let mut entries = Vec::with_capacity(self.key.len());
        for (index, to) in self.key.iter().enumerate() {
            let resource = match *to {
                Bound::Constants(block) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    size: wgpu::BufferSize::new(block.len as u64),
                    ..self.ring.as_entire_buffer_binding()
                }),
                Bound::Ring => self.ring.as_entire_binding(),
                Bound::Resource(Resource::Buffer(id), _) => {
                    resources.buffer(id)?.as_entire_binding()
                }
                Bound::Resource(Resource::Image(id), _) => {
                    wgpu::BindingResource::TextureView(&resources.image(id)?.view)
                }
                Bound::Sampler(description) => {
                    wgpu::BindingResource::Sampler(&self.samplers[&description])
                }
            };
            entries.push(wgpu::BindGroupEntry { binding: index as u32, resource });
        }
        Ok(self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        }))
    }
}

fn create_ring(device: &wgpu::Device, bytes: u64) -> wgpu::Buffer {
    let usage =
        wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    plain_buffer(device, "constants", bytes, usage)
}

fn create_sampler(device: &wgpu::Device, description: SamplerDescription) -> wgpu::Sampler {
    let mipmap_filter = match description.mip {
        Filter::Nearest => wgpu::MipmapFilterMode::Nearest,
        _ => wgpu::MipmapFilterMode::Linear,
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: convert::address_mode(description.wrap[0]),
        address_mode_v: convert::address_mode(description.wrap[1]),
        address_mode_w: convert::address_mode(description.wrap[1]),
        mag_filter: convert::filter(description.filter),
        min_filter: convert::filter(description.filter),
        mipmap_filter,
        ..Default::default()
    })
}
