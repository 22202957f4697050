//! A window, as Vulkan knows it.

use ash::vk;

use crate::error::{During, Result};

/// Its instance owns it, and drops it before itself and after every swapchain.
pub(crate) struct Surface {
    pub(crate) calls: ash::khr::surface::Instance,
    pub(crate) raw: vk::SurfaceKHR,
}

/// What swapchains a device can make for a surface, at one moment.
pub(crate) struct Offer {
    pub(crate) limits: vk::SurfaceCapabilitiesKHR,
    pub(crate) formats: Vec<vk::SurfaceFormatKHR>,
    pub(crate) modes: Vec<vk::PresentModeKHR>,
}

impl Surface {
    /// Whether this queue family of `device`, which is of the same instance, can present here.
    pub(crate) fn is_reached_by(&self, device: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the device has that queue family.
        let supported = unsafe {
            self.calls.get_physical_device_surface_support(device, queue_family, self.raw)
        };
        supported == Ok(true)
    }

    /// `device` must [reach](Self::is_reached_by) this surface.
    pub(crate) fn offer(&self, device: vk::PhysicalDevice) -> Result<Offer> {
        let Self { calls, raw } = self;
        // SAFETY: the device is of the same instance, and supports the surface.
        let (formats, modes, limits) = unsafe {
            (
                calls.get_physical_device_surface_formats(device, *raw),
                calls.get_physical_device_surface_present_modes(device, *raw),
                calls.get_physical_device_surface_capabilities(device, *raw),
            )
        };
        let action = "asking what the window can show";
        Ok(Offer {
            limits: limits.during(action)?,
            formats: formats.during(action)?,
            modes: modes.during(action)?,
        })
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain keeps its device and so the instance alive, so none is left.
        unsafe { self.calls.destroy_surface(self.raw, None) };
    }
}
