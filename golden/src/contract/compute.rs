//! Dispatches, clears, copies and their timings.

use claykiln_plan::{Format, Groups, ImageUse, Readback, UploadTarget, Work, backend::Backend};

use super::{Script, read, words, write};

/// Writes `source * factors.x + factors.y` for four words.
pub const SCALE_WGSL: &str = "
    @group(0) @binding(0) var<uniform> factors: vec4u;
    @group(0) @binding(1) var<storage> source: array<u32>;
    @group(0) @binding(2) var<storage, read_write> scaled: array<u32>;
    var<workgroup> staged: array<u32, 4>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
        staged[3 - i] = source[3 - i] * factors.x;
        workgroupBarrier();
        scaled[i] = staged[i] + factors.y;
    }";

/// Two buffers take turns as source and target, within a plan and across plans.
pub async fn each_pass_sees_what_earlier_ones_wrote(backend: impl Backend) {
    let mut script = Script::new(backend);
    let scale = script.pipeline(SCALE_WGSL, None);
    let (a, b) = (script.buffer(&[1, 2, 3, 4]), script.buffer(&[0; 4]));
    let (double, increment) = (script.constants([2, 0, 0, 0]), script.constants([1, 1, 0, 0]));
    script.dispatch(scale, &[double, read(a), write(b)]);
    script.dispatch(scale, &[increment, read(b), write(a)]);
    script.read_back(a, 4);
    let first = script.run().await;
    assert_eq!(words(&first, 0), [3, 5, 7, 9]);
    let counts =
        (first.dispatches, first.draw_calls, first.pipelines_created, first.uploaded_bytes);
    assert_eq!(counts, (2, 0, 1, 32));

    let tenfold = script.constants([10, 0, 0, 0]);
    script.dispatch(scale, &[tenfold, read(a), write(b)]);
    script.read_back(b, 4);
    let second = script.run().await;
    assert_eq!(words(&second, 0), [30, 50, 70, 90]);
    assert_eq!((second.number, second.pipelines_created), (1, 0));
}

/// Partial uploads, copies and readbacks leave the rest of a buffer alone.
pub async fn clears_and_copies_touch_only_their_bytes(backend: impl Backend) {
    let mut script = Script::new(backend);
    let (source, target) = (script.buffer(&[1, 2, 3]), script.buffer(&[4, 5, 6, 7, 8]));
    script.submit();
    script.upload(UploadTarget::Buffer(target, 12), &[9u32]);
    script.pass("copy", Work::Copy { source, target, offset: 4, bytes: 4 });
    script.pass("clear", Work::Clear { target: source.into() });
    script.read_back(source, 3);
    script.plan.readbacks.push(Readback::Buffer { buffer: target, offset: 4, bytes: 16 });
    let results = script.run().await;
    assert_eq!(words(&results, 0), [0; 3]);
    assert_eq!(words(&results, 1), [1, 6, 9, 8]);
}

/// The odd size shows any padding between rows.
pub async fn storage_images_are_written_sampled_and_read_back(backend: impl Backend) {
    let mut script = Script::new(backend);
    let fill = script.pipeline(
        "@group(0) @binding(0) var numbers: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(3, 2) fn main(@builtin(local_invocation_id) at: vec3u) {
            textureStore(numbers, at.xy, vec4u(10 * at.y + at.x));
        }",
        None,
    );
    let pair = script.pipeline(
        "@group(0) @binding(0) var numbers: texture_2d<u32>;
        @group(0) @binding(1) var pairs: texture_storage_2d<rg32uint, write>;
        @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) x: u32) {
            let column = vec2u(textureLoad(numbers, vec2u(x, 0), 0).x, textureLoad(numbers, vec2u(x, 1), 0).x);
            textureStore(pairs, vec2u(x, 0), column.xyxy);
        }",
        None,
    );
    let numbers = script.image(Format::R32Uint, [3, 2], ImageUse::Storage);
    let pairs = script.image(Format::Rg32Uint, [3, 1], ImageUse::Storage);
    script.dispatch(fill, &[write(numbers)]);
    script.dispatch(pair, &[read(numbers), write(pairs)]);
    script.plan.readbacks.extend([numbers, pairs].map(Readback::Image));
    let results = script.run().await;
    assert_eq!(words(&results, 0), [0, 1, 2, 10, 11, 12]);
    assert_eq!(words(&results, 1), [0, 10, 1, 11, 2, 12]);
}

/// The second round shows that the clears work.
pub async fn wide_atomics_keep_the_largest_value(backend: impl Backend) {
    assert!(backend.info().limits.wide_atomics);
    let mut script = Script::new(backend);
    let race = script.pipeline(
        "@group(0) @binding(0) var<uniform> base: vec4u;
        @group(0) @binding(1) var<storage, read_write> wide: array<atomic<u64>>;
        @group(0) @binding(2) var image: texture_storage_2d<r32uint, atomic>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            atomicMax(&wide[0], (u64(base.x + i) << 32) | u64(100 - i));
            textureAtomicMax(image, vec2u(i % 2, 0), base.x + i);
        }",
        None,
    );
    let wide = script.buffer(&[u32::MAX; 2]);
    let image = script.image(Format::R32Uint, [2, 1], ImageUse::Storage);
    for base in [1000, 0] {
        script.pass("clear", Work::Clear { target: wide.into() });
        script.pass("clear", Work::Clear { target: image.into() });
        let constants = script.constants([base; 4]);
        script.dispatch(race, &[constants, write(wide), write(image)]);
        script.read_back(wide, 2);
        script.plan.readbacks.push(Readback::Image(image));
        let results = script.run().await;
        assert_eq!(words(&results, 0), [37, base + 63]);
        assert_eq!(words(&results, 1), [base + 62, base + 63]);
    }
}

/// Each word is found with one kind of subgroup operation, and is the same at any subgroup size.
pub async fn subgroups_come_with_wide_atomics(backend: impl Backend) {
    assert!(backend.info().limits.wide_atomics);
    let mut script = Script::new(backend);
    let counter = script.pipeline(
        "@group(0) @binding(0) var<storage, read_write> sums: array<atomic<u32>, 4>;
        @compute @workgroup_size(128)
        fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_invocation_id) lane: u32) {
            let total = subgroupAdd(i);
            let even = countOneBits(subgroupBallot(i % 2 == 0));
            let has_seven = subgroupAny(i == 7);
            atomicAdd(&sums[0], u32(subgroupShuffle(lane, lane ^ 1) == (lane ^ 1)));
            if lane == 0 {
                atomicAdd(&sums[1], total);
                atomicAdd(&sums[2], even.x + even.y + even.z + even.w);
                atomicAdd(&sums[3], u32(has_seven));
            }
        }",
        None,
    );
    let sums = script.buffer(&[0; 4]);
    script.dispatch(counter, &[write(sums)]);
    script.read_back(sums, 4);
    assert_eq!(words(&script.run().await, 0), [128, 127 * 128 / 2, 64, 1]);
}

/// A device with no timestamps may report none for a timed plan too.
pub async fn only_timed_plans_report_their_passes(backend: impl Backend) {
    let mut script = Script::new(backend);
    let scale = script.pipeline(SCALE_WGSL, None);
    let (a, b) = (script.buffer(&[1; 4]), script.buffer(&[0; 4]));
    let mut has_clock = None;
    for timed in [true, false, false, false, true] {
        script.plan.timed = timed;
        let factors = script.constants([1; 4]);
        script.pass("clear", Work::Clear { target: a.into() });
        script.dispatch(scale, &[factors, read(a), write(b)]);
        let results = script.run().await;
        let (names, times): (Vec<_>, Vec<_>) = results.pass_ms.into_iter().unzip();
        // Such a device has no time for the whole either, and any other has one for every plan.
        assert_eq!(results.gpu_ms.is_some(), *has_clock.get_or_insert(!names.is_empty()));
        assert!(names.is_empty() || (timed && names == ["clear", "dispatch"]), "{names:?}");
        assert!(times.iter().all(|ms| ms.is_finite() && *ms >= 0.0), "{times:?}");
    }
}

/// Each workgroup adds one, so the sum shows how many ran.
pub async fn indirect_dispatches_take_their_counts_from_a_compute_pass(backend: impl Backend) {
    let mut script = Script::new(backend);
    let scale = script.pipeline(SCALE_WGSL, None);
    let pipeline = script.pipeline(
        "@group(0) @binding(0) var<storage, read_write> sum: atomic<u32>;
        @compute @workgroup_size(1) fn main() { atomicAdd(&sum, 1u); }",
        None,
    );
    let (counts, buffer, sum) =
        (script.buffer(&[9, 1, 2, 4]), script.buffer(&[0; 4]), script.buffer(&[0]));
    let (increment, bindings) = (script.constants([1, 1, 0, 0]), script.bindings(&[write(sum)]));
    script.dispatch(scale, &[increment, read(counts), write(buffer)]);
    script.pass(
        "count",
        Work::Compute { pipeline, bindings, groups: Groups::Indirect { buffer, offset: 4 } },
    );
    script.read_back(sum, 1);
    assert_eq!(words(&script.run().await, 0), [2 * 3 * 5]);
}
