//! The samplers, and the texture table that shaders reach as group 1.

use std::sync::Arc;

use ash::vk;
use claykiln_core::backend::{DeviceError, FRAMES_IN_FLIGHT};
use claykiln_core::plan::{Access, FramePlan, SamplerDescription};

use crate::convert;
use crate::device::{Device, Owned};
use crate::error::{During, Result};
use crate::resources::Resources;

/// Every sampler that a plan can name.
pub(crate) struct Samplers(Vec<Owned<vk::Sampler>>);

impl Samplers {
    pub(crate) fn new(device: &Arc<Device>) -> Result<Self> {
        let samplers = SamplerDescription::all().into_iter().map(|sampler| {
            // SAFETY: the description needs no feature.
            device
                .own("sampler", unsafe { device.create_sampler(&convert::sampler(sampler), None) })
        });
        samplers.collect::<Result<_>>().map(Self)
    }

    pub(crate) fn get(&self, sampler: SamplerDescription) -> vk::Sampler {
        self.0[sampler.index()].raw()
    }
}

/// One copy for each frame in flight, so that a plan writes a copy that the device is not reading.
pub(crate) struct Table {
    copies: Vec<vk::DescriptorSet>,
    _pool: Owned<vk::DescriptorPool>,
    pub(crate) layout: Owned<vk::DescriptorSetLayout>,
}

impl Table {
    /// `samplers` must outlive the table.
    pub(crate) fn new(device: &Arc<Device>, samplers: &Samplers) -> Result<Self> {
        let slots = device.adapter.info.limits.table_slots;
        if slots == 0 {
            return Err(DeviceError::Unsupported("it has no descriptor indexing".into()));
        }
        let samplers = SamplerDescription::all().map(|sampler| samplers.get(sampler));
        let binding = |number, kind| {
            use vk::ShaderStageFlags as Stage;
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .stage_flags(Stage::COMPUTE | Stage::VERTEX | Stage::FRAGMENT)
        };
        let bindings = [
            binding(0, vk::DescriptorType::SAMPLED_IMAGE).descriptor_count(slots),
            binding(1, vk::DescriptorType::SAMPLER).immutable_samplers(&samplers),
        ];
        let sizes = bindings.map(|binding| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: binding.descriptor_count * FRAMES_IN_FLIGHT as u32,
        });

        let mut flags = [vk::DescriptorBindingFlags::PARTIALLY_BOUND, Default::default()];
        let mut layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let mut pool = vk::DescriptorPoolCreateInfo::default()
            .max_sets(FRAMES_IN_FLIGHT as u32)
            .pool_sizes(&sizes);
        if device.adapter.features.updates_after_bind() {
            flags[0] |= vk::DescriptorBindingFlags::UPDATE_AFTER_BIND;
            layout.flags = vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL;
            pool.flags = vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND;
        }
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
        Ok(Self { copies, _pool: pool, layout })
    }

    /// The copy that `plan` writes and reads.
    pub(crate) fn copy(&self, plan: &FramePlan) -> vk::DescriptorSet {
        self.copies[plan.number as usize % FRAMES_IN_FLIGHT]
    }

    /// Applies the plan's writes. The last plan that read its copy must have finished.
    pub(crate) fn write(
        &self,
        device: &Device,
        plan: &FramePlan,
        resources: &Resources,
    ) -> Result<()> {
        /// Writes go to the driver in batches that fit on the stack.
        const BATCH: usize = 64;
        let slots = device.adapter.info.limits.table_slots;
        for batch in plan.table_writes.chunks(BATCH) {
            let mut images = [vk::DescriptorImageInfo::default(); BATCH];
            let mut writes = [vk::WriteDescriptorSet::default(); BATCH];
            for ((&(slot, id), info), write) in batch.iter().zip(&mut images).zip(&mut writes) {
                if slot >= slots {
                    let fault = format!("slot {slot} is past the table's {slots} textures");
                    return Err(DeviceError::Unsupported(fault));
                }
                let image = resources.images.get(id.0)?;
                info.image_view = image.view();
                info.image_layout = convert::layout(image.description.usage, Access::Read);
                *write = vk::WriteDescriptorSet::default()
                    .dst_set(self.copy(plan))
                    .dst_array_element(slot)
                    .descriptor_type(vk::DescriptorType::SAMPLED_IMAGE)
                    .image_info(std::slice::from_ref(info));
            }
            // SAFETY: the slots and the views exist, and the device is not using this copy.
            unsafe { device.update_descriptor_sets(&writes[..batch.len()], &[]) };
        }
        Ok(())
    }
}
