//! Finds adapters, says what each can do, and opens one.

use claykiln_plan::backend::{DeviceError, DeviceInfo, DeviceKind, DeviceRanking, Limits};

const IN_BROWSER: bool = cfg!(target_arch = "wasm32");

/// Every device that wgpu can use. A browser offers at most one.
pub async fn devices() -> Vec<DeviceInfo> {
    adapters().await.iter().map(describe).collect()
}

/// Opens the device that `ranking` puts first.
pub(super) async fn open(
    ranking: DeviceRanking<'_>,
) -> Result<(DeviceInfo, wgpu::Device, wgpu::Queue), DeviceError> {
    let adapters = adapters().await;
    let mut devices: Vec<_> = adapters.iter().map(describe).collect();
    let index = ranking(&devices)?[0];
    let adapter = &adapters[index];
    let request = wgpu::DeviceDescriptor {
        label: Some("claykiln"),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: limits_to_request(adapter),
        ..Default::default()
    };
    let opened = adapter.request_device(&request).await;
    let (device, queue) = opened.map_err(|error| DeviceError::Driver(error.to_string()))?;
    Ok((devices.swap_remove(index), device, queue))
}

async fn adapters() -> Vec<wgpu::Adapter> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    if IN_BROWSER {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        instance.request_adapter(&options).await.into_iter().collect()
    } else {
        instance.enumerate_adapters(wgpu::Backends::PRIMARY).await
    }
}

/// A browser is held to the defaults, so that what draws in one draws in all. A native device
/// gives the largest buffers and images that it has.
fn limits_to_request(adapter: &wgpu::Adapter) -> wgpu::Limits {
    let offered = adapter.limits();
    let defaults = wgpu::Limits::defaults().or_worse_values_from(&offered);
    if IN_BROWSER {
        return defaults;
    }
    wgpu::Limits {
        max_buffer_size: offered.max_buffer_size,
        max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
        max_texture_dimension_2d: offered.max_texture_dimension_2d,
        max_texture_array_layers: offered.max_texture_array_layers,
        ..defaults
    }
}

fn describe(adapter: &wgpu::Adapter) -> DeviceInfo {
    described(adapter.get_info(), &limits_to_request(adapter))
}

/// A device that is open already. It must have WebGPU's default limits, or better.
pub(super) fn describe_device(device: &wgpu::Device) -> Result<DeviceInfo, DeviceError> {
    let (limits, mut lack) = (device.limits(), None);
    wgpu::Limits::defaults().check_limits_with_fail_fn(&limits, true, |name, needed, had| {
        lack = Some(format!("its limit {name} is {had}, and must be {needed}"));
    });
    lack.map_or(Ok(described(device.adapter_info(), &limits)), |it| {
        Err(DeviceError::Unsupported(it))
    })
}

fn described(info: wgpu::AdapterInfo, requested: &wgpu::Limits) -> DeviceInfo {
    let limits = Limits {
        buffer_bytes: requested.max_storage_buffer_binding_size.min(requested.max_buffer_size),
        image_side: requested.max_texture_dimension_2d,
        image_layers: requested.max_texture_array_layers,
        ..Limits::WEBGPU
    };
    let kind = match info.device_type {
        wgpu::DeviceType::DiscreteGpu => DeviceKind::Discrete,
        wgpu::DeviceType::IntegratedGpu => DeviceKind::Integrated,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => DeviceKind::Other,
        wgpu::DeviceType::Cpu => DeviceKind::Software,
    };
    // Browsers withhold the names, which would help to identify the user.
    let name = if info.name.is_empty() { "the browser's GPU".into() } else { info.name };
    let driver = format!("{} {} {}", info.backend, info.driver, info.driver_info);
    DeviceInfo::new("wgpu", name, driver.trim_end().into(), kind, limits)
}
