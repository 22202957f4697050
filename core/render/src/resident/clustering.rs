//! Builds the clusters of many geometries at once.

use claykiln_meshlets::Clustered;
use claykiln_scene::{
    scene::{Geometry, GeometryId, Scene},
    store::Store,
};
use rayon::prelude::*;

use crate::{error::RenderError, layout::CLUSTER_TRIANGLES};

/// Fewer triangles are built in under a second on one core, and are not worth the disk.
const STORED_TRIANGLES: usize = 100_000;

/// A geometry and its clusters.
pub(crate) type Clustering<'a> = (GeometryId, &'a Clustered);

/// The clusters of these geometries, which are built on every core the first time that they are
/// asked for.
pub(crate) fn clusters_of<'a>(
    scene: &'a Scene,
    ids: impl Iterator<Item = GeometryId>,
    store: Option<&dyn Store>,
) -> Result<Vec<Clustering<'a>>, RenderError> {
    let all: Vec<_> = ids.map(|id| (id, &scene.geometries[id.index()])).collect();
    let unbuilt = all.iter().map(|&(_, stored)| stored).filter(|it| it.derived.get().is_none());
    let mut by_size: Vec<_> = unbuilt.collect();
    // Largest first, so that no core starts a long one last.
    by_size.sort_by_key(|stored| std::cmp::Reverse(stored.data.indices.len()));
    let triangles: usize = by_size.iter().map(|stored| stored.data.triangle_count()).sum();
    let store = store.filter(|_| triangles >= STORED_TRIANGLES);
    // One cluster is quicker to build than to read.
    let store_for =
        |data: &Geometry| store.filter(|_| data.triangle_count() > CLUSTER_TRIANGLES as usize);
    if !by_size.is_empty() {
        by_size
            .into_iter()
            .par_bridge()
            .for_each(|it| _ = Clustered::shared(it, store_for(&it.data)));
    }
    let built = all.into_iter().map(|(id, stored)| match Clustered::shared(stored, None) {
        Ok(clustered) => Ok((id, clustered)),
        Err(problem) => {
            Err(RenderError::Geometry { index: id.index(), problem: problem.to_string() })
        }
    });
    built.collect()
}
