//! A window's images at one size, and how their kind is chosen.

use std::sync::Arc;

use ash::vk;
use claykiln_plan::{backend::DeviceError, glam::UVec2};

use super::{Vsync, semaphores};
use crate::surface::Offer;
use crate::{
    convert,
    device::{Device, Owned},
    error::{During, Result},
};

pub(super) struct Swapchain {
    pub(super) calls: ash::khr::swapchain::Device,
    pub(super) raw: vk::SwapchainKHR,
    pub(super) size: UVec2,
    pub(super) images: Vec<vk::Image>,
    /// One for each image, not each frame: only getting an image back shows that the window system
    /// has finished with its semaphore.
    pub(super) drawn: Vec<Owned<vk::Semaphore>>,
    _device: Arc<Device>,
}

impl Swapchain {
    /// Takes over from `old`, which the device must have finished with. `None` if the window has no
    /// area.
    pub(super) fn new(
        device: &Arc<Device>,
        window_size: UVec2,
        vsync: Vsync,
        old: Option<Self>,
    ) -> Result<Option<Self>> {
        let Some(surface) = &device.instance.surface else { return Ok(None) };
        let offer = surface.offer(device.adapter.raw)?;
        let Some(size) = offer.size(window_size) else { return Ok(None) };
        let format = offer.format()?;
        let description = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(offer.image_count())
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(convert::extent(size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(offer.limits.current_transform)
            .composite_alpha(offer.alpha())
            .present_mode(offer.mode(vsync))
            .clipped(true)
            .old_swapchain(old.as_ref().map_or_else(Default::default, |old| old.raw));

        let calls = ash::khr::swapchain::Device::new(&device.instance.raw, device);
        // SAFETY: a device with a surface has the extension, and each choice is from the offer.
        let raw = match unsafe { calls.create_swapchain(&description, None) } {
            // The window has changed again since the offer.
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
            other => other.during("making the window's images")?,
        };
        let (images, drawn) = Default::default();
        let mut new = Self { calls, raw, size, images, drawn, _device: device.clone() };
        // SAFETY: the swapchain is this device's.
        let images = unsafe { new.calls.get_swapchain_images(raw) };
        new.images = images.during("listing the window's images")?;
        new.drawn = semaphores(device, "image drawn", new.images.len())?;
        Ok(Some(new))
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: the presenter and the backend each wait for the device before they drop one.
        unsafe { self.calls.destroy_swapchain(self.raw, None) };
    }
}

impl Offer {
    fn size(&self, window_size: UVec2) -> Option<UVec2> {
        let vk::SurfaceCapabilitiesKHR {
            current_extent, min_image_extent, max_image_extent, ..
        } = self.limits;
        let [current, least, most] = [current_extent, min_image_extent, max_image_extent]
            .map(|extent| UVec2::new(extent.width, extent.height));
        // The greatest value means that the window takes the swapchain's size.
        let size = if current == UVec2::MAX { window_size } else { current };
        (size.min_element() > 0).then(|| size.max(least).min(most))
    }

    /// The picture's bytes are encoded already, so a format that would encode them again is no use.
    fn format(&self) -> Result<vk::SurfaceFormatKHR> {
        let takes_copies =
            self.limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST);
        let fits = |it: &vk::SurfaceFormatKHR| {
            matches!(it.format, vk::Format::B8G8R8A8_UNORM | vk::Format::R8G8B8A8_UNORM)
                && it.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
        };
        self.formats.iter().copied().find(fits).filter(|_| takes_copies).ok_or_else(|| {
            DeviceError::Unsupported("copying an 8-bit sRGB picture to this window".into())
        })
    }

    /// One more than the window system needs, so that there is one to draw into meanwhile.
    fn image_count(&self) -> u32 {
        let most = Some(self.limits.max_image_count).filter(|&most| most > 0);
        (self.limits.min_image_count + 1).min(most.unwrap_or(u32::MAX))
    }

    /// The first that there is, and opaque comes first.
    fn alpha(&self) -> vk::CompositeAlphaFlagsKHR {
        let all = self.limits.supported_composite_alpha.as_raw();
        vk::CompositeAlphaFlagsKHR::from_raw(all & all.wrapping_neg())
    }

    /// Every window has FIFO, which waits for the display.
    fn mode(&self, vsync: Vsync) -> vk::PresentModeKHR {
        let mut unpaced = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX].into_iter();
        let unpaced = unpaced.find(|mode| self.modes.contains(mode));
        unpaced.filter(|_| vsync == Vsync::Off).unwrap_or(vk::PresentModeKHR::FIFO)
    }
}

#[cfg(test)]
mod tests {
    use vk::PresentModeKHR as Mode;

    use super::*;

    fn offer(current: UVec2, modes: &[Mode]) -> Offer {
        let limits = vk::SurfaceCapabilitiesKHR::default()
            .current_extent(convert::extent(current))
            .min_image_extent(convert::extent(UVec2::ONE))
            .max_image_extent(convert::extent(UVec2::splat(4096)))
            .supported_usage_flags(vk::ImageUsageFlags::TRANSFER_DST);
        Offer { limits, formats: Vec::new(), modes: modes.into() }
    }

    #[test]
    fn the_size_is_the_surfaces_if_it_has_one_and_none_when_minimised() {
        let size = |current, window: [u32; 2]| offer(current, &[]).size(window.into());
        assert_eq!(size(UVec2::new(30, 20), [64, 48]), Some(UVec2::new(30, 20)));
        assert_eq!(size(UVec2::MAX, [9000, 48]), Some(UVec2::new(4096, 48)));
        assert_eq!(size(UVec2::ZERO, [64, 48]), None);
        assert_eq!(size(UVec2::MAX, [64, 0]), None);
    }

    #[test]
    fn vsync_is_off_only_where_it_is_both_asked_for_and_possible() {
        let mode = |modes, vsync| offer(UVec2::ONE, modes).mode(vsync);
        let all = [Mode::FIFO, Mode::MAILBOX, Mode::IMMEDIATE];
        assert_eq!(mode(&all, Vsync::On), Mode::FIFO);
        assert_eq!(mode(&all, Vsync::Off), Mode::IMMEDIATE);
        assert_eq!(mode(&all[..2], Vsync::Off), Mode::MAILBOX);
        assert_eq!(mode(&all[..1], Vsync::Off), Mode::FIFO);
    }

    #[test]
    fn a_format_that_would_encode_twice_is_never_taken() {
        let mut offer = offer(UVec2::ONE, &[]);
        offer.formats.push(vk::SurfaceFormatKHR::default().format(vk::Format::B8G8R8A8_SRGB));
        assert!(matches!(offer.format(), Err(DeviceError::Unsupported(_))));
        offer.formats.push(vk::SurfaceFormatKHR::default().format(vk::Format::B8G8R8A8_UNORM));
        assert_eq!(offer.format().unwrap().format, vk::Format::B8G8R8A8_UNORM);
    }
}
