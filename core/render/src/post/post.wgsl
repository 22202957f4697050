// What the effects after shading share. A place counts pixels from an image's top left corner.

import package::records::PostFrame;

var<uniform> post: PostFrame;
// As the last effect has left it. It is premultiplied by the share of the pixel that surfaces cover,
// so any mean of its texels is right at an outline too.
var radiance: texture_2d<f32>;
// For each drawn pixel: how far it has moved in the picture, its depth, and the depth that it had.
var depth_and_motion: texture_2d<f32>;
var blending_sampler: sampler;

// In the place of an earlier depth.
const UNKNOWN_DEPTH = -1.0;

fn drawn_place(place: vec2f) -> vec2f {
    return place * post.ratio + post.shift;
}

// The nearest texel to `place` in an image of this size.
fn texel_at(place: vec2f, size: vec2u) -> vec2u {
    return vec2u(clamp(place, vec2f(), vec2f(size - 1u)));
}

fn bilinear_at(image: texture_2d<f32>, place: vec2f, size: vec2u) -> vec4f {
    return textureSampleLevel(image, blending_sampler, place / vec2f(size), 0.0);
}

// Catmull-Rom from five bilinear taps (Jimenez, "Filmic SMAA", 2016).
fn bicubic_at(image: texture_2d<f32>, place: vec2f, size: vec2u) -> vec4f {
    let first = floor(place - 0.5) + 0.5;
    let t = place - first;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = first + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let centre = bilinear_at(image, middle, size);
    let weights = vec4f(before * inner.yx, after * inner.yx);
    let sum = centre * inner.x * inner.y
        + bilinear_at(image, vec2f(first.x - 1.0, middle.y), size) * weights.x
        + bilinear_at(image, vec2f(middle.x, first.y - 1.0), size) * weights.y
        + bilinear_at(image, vec2f(first.x + 2.0, middle.y), size) * weights.z
        + bilinear_at(image, vec2f(middle.x, first.y + 2.0), size) * weights.w;
    // The negative lobes would draw a black ring round a highlight.
    return max(sum / (inner.x * inner.y + dot(weights, vec4f(1.0))), 0.5 * centre);
}

// Two numbers from 0 to 1 that differ most between neighbours and between phases (Roberts's R2
// sequence). Integers make them the same on every device.
fn pixel_dither(pixel: vec2u) -> vec2f {
    let bits = pixel * 0xc13fa9a9u + pixel.yx * 0x91e10da5u + post.phase * vec2u(0x9e3779b9u, 0x6a09e667u);
    return vec2f(bits >> vec2u(8u)) / f32(1u << 24u);
}

// Rounds to the nearest half floats. A device may round down as it stores, and history would fade.
fn as_halves(value: vec4f) -> vec4f {
    const LARGEST_HALF = 65504.0;
    let held = clamp(value, vec4f(-LARGEST_HALF), vec4f(LARGEST_HALF));
    return bitcast<vec4f>((bitcast<vec4u>(held) + 0x1000u) & vec4u(~0x1fffu));
}
