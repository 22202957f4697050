//! The arrays of descriptors that shaders reach as group 1.

use std::sync::Arc;

use ash::vk;
use claykiln_plan::{
    FramePlan, SamplerDescription, TableArray,
    backend::{DeviceError, FRAMES_IN_FLIGHT},
};

use crate::{
    device::{Device, Owned},
    error::{During, Result},
    samplers::Samplers,
};

/// The error for work that needs the table, on a device that has none.
pub(crate) fn absent() -> DeviceError {
    DeviceError::Unsupported("it has no descriptor indexing".into())
}

pub(crate) struct TableLayout {
    pub(crate) raw: Owned<vk::DescriptorSetLayout>,
    _samplers: Arc<Samplers>,
}

/// One copy for each frame in flight, so that a plan writes a copy that the device is not reading.
pub(crate) struct Table {
    pub(crate) copies: Vec<vk::DescriptorSet>,
    _pool: Owned<vk::DescriptorPool>,
    pub(crate) layout: Arc<TableLayout>,
}

impl Table {
    /// The device's limits must give it slots.
    pub(crate) fn new(device: &Arc<Device>, samplers: &Arc<Samplers>) -> Result<Self> {
        use vk::ShaderStageFlags as Stage;
        let binding = |number, kind| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .stage_flags(Stage::COMPUTE | Stage::VERTEX | Stage::FRAGMENT)
        };
        let slots = device.adapter.info.limits.table_slots;
        let mut bindings = Vec::from_iter(TableArray::ALL.map(|array| {
            binding(array as u32, descriptor_type(array)).descriptor_count(slots[array as usize])
        }));
        let every_sampler = SamplerDescription::all().map(|sampler| samplers.get(sampler));
        bindings.push(
            binding(TableArray::SAMPLERS_BINDING, vk::DescriptorType::SAMPLER)
                .immutable_samplers(&every_sampler),
        );
        let sizes = Vec::from_iter(bindings.iter().map(|binding| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: binding.descriptor_count * FRAMES_IN_FLIGHT as u32,
        }));

        let mut sparse = vk::DescriptorBindingFlags::PARTIALLY_BOUND;
        let mut layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let mut pool = vk::DescriptorPoolCreateInfo::default()
            .max_sets(FRAMES_IN_FLIGHT as u32)
            .pool_sizes(&sizes);
        if device.adapter.features.updates_after_bind() {
            sparse |= vk::DescriptorBindingFlags::UPDATE_AFTER_BIND;
            layout.flags = vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL;
            pool.flags = vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND;
        }
        let mut flags = vec![sparse; TableArray::ALL.len()];
        flags.push(vk::DescriptorBindingFlags::empty());
        let mut flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let layout = layout.push_next(&mut flags);

        // SAFETY: a device with table slots has these features, and limits that allow the counts.
        let layout =
            device.own("table", unsafe { device.create_descriptor_set_layout(&layout, None) })?;
        // SAFETY: as for the layout.
        let pool = device.own("table", unsafe { device.create_descriptor_pool(&pool, None) })?;
        let layouts = [layout.raw(); FRAMES_IN_FLIGHT];
        let request = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw())
            .set_layouts(&layouts);
        // SAFETY: the pool is new, and has room for exactly these sets.
        let copies =
            unsafe { device.allocate_descriptor_sets(&request) }.during("making the table")?;
        let layout = Arc::new(TableLayout { raw: layout, _samplers: samplers.clone() });
        Ok(Self { copies, _pool: pool, layout })
    }

    /// The copy that `plan` writes and reads.
    pub(crate) fn copy(&self, plan: &FramePlan) -> vk::DescriptorSet {
        self.copies[plan.table_copy]
    }
}

pub(crate) fn descriptor_type(array: TableArray) -> vk::DescriptorType {
    match array {
        TableArray::Block => vk::DescriptorType::STORAGE_BUFFER,
        _ => vk::DescriptorType::SAMPLED_IMAGE,
    }
}
