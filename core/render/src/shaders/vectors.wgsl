// Directions, affine matrices, and how radiance is stored.

import package::records::NO_DIRECTION;

const PI = 3.14159265;
// Beyond any number that the shaders meet, and far from overflow.
const HUGE = 1e30;

fn largest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

// A unit vector, or `fallback`. Scaling first keeps the square of a tiny or vast vector in range.
fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let size = largest(abs(v));
    return select(fallback, normalize(v / size), size > 1e-36);
}

// Folds an octahedron flat (Cigolle et al., "A Survey of Efficient Representations for Independent
// Unit Vectors").
fn packed_direction(v: vec3f) -> u32 {
    let size = abs(v.x) + abs(v.y) + abs(v.z);
    let upper = v.xy / size;
    let lower = (1.0 - abs(upper.yx)) * select(vec2f(-1.0), vec2f(1.0), upper >= vec2f());
    return select(NO_DIRECTION, pack2x16snorm(select(lower, upper, v.z >= 0.0)), size > 1e-36);
}

fn unpacked_direction(bits: u32) -> vec3f {
    let folded = unpack2x16snorm(bits);
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let below = max(-z, 0.0);
    let xy = folded + select(vec2f(below), vec2f(-below), folded >= vec2f());
    return select(normalize(vec3f(xy, z)), vec3f(), bits == NO_DIRECTION);
}

fn linear_part(rows: mat3x4f) -> mat3x3f {
    return transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}

// `outer` after `inner`.
fn composed(outer: mat3x4f, inner: mat3x4f) -> mat3x4f {
    return mat4x4f(inner[0], inner[1], inner[2], vec4f(0.0, 0.0, 0.0, 1.0)) * outer;
}

// The matrix that moves normals. Unlike the inverse transpose, it exists for a flattened mesh too.
fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

fn absolute(m: mat3x3f) -> mat3x3f {
    return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2]));
}

// The most that `m` stretches a length: Gershgorin's bound, which is exact without shear.
fn stretch(m: mat3x3f) -> f32 {
    return sqrt(largest(absolute(transpose(m) * m) * vec3f(1.0)));
}

// The edges of a box with this half size, as seen from its centre.
fn box_axes(half_size: vec3f) -> mat3x3f {
    return mat3x3f(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z);
}

// The most that a half float holds, near enough.
const MAX_RADIANCE = 65000.0;

// Rounded to the nearest half float. NVIDIA's stores round toward zero, which would darken the picture.
fn for_storing(radiance: vec3f, coverage: f32) -> vec4f {
    let out = vec4f(clamp(radiance, vec3f(), vec3f(MAX_RADIANCE)), coverage);
    return bitcast<vec4f>((bitcast<vec4u>(out) + 0x1000u) & vec4u(~0x1fffu));
}
