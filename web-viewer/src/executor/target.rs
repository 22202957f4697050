//! Stretches a plan's picture over a texture that its owner has lent.

use std::collections::HashMap;

use claykiln_plan::backend::DeviceError;
use wgpu::{
    TextureFormat,
    util::{TextureBlitter, TextureBlitterBuilder},
};

use super::resources::Image;

#[derive(Default)]
pub(super) struct Target {
    /// The texture, and whether it is given linear values or the picture's own.
    lent: Option<(wgpu::Texture, bool)>,
    blitters: HashMap<TextureFormat, TextureBlitter>,
    /// An sRGB texture, through which a picture becomes linear.
    decoder: Option<wgpu::Texture>,
}

impl Target {
    pub(super) fn lend(&mut self, texture: wgpu::Texture) -> Result<(), DeviceError> {
        let holds_linear = match texture.format() {
            TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm => {
                false
            }
            TextureFormat::Rgba8UnormSrgb
            | TextureFormat::Bgra8UnormSrgb
            | TextureFormat::Rgba16Float => true,
            format => return Err(DeviceError::Unsupported(format!("a picture in {format:?}"))),
        };
        let is_plain =
            texture.dimension() == wgpu::TextureDimension::D2 && texture.sample_count() == 1;
        if !(is_plain && texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)) {
            let need =
                "a picture needs a 2D texture with one sample and the usage RENDER_ATTACHMENT";
            return Err(DeviceError::Unsupported(need.into()));
        }
        self.lent = Some((texture, holds_linear));
        Ok(())
    }

    /// With no texture lent, it does nothing.
    pub(super) fn record(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        picture: &Image,
    ) {
        let Some((texture, holds_linear)) = self.lent.take() else { return };
        let source = if holds_linear {
            self.decoded(device, encoder, &picture.texture)
        } else {
            picture.view.clone()
        };
        let first = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            array_layer_count: Some(1),
            ..Default::default()
        });
        let blitter = self.blitters.entry(texture.format()).or_insert_with_key(|&format| {
            TextureBlitterBuilder::new(device, format).sample_type(wgpu::FilterMode::Linear).build()
        });
        blitter.copy(device, encoder, &source, &first);
    }

    fn decoded(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::Texture,
    ) -> wgpu::TextureView {
        self.decoder.take_if(|held| held.size() != picture.size());
        let decoder = self.decoder.get_or_insert_with(|| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some("decoder"),
                size: picture.size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: TextureFormat::Rgba8UnormSrgb,
                usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        });
        encoder.copy_texture_to_texture(
            picture.as_image_copy(),
            decoder.as_image_copy(),
            picture.size(),
        );
        decoder.create_view(&Default::default())
    }
}
