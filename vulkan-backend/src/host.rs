//! Draws on a device that another program owns, and into its images.

use std::{ffi::CStr, sync::Arc};

use ash::vk;
use claykiln_plan::{backend::DeviceError, glam::UVec2, store::Store};

use crate::{
    adapter::Adapter, backend::VulkanBackend, device::Device, error::Result, instance::Instance,
    record::Destination,
};

/// What a logical device must be created with, beside whatever its owner wants. A later version may
/// ask for more, so turn on all that these fields hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VulkanNeeds {
    /// The family of the queue that the renderer is given. It draws and computes.
    pub queue_family: u32,
    /// Device extensions.
    pub extensions: Vec<&'static CStr>,
    /// For `enabled_features`.
    pub features: vk::PhysicalDeviceFeatures,
    /// For the chain of structures.
    pub features_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Likewise.
    pub features_1_3: vk::PhysicalDeviceVulkan13Features<'static>,
}

impl VulkanNeeds {
    /// What a renderer needs of `physical`, or why it cannot draw there.
    ///
    /// # Safety
    ///
    /// `instance` must be alive and made for Vulkan 1.3 or later, and `physical` one of its devices.
    pub unsafe fn of(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        let Adapter { queue_family, features, .. } =
            Adapter::new(&Instance::borrowed(instance), physical)?;
        Ok(Self {
            queue_family,
            extensions: vec![ash::khr::push_descriptor::NAME],
            features: features.v10,
            features_1_2: features.v12,
            features_1_3: features.v13,
        })
    }
}

/// A Vulkan device that its owner lends to one renderer.
pub struct VulkanDevice {
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    device: ash::Device,
    queue: vk::Queue,
}

impl VulkanDevice {
    /// The renderer destroys none of these, and submits to `queue` alone.
    ///
    /// # Safety
    ///
    /// - `device` must have been created with the [`VulkanNeeds`] of `instance` and `physical`, and
    ///   `queue` be one of its own, of their family.
    /// - All must outlive the renderer.
    /// - No other thread may use the queue during a call on the renderer.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        queue: vk::Queue,
    ) -> Self {
        Self { instance: instance.clone(), physical, device: device.clone(), queue }
    }
}

impl std::fmt::Debug for VulkanDevice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("VulkanDevice").field(&self.device.handle()).finish()
    }
}

/// An image of a [`VulkanDevice`], lent for one picture.
#[derive(Debug)]
pub struct VulkanImage {
    image: vk::Image,
    format: vk::Format,
    size: UVec2,
    layout: vk::ImageLayout,
}

impl VulkanImage {
    /// The picture replaces the image's first level and layer, whatever their layout, and leaves them
    /// in `layout`. It comes after all earlier work on the queue, and before all later.
    ///
    /// # Safety
    ///
    /// - `image` must be a 2D image of the renderer's device, with this format and size, one sample,
    ///   optimal tiling, memory, and `TRANSFER_DST` among its uses. `layout` must suit those.
    /// - It must live, and be left alone by other queues, until the queue has finished that work.
    pub unsafe fn new(
        image: vk::Image,
        format: vk::Format,
        size: vk::Extent2D,
        layout: vk::ImageLayout,
    ) -> Self {
        Self { image, format, size: UVec2::new(size.width, size.height), layout }
    }
}

impl VulkanBackend {
    /// Like [`open_with`](Self::open_with), on a device that is there already.
    pub fn hosted(host: VulkanDevice, store: Option<Arc<dyn Store>>) -> Result<Self> {
        let instance = Instance::borrowed(&host.instance);
        let mut adapter = Adapter::new(&instance, host.physical)?;
        // It takes an extension that the host is not asked for.
        adapter.features.dynamic_state.blend = false;
        Self::with(Device::on(instance, adapter, host.device)?, host.queue, store)
    }

    /// Has the next plan, if it presents, do so in `image`.
    pub fn lend(&mut self, image: VulkanImage) -> Result<()> {
        let VulkanImage { image, format, size, layout } = image;
        if !self.is_hosted() {
            return Err(DeviceError::Unsupported("the image is of another device".into()));
        }
        // Every device can blit to these.
        let holds_linear = match format {
            vk::Format::R8G8B8A8_UNORM
            | vk::Format::B8G8R8A8_UNORM
            | vk::Format::A2B10G10R10_UNORM_PACK32 => false,
            vk::Format::R8G8B8A8_SRGB
            | vk::Format::B8G8R8A8_SRGB
            | vk::Format::R16G16B16A16_SFLOAT => true,
            _ => return Err(DeviceError::Unsupported(format!("a picture in {format:?}"))),
        };
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        self.lent = Some(Destination { image, size, layout, stage, holds_linear });
        Ok(())
    }
}
