//! Physical devices: which can be used, what they offer, and what is turned on.

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;
use claykiln_core::backend::{DeviceError, DeviceInfo, DeviceKind, Limits};
use claykiln_core::plan::SamplerDescription;

use crate::error::{During, Result};
use crate::instance::Instance;

/// More textures than a scene is likely to have, at a few bytes each on a GPU.
const TABLE_SLOTS: u32 = 1 << 16;
/// A software device spends hundreds of bytes of host memory on each slot, written or not.
const SOFTWARE_TABLE_SLOTS: u32 = 1 << 13;
/// What group 0 may take from the limits that it shares with the table.
const OTHER_DESCRIPTORS: u32 = 32;

/// A physical device that has everything the backend needs.
pub(crate) struct Adapter {
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) info: DeviceInfo,
    /// A family that draws, computes and copies.
    pub(crate) queue_family: u32,
    /// `None` if that family has no timestamps.
    pub(crate) clock: Option<Clock>,
    pub(crate) features: Features,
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
}

impl Features {
    fn of(instance: &Instance, device: vk::PhysicalDevice) -> Self {
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut all =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut v12).push_next(&mut v13);
        // SAFETY: the device is this instance's, and has Vulkan 1.3.
        unsafe { instance.raw.get_physical_device_features2(device, &mut all) };
        let v10 = all.features;
        macro_rules! keep {
            ($from:ident: $kind:ident { $($feature:ident),* $(,)? }) => {
                vk::$kind { $($feature: $from.$feature,)* ..Default::default() }
            };
        }
        Self {
            v10: keep!(v10: PhysicalDeviceFeatures {
                fragment_stores_and_atomics,
                shader_int64,
                shader_sampled_image_array_dynamic_indexing,
                shader_storage_image_extended_formats,
            })
            // It costs time in every shader, so it only keeps a fault from hiding its own report.
            .robust_buffer_access(instance.debug.is_some()),
            v12: keep!(v12: PhysicalDeviceVulkan12Features {
                descriptor_binding_partially_bound,
                descriptor_binding_sampled_image_update_after_bind,
                shader_buffer_int64_atomics,
                shader_sampled_image_array_non_uniform_indexing,
                shader_shared_int64_atomics,
                shader_subgroup_extended_types,
                timeline_semaphore,
            }),
            v13: keep!(v13: PhysicalDeviceVulkan13Features {
                dynamic_rendering,
                maintenance4,
                synchronization2,
            }),
        }
    }

    /// Whether the table is made with the flag under which many drivers have far higher limits.
    pub(crate) fn updates_after_bind(&self) -> bool {
        self.v12.descriptor_binding_sampled_image_update_after_bind == vk::TRUE
    }

    fn indexes_textures(&self) -> bool {
        self.v12.shader_sampled_image_array_non_uniform_indexing == vk::TRUE
            && self.v12.descriptor_binding_partially_bound == vk::TRUE
    }

    fn has_wide_atomics(&self) -> bool {
        self.v10.shader_int64 == vk::TRUE && self.v12.shader_buffer_int64_atomics == vk::TRUE
    }
}

/// The usable devices, in the loader's order. If there is none, the error says why.
pub(crate) fn adapters(instance: &Instance) -> Result<Vec<Adapter>> {
    // SAFETY: the instance is alive.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        // The loader's answer when its drivers find none of their hardware.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other.during("listing devices")?,
    };
    let mut refusal = DeviceError::NoDriver("no device is present".into());
    let usable: Vec<_> = devices
        .into_iter()
        .filter_map(|device| Adapter::new(instance, device).map_err(|why| refusal = why).ok())
        .collect();
    if usable.is_empty() { Err(refusal) } else { Ok(usable) }
}

impl Adapter {
    fn new(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Self> {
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
        let push = Ok(ash::khr::push_descriptor::NAME);
        if !extensions
            .during("listing extensions")?
            .iter()
            .any(|it| it.extension_name_as_c_str() == push)
        {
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

        let features = Features::of(instance, raw);
        let kind = match v10.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
            vk::PhysicalDeviceType::CPU => DeviceKind::Software,
            _ => DeviceKind::Other,
        };
        let limits = Limits {
            table_slots: table_slots(&features, &v10.limits, &v12, kind),
            wide_atomics: features.has_wide_atomics() && has_subgroups(&v11),
            buffer_bytes: v11
                .max_memory_allocation_size
                .min(v10.limits.max_storage_buffer_range.into())
                & !3,
            image_side: v10.limits.max_image_dimension2_d,
            image_layers: v10.limits.max_image_array_layers,
        };
        let driver =
            format!("{} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str()));
        let mut info = DeviceInfo::new("vulkan", name, driver, kind, limits);
        info.uuid = Some(uuid::Uuid::from_bytes(v11.device_uuid).to_string());
        Ok(Self { raw, info, queue_family, clock, features })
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

fn table_slots(
    features: &Features,
    v10: &vk::PhysicalDeviceLimits,
    v12: &vk::PhysicalDeviceVulkan12Properties<'_>,
    kind: DeviceKind,
) -> u32 {
    if !features.indexes_textures() {
        return 0;
    }
    let limit = if features.updates_after_bind() {
        v12.max_per_stage_descriptor_update_after_bind_sampled_images
            .min(v12.max_descriptor_set_update_after_bind_sampled_images)
            .min(v12.max_per_stage_update_after_bind_resources)
    } else {
        v10.max_per_stage_descriptor_sampled_images
            .min(v10.max_descriptor_set_sampled_images)
            .min(v10.max_per_stage_resources)
    };
    let wanted = if kind == DeviceKind::Software { SOFTWARE_TABLE_SLOTS } else { TABLE_SLOTS };
    limit.saturating_sub(OTHER_DESCRIPTORS + SamplerDescription::COUNT as u32).min(wanted)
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
