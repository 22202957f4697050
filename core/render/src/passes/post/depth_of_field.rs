//! Depth of field, from a thin lens.

use claykiln_plan::Format;
use claykiln_scene::view::Focus;

use super::{Shot, depth_and_motion::depth_at, light_image, note_blur_tiles, replace_radiance};
use crate::{
    frame::FrameBuilder,
    layout::{DEPTH_SCALE, Defocus},
    renderer::RenderError,
    shaders::Shader,
};

/// In each of two discs. A frame leaves its grain to history, and a still may have one sample.
const MOST_TAPS_OF_A_FRAME: u32 = 32;
const MOST_TAPS_OF_A_STILL: u32 = 128;
/// Far past any blur that is drawn, and far from overflow.
const VAST: f64 = 1e15;

pub(super) fn defocus(frame: &mut FrameBuilder, shot: &Shot) -> Result<(), RenderError> {
    let Some(defocus) = shot.view.effects.focus.and_then(|focus| circles(shot, focus)) else {
        return Ok(());
    };
    frame.constants("defocus", &defocus);
    let (size, half) = (shot.view.size, shot.view.size.map(|side| side.div_ceil(2)));

    let colors = light_image(frame, "halved_colors", half)?;
    let radii = frame.storage_image("halved_radii", Format::R32Uint, half)?;
    frame.supply("halved_colors_out", colors);
    frame.supply("halved_radii_out", radii);
    note_blur_tiles(frame, ["defocus halve", "defocus tiles"], Shader::DefocusHalve, size)?;

    let own = light_image(frame, "own_blur", half)?;
    let spill = light_image(frame, "near_spill", half)?;
    let shares = light_image(frame, "spill_shares", half)?;
    frame
        .run("defocus gather", Shader::DefocusGather)
        .bind("own_blur_out", own)
        .bind("near_spill_out", spill)
        .bind("spill_shares_out", shares)
        .cover(half);

    replace_radiance(frame, ["defocus blend", "defocused"], Shader::DefocusBlend, size)
}

/// A point at distance `z` is spread over `aperture × focal_px × |1/z - 1/focus|` pixels. Parallel
/// rays have no lens.
fn circles(shot: &Shot, focus: Focus) -> Option<Defocus> {
    let projection = shot.view.camera.projection;
    let focal_px = projection.intrinsics(shot.view.size)?.focal_px.y;
    let [distance, f_number, sensor_height] =
        [focus.distance_m, focus.f_number, focus.sensor_height_m].map(f64::from);
    // The field of view settles where the sensor is, and the lens equation the focal length.
    let to_sensor = sensor_height * focal_px / f64::from(shot.view.size.y);
    let aperture = (to_sensor.recip() + distance.recip()).recip() / f_number;

    let depth_per_inverse_metre = depth_at(projection, 1.0) - depth_at(projection, f64::INFINITY);
    let radius_per_depth = (aperture / 2.0 * focal_px / depth_per_inverse_metre).min(VAST);
    Some(Defocus {
        radius_at_zero: (-radius_per_depth * depth_at(projection, distance)).max(-VAST) as f32,
        radius_per_depth: radius_per_depth as f32 / DEPTH_SCALE,
        most_radius: shot.post.most_reach_px() * shot.post.grid.ratio(),
        most_taps: if shot.post.is_still { MOST_TAPS_OF_A_STILL } else { MOST_TAPS_OF_A_FRAME },
    })
}
