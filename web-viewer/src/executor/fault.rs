//! The first thing that went wrong on a device.
//!
//! wgpu reports errors through callbacks, and panics where none is set. Everything that follows an
//! error is built on an invalid object, so the first one is the cause, and is the one kept.

use std::{
    pin::pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, Waker},
};

use claykiln_plan::backend::DeviceError;

#[derive(Clone, Default)]
pub(super) struct Fault(Arc<OnceLock<DeviceError>>);

impl Fault {
    /// Receives the errors of `device`, and the news of its loss.
    pub(super) fn watch(device: &wgpu::Device) -> Self {
        let fault = Self::default();
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.record(typed(error))));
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

/// Runs `work`, and keeps the errors that it causes on this thread from the device's callback. A
/// browser reports them too late for that.
pub(super) fn captured<T>(
    device: &wgpu::Device,
    work: impl FnOnce() -> Result<T, DeviceError>,
) -> Result<T, DeviceError> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    if cfg!(target_arch = "wasm32") {
        return work();
    }
    let scopes = [Internal, Validation, OutOfMemory].map(|kind| device.push_error_scope(kind));
    let (outcome, mut first) = (work(), None);
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(error) = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()))
        {
            first = first.or(error);
        }
    }
    // wgpu tells of a loss through its owner's callback alone. Here it shows as invalid objects.
    #[cfg(not(target_arch = "wasm32"))]
    if device.as_core().is_some_and(|device| !device.is_valid()) {
        return Err(DeviceError::Lost("its owner's callback is told why".into()));
    }
    first.map_or(outcome, |error| Err(typed(error)))
}

fn typed(error: wgpu::Error) -> DeviceError {
    match error {
        wgpu::Error::OutOfMemory { source } => DeviceError::OutOfMemory(source.to_string()),
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            DeviceError::Driver(description)
        }
    }
}

/// The error for a plan that names something which no plan has created.
pub(super) fn unknown(id: impl std::fmt::Debug) -> DeviceError {
    DeviceError::Driver(format!("the plan names {id:?}, which does not exist"))
}
