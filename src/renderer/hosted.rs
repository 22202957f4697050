//! A renderer on its host's device.

use claykiln_vulkan::VulkanBackend;
#[cfg(feature = "wgpu")]
use claykiln_web::WgpuBackend;

use super::{Engine, Renderer, RendererOptions};
use crate::{
    Cache, DeviceError, Error,
    device::Device,
    host::{self, HostDevice, HostImage},
};

impl Renderer {
    /// Draws on a device that [your program owns](host). The options' `backend` and `device` are
    /// ignored.
    ///
    /// # Errors
    ///
    /// If the device lacks something that the renderer needs, or that the options name.
    pub fn on_device(
        device: impl Into<host::Device>,
        options: &RendererOptions,
    ) -> Result<Self, Error> {
        let store = options.cache.as_ref().map(Cache::pipelines);
        let device = match device.into().0 {
            HostDevice::Vulkan(device) => {
                Device::Vulkan(VulkanBackend::hosted(*device, store)?.into())
            }
            #[cfg(feature = "wgpu")]
            HostDevice::Wgpu((device, queue)) => {
                Device::Wgpu(WgpuBackend::hosted(&device, &queue)?.into())
            }
        };
        Ok(Self { engine: Engine::on(device, options)?, fallback: None })
    }

    /// Stretches the last frame or picture over an image of that device. It is submitted to the queue,
    /// so whatever you submit afterwards sees it.
    ///
    /// # Errors
    ///
    /// If nothing has been drawn, the image is of no [fitting kind](host::Target), or the device fails.
    pub fn copy_to(&mut self, target: impl Into<host::Target>) -> Result<(), Error> {
        let refusal = |why: &str| Err(DeviceError::Unsupported(why.into()).into());
        let is_copied = match (&mut self.engine, target.into().0) {
            (Engine::Vulkan(gpu), HostImage::Vulkan(image)) => {
                gpu.present_after(|it| it.lend(image))
            }
            #[cfg(feature = "wgpu")]
            (Engine::Wgpu(gpu), HostImage::Wgpu(texture)) => {
                gpu.present_after(|it| it.lend(texture))
            }
            _ => return refusal("the image is of another device"),
        };
        if is_copied? { Ok(()) } else { refusal("there is no picture to copy yet") }
    }
}
