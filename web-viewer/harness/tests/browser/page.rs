//! The product's page always shows a picture or says why it does not.

use std::collections::HashSet;

use claykiln_harness::{Job, Outcome};

use crate::chromium::{Chromium, WebGpu};

/// The corners (0, 0, 0), (1, 0, 0) and (0, 1, 0), glowing red on both sides.
const RED_TRIANGLE: &str = r#"{
    "asset": {"version": "2.0"},
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]},
        "emissiveFactor": [1, 0, 0],
        "doubleSided": true
    }],
    "accessors": [{
        "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
        "min": [0, 0, 0], "max": [1, 1, 0]
    }],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{
        "byteLength": 36,
        "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"
    }]
}"#;

/// Makes the next submission lose its device.
const LOSE_DEVICE_ONCE: &str = "
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (options) {
        GPUAdapter.prototype.requestDevice = requestDevice;
        const device = await requestDevice.call(this, options);
        device.queue.submit = () => device.destroy();
        return device;
    };";

/// Makes the next adapter offer smaller buffers than any scene needs.
const SHRINK_LIMITS_ONCE: &str = "{
    const limits = GPUSupportedLimits.prototype;
    const real = Object.getOwnPropertyDescriptor(limits, 'maxStorageBufferBindingSize');
    Object.defineProperty(limits, 'maxStorageBufferBindingSize', { get: () => 64 });
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = function (options) {
        GPUAdapter.prototype.requestDevice = requestDevice;
        Object.defineProperty(limits, 'maxStorageBufferBindingSize', real);
        return requestDevice.call(this, options);
    };
}";

fn choose(chromium: &mut Chromium, name: &str, text: &str) -> Outcome {
    chromium.run(&Job::ChooseFile(name.into(), text.into())).unwrap()
}

#[track_caller]
fn assert_says(page: &Outcome, words: &str) {
    assert!(page.text.contains(words), "the page says: {}", page.text);
}

#[track_caller]
fn assert_shows_a_scene(page: &Outcome) {
    let colors: HashSet<_> = page.picture.color.iter().collect();
    assert!(colors.len() * 10 > page.picture.color.len(), "there are {} colours", colors.len());
}

#[track_caller]
fn assert_shows_the_triangle(page: &Outcome) {
    let pixels = &page.picture.color;
    let red = pixels.iter().filter(|[r, g, b, _]| *r > 200 && *g.max(b) < 100).count();
    assert!(red * 50 > pixels.len() && red * 2 < pixels.len(), "{red} pixels are red");
}

#[test]
fn with_webgpu_the_page_draws_on_it_and_outlives_a_broken_file_a_lost_device_and_a_limit() {
    let mut chromium = Chromium::start(WebGpu::Software);
    let showcase = chromium.run(&Job::OpenPage).unwrap();
    assert_says(&showcase, "demo:plaza, drawn by wgpu on WebGPU");
    assert_shows_a_scene(&showcase);

    let broken = choose(&mut chromium, "<b>cut.gltf", &RED_TRIANGLE[..100]);
    assert_says(&broken, "Cannot draw <b>cut.gltf: ");
    assert!(broken.picture.color.is_empty(), "the canvas shows");

    chromium.run(&Job::RunInPage(LOSE_DEVICE_ONCE.into())).unwrap();
    let lost = choose(&mut chromium, "red.gltf", RED_TRIANGLE);
    assert_says(&lost, "drawn by the software reference. WebGPU failed: the device was lost");
    assert_shows_the_triangle(&lost);

    chromium.run(&Job::RunInPage(SHRINK_LIMITS_ONCE.into())).unwrap();
    let limited = choose(&mut chromium, "red.gltf", RED_TRIANGLE);
    assert_says(&limited, "drawn by the software reference. WebGPU failed: ");
    assert_says(&limited, "the limit is 64");
    assert_shows_the_triangle(&limited);

    let recovered = choose(&mut chromium, "red.gltf", RED_TRIANGLE);
    assert_says(&recovered, "red.gltf, drawn by wgpu on WebGPU");
    assert_shows_the_triangle(&recovered);
}

#[test]
fn without_webgpu_the_page_says_so_and_draws_with_the_reference() {
    let page = Chromium::start(WebGpu::Missing).run(&Job::OpenPage).unwrap();
    assert_says(&page, "drawn by the software reference. This browser has no WebGPU.");
    assert_shows_a_scene(&page);
}
