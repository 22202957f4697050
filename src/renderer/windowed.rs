//! A renderer that shows its frames in a window.

use std::sync::Arc;

use claykiln_vulkan::{Vsync, VulkanBackend};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Engine, Renderer, RendererOptions};
use crate::{
    Cache, Error,
    device::{Device, Eligible},
    glam::UVec2,
};

impl Renderer {
    /// Shows each frame and picture in `window`, stretched over its `size` in pixels. It draws with
    /// Vulkan, whatever the options' `backend`, and needs the feature `window`.
    ///
    /// The window is any with the handles of raw-window-handle 0.6, such as winit's.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), and if the device cannot draw in that window.
    pub fn in_window(
        window: Arc<impl HasDisplayHandle + HasWindowHandle + Send + Sync + 'static>,
        size: impl Into<UVec2>,
        vsync: Vsync,
        options: &RendererOptions,
    ) -> Result<Self, Error> {
        let (eligible, store) =
            (Eligible::under(options), options.cache.as_ref().map(Cache::pipelines));
        let backend = VulkanBackend::open_on_window(
            window,
            size.into(),
            vsync,
            &|it| eligible.rank(it),
            store,
        )?;
        let mut engine = Engine::on(Device::Vulkan(backend.into()), options)?;
        on!(&mut engine, gpu => gpu.set_presenting(true), _ => ());
        Ok(Self { engine, fallback: None })
    }

    /// Notes that window's new size in pixels. It may be zero, and then frames are not shown.
    pub fn resize_window(&mut self, size: impl Into<UVec2>) {
        if let Engine::Vulkan(gpu) = &mut self.engine {
            gpu.backend_mut().resize_window(size.into());
        }
    }
}
