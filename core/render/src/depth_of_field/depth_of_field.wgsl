// Depth of field in three passes: halve the frame, gather discs at half size, and blend them with the
// sharp frame (after Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014).
//
// Each pixel gathers twice. Its *own* circle takes in what lies behind or beside it, but nothing
// sharper, so a blurred background stays off a sharp subject and a blurred outline turns see-through.
// The *spill* is what the wider circles of nearer surfaces lay over it.
//
// A radius is in drawn pixels, and above zero in front of the focus.

import package::blur_tiles::{note_blur, packed_blur, widest_blur_over};
import package::post::{as_halves, depth_and_motion, pixel_dither, post, radiance, texel_at};
import package::records::{Defocus, GROUP_SIDE};
import package::spiral::{Spiral, next_on_spiral, spiral_over};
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

fn half_size() -> vec2u {
    return (post.drawn_size + 1u) / 2u;
}

fn radius_of(pixel: vec2u) -> f32 {
    let radius = defocus.radius_at_zero + defocus.radius_per_depth * textureLoad(depth_and_motion, pixel, 0).z;
    return clamp(radius, -defocus.max_radius, defocus.max_radius);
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

struct Tap {
    color: vec4f,
    radius: f32,
    distance: f32,
}

// About two taps to a texel, until there are too many.
fn disc_around(texel: vec2u, reach: f32) -> Spiral {
    return spiral_over(reach, min(ceil(0.5 * PI * reach * reach), f32(defocus.max_taps)), pixel_dither(texel));
}

fn next_tap(middle: vec2u, disc: ptr<function, Spiral>) -> Tap {
    let step = next_on_spiral(disc);
    let texel = texel_at(vec2f(middle) + 0.5 + 0.5 * step, half_size());
    return Tap(textureLoad(halved_colors, texel, 0), halved_radius_of(texel), length(step));
}

fn gather_own(texel: vec2u, own_radius: f32) -> vec4f {
    // Next to nothing, unless no tap counts.
    var weight = 1e-6;
    var sum = weight * textureLoad(halved_colors, texel, 0);
    var disc = disc_around(texel, beyond_halving(own_radius));
    while disc.along < disc.taps {
        let tap = next_tap(texel, &disc);
        // What is behind shows through this pixel's own circle, and what is in front by its own.
        let reach = beyond_halving(max(own_radius, tap.radius));
        let reaches = saturate(reach - tap.distance + 1.0) * (1.0 - spilling(tap.radius, own_radius));
        let tap_weight = reaches / max(reach * reach, 1.0);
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
        let tap = next_tap(texel, &disc);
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

struct Corner {
    texel: vec2u,
    weight: f32,
}

// One of the four halved texels round `place`, with its bilinear weight.
fn corner_of(place: vec2f, index: u32) -> Corner {
    let centre = floor(place - 0.5) + vec2f(vec2u(index % 2u, index / 2u)) + 0.5;
    let nearness = 1.0 - abs(centre - place);
    return Corner(texel_at(centre, half_size()), nearness.x * nearness.y);
}

// From the texels of the pixel's own surface.
fn own_blur_at(place: vec2f, own_radius: f32) -> vec4f {
    var sum = vec4f();
    var weight = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let corner = corner_of(place, index);
        let tap_weight = corner.weight * likeness(own_radius, halved_radius_of(corner.texel));
        sum += tap_weight * textureLoad(own_blur, corner.texel, 0);
        weight += tap_weight;
    }
    return sum / weight;
}

// A texel that stands for a nearer surface has no spill of that surface, but its own blur shows the
// same. One that stands for a farther surface has the spill of the pixel's own, which must not count twice.
fn spilt_over(color: vec4f, place: vec2f, own_radius: f32) -> vec4f {
    var sum = vec4f();
    for (var index = 0u; index < 4u; index++) {
        let corner = corner_of(place, index);
        let radius = halved_radius_of(corner.texel);
        let under = mix(color, textureLoad(own_blur, corner.texel, 0), spilling(radius, own_radius));
        let uncovered = 1.0 - textureLoad(spill_shares, corner.texel, 0).x;
        let spilt = under * uncovered + textureLoad(near_spill, corner.texel, 0);
        sum += corner.weight * mix(spilt, color, spilling(own_radius, radius));
    }
    return sum;
}

// A texel has the widest circle of its four pixels, and sooner one that spills. Behind the focus it leaves
// out those that are sharper. In front it has them all, or an outline would grow to whole texels.
@if(FIRST_STEP)
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = min(2u * id.xy, post.drawn_size - 1u);
    let last = min(first + 1u, post.drawn_size - 1u);
    var pixels = array(first, vec2u(last.x, first.y), vec2u(first.x, last.y), last);
    var widest = 0.0;
    for (var index = 0; index < 4; index++) {
        let radius = radius_of(pixels[index]);
        let is_near = spilling(max(radius, widest), 0.0) > 0.0;
        widest = select(widest, radius, select(abs(radius) > abs(widest), radius > widest, is_near));
    }
    var sum = vec4f();
    var weight = 0.0;
    for (var index = 0; index < 4; index++) {
        let pixel_weight = select(likeness(widest, radius_of(pixels[index])), 1.0, widest > 0.0);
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
    let widest = widest_blur_over(id.xy / GROUP_SIDE, thread, defocus.max_radius).x;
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
    textureStore(filtered, id.xy, as_halves(spilt_over(color, place, radius)));
}
