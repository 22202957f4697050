//! Copies from the device to buffers that the host can map.

use claykiln_plan::{Readback, backend::DeviceError};

use super::resources::{Image, Resources, plain_buffer};

/// A buffer that receives rows of bytes. The bytes of a buffer are one row.
pub(super) struct Staged {
    pub buffer: wgpu::Buffer,
    row_bytes: usize,
    /// WebGPU starts each row of an image at a multiple of 256 bytes.
    row_stride: usize,
}

impl Staged {
    /// Replaces `bytes` with the rows, less their padding. The buffer must have been mapped.
    pub(super) fn read(&self, bytes: &mut Vec<u8>) -> Result<(), DeviceError> {
        let mapped = self.buffer.get_mapped_range(..);
        let mapped = mapped.map_err(|error| DeviceError::Driver(error.to_string()))?;
        bytes.clear();
        bytes.reserve(mapped.len() / self.row_stride * self.row_bytes);
        for row in mapped.chunks_exact(self.row_stride) {
            bytes.extend_from_slice(&row[..self.row_bytes]);
        }
        Ok(())
    }
}

/// Hands out staging buffers. One frame mostly reads what the last did, so a buffer that has been
/// read is offered to the next plan, and freed if that has no use for it.
pub(super) struct Staging {
    device: wgpu::Device,
    spare: Vec<wgpu::Buffer>,
    held_bytes: u64,
}

impl Staging {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), spare: Vec::new(), held_bytes: 0 }
    }

    pub(super) fn held_bytes(&self) -> u64 {
        self.held_bytes
    }

    pub(super) fn copy(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        readback: Readback,
        resources: &Resources,
    ) -> Result<Staged, DeviceError> {
        Ok(match readback {
            Readback::Buffer { buffer, offset, bytes } => {
                self.copy_buffer(encoder, resources.buffer(buffer)?, offset, bytes)
            }
            Readback::Image(image) => self.copy_image(encoder, resources.image(image)?),
        })
    }

    pub(super) fn copy_buffer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        offset: u64,
        bytes: u64,
    ) -> Staged {
        let buffer = self.take(bytes);
        encoder.copy_buffer_to_buffer(source, offset, &buffer, 0, bytes);
        Staged { buffer, row_bytes: bytes as usize, row_stride: bytes as usize }
    }

    fn copy_image(&mut self, encoder: &mut wgpu::CommandEncoder, image: &Image) -> Staged {
        let size = image.description.size;
        let row_bytes = size.x * image.description.format.texel_bytes();
        let row_stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.take(u64::from(row_stride) * u64::from(size.y));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_stride), ..Default::default() };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(image.texture.as_image_copy(), target, image.texture.size());
        Staged { buffer, row_bytes: row_bytes as usize, row_stride: row_stride as usize }
    }

    /// Takes back a buffer that has been read.
    pub(super) fn give_back(&mut self, staged: Staged) {
        staged.buffer.unmap();
        self.spare.push(staged.buffer);
    }

    pub(super) fn free_spare(&mut self) {
        for buffer in self.spare.drain(..) {
            self.held_bytes -= buffer.size();
            buffer.destroy();
        }
    }

    fn take(&mut self, bytes: u64) -> wgpu::Buffer {
        if let Some(index) = self.spare.iter().position(|buffer| buffer.size() == bytes) {
            return self.spare.swap_remove(index);
        }
        self.held_bytes += bytes;
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        plain_buffer(&self.device, "readback", bytes, usage)
    }
}
