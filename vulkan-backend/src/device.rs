//! The logical device, and handles that destroy themselves.
//!
//! Every object shares ownership of its device, so the device goes last whatever the order of the
//! drops. An object must still outlive the work that uses it: the backend holds each one until its
//! last plan has finished, and waits for the device before it drops.

use std::{
    ffi::CString,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ash::{prelude::VkResult, vk};
use claykiln_plan::backend::DeviceError;
use gpu_allocator::{
    AllocationSizes,
    vulkan::{Allocator, AllocatorCreateDesc},
};

use crate::{
    adapter::{Adapter, Features},
    error::{During, Result},
    instance::Instance,
};

const MIB: u64 = 1 << 20;

/// Locks `mutex` even if a thread has panicked with it: that panic is reported on its own.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Its fields drop in order: the memory, the device, the instance.
pub(crate) struct Device {
    allocator: Mutex<Allocator>,
    raw: RawDevice,
    pub(crate) instance: Instance,
    pub(crate) adapter: Adapter,
    pub(crate) push_descriptor: ash::khr::push_descriptor::Device,
    /// To be called only for the features that the adapter has.
    pub(crate) dynamic_state3: ash::ext::extended_dynamic_state3::Device,
    debug: Option<ash::ext::debug_utils::Device>,
}

struct RawDevice {
    calls: ash::Device,
    is_borrowed: bool,
}

impl Drop for RawDevice {
    fn drop(&mut self) {
        if !self.is_borrowed {
            // SAFETY: each of the device's objects keeps it alive, so none is left.
            unsafe { self.calls.destroy_device(None) };
        }
    }
}

impl Device {
    /// Opens `adapter`, which is one of `instance`'s and reaches its surface if any, with one queue.
    pub(crate) fn new(instance: Instance, adapter: Adapter) -> Result<Arc<Self>> {
        let Features { v10, mut v12, mut v13, dynamic_state } = adapter.features;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let mut extensions = vec![ash::khr::push_descriptor::NAME.as_ptr()];
        if instance.surface.is_some() {
            extensions.push(ash::khr::swapchain::NAME.as_ptr());
        }
        let mut state3 = vk::PhysicalDeviceExtendedDynamicState3FeaturesEXT::default()
            .extended_dynamic_state3_color_blend_enable(true);
        let mut description = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&v10)
            .push_next(&mut v12)
            .push_next(&mut v13);
        if dynamic_state.blend {
            extensions.push(ash::ext::extended_dynamic_state3::NAME.as_ptr());
            description = description.push_next(&mut state3);
        }
        let description = description.enabled_extension_names(&extensions);
        // SAFETY: the adapter has the queue family, the extensions and the features.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &description, None) };
        Self::on(instance, adapter, raw.during("opening the device")?)
    }

    /// `calls` is a device of `adapter`, with its features. It is borrowed if the instance is.
    pub(crate) fn on(
        instance: Instance,
        adapter: Adapter,
        calls: ash::Device,
    ) -> Result<Arc<Self>> {
        let raw = RawDevice { calls, is_borrowed: instance.is_borrowed };
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.calls.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            // Blocks double, so a small scene stays small and a large one needs few of them.
            allocation_sizes: AllocationSizes::new(16 * MIB, 4 * MIB)
                .with_max_device_memblock_size(256 * MIB)
                .with_max_host_memblock_size(64 * MIB),
        })
        .map_err(|error| DeviceError::Driver(error.to_string()))?;
        let validating = instance.debug.is_some();
        Ok(Arc::new(Self {
            allocator: Mutex::new(allocator),
            push_descriptor: ash::khr::push_descriptor::Device::new(&instance.raw, &raw.calls),
            dynamic_state3: ash::ext::extended_dynamic_state3::Device::new(
                &instance.raw,
                &raw.calls,
            ),
            debug: validating
                .then(|| ash::ext::debug_utils::Device::new(&instance.raw, &raw.calls)),
            raw,
            instance,
            adapter,
        }))
    }

    pub(crate) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        lock(&self.allocator)
    }

    /// Takes ownership of what a call on this device has just made. `name` appears in errors and
    /// in the validation layer's messages.
    pub(crate) fn own<T: Object>(
        self: &Arc<Self>,
        name: &str,
        made: VkResult<T>,
    ) -> Result<Owned<T>> {
        let raw = made.or_else(|code| Err(code).during(&format!("making `{name}`")))?;
        let owned = Owned { raw, device: self.clone() };
        if let Some(debug) = &self.debug {
            let name = CString::new(name).unwrap_or_default();
            let label =
                vk::DebugUtilsObjectNameInfoEXT::default().object_handle(raw).object_name(&name);
            // SAFETY: the object is this device's, and no other thread has it yet.
            unsafe { debug.set_debug_utils_object_name(&label) }.during("naming an object")?;
        }
        Ok(owned)
    }
}

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw.calls
    }
}

/// A handle that is destroyed on drop.
pub(crate) struct Owned<T: Object> {
    raw: T,
    device: Arc<Device>,
}

impl<T: Object> Owned<T> {
    pub(crate) fn raw(&self) -> T {
        self.raw
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and the backend drops nothing that is in flight.
        unsafe { self.raw.destroy(&self.device) };
    }
}

/// A handle that a device makes and destroys.
pub(crate) trait Object: vk::Handle + Copy {
    /// # Safety
    ///
    /// The handle must be `device`'s, and nothing may use it now or later.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($handle:ident => $destroy:ident,)*) => {$(
        impl Object for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller promises what Vulkan asks.
                unsafe { device.$destroy(self, None) };
            }
        }
    )*};
}

objects! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}
