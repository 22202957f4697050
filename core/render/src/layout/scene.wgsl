// The frame's constants, the scene's buffers, and how to read geometry from them.

import package::records::{
    CELL_SIDE, Frame, HAS_COLORS, HAS_UV0, HAS_UV1, IS_MIRRORED, Instance, Listed, MIRROR_KIND, Map, Stage, USES_UV1,
    Vertex, heap,
};
import package::vectors::{cofactors, linear_part};

var<uniform> frame: Frame;
var<uniform> stage: Stage;

// What the host has listed for this frame.
var<storage> ring: array<u32>;
var<uniform> listed: Listed;

@if(WRITES_POSES) var<storage, read_write> instances: array<Instance>;
@else var<storage> instances: array<Instance>;

// Each actor's joint rows and morph weights, in frame space.
@if(WRITES_POSES) var<storage, read_write> poses: array<vec4f>;
@else var<storage> poses: array<vec4f>;

@if(WRITES_VERTICES) var<storage, read_write> vertices: array<Vertex>;
@else var<storage> vertices: array<Vertex>;

fn word(at: u32) -> u32 {
    return heap[at >> 2u][at & 3u];
}

fn number(at: u32) -> f32 {
    return bitcast<f32>(word(at));
}

fn three_words(at: u32) -> vec3u {
    return vec3u(word(at), word(at + 1u), word(at + 2u));
}

fn has(flags: u32, flag: u32) -> bool {
    return (flags & flag) != 0u;
}

fn is_mirror(view: u32) -> bool {
    return frame.views[view].kind == MIRROR_KIND;
}

// The row of the nearest cascade that goes with the stage's view, or `NO_VIEW` if the sun casts no shadow.
fn first_cascade() -> u32 {
    return frame.views[stage.view].first_cascade;
}

// The index of a workgroup in a dispatch that is folded into rows.
fn group_index(group: vec3u, groups: vec3u) -> u32 {
    return group.y * groups.x + group.x;
}

fn cell_offset(cell: vec3i, origin: vec3i) -> vec3f {
    return vec3f(cell - origin) * CELL_SIDE;
}

fn shifted(rows: mat3x4f, shift: vec3f) -> mat3x4f {
    return mat3x4f(
        vec4f(rows[0].xyz, rows[0].w + shift.x),
        vec4f(rows[1].xyz, rows[1].w + shift.y),
        vec4f(rows[2].xyz, rows[2].w + shift.z),
    );
}

fn frame_from_mesh(instance: Instance) -> mat3x4f {
    return shifted(instance.cell_from_mesh, cell_offset(instance.cell, frame.origin));
}

fn handedness_of(flags: u32) -> f32 {
    return select(1.0, -1.0, has(flags, IS_MIRRORED));
}

// A normal of the mesh along the world's axes, at some length.
fn turned_normal(instance: Instance, normal: vec3f) -> vec3f {
    return handedness_of(instance.flags) * (cofactors(linear_part(instance.cell_from_mesh)) * normal);
}

// `placed` and `projected` spell out each operation, so that every shader rounds a vertex alike and
// triangles that different passes draw still meet.
fn placed(rows: mat3x4f, point: vec3f) -> vec3f {
    let m = transpose(rows);
    return fma(m[0], point.xxx, fma(m[1], point.yyy, fma(m[2], point.zzz, m[3])));
}

fn projected(m: mat4x4f, point: vec3f) -> vec4f {
    return fma(m[0], point.xxxx, fma(m[1], point.yyyy, fma(m[2], point.zzzz, m[3])));
}

// The vertices at `corners` in a view's clip space.
fn clip_triangle(instance: Instance, corners: vec3u, view: u32) -> mat3x4f {
    let rows = frame_from_mesh(instance);
    let clip_from_frame = frame.views[view].clip_from_frame;
    let at = instance.first_vertex + corners;
    return mat3x4f(
        projected(clip_from_frame, placed(rows, vertices[at.x].position)),
        projected(clip_from_frame, placed(rows, vertices[at.y].position)),
        projected(clip_from_frame, placed(rows, vertices[at.z].position)),
    );
}

// From a view's clip space, which counts pixels, to the graphics pipeline's.
fn for_hardware(view: u32, clip: vec4f) -> vec4f {
    let centred = 2.0 * clip.xy / vec2f(frame.views[view].size) - clip.w;
    return vec4f(centred.x, -centred.y, clip.zw);
}

fn corners_of(instance: Instance, triangle: u32) -> vec3u {
    return three_words(instance.triangles_word + 3u * triangle);
}

// Whether an instance's front faces run clockwise in a view.
fn is_turned_over(flags: u32, view: u32) -> bool {
    return has(flags, IS_MIRRORED) != is_mirror(view);
}

// The two words of one of a vertex's attributes.
fn attribute_words(instance: Instance, vertex: u32, flag: u32) -> vec2u {
    let present = instance.flags & (HAS_UV0 | HAS_UV1 | HAS_COLORS);
    let before = vertex * countOneBits(present) + countOneBits(present & (flag - 1u));
    let at = instance.attributes_word + 2u * before;
    return vec2u(word(at), word(at + 1u));
}

fn uv_in_set(instance: Instance, vertex: u32, flag: u32) -> vec2f {
    if !has(instance.flags, flag) {
        return vec2f();
    }
    return bitcast<vec2f>(attribute_words(instance, vertex, flag));
}

fn vertex_uv(instance: Instance, vertex: u32, map: Map) -> vec2f {
    return uv_in_set(instance, vertex, select(HAS_UV0, HAS_UV1, has(map.options, USES_UV1)));
}

fn vertex_color(instance: Instance, vertex: u32) -> vec4f {
    if !has(instance.flags, HAS_COLORS) {
        return vec4f(1.0);
    }
    let words = attribute_words(instance, vertex, HAS_COLORS);
    return vec4f(unpack2x16unorm(words.x), unpack2x16unorm(words.y));
}

fn is_in_depth_range(depth: f32) -> bool {
    return depth > 0.0 && depth <= 1.0;
}
