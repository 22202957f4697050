//! Drawing on a device that your program owns, and into its images.
//!
//! Give [`Renderer::on_device`] the device, draw as usual, and have [`Renderer::copy_to`] put each
//! picture in an image of yours. The picture never leaves the GPU. The examples `host_vulkan` and
//! `host_wgpu` are whole programs.
//!
//! The types are those of the crates that this module names with their versions.

pub use ash as ash_0_38;
pub use claykiln_vulkan::{VulkanDevice, VulkanImage, VulkanNeeds};
#[cfg(feature = "window")]
pub use raw_window_handle as raw_window_handle_0_6;
#[cfg(feature = "wgpu")]
pub use wgpu as wgpu_31;

#[cfg(doc)]
use crate::Renderer;

/// A device of yours. Make it from a [`VulkanDevice`], or from a pair of references to a wgpu device
/// and its queue.
#[derive(Debug)]
pub struct Device(pub(crate) HostDevice);

/// An image of that device. Make it from a [`VulkanImage`], or from a reference to a wgpu texture.
///
/// Its format is 8-bit RGBA or BGRA, sRGB or not; 10-bit RGB with 2-bit alpha; or 16-bit float RGBA.
/// The first two hold sRGB values, and the last linear ones. Alpha is straight.
#[derive(Debug)]
pub struct Target(pub(crate) HostImage);

#[derive(Debug)]
pub(crate) enum HostDevice {
    Vulkan(Box<VulkanDevice>),
    #[cfg(feature = "wgpu")]
    Wgpu((wgpu::Device, wgpu::Queue)),
}

#[derive(Debug)]
pub(crate) enum HostImage {
    Vulkan(VulkanImage),
    #[cfg(feature = "wgpu")]
    Wgpu(wgpu::Texture),
}

impl From<VulkanDevice> for Device {
    fn from(device: VulkanDevice) -> Self {
        Self(HostDevice::Vulkan(device.into()))
    }
}

/// The device needs WebGPU's default limits and no feature. Its callbacks stay yours: the renderer's
/// own errors come back from its calls.
#[cfg(feature = "wgpu")]
impl From<(&wgpu::Device, &wgpu::Queue)> for Device {
    fn from((device, queue): (&wgpu::Device, &wgpu::Queue)) -> Self {
        Self(HostDevice::Wgpu((device.clone(), queue.clone())))
    }
}

impl From<VulkanImage> for Target {
    fn from(image: VulkanImage) -> Self {
        Self(HostImage::Vulkan(image))
    }
}

/// The texture needs the usage `RENDER_ATTACHMENT`.
#[cfg(feature = "wgpu")]
impl From<&wgpu::Texture> for Target {
    fn from(texture: &wgpu::Texture) -> Self {
        Self(HostImage::Wgpu(texture.clone()))
    }
}
