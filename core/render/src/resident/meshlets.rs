//! Builds the meshlets of many geometries at once.

use claykiln_meshlets::Meshlets;
use claykiln_scene::{
    scene::{Geometry, GeometryId, Scene},
    store::Store,
};
use rayon::prelude::*;

use crate::{error::RenderError, layout::MESHLET_TRIANGLES};

/// Fewer triangles are built in under a second on one core, and are not worth the disk.
const STORED_TRIANGLES: usize = 100_000;

/// A geometry and its meshlets.
pub(crate) type GeometryMeshlets<'a> = (GeometryId, &'a Meshlets);

/// The meshlets of these geometries, which are built on every core the first time that they are
/// asked for.
pub(crate) fn meshlets_of<'a>(
    scene: &'a Scene,
    ids: impl Iterator<Item = GeometryId>,
    store: Option<&dyn Store>,
) -> Result<Vec<GeometryMeshlets<'a>>, RenderError> {
    let all: Vec<_> = ids.map(|id| (id, &scene.geometries[id.index()])).collect();
    let unbuilt = all.iter().map(|&(_, stored)| stored).filter(|it| it.derived.get().is_none());
    let mut by_size: Vec<_> = unbuilt.collect();
    // Largest first, so that no core starts a long one last.
    by_size.sort_by_key(|stored| std::cmp::Reverse(stored.data.indices.len()));
    let triangles: usize = by_size.iter().map(|stored| stored.data.triangle_count()).sum();
    let store = store.filter(|_| triangles >= STORED_TRIANGLES);
    // One meshlet is quicker to build than to read.
    let store_for =
        |data: &Geometry| store.filter(|_| data.triangle_count() > MESHLET_TRIANGLES as usize);
    if !by_size.is_empty() {
        by_size
            .into_iter()
            .par_bridge()
            .for_each(|it| _ = Meshlets::shared(it, store_for(&it.data)));
    }
    let built = all.into_iter().map(|(id, stored)| match Meshlets::shared(stored, None) {
        Ok(meshlets) => Ok((id, meshlets)),
        Err(problem) => {
            Err(RenderError::Geometry { index: id.index(), problem: problem.to_string() })
        }
    });
    built.collect()
}
