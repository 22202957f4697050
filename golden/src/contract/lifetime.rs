//! Many plans at once: what each keeps to itself, and what it gives back.

use claykiln_plan::{
    BufferDescription, BufferId, Readback, Resource, TableArray, TableEntry, UploadTarget,
    backend::{Backend, FRAMES_IN_FLIGHT, FrameResults},
};

use super::{SCALE_WGSL, Script, read, table::TABLE_WGSL, words, write};

/// Enough to go round every frame's memory several times.
const PLANS: u32 = 4 * FRAMES_IN_FLIGHT as u32;

fn first_words(results: &[FrameResults]) -> Vec<u32> {
    results.iter().map(|results| words(results, 0)[0]).collect()
}

/// Nothing is collected until the end, and the results come in order.
pub async fn frames_in_flight_keep_their_own_constants_and_uploads(backend: impl Backend) {
    let mut script = Script::new(backend);
    let scale = script.pipeline(SCALE_WGSL, None);
    let (source, scaled) = (script.buffer(&[0; 4]), script.buffer(&[0; 4]));
    script.submit();
    script.collect().await;
    for plan in 1..=PLANS {
        script.upload(UploadTarget::Buffer(source, 0), &[plan; 4]);
        // Ever more constants make the backend's ring grow in mid-flight.
        script.plan.constants.resize(plan as usize * 20_000, 0);
        let factors = script.constants([100, plan, 0, 0]);
        script.dispatch(scale, &[factors, read(source), write(scaled)]);
        script.read_back(scaled, 1);
        script.submit();
    }
    let results = script.collect().await;
    assert!(results.iter().map(|results| results.number).eq(1..=PLANS.into()));
    assert_eq!(first_words(&results), Vec::from_iter((1..=PLANS).map(|plan| 101 * plan)));
}

/// Each plan creates, uses and retires a buffer with the same id.
pub async fn ids_are_reused_while_their_old_resources_are_in_flight(backend: impl Backend) {
    let mut script = Script::new(backend);
    let scale = script.pipeline(SCALE_WGSL, None);
    let (reused, scaled) = (BufferId(9), script.buffer(&[0; 4]));
    for plan in 0..PLANS {
        let bytes = 16 << plan;
        script.plan.buffers.push((reused, BufferDescription { name: "reused", bytes }));
        script.upload(UploadTarget::Buffer(reused, 0), &[plan; 4]);
        let double = script.constants([2, 0, 0, 0]);
        script.dispatch(scale, &[double, read(reused), write(scaled)]);
        script.read_back(scaled, 1);
        script.plan.retired.push(reused.into());
        script.submit();
    }
    assert_eq!(
        first_words(&script.collect().await),
        Vec::from_iter((0..PLANS).map(|plan| 2 * plan))
    );
}

/// Slots that a plan does not read name images that are gone.
pub async fn table_slots_are_reused_with_frames_in_flight(backend: impl Backend) {
    assert!(backend.info().limits.has_table());
    let mut script = Script::new(backend);
    let sample = script.pipeline(TABLE_WGSL, None);
    let found = script.buffer(&[0; 4]);
    for plan in 0..PLANS {
        let (slot, texture) = (plan / 2 % 2, script.texture(&[plan]));
        let wanted = script.buffer([[slot, 0]; 4].as_flattened());
        // Some plans take the copy that the one before has, and so must wait for it.
        script.plan.table_copy = (plan as usize * 2 / 3) % FRAMES_IN_FLIGHT;
        script.point(TableArray::Flat, slot, TableEntry::Image(texture));
        script.dispatch(sample, &[read(wanted), write(found)]);
        script.read_back(found, 1);
        script.plan.retired.push(texture.into());
        script.submit();
    }
    assert_eq!(first_words(&script.collect().await), Vec::from_iter(0..PLANS));
}

/// Several loading plans in a row, each of some megabytes and hundreds of images.
pub async fn large_uploads_arrive_whole(backend: impl Backend) {
    let mut script = Script::new(backend);
    let contents = |plan: u32| Vec::from_iter((0..plan << 19).map(|word| word ^ plan));
    for plan in 1..=5 {
        for texel in 0..200 {
            script.texture(&[texel; 3]);
        }
        let buffer = script.buffer(&contents(plan));
        script.plan.readbacks.push(Readback::Buffer {
            buffer,
            offset: 0,
            bytes: u64::from(plan) << 21,
        });
        script.submit();
    }
    let results = script.collect().await;
    let is_whole = |(plan, results)| words(results, 0) == contents(plan);
    assert_eq!(Vec::from_iter((1..).zip(&results).map(is_whole)), [true; 5]);
}

/// What is retired is given back, and so is any memory that the uploads went through.
pub async fn memory_levels_off_over_loads_and_unloads(backend: impl Backend) {
    const WORDS: usize = 1 << 20;
    let mut script = Script::new(backend);
    let empty = script.run().await.gpu_memory_bytes;
    for _ in 0..PLANS {
        let (buffer, texture) = (script.buffer(&vec![1; WORDS]), script.texture(&[1; 256]));
        assert!(script.run().await.gpu_memory_bytes >= empty + 4 * WORDS as u64);
        script.plan.retired.extend([buffer.into(), Resource::Image(texture)]);
        script.submit();
    }
    for _ in 0..PLANS {
        script.run().await;
    }
    assert_eq!(script.run().await.gpu_memory_bytes, empty);
}
