//! The Vulkan loader, opened at run time, and the instance.

use std::{
    ffi::c_char,
    sync::{Arc, OnceLock},
};

use ash::vk;
use claykiln_plan::backend::DeviceError;

use crate::{
    error::{During, Result},
    surface::Surface,
    validation::{self, Messages},
};

pub(crate) struct Instance {
    pub(crate) raw: ash::Instance,
    /// Whether another program owns it, and the device that is made from it.
    pub(crate) is_borrowed: bool,
    /// Present when validating.
    pub(crate) debug: Option<(ash::ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Shared only to keep its address fixed, since the messenger points at it.
    pub(crate) messages: Arc<Messages>,
    /// Present when there is a window to draw in.
    pub(crate) surface: Option<Surface>,
    /// That window, which drivers may use until the instance is gone.
    #[cfg(feature = "window")]
    pub(crate) window: Option<Arc<dyn Send + Sync>>,
}

/// The loader. It stays open, because drivers leave thread destructors that point into it.
pub(crate) fn loader() -> Result<&'static ash::Entry> {
    static LOADER: OnceLock<Result<ash::Entry>> = OnceLock::new();
    let loader = LOADER.get_or_init(|| {
        // SAFETY: the system's Vulkan library is sound to open, and is never closed.
        unsafe { ash::Entry::load() }.map_err(|error| DeviceError::NoLoader(error.to_string()))
    });
    loader.as_ref().map_err(Clone::clone)
}

impl Instance {
    pub(crate) fn new(validate: bool) -> Result<Self> {
        Self::with(&[], validate)
    }

    pub(crate) fn borrowed(raw: &ash::Instance) -> Self {
        Self {
            raw: raw.clone(),
            is_borrowed: true,
            debug: None,
            messages: Arc::default(),
            surface: None,
            #[cfg(feature = "window")]
            window: None,
        }
    }

    /// `for_window` names the extensions of a window system, as static C strings.
    pub(crate) fn with(for_window: &[*const c_char], validate: bool) -> Result<Self> {
        let entry = loader()?;
        let application = vk::ApplicationInfo::default()
            .engine_name(c"Claykiln")
            .api_version(vk::API_VERSION_1_3);
        let mut description = vk::InstanceCreateInfo::default().application_info(&application);

        let layers = [validation::LAYER.as_ptr()];
        let mut extensions = for_window.to_vec();
        let settings = validation::settings();
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        if validate {
            validation::require_layer(entry)?;
            // The layer reads its settings without their extension, which older loaders refuse.
            extensions.push(ash::ext::debug_utils::NAME.as_ptr());
            description = description.enabled_layer_names(&layers).push_next(&mut settings);
        }
        let description = description.enabled_extension_names(&extensions);
        // SAFETY: the description borrows locals that outlive the call.
        let raw = match unsafe { entry.create_instance(&description, None) } {
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if !for_window.is_empty() => {
                let lack = "no Vulkan driver here draws on this kind of display";
                return Err(DeviceError::Unsupported(lack.into()));
            }
            other => other.during("starting Vulkan")?,
        };

        let mut instance = Self::borrowed(&raw);
        instance.is_borrowed = false;
        if validate {
            let debug = ash::ext::debug_utils::Instance::new(entry, &instance.raw);
            let description = instance.messages.messenger();
            // SAFETY: the extension is on, and `drop` destroys the messenger before the messages.
            let messenger = unsafe { debug.create_debug_utils_messenger(&description, None) };
            instance.debug = Some((debug, messenger.during("starting validation")?));
        }
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.is_borrowed {
            return;
        }
        self.surface = None;
        // SAFETY: a device owns its instance, so none is left.
        unsafe {
            if let Some((debug, messenger)) = &self.debug {
                debug.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
        // Faults in tearing down have no later call to fail.
        if let Err(error) = self.messages.check() {
            eprintln!("{error}");
        }
    }
}
