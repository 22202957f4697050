//! The shadow maps of one point or spot light.

use claykiln_scene::{
    cpu_raster::{lens::Lens, posed_scene::PosedScene},
    shadows::punctual_maps::{LIFT_TEXELS, Shadowed},
    view::Camera,
};
use glam::{DVec3, UVec2, Vec2};

use crate::{shadow_map::ShadowMap, surface::Surface};

pub(super) struct PunctualShadows {
    maps: Vec<(Camera, ShadowMap)>,
    side: u32,
}

impl PunctualShadows {
    pub fn draw(posed_scene: &PosedScene, punctual: &Shadowed) -> Self {
        let side = posed_scene.view.shadow_detail.punctual_side();
        let drawn = |camera| {
            let viewport = Lens::new(camera, UVec2::splat(side), Vec2::ZERO).viewport;
            let mut map = ShadowMap::new(viewport.clip_from_world, side);
            map.draw(posed_scene, |_| true);
            (camera, map)
        };
        Self { maps: punctual.cameras().map(drawn).collect(), side }
    }

    /// How much of the light reaches `surface`, from 0 to 1.
    pub fn lit_share(&self, surface: &Surface) -> f32 {
        let from_light = |camera: &Camera| surface.position - camera.eye();
        let ahead = |camera: &Camera| from_light(camera).dot(camera.forward());
        let facing = self.maps.iter().min_by(|a, b| ahead(&b.0).total_cmp(&ahead(&a.0)));
        facing.map_or(1.0, |(camera, map)| {
            let texel =
                2.0 * camera.projection.half_height_at(ahead(camera)) / f64::from(self.side);
            let lift = DVec3::from(surface.vertex_normal * LIFT_TEXELS);
            map.lit_share(
                surface.position + texel * (lift - from_light(camera).normalize_or_zero()),
            )
        })
    }
}
