// The compat tier's way to images and parameters. Every level or slice of every image has its own
// rectangle in a page. Filtering by hand needs no border round them, and wraps exactly.

import package::records::{IS_SRGB, Map, heap};
import package::scene::{has, word};

var srgb_pages: texture_2d_array<f32>;
var linear_pages: texture_2d_array<f32>;

fn located(handle: u32) -> u32 {
    return handle;
}

// The texel that `index` stands for along a side. The modes are repeat, clamp and mirror.
fn wrapped(index: vec2f, size: vec2f, modes: vec2u) -> vec2u {
    let period = select(size, 2.0 * size, modes == vec2u(2u));
    let repeated = index - period * floor((index + 0.5) / period);
    let mirrored = min(repeated, 2.0 * size - 1.0 - repeated);
    return vec2u(clamp(select(mirrored, index, modes == vec2u(1u)), vec2f(), size - 1.0));
}

fn wrap_modes(sampler_index: u32) -> vec2u {
    return vec2u(sampler_index, sampler_index / 3u) % 3u;
}

fn is_filtered(sampler_index: u32) -> bool {
    return sampler_index >= 9u;
}

// The corner of a level or a slice, and its page.
fn rectangle_of(map: Map, index: u32) -> vec3u {
    let place = word(map.image + 2u * index);
    return vec3u(place & 0xffffu, place >> 16u, word(map.image + 2u * index + 1u));
}

fn page_texel(map: Map, rectangle: vec3u, at: vec2u) -> vec4f {
    if has(map.options, IS_SRGB) {
        return textureLoad(srgb_pages, rectangle.xy + at, rectangle.z, 0);
    }
    return textureLoad(linear_pages, rectangle.xy + at, rectangle.z, 0);
}

// A place among the texels' centres. Where nothing is filtered, it is the nearest centre.
fn among_texels(sampler_index: u32, scaled: vec2f) -> vec2f {
    return select(floor(scaled), scaled - 0.5, is_filtered(sampler_index));
}

fn filtered(map: Map, sampler_index: u32, rectangle: vec3u, size: vec2f, uv: vec2f) -> vec4f {
    let point = among_texels(sampler_index, uv * size);
    let low = wrapped(floor(point), size, wrap_modes(sampler_index));
    let high = wrapped(floor(point) + 1.0, size, wrap_modes(sampler_index));
    let share = fract(point);
    let above = mix(page_texel(map, rectangle, low), page_texel(map, rectangle, vec2u(high.x, low.y)), share.x);
    let below = mix(page_texel(map, rectangle, vec2u(low.x, high.y)), page_texel(map, rectangle, high), share.x);
    return mix(above, below, share.y);
}

fn texel_at(map: Map, sampler_index: u32, uv: vec2f, level: f32) -> vec4f {
    var sum = vec4f();
    for (var index = u32(level); index <= u32(ceil(level)); index++) {
        let size = vec2f(max(vec2u(map.size) >> vec2u(index), vec2u(1u)));
        sum += filtered(map, sampler_index, rectangle_of(map, index), size, uv) * (1.0 - abs(level - f32(index)));
    }
    return sum;
}

fn volume_texel(map: Map, sampler_index: u32, uvw: vec3f) -> vec4f {
    let depth = vec2f(map.last_level + 1.0);
    let point = among_texels(sampler_index, uvw.z * depth).x;
    let slices = wrapped(floor(point) + vec2f(0.0, 1.0), depth, wrap_modes(sampler_index).yy);
    let front = filtered(map, sampler_index, rectangle_of(map, slices.x), map.size, uvw.xy);
    let back = filtered(map, sampler_index, rectangle_of(map, slices.y), map.size, uvw.xy);
    return mix(front, back, fract(point));
}

fn face_toward(direction: vec3f) -> u32 {
    let size = abs(direction);
    let axis = select(select(0u, 1u, size.y >= size.x), 2u, size.z >= max(size.x, size.y));
    return 2u * axis + u32(direction[axis] < 0.0);
}

// The directions in which a face's u and v grow, and the one in which it lies.
fn face_axes(face: u32) -> mat3x3f {
    let side = select(1.0, -1.0, face % 2u == 1u);
    switch face / 2u {
        case 0u: { return mat3x3f(0.0, 0.0, -side, 0.0, -1.0, 0.0, side, 0.0, 0.0); }
        case 1u: { return mat3x3f(1.0, 0.0, 0.0, 0.0, 0.0, side, 0.0, side, 0.0); }
        default: { return mat3x3f(side, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, side); }
    }
}

fn uv_on_face(face: u32, direction: vec3f) -> vec2f {
    let local = direction * face_axes(face);
    return 0.5 + 0.5 * local.xy / local.z;
}

// A texel past a face's edge is the one that its direction meets on the next face. Past a corner
// there is none, and the other three share its weight.
fn cube_texel(map: Map, sampler_index: u32, direction: vec3f) -> vec4f {
    let face = face_toward(direction);
    let point = among_texels(sampler_index, min(uv_on_face(face, direction), vec2f(0.999999)) * map.size);
    var weighted = vec4f();
    var plain = vec4f();
    var spare = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let texel = floor(point) + vec2f(vec2u(tap % 2u, tap / 2u));
        let shares = 1.0 - abs(point - texel);
        let on_face = 2.0 * (texel + 0.5) / map.size - 1.0;
        if all(abs(on_face) > vec2f(1.0)) {
            spare = shares.x * shares.y;
            continue;
        }
        let toward = face_axes(face) * vec3f(on_face, 1.0);
        let met = face_toward(toward);
        let at = clamp(uv_on_face(met, toward) * map.size, vec2f(), map.size - 1.0);
        let value = page_texel(map, rectangle_of(map, met), vec2u(at));
        weighted += value * shares.x * shares.y;
        plain += value;
    }
    return weighted + plain * spare / 3.0;
}

fn block_quad(block: u32, index: u32) -> vec4f {
    return bitcast<vec4f>(heap[block + index]);
}
