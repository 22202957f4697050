//! Opens a backend on a window. Nothing else in the crate knows a window system.

use std::sync::Arc;

use claykiln_plan::{
    backend::{DeviceError, DeviceRanking},
    glam::UVec2,
    store::Store,
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::{
    backend::{VulkanBackend, choose_among},
    error::{During, Result},
    instance::{Instance, loader},
    present::Vsync,
    surface::Surface,
    validation,
};

impl VulkanBackend {
    /// Like [`open_with`](Self::open_with), but the image that a plan
    /// [presents](claykiln_plan::FramePlan::present) is stretched over `window`, which has
    /// `size` pixels until [`resize_window`](Self::resize_window) says otherwise.
    ///
    /// # Errors
    ///
    /// Also [`DeviceError::Unsupported`], if the device cannot draw in that window.
    pub fn open_on_window(
        window: Arc<impl HasDisplayHandle + HasWindowHandle + Send + Sync + 'static>,
        size: UVec2,
        vsync: Vsync,
        ranking: DeviceRanking,
        store: Option<Arc<dyn Store>>,
    ) -> Result<Self> {
        let unusable = |error| DeviceError::Unsupported(format!("drawing in this window: {error}"));
        let display = window.display_handle().map_err(unusable)?.as_raw();
        let handle = window.window_handle().map_err(unusable)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display)
            .during("looking for Vulkan's support of this window system")?;
        let (entry, mut instance) =
            (loader()?, Instance::with(extensions, validation::is_requested())?);
        instance.window = Some(window);

        // SAFETY: the instance has the extensions, and keeps the window until after the surface.
        let raw =
            unsafe { ash_window::create_surface(entry, &instance.raw, display, handle, None) };
        instance.surface = Some(Surface {
            calls: ash::khr::surface::Instance::new(entry, &instance.raw),
            raw: raw.during("joining Vulkan to the window")?,
        });
        let adapter = choose_among(&instance, ranking)?;
        Self::on(instance, adapter, store)?.presenting(size, vsync)
    }
}
