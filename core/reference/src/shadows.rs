//! The shadows of one picture: the sun's cascades, and the maps of the punctual lights that are chosen.

use claykiln_scene::{
    cpu_raster::{
        canvas::Canvas, lens::Lens, posed_scene::PosedScene, raster::Fragment,
        triangle::for_each_point,
    },
    scene::NodeId,
    shadows::{
        cascades::{self, CASCADES, Cascade, Extent, OVERLAP},
        punctual_maps::{self, PunctualLight},
    },
    view::Shadows,
};
use glam::DVec3;
use rayon::prelude::*;

use crate::{punctual_shadows::PunctualShadows, shadow_map::ShadowMap, surface::Surface};

pub(super) struct ShadowMaps {
    sun: Option<(NodeId, SunShadows)>,
    punctual_lights: Vec<(NodeId, PunctualShadows)>,
}

impl ShadowMaps {
    /// With nothing drawn yet in the cascades, or `None` if the picture has no shadows.
    pub fn fit(posed_scene: &PosedScene) -> Option<Self> {
        let placed = |(node, light): (NodeId, _)| {
            (node, PunctualLight::new(light, posed_scene.rig.pose.world_from_node[node.index()]))
        };
        let (nodes, punctual_lights): (Vec<_>, Vec<_>) =
            posed_scene.scene.lights_at(posed_scene.view.time_s).map(placed).unzip();
        if posed_scene.view.shadows == Shadows::Off || punctual_lights.is_empty() {
            return None;
        }
        let extent = Extent::of(posed_scene.scene);
        let sun = posed_scene.scene.sun().and_then(|sun| {
            let toward_sun = punctual_lights[nodes.iter().position(|&node| node == sun)?].backward;
            Some((sun, SunShadows::fit(posed_scene, toward_sun, extent)?))
        });
        let chosen = punctual_maps::choose(posed_scene.view, &punctual_lights, extent.at_rest);
        let punctual_lights = chosen
            .iter()
            .map(|punctual| (nodes[punctual.index], PunctualShadows::draw(posed_scene, punctual)));
        Some(Self { sun, punctual_lights: punctual_lights.collect() })
    }

    pub fn draw_whole(&mut self, posed_scene: &PosedScene) {
        self.sun.iter_mut().for_each(|(_, sun)| sun.draw_whole(posed_scene));
    }

    /// Draws what the lighting of `seen` reads.
    pub fn draw_for(&mut self, posed_scene: &PosedScene, lens: &Lens, seen: &Canvas<Fragment>) {
        self.sun.iter_mut().for_each(|(_, sun)| sun.draw_for(posed_scene, lens, seen));
    }

    /// How much of the light on `node` reaches `surface`, from 0 to 1.
    pub fn lit_share(&self, node: NodeId, lens: &Lens, surface: &Surface) -> f32 {
        match &self.sun {
            Some((sun, shadows)) if *sun == node => shadows.lit_share(lens, surface),
            _ => self
                .punctual_lights
                .iter()
                .find(|it| it.0 == node)
                .map_or(1.0, |it| it.1.lit_share(surface)),
        }
    }
}

struct SunShadows {
    cascades: [Cascade; CASCADES],
    maps: [ShadowMap; CASCADES],
    toward_sun: DVec3,
}

impl SunShadows {
    fn fit(posed_scene: &PosedScene, toward_sun: DVec3, extent: Extent) -> Option<Self> {
        let cascades = cascades::fit(posed_scene.view, toward_sun, extent, 0.0)?;
        let side = posed_scene.view.shadow_detail.cascade_side();
        let maps = cascades.map(|cascade| ShadowMap::new(cascade.clip_from_world, side));
        Some(Self { cascades, maps, toward_sun })
    }

    fn draw_whole(&mut self, posed_scene: &PosedScene) {
        self.maps.iter_mut().for_each(|map| map.draw(posed_scene, |_| true));
    }

    fn draw_for(&mut self, posed_scene: &PosedScene, lens: &Lens, seen: &Canvas<Fragment>) {
        if posed_scene.view.samples > 1 {
            // Each sample would find a few more tiles, and send all the casters through again.
            return self.draw_whole(posed_scene);
        }
        let read_by = |tile| {
            let mut read = Vec::new();
            for_each_point(posed_scene, &lens.viewport, seen, tile, |_, point| {
                let Some(position) = point.map(|point| point.position()) else { return };
                for (map, _) in self.shares(lens, position) {
                    read.extend(self.maps[map].tiles_near(position).map(|tile| (map, tile)));
                }
            });
            read.sort_unstable();
            read.dedup();
            read.shrink_to_fit();
            read
        };
        let mut wanted = self.maps.each_ref().map(|map| vec![false; map.tile_count()]);
        let read: Vec<_> = (0..seen.tiles.len()).into_par_iter().map(read_by).collect();
        for (map, tile) in read.into_iter().flatten() {
            wanted[map][tile] = true;
        }
        for (map, wanted) in self.maps.iter_mut().zip(wanted) {
            map.draw(posed_scene, |tile| wanted[tile]);
        }
    }

    fn lit_share(&self, lens: &Lens, surface: &Surface) -> f32 {
        let normal = surface.vertex_normal.as_dvec3();
        let texels =
            normal * (1.0 + 2.0 * normal.cross(self.toward_sun).length()) + self.toward_sun;
        let shade = |(map, share): (usize, f32)| {
            let moved = surface.position + texels * self.cascades[map].texel_size;
            share * (1.0 - self.maps[map].lit_share(moved))
        };
        1.0 - self.shares(lens, surface.position).map(shade).sum::<f32>()
    }

    /// The maps that shade `point`, each with its share. What they leave is in full light.
    fn shares(&self, lens: &Lens, point: DVec3) -> impl Iterator<Item = (usize, f32)> {
        let (map, fade) = if lens.viewport.mirror_plane.is_some() {
            (self.maps.iter().position(|map| map.holds(point)), 0.0)
        } else {
            let depth = lens.depth_of(point);
            let map = self.cascades.iter().position(|cascade| cascade.end > depth);
            let left = map.map_or(0.0, |map| 1.0 - depth / self.cascades[map].end);
            (map, (1.0 - left as f32 / OVERLAP).max(0.0))
        };
        let map = map.unwrap_or(CASCADES);
        let shares = [(map, 1.0 - fade), (map + 1, fade)];
        shares.into_iter().filter(|&(map, share)| map < CASCADES && share > 0.0)
    }
}
