//! From the visibility buffer to radiance.

use glam::UVec3;

use super::{Shot, raster::Target};
use crate::{
    frame::FrameBuilder,
    layout::{LIGHT_SLABS, MIRROR_VIEW},
    plan::Format,
    renderer::RenderError,
    shaders::Shader,
};

/// Finds the lights that reach each cluster of the camera and of its mirror image.
pub(super) fn bin_lights(frame: &mut FrameBuilder, shot: &Shot) -> Result<(), RenderError> {
    let lights = &shot.resident.lights;
    let words = (lights.count() - lights.directional).div_ceil(32);
    let groups = UVec3::new(words, 3, 1 + u32::from(shot.viewpoints.get(MIRROR_VIEW).is_some()));
    frame.buffer::<u32>("light_bins", (groups.element_product() * LIGHT_SLABS).into())?;
    if words > 0 {
        frame.run("bin lights", Shader::BinLights).dispatch(groups);
    }
    Ok(())
}

/// Leaves the camera's radiance in `radiance`.
pub(super) fn shade(
    frame: &mut FrameBuilder,
    shot: &Shot,
    camera: &Target,
    mirror: Option<&Target>,
) -> Result<(), RenderError> {
    let size = shot.view.size;
    // Never read: it stands in until there is a reflection.
    let unread = frame.storage_image("no reflection", Format::Rgba16Float, glam::UVec2::ONE)?;
    frame.supply("reflection", unread);
    if let Some(mirror) = mirror {
        let reflection = frame.storage_image("mirror radiance", Format::Rgba16Float, size)?;
        mirror.supply(frame);
        frame.run("shade mirror", Shader::Shade).bind("shaded", reflection).cover(size);
        frame.supply("reflection", reflection);
    }
    let radiance = frame.storage_image("radiance", Format::Rgba16Float, size)?;
    camera.supply(frame);
    frame.run("shade", Shader::Shade).bind("shaded", radiance).cover(size);
    Ok(())
}
