//! The sun's shadow maps. A small picture reads little of them, so only that part is drawn.

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::{
    canvas::Canvas,
    lens::{Lens, Viewport},
    lighting::Lamp,
    raster::{self, Fragment, Layer},
    stage::Stage,
    surface::Surface,
    triangle::for_each_point,
};
use crate::cascades::{self, CASCADES, Cascade, Extent, MAP_SIDE, OVERLAP, REACH_TEXELS};

const MAP_SIZE: UVec2 = UVec2::splat(MAP_SIDE);
/// The filter's weights each way, between the zeros that its bilinear taps run into.
const KERNEL: [f32; 7] = [0.0, 1.0, 3.0, 4.0, 3.0, 1.0, 0.0];
const KERNEL_SUM: f32 = 12.0;

struct ShadowMap {
    cascade: Cascade,
    viewport: Viewport,
    depths: Canvas<f32>,
}

impl ShadowMap {
    /// A point's place in texels and its depth, if that is within the map's range.
    fn locate(&self, point: DVec3) -> Option<(DVec2, f32)> {
        let clip = self.viewport.clip(point);
        (clip.z > 0.0 && clip.z <= 1.0)
            .then(|| (self.viewport.pixel_from_clip(clip), clip.z as f32))
    }

    fn holds(&self, point: DVec3) -> bool {
        let inside = f64::from(MAP_SIDE / 2 - REACH_TEXELS);
        let from_middle = |place: DVec2| (place - f64::from(MAP_SIDE / 2)).abs().max_element();
        self.locate(point).is_some_and(|(place, _)| from_middle(place) <= inside)
    }

    /// The tiles that a lookup for `point` may read. A tile is wider than the lookup's reach, so
    /// the corners of that find them all.
    fn tiles_near(&self, point: DVec3) -> [usize; 4] {
        let place = self.viewport.pixel_from_clip(self.viewport.clip(point));
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|signs| {
            let corner = place + DVec2::from(signs) * f64::from(REACH_TEXELS);
            self.depths.tile_of(corner.as_uvec2().min(MAP_SIZE - 1))
        })
    }

    /// Draws the tiles that are `wanted` and not yet there.
    fn draw(&mut self, stage: &Stage, wanted: impl Fn(usize) -> bool) {
        let is_missing = |tile: usize| self.depths.tiles[tile].is_empty() && wanted(tile);
        let mut missing = Canvas::sparse(MAP_SIZE, 0.0, is_missing);
        if missing.tiles.iter().all(Vec::is_empty) {
            return;
        }
        raster::draw(stage, &self.viewport, Layer::Casters, &mut missing);
        for (tile, drawn) in self.depths.tiles.iter_mut().zip(missing.tiles) {
            if tile.is_empty() {
                *tile = drawn;
            }
        }
    }

    fn lit_share(&self, surface: &Surface, toward_sun: DVec3) -> f32 {
        let normal = surface.vertex_normal.as_dvec3();
        let texels = normal * (1.0 + 2.0 * normal.cross(toward_sun).length()) + toward_sun;
        let Some((place, depth)) = self.locate(surface.position + texels * self.cascade.texel_size)
        else {
            return 1.0;
        };
        let first = ((place - 0.5).floor() - 2.0).as_ivec2();
        let share = (place - 0.5).fract_gl().as_vec2();
        let weights: [Vec2; 6] =
            std::array::from_fn(|tap| KERNEL[tap + 1] * (1.0 - share) + KERNEL[tap] * share);

        let mut lit = 0.0;
        for (y, down) in (0..).zip(&weights) {
            for (x, across) in (0..).zip(&weights) {
                let texel = first.saturating_add(IVec2::new(x, y)).as_uvec2();
                if texel.max_element() >= MAP_SIDE || self.depths.get(texel) <= depth {
                    lit += across.x * down.y;
                }
            }
        }
        lit / (KERNEL_SUM * KERNEL_SUM)
    }
}

pub(super) struct ShadowMaps {
    maps: [ShadowMap; CASCADES],
    toward_sun: DVec3,
}

impl ShadowMaps {
    /// Maps with nothing drawn yet, or `None` if the picture has no shadows.
    pub fn fit(stage: &Stage) -> Option<Self> {
        let sun = stage.scene.sun()?;
        let light = **stage.scene.nodes[sun.index()].light.as_ref()?;
        let toward_sun = Lamp::on(stage, sun, light, true).backward;
        let maps = cascades::fit(stage.view, toward_sun, Extent::of(stage.scene))?.map(|cascade| {
            let Cascade { clip_from_world, .. } = cascade;
            let viewport = Viewport {
                size: MAP_SIZE,
                clip_from_world,
                offset: DVec2::ZERO,
                mirror_plane: None,
            };
            ShadowMap { cascade, viewport, depths: Canvas::sparse(MAP_SIZE, 0.0, |_| false) }
        });
        Some(Self { maps, toward_sun })
    }

    pub fn draw_whole(&mut self, stage: &Stage) {
        self.maps.iter_mut().for_each(|map| map.draw(stage, |_| true));
    }

    /// Draws what the lighting of `seen` reads.
    pub fn draw_for(&mut self, stage: &Stage, lens: &Lens, seen: &Canvas<Fragment>) {
        if stage.view.samples > 1 {
            // Each sample would find a few more tiles, and send all the casters through again.
            return self.draw_whole(stage);
        }
        let read_by = |tile| {
            let mut read = Vec::new();
            for_each_point(stage, &lens.viewport, seen, tile, |_, point| {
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
        let mut wanted = self.maps.each_ref().map(|map| vec![false; map.depths.tiles.len()]);
        let read: Vec<_> = (0..seen.tiles.len()).into_par_iter().map(read_by).collect();
        for (map, tile) in read.into_iter().flatten() {
            wanted[map][tile] = true;
        }
        for (map, wanted) in self.maps.iter_mut().zip(wanted) {
            map.draw(stage, |tile| wanted[tile]);
        }
    }

    /// How much of the sun reaches `surface`, from 0 to 1.
    pub fn lit_share(&self, lens: &Lens, surface: &Surface) -> f32 {
        let shade = |(map, share): (usize, f32)| {
            share * (1.0 - self.maps[map].lit_share(surface, self.toward_sun))
        };
        1.0 - self.shares(lens, surface.position).map(shade).sum::<f32>()
    }

    /// The maps that shade `point`, each with its share. What they leave is in full light.
    fn shares(&self, lens: &Lens, point: DVec3) -> impl Iterator<Item = (usize, f32)> {
        let (map, fade) = if lens.viewport.mirror_plane.is_some() {
            (self.maps.iter().position(|map| map.holds(point)), 0.0)
        } else {
            let depth = lens.depth_of(point);
            let map = self.maps.iter().position(|map| map.cascade.end > depth);
            let left = map.map_or(0.0, |map| 1.0 - depth / self.maps[map].cascade.end);
            (map, (1.0 - left as f32 / OVERLAP).max(0.0))
        };
        let map = map.unwrap_or(CASCADES);
        let shares = [(map, 1.0 - fade), (map + 1, fade)];
        shares.into_iter().filter(|&(map, share)| map < CASCADES && share > 0.0)
    }
}
