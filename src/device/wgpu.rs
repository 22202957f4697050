//! Devices through wgpu.

use claykiln_web::WgpuBackend;
use pollster::block_on;

use super::{Device, Eligible, cuda};
use crate::{DeviceError, DeviceInfo};

pub(super) fn devices() -> Result<Vec<DeviceInfo>, DeviceError> {
    Ok(block_on(claykiln_web::devices()))
}

pub(super) fn open(eligible: Eligible) -> Result<Device, DeviceError> {
    let ranking = |devices: &[DeviceInfo]| eligible.rank(&with_uuids(devices));
    Ok(Device::Wgpu(block_on(WgpuBackend::open_with(&ranking)).map_err(with_its_cause)?.into()))
}

/// wgpu gives none. Vulkan lists the same cards under the same names, and in the same order.
fn with_uuids(devices: &[DeviceInfo]) -> Vec<DeviceInfo> {
    let needs_them = std::env::var_os(cuda::VARIABLE).is_some();
    let mut twins =
        needs_them.then(claykiln_vulkan::devices).and_then(Result::ok).unwrap_or_default();
    let with_uuid = |device: &DeviceInfo| {
        let mut device = device.clone();
        let twin = twins.iter().position(|twin| twin.name == device.name);
        device.uuid = twin.and_then(|twin| twins.remove(twin).uuid);
        device
    };
    devices.iter().map(with_uuid).collect()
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
