//! The cache on disk, whatever becomes of it. Each run opens the device anew.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use claykiln_golden::contract::{SCALE_WGSL, Script, draw_every_state, every_state, request};
use claykiln_plan::{
    ColorTargets, Format, PipelineDescription, RasterState, ShaderCode,
    backend::Backend,
    pipeline_sort::{BuildOptions, CacheState},
    store::Store,
};
use pollster::block_on;

use crate::{
    VulkanBackend, adapter::Identity, backend::choose_among, instance::Instance, validation,
};

#[derive(Default)]
struct Disk {
    files: BTreeMap<u128, Vec<u8>>,
    writes: usize,
    /// How much of a file it keeps, if not all. One that keeps nothing makes no file.
    room_bytes: Option<usize>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Disk>>);

impl Store for Shared {
    fn get(&self, key: u128) -> Option<Vec<u8>> {
        self.disk().files.get(&key).cloned()
    }

    fn put(&self, key: u128, bytes: &[u8]) {
        let mut disk = self.disk();
        disk.writes += 1;
        let kept = disk.room_bytes.unwrap_or(usize::MAX).min(bytes.len());
        disk.files.extend((kept > 0).then(|| (key, bytes[..kept].into())));
    }
}

impl Shared {
    fn disk(&self) -> std::sync::MutexGuard<'_, Disk> {
        self.0.lock().unwrap()
    }

    fn open_as(&self, disguise: fn(&mut Identity)) -> VulkanBackend {
        let instance = Instance::new(validation::is_requested()).unwrap();
        let mut adapter =
            choose_among(&instance, &|it| claykiln_plan::backend::rank_devices(it, None)).unwrap();
        disguise(&mut adapter.identity);
        VulkanBackend::on(instance, adapter, Some(Arc::new(self.clone()))).unwrap()
    }

    /// What the cache gave, and how many files were written.
    fn build_with(
        &self,
        backend: &mut VulkanBackend,
        requests: &[PipelineDescription],
    ) -> (CacheState, usize) {
        let before = self.disk().writes;
        let report = backend.build_ahead(requests, &BuildOptions::default(), &|_, _| ()).unwrap();
        (report.cache, self.disk().writes - before)
    }

    fn build(&self, requests: &[PipelineDescription]) -> (CacheState, usize) {
        self.build_with(&mut self.open_as(|_| ()), requests)
    }

    fn draw_as(&self, disguise: fn(&mut Identity)) -> (CacheState, usize) {
        let mut script = Script::new(self.open_as(disguise));
        let outcome = self.build_with(&mut script.backend, &every_state());
        assert_eq!(block_on(draw_every_state(&mut script)).pipelines_created, 0);
        outcome
    }

    fn draw(&self) -> (CacheState, usize) {
        self.draw_as(|_| ())
    }

    fn files(&self) -> Vec<Vec<u8>> {
        self.disk().files.values().cloned().collect()
    }
}

// One shader takes an entry and a bundle.
const COLD: (CacheState, usize) = (CacheState::Cold, 2);
const WARM: (CacheState, usize) = (CacheState::Warm, 0);
const REJECTED: (CacheState, usize) = (CacheState::Rejected, 2);

const OTHER_GPU: fn(&mut Identity) = |identity| identity.device_uuid[0] ^= 1;

#[test]
fn a_second_run_is_warm_and_writes_nothing() {
    let store = Shared::default();
    assert_eq!([store.draw(), store.draw()], [COLD, WARM]);
}

#[test]
fn a_warm_shader_is_never_parsed() {
    let store = Shared::default();
    let whole = request(SCALE_WGSL, None);
    let mut broken = ShaderCode::with_tail(&whole.shader, "fn (".into());
    broken.key = whole.shader.key;
    assert_eq!(store.build(&[whole]), COLD);
    assert_eq!(store.build(&[PipelineDescription { shader: broken.into(), raster: None }]), WARM);
}

#[test]
fn only_the_entry_that_gains_something_is_written() {
    let store = Shared::default();
    let mut requests = every_state();
    assert_eq!(store.build(&requests), COLD);
    let raster = requests[0].raster.map(|state| RasterState {
        colors: ColorTargets::new(&[Format::R32Uint]),
        depth: None,
        ..state
    });
    for added in [request(SCALE_WGSL, None), PipelineDescription { raster, ..requests[0].clone() }]
    {
        requests.push(added);
        assert_eq!([store.build(&requests), store.build(&requests)], [COLD, WARM]);
    }
    assert_eq!(store.disk().files.len(), 5);
}

#[test]
fn an_empty_cut_off_or_altered_entry_is_built_again() {
    let store = Shared::default();
    store.draw();
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[40] ^= 1,
        |bytes| *bytes.iter_mut().nth_back(20).unwrap() ^= 1,
    ];
    for damage in damages {
        for file in 0..2 {
            store.disk().files.values_mut().nth(file).map(damage).unwrap();
            assert_eq!([store.draw(), store.draw()], [REJECTED, WARM]);
        }
    }
}

#[test]
fn an_entry_or_a_bundle_that_was_trimmed_away_is_built_again() {
    let store = Shared::default();
    store.draw();
    for remove in [BTreeMap::pop_first, BTreeMap::pop_last] {
        remove(&mut store.disk().files);
        assert_eq!([store.draw(), store.draw()], [COLD, WARM]);
    }
}

#[test]
fn many_shaders_share_few_bundles() {
    let store = Shared::default();
    let requests =
        Vec::from_iter((0..130).map(|index| request(&format!("{SCALE_WGSL}//{index}"), None)));
    assert_eq!([store.build(&requests), store.build(&requests)], [(CacheState::Cold, 133), WARM]);
}

#[test]
fn each_gpu_and_driver_has_entries_of_its_own() {
    let store = Shared::default();
    store.draw();
    for other in [OTHER_GPU, |it| it.driver_version += 1, |it| it.cache_uuid[0] ^= 1] {
        assert_eq!(store.draw_as(other), COLD);
    }
    assert_eq!((store.draw(), store.disk().files.len()), (WARM, 8));
}

#[test]
fn an_old_shaders_entry_is_not_used_and_nor_is_any_under_the_wrong_key() {
    let current = every_state().remove(0);
    let old = request(&current.shader.wgsl().replace("paint.x", "9 + paint.x"), current.raster);
    let [store, of_other_gpu] = [(); 2].map(|()| Shared::default());
    store.build(&[old]);
    of_other_gpu.draw_as(OTHER_GPU);
    let strangers = [store.files(), of_other_gpu.files()].concat();
    assert_eq!(store.draw(), COLD);
    for stranger in strangers {
        store.disk().files.values_mut().for_each(|file| file.clone_from(&stranger));
        assert_eq!(store.draw(), REJECTED);
    }
}

#[test]
fn a_read_only_or_full_disk_only_costs_time() {
    for (room_bytes, second) in [(0, COLD), (100, REJECTED)] {
        let store = Shared::default();
        store.disk().room_bytes = Some(room_bytes);
        assert_eq!([store.draw(), store.draw()], [COLD, second]);
    }
}

#[test]
fn dynamic_state_makes_one_pipeline_of_six_and_static_ones_are_not_taken_for_it() {
    let store = Shared::default();
    let (mut script, states) = (Script::new(store.open_as(|_| ())), every_state());
    let mut options = BuildOptions::default();
    (options.static_state, options.threads) = (true, 4.try_into().ok());
    // The first state is the one that a dynamic pipeline's key has too.
    let some = [0, 2, 4].map(|index| states[index].clone());
    let report = script.backend.build_ahead(&some, &options, &|_, _| ()).unwrap();
    assert_eq!((report.created, report.threads), (3, 3));
    assert_eq!(store.build_with(&mut script.backend, &states), COLD);
    assert_eq!(block_on(draw_every_state(&mut script)).pipelines_created, 0);

    let mut fresh = Script::new(store.open_as(|_| ()));
    assert_eq!(block_on(draw_every_state(&mut fresh)).pipelines_created, 1);
}

#[test]
fn what_the_background_builds_is_kept() {
    let store = Shared::default();
    let mut script = Script::new(store.open_as(|_| ()));
    script.later(every_state().remove(0));
    while block_on(script.run()).pipelines_ready.is_empty() {}
    drop(script);
    assert_eq!(store.draw(), WARM);
}
