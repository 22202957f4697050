//! Learns that the device has finished a plan.
//!
//! wgpu says so through callbacks. A browser runs them from its event loop, so there a wait is an
//! `await`. Natively they run when the device is polled, so there a wait blocks.

use claykiln_plan::backend::DeviceError;
use futures_channel::oneshot;

/// The callbacks of one plan that have yet to run, each of which says whether all went well.
pub(super) struct Progress(Vec<oneshot::Receiver<bool>>);

impl Progress {
    /// Follows the work that was just submitted, and maps the buffers that it fills.
    pub(super) fn new<'a>(
        queue: &wgpu::Queue,
        to_map: impl Iterator<Item = &'a wgpu::Buffer>,
    ) -> Self {
        // A send fails only when the backend is gone, and then nobody wants the answer.
        let (sender, work_done) = oneshot::channel();
        queue.on_submitted_work_done(move || _ = sender.send(true));
        let mapped = to_map.map(|buffer| {
            let (sender, mapped) = oneshot::channel();
            buffer.map_async(wgpu::MapMode::Read, .., move |map| _ = sender.send(map.is_ok()));
            mapped
        });
        Self(mapped.chain([work_done]).collect())
    }

    pub(super) fn is_done(&mut self) -> Result<bool, DeviceError> {
        while let Some(callback) = self.0.last_mut() {
            let Some(answer) = callback.try_recv().transpose() else { return Ok(false) };
            self.accept(answer)?;
        }
        Ok(true)
    }

    pub(super) async fn done(&mut self) -> Result<(), DeviceError> {
        while let Some(callback) = self.0.last_mut() {
            let answer = callback.await;
            self.accept(answer)?;
        }
        Ok(())
    }

    fn accept(&mut self, answer: Result<bool, oneshot::Canceled>) -> Result<(), DeviceError> {
        self.0.pop();
        match answer {
            Ok(true) => Ok(()),
            _ => Err(DeviceError::Lost("it gave up on a frame".into())),
        }
    }
}

/// Runs the callbacks of finished work, after waiting up to `patience` for all of it to finish.
///
/// `wgpu::Device::poll` panics when the device is lost; the layer below it returns the error.
#[cfg(not(target_arch = "wasm32"))]
pub(super) fn poll(
    device: &wgpu::Device,
    patience: std::time::Duration,
) -> Result<(), DeviceError> {
    let wait = wgpu::wgt::PollType::Wait { submission_index: None, timeout: Some(patience) };
    match device.as_core().map(|device| device.poll(wait)) {
        Some(Err(error)) if error.to_poll_error().is_none() => {
            Err(DeviceError::Lost(error.to_string()))
        }
        _ => Ok(()),
    }
}
