//! Finds the nearest triangle in each pixel.
//!
//! Triangles go through in batches, so memory does not grow with the scene. A batch is projected in
//! parallel, sorted into the rows of tiles that it touches, and then each row draws its share in
//! the scene's order.

use std::ops::Range;

use glam::{DVec4, UVec2};
use rayon::prelude::*;

use super::{
    canvas::{Canvas, TILE, place_in_tile},
    clip,
    lens::Viewport,
    scan::{Corner, Outline},
    stage::Stage,
    triangle::Triangle,
};
use crate::scene::AlphaMode;

/// The triangles that one task projects.
const RUN_TRIANGLES: u32 = 2048;
/// The runs in a batch: about 50 MB if every triangle shows.
const BATCH_RUNS: usize = 256;
/// Neighbouring triangles share vertices, so a run remembers up to this many.
const REMEMBERED_VERTICES: usize = 512;

/// One triangle of one of the stage's instances.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TriangleId {
    pub instance: u32,
    pub triangle: u32,
}

/// What a pixel keeps of the nearest triangle.
pub(super) trait Nearest: Copy + Send + Sync {
    fn new(depth: f32, id: TriangleId) -> Self;
    fn depth(self) -> f32;
}

/// A shadow map keeps the depth alone.
impl Nearest for f32 {
    fn new(depth: f32, _: TriangleId) -> Self {
        depth
    }

    fn depth(self) -> f32 {
        self
    }
}

/// What a camera keeps.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    depth: f32,
    id: TriangleId,
}

impl Fragment {
    pub const NONE: Self = Self { depth: 0.0, id: TriangleId { instance: 0, triangle: 0 } };

    pub fn id(self) -> Option<TriangleId> {
        (self.depth > 0.0).then_some(self.id)
    }
}

impl Nearest for Fragment {
    fn new(depth: f32, id: TriangleId) -> Self {
        Self { depth, id }
    }

    fn depth(self) -> f32 {
        self.depth
    }
}

/// A triangle, or a piece of a clipped one.
struct Piece {
    outline: Outline,
    id: TriangleId,
    alpha_cutoff: Option<f32>,
}

/// Draws the stage into the tiles that `canvas` has.
pub(super) fn draw<T: Nearest>(stage: &Stage, viewport: &Viewport, canvas: &mut Canvas<T>) {
    let mut runs = stage.visible(viewport).into_iter().flat_map(|instance| {
        let count = stage.instance(instance).geometry.triangle_count() as u32;
        let starts = (0..count).step_by(RUN_TRIANGLES as usize);
        starts.map(move |start| (instance, start..count.min(start + RUN_TRIANGLES)))
    });
    let across = canvas.tiles_across();
    loop {
        let batch: Vec<_> = runs.by_ref().take(BATCH_RUNS).collect();
        if batch.is_empty() {
            return;
        }
        let project = |(instance, triangles)| project(stage, viewport, instance, triangles);
        let pieces: Vec<_> = batch.into_par_iter().map(project).collect();

        let mut bins = vec![Vec::new(); canvas.tiles.len() / across];
        for piece in pieces.iter().flatten() {
            let Range { start, end } = piece.outline.rows;
            for row in start / TILE..end.div_ceil(TILE) {
                bins[row as usize].push(piece);
            }
        }
        canvas.tiles.par_chunks_mut(across).zip(bins).enumerate().for_each(
            |(row, (tiles, bin))| {
                for piece in bin {
                    fill(stage, viewport, piece, row as u32 * TILE, tiles);
                }
            },
        );
    }
}

/// A vertex in clip space, and in the picture if no plane cuts it away.
#[derive(Clone, Copy, Default)]
struct Projected {
    clip: DVec4,
    corner: Option<Corner>,
}

fn project(stage: &Stage, viewport: &Viewport, index: usize, triangles: Range<u32>) -> Vec<Piece> {
    let instance = stage.instance(index);
    let front_is_counter_clockwise = instance.is_mirrored() == viewport.mirror_plane.is_some();
    let is_drawn = |is_counter_clockwise| {
        instance.material.double_sided || is_counter_clockwise == front_is_counter_clockwise
    };
    let alpha_cutoff = match instance.material.alpha_mode {
        AlphaMode::Opaque => None,
        AlphaMode::Mask(cutoff) => Some(cutoff),
        AlphaMode::Blend => Some(0.5),
    };
    let corner = |clip: DVec4| Corner::new(viewport.pixel_from_clip(clip), clip.z / clip.w);
    let slots = REMEMBERED_VERTICES.min(instance.geometry.positions.len());
    let mut remembered = vec![(usize::MAX, Projected::default()); slots];
    let mut projected = |vertex: usize| {
        let slot = &mut remembered[vertex % REMEMBERED_VERTICES];
        if slot.0 != vertex {
            let clip = viewport.clip(instance.world_position(vertex));
            let is_kept = clip.is_finite() && clip::keeps(clip, viewport.mirror_plane);
            *slot = (vertex, Projected { clip, corner: is_kept.then(|| corner(clip)) });
        }
        slot.1
    };

    let mut pieces = Vec::new();
    for triangle in triangles {
        let id = TriangleId { instance: index as u32, triangle };
        let mut add = |corners| {
            if let Some(outline) = Outline::new(corners, viewport.size, is_drawn) {
                pieces.push(Piece { outline, id, alpha_cutoff });
            }
        };
        let [a, b, c] = instance.vertices_of(triangle).map(&mut projected);
        if let (Some(a), Some(b), Some(c)) = (a.corner, b.corner, c.corner) {
            add([a, b, c]);
            continue;
        }
        let polygon = clip::cut([a.clip, b.clip, c.clip], viewport.mirror_plane);
        // Numbers that overflowed, or lost all their digits in the cut, cannot be snapped.
        if polygon.iter().all(|&point| clip::is_near_band(point)) {
            for last in 2..polygon.len() {
                add([polygon[0], polygon[last - 1], polygon[last]].map(corner));
            }
        }
    }
    pieces
}

/// Draws what `piece` covers of the row of `tiles` that starts at pixel row `top`.
fn fill<T: Nearest>(
    stage: &Stage,
    viewport: &Viewport,
    piece: &Piece,
    top: u32,
    tiles: &mut [Vec<T>],
) {
    let mut triangle = None;
    let mut is_cut_away = |pixel, cutoff| {
        let triangle = triangle.get_or_insert_with(|| Triangle::new(stage, viewport, piece.id));
        triangle.at(pixel).base_color(&stage.textures).w < cutoff
    };
    for y in piece.outline.rows.start.max(top)..piece.outline.rows.end.min(top + TILE) {
        let (span, depth_at) = (piece.outline.span(y), piece.outline.depths(y));
        for column in span.start / TILE..span.end.div_ceil(TILE) {
            let tile = tiles[column as usize].as_mut_slice();
            if tile.is_empty() {
                continue;
            }
            for x in span.start.max(column * TILE)..span.end.min((column + 1) * TILE) {
                let (pixel, depth) = (UVec2::new(x, y), depth_at(x));
                let nearest = &mut tile[place_in_tile(pixel)];
                let wins = depth > 0.0 && depth <= 1.0 && depth >= nearest.depth();
                if wins && !piece.alpha_cutoff.is_some_and(|cutoff| is_cut_away(pixel, cutoff)) {
                    *nearest = T::new(depth, piece.id);
                }
            }
        }
    }
}
