//! Finding and opening a device.

use std::sync::Arc;

use claykiln_core::{
    backend::{Limits, choose_device},
    store::Store,
};
use claykiln_vulkan::VulkanBackend;
use claykiln_web::WgpuBackend;
use pollster::block_on;

use crate::{Cache, DeviceError, DeviceInfo, DeviceKind, RendererOptions};

/// A way of drawing. All give the same picture, but that the reference draws no effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Vulkan 1.3, directly. It is the fastest.
    Vulkan,
    /// Vulkan, Metal or DirectX 12 through wgpu.
    Wgpu,
    /// Plain code on the CPU. It needs no driver.
    Reference,
}

/// The devices of `backend`, in the order of their indices.
///
/// # Errors
///
/// If it has none. The error says what is missing.
pub fn devices(backend: Backend) -> Result<Vec<DeviceInfo>, DeviceError> {
    let devices = match backend {
        Backend::Vulkan => claykiln_vulkan::devices()?,
        Backend::Wgpu => block_on(claykiln_web::devices()),
        Backend::Reference => vec![processor()],
    };
    choose_device(&devices, None)?;
    Ok(devices)
}

/// The device of the software reference.
pub(crate) fn processor() -> DeviceInfo {
    let driver = concat!("claykiln ", env!("CARGO_PKG_VERSION")).into();
    DeviceInfo::new("reference", "CPU".into(), driver, DeviceKind::Software, Limits::WEBGPU)
}

pub(crate) enum Device {
    Vulkan(Box<VulkanBackend>),
    Wgpu(Box<WgpuBackend>),
    Processor,
}

/// Opens what `options` ask for. The error beside it says why no GPU serves in its place.
pub(crate) fn open(
    options: &RendererOptions,
) -> Result<(Device, Option<DeviceError>), DeviceError> {
    let wanted = options.device.as_deref();
    let store = options.cache.as_ref().map(Cache::pipelines);
    let vulkan = |backend| Device::Vulkan(Box::new(backend));
    let named = match options.backend {
        Some(Backend::Vulkan) => VulkanBackend::open_with(wanted, store).map(vulkan),
        Some(Backend::Wgpu) => open_wgpu(wanted),
        Some(Backend::Reference) => {
            choose_device(&[processor()], wanted).map(|_| Device::Processor)
        }
        None if wanted.is_some() => open_any(wanted, store),
        None => {
            let no_gpu = match open_hardware(store.clone()) {
                Ok(device) => return Ok((device, None)),
                Err(no_gpu) => no_gpu,
            };
            // The reference starts at once, while a software driver first compiles every shader.
            // But only a driver has tiers, rasterisers and paths.
            let RendererOptions { tier, raster, path, .. } = options;
            let needs_driver = tier.is_some() || raster.is_some() || path.is_some();
            let device = if needs_driver { open_any(None, store)? } else { Device::Processor };
            return Ok((device, Some(no_gpu)));
        }
    };
    Ok((named?, None))
}

fn open_wgpu(wanted: Option<&str>) -> Result<Device, DeviceError> {
    Ok(Device::Wgpu(Box::new(block_on(WgpuBackend::open(wanted)).map_err(with_its_cause)?)))
}

/// wgpu only finds no device. On Linux it needs Vulkan's loader, and Vulkan says if that is missing.
fn with_its_cause(error: DeviceError) -> DeviceError {
    match error {
        DeviceError::NoDriver(_) if cfg!(target_os = "linux") => match claykiln_vulkan::devices() {
            Err(cause @ DeviceError::NoLoader(_)) => cause,
            _ => error,
        },
        _ => error,
    }
}

/// Where both backends fail, Vulkan's error is the one that says what is missing.
fn open_any(wanted: Option<&str>, store: Option<Arc<dyn Store>>) -> Result<Device, DeviceError> {
    let vulkan =
        VulkanBackend::open_with(wanted, store).map(|backend| Device::Vulkan(Box::new(backend)));
    vulkan.or_else(|error| open_wgpu(wanted).or(Err(error)))
}

fn open_hardware(store: Option<Arc<dyn Store>>) -> Result<Device, DeviceError> {
    let vulkan = VulkanBackend::open_hardware(None, store);
    vulkan.map(|backend| Device::Vulkan(Box::new(backend))).or_else(|error| {
        let devices = block_on(claykiln_web::devices());
        let has_gpu = devices.iter().any(|device| device.kind != DeviceKind::Software);
        if has_gpu { open_wgpu(None) } else { Err(error) }
    })
}
