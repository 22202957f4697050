//! Fits the sun's four shadow maps to a view.
//!
//! Each map is the square round a sphere that holds one slice of the view frustum. A sphere's size
//! does not change as the camera turns, and its centre is snapped to whole texels, so shadow edges
//! hold still (Valient, "Stable Rendering of Cascaded Shadow Maps", ShaderX6).

use glam::{DAffine3, DMat4, DVec3, DVec4};

use crate::{
    bounds::Aabb,
    pose::Pose,
    scene::Scene,
    view::{Camera, Projection, Shadows, View},
};

/// The number of maps.
pub const CASCADES: usize = 4;
/// The last share of a cascade's reach, over which it gives way to the next.
pub const OVERLAP: f32 = 0.2;
/// How far a lookup strays from the shaded point, in texels: 3 along the normal, 3 for the filter,
/// and 2 for rounding. Each map has a border this wide.
pub const REACH_TEXELS: u32 = 8;
/// The last cascade reaches this many times as far as the first, in equal ratios.
const REACH_RATIO: f64 = 20.0;
/// Casters may stand this many radii toward the sun. Depth is a float that starts from zero at the
/// far side of the sphere, so the long range costs no precision.
const CASTER_RADII: f64 = 16_384.0;
/// How far fitted shadows reach in a landscape, in metres.
const LANDSCAPE_REACH: f64 = 200.0;

/// One shadow map.
#[derive(Clone, Copy, Debug)]
pub struct Cascade {
    /// Orthographic, with reversed depth: greater is nearer the sun.
    pub clip_from_world: DMat4,
    /// The width of a texel in the world.
    pub texel_size: f64,
    /// Where the cascade ends, along the view axis.
    pub end: f64,
    /// Of the sphere that it holds.
    centre: DVec3,
    radius: f64,
}

impl Cascade {
    /// Whether it can take the place of `tight`, which was fitted later and with no slack.
    pub fn holds(&self, tight: &Self) -> bool {
        self.end == tight.end && self.centre.distance(tight.centre) + tight.radius <= self.radius
    }
}

/// What the fit needs to know of a scene.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Round every mesh, with no clip playing.
    pub at_rest: Aabb,
    /// Whether a mesh may be outside those bounds.
    pub moves: bool,
}

impl Extent {
    pub fn of(scene: &Scene) -> Self {
        Self { at_rest: Pose::at_rest(scene).bounds(scene), moves: scene.plays() }
    }
}

/// The maps for `view`, or `None` if it has no shadows. Each is wider than it needs to be by the
/// share `slack`.
pub fn fit(
    view: &View,
    toward_sun: DVec3,
    extent: Extent,
    slack: f64,
) -> Option<[Cascade; CASCADES]> {
    if extent.at_rest.is_empty() {
        return None;
    }
    let reach = match view.shadows {
        Shadows::Off => return None,
        Shadows::Fitted => fitted_reach(&view.camera, extent),
        Shadows::Within(distance) => f64::from(distance),
    };
    let end = |index: usize| reach / REACH_RATIO.powf(1.0 - index as f64 / (CASCADES - 1) as f64);
    let projection = Projection::perspective(1.0, 1.0);
    let sun = Camera::look_at(toward_sun, DVec3::ZERO, DVec3::Y, projection);
    let sun_from_world = DAffine3::from_mat3(sun.world_from_view.matrix3.transpose());

    Some(std::array::from_fn(|index| {
        let start = index.checked_sub(1).map_or(0.0, |last| end(last) * f64::from(1.0 - OVERLAP));
        let slice = slice_sphere(view, start, end(index));
        let whole = (extent.at_rest.centre(), extent.at_rest.radius());
        let whole_is_tighter = !extent.moves && whole.1 > 0.0 && whole.1 < slice.1;
        let (centre, radius) = if whole_is_tighter { whole } else { slice };

        let (radius, side) = (radius * (1.0 + slack), view.shadow_detail.cascade_side());
        let texel_size = 2.0 * radius / f64::from(side - 2 * (REACH_TEXELS + 1));
        let half_side = texel_size * f64::from(side / 2);
        let middle = (sun_from_world.transform_point3(centre) / texel_size).round() * texel_size;
        let clip_from_sun = DMat4::from_cols(
            DVec4::new(1.0, 0.0, 0.0, -middle.x) / half_side,
            DVec4::new(0.0, 1.0, 0.0, -middle.y) / half_side,
            DVec4::new(0.0, 0.0, 1.0, half_side - middle.z) / (CASTER_RADII * half_side),
            DVec4::W,
        );
        let clip_from_world = clip_from_sun.transpose() * DMat4::from(sun_from_world);
        Cascade { clip_from_world, texel_size, end: end(index), centre, radius }
    }))
}

/// A reach that covers a model whole, and a landscape as far as shadows are worth their texels.
fn fitted_reach(camera: &Camera, extent: Extent) -> f64 {
    let radius = extent.at_rest.radius() * if extent.moves { 2.0 } else { 1.0 };
    let to_centre = camera.eye().distance(extent.at_rest.centre());
    // The last cascade fades out over its overlap, which must lie beyond the scene.
    let whole = (to_centre + radius) / f64::from(1.0 - OVERLAP);
    let is_within = to_centre < extent.at_rest.radius();
    let reach = if is_within { whole.min(LANDSCAPE_REACH.max(radius / 4.0)) } else { whole };
    // In steps, so that a moving camera seldom changes the texel size.
    let steps = (reach.max(f64::from(f32::EPSILON)) / LANDSCAPE_REACH).log2() * 2.0;
    LANDSCAPE_REACH * (steps.ceil() / 2.0).exp2()
}

/// The corners of what the view shows at a distance, in its own space.
fn corners_at(view: &View, distance: f64) -> [DVec3; 4] {
    let window = view.camera.projection.window_at(distance, view.aspect());
    [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
        .map(|ndc| window.at(ndc.into()).extend(-distance))
}

/// The centre and radius of a sphere round the frustum between two distances. It is the smallest,
/// unless the lens is off-centre.
fn slice_sphere(view: &View, start: f64, end: f64) -> (DVec3, f64) {
    let window = |distance| view.camera.projection.window_at(distance, view.aspect());
    let spread = |distance| window(distance).half_size.length_squared();
    let widening = (spread(end) - spread(start)) / (end - start);
    let along = ((start + end + widening) / 2.0).min(end);
    let centre = window(along).middle.extend(-along);
    let corners = [start, end].into_iter().flat_map(|distance| corners_at(view, distance));
    let radius = corners.map(|corner| corner.distance(centre)).fold(0.0, f64::max);
    (view.camera.world_from_view.transform_point3(centre), radius)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{Intrinsics, ShadowDetail};

    const MAP_SIDE: u32 = ShadowDetail::High.cascade_side();

    fn cascades(eye: DVec3, target: DVec3) -> (View, [Cascade; CASCADES]) {
        fit_to(Camera::look_at(eye, target, DVec3::Y, Projection::perspective(1.0, 0.1)))
    }

    fn fit_to(camera: Camera) -> (View, [Cascade; CASCADES]) {
        let view =
            View { shadows: Shadows::Within(200.0), ..View::new(camera, [320, 180]).plain() };
        let extent =
            Extent { at_rest: Aabb::around(DVec3::ZERO, DVec3::splat(900.0)), moves: false };
        let fitted = fit(&view, DVec3::new(0.3, 1.0, 0.2).normalize(), extent, 0.0).unwrap();
        (view, fitted)
    }

    #[test]
    fn the_first_ends_at_a_twentieth_of_the_reach() {
        let ends = cascades(DVec3::Y, DVec3::X).1.map(|cascade| cascade.end.round());
        assert_eq!(ends, [10.0, 27.0, 74.0, 200.0]);
    }

    #[test]
    fn a_moving_camera_shifts_each_map_by_whole_texels() {
        let before = cascades(DVec3::Y, DVec3::X).1;
        let after = cascades(DVec3::new(0.37, 1.2, -3.1), DVec3::new(-4.0, 0.0, 2.0)).1;
        for (before, after) in before.iter().zip(&after) {
            let origin =
                |cascade: &Cascade| cascade.clip_from_world.w_axis * f64::from(MAP_SIDE / 2);
            let shift = (origin(after) - origin(before)).truncate().truncate();
            assert_eq!(before.texel_size, after.texel_size);
            assert!(shift.abs_diff_eq(shift.round(), 1e-6), "{shift}");
        }
    }

    #[test]
    fn each_map_holds_the_far_corners_of_its_slice_inside_its_border() {
        let inside = 1.0 - f64::from(REACH_TEXELS) / f64::from(MAP_SIDE / 2);
        let askew = Intrinsics::new([90.0, 400.0], [-250.0, 170.0], [320, 180]);
        for lens in [Projection::perspective(1.0, 0.1), Projection::pinhole(askew, 0.1)] {
            let (view, fitted) =
                fit_to(Camera::look_at(DVec3::new(5.0, 2.0, 1.0), DVec3::X, DVec3::Y, lens));
            let Intrinsics { focal_px, centre_px, .. } = lens.intrinsics(view.size).unwrap();
            for pixel in [[0.0, 0.0], [0.0, 180.0], [320.0, 0.0], [320.0, 180.0]] {
                let slope = (glam::DVec2::from(pixel) - centre_px) / focal_px;
                for cascade in fitted {
                    let corner = cascade.end * DVec3::new(slope.x, -slope.y, -1.0);
                    let world = view.camera.world_from_view.transform_point3(corner);
                    let clip = cascade.clip_from_world.transform_point3(world);
                    assert!(
                        clip.truncate().abs().max_element() <= inside && clip.z > 0.0,
                        "{clip}"
                    );
                }
            }
        }
    }
}
