//! Contact shading: the light that nearby surfaces keep from a point, and pass on to it.
//!
//! A frame finds how much of the sky each point sees. A finished picture spends more: it searches
//! farther, weighs each direction by the sky's light, and is shaded twice, so that the second time has
//! the light that bounces from the first.

use claykiln_plan::Format;
use claykiln_scene::view::{Occlusion, Projection, View};
use glam::{DVec3, UVec2};

use super::{Shot, raster::Target};
use crate::{frame::FrameBuilder, layout::Contact, renderer::RenderError, shaders::Shader};

/// How far a search goes, as a share of the picture's height, and so at any scale of model. A frame's
/// few steps would stride over too much on a longer one.
const FRAME_REACH: f32 = 0.125;
const PICTURE_REACH: f32 = 0.5;
/// After exposure. A highlight that is brighter would leave speckles, and is not seen from everywhere.
const BRIGHTEST_BOUNCE: f32 = 16.0;

/// Has the shading that follows take every point to be out in the open.
pub(super) fn leave_out(frame: &mut FrameBuilder) -> Result<(), RenderError> {
    let unread = frame.storage_image("no contact", Format::Rgba16Float, UVec2::ONE)?;
    frame.supply("contact_light", unread);
    frame.constants("contact", &Contact::default());
    Ok(())
}

pub(super) fn is_on(shot: &Shot) -> bool {
    shot.view.effects.ambient_occlusion != Occlusion::Off
}

/// Whether [`find`] reads the radiance of a first shading.
pub(super) fn gathers_light(shot: &Shot) -> bool {
    shot.view.effects.ambient_occlusion == Occlusion::High && shot.samples > 1
}

/// Leaves each pixel's bounced light, and the share of the sky that it sees, in `contact_light`.
pub(super) fn find(
    frame: &mut FrameBuilder,
    shot: &Shot,
    camera: &Target,
    has_forward_depths: bool,
) -> Result<(), RenderError> {
    let view = shot.view;
    let (stride, steps, reach) = match view.effects.ambient_occlusion {
        _ if gathers_light(shot) => (1, 12, PICTURE_REACH),
        Occlusion::High => (2, 5, FRAME_REACH),
        _ => (4, 4, FRAME_REACH),
    };
    let brightest = (BRIGHTEST_BOUNCE * (-view.exposure_stops).exp2()).min(f32::MAX);
    let contact = Contact {
        stride,
        steps,
        reach: reach * view.size.y as f32,
        sample_index: shot.sample,
        brightest: if gathers_light(shot) { brightest } else { 0.0 },
        has_forward_depths: has_forward_depths.into(),
        ..rays(view)
    };
    frame.constants("contact", &contact);
    camera.supply(frame);

    let cells = view.size.map(|side| side.div_ceil(stride));
    let distances = frame.storage_image("contact_distances", Format::R32Uint, view.size)?;
    let found = frame.storage_image("contact_found", Format::Rgba16Float, cells)?;
    let light = frame.storage_image("contact_light", Format::Rgba16Float, view.size)?;
    frame
        .run("contact distances", Shader::ContactDistances)
        .bind("new_distances", distances)
        .cover(view.size);
    // A frame has shaded nothing yet, and reads none.
    let lit =
        frame.image_named("radiance").filter(|_| gathers_light(shot)).map_or(light, |it| it.0);
    frame
        .run("contact search", Shader::ContactSearch)
        .bind("lit", lit)
        .bind("written", found)
        .cover(cells);
    frame.run("contact blur", Shader::ContactBlur).bind("written", light).cover(view.size);
    Ok(())
}

fn rays(view: &View) -> Contact {
    let window = view.camera.projection.window_at(1.0, view.aspect());
    let pixel = 2.0 * window.half_size / view.size.as_dvec2();
    let in_world = |x, y| (view.camera.world_from_view.matrix3 * DVec3::new(x, y, 0.0)).as_vec3();
    let to_first = window.half_size - pixel / 2.0;
    let setback = match view.camera.projection {
        Projection::Orthographic { near, .. } => (-near).max(0.0) + window.half_size.length(),
        _ => 0.0,
    };
    Contact {
        setback: setback as f32,
        corner: in_world(window.middle.x - to_first.x, window.middle.y + to_first.y),
        right: in_world(pixel.x, 0.0),
        down: in_world(0.0, -pixel.y),
        ..Contact::default()
    }
}
