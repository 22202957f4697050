//! The plan's words in Vulkan's.

use ash::vk;
use claykiln_plan::{
    Access, Cull, Filter, Format, ImageDescription, ImageShape, ImageUse, SamplerDescription,
    SlotKind, Wrap, glam::UVec2,
};

pub(crate) fn format(format: Format) -> vk::Format {
    match format {
        Format::Rgba8Unorm => vk::Format::R8G8B8A8_UNORM,
        Format::Rgba8UnormSrgb => vk::Format::R8G8B8A8_SRGB,
        Format::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
        Format::Rgba32Float => vk::Format::R32G32B32A32_SFLOAT,
        Format::R32Uint => vk::Format::R32_UINT,
        Format::Rg32Uint => vk::Format::R32G32_UINT,
        Format::Rgba32Uint => vk::Format::R32G32B32A32_UINT,
        Format::Depth32Float => vk::Format::D32_SFLOAT,
        Format::Bc7RgbaUnorm => vk::Format::BC7_UNORM_BLOCK,
        Format::Bc7RgbaUnormSrgb => vk::Format::BC7_SRGB_BLOCK,
    }
}

pub(crate) fn aspect(format: Format) -> vk::ImageAspectFlags {
    match format {
        Format::Depth32Float => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    }
}

pub(crate) fn image_usage(image: &ImageDescription) -> vk::ImageUsageFlags {
    use vk::ImageUsageFlags as Usage;
    let storage = Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let writes = match (image.usage, image.format) {
        (ImageUse::Texture, _) => Usage::TRANSFER_DST | Usage::TRANSFER_SRC,
        (ImageUse::Storage, _) => storage,
        (ImageUse::StorageAndTarget, _) => storage | Usage::COLOR_ATTACHMENT,
        (ImageUse::Target, Format::Depth32Float) => Usage::DEPTH_STENCIL_ATTACHMENT,
        (ImageUse::Target, _) => Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC,
    };
    Usage::SAMPLED | writes
}

/// The layout that an image has during `access`. A storage image never changes its own.
pub(crate) fn layout(usage: ImageUse, access: Access) -> vk::ImageLayout {
    match (usage, access) {
        (ImageUse::Storage | ImageUse::StorageAndTarget, _) | (_, Access::Write) => {
            vk::ImageLayout::GENERAL
        }
        (_, Access::Read | Access::Indirect) => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        (_, Access::TransferRead) => vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
        (_, Access::TransferWrite) => vk::ImageLayout::TRANSFER_DST_OPTIMAL,
        (_, Access::ColorTarget) => vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        (_, Access::DepthTarget) => vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    }
}

pub(crate) fn view_type(shape: ImageShape) -> vk::ImageViewType {
    match shape {
        ImageShape::Flat => vk::ImageViewType::TYPE_2D,
        ImageShape::Array(_) => vk::ImageViewType::TYPE_2D_ARRAY,
        ImageShape::Volume(_) => vk::ImageViewType::TYPE_3D,
        ImageShape::Cube => vk::ImageViewType::CUBE,
    }
}

pub(crate) fn cull_mode(cull: Cull) -> vk::CullModeFlags {
    match cull {
        Cull::None => vk::CullModeFlags::NONE,
        Cull::Back => vk::CullModeFlags::BACK,
        Cull::Front => vk::CullModeFlags::FRONT,
    }
}

pub(crate) fn whole_image(format: Format) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect(format))
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

pub(crate) fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

pub(crate) fn rectangle(origin: UVec2, size: UVec2) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: origin.x as i32, y: origin.y as i32 },
        extent: extent(size),
    }
}

/// Upside down, so that clip +Y is up and triangles wind as they do in WebGPU.
pub(crate) fn viewport(origin: UVec2, size: UVec2) -> vk::Viewport {
    let (origin, size) = (origin.as_vec2(), size.as_vec2());
    vk::Viewport::default()
        .x(origin.x)
        .y(origin.y + size.y)
        .width(size.x)
        .height(-size.y)
        .max_depth(1.0)
}

pub(crate) fn descriptor_type(kind: SlotKind) -> vk::DescriptorType {
    match kind {
        SlotKind::Constants => vk::DescriptorType::UNIFORM_BUFFER,
        SlotKind::Buffer { .. } => vk::DescriptorType::STORAGE_BUFFER,
        SlotKind::Texture { .. } => vk::DescriptorType::SAMPLED_IMAGE,
        SlotKind::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
        SlotKind::Sampler => vk::DescriptorType::SAMPLER,
    }
}

pub(crate) fn sampler(sampler: SamplerDescription) -> vk::SamplerCreateInfo<'static> {
    let filter = match sampler.filter {
        Filter::Nearest => vk::Filter::NEAREST,
        _ => vk::Filter::LINEAR,
    };
    let mipmap_mode = match sampler.mip {
        Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
        _ => vk::SamplerMipmapMode::LINEAR,
    };
    let [u, v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::REPEAT,
    });
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mipmap_mode)
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(v)
        .max_lod(vk::LOD_CLAMP_NONE)
}

/// The ways in which an image in `layout` can be touched.
pub(crate) fn layout_access(layout: vk::ImageLayout) -> vk::AccessFlags2 {
    match layout {
        vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL => vk::AccessFlags2::SHADER_READ,
        vk::ImageLayout::TRANSFER_SRC_OPTIMAL => vk::AccessFlags2::TRANSFER_READ,
        vk::ImageLayout::TRANSFER_DST_OPTIMAL => vk::AccessFlags2::TRANSFER_WRITE,
        _ => !vk::AccessFlags2::NONE,
    }
}
