//! The page always shows a picture or says why it does not.

use std::collections::HashSet;

use claykiln_harness::{Outcome, Step};

use super::visitor::{Visitor, assert_says, shows_red};
use super::yard;
use crate::chromium::WebGpu;

/// Makes the next submission lose its device.
const LOSE_DEVICE_ONCE: &str = "
    const adapter = page.GPUAdapter.prototype, { requestDevice } = adapter;
    adapter.requestDevice = async function (options) {
        adapter.requestDevice = requestDevice;
        const device = await requestDevice.call(this, options);
        device.queue.submit = () => device.destroy();
        return device;
    };";

/// Makes the next adapter offer smaller buffers than any scene needs.
const SHRINK_LIMITS_ONCE: &str = "
    const limits = page.GPUSupportedLimits.prototype;
    const real = Object.getOwnPropertyDescriptor(limits, 'maxStorageBufferBindingSize');
    Object.defineProperty(limits, 'maxStorageBufferBindingSize', { get: () => 64 });
    const adapter = page.GPUAdapter.prototype, { requestDevice } = adapter;
    adapter.requestDevice = function (options) {
        adapter.requestDevice = requestDevice;
        Object.defineProperty(limits, 'maxStorageBufferBindingSize', real);
        return requestDevice.call(this, options);
    };";

#[track_caller]
fn assert_shows_a_scene(page: &Outcome) {
    let colors: HashSet<_> = page.picture.color.iter().collect();
    assert!(colors.len() * 10 > page.picture.color.len(), "there are {} colours", colors.len());
}

#[test]
fn with_webgpu_the_page_outlives_broken_files_a_lost_device_and_a_limit() {
    let mut visitor = Visitor::new(WebGpu::Software);
    let nonsense =
        "#scale=4&effects=off&camera=1,2,NaN,0,0,0&frozen=1&time=1e99&node=99999999&show=nothing";
    let showcase = visitor.take(Step::Open(nonsense.into()));
    assert_says(&showcase, "demo:plaza, drawn by wgpu on WebGPU");
    assert_shows_a_scene(&showcase);
    assert_eq!(visitor.take(Step::ReadAddress).text, "#scene=demo:plaza&scale=4&effects=off");

    let cut = visitor.take(Step::Drop(vec![("<b>cut.gltf".into(), yard::model(0)[..100].into())]));
    assert_says(&cut, "Cannot open <b>cut.gltf: ");
    visitor.assert_reads("#viewport", "Cannot open <b>cut.gltf: ");
    assert!(cut.picture.color.is_empty(), "the canvas shows");
    let alone = visitor.take(Step::Drop(vec![(yard::MODEL.into(), yard::model(0))]));
    assert_says(&alone, "square.bin\": it was not opened along with the model");
    visitor.assert_quiet_console();

    for (fault, why) in
        [(LOSE_DEVICE_ONCE, "the device was lost"), (SHRINK_LIMITS_ONCE, "the limit is 64")]
    {
        visitor.take(Step::Run(fault.into()));
        let page = visitor.take(Step::Choose(yard::files(0)));
        assert_says(&page, "drawn by the software reference. WebGPU failed: ");
        assert_says(&page, why);
        assert!(shows_red(&page));
    }
    let recovered = visitor.take(Step::Choose(yard::files(0)));
    assert_says(&recovered, "yard.gltf, drawn by wgpu on WebGPU");
    assert!(shows_red(&recovered));
}

#[test]
fn without_webgpu_the_reference_draws_and_a_large_tree_holds_only_the_rows_in_sight() {
    let mut visitor = Visitor::new(WebGpu::Missing);
    let page = visitor.take(Step::Open("#scale=4".into()));
    assert_says(&page, "drawn by the software reference. This browser has no WebGPU.");
    assert_shows_a_scene(&page);

    assert!(shows_red(&visitor.take(Step::Drop(yard::files(20_000)))));
    visitor.pick(yard::RED_PLACE);
    assert_eq!(visitor.read("#object h2"), yard::TAG_NAME);
    visitor.click("#tab-batches");
    visitor.assert_reads("#batches", "Ends because");

    visitor.press("#tree", "End");
    let rows = visitor.read("#tree .name");
    assert!(rows.ends_with("extra 19999") && rows.lines().count() < 40, "{rows}");
    visitor.set("#search", "extra 1999");
    assert_eq!(visitor.read("#tree-count"), "11 matches in 20,005 nodes");

    // Chromium's own remark shows that the console is heard at all.
    let console = visitor.console();
    let is_remark = |line: &String| line.contains("No available adapters");
    assert!(!console.is_empty() && console.iter().all(is_remark), "{console:?}");
}
