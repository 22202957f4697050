// One level of the backdrop, from the level before. The first also copies the picture itself.

import package::records::{GROUP_SIDE, Halving};
import package::transmission::{backdrop_corner, backdrop_size};
import package::vectors::for_storing;

var<uniform> halving: Halving;
var larger: texture_2d<f32>;
var smaller: texture_storage_2d<rgba16float, write>;
var sharp: texture_storage_2d<rgba16float, write>;
var column: texture_storage_2d<rgba16float, write>;

// The picture has the environment where its alpha is zero, and the backdrop leaves that out.
fn larger_texel(at: vec2i) -> vec4f {
    let texel = textureLoad(larger, clamp(at, vec2i(), vec2i(backdrop_size(halving.level - 1u)) - 1), 0);
    return select(texel, texel * texel.a, halving.level == 1u);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= backdrop_size(halving.level)) {
        return;
    }
    // The kernel [1, 3, 3, 1] / 8 each way, which repeated comes close to a Gaussian.
    var sum = vec4f();
    for (var tap = 0; tap < 16; tap++) {
        let offset = vec2i(tap % 4, tap / 4) - 1;
        let at = 2 * vec2i(thread.xy) + offset;
        let texel = larger_texel(at);
        let is_inner = vec2u(offset) < vec2u(2u);
        let weights = select(vec2f(0.125), vec2f(0.375), is_inner);
        sum += texel * weights.x * weights.y;
        if halving.level == 1u && all(is_inner) && all(vec2u(at) < backdrop_size(0u)) {
            textureStore(sharp, at, texel);
        }
    }
    let out = for_storing(sum.rgb, sum.a);
    textureStore(smaller, thread.xy, out);
    textureStore(column, backdrop_corner(halving.level, textureDimensions(column).y) + thread.xy, out);
}
