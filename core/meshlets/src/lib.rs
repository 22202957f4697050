//! Cuts a geometry into meshlets, at every level of detail.
//!
//! Neighbouring meshlets are grouped, simplified with the group's border held still, and cut again,
//! until one is left (Karis et al., "Nanite: A Deep Dive"). Every meshlet knows the error of the
//! group that made it and of the group that replaces it. All that share a group choose alike, so any
//! mixture of levels meets without a crack.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#![forbid(unsafe_code)]

mod deviation;
mod hierarchy;
mod importance;
mod records;
mod stored;
#[cfg(test)]
mod tests;

pub use meshopt::Error;
pub use records::{CHUNK_VERTICES, Level, MESHLET_TRIANGLES, Meshlet};

use claykiln_scene::{
    scene::{Geometry, StoredGeometry, Topology},
    store::Store,
};
use glam::{Vec3, Vec4Swizzles};
use meshoptimizer_rs::{self as meshopt, BoundsPositions, Positions, Workspace};

/// A geometry in the order in which the device holds it.
#[derive(Debug, Default, PartialEq)]
pub struct Meshlets {
    /// The geometry's index of each vertex. Coarse levels use the first ones only, so a distant
    /// actor deforms few.
    pub vertex_order: Vec<u32>,
    /// Each meshlet's triangles in turn, as places in `vertex_order`.
    pub indices: Vec<u32>,
    /// Coarsest first.
    pub meshlets: Vec<Meshlet>,
    /// Each is a run of those.
    pub levels: Vec<Level>,
    /// How far from the centre of the geometry's box any meshlet's sphere reaches.
    pub lod_radius: f32,
}

impl Meshlets {
    /// Those of a scene's geometry. They are built the first time that they are asked for, and every copy
    /// of the scene then shares them.
    pub fn shared<'a>(
        geometry: &'a StoredGeometry,
        store: Option<&dyn Store>,
    ) -> Result<&'a Self, &'a Error> {
        let build = || {
            store.map_or_else(|| Self::of(&geometry.data), |it| Self::through(it, &geometry.data))
        };
        let kept = geometry.derived.get_or_init(|| Box::new(build()));
        kept.downcast_ref::<Result<Self, Error>>().expect("only this crate fills it").as_ref()
    }

    /// From `store` if it has them whole, and otherwise built and put there.
    fn through(store: &dyn Store, geometry: &Geometry) -> Result<Self, meshopt::Error> {
        let key = stored::key_of(geometry);
        if let Some(kept) = store.get(key).and_then(|bytes| Self::from_bytes(&bytes, key)) {
            return Ok(kept);
        }
        Self::of(geometry).inspect(|built| store.put(key, &built.to_bytes(key)))
    }

    /// Builds them, on one core or many.
    pub fn of(geometry: &Geometry) -> Result<Self, meshopt::Error> {
        // Lines and points have no meshlets, and keep their order.
        if geometry.topology != Topology::Triangles {
            let vertex_order = (0..geometry.positions.len() as u32).collect();
            return Ok(Self { vertex_order, indices: geometry.indices.clone(), ..Self::default() });
        }
        let unlimited = meshopt::Limits { max_bytes: usize::MAX, max_work: u64::MAX };
        let mut workspace = Workspace::new(unlimited);
        let mut patches = hierarchy::build(geometry, &mut workspace)?;
        patches.sort_by_key(|patch| std::cmp::Reverse(patch.level));

        let positions = Positions::from_packed(bytemuck::cast_slice(&geometry.positions));
        let checked_positions = BoundsPositions::new(positions);
        let mut places = vec![u32::MAX; geometry.positions.len()];
        let mut out = Self::default();
        out.indices.reserve_exact(patches.iter().map(|patch| patch.indices.len()).sum());
        for level in patches.chunk_by(|a, b| a.level == b.level) {
            let first = out.meshlets.len();
            for patch in level {
                let bounds = meshopt::compute_cluster_bounds_with_positions(
                    &patch.indices,
                    checked_positions,
                    &mut workspace,
                )?;
                out.add(geometry, patch, &bounds, &mut places);
            }
            let meshlets = || out.meshlets[first..].iter();
            out.levels.push(Level {
                min_error: meshlets().map(|meshlet| meshlet.error).fold(f32::MAX, f32::min),
                max_parent_error: meshlets()
                    .map(|meshlet| meshlet.parent_error)
                    .fold(0.0, f32::max),
                first: first as u32,
                end: out.meshlets.len() as u32,
            });
        }
        let centre = geometry.bounds().centre().as_vec3();
        let spheres =
            out.meshlets.iter().flat_map(|meshlet| [meshlet.sphere, meshlet.parent_sphere]);
        out.lod_radius =
            spheres.map(|sphere| sphere.xyz().distance(centre) + sphere.w).fold(0.0, f32::max);
        out.vertex_order.shrink_to_fit();
        Ok(out)
    }

    fn add(
        &mut self,
        geometry: &Geometry,
        patch: &hierarchy::Patch,
        bounds: &meshopt::Bounds,
        places: &mut [u32],
    ) {
        let first_triangle = self.triangle_count();
        let (mut least, mut most, mut last_place) = (Vec3::INFINITY, Vec3::NEG_INFINITY, 0);
        for &vertex in &patch.indices {
            let place = &mut places[vertex as usize];
            if *place == u32::MAX {
                *place = self.vertex_order.len() as u32;
                self.vertex_order.push(vertex);
            }
            self.indices.push(*place);
            let position = geometry.positions[vertex as usize];
            (least, most, last_place) =
                (least.min(position), most.max(position), last_place.max(*place));
        }
        let centre = least.midpoint(most);
        let [x, y, z] = bounds.cone_axis_s8;
        self.meshlets.push(Meshlet {
            centre,
            first_triangle,
            half_size: (most - centre).max(centre - least),
            triangles: (patch.indices.len() / 3) as u32,
            sphere: patch.own.sphere,
            parent_sphere: patch.parent.sphere,
            error: patch.own.error,
            parent_error: patch.parent.error,
            cone: bytemuck::cast([x, y, z, bounds.cone_cutoff_s8]),
            chunks: last_place / CHUNK_VERTICES + 1,
        });
    }

    /// Of every level together.
    pub fn triangle_count(&self) -> u32 {
        self.meshlets.last().map_or(0, |last| last.first_triangle + last.triangles)
    }
}
