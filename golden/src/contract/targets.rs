//! What fragments do to their targets, and what later passes then read.

use claykiln_plan::{
    Bound, ColorTargets, DepthState, Draw, DrawCount, Format, ImageUse, Load, PipelineId,
    RasterState, SamplerDescription, backend::Backend,
};
use claykiln_scene::glam::UVec2;

use super::{
    Script, read,
    render::{EVERYWHERE, PAINT_WGSL, PLAIN, dot, target, texels, triangle},
    words, write,
};

/// Covers the viewport.
const COVER_WGSL: &str = "
    @vertex fn place(@builtin(vertex_index) i: u32) -> @invariant @builtin(position) vec4f {
        return vec4f(f32(4 * (i & 1)) - 1, f32(2 * (i & 2)) - 1, 0, 1);
    }";

/// A pipeline that runs `fragment` all over its viewport.
fn covering(script: &mut Script<impl Backend>, fragment: &str, state: RasterState) -> PipelineId {
    script.pipeline(&[COVER_WGSL, fragment].concat(), Some(state))
}

/// Draws over the first `width` texels of the top row.
fn row(
    script: &mut Script<impl Backend>,
    pipeline: PipelineId,
    bound: &[Bound],
    width: u32,
) -> Draw {
    let (bindings, size) = (script.bindings(bound), UVec2::new(width, 1));
    let count = DrawCount::Direct { vertices: 3, instances: 1 };
    Draw { pipeline, bindings, origin: UVec2::ZERO, size, count }
}

/// Colour and alpha are both premultiplied, and a later pass samples the result.
pub async fn blending_lays_colour_over_what_a_compute_pass_stored(backend: impl Backend) {
    let mut script = Script::new(backend);
    let store = script.pipeline(
        "@group(0) @binding(0) var image: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) x: u32) {
            textureStore(image, vec2u(x, 0), vec4f(4, 8, 0, 0.5));
        }",
        None,
    );
    let [over, instead] = [true, false].map(|blend| {
        let state =
            RasterState { colors: ColorTargets::new(&[Format::Rgba16Float]), blend, ..PLAIN };
        covering(
            &mut script,
            "@fragment fn fill() -> @location(0) vec4f { return vec4f(1, 0, 2, 0.25); }",
            state,
        )
    });
    let fetch = script.pipeline(
        "@group(0) @binding(0) var image: texture_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> found: array<vec4f>;
        @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) x: u32) {
            found[x] = textureLoad(image, vec2u(x, 0), 0);
        }",
        None,
    );
    let image = script.image(Format::Rgba16Float, [3, 1], ImageUse::StorageAndTarget);
    let found = script.buffer(&[0; 12]);
    let expected = [[1.0, 0.0, 2.0, 0.25], [4.0, 6.0, 2.0, 0.625], [4.0, 8.0, 0.0, 0.5]];
    for _ in 0..2 {
        script.dispatch(store, &[write(image)]);
        let draws = [row(&mut script, over, &[], 2), row(&mut script, instead, &[], 1)];
        script.render(target(image, Load::Keep), None, &draws);
        script.dispatch(fetch, &[read(image), write(found)]);
        script.read_back(found, 12);
        assert_eq!(
            words(&script.run().await, 0),
            expected.map(|texel| texel.map(f32::to_bits)).concat()
        );
    }
}

/// The reading shader also declares slots that it does not use.
pub async fn fragments_discard_and_write_depth_that_later_ones_read(backend: impl Backend) {
    let mut script = Script::new(backend);
    let carve = covering(
        &mut script,
        "@fragment fn fill(@invariant @builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
            if u32(at.x) == 1 { discard; }
            return at.x / 4;
        }",
        RasterState { colors: ColorTargets::NONE, depth: Some(DepthState::TestAndWrite), ..PLAIN },
    );
    let show = covering(
        &mut script,
        "@group(0) @binding(0) var<storage> idle_ring: array<u32>;
        @group(0) @binding(1) var depth: texture_depth_2d;
        @group(0) @binding(2) var idle_image: texture_2d<f32>;
        @group(0) @binding(3) var idle_sampler: sampler;
        @fragment fn fill(@builtin(position) at: vec4f) -> @location(0) u32 {
            return u32(8 * textureLoad(depth, vec2u(at.xy), 0));
        }",
        PLAIN,
    );
    let depth = script.image(Format::Depth32Float, [3, 1], ImageUse::Target);
    let color = script.image(Format::R32Uint, [3, 1], ImageUse::Target);
    let (image, sampler) = (script.texture(&[0]), Bound::Sampler(SamplerDescription::UNFILTERED));
    let draw = row(&mut script, carve, &[], 3);
    script.render(None, target(depth, Load::Clear), &[draw]);
    let draw = row(&mut script, show, &[Bound::Ring, read(depth), read(image), sampler], 3);
    script.render(target(color, Load::Clear), None, &[draw]);
    assert_eq!(texels(&mut script, color).await, [1, 0, 5]);
}

/// Or keeps them, if it is told to.
pub async fn a_pass_with_no_draws_clears_its_targets(backend: impl Backend) {
    let mut script = Script::new(backend);
    let paint = script.pipeline(PAINT_WGSL, Some(PLAIN));
    let image = script.image(Format::R32Uint, [1, 1], ImageUse::Target);
    let corners = triangle(&mut script, EVERYWHERE, 0.5);
    let draw = dot(&mut script, paint, corners, 0, 7);
    script.render(target(image, Load::Clear), None, &[draw]);
    for (load, expected) in [(Load::Keep, 7), (Load::Clear, 0)] {
        script.render(target(image, load), None, &[]);
        assert_eq!(texels(&mut script, image).await, [expected]);
    }
}
