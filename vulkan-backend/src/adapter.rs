//! Physical devices: which can be used, what they offer, and what is turned on.

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;
use claykiln_plan::{
    backend::{DeviceError, DeviceInfo, DeviceKind, Limits},
    pipeline_sort::DynamicState,
};

use crate::{
    error::{During, Result},
    instance::Instance,
    table_room::Room,
};

/// A physical device that has everything the backend needs.
pub(crate) struct Adapter {
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) info: DeviceInfo,
    /// A family that draws, computes and copies.
    pub(crate) queue_family: u32,
    /// `None` if that family has no timestamps.
    pub(crate) clock: Option<Clock>,
    pub(crate) features: Features,
    pub(crate) identity: Identity,
    /// The most commands in one indirect draw.
    pub(crate) multi_draw_commands: u32,
    pub(crate) has_swapchains: bool,
}

/// What must be the same for one driver's compiled code to serve another.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Identity {
    pub(crate) device_uuid: [u8; vk::UUID_SIZE],
    pub(crate) driver_version: u32,
    pub(crate) cache_uuid: [u8; vk::UUID_SIZE],
}

/// How to read a queue's timestamps.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    tick_ns: f64,
    valid_bits: u32,
}

impl Clock {
    pub(crate) fn elapsed_ms(self, start: u64, end: u64) -> f64 {
        let ticks = end.wrapping_sub(start) & (u64::MAX >> (64 - self.valid_bits));
        ticks as f64 * self.tick_ns * 1e-6
    }
}

/// The features to turn on: those that the device has and a plan can use.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub(crate) v10: vk::PhysicalDeviceFeatures,
    pub(crate) v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub(crate) v13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// Blending needs `VK_EXT_extended_dynamic_state3`; the rest is in Vulkan 1.3.
    pub(crate) dynamic_state: DynamicState,
}

impl Features {
    fn of(instance: &Instance, device: vk::PhysicalDevice, has_dynamic_state3: bool) -> Self {
        let mut state3 = vk::PhysicalDeviceExtendedDynamicState3FeaturesEXT::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut all =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut v12).push_next(&mut v13);
        if has_dynamic_state3 {
            all = all.push_next(&mut state3);
        }
        // SAFETY: the device is this instance's, and knows every structure in the chain.
        unsafe { instance.raw.get_physical_device_features2(device, &mut all) };
        let v10 = all.features;
        macro_rules! keep {
            ($from:ident: $kind:ident { $($feature:ident),* $(,)? }) => {
                vk::$kind { $($feature: $from.$feature,)* ..Default::default() }
            };
        }
        Self {
            v10: keep!(v10: PhysicalDeviceFeatures {
                draw_indirect_first_instance,
                fragment_stores_and_atomics,
                full_draw_index_uint32,
                multi_draw_indirect,
                shader_int64,
                shader_sampled_image_array_dynamic_indexing,
                shader_storage_buffer_array_dynamic_indexing,
                shader_storage_image_extended_formats,
                texture_compression_bc,
            }),
            v12: keep!(v12: PhysicalDeviceVulkan12Features {
                descriptor_binding_partially_bound,
                descriptor_binding_sampled_image_update_after_bind,
                descriptor_binding_storage_buffer_update_after_bind,
                shader_buffer_int64_atomics,
                shader_sampled_image_array_non_uniform_indexing,
                shader_shared_int64_atomics,
                shader_storage_buffer_array_non_uniform_indexing,
                shader_subgroup_extended_types,
                timeline_semaphore,
            }),
            v13: keep!(v13: PhysicalDeviceVulkan13Features {
                dynamic_rendering,
                maintenance4,
                pipeline_creation_cache_control,
                synchronization2,
            }),
            dynamic_state: DynamicState {
                cull_and_depth: true,
                blend: state3.extended_dynamic_state3_color_blend_enable == vk::TRUE,
            },
        }
    }

    /// Whether the table is made with the flag under which many drivers have far higher limits.
    pub(crate) fn updates_after_bind(&self) -> bool {
        self.v12.descriptor_binding_sampled_image_update_after_bind == vk::TRUE
            && self.v12.descriptor_binding_storage_buffer_update_after_bind == vk::TRUE
    }

    fn indexes_descriptors(&self) -> bool {
        ![
            self.v10.shader_sampled_image_array_dynamic_indexing,
            self.v10.shader_storage_buffer_array_dynamic_indexing,
            self.v12.shader_sampled_image_array_non_uniform_indexing,
            self.v12.shader_storage_buffer_array_non_uniform_indexing,
            self.v12.descriptor_binding_partially_bound,
        ]
        .contains(&vk::FALSE)
    }

    fn has_multi_draw(&self) -> bool {
        self.v10.multi_draw_indirect == vk::TRUE
            && self.v10.draw_indirect_first_instance == vk::TRUE
    }

    fn has_wide_atomics(&self) -> bool {
        self.v10.shader_int64 == vk::TRUE && self.v12.shader_buffer_int64_atomics == vk::TRUE
    }
}

/// The usable devices, in the loader's order, and what is wrong with one of any others. If none is usable,
/// that is the error.
pub(crate) fn adapters(instance: &Instance) -> Result<(Vec<Adapter>, Option<DeviceError>)> {
    // SAFETY: the instance is alive.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        // The loader's answer when its drivers find none of their hardware.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other.during("listing devices")?,
    };
    let mut refusal = None;
    let usable: Vec<_> = devices
        .into_iter()
        .filter_map(|device| Adapter::new(instance, device).map_err(|why| refusal = Some(why)).ok())
        .collect();
    if usable.is_empty() {
        return Err(refusal.unwrap_or_else(|| DeviceError::NoDriver("no device is present".into())));
    }
    Ok((usable, refusal))
}

impl Adapter {
    pub(crate) fn new(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the device is this instance's.
        let (v10, families, extensions) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw),
            )
        };
        let name = text(v10.device_name_as_c_str());
        let lacks = |what| DeviceError::Unsupported(format!("{name} lacks {what}"));
        if v10.api_version < vk::API_VERSION_1_3 {
            return Err(lacks("Vulkan 1.3"));
        }
        let extensions = extensions.during("listing extensions")?;
        let has = |name| extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        if !has(ash::khr::push_descriptor::NAME) {
            return Err(lacks("VK_KHR_push_descriptor"));
        }
        let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let (queue_family, family) = (0..)
            .zip(families)
            .find(|(_, family)| family.queue_flags.contains(work))
            .ok_or_else(|| lacks("a queue that draws and computes"))?;
        let clock = (family.timestamp_valid_bits > 0).then_some(Clock {
            tick_ns: v10.limits.timestamp_period.into(),
            valid_bits: family.timestamp_valid_bits,
        });

        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut all =
            vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12);
        // SAFETY: the device has Vulkan 1.3, so it knows both structures.
        unsafe { instance.raw.get_physical_device_properties2(raw, &mut all) };

        let mut features =
            Features::of(instance, raw, has(ash::ext::extended_dynamic_state3::NAME));
        // It costs time in every shader, so it only keeps a fault from hiding its own report.
        if instance.debug.is_some() {
            features.v10.robust_buffer_access = v12.robust_buffer_access_update_after_bind;
        }
        let room = match (features.indexes_descriptors(), features.updates_after_bind()) {
            (false, _) => Room::default(),
            (true, false) => Room::of(&v10.limits),
            (true, true) => Room::after_bind(&v12),
        };
        let kind = match v10.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
            vk::PhysicalDeviceType::CPU => DeviceKind::Software,
            _ => DeviceKind::Other,
        };
        let limits = Limits {
            table_slots: room.table_slots(kind),
            multi_draw: features.has_multi_draw(),
            wide_atomics: features.has_wide_atomics() && has_subgroups(&v11),
            block_textures: features.v10.texture_compression_bc == vk::TRUE,
            buffer_bytes: v11
                .max_memory_allocation_size
                .min(v10.limits.max_storage_buffer_range.into())
                & !3,
            image_side: v10.limits.max_image_dimension2_d.min(v10.limits.max_image_dimension_cube),
            image_layers: v10.limits.max_image_array_layers.min(v10.limits.max_image_dimension3_d),
        };
        let driver =
            format!("{} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str()));
        let mut info = DeviceInfo::new("vulkan", name, driver, kind, limits);
        info.uuid = Some(uuid::Uuid::from_bytes(v11.device_uuid).to_string());
        let identity = Identity {
            device_uuid: v11.device_uuid,
            driver_version: v10.driver_version,
            cache_uuid: v10.pipeline_cache_uuid,
        };
        Ok(Self {
            raw,
            info,
            queue_family,
            clock,
            features,
            identity,
            multi_draw_commands: v10.limits.max_draw_indirect_count,
            has_swapchains: has(ash::khr::swapchain::NAME),
        })
    }
}

/// Whether compute shaders have every subgroup operation of WGSL but those on quads.
fn has_subgroups(v11: &vk::PhysicalDeviceVulkan11Properties<'_>) -> bool {
    use vk::SubgroupFeatureFlags as Operations;
    let needed = Operations::BASIC
        | Operations::VOTE
        | Operations::BALLOT
        | Operations::ARITHMETIC
        | Operations::SHUFFLE
        | Operations::SHUFFLE_RELATIVE;
    v11.subgroup_supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
        && v11.subgroup_supported_operations.contains(needed)
}

fn text(name: std::result::Result<&CStr, FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elapsed_time_survives_the_counter_wrapping() {
        let clock = Clock { tick_ns: 1000.0, valid_bits: 36 };
        assert_eq!(clock.elapsed_ms((1 << 36) - 500, 1500), 2.0);
    }
}
