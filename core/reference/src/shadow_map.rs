//! One shadow map, and its filter. A small picture reads little of it, so it is drawn tile by tile.

use claykiln_scene::{
    cpu_raster::{
        canvas::Canvas,
        lens::Viewport,
        posed_scene::PosedScene,
        raster::{self, Layer},
    },
    shadows::cascades::REACH_TEXELS,
};
use glam::{DMat4, DVec2, DVec3, IVec2, UVec2, Vec2};

/// The filter's weights each way, between the zeros that its bilinear taps run into.
const KERNEL: [f32; 7] = [0.0, 1.0, 3.0, 4.0, 3.0, 1.0, 0.0];
const KERNEL_SUM: f32 = 12.0;

pub(super) struct ShadowMap {
    viewport: Viewport,
    depths: Canvas<f32>,
}

impl ShadowMap {
    /// With nothing drawn yet.
    pub fn new(clip_from_world: DMat4, side: u32) -> Self {
        let size = UVec2::splat(side);
        Self {
            viewport: Viewport { size, clip_from_world, offset: DVec2::ZERO, mirror_plane: None },
            depths: Canvas::sparse(size, 0.0, |_| false),
        }
    }

    pub fn tile_count(&self) -> usize {
        self.depths.tiles.len()
    }

    /// A point's place in texels and its depth, if that is within the map's range.
    fn locate(&self, point: DVec3) -> Option<(DVec2, f32)> {
        let clip = self.viewport.clip(point);
        (clip.z > 0.0 && clip.z <= clip.w)
            .then(|| (self.viewport.pixel_from_clip(clip), (clip.z / clip.w) as f32))
    }

    /// Whether `point` is inside a cascade's border.
    pub fn holds(&self, point: DVec3) -> bool {
        let middle = f64::from(self.viewport.size.x / 2);
        let is_inside =
            |place: DVec2| (place - middle).abs().max_element() <= middle - f64::from(REACH_TEXELS);
        self.locate(point).is_some_and(|(place, _)| is_inside(place))
    }

    /// The tiles of a cascade that a lookup for `point` may read. A tile is wider than the lookup's
    /// reach, so the corners of that find them all.
    pub fn tiles_near(&self, point: DVec3) -> [usize; 4] {
        let place = self.viewport.pixel_from_clip(self.viewport.clip(point));
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|signs| {
            let corner = place + DVec2::from(signs) * f64::from(REACH_TEXELS);
            self.depths.tile_of(corner.as_uvec2().min(self.viewport.size - 1))
        })
    }

    /// Draws the tiles that are `wanted` and not yet there.
    pub fn draw(&mut self, posed_scene: &PosedScene, wanted: impl Fn(usize) -> bool) {
        let is_missing = |tile: usize| self.depths.tiles[tile].is_empty() && wanted(tile);
        let mut missing = Canvas::sparse(self.viewport.size, 0.0, is_missing);
        if missing.tiles.iter().all(Vec::is_empty) {
            return;
        }
        raster::draw(posed_scene, &self.viewport, Layer::Casters, &mut missing);
        for (tile, drawn) in self.depths.tiles.iter_mut().zip(missing.tiles) {
            if tile.is_empty() {
                *tile = drawn;
            }
        }
    }

    /// How much of the light reaches `point`, from 0 to 1.
    pub fn lit_share(&self, point: DVec3) -> f32 {
        let Some((place, depth)) = self.locate(point) else { return 1.0 };
        let first = ((place - 0.5).floor() - 2.0).as_ivec2();
        let share = (place - 0.5).fract_gl().as_vec2();
        let weights: [Vec2; 6] =
            std::array::from_fn(|tap| KERNEL[tap + 1] * (1.0 - share) + KERNEL[tap] * share);

        let mut lit = 0.0;
        for (y, down) in (0..).zip(&weights) {
            for (x, across) in (0..).zip(&weights) {
                let texel = first.saturating_add(IVec2::new(x, y)).as_uvec2();
                if texel.max_element() >= self.viewport.size.x || self.depths.get(texel) <= depth {
                    lit += across.x * down.y;
                }
            }
        }
        lit / (KERNEL_SUM * KERNEL_SUM)
    }
}
