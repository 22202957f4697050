//! The first thing that went wrong on a device.
//!
//! wgpu reports errors through callbacks, and panics where none is set. Everything that follows an
//! error is built on an invalid object, so the first one is the cause, and is the one kept.

use std::sync::{Arc, OnceLock};

use claykiln_core::backend::DeviceError;

#[derive(Clone, Default)]
pub(super) struct Fault(Arc<OnceLock<DeviceError>>);

impl Fault {
    /// Receives the errors of `device`, and the news of its loss.
    pub(super) fn watch(device: &wgpu::Device) -> Self {
        let fault = Self::default();
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.record(match error {
                wgpu::Error::OutOfMemory { source } => DeviceError::OutOfMemory(source.to_string()),
                wgpu::Error::Validation { description, .. }
                | wgpu::Error::Internal { description, .. } => DeviceError::Driver(description),
            });
        }));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.record(DeviceError::Lost(match reason {
                wgpu::DeviceLostReason::Destroyed => "it was destroyed".into(),
                wgpu::DeviceLostReason::Unknown => message,
            }));
        });
        fault
    }

    /// Keeps `error` unless there was an earlier one, and returns whichever was first.
    pub(super) fn record(&self, error: DeviceError) -> DeviceError {
        self.0.get_or_init(|| error).clone()
    }

    pub(super) fn check(&self) -> Result<(), DeviceError> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

/// The error for a plan that names something which no plan has created.
pub(super) fn unknown(id: impl std::fmt::Debug) -> DeviceError {
    DeviceError::Driver(format!("the plan names {id:?}, which does not exist"))
}
