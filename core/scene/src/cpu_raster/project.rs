//! Turns a primitive's triangles, lines or points into outlines in the picture.

use std::ops::Range;

use glam::DVec4;

use super::{
    clip,
    lens::Viewport,
    posed_scene::{Instance, PosedScene},
    scan::{Corner, Outline},
    strokes,
};
use crate::scene::Topology;

/// Neighbouring triangles share vertices, so a run remembers up to this many.
const REMEMBERED_VERTICES: usize = 512;

/// Which triangles are drawn, by the side that they show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Faces {
    Front,
    Back,
    Both,
}

impl Faces {
    /// All that `instance` shows. Lines and points have no back.
    pub fn of(instance: &Instance) -> Self {
        let has_back = instance.geometry.topology == Topology::Triangles;
        if has_back && !instance.material.double_sided { Self::Front } else { Self::Both }
    }
}

/// One pass over one of the stage's instances.
#[derive(Clone, Copy)]
pub struct Draw {
    pub instance: usize,
    pub faces: Faces,
    pub alpha_cutoff: Option<f32>,
}

/// One triangle, line or point of one of the stage's instances.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ElementId {
    pub instance: u32,
    pub element: u32,
}

/// A triangle, or a piece of a clipped one, or half of a line's or a point's quad.
pub struct Piece {
    pub outline: Outline,
    pub id: ElementId,
    pub alpha_cutoff: Option<f32>,
}

/// A vertex in clip space, and in the picture if no plane cuts it away.
#[derive(Clone, Copy, Default)]
struct Projected {
    clip: DVec4,
    corner: Option<Corner>,
}

/// The pieces of a run of `elements`, in their order.
pub fn pieces(
    posed_scene: &PosedScene,
    viewport: &Viewport,
    draw: Draw,
    elements: Range<u32>,
) -> Vec<Piece> {
    let instance = posed_scene.instance(draw.instance);
    let front_is_counter_clockwise = instance.is_mirrored() == viewport.mirror_plane.is_some();
    let is_drawn = |is_counter_clockwise| match draw.faces {
        Faces::Front => is_counter_clockwise == front_is_counter_clockwise,
        Faces::Back => is_counter_clockwise != front_is_counter_clockwise,
        Faces::Both => true,
    };
    let slots = REMEMBERED_VERTICES.min(instance.geometry.positions.len());
    let mut remembered = vec![(usize::MAX, Projected::default()); slots];
    let mut projected = |vertex: usize| {
        let slot = &mut remembered[vertex % REMEMBERED_VERTICES];
        if slot.0 != vertex {
            let clip = viewport.clip(instance.world_position(vertex));
            let is_kept = clip.is_finite() && clip::keeps(clip, viewport.mirror_plane);
            *slot = (vertex, Projected { clip, corner: is_kept.then(|| corner(viewport, clip)) });
        }
        slot.1
    };

    let mut pieces = Vec::new();
    for element in elements {
        let id = ElementId { instance: draw.instance as u32, element };
        let mut add = |corners| {
            if let Some(outline) = Outline::new(corners, viewport.size, is_drawn) {
                pieces.push(Piece { outline, id, alpha_cutoff: draw.alpha_cutoff });
            }
        };
        let [a, b, c] = instance.vertices_of(element).map(&mut projected);
        match (instance.geometry.topology, [a.corner, b.corner, c.corner]) {
            (Topology::Triangles, [Some(a), Some(b), Some(c)]) => add([a, b, c]),
            (Topology::Triangles, _) => {
                fan(viewport, &clip::cut([a.clip, b.clip, c.clip], viewport.mirror_plane), add);
            }
            (topology, _) => {
                let halves = strokes::triangles(viewport, topology, [a.clip, b.clip]);
                for half in halves.into_iter().flatten() {
                    fan(viewport, &clip::cut(half, None), &mut add);
                }
            }
        }
    }
    pieces
}

/// Calls `add` with each triangle of a cut polygon.
fn fan(viewport: &Viewport, polygon: &[DVec4], mut add: impl FnMut([Corner; 3])) {
    // Numbers that overflowed, or lost all their digits in the cut, cannot be snapped.
    if polygon.iter().all(|&point| clip::is_near_band(point)) {
        for last in 2..polygon.len() {
            add([0, last - 1, last].map(|at| corner(viewport, polygon[at])));
        }
    }
}

fn corner(viewport: &Viewport, clip: DVec4) -> Corner {
    Corner::new(viewport.pixel_from_clip(clip), clip.z / clip.w)
}
