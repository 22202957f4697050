// Finds the widest blur that may reach a tile, so that its pixels know how far to look (McGuire et
// al., "A Reconstruction Filter for Plausible Motion Blur", 2012).
//
// A blur is one word, with its reach above its direction. So the greatest is the widest, whichever
// thread comes first. Every thread of a workgroup calls one of the last two functions, once.

import package::records::{BLUR_TILE_SIDE, GROUP_SIDE};

var blur_tiles: texture_2d<u32>;
var noted_blur_tiles: texture_storage_2d<r32uint, write>;
var<workgroup> widest_blur: atomic<u32>;

// Leaves room in 16 bits for 4,096 pixels.
const REACH_STEPS_A_PIXEL = 16.0;

fn packed_blur(reach: vec2f) -> u32 {
    let size = length(reach);
    return (u32(size * REACH_STEPS_A_PIXEL) << 16u) | pack4x8snorm(vec4f(reach / max(size, 1e-6), 0.0, 0.0));
}

fn unpacked_blur(blur: u32) -> vec2f {
    return unpack4x8snorm(blur).xy * f32(blur >> 16u) / REACH_STEPS_A_PIXEL;
}

fn widest_in_group(blur: u32, thread: u32) -> u32 {
    if thread == 0u {
        atomicStore(&widest_blur, 0u);
    }
    workgroupBarrier();
    atomicMax(&widest_blur, blur);
    workgroupBarrier();
    return atomicLoad(&widest_blur);
}

// Stores the widest of the threads' blurs as their tile's.
fn note_blur(tile: vec2u, thread: u32, blur: u32) {
    let widest = widest_in_group(blur, thread);
    if thread == 0u {
        textureStore(noted_blur_tiles, tile, vec4u(widest));
    }
}

fn widest_blur_over(tile: vec2u, thread: u32, max_reach: f32) -> vec2f {
    let around = u32(ceil(max_reach / f32(BLUR_TILE_SIDE)));
    let side = 2u * around + 1u;
    let last = vec2i(textureDimensions(blur_tiles)) - 1;
    var widest = 0u;
    for (var index = thread; index < side * side; index += GROUP_SIDE * GROUP_SIDE) {
        let step = vec2i(vec2u(index % side, index / side)) - i32(around);
        let blur = textureLoad(blur_tiles, clamp(vec2i(tile) + step, vec2i(), last), 0).x;
        let gap = vec2f(max(abs(step) - 1, vec2i())) * f32(BLUR_TILE_SIDE);
        if length(unpacked_blur(blur)) > length(gap) {
            widest = max(widest, blur);
        }
    }
    return unpacked_blur(widest_in_group(widest, thread));
}
