//! The driver's compiled code on disk, in bundles of many shaders.
//!
//! One file for everything would be rewritten for each new material. One for each shader is too
//! many: what NVIDIA's driver saves of a cache has a large fixed part.

use std::{
    collections::VecDeque,
    hash::{Hash, Hasher},
    sync::{Arc, Mutex},
};

use ash::vk;
use claykiln_plan::ShaderCode;
use xxhash_rust::xxh3::Xxh3Default;

use super::stored::{Arena, Damaged, Entry, Kept};
use crate::{
    device::{Device, Owned, lock},
    error::Result,
};

const SHADERS_A_BUNDLE: usize = 64;
/// Shaders are read in about the order of writing, so a few bundles serve every thread.
const BUNDLES_OPEN: usize = 8;

pub(super) type DriverCache = Owned<vk::PipelineCache>;
type Opened = std::result::Result<Option<Arc<DriverCache>>, Damaged>;

/// A cache that starts from `data`, which is empty or is known to be this driver's own.
pub(super) fn driver_cache(device: &Arc<Device>, name: &str, data: &[u8]) -> Result<DriverCache> {
    let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
    // SAFETY: data from the disk has passed a checksum that ties it to this device and driver.
    device.own(name, unsafe { device.create_pipeline_cache(&info, None) })
}

/// What has been compiled of one shader, and is not on the disk yet.
pub(super) struct Gain {
    pub(super) code: Arc<ShaderCode>,
    /// With the pipelines that the disk has already.
    pub(super) entry: Entry,
    pub(super) fingerprints: Vec<u64>,
    pub(super) cache: DriverCache,
}

/// The bundles that one run reads and writes. It writes the last when it is dropped.
pub(super) struct Bundles<'a> {
    device: &'a Arc<Device>,
    pub(super) arena: &'a Arena,
    opened: Mutex<VecDeque<(u64, Opened)>>,
    gains: Mutex<Vec<Gain>>,
}

impl<'a> Bundles<'a> {
    pub(super) fn new(device: &'a Arc<Device>, arena: &'a Arena) -> Self {
        Self { device, arena, opened: Mutex::default(), gains: Mutex::default() }
    }

    pub(super) fn open(&self, name: u64) -> Opened {
        let mut opened = lock(&self.opened);
        if let Some((_, bundle)) = opened.iter().find(|(other, _)| *other == name) {
            return bundle.clone();
        }
        let load = |data: Vec<u8>| driver_cache(self.device, "a bundle", &data).ok().map(Arc::new);
        let bundle = self.arena.bundle(name).map(|data| data.and_then(load));
        opened.truncate(BUNDLES_OPEN - 1);
        opened.push_front((name, bundle.clone()));
        bundle
    }

    pub(super) fn add(&self, gain: Gain) {
        let mut gains = lock(&self.gains);
        gains.push(gain);
        if gains.len() == SHADERS_A_BUNDLE {
            let full = std::mem::take(&mut *gains);
            drop(gains);
            self.write(full);
        }
    }

    /// The bundle goes first, so that no entry names one that is not there yet.
    fn write(&self, gains: Vec<Gain>) {
        let Some(data) = self.merged(&gains) else { return };
        let mut hasher = Xxh3Default::new();
        gains.iter().for_each(|gain| (gain.code.key, &gain.fingerprints).hash(&mut hasher));
        let bundle = hasher.finish();
        self.arena.put_bundle(bundle, &data);
        for Gain { code, mut entry, fingerprints, .. } in gains {
            entry
                .pipelines
                .extend(fingerprints.into_iter().map(|fingerprint| Kept { fingerprint, bundle }));
            self.arena.put_entry(&code, &entry);
        }
    }

    /// `None` if there is nothing to keep, or no memory to do it with.
    fn merged(&self, gains: &[Gain]) -> Option<Vec<u8>> {
        gains.first()?;
        let all = driver_cache(self.device, "a bundle", &[]).ok()?;
        let parts = Vec::from_iter(gains.iter().map(|gain| gain.cache.raw()));
        // SAFETY: the caches are this device's, and no other thread has any of them.
        unsafe {
            self.device.merge_pipeline_caches(all.raw(), &parts).ok()?;
            self.device.get_pipeline_cache_data(all.raw()).ok()
        }
    }
}

impl Drop for Bundles<'_> {
    fn drop(&mut self) {
        self.write(std::mem::take(&mut *lock(&self.gains)));
    }
}
