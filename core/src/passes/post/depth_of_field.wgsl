// Depth of field in three passes: halve the frame, gather discs at half size, and blend them with the
// sharp frame (after Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014).
//
// Each pixel gathers twice. Its *own* circle takes in what lies behind or beside it, but nothing
// sharper, so a blurred background stays off a sharp subject and a blurred outline turns see-through.
// The *spill* is what the wider circles of nearer surfaces lay over it.
//
// A radius is in drawn pixels, and above zero in front of the focus.

import package::blur_tiles::{note_blur, packed_blur, widest_blur_over};
import package::post::{as_halves, bilinear_at, depth_and_motion, pixel_dither, post, radiance, texel_at};
import package::records::{Defocus, GROUP_SIDE};
import package::vectors::PI;

var<uniform> defocus: Defocus;
var halved_colors: texture_2d<f32>;
var halved_colors_out: texture_storage_2d<rgba16float, write>;
var halved_radii: texture_2d<u32>;
var halved_radii_out: texture_storage_2d<r32uint, write>;
var own_blur: texture_2d<f32>;
var own_blur_out: texture_storage_2d<rgba16float, write>;
// Premultiplied by its share of the pixel.
var near_spill: texture_2d<f32>;
var near_spill_out: texture_storage_2d<rgba16float, write>;
var spill_shares: texture_2d<f32>;
var spill_shares_out: texture_storage_2d<rgba16float, write>;
var filtered: texture_storage_2d<rgba16float, write>;

// Halving, tapping whole texels and doubling again blur as much as a circle of this radius.
const HALVING_RADIUS = 2.25;
// 3x3 pixels can blur as much as this one.
const SMALL_RADIUS = 1.6;
// And this one moves less than 2% of a pixel's light to each side.
const SHARP_RADIUS = 0.4;
// Turning by it from tap to tap covers a disc evenly (Vogel, 1979).
const GOLDEN_TURN = mat2x2f(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

fn half_size() -> vec2u {
    return (post.drawn_size + 1u) / 2u;
}

fn radius_of(pixel: vec2u) -> f32 {
    let radius = defocus.radius_at_zero + defocus.radius_per_depth * textureLoad(depth_and_motion, pixel, 0).z;
    return clamp(radius, -defocus.most_radius, defocus.most_radius);
}

fn halved_radius_of(texel: vec2u) -> f32 {
    return bitcast<f32>(textureLoad(halved_radii, texel, 0).x);
}

// Near 1 for radii of one surface, and near 0 across an outline.
fn likeness(a: f32, b: f32) -> f32 {
    let apart = (a - b) / (1.0 + 0.25 * abs(a));
    let fourth = apart * apart * apart * apart;
    return 1.0 / (1.0 + fourth * fourth);
}

// What is left to gather of a circle.
fn beyond_halving(radius: f32) -> f32 {
    return sqrt(max(radius * radius - HALVING_RADIUS * HALVING_RADIUS, 0.0));
}

// How far a tap belongs to the spill over a pixel: its circle must be nearer, and clearly wider.
fn spilling(tap_radius: f32, own_radius: f32) -> f32 {
    return saturate(tap_radius - 1.25 * max(own_radius, 0.0) - 1.0);
}

// Taps in a spiral, about two to a texel until there are too many.
struct Disc {
    centre: vec2f,
    reach: f32,
    taps: f32,
    // The next tap's index, plus a dither, and its direction.
    along: f32,
    direction: vec2f,
}

struct Tap {
    color: vec4f,
    radius: f32,
    distance: f32,
}

fn disc_around(texel: vec2u, reach: f32) -> Disc {
    let dither = pixel_dither(texel);
    let taps = min(ceil(0.5 * PI * reach * reach), f32(defocus.most_taps));
    let angle = 2.0 * PI * dither.y;
    return Disc(vec2f(texel) + 0.5, reach, taps, dither.x, vec2f(cos(angle), sin(angle)));
}

fn next_tap(disc: ptr<function, Disc>) -> Tap {
    let apart = (*disc).reach * sqrt((*disc).along / (*disc).taps);
    let texel = texel_at((*disc).centre + 0.5 * apart * (*disc).direction, half_size());
    (*disc).along += 1.0;
    (*disc).direction = GOLDEN_TURN * (*disc).direction;
    return Tap(textureLoad(halved_colors, texel, 0), halved_radius_of(texel), apart);
}

fn gather_own(texel: vec2u, own_radius: f32) -> vec4f {
    // Next to nothing, unless no tap counts.
    var weight = 1e-6;
    var sum = weight * textureLoad(halved_colors, texel, 0);
    var disc = disc_around(texel, beyond_halving(abs(own_radius)));
    while disc.along < disc.taps {
        let tap = next_tap(&disc);
        // What is behind shows through this pixel's own circle, and what is in front by its own.
        let radius = abs(select(own_radius, tap.radius, tap.radius > own_radius));
        let reaches = saturate(radius - tap.distance + 1.0) * (1.0 - spilling(tap.radius, own_radius));
        let tap_weight = reaches / max(radius * radius, 1.0);
        sum += tap_weight * tap.color;
        weight += tap_weight;
    }
    return sum / weight;
}

fn gather_spill(texel: vec2u, own_radius: f32, widest: f32) {
    var sum = vec4f();
    var share = 0.0;
    var disc = disc_around(texel, select(0.0, widest + 0.5, spilling(widest, own_radius) > 0.0));
    while disc.along < disc.taps {
        let tap = next_tap(&disc);
        let reaches = saturate(tap.radius - tap.distance + 0.5) * spilling(tap.radius, own_radius);
        // The part of the disc that the tap stands for, over the circle that it is spread on.
        let tap_share = reaches * disc.reach * disc.reach / (disc.taps * max(tap.radius * tap.radius, 1.0));
        sum += tap_share * tap.color;
        share += tap_share;
    }
    textureStore(near_spill_out, texel, as_halves(sum / max(share, 1.0)));
    textureStore(spill_shares_out, texel, as_halves(vec4f(min(share, 1.0))));
}

// A circle too small for the halved frame. Its variance along each axis is a quarter of its radius squared.
fn small_blur(pixel: vec2u, own_radius: f32) -> vec4f {
    var sum = vec4f();
    for (var index = 0; index < 9; index++) {
        let step = vec2i(index % 3, index / 3) - 1;
        let texel = texel_at(vec2f(vec2i(pixel) + step), post.drawn_size);
        let radius = min(min(abs(radius_of(texel)), abs(own_radius)), SMALL_RADIUS);
        let aside = radius * radius / 8.0;
        let weights = select(vec2f(aside), vec2f(1.0 - 2.0 * aside), step == vec2i());
        sum += weights.x * weights.y * (textureLoad(radiance, texel, 0) - textureLoad(radiance, pixel, 0));
    }
    return sum + textureLoad(radiance, pixel, 0);
}

// Bilinear, among the texels of the pixel's own surface.
fn own_blur_at(place: vec2f, own_radius: f32) -> vec4f {
    var sum = vec4f();
    var weight = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let centre = floor(place - 0.5) + vec2f(vec2u(index % 2u, index / 2u)) + 0.5;
        let texel = texel_at(centre, half_size());
        let nearness = 1.0 - abs(centre - place);
        let tap_weight = nearness.x * nearness.y * likeness(own_radius, halved_radius_of(texel));
        sum += tap_weight * textureLoad(own_blur, texel, 0);
        weight += tap_weight;
    }
    return sum / weight;
}

// A texel stands for the most blurred of its four pixels, and for those that are like it.
@if(FIRST_STEP)
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = min(2u * id.xy, post.drawn_size - 1u);
    let last = min(first + 1u, post.drawn_size - 1u);
    var pixels = array(first, vec2u(last.x, first.y), vec2u(first.x, last.y), last);
    var widest = 0.0;
    for (var index = 0; index < 4; index++) {
        let radius = radius_of(pixels[index]);
        widest = select(widest, radius, abs(radius) > abs(widest));
    }
    var sum = vec4f();
    var weight = 0.0;
    for (var index = 0; index < 4; index++) {
        let pixel_weight = likeness(widest, radius_of(pixels[index]));
        sum += pixel_weight * textureLoad(radiance, pixels[index], 0);
        weight += pixel_weight;
    }
    if all(id.xy < half_size()) {
        textureStore(halved_colors_out, id.xy, as_halves(sum / weight));
        textureStore(halved_radii_out, id.xy, vec4u(bitcast<u32>(widest)));
    }
    note_blur(id.xy / GROUP_SIDE, thread, packed_blur(vec2f(max(widest, 0.0), 0.0)));
}

@if(!FIRST_STEP && !LAST_STEP)
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let widest = widest_blur_over(id.xy / GROUP_SIDE, thread, defocus.most_radius).x;
    if all(id.xy < half_size()) {
        let own_radius = halved_radius_of(id.xy);
        textureStore(own_blur_out, id.xy, as_halves(gather_own(id.xy, own_radius)));
        gather_spill(id.xy, own_radius, widest);
    }
}

@if(LAST_STEP)
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= post.drawn_size) {
        return;
    }
    let place = (vec2f(id.xy) + 0.5) / 2.0;
    let radius = radius_of(id.xy);
    let halved_share = saturate((abs(radius) - SMALL_RADIUS) / (HALVING_RADIUS - SMALL_RADIUS));
    var color = textureLoad(radiance, id.xy, 0);
    if abs(radius) > SHARP_RADIUS && halved_share < 1.0 {
        color = small_blur(id.xy, radius);
    }
    if halved_share > 0.0 {
        color = mix(color, own_blur_at(place, radius), halved_share);
    }
    let uncovered = 1.0 - bilinear_at(spill_shares, place, half_size()).x;
    textureStore(filtered, id.xy, as_halves(color * uncovered + bilinear_at(near_spill, place, half_size())));
}
