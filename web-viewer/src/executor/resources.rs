//! The buffers and images that plans create, fill and retire.

use std::collections::HashMap;

use claykiln_plan::{
    BufferDescription, BufferId, FramePlan, ImageDescription, ImageId, ImageShape, Resource,
    UploadTarget,
    backend::{DeviceError, Limits},
    glam::UVec2,
};

use super::{convert, fault::unknown};

#[derive(Default)]
pub(super) struct Resources {
    buffers: HashMap<BufferId, wgpu::Buffer>,
    images: HashMap<ImageId, Image>,
    held_bytes: u64,
}

pub(super) struct Image {
    pub texture: wgpu::Texture,
    /// Of every level and layer.
    pub view: wgpu::TextureView,
    pub description: ImageDescription,
}

impl Resources {
    pub(super) fn buffer(&self, id: BufferId) -> Result<&wgpu::Buffer, DeviceError> {
        self.buffers.get(&id).ok_or_else(|| unknown(id))
    }

    pub(super) fn image(&self, id: ImageId) -> Result<&Image, DeviceError> {
        self.images.get(&id).ok_or_else(|| unknown(id))
    }

    /// The size of their contents. wgpu does not tell what padding the driver adds.
    pub(super) fn held_bytes(&self) -> u64 {
        self.held_bytes
    }

    pub(super) fn create(
        &mut self,
        device: &wgpu::Device,
        limits: &Limits,
        plan: &FramePlan,
    ) -> Result<(), DeviceError> {
        for (id, description) in &plan.buffers {
            self.buffers.insert(*id, create_buffer(device, limits, description)?);
            self.held_bytes += description.bytes;
        }
        for (id, description) in &plan.images {
            self.images.insert(*id, create_image(device, limits, description)?);
            self.held_bytes += image_bytes(description);
        }
        Ok(())
    }

    /// Queues the plan's uploads, which then run before its passes, and returns their size.
    pub(super) fn upload(&self, queue: &wgpu::Queue, plan: &FramePlan) -> Result<u64, DeviceError> {
        for upload in &plan.uploads {
            let bytes = upload.bytes.of(&plan.upload_bytes);
            match upload.target {
                UploadTarget::Buffer(id, offset) => {
                    queue.write_buffer(self.buffer(id)?, offset, bytes);
                }
                UploadTarget::Image(id, region) => {
                    let image = self.image(id)?;
                    let UVec2 { x, y } = region.origin;
                    let target = wgpu::TexelCopyTextureInfo {
                        mip_level: region.level,
                        origin: wgpu::Origin3d { x, y, z: region.layer },
                        ..image.texture.as_image_copy()
                    };
                    let layout = wgpu::TexelCopyBufferLayout {
                        bytes_per_row: Some(region.size.x * image.description.format.texel_bytes()),
                        ..Default::default()
                    };
                    queue.write_texture(target, bytes, layout, convert::extent(region.size, 1));
                }
            }
        }
        Ok(plan.uploads.iter().map(|upload| upload.bytes.len as u64).sum())
    }

    /// Frees `resource` once the work already submitted is done. Dropping it would leave the
    /// memory to the browser's garbage collector.
    pub(super) fn destroy(&mut self, resource: Resource) -> Result<(), DeviceError> {
        self.held_bytes -= match resource {
            Resource::Buffer(id) => {
                let buffer = self.buffers.remove(&id).ok_or_else(|| unknown(id))?;
                buffer.destroy();
                buffer.size()
            }
            Resource::Image(id) => {
                let image = self.images.remove(&id).ok_or_else(|| unknown(id))?;
                image.texture.destroy();
                image_bytes(&image.description)
            }
        };
        Ok(())
    }
}

/// A buffer that starts unmapped.
pub(super) fn plain_buffer(
    device: &wgpu::Device,
    name: &str,
    size: u64,
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let label = Some(name);
    device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
}

fn create_buffer(
    device: &wgpu::Device,
    limits: &Limits,
    &BufferDescription { name, bytes }: &BufferDescription,
) -> Result<wgpu::Buffer, DeviceError> {
    if bytes > limits.buffer_bytes {
        return Err(DeviceError::Unsupported(format!(
            "the buffer {name:?} needs {bytes} bytes, and the limit is {}",
            limits.buffer_bytes
        )));
    }
    let usage = wgpu::BufferUsages::STORAGE
        | wgpu::BufferUsages::INDIRECT
        | wgpu::BufferUsages::INDEX
        | wgpu::BufferUsages::COPY_SRC
        | wgpu::BufferUsages::COPY_DST;
    Ok(plain_buffer(device, name, bytes, usage))
}

fn create_image(
    device: &wgpu::Device,
    limits: &Limits,
    description: &ImageDescription,
) -> Result<Image, DeviceError> {
    let ImageDescription { name, size, shape, .. } = *description;
    if let ImageShape::Volume(_) | ImageShape::Cube = shape {
        return Err(DeviceError::Unsupported(format!("the image {name:?} needs a table")));
    }
    let layers = shape.layers();
    if size.max_element() > limits.image_side || layers > limits.image_layers {
        return Err(DeviceError::Unsupported(format!(
            "the image {name:?} is {}x{}x{layers}, and the limit is {side}x{side}x{}",
            size.x,
            size.y,
            limits.image_layers,
            side = limits.image_side,
        )));
    }
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(name),
        size: convert::extent(size, layers),
        mip_level_count: description.levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: convert::format(description.format),
        usage: convert::image_usage(description.usage),
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let view = texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(convert::view_dimension(shape != ImageShape::Flat)),
        ..Default::default()
    });
    Ok(Image { texture, view, description: *description })
}

fn image_bytes(image: &ImageDescription) -> u64 {
    let level_texels =
        |level: u32| (image.size >> level).max(UVec2::ONE).as_u64vec2().element_product();
    let texels: u64 = (0..image.levels).map(level_texels).sum();
    texels * u64::from(image.shape.layers() * image.format.texel_bytes())
}
