//! From the visibility buffer and the forward surfaces to radiance.

use claykiln_plan::{Format, ImageId, ImageUse};
use glam::UVec3;

use super::{Shot, forward, raster::Target, subsurface};
use crate::{
    frame::FrameBuilder,
    layout::{CAMERA_VIEW, LIGHT_SLABS, MIRROR_VIEW},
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
    // Never read: it stands in until there is a reflection, or a backdrop.
    let unread = frame.storage_image("no reflection", Format::Rgba16Float, glam::UVec2::ONE)?;
    for name in ["reflection", "backdrop", "backdrop_levels"] {
        frame.supply(name, unread);
    }
    subsurface::prepare(frame, shot)?;
    if let Some(mirror) = mirror {
        let reflection = shade_view(frame, shot, mirror, ["shade mirror", "mirror radiance"])?;
        frame.supply("reflection", reflection);
    }
    shade_view(frame, shot, camera, ["shade", "radiance"]).map(drop)
}

fn shade_view(
    frame: &mut FrameBuilder,
    shot: &Shot,
    target: &Target,
    [pass, image]: [&'static str; 2],
) -> Result<ImageId, RenderError> {
    let usage = if shot.has_forward() { ImageUse::StorageAndTarget } else { ImageUse::Storage };
    let radiance = frame.drawn_image(image, Format::Rgba16Float, shot.view.size, usage)?;
    target.supply(frame);
    frame.run(pass, Shader::Shade).bind("shaded", radiance).cover(shot.view.size);
    if target.stage.view() == CAMERA_VIEW {
        subsurface::spread(frame, shot, radiance);
    }
    forward::shade(frame, shot, target, radiance)?;
    Ok(radiance)
}
