//! Chooses the point and spot lights that cast shadows in a view, and aims their maps.
//!
//! A spot has one map, and a point light the six faces of a cube. Each map has a border that its
//! neighbour covers too, so no lookup has to cross a seam.

use arrayvec::ArrayVec;
use glam::{DAffine3, DMat4, DVec2, DVec3};

use crate::{
    bounds::Aabb,
    scene::{Light, LightKind},
    spatial::Frustum,
    view::{Camera, Projection, Shadows, View},
};

/// The maps that a view's punctual lights share: enough for four cubes.
pub const MAPS: usize = 24;
/// How far a lookup is moved along the normal, in texels: as far as the filter reaches.
pub const LIFT_TEXELS: f32 = 3.0;
/// In a face's corner that lift is 5.5 texels across the map, and the filter adds 3.5.
const BORDER_TEXELS: u32 = 10;
/// The tangent of the angle to that corner. A wider cone would need a wider border, and takes a cube.
const WIDEST_CONE: f64 = std::f64::consts::SQRT_2;
/// That of a narrower cone would have texels too small for single precision.
const NARROWEST_CONE: f64 = 0.02;
/// The near plane, as a share of how far the light goes. Reversed depth loses nothing by it.
const NEAR_SHARE: f64 = 1.0 / 4096.0;
/// The far plane, as a share of the range, with room for the lift in the coarsest map.
const FAR_SHARE: f64 = 1.125;
/// Where each map of a cube looks.
const FACES: [DVec3; 6] = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

/// A light where its node has put it.
#[derive(Clone, Copy)]
pub struct PunctualLight {
    light: Light,
    pub position: DVec3,
    /// The opposite of the direction in which it shines.
    pub backward: DVec3,
}

/// A punctual light that casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadowed {
    /// Its place among the punctual lights that it was chosen from.
    pub index: usize,
    pub position: DVec3,
    /// Where its one map looks, or `None` for a cube.
    axis: Option<DVec3>,
    projection: Projection,
}

pub type Chosen = ArrayVec<Shadowed, { View::MAX_SHADOWED_LAMPS as usize }>;

impl PunctualLight {
    pub fn new(light: Light, world_from_node: DAffine3) -> Self {
        let backward = world_from_node.matrix3.z_axis.normalize_or(DVec3::Z);
        Self { light, position: world_from_node.translation, backward }
    }

    pub fn may_cast(&self) -> bool {
        self.light.casts_shadows && self.light.kind != LightKind::Directional
    }

    /// In single precision, so that rounding in the position does not settle a tie.
    fn brightness_from(&self, eye: DVec3) -> f32 {
        let intensity = f64::from(self.light.intensity * self.light.color.element_sum());
        (intensity / self.position.distance_squared(eye)) as f32
    }

    fn range(&self) -> f64 {
        self.light.range.map_or(f64::INFINITY, |range| range.abs().into())
    }

    fn reaches(&self, frustum: &Frustum) -> bool {
        let range = self.range();
        range.is_infinite()
            || (range > 0.0 && frustum.may_see(&Aabb::around(self.position, DVec3::splat(range))))
    }

    fn aimed(&self, index: usize, side: u32, scene: Aabb) -> Shadowed {
        let cone = match self.light.kind {
            LightKind::Spot { outer_rad, .. } if outer_rad.cos() > 0.0 => {
                Some(f64::from(outer_rad).tan().abs()).filter(|&it| it <= WIDEST_CONE)
            }
            _ => None,
        };
        let with_border = f64::from(side) / f64::from(side - 2 * BORDER_TEXELS);
        let tangent = with_border * cone.map_or(1.0, |it| it.max(NARROWEST_CONE));
        let reach = self.range().min(self.position.distance(scene.centre()) + scene.radius());
        let projection = Projection::Perspective {
            min_aspect: None,
            vertical_fov_rad: 2.0 * tangent.atan(),
            near: NEAR_SHARE * if reach > 0.0 { reach } else { self.range().min(1.0) },
            far: FAR_SHARE * self.range(),
        };
        Shadowed { index, position: self.position, axis: cone.map(|_| -self.backward), projection }
    }
}

impl Shadowed {
    /// One for each of its maps.
    pub fn cameras(&self) -> impl ExactSizeIterator<Item = Camera> {
        let axes = self.axis.as_ref().map_or(&FACES[..], std::slice::from_ref);
        axes.iter().map(|&axis| {
            // Near the vertical, rounding would decide which way up it is.
            let up = if axis.y.abs() < 0.99 { DVec3::Y } else { DVec3::Z };
            let mut camera = Camera::look_at(DVec3::ZERO, axis, up, self.projection);
            camera.world_from_view.translation = self.position;
            camera
        })
    }
}

/// The most punctual lights that `view` lets cast shadows.
pub fn budget(view: &View) -> usize {
    if view.shadows == Shadows::Off { 0 } else { view.shadowed_lamps as usize }
}

/// Those of `punctual_lights` that cast shadows in `view`, in their order. `scene` is round all that is drawn.
pub fn choose(view: &View, punctual_lights: &[PunctualLight], scene: Aabb) -> Chosen {
    let (budget, camera) = (budget(view), &view.camera);
    if budget == 0 || scene.is_empty() {
        return Chosen::new();
    }
    let view_from_world = DMat4::from(camera.world_from_view.inverse());
    let clip_from_world = camera.projection.clip_from_view(view.aspect()) * view_from_world;
    let frustum = Frustum::new(clip_from_world, DVec2::ZERO);

    let mut brightest = ArrayVec::<(f32, usize), { View::MAX_SHADOWED_LAMPS as usize }>::new();
    for (index, punctual) in
        punctual_lights.iter().enumerate().filter(|(_, punctual)| punctual.may_cast())
    {
        let brightness = punctual.brightness_from(camera.eye());
        let to_beat = brightest.get(budget - 1).map_or(0.0, |it| it.0);
        if brightness > to_beat && punctual.reaches(&frustum) {
            brightest.truncate(budget - 1);
            brightest
                .insert(brightest.partition_point(|it| it.0 >= brightness), (brightness, index));
        }
    }
    let (side, mut free) = (view.shadow_detail.punctual_side(), MAPS);
    let aimed =
        brightest.iter().map(|&(_, index)| punctual_lights[index].aimed(index, side, scene));
    let fits =
        |it: &Shadowed| free.checked_sub(it.cameras().len()).map(|left| free = left).is_some();
    let mut chosen: Chosen = aimed.filter(fits).collect();
    // A punctual light then keeps its maps while the others change places.
    chosen.sort_unstable_by_key(|it| it.index);
    chosen
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    const SPOT: LightKind = LightKind::Spot { inner_rad: 0.0, outer_rad: 0.5 };

    fn ahead(kind: LightKind, intensity: f32, distance: f64) -> PunctualLight {
        let light = Light::new(kind, Vec3::ONE, intensity).with_range(2.0);
        PunctualLight::new(light, DAffine3::from_translation(DVec3::NEG_Z * distance))
    }

    fn chosen(shadowed_lamps: u32, punctual_lights: &[PunctualLight]) -> Vec<usize> {
        let lens = Projection::perspective(1.0, 0.1);
        let camera = Camera::look_at(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, lens);
        let view = View { shadowed_lamps, ..View::new(camera, [4, 3]).plain() };
        let scene = Aabb::around(DVec3::ZERO, DVec3::splat(50.0));
        choose(&view, punctual_lights, scene).iter().map(|it| it.index).collect()
    }

    #[test]
    fn the_lamps_that_look_brightest_are_chosen_and_the_earlier_of_two_equals() {
        let punctual_lights = [(1.0, 9.0), (1.0, 4.0), (99.0, 20.0), (1.0, 4.0), (1.0, 3.0)];
        let punctual_lights =
            punctual_lights.map(|(intensity, distance)| ahead(SPOT, intensity, distance));
        assert_eq!(
            [0, 1, 3].map(|budget| chosen(budget, &punctual_lights)),
            [&[][..], &[2], &[1, 2, 4]]
        );
    }

    #[test]
    fn a_lamp_that_is_dark_or_out_of_view_or_opts_out_takes_no_place() {
        let mut modest = ahead(SPOT, 9.0, 3.0);
        modest.light.casts_shadows = false;
        let others = [(SPOT, 0.0, 3.0), (SPOT, 9.0, -3.0), (LightKind::Directional, 9.0, 3.0)];
        let [dark, behind, sun] =
            others.map(|(kind, power, distance)| ahead(kind, power, distance));
        assert_eq!(chosen(8, &[modest, dark, behind, sun, ahead(SPOT, 1.0, -1.0)]), [4]);
    }

    #[test]
    fn a_cube_that_finds_too_few_maps_gives_way_to_a_spot() {
        let wide = LightKind::Spot { inner_rad: 0.0, outer_rad: 1.2 };
        let kinds = [SPOT, LightKind::Point, wide, LightKind::Point, LightKind::Point, SPOT];
        let punctual_lights =
            Vec::from_iter((3..).zip(kinds).map(|(at, kind)| ahead(kind, 1.0, at.into())));
        assert_eq!(chosen(8, &punctual_lights), [0, 1, 2, 3, 5]);
    }
}
