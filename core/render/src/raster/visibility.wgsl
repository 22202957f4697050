// Reads the visibility buffer: the nearest triangle in each pixel.

import package::scene::{frame, projected, stage};

struct Visible {
    // Zero for the background.
    depth: f32,
    instance: u32,
    triangle: u32,
}

// One 64-bit number a pixel, with the depth above the triangle's id. So the greatest is the nearest,
// and of two as near the later, whichever thread comes first. A depth of at most 1 needs 30 bits;
// an id of more than 34 takes its last ones.
@if(COMPUTE_RASTER) var<storage> visibility: array<vec2u>;

@if(COMPUTE_RASTER)
fn visible_at(pixel: vec2u) -> Visible {
    let words = visibility[pixel.y * frame.views[stage.view].size.x + pixel.x];
    let id = (u64(words.y & frame.high_id_mask) << 32u) | u64(words.x);
    let depth = bitcast<f32>((words.y & ~frame.high_id_mask) >> 2u);
    return Visible(depth, u32(id >> frame.triangle_bits), words.x & ((1u << frame.triangle_bits) - 1u));
}

// The hardware settles a tie by the order of drawing. Each stage draws in the order of the ids, into
// its own images, and the same rule then chooses between the two.
@if(!COMPUTE_RASTER) var early_ids: texture_2d<u32>;
@if(!COMPUTE_RASTER) var early_depths: texture_depth_2d;
@if(!COMPUTE_RASTER) var late_ids: texture_2d<u32>;
@if(!COMPUTE_RASTER) var late_depths: texture_depth_2d;

@if(!COMPUTE_RASTER)
fn visible_at(pixel: vec2u) -> Visible {
    let depths = vec2f(textureLoad(early_depths, pixel, 0), textureLoad(late_depths, pixel, 0));
    let early = textureLoad(early_ids, pixel, 0).xy;
    let late = textureLoad(late_ids, pixel, 0).xy;
    let is_later = late.x > early.x || (late.x == early.x && late.y > early.y);
    let id = select(early, late, depths.y > depths.x || (depths.y == depths.x && is_later));
    return Visible(max(depths.x, depths.y), id.x, id.y);
}

// What the forward passes have labelled, and its depth.
var forward_labels: texture_2d<u32>;
var forward_depths: texture_depth_2d;

// Zeros, unless a forward surface is in front of all that Clay has drawn.
fn forward_label_at(pixel: vec2u) -> vec4u {
    if frame.has_forward_labels == 0u {
        return vec4u();
    }
    return textureLoad(forward_labels, pixel, 0);
}

// Whether a fragment of the stage's view is on the wrong side of the mirror.
fn is_beyond_mirror(position: vec3f) -> bool {
    @if(MIRROR) return dot(frame.views[stage.view].kept, vec4f(position, 1.0)) < 0.0;
    @else return false;
}

fn sample_point(pixel: vec2u) -> vec2f {
    return vec2f(pixel) + 0.5;
}

fn unprojected(view: u32, pixel: vec2u, depth: f32) -> vec3f {
    let point = projected(frame.views[view].frame_from_clip, vec3f(sample_point(pixel), depth));
    return point.xyz / point.w;
}

// The distance along the camera's axis.
fn view_depth(pixel: vec2u, depth: f32) -> f32 {
    return dot(frame.views[stage.view].ahead, vec4f(unprojected(stage.view, pixel, depth), 1.0));
}

// The unit vector from whatever `pixel` shows toward the eye.
fn toward_eye(view: u32, pixel: vec2u) -> vec3f {
    let eye = frame.views[view].eye;
    let point = projected(frame.views[view].frame_from_clip, vec3f(sample_point(pixel), 0.0));
    return normalize(select(eye.xyz, eye.xyz * point.w - point.xyz, eye.w > 0.0));
}
