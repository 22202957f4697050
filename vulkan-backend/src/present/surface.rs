//! A window, as Vulkan knows it.

use ash::vk;

use crate::adapter::Adapter;
use crate::error::{During, Result};

/// Its instance owns it, and drops it before itself and after every swapchain.
pub(crate) struct Surface {
    pub(crate) calls: ash::khr::surface::Instance,
    pub(crate) raw: vk::SurfaceKHR,
}

/// What swapchains a device can make for a surface, at one moment.
pub(super) struct Offer {
    pub(super) limits: vk::SurfaceCapabilitiesKHR,
    pub(super) formats: Vec<vk::SurfaceFormatKHR>,
    pub(super) modes: Vec<vk::PresentModeKHR>,
}

impl Surface {
    /// Whether the queue of `adapter`, which is of the same instance, can present here.
    pub(crate) fn is_reached_by(&self, adapter: &Adapter) -> bool {
        let Adapter { raw, queue_family, has_swapchains, .. } = *adapter;
        // SAFETY: the device has that queue family.
        has_swapchains
            && unsafe {
                self.calls.get_physical_device_surface_support(raw, queue_family, self.raw)
            } == Ok(true)
    }

    /// `adapter` must [reach](Self::is_reached_by) this surface.
    pub(super) fn offer(&self, adapter: &Adapter) -> Result<Offer> {
        let (Self { calls, raw }, device) = (self, adapter.raw);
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
