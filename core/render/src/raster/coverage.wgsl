// What the compute rasteriser's two passes share: snapping, facing, and keeping the nearest sample.

import package::records::IS_DOUBLE_SIDED;
import package::scene::{frame, has, is_in_depth_range, is_turned_over};

@if(DEPTH_ONLY) var drawn_depths: texture_storage_2d<r32uint, atomic>;
@else var<storage, read_write> drawn_samples: array<atomic<u64>>;

// Vertices snap to 2⁸ steps a pixel.
const STEP_BITS = 8u;
const STEPS = 256.0;
// Within this many pixels of the corner, an edge crosses a tile with no overflow of 32 bits.
const GUARD_BAND = 16384.0;
const TILE_SIDE = 32u;

fn can_snap(clip: vec4f) -> bool {
    return clip.z <= clip.w && max(abs(clip.x), abs(clip.y)) < GUARD_BAND * clip.w;
}

// A projected vertex, in steps from the top left pixel's sample.
struct Snapped {
    at: vec2i,
    depth: f32,
}

fn snapped(clip: vec4f) -> Snapped {
    let inverse_w = 1.0 / clip.w;
    let steps = fma(clip.xy, vec2f(STEPS * inverse_w), vec2f(-0.5 * STEPS));
    return Snapped(vec2i(round(steps)), clip.z * inverse_w);
}

fn is_face_drawn(flags: u32, view: u32, is_clockwise: bool) -> bool {
    return has(flags, IS_DOUBLE_SIDED) || is_clockwise == is_turned_over(flags, view);
}

// 1 for each edge that is neither a top nor a left one, given the normals that point inward.
fn edge_bias(normal_x: vec3i, normal_y: vec3i) -> vec3i {
    return vec3i(select(normal_x, normal_y, normal_x == vec3i()) <= vec3i());
}

// A triangle's depth at the sample of pixel `origin`, and its change to the next right and down.
fn depth_plane(a: Snapped, b: Snapped, c: Snapped, area: f32, origin: vec2i) -> vec3f {
    let to_b = vec2f(b.at - a.at);
    let to_c = vec2f(c.at - a.at);
    let slope = ((b.depth - a.depth) * vec2f(to_c.y, -to_c.x) - (c.depth - a.depth) * vec2f(to_b.y, -to_b.x)) / area;
    return vec3f(slope * STEPS, a.depth + dot(slope, vec2f((origin << vec2u(STEP_BITS)) - a.at)));
}

// Where a triangle's samples go.
struct Pen {
    view: u32,
    id: u64,
}

fn pen_for(view: u32, instance: u32, triangle: u32) -> Pen {
    return Pen(view, (u64(instance) << frame.triangle_bits) | u64(triangle));
}

fn plot(pen: Pen, pixel: vec2i, depth: f32) {
    if !is_in_depth_range(depth) {
        return;
    }
    @if(DEPTH_ONLY) {
        textureAtomicMax(drawn_depths, vec2i(frame.views[pen.view].corner) + pixel, bitcast<u32>(depth));
    }
    @else {
        @if(MIRROR) if dot(frame.views[pen.view].kept, vec4f(vec2f(pixel) + 0.5, depth, 1.0)) < 0.0 {
            return;
        }
        let high = (bitcast<u32>(depth) << 2u) & ~frame.high_id_mask;
        let at = u32(pixel.y) * frame.views[pen.view].size.x + u32(pixel.x);
        atomicMax(&drawn_samples[at], (u64(high) << 32u) | pen.id);
    }
}

// An entry of a tile or block list.
fn region_entry(instance: u32, triangle: u32, view: u32, corner: vec2u, size: vec2u) -> vec4u {
    return vec4u(instance, triangle, corner.x | (corner.y << 16u), pack4xU8(vec4u(size, view, 0u)));
}

// Twice the area in square steps, positive if the corners run clockwise.
fn wide_area(a: Snapped, b: Snapped, c: Snapped) -> i64 {
    let to_b = vec2<i64>(b.at - a.at);
    let to_c = vec2<i64>(c.at - a.at);
    return to_b.x * to_c.y - to_b.y * to_c.x;
}

// Has the sign of the area, even where a corner is behind the eye.
fn clip_volume(clip: mat3x4f) -> f32 {
    return dot(cross(clip[1].xyw - clip[0].xyw, clip[2].xyw - clip[0].xyw), clip[0].xyw);
}
