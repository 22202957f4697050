//! Uploads to images, and samplers.

use claykiln_plan::{
    Bound, Format, ImageDescription, ImageRegion, ImageShape, ImageUse, SamplerDescription,
    UploadTarget, backend::Backend,
};
use claykiln_scene::{
    glam::UVec2,
    scene::{Filter, Wrap},
};

use super::{Script, read, words, write};

/// A later upload changes its rectangle, and keeps the rest.
pub async fn uploads_reach_their_level_layer_and_rectangle(backend: impl Backend) {
    let mut script = Script::new(backend);
    let fetch = script.pipeline(
        "@group(0) @binding(0) var pages: texture_2d_array<f32>;
        @group(0) @binding(1) var<storage, read_write> found: array<u32>;
        @compute @workgroup_size(3, 2, 2)
        fn main(@builtin(local_invocation_id) at: vec3u, @builtin(local_invocation_index) i: u32) {
            found[i] = pack4x8unorm(textureLoad(pages, at.xy, at.z, 1));
        }",
        None,
    );
    let pages = script.described(ImageDescription {
        name: "pages",
        format: Format::Rgba8Unorm,
        size: UVec2::new(6, 4),
        levels: 2,
        shape: ImageShape::Array(2),
        usage: ImageUse::Texture,
    });
    let region = |level, layer, origin: [u32; 2], size: [u32; 2]| {
        UploadTarget::Image(
            pages,
            ImageRegion { level, layer, origin: origin.into(), size: size.into() },
        )
    };
    let found = script.buffer(&[0; 12]);
    script.upload(region(1, 0, [0, 0], [3, 2]), &[1u32, 2, 3, 4, 5, 6]);
    script.upload(region(1, 1, [0, 0], [3, 2]), &[7u32; 6]);
    script.upload(region(0, 0, [0, 0], [6, 4]), &[99u32; 24]);
    script.dispatch(fetch, &[read(pages), write(found)]);
    script.submit();
    script.upload(region(1, 1, [1, 0], [1, 2]), &[8u32, 9]);
    script.dispatch(fetch, &[read(pages), write(found)]);
    script.read_back(found, 12);
    assert_eq!(words(&script.run().await, 0), [1, 2, 3, 4, 5, 6, 7, 8, 7, 7, 9, 7]);
}

/// Samples a row of four texels between two of them, and past its end.
pub async fn samplers_wrap_and_filter_as_described(backend: impl Backend) {
    let mut script = Script::new(backend);
    let sample = script.pipeline(
        "@group(0) @binding(0) var<uniform> at: vec4f;
        @group(0) @binding(1) var row: texture_2d<f32>;
        @group(0) @binding(2) var how: sampler;
        @group(0) @binding(3) var<storage, read_write> found: u32;
        @compute @workgroup_size(1) fn main() {
            found = pack4x8unorm(textureSampleLevel(row, how, at.xy, 0.0));
        }",
        None,
    );
    let (row, found) = (script.texture(&[0, 40, 80, 120]), script.buffer(&[0]));
    for (filter, wrap, u, expected) in [
        (Filter::Nearest, Wrap::Repeat, 1.3, 40),
        (Filter::Nearest, Wrap::Mirror, 1.3, 80),
        (Filter::Nearest, Wrap::Clamp, 1.3, 120),
        (Filter::Linear, Wrap::Clamp, 0.5, 60),
    ] {
        let at = script.constants([u, 0.5f32, 0.0, 0.0]);
        let how = Bound::Sampler(SamplerDescription::new(filter, [wrap, Wrap::Clamp]));
        script.dispatch(sample, &[at, read(row), how, write(found)]);
        script.read_back(found, 1);
        assert_eq!(words(&script.run().await, 0), [expected], "{filter:?} {wrap:?}");
    }
}
