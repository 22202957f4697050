//! Shares out a device's descriptors among the table's arrays.

use ash::vk;
use claykiln_plan::{
    SamplerDescription, TableArray,
    backend::{DeviceKind, FRAMES_IN_FLIGHT},
};

type Slots = [u32; TableArray::ALL.len()];

/// More than a scene is likely to show at once, at a few bytes each on a GPU.
const WANTED: Slots = [1 << 16, 1 << 12, 1 << 12, 1 << 14];
/// A software device spends hundreds of bytes of host memory on each slot, written or not.
const WANTED_IN_SOFTWARE: Slots = [1 << 13, 1 << 9, 1 << 9, 1 << 12];
/// What group 0 and the targets may take from each limit that they share with the table.
const OTHER_DESCRIPTORS: u32 = 34;

/// How many descriptors one shader stage can be given.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    images: u32,
    buffers: u32,
    all: u32,
}

impl Room {
    pub(crate) fn of(limits: &vk::PhysicalDeviceLimits) -> Self {
        Self {
            images: (limits.max_per_stage_descriptor_sampled_images)
                .min(limits.max_descriptor_set_sampled_images),
            buffers: (limits.max_per_stage_descriptor_storage_buffers)
                .min(limits.max_descriptor_set_storage_buffers),
            all: limits.max_per_stage_resources,
        }
    }

    /// For a table that is made with the update-after-bind flags.
    pub(crate) fn after_bind(limits: &vk::PhysicalDeviceVulkan12Properties<'_>) -> Self {
        let in_each_copy =
            limits.max_update_after_bind_descriptors_in_all_pools / FRAMES_IN_FLIGHT as u32;
        Self {
            images: (limits.max_per_stage_descriptor_update_after_bind_sampled_images)
                .min(limits.max_descriptor_set_update_after_bind_sampled_images),
            buffers: (limits.max_per_stage_descriptor_update_after_bind_storage_buffers)
                .min(limits.max_descriptor_set_update_after_bind_storage_buffers),
            all: limits.max_per_stage_update_after_bind_resources.min(in_each_copy),
        }
    }

    /// Where room is short, flat images get most of it. If an array would be empty, all are.
    pub(crate) fn table_slots(self, kind: DeviceKind) -> Slots {
        let [flat, volumes, cubes, blocks] =
            if kind == DeviceKind::Software { WANTED_IN_SOFTWARE } else { WANTED };
        let all = self.all.saturating_sub(OTHER_DESCRIPTORS + SamplerDescription::COUNT as u32);
        let blocks = blocks.min(self.buffers.saturating_sub(OTHER_DESCRIPTORS)).min(all / 4);
        let images = self.images.saturating_sub(OTHER_DESCRIPTORS).min(all - blocks);
        let [volumes, cubes] = [volumes, cubes].map(|wanted| wanted.min(images / 16));
        let slots = [flat.min(images - volumes - cubes), volumes, cubes, blocks];
        if slots.contains(&0) { Slots::default() } else { slots }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arrays_keep_within_every_limit_and_are_all_there_or_none() {
        let slots =
            |images, buffers, all| Room { images, buffers, all }.table_slots(DeviceKind::Discrete);
        assert_eq!(slots(1 << 20, 1 << 20, u32::MAX), WANTED);
        assert_eq!(slots(1634, 98, u32::MAX), [1400, 100, 100, 64]);
        assert_eq!(slots(1 << 20, 1 << 20, 710), [420, 30, 30, 160]);
        assert_eq!(slots(1 << 20, 16, u32::MAX), [0; 4]);
    }
}
