//! Turns the failures of Vulkan and of the allocator into typed errors.

use ash::vk;
use claykiln_plan::backend::DeviceError;
use gpu_allocator::AllocationError;

pub(crate) type Result<T> = std::result::Result<T, DeviceError>;

/// Says what was being done when a call failed.
pub(crate) trait During<T> {
    /// `action` reads as in "making a buffer".
    fn during(self, action: &str) -> Result<T>;
}

impl<T> During<T> for std::result::Result<T, vk::Result> {
    fn during(self, action: &str) -> Result<T> {
        self.map_err(|code| {
            let kind = match code {
                vk::Result::ERROR_OUT_OF_HOST_MEMORY
                | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
                | vk::Result::ERROR_OUT_OF_POOL_MEMORY
                | vk::Result::ERROR_TOO_MANY_OBJECTS => DeviceError::OutOfMemory,
                vk::Result::ERROR_DEVICE_LOST => DeviceError::Lost,
                vk::Result::ERROR_INCOMPATIBLE_DRIVER => DeviceError::NoDriver,
                vk::Result::ERROR_FEATURE_NOT_PRESENT
                | vk::Result::ERROR_EXTENSION_NOT_PRESENT
                | vk::Result::ERROR_FORMAT_NOT_SUPPORTED => DeviceError::Unsupported,
                _ => DeviceError::Driver,
            };
            kind(format!("{code:?} while {action}"))
        })
    }
}

/// The failure to find `bytes` of memory for the resource called `name`.
pub(crate) fn allocation_failed(error: &AllocationError, name: &str, bytes: u64) -> DeviceError {
    let request = format!("`{name}` needs {} MiB", bytes.div_ceil(1 << 20));
    match error {
        AllocationError::OutOfMemory => DeviceError::OutOfMemory(request),
        AllocationError::FailedToMap(_) => DeviceError::OutOfMemory(format!("{request}: {error}")),
        _ => DeviceError::Driver(format!("{request}: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loss_and_exhaustion_keep_their_kinds_and_name_the_action() {
        let error = |code| Err::<(), vk::Result>(code).during("waiting").unwrap_err();
        assert_eq!(
            error(vk::Result::ERROR_DEVICE_LOST),
            DeviceError::Lost("ERROR_DEVICE_LOST while waiting".into())
        );
        assert!(matches!(error(vk::Result::ERROR_OUT_OF_HOST_MEMORY), DeviceError::OutOfMemory(_)));
        assert!(matches!(error(vk::Result::ERROR_UNKNOWN), DeviceError::Driver(_)));
    }
}
