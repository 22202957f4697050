//! Clusters as bytes, for a cache. The form is this build's own: another one has other keys.

use bytemuck::Pod;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::Clustered;
use crate::scene::Geometry;

/// All that decides the clusters, beside the geometry. The manifest's pin of the simplifier changes
/// only with the version.
const RECIPE: [&str; 7] = [
    env!("CARGO_PKG_VERSION"),
    include_str!("mod.rs"),
    include_str!("deviation.rs"),
    include_str!("hierarchy.rs"),
    include_str!("importance.rs"),
    include_str!("stored.rs"),
    include_str!("../layout/scene.rs"),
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

impl Clustered {
    /// Each list after its length, and at the end a checksum that also ties them to `key`.
    pub(super) fn to_bytes(&self, key: u128) -> Vec<u8> {
        let lists: [&[u8]; 5] = [
            bytemuck::cast_slice(&self.vertex_order),
            bytemuck::cast_slice(&self.indices),
            bytemuck::cast_slice(&self.clusters),
            bytemuck::cast_slice(&self.levels),
            bytemuck::bytes_of(&self.lod_radius),
        ];
        let mut bytes = Vec::new();
        for list in lists {
            bytes.extend((list.len() as u64).to_ne_bytes());
            bytes.extend_from_slice(list);
        }
        bytes.extend((xxh3_128(&bytes) ^ key).to_ne_bytes());
        bytes
    }

    /// `None` unless `bytes` are whole, and were made for `key`.
    pub(super) fn from_bytes(bytes: &[u8], key: u128) -> Option<Self> {
        let (mut rest, checksum) = bytes.split_last_chunk()?;
        if xxh3_128(rest) ^ key != u128::from_ne_bytes(*checksum) {
            return None;
        }
        Some(Self {
            vertex_order: next_list(&mut rest)?,
            indices: next_list(&mut rest)?,
            clusters: next_list(&mut rest)?,
            levels: next_list(&mut rest)?,
            lod_radius: *next_list(&mut rest)?.first()?,
        })
    }
}

fn next_list<T: Pod>(rest: &mut &[u8]) -> Option<Vec<T>> {
    let (length, after) = rest.split_first_chunk()?;
    let (list, after) = after.split_at_checked(u64::from_ne_bytes(*length).try_into().ok()?)?;
    *rest = after;
    Some(bytemuck::pod_collect_to_vec(list))
}
