// Motion blur in two passes: note each tile's longest streak, and gather (after McGuire et al., "A
// Reconstruction Filter for Plausible Motion Blur", 2012).
//
// Each pixel gathers twice. Along its *own* streak it averages what is not in front of it, so a moving
// outline turns see-through and a still foreground stays sharp. Along the longest streak nearby it
// finds what *passes over* it, each for the share of the time that it is there.

import package::blur_tiles::{note_blur, packed_blur, widest_blur_over};
import package::post::{as_halves, depth_and_motion, drawn_place, pixel_dither, post, radiance, texel_at};
import package::records::{BLUR_TILE_SIDE, GROUP_SIDE, Shutter};

var<uniform> shutter: Shutter;
var filtered: texture_storage_2d<rgba16float, write>;

// A streak that reaches no farther stays within its pixel, and two that differ no more move together.
const MIN_REACH_PX = 0.5;
// A surface is in front if it is nearer by more than a few steps of a half float.
const NEARER = 1.002;

struct BlurVector {
    // In the picture's pixels, each way from the middle.
    reach: vec2f,
    depth: f32,
}

fn blur_vector_at(place: vec2f) -> BlurVector {
    let measured = textureLoad(depth_and_motion, texel_at(drawn_place(place), post.drawn_size), 0);
    let max_per_pixel = shutter.max_reach * inverseSqrt(max(dot(measured.xy, measured.xy), 1e-20));
    return BlurVector(measured.xy * min(shutter.reach_per_pixel, max_per_pixel), measured.z);
}

// From 0 to 1: whether `other` is in front of `own`, and moves another way.
fn passes_over(other: BlurVector, own: BlurVector) -> f32 {
    return select(0.0, saturate(distance(other.reach, own.reach) - MIN_REACH_PX), other.depth > own.depth * NEARER);
}

// One for each pixel, until there are too many.
fn taps_along(reach: vec2f) -> f32 {
    return min(ceil(2.0 * length(reach)), f32(shutter.max_taps));
}

fn color_at(place: vec2f) -> vec4f {
    return textureLoad(radiance, texel_at(place, post.size), 0);
}

fn along_own_streak(place: vec2f, own: BlurVector, dither: f32) -> vec4f {
    // Next to nothing, unless no tap counts.
    var weight = 1e-6;
    var sum = weight * color_at(place);
    let taps = taps_along(own.reach);
    for (var tap = dither; tap < taps; tap += 1.0) {
        let there = place + own.reach * (2.0 * tap / taps - 1.0);
        let tap_weight = 1.0 - passes_over(blur_vector_at(there), own);
        sum += tap_weight * color_at(there);
        weight += tap_weight;
    }
    return sum / weight;
}

// `color`, with what passes over it along the streak that reaches `longest`.
fn passed_over(color: vec4f, place: vec2f, own: BlurVector, longest: vec2f, dither: f32) -> vec4f {
    var sum = vec4f();
    var share = 0.0;
    let taps = taps_along(longest);
    let span = length(longest);
    for (var tap = dither; tap < taps; tap += 1.0) {
        let along = 2.0 * tap / taps - 1.0;
        let there = place + longest * along;
        let other = blur_vector_at(there);
        let reach = abs(dot(other.reach, longest)) / span;
        let arrives = saturate(2.0 * (reach - abs(along) * span) + 1.0) * passes_over(other, own);
        // The length that the tap stands for, over the length that it is spread on.
        let tap_share = arrives * span / (taps * max(reach, MIN_REACH_PX));
        sum += tap_share * color_at(there);
        share += tap_share;
    }
    return color * saturate(1.0 - share) + sum / max(share, 1.0);
}

@if(FIRST_STEP)
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    var longest = 0u;
    for (var index = 0u; index < 4u; index++) {
        let pixel = 2u * id.xy + vec2u(index % 2u, index / 2u);
        longest = max(longest, packed_blur(blur_vector_at(vec2f(pixel) + 0.5).reach));
    }
    note_blur(id.xy / GROUP_SIDE, thread, longest);
}

@else
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let longest = widest_blur_over(id.xy / BLUR_TILE_SIDE, thread, shutter.max_reach);
    if any(id.xy >= post.size) {
        return;
    }
    let place = vec2f(id.xy) + 0.5;
    var color = color_at(place);
    if length(longest) > MIN_REACH_PX {
        let own = blur_vector_at(place);
        let dither = pixel_dither(id.xy);
        if length(own.reach) > MIN_REACH_PX {
            color = along_own_streak(place, own, dither.x);
        }
        if distance(longest, own.reach) > 2.0 * MIN_REACH_PX {
            color = passed_over(color, place, own, longest, dither.y);
        }
    }
    textureStore(filtered, id.xy, as_halves(color));
}
