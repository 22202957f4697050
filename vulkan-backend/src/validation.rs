//! The validation layer: how it is set up, and where its messages go.

use std::{
    ffi::{CStr, c_void},
    sync::{Mutex, PoisonError},
};

use ash::vk;
use claykiln_plan::backend::DeviceError;

use crate::error::{During, Result};

pub(crate) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// One fault tends to repeat for every pass, and the first reports say it all.
const MESSAGES_KEPT: usize = 4;

/// Whether the user asks for validation.
pub(crate) fn is_requested() -> bool {
    std::env::var_os("CLAYKILN_VALIDATE").is_some_and(|value| value == "1")
}

/// Fails unless the layer is installed, and new enough to take [`settings`].
pub(crate) fn require_layer(entry: &ash::Entry) -> Result<()> {
    // SAFETY: the loader is open and the name is a C string.
    let extensions = match unsafe { entry.enumerate_instance_extension_properties(Some(LAYER)) } {
        Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => Vec::new(),
        other => other.during("looking for the validation layer")?,
    };
    let settings = Ok(ash::ext::layer_settings::NAME);
    if extensions.iter().any(|it| it.extension_name_as_c_str() == settings) {
        return Ok(());
    }
    Err(DeviceError::Unsupported(
        "CLAYKILN_VALIDATE=1 needs the Khronos validation layer, 1.3.272 or later".into(),
    ))
}

/// Turns on the synchronisation checks, and extends them to what shaders read and write.
pub(crate) fn settings() -> [vk::LayerSettingEXT<'static>; 2] {
    static ON: vk::Bool32 = vk::TRUE;
    [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| vk::LayerSettingEXT {
        p_layer_name: LAYER.as_ptr(),
        p_setting_name: name.as_ptr(),
        ty: vk::LayerSettingTypeEXT::BOOL32,
        value_count: 1,
        p_values: (&raw const ON).cast(),
        ..Default::default()
    })
}

/// The layer's warnings and errors that nobody has seen yet.
#[derive(Default)]
pub(crate) struct Messages(Mutex<Vec<String>>);

impl Messages {
    /// Describes a messenger that reports here, which must not outlive `self`.
    pub(crate) fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'_> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Level, DebugUtilsMessageTypeFlagsEXT as Kind,
        };
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Level::WARNING | Level::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(receive))
            .user_data(std::ptr::from_ref(self).cast_mut().cast())
    }

    /// Fails with the messages since the last check, if there are any.
    pub(crate) fn check(&self) -> Result<()> {
        let messages = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if messages.is_empty() { Ok(()) } else { Err(DeviceError::Driver(messages.join("\n"))) }
    }
}

unsafe extern "system" fn receive(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer from `Messages::messenger`.
    let (id, text, messages) = unsafe {
        (
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
            &*messages.cast::<Messages>(),
        )
    };
    let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
    let mut messages = messages.0.lock().unwrap_or_else(PoisonError::into_inner);
    if messages.len() < MESSAGES_KEPT {
        messages.push(format!("{id}: {text}"));
    }
    vk::FALSE
}
