//! The plan's vocabulary in wgpu's words.

use claykiln_plan::{Cull, DepthState, Filter, Format, ImageUse, Load, Wrap, glam::UVec2};

pub(super) fn format(format: Format) -> wgpu::TextureFormat {
    match format {
        Format::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
        Format::Rgba8UnormSrgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        Format::Rgba16Float => wgpu::TextureFormat::Rgba16Float,
        Format::Rgba32Float => wgpu::TextureFormat::Rgba32Float,
        Format::R32Uint => wgpu::TextureFormat::R32Uint,
        Format::Rg32Uint => wgpu::TextureFormat::Rg32Uint,
        Format::Rgba32Uint => wgpu::TextureFormat::Rgba32Uint,
        Format::Depth32Float => wgpu::TextureFormat::Depth32Float,
        Format::Bc7RgbaUnorm => wgpu::TextureFormat::Bc7RgbaUnorm,
        Format::Bc7RgbaUnormSrgb => wgpu::TextureFormat::Bc7RgbaUnormSrgb,
    }
}

pub(super) fn image_usage(usage: ImageUse) -> wgpu::TextureUsages {
    let written_by = match usage {
        ImageUse::Texture => wgpu::TextureUsages::COPY_DST,
        ImageUse::Storage => wgpu::TextureUsages::STORAGE_BINDING,
        ImageUse::Target => wgpu::TextureUsages::RENDER_ATTACHMENT,
        ImageUse::StorageAndTarget => {
            wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT
        }
    };
    written_by | wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC
}

pub(super) fn extent(size: UVec2, layers: u32) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers }
}

pub(super) fn view_dimension(array: bool) -> wgpu::TextureViewDimension {
    if array { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 }
}

pub(super) fn filter(filter: Filter) -> wgpu::FilterMode {
    match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        _ => wgpu::FilterMode::Linear,
    }
}

pub(super) fn address_mode(wrap: Wrap) -> wgpu::AddressMode {
    match wrap {
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        _ => wgpu::AddressMode::Repeat,
    }
}

pub(super) fn operations<V: Default>(load: Load) -> wgpu::Operations<V> {
    let load = match load {
        Load::Clear => wgpu::LoadOp::Clear(V::default()),
        Load::Keep => wgpu::LoadOp::Load,
    };
    wgpu::Operations { load, store: wgpu::StoreOp::Store }
}

pub(super) fn culled_face(cull: Cull) -> Option<wgpu::Face> {
    match cull {
        Cull::None => None,
        Cull::Back => Some(wgpu::Face::Back),
        Cull::Front => Some(wgpu::Face::Front),
    }
}

pub(super) fn depth_state(state: DepthState) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: format(Format::Depth32Float),
        depth_write_enabled: Some(state == DepthState::TestAndWrite),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}
