//! Meshlets as bytes, for a cache. The form is this build's own: another one has other keys.

use bytemuck::pod_collect_to_vec;
use claykiln_scene::{scene::Geometry, store};
use xxhash_rust::xxh3::Xxh3Default;

use crate::Meshlets;

/// All that decides the meshlets, beside the geometry. The manifest's pin of the simplifier changes
/// only with the version.
const RECIPE: [&str; 7] = [
    env!("CARGO_PKG_VERSION"),
    include_str!("lib.rs"),
    include_str!("deviation.rs"),
    include_str!("hierarchy.rs"),
    include_str!("importance.rs"),
    include_str!("stored.rs"),
    include_str!("records.rs"),
];

pub(super) fn key_of(geometry: &Geometry) -> u128 {
    let mut hasher = Xxh3Default::new();
    let mut add = |bytes: &[u8]| {
        hasher.update(&(bytes.len() as u64).to_ne_bytes());
        hasher.update(bytes);
    };
    RECIPE.iter().for_each(|source| add(source.as_bytes()));
    add(bytemuck::cast_slice(&geometry.indices));
    add(bytemuck::cast_slice(&geometry.positions));
    add(bytemuck::cast_slice(&geometry.normals));
    geometry.uvs.iter().for_each(|uvs| add(bytemuck::cast_slice(uvs)));
    add(bytemuck::cast_slice(&geometry.colors));
    add(bytemuck::cast_slice(&super::importance::probe_offsets(geometry)));
    hasher.digest128()
}

impl Meshlets {
    pub(super) fn to_bytes(&self, key: u128) -> Vec<u8> {
        let lists: [&[u8]; 5] = [
            bytemuck::cast_slice(&self.vertex_order),
            bytemuck::cast_slice(&self.indices),
            bytemuck::cast_slice(&self.meshlets),
            bytemuck::cast_slice(&self.levels),
            bytemuck::bytes_of(&self.lod_radius),
        ];
        store::seal(key, &lists)
    }

    /// `None` unless `bytes` are whole, and were made for `key`.
    pub(super) fn from_bytes(bytes: &[u8], key: u128) -> Option<Self> {
        let [vertex_order, indices, meshlets, levels, lod_radius] = store::unseal(key, bytes)?;
        Some(Self {
            vertex_order: pod_collect_to_vec(vertex_order),
            indices: pod_collect_to_vec(indices),
            meshlets: pod_collect_to_vec(meshlets),
            levels: pod_collect_to_vec(levels),
            lod_radius: bytemuck::try_pod_read_unaligned(lod_radius).ok()?,
        })
    }
}
