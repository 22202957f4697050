//! Depth of field, from a thin lens: each pixel's circle of confusion, gathered at half size.

use claykiln_plan::{Format, ImageId};
use claykiln_scene::view::Focus;

use crate::{
    frame_graph::FrameGraph,
    layout::records,
    post::{self, DEPTH_SCALE, Post, depth_at},
    shaders::{Shader, features, shaders},
};

shaders! {
    HALVE = Shader::new("DefocusHalve", "depth_of_field").with(features![FIRST_STEP]);
    GATHER = Shader::new("DefocusGather", "depth_of_field");
    BLEND = Shader::new("DefocusBlend", "depth_of_field").with(features![LAST_STEP]);
}

records! {
    /// The radius of the circle of confusion, in drawn pixels: above zero where a point is too near,
    /// and below where it is too far.
    struct Defocus {
        radius_at_zero: f32,
        radius_per_depth: f32,
        max_radius: f32,
        max_taps: u32,
    }
}

/// In each of two discs. A frame leaves its grain to history, and a still may have one sample.
const MAX_TAPS_OF_A_FRAME: u32 = 32;
const MAX_TAPS_OF_A_STILL: u32 = 128;
/// Far past any blur that is drawn, and far from overflow.
const VAST: f64 = 1e15;

/// Blurs what is out of focus.
pub(crate) fn apply(frame: &mut FrameGraph, post: &Post, radiance: ImageId) -> ImageId {
    let Some(defocus) = post.view.effects.focus.and_then(|focus| circles(post, focus)) else {
        return radiance;
    };
    let (defocus, size) = (frame.constants(&defocus), post.view.size);
    let half = size.map(|side| side.div_ceil(2));
    let [colors, own, spill, shares] = ["halved_colors", "own_blur", "near_spill", "spill_shares"]
        .map(|name| post::light_image(frame, name, half));
    let radii = frame.storage_image("halved_radii", Format::R32Uint, half);
    let ((tiles, groups), defocused) = (
        post::blur_tiles(frame, "defocus tiles", size),
        post::light_image(frame, "defocused", size),
    );

    frame
        .pass("defocus halve", &HALVE)
        .with(post)
        .read("defocus", defocus)
        .read("radiance", radiance)
        .write("halved_colors_out", colors)
        .write("halved_radii_out", radii)
        .write("noted_blur_tiles", tiles)
        .dispatch(groups);
    frame
        .pass("defocus gather", &GATHER)
        .with(post)
        .read("defocus", defocus)
        .read("halved_colors", colors)
        .read("halved_radii", radii)
        .read("blur_tiles", tiles)
        .write("own_blur_out", own)
        .write("near_spill_out", spill)
        .write("spill_shares_out", shares)
        .cover(half);
    frame
        .pass("defocus blend", &BLEND)
        .with(post)
        .read("defocus", defocus)
        .read("radiance", radiance)
        .read("halved_radii", radii)
        .read("own_blur", own)
        .read("near_spill", spill)
        .read("spill_shares", shares)
        .write("filtered", defocused)
        .cover(size);
    defocused
}

/// A point at distance `z` is spread over `aperture × focal_px × |1/z - 1/focus|` pixels. Parallel
/// rays have no lens.
fn circles(post: &Post, focus: Focus) -> Option<Defocus> {
    let projection = post.view.camera.projection;
    let focal_px = projection.intrinsics(post.view.size)?.focal_px.y;
    let [distance, f_number, sensor_height] =
        [focus.distance_m, focus.f_number, focus.sensor_height_m].map(f64::from);
    // The field of view settles where the sensor is, and the lens equation the focal length.
    let to_sensor = sensor_height * focal_px / f64::from(post.view.size.y);
    let aperture = (to_sensor.recip() + distance.recip()).recip() / f_number;

    let depth_per_inverse_metre = depth_at(projection, 1.0) - depth_at(projection, f64::INFINITY);
    let radius_per_depth = (aperture / 2.0 * focal_px / depth_per_inverse_metre).min(VAST);
    Some(Defocus {
        radius_at_zero: (-radius_per_depth * depth_at(projection, distance)).max(-VAST) as f32,
        radius_per_depth: radius_per_depth as f32 / DEPTH_SCALE,
        max_radius: post.max_reach_px() * post.sample.grid.ratio(),
        max_taps: if post.sample.is_still { MAX_TAPS_OF_A_STILL } else { MAX_TAPS_OF_A_FRAME },
    })
}
