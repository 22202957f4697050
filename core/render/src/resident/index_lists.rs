//! The indices that the forward passes draw with. They lie in the heap, which is the one index buffer.

use claykiln_meshlets::Meshlets;
use claykiln_scene::scene::{Geometry, GeometryId, Scene, Topology};

use super::{
    allocator::{Allocated, Allocator},
    buffers::Writer,
};
use crate::error::RenderError;

/// The two triangles of a quad.
const QUAD: [u32; 6] = [0, 1, 2, 2, 1, 3];

#[derive(Clone, Copy, Default)]
pub(crate) struct IndexList {
    pub first: u32,
    pub count: u32,
}

#[derive(Default)]
pub(crate) struct IndexLists {
    /// For each geometry of triangles that has been drawn forward.
    of_triangles: Vec<Option<Allocated<IndexList>>>,
    /// Every line and point is a quad of four corners, so they all share one list.
    quads: Option<Allocated<IndexList>>,
    unwritten: Vec<GeometryId>,
    are_quads_unwritten: bool,
}

impl IndexLists {
    pub fn of(&self, scene: &Scene, id: GeometryId) -> IndexList {
        let data = &scene.geometries[id.index()].data;
        let held = if is_stroked(data) { &self.quads } else { &self.of_triangles[id.index()] };
        IndexList { first: held.as_ref().map_or(0, |list| list.first), count: index_count(data) }
    }

    /// Gives up the lists of the geometries that were in `places`.
    pub(super) fn forget(&mut self, scene: &Scene, places: &[u32], allocator: &mut Allocator) {
        self.of_triangles.resize_with(scene.geometries.len(), || None);
        allocator
            .release(places.iter().filter_map(|&place| self.of_triangles[place as usize].take()));
    }

    /// Finds room for a geometry's list, unless it has some.
    pub(super) fn place(&mut self, scene: &Scene, id: GeometryId, allocator: &mut Allocator) {
        let data = &scene.geometries[id.index()].data;
        let (count, is_stroked) = (index_count(data), is_stroked(data));
        let held = if is_stroked { &mut self.quads } else { &mut self.of_triangles[id.index()] };
        if held.as_ref().is_some_and(|list| list.count >= count) {
            return;
        }
        allocator.release(held.take());
        *held =
            Some(allocator.allocate(|it| IndexList {
                first: it.reserve_words::<u32>(count as usize),
                count,
            }));
        self.are_quads_unwritten |= is_stroked;
        self.unwritten.extend((!is_stroked).then_some(id));
    }

    pub(super) fn write(&mut self, scene: &Scene, out: &mut Writer) -> Result<(), RenderError> {
        if let (true, Some(quads)) = (std::mem::take(&mut self.are_quads_unwritten), &self.quads) {
            let corner = |index: u32| 4 * (index / 6) + QUAD[index as usize % 6];
            out.words(quads.first, &(0..quads.count).map(corner).collect::<Vec<_>>())?;
        }
        for id in std::mem::take(&mut self.unwritten) {
            let stored = &scene.geometries[id.index()];
            let order = Meshlets::shared(stored, None).map_or(&[][..], |it| &it.vertex_order);
            out.words(self.of(scene, id).first, &in_own_order(&stored.data, order))?;
        }
        Ok(())
    }
}

fn is_stroked(data: &Geometry) -> bool {
    data.topology != Topology::Triangles
}

fn index_count(data: &Geometry) -> u32 {
    (if is_stroked(data) { QUAD.len() * data.element_count() } else { data.indices.len() }) as u32
}

/// Blending depends on the order of the triangles, so they keep the one that their author gave them.
/// One with a vertex that no meshlet has kept has no area, and falls on the first vertex.
fn in_own_order(geometry: &Geometry, vertex_order: &[u32]) -> Vec<[u32; 3]> {
    let mut places = vec![None; geometry.positions.len()];
    (0..).zip(vertex_order).for_each(|(place, &vertex)| places[vertex as usize] = Some(place));
    let placed = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|vertex| places[vertex as usize]);
        Some([a?, b?, c?])
    };
    geometry.indices.as_chunks().0.iter().map(|it| placed(it).unwrap_or_default()).collect()
}
