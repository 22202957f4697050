//! Compiled shaders as bytes, for a cache. The form is this build's own: another has other keys.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};
use claykiln_plan::{
    ShaderCode,
    store::{self, Store},
};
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
    pub(super) pipelines: Vec<Kept>,
}

/// A pipeline that has been compiled, and where its code is.
#[derive(Clone, Copy, Hash, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Kept {
    pub(super) fingerprint: u64,
    /// Names the data of a `VkPipelineCache`.
    pub(super) bundle: u64,
}

/// A file that is cut off, altered or made for something else.
#[derive(Clone, Copy)]
pub(super) struct Damaged;

/// The entries of a store that belong to one device and driver.
pub(super) struct Arena {
    store: Arc<dyn Store>,
    /// A hash of all that decides an entry, beside the shader.
    key: u128,
}

impl Arena {
    pub(super) fn new(store: Arc<dyn Store>, adapter: &Adapter) -> Self {
        let mut hasher = Xxh3Default::new();
        let Adapter { identity, info, .. } = adapter;
        (RECIPE, identity, &info.driver, info.limits.table_slots).hash(&mut hasher);
        Self { store, key: hasher.digest128() }
    }

    pub(super) fn entry(&self, code: &ShaderCode) -> Result<Option<Entry>, Damaged> {
        self.get(code.key, |[spirv, pipelines]| Entry {
            spirv: pod_collect_to_vec(spirv),
            pipelines: pod_collect_to_vec(pipelines),
        })
    }

    pub(super) fn put_entry(&self, code: &ShaderCode, entry: &Entry) {
        self.put(code.key, &[cast_slice(&entry.spirv), cast_slice(&entry.pipelines)]);
    }

    pub(super) fn bundle(&self, name: u64) -> Result<Option<Vec<u8>>, Damaged> {
        self.get(name.into(), |[data]| data.into())
    }

    pub(super) fn put_bundle(&self, name: u64, data: &[u8]) {
        self.put(name.into(), &[data]);
    }

    fn get<const N: usize, T>(
        &self,
        name: u128,
        read: fn([&[u8]; N]) -> T,
    ) -> Result<Option<T>, Damaged> {
        let key = self.key ^ name;
        let bytes = self.store.get(key);
        bytes.map(|bytes| store::unseal(key, &bytes).map(read).ok_or(Damaged)).transpose()
    }

    fn put(&self, name: u128, lists: &[&[u8]]) {
        self.store.put(self.key ^ name, &store::seal(self.key ^ name, lists));
    }
}

/// Stands for a pipeline from run to run. It is only a hint: the driver checks its own keys.
pub(super) fn fingerprint(key: Key) -> u64 {
    let mut hasher = Xxh3Default::new();
    key.hash(&mut hasher);
    hasher.finish()
}
