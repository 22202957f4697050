//! The radiance that each surface sends to the eye.

use claykiln_scene::{
    bounds::Aabb,
    cpu_raster::{
        canvas::{Canvas, place_in_tile},
        lens::Lens,
        posed_scene::PosedScene,
        raster::Fragment,
        triangle::for_each_point,
    },
    scene::{Light, LightKind, NodeId},
    view::Background,
};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    brdf::Brdf,
    layers::MIN_ROUGHNESS,
    shadows::ShadowMaps,
    sky,
    surface::Surface,
    transmission::{self, Backdrop},
};

/// The most that a half float holds, near enough.
const MAX_RADIANCE: f32 = 65_000.0;
/// How far a normal map shifts a planar reflection, as a share of the picture's height.
const RIPPLE: f32 = 0.1;

/// A light where its node has put it.
pub(super) struct PunctualLight {
    light: Light,
    position: DVec3,
    /// The opposite of the direction in which it shines.
    pub backward: DVec3,
    node: NodeId,
}

impl PunctualLight {
    pub fn on(posed_scene: &PosedScene, node: NodeId, light: Light) -> Self {
        let world_from_node = posed_scene.rig.pose.world_from_node[node.index()];
        let backward = world_from_node.matrix3.z_axis.normalize_or(DVec3::Z);
        let light = Light { intensity: light.intensity * posed_scene.view.light_scale, ..light };
        Self { light, position: world_from_node.translation, backward, node }
    }

    fn may_reach(&self, bounds: &Aabb) -> bool {
        let gap = self.position.max(bounds.min).min(bounds.max).distance(self.position);
        let is_in_range = self.light.range.is_none_or(|range| gap <= f64::from(range));
        is_in_range || self.light.kind == LightKind::Directional
    }

    /// The direction from `point` to the light, and the fall-off there.
    fn seen_from(&self, point: DVec3) -> (Vec3, f32) {
        self.light.seen_from((self.position - point).as_vec3(), self.backward.as_vec3())
    }
}

/// Everything that lights the surfaces of one drawing.
pub(super) struct Lighting<'a> {
    pub posed_scene: &'a PosedScene<'a>,
    pub lens: &'a Lens,
    shadows: Option<&'a ShadowMaps>,
    /// The radiance that the camera's mirror image sees.
    reflection: Option<&'a Canvas<Vec4>>,
    /// What transmissive surfaces show, once the opaque ones are drawn.
    pub backdrop: Option<Backdrop>,
    punctual_lights: Vec<PunctualLight>,
}

impl<'a> Lighting<'a> {
    pub fn new(
        posed_scene: &'a PosedScene,
        lens: &'a Lens,
        shadows: Option<&'a ShadowMaps>,
        reflection: Option<&'a Canvas<Vec4>>,
    ) -> Self {
        let punctual = |(node, light)| PunctualLight::on(posed_scene, node, light);
        let punctual_lights =
            posed_scene.scene.lights_at(posed_scene.view.time_s).map(punctual).collect();
        Self { posed_scene, lens, shadows, reflection, backdrop: None, punctual_lights }
    }

    /// The radiance of each pixel, with an alpha of 1; or zero where the picture's background shows,
    /// unless that is the environment.
    pub fn shade(&self, seen: &Canvas<Fragment>) -> Canvas<Vec4> {
        let (view, viewport) = (self.posed_scene.view, &self.lens.viewport);
        let shows_sky =
            view.background == Background::Environment || viewport.mirror_plane.is_some();
        let mut radiance = Canvas::filled(seen.size, Vec4::ZERO);
        radiance.tiles.par_iter_mut().enumerate().for_each(|(tile, values)| {
            let mut surfaces = Vec::with_capacity(values.len());
            let mut store = |pixel, lit: Vec3| values[place_in_tile(pixel)] = lit.extend(1.0);
            for_each_point(self.posed_scene, viewport, seen, tile, |pixel, point| match point {
                Some(point) => surfaces.push((pixel, Surface::at(&point))),
                None if shows_sky => {
                    store(pixel, sky::background(&view.environment, self.lens, pixel))
                }
                None => {}
            });
            self.for_each_lit(&surfaces, |pixel, _, lit| store(pixel, lit));
        });
        radiance
    }

    /// Calls `visit` with the radiance of each surface. They share one search for the lights in
    /// range, so they should lie close together.
    pub fn for_each_lit(
        &self,
        surfaces: &[(UVec2, Surface)],
        mut visit: impl FnMut(UVec2, &Surface, Vec3),
    ) {
        if surfaces.is_empty() {
            return;
        }
        let bounds = Aabb::of_points(surfaces.iter().map(|(_, surface)| surface.position));
        let punctual_lights: Vec<_> =
            self.punctual_lights.iter().filter(|punctual| punctual.may_reach(&bounds)).collect();
        let bounded = |value: f32| if value > 0.0 { value.min(MAX_RADIANCE) } else { 0.0 };
        for (pixel, surface) in surfaces {
            visit(*pixel, surface, self.radiance(*pixel, surface, &punctual_lights).map(bounded));
        }
    }

    fn radiance(
        &self,
        pixel: UVec2,
        surface: &Surface,
        punctual_lights: &[&PunctualLight],
    ) -> Vec3 {
        if surface.unlit {
            return surface.base_color;
        }
        if surface.vertex_normal == Vec3::ZERO {
            return surface.base_color + surface.emission;
        }
        let brdf = Brdf::new(surface, -self.lens.ray(pixel));
        let irradiance = sky::irradiance(&self.posed_scene.view.environment, surface.normal);
        let mirrored = |normal, roughness| self.reflected(pixel, surface, normal, roughness);
        let mut sum = brdf.ambient(irradiance, mirrored) * surface.occlusion;
        if let Some(layers) = surface.layers.as_deref().filter(|it| it.transmission > 0.0) {
            let far_side =
                brdf.far_side(transmission::roughness(surface, layers).max(MIN_ROUGHNESS));
            let back = Surface { vertex_normal: -surface.vertex_normal, layers: None, ..*surface };
            let behind = transmission::seen_through(
                (self.lens, &self.posed_scene.view.environment),
                self.backdrop.as_ref(),
                pixel,
                surface,
                layers,
            );
            sum += brdf.transmitted
                * layers.unabsorbed
                * (behind + self.direct(&back, &far_side, punctual_lights));
        }
        sum + surface.emission * brdf.emitted + self.direct(surface, &brdf, punctual_lights)
    }

    /// What `brdf` makes of the punctual lights.
    fn direct(&self, surface: &Surface, brdf: &Brdf, punctual_lights: &[&PunctualLight]) -> Vec3 {
        let mut sum = Vec3::ZERO;
        for punctual in punctual_lights {
            let (toward_light, fall_off) = punctual.seen_from(surface.position);
            if fall_off > 0.0 && brdf.normal.dot(toward_light) > 0.0 {
                let lit =
                    self.shadows.map_or(1.0, |it| it.lit_share(punctual.node, self.lens, surface));
                let lux = punctual.light.color * (punctual.light.intensity * fall_off * lit);
                sum += brdf.direct(toward_light) * lux;
            }
        }
        sum
    }

    /// The radiance that arrives from the mirror direction of one of a surface's layers.
    fn reflected(&self, pixel: UVec2, surface: &Surface, normal: Vec3, roughness: f32) -> Vec3 {
        let alpha = roughness.powi(2);
        let mirrorlike = (1.0 - alpha) * ((1.0 - alpha).sqrt() + alpha);
        let direction = normal.lerp(self.lens.ray(pixel).reflect(normal), mirrorlike).normalize();
        let distant = sky::radiance(&self.posed_scene.view.environment, direction, roughness);
        let Some(picture) = self.reflection.filter(|_| surface.planar_reflection) else {
            return distant;
        };
        let view_from_world = self.lens.camera.world_from_view.matrix3.as_mat3().transpose();
        let tilt = view_from_world * (normal - surface.vertex_normal);
        let shift = RIPPLE * picture.size.y as f32 * Vec2::new(tilt.x, -tilt.y);
        let nearest = (pixel.as_vec2() + 0.5 + shift).as_uvec2().min(picture.size - 1);
        picture.get(nearest).truncate().lerp(distant, saturate(2.0 * roughness).powi(2))
    }
}

fn saturate(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}
