//! The host's own Vulkan code. Only the features of its device are particular to Claykiln.

use std::error::Error;

use claykiln::host::{
    VulkanNeeds,
    ash_0_38::{self as ash, vk},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
    commands: vk::CommandPool,
}

impl Gpu {
    /// Opens the first device that can draw.
    pub fn open() -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let description = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: each handle comes from the call before it, and the loader is never closed.
        unsafe {
            let instance =
                Box::leak(Box::new(ash::Entry::load()?)).create_instance(&description, None)?;
            let with_needs =
                |physical| Some((physical, VulkanNeeds::of(&instance, physical).ok()?));
            let mut devices = instance.enumerate_physical_devices()?.into_iter();
            let (physical, mut needs) = devices.find_map(with_needs).ok_or("no device can draw")?;

            // A host adds its own queues, extensions and features to these.
            let family = needs.queue_family;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let extensions: Vec<_> = needs.extensions.iter().map(|name| name.as_ptr()).collect();
            let description = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .enabled_features(&needs.features)
                .push_next(&mut needs.features_1_2)
                .push_next(&mut needs.features_1_3);
            let device = instance.create_device(physical, &description, None)?;
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let (queue, commands) =
                (device.get_device_queue(family, 0), device.create_command_pool(&pool, None)?);
            Ok(Self { instance, physical, device, queue, commands })
        }
    }

    /// An image whose texels have four bytes.
    pub fn image(&self, format: vk::Format, size: vk::Extent2D) -> Result<Image<'_>> {
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(size.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::TRANSFER_SRC);
        let bytes = 4 * u64::from(size.width) * u64::from(size.height);
        let buffer =
            vk::BufferCreateInfo::default().size(bytes).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let (device, mapped) = (
            &self.device,
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT,
        );
        // SAFETY: each gets memory that meets its requirements.
        unsafe {
            let (raw, buffer) =
                (device.create_image(&image, None)?, device.create_buffer(&buffer, None)?);
            let memories = [
                self.memory(device.get_image_memory_requirements(raw), Default::default())?,
                self.memory(device.get_buffer_memory_requirements(buffer), mapped)?,
            ];
            device.bind_image_memory(raw, memories[0], 0)?;
            device.bind_buffer_memory(buffer, memories[1], 0)?;
            Ok(Image { gpu: self, raw, size, buffer, memories })
        }
    }

    fn memory(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        // SAFETY: the device is this instance's.
        let kinds = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let suits = |&(index, kind): &(u32, &vk::MemoryType)| {
            needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
        };
        let (index, _) =
            (0..).zip(kinds.memory_types_as_slice()).find(suits).ok_or("no memory suits")?;
        let request =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the device has that kind of memory.
        Ok(unsafe { self.device.allocate_memory(&request, None) }?)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: images borrow it, and a renderer must have gone before it.
        unsafe {
            self.device.destroy_command_pool(self.commands, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// An image, and a buffer to read it through.
pub struct Image<'a> {
    gpu: &'a Gpu,
    pub raw: vk::Image,
    size: vk::Extent2D,
    buffer: vk::Buffer,
    memories: [vk::DeviceMemory; 2],
}

impl Image<'_> {
    /// Its layout must be `TRANSFER_SRC_OPTIMAL`.
    pub fn read(&self) -> Result<Vec<u8>> {
        let Gpu { device, queue, commands: pool, .. } = self.gpu;
        let request =
            vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
        let layer = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let all = [vk::BufferImageCopy::default()
            .image_subresource(layer)
            .image_extent(self.size.into())];
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        // SAFETY: the buffer holds the whole image, and is read once the queue is idle.
        unsafe {
            let commands = device.allocate_command_buffers(&request)?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            device.cmd_copy_image_to_buffer(commands[0], self.raw, layout, self.buffer, &all);
            device.cmd_pipeline_barrier2(
                commands[0],
                &vk::DependencyInfo::default().memory_barriers(&to_host),
            );
            device.end_command_buffer(commands[0])?;
            device.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(*queue)?;
            let start =
                device.map_memory(self.memories[1], 0, vk::WHOLE_SIZE, Default::default())?;
            let bytes = 4 * self.size.width as usize * self.size.height as usize;
            let texels = std::slice::from_raw_parts(start.cast(), bytes).to_vec();
            device.unmap_memory(self.memories[1]);
            Ok(texels)
        }
    }
}

impl Drop for Image<'_> {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: nothing uses them once the queue is idle.
        unsafe {
            _ = device.queue_wait_idle(self.gpu.queue);
            device.destroy_image(self.raw, None);
            device.destroy_buffer(self.buffer, None);
            self.memories.into_iter().for_each(|memory| device.free_memory(memory, None));
        }
    }
}
