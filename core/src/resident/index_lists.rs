//! The indices that the forward passes draw with. They lie in the heap, which is the one index buffer.

use super::{
    heap::{Room, Writer},
    techniques::Techniques,
};
use crate::{
    clusters::Clustered,
    renderer::RenderError,
    scene::{Geometry, Scene, Topology},
};

/// The two triangles of a quad.
const QUAD: [u32; 6] = [0, 1, 2, 2, 1, 3];

#[derive(Clone, Copy, Default)]
pub(crate) struct IndexList {
    pub first: u32,
    pub count: u32,
}

pub(crate) struct IndexLists {
    /// Empty for a geometry that only Clay draws.
    pub by_geometry: Vec<IndexList>,
    /// Every line and point is a quad of four corners, so they all share one list.
    quads: IndexList,
}

impl IndexLists {
    pub(super) fn new(scene: &Scene, techniques: &Techniques, room: &mut Room) -> Self {
        let mut counts = vec![0; scene.geometries.len()];
        let mut most_strokes = 0;
        let primitives = scene.meshes.iter().flatten();
        for primitive in primitives.filter(|&&it| techniques.of(scene, it).is_some()) {
            let data = &scene.geometries[primitive.geometry.index()].data;
            counts[primitive.geometry.index()] = match data.topology {
                Topology::Triangles => data.indices.len(),
                _ => {
                    most_strokes = data.element_count().max(most_strokes);
                    QUAD.len() * data.element_count()
                }
            };
        }
        let mut list =
            |count| IndexList { first: room.reserve_words::<u32>(count), count: count as u32 };
        let quads = list(QUAD.len() * most_strokes);
        let lists =
            scene.geometries.iter().zip(counts).map(|(stored, count)| match stored.data.topology {
                Topology::Triangles => list(count),
                _ => IndexList { count: count as u32, ..quads },
            });
        Self { by_geometry: lists.collect(), quads }
    }

    pub(super) fn write(
        &self,
        scene: &Scene,
        clustered: &[&Clustered],
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let corner = |index: u32| 4 * (index / 6) + QUAD[index as usize % 6];
        out.words(self.quads.first, &(0..self.quads.count).map(corner).collect::<Vec<_>>())?;
        for ((stored, clustered), list) in
            scene.geometries.iter().zip(clustered).zip(&self.by_geometry)
        {
            if list.count > 0 && stored.data.topology == Topology::Triangles {
                out.words(list.first, &in_own_order(&stored.data, &clustered.vertex_order))?;
            }
        }
        Ok(())
    }
}

/// Blending depends on the order of the triangles, so they keep the one that their author gave them.
/// One with a vertex that no cluster has kept has no area, and falls on the first vertex.
fn in_own_order(geometry: &Geometry, vertex_order: &[u32]) -> Vec<[u32; 3]> {
    let mut places = vec![None; geometry.positions.len()];
    (0..).zip(vertex_order).for_each(|(place, &vertex)| places[vertex as usize] = Some(place));
    let placed = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|vertex| places[vertex as usize]);
        Some([a?, b?, c?])
    };
    geometry.indices.as_chunks().0.iter().map(|it| placed(it).unwrap_or_default()).collect()
}
