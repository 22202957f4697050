//! The shadow maps of one point or spot light.

use claykiln_scene::{
    shadows::lamp_maps::{LIFT_TEXELS, Shadowed},
    view::Camera,
    visibility::{lens::Lens, stage::Stage},
};
use glam::{DVec3, UVec2, Vec2};

use crate::{shadow_map::ShadowMap, surface::Surface};

pub(super) struct LampShadows {
    maps: Vec<(Camera, ShadowMap)>,
    side: u32,
}

impl LampShadows {
    pub fn draw(stage: &Stage, lamp: &Shadowed) -> Self {
        let side = stage.view.shadow_detail.lamp_side();
        let drawn = |camera| {
            let viewport = Lens::new(camera, UVec2::splat(side), Vec2::ZERO).viewport;
            let mut map = ShadowMap::new(viewport.clip_from_world, side);
            map.draw(stage, |_| true);
            (camera, map)
        };
        Self { maps: lamp.cameras().map(drawn).collect(), side }
    }

    /// How much of the light reaches `surface`, from 0 to 1.
    pub fn lit_share(&self, surface: &Surface) -> f32 {
        let from_lamp = |camera: &Camera| surface.position - camera.eye();
        let ahead = |camera: &Camera| from_lamp(camera).dot(camera.forward());
        let facing = self.maps.iter().min_by(|a, b| ahead(&b.0).total_cmp(&ahead(&a.0)));
        facing.map_or(1.0, |(camera, map)| {
            let texel =
                2.0 * camera.projection.half_height_at(ahead(camera)) / f64::from(self.side);
            let lift = DVec3::from(surface.vertex_normal * LIFT_TEXELS);
            map.lit_share(surface.position + texel * (lift - from_lamp(camera).normalize_or_zero()))
        })
    }
}
