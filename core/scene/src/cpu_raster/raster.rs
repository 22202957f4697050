//! Finds the nearest triangle in each pixel.
//!
//! Triangles go through in batches, so memory does not grow with the scene. A batch is projected in
//! parallel, sorted into the rows of tiles that it touches, and then each row draws its share in
//! the scene's order.

use std::ops::Range;

use glam::UVec2;
use rayon::prelude::*;

use super::{
    canvas::{Canvas, TILE, place_in_tile},
    lens::Viewport,
    posed_scene::PosedScene,
    project::{self, Draw, ElementId, Faces, Piece},
    shading_inputs,
    triangle::Triangle,
};
use crate::scene::{AlphaMode, Topology};

/// The triangles that one task projects.
const RUN_TRIANGLES: u32 = 2048;
/// The runs in a batch: about 50 MB if every triangle shows.
const BATCH_RUNS: usize = 256;
/// From this alpha up, a blended surface is labelled and casts a shadow.
const SOLID_ALPHA: f32 = 0.5;

/// Which surfaces compete for each pixel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// Those that are not blended, and transmit nothing.
    Opaque,
    /// Those that are not blended, and transmit.
    Glass,
    /// Both, and blended ones where they are solid enough.
    Solid,
    /// The solid triangles that cast a shadow.
    Casters,
}

/// What a pixel keeps of the nearest triangle.
pub trait Nearest: Copy + Send + Sync {
    fn new(depth: f32, id: ElementId) -> Self;
    fn depth(self) -> f32;
}

/// A shadow map keeps the depth alone.
impl Nearest for f32 {
    fn new(depth: f32, _: ElementId) -> Self {
        depth
    }

    fn depth(self) -> f32 {
        self
    }
}

/// What a camera keeps.
#[derive(Clone, Copy)]
pub struct Fragment {
    depth: f32,
    id: ElementId,
}

impl Fragment {
    pub const NONE: Self = Self { depth: 0.0, id: ElementId { instance: 0, element: 0 } };

    pub fn id(self) -> Option<ElementId> {
        (self.depth > 0.0).then_some(self.id)
    }
}

impl Nearest for Fragment {
    fn new(depth: f32, id: ElementId) -> Self {
        Self { depth, id }
    }

    fn depth(self) -> f32 {
        self.depth
    }
}

/// Keeps the nearest surface of `layer` in each pixel of the tiles that `canvas` has.
pub fn draw<T: Nearest>(
    posed_scene: &PosedScene,
    viewport: &Viewport,
    layer: Layer,
    canvas: &mut Canvas<T>,
) {
    let draws = posed_scene.visible(viewport).into_iter().filter_map(|index| {
        let instance = posed_scene.instance(index);
        let alpha_cutoff = match instance.material.alpha_mode {
            AlphaMode::Opaque => None,
            AlphaMode::Mask(cutoff) => Some(cutoff),
            AlphaMode::Blend if matches!(layer, Layer::Opaque | Layer::Glass) => return None,
            AlphaMode::Blend => Some(SOLID_ALPHA),
        };
        let is_drawn = match layer {
            Layer::Opaque => !instance.material.transmits(),
            Layer::Glass => instance.material.transmits(),
            Layer::Solid => true,
            Layer::Casters => {
                instance.geometry.topology == Topology::Triangles
                    && instance.material.casts_shadow()
            }
        };
        is_drawn.then(|| Draw { instance: index, faces: Faces::of(&instance), alpha_cutoff })
    });
    sweep(posed_scene, viewport, draws, canvas, |piece, top, tiles| {
        let mut triangle = None;
        let mut is_cut_away = |pixel, cutoff| {
            let triangle =
                triangle.get_or_insert_with(|| Triangle::new(posed_scene, viewport, piece.id));
            shading_inputs::alpha(&triangle.at(pixel)) < cutoff
        };
        for_each_pixel(piece, top, tiles, |nearest, pixel, depth| {
            let wins = depth >= nearest.depth();
            if wins && !piece.alpha_cutoff.is_some_and(|cutoff| is_cut_away(pixel, cutoff)) {
                *nearest = T::new(depth, piece.id);
            }
        });
    });
}

/// Calls `paint` with each piece of `draws` and each row of tiles that it touches, with that row's
/// first row of pixels. A row gets its pieces in order.
pub fn sweep<T: Copy + Send + Sync>(
    posed_scene: &PosedScene,
    viewport: &Viewport,
    draws: impl Iterator<Item = Draw>,
    canvas: &mut Canvas<T>,
    paint: impl Fn(&Piece, u32, &mut [Vec<T>]) + Sync,
) {
    let mut runs = draws.flat_map(|draw| {
        let count = posed_scene.instance(draw.instance).geometry.element_count() as u32;
        let starts = (0..count).step_by(RUN_TRIANGLES as usize);
        starts.map(move |start| (draw, start..count.min(start + RUN_TRIANGLES)))
    });
    let across = canvas.tiles_across();
    loop {
        let batch: Vec<_> = runs.by_ref().take(BATCH_RUNS).collect();
        if batch.is_empty() {
            return;
        }
        let project = |(draw, elements)| project::pieces(posed_scene, viewport, draw, elements);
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
                    paint(piece, row as u32 * TILE, tiles);
                }
            },
        );
    }
}

/// Calls `visit` with the value, the place and the depth of each pixel that `piece` covers between
/// the near and far planes, in the row of `tiles` that starts at pixel row `top`.
pub fn for_each_pixel<T>(
    piece: &Piece,
    top: u32,
    tiles: &mut [Vec<T>],
    mut visit: impl FnMut(&mut T, UVec2, f32),
) {
    for y in piece.outline.rows.start.max(top)..piece.outline.rows.end.min(top + TILE) {
        let (span, depth_at) = (piece.outline.span(y), piece.outline.depths(y));
        for column in span.start / TILE..span.end.div_ceil(TILE) {
            let tile = tiles[column as usize].as_mut_slice();
            if tile.is_empty() {
                continue;
            }
            for x in span.start.max(column * TILE)..span.end.min((column + 1) * TILE) {
                let (pixel, depth) = (UVec2::new(x, y), depth_at(x));
                if depth > 0.0 && depth <= 1.0 {
                    visit(&mut tile[place_in_tile(pixel)], pixel, depth);
                }
            }
        }
    }
}
