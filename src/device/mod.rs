//! Finding and opening a device.

mod cuda;
#[cfg(feature = "wgpu")]
mod wgpu;

#[cfg(not(feature = "wgpu"))]
mod wgpu {
    use super::{Device, DeviceError, DeviceInfo, Eligible};

    pub(super) fn devices() -> Result<Vec<DeviceInfo>, DeviceError> {
        Err(left_out())
    }

    pub(super) fn open(_: Eligible) -> Result<Device, DeviceError> {
        Err(left_out())
    }

    fn left_out() -> DeviceError {
        DeviceError::Unsupported("this build lacks the feature `wgpu`".into())
    }
}

use claykiln_plan::backend::{Limits, rank_devices};
use claykiln_vulkan::VulkanBackend;

use crate::{Cache, DeviceError, DeviceInfo, DeviceKind, RendererOptions};

/// A way of drawing. All give the same picture, but that the reference draws no effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Vulkan 1.3, directly. It is the fastest.
    Vulkan,
    /// Vulkan, Metal or DirectX 12 through wgpu. It needs the feature `wgpu`.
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
        Backend::Wgpu => wgpu::devices()?,
        Backend::Reference => vec![processor()],
    };
    rank_devices(&devices, None)?;
    Ok(devices)
}

/// The device of the software reference.
pub(crate) fn processor() -> DeviceInfo {
    let driver = concat!("claykiln ", env!("CARGO_PKG_VERSION")).into();
    DeviceInfo::new("reference", "CPU".into(), driver, DeviceKind::Software, Limits::WEBGPU)
}

pub(crate) enum Device {
    Vulkan(Box<VulkanBackend>),
    #[cfg(feature = "wgpu")]
    Wgpu(Box<claykiln_web::WgpuBackend>),
    Processor,
}

/// The variables through which the Vulkan loader is told which drivers to use.
const DRIVER_VARIABLES: [&str; 3] =
    ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT"];

/// Which devices may draw.
#[derive(Clone, Copy)]
pub(crate) enum Eligible<'a> {
    /// Those that match, of any kind, whatever the environment says.
    Named(&'a str),
    /// Those that `CUDA_VISIBLE_DEVICES` leaves.
    Gpus,
    /// The same, and after them a software driver.
    GpusOrSoftware,
}

impl<'a> Eligible<'a> {
    /// Naming a backend asks for a GPU. Most servers have a software driver without knowing it, which
    /// would draw all night where it should have failed at once.
    pub fn under(options: &'a RendererOptions) -> Self {
        let names_driver = DRIVER_VARIABLES
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty()));
        match options.device.as_deref() {
            Some(wanted) => Self::Named(wanted),
            None if options.backend.is_some() && !names_driver => Self::Gpus,
            None => Self::GpusOrSoftware,
        }
    }

    pub fn rank(self, devices: &[DeviceInfo]) -> Result<Vec<usize>, DeviceError> {
        if let Self::Named(wanted) = self {
            return rank_devices(devices, Some(wanted));
        }
        let all = rank_devices(devices, None)?;
        let mut ranked = cuda::visible_among(devices, &all);
        let hidden = all.iter().find(|index| !ranked.contains(index));
        ranked.retain(|&index| {
            matches!(self, Self::GpusOrSoftware) || devices[index].kind != DeviceKind::Software
        });
        let why = match hidden {
            _ if !ranked.is_empty() => return Ok(ranked),
            Some(&gpu) => {
                return Err(DeviceError::Unsupported(format!(
                    "{} leaves out {}",
                    cuda::VARIABLE,
                    devices[gpu].name
                )));
            }
            None => format!(
                "{} is not a GPU, and draws only if --device names it",
                devices[all[0]].name
            ),
        };
        Err(DeviceError::NoDriver(why))
    }
}

/// Opens what `options` ask for. The error beside it says why no GPU serves in its place.
pub(crate) fn open(
    options: &RendererOptions,
) -> Result<(Device, Option<DeviceError>), DeviceError> {
    let eligible = Eligible::under(options);
    let named = match (options.backend, eligible) {
        (Some(Backend::Vulkan), _) => open_vulkan(eligible, options),
        (Some(Backend::Wgpu), _) => wgpu::open(eligible),
        (Some(Backend::Reference), _) => {
            rank_devices(&[processor()], options.device.as_deref()).map(|_| Device::Processor)
        }
        (None, Eligible::Named(_)) => open_any(eligible, options),
        (None, _) => {
            let no_gpu = match open_any(Eligible::Gpus, options) {
                Ok(device) => return Ok((device, None)),
                Err(no_gpu) => no_gpu,
            };
            // The reference starts at once, while a software driver first compiles every shader.
            // But only a driver has tiers, rasterisers and paths.
            let RendererOptions { tier, raster, path, .. } = options;
            let needs_driver = tier.is_some() || raster.is_some() || path.is_some();
            let device =
                if needs_driver { open_any(eligible, options)? } else { Device::Processor };
            return Ok((device, Some(no_gpu)));
        }
    };
    Ok((named?, None))
}

fn open_vulkan(eligible: Eligible, options: &RendererOptions) -> Result<Device, DeviceError> {
    let store = options.cache.as_ref().map(Cache::pipelines);
    Ok(Device::Vulkan(VulkanBackend::open_with(&|it| eligible.rank(it), store)?.into()))
}

/// Where both backends fail, Vulkan's error is the one that says what is missing.
fn open_any(eligible: Eligible, options: &RendererOptions) -> Result<Device, DeviceError> {
    open_vulkan(eligible, options).or_else(|error| match error {
        // There wgpu has only Vulkan's drivers too.
        DeviceError::NoLoader(_) | DeviceError::NoDriver(_) if cfg!(target_os = "linux") => {
            Err(error)
        }
        _ => wgpu::open(eligible).or(Err(error)),
    })
}
