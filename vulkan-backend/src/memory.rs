//! Buffers and images, each with the memory that it owns.

use std::sync::Arc;

use ash::vk;
use claykiln_plan::{ImageDescription, ImageShape, backend::DeviceError};
use gpu_allocator::{
    MemoryLocation,
    vulkan::{Allocation, AllocationCreateDesc, AllocationScheme},
};

use crate::{
    convert,
    device::{Device, Owned},
    error::{During, Result, allocation_failed},
};

struct Memory {
    allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    fn new(device: &Arc<Device>, request: &AllocationCreateDesc<'_>) -> Result<Self> {
        let allocation = device.allocator().allocate(request);
        let allocation = allocation
            .map_err(|error| allocation_failed(&error, request.name, request.requirements.size))?;
        Ok(Self { allocation, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let freed = self.device.allocator().free(std::mem::take(&mut self.allocation));
        debug_assert!(freed.is_ok(), "the allocator knows its own allocation");
    }
}

/// What a buffer is for, which decides where it lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BufferRole {
    /// One of a plan's, on the device.
    Storage,
    /// Written by the host each frame; on the device, if the host can reach memory there.
    Ring,
    /// The source of large uploads, in host memory that returns to the system with it.
    Staging,
    /// Read by the host, through its cache.
    Readback,
}

pub(crate) struct Buffer {
    raw: Owned<vk::Buffer>,
    memory: Memory,
    bytes: u64,
}

impl Buffer {
    pub(crate) fn new(
        device: &Arc<Device>,
        name: &str,
        bytes: u64,
        role: BufferRole,
    ) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let read = Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER | Usage::TRANSFER_SRC;
        let (usage, location) = match role {
            BufferRole::Storage => {
                (read | Usage::INDEX_BUFFER | Usage::TRANSFER_DST, MemoryLocation::GpuOnly)
            }
            BufferRole::Ring => (read | Usage::UNIFORM_BUFFER, MemoryLocation::CpuToGpu),
            // Cached memory is the quickest to fill, and leaves the scarce mappable heap alone.
            BufferRole::Staging => (Usage::TRANSFER_SRC, MemoryLocation::GpuToCpu),
            BufferRole::Readback => (Usage::TRANSFER_DST, MemoryLocation::GpuToCpu),
        };
        let description = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        // SAFETY: the description is complete, and no caller asks for zero bytes.
        let raw = device.own(name, unsafe { device.create_buffer(&description, None) })?;
        let request = AllocationCreateDesc {
            name,
            // SAFETY: the buffer is this device's.
            requirements: unsafe { device.get_buffer_memory_requirements(raw.raw()) },
            location,
            linear: true,
            allocation_scheme: match role {
                BufferRole::Staging => AllocationScheme::DedicatedBuffer(raw.raw()),
                _ => AllocationScheme::GpuAllocatorManaged,
            },
        };
        let memory = Memory::new(device, &request)?;
        let Memory { allocation, .. } = &memory;
        // SAFETY: the allocation meets the buffer's requirements, and drops after it.
        unsafe { device.bind_buffer_memory(raw.raw(), allocation.memory(), allocation.offset()) }
            .during("binding a buffer's memory")?;
        Ok(Self { raw, memory, bytes })
    }

    pub(crate) fn raw(&self) -> vk::Buffer {
        self.raw.raw()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory.allocation.size()
    }

    /// The contents, which are coherent. The role must not be [`BufferRole::Storage`].
    pub(crate) fn mapped(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().expect("host-visible memory is always mapped")
    }
}

pub(crate) struct Image {
    view: Owned<vk::ImageView>,
    raw: Owned<vk::Image>,
    memory: Memory,
    pub(crate) description: ImageDescription,
}

impl Image {
    pub(crate) fn new(device: &Arc<Device>, image: &ImageDescription) -> Result<Self> {
        let ImageDescription { name, size, shape, .. } = *image;
        let (limits, layers) = (&device.adapter.info.limits, shape.layers());
        let is_volume = matches!(shape, ImageShape::Volume(_));
        let side = if is_volume { limits.image_layers } else { limits.image_side };
        let has_size = size.min_element() > 0 && size.max_element() <= side;
        if !has_size || !(1..=limits.image_layers).contains(&layers) {
            return Err(DeviceError::Unsupported(format!(
                "`{name}` has {layers} layers of {}×{}; the limit is {} layers of {side} a side",
                size.x, size.y, limits.image_layers
            )));
        }
        let mut description = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(convert::format(image.format))
            .extent(convert::extent(size).into())
            .mip_levels(image.levels)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(convert::image_usage(image));
        if is_volume {
            description = description.image_type(vk::ImageType::TYPE_3D).array_layers(1);
            description.extent.depth = layers;
        } else if shape == ImageShape::Cube {
            description.flags = vk::ImageCreateFlags::CUBE_COMPATIBLE;
        }
        // SAFETY: the size is within the limits, and Vulkan has WebGPU's formats for its uses.
        let raw = device.own(name, unsafe { device.create_image(&description, None) })?;
        let request = AllocationCreateDesc {
            name,
            // SAFETY: the image is this device's.
            requirements: unsafe { device.get_image_memory_requirements(raw.raw()) },
            location: MemoryLocation::GpuOnly,
            linear: false,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let memory = Memory::new(device, &request)?;
        let Memory { allocation, .. } = &memory;
        // SAFETY: the allocation meets the image's requirements, and drops after it.
        unsafe { device.bind_image_memory(raw.raw(), allocation.memory(), allocation.offset()) }
            .during("binding an image's memory")?;

        let view = vk::ImageViewCreateInfo::default()
            .image(raw.raw())
            .view_type(convert::view_type(shape))
            .format(description.format)
            .subresource_range(convert::whole_image(image.format));
        // SAFETY: the image has memory, and drops after its view.
        let view = device.own(name, unsafe { device.create_image_view(&view, None) })?;
        Ok(Self { view, raw, memory, description: *image })
    }

    pub(crate) fn raw(&self) -> vk::Image {
        self.raw.raw()
    }

    pub(crate) fn view(&self) -> vk::ImageView {
        self.view.raw()
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory.allocation.size()
    }

    /// The bytes of its first level and layer, with no padding.
    pub(crate) fn packed_bytes(&self) -> u64 {
        let ImageDescription { size, format, .. } = self.description;
        size.as_u64vec2().element_product() * u64::from(format.texel_bytes())
    }
}
