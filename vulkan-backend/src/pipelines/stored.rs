//! Compiled shaders as bytes, for a cache. The form is this build's own: another has other keys.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bytemuck::{cast_slice, pod_collect_to_vec};
use claykiln_core::plan::ShaderCode;
use claykiln_core::store::{self, Store};
use xxhash_rust::xxh3::Xxh3Default;

use super::pipeline::Key;
use crate::adapter::Adapter;

/// All of this build that decides an entry.
const RECIPE: [&str; 3] =
    [env!("CARGO_PKG_VERSION"), include_str!("../spirv.rs"), include_str!("stored.rs")];

/// What is kept of one shader.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) spirv: Vec<u32>,
    /// The [`fingerprint`] of each pipeline that has been compiled into `driver_data`.
    pub(super) pipelines: Vec<u64>,
    /// The data of a `VkPipelineCache`.
    pub(super) driver_data: Vec<u8>,
}

/// An entry that is cut off, altered or made for something else.
pub(super) struct Damaged;

/// The entries of a store that belong to one device and driver.
pub(super) struct Shelf {
    store: Arc<dyn Store>,
    /// A hash of all that decides an entry, beside the shader.
    key: u128,
}

impl Shelf {
    pub(super) fn new(store: Arc<dyn Store>, adapter: &Adapter) -> Self {
        let mut hasher = Xxh3Default::new();
        let Adapter { identity, info, .. } = adapter;
        (RECIPE, identity, &info.driver, info.limits.table_slots).hash(&mut hasher);
        Self { store, key: hasher.digest128() }
    }

    pub(super) fn get(&self, code: &ShaderCode) -> Result<Option<Entry>, Damaged> {
        let key = self.key ^ code.key;
        let Some(bytes) = self.store.get(key) else { return Ok(None) };
        let [spirv, pipelines, driver_data] = store::unseal(key, &bytes).ok_or(Damaged)?;
        Ok(Some(Entry {
            spirv: pod_collect_to_vec(spirv),
            pipelines: pod_collect_to_vec(pipelines),
            driver_data: driver_data.into(),
        }))
    }

    pub(super) fn put(&self, code: &ShaderCode, entry: &Entry) {
        let key = self.key ^ code.key;
        let lists =
            [cast_slice(&entry.spirv), cast_slice(&entry.pipelines), &entry.driver_data[..]];
        self.store.put(key, &store::seal(key, &lists));
    }
}

/// Stands for a pipeline from run to run. It is only a hint: the driver checks its own keys.
pub(super) fn fingerprint(key: Key) -> u64 {
    let mut hasher = Xxh3Default::new();
    key.hash(&mut hasher);
    hasher.finish()
}
