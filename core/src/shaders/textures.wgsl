// Reads a material's maps. `texel_at` alone knows how the tier reaches an image.

import package::records::{BASE_COLOR_MAP, BLENDS_LEVELS, IS_SRGB, MAP_QUADS, MATERIAL_QUADS, Map, Material, read_map};
import package::scene::{has, word};

@if(BINDLESS) @group(1) @binding(0) var table: binding_array<texture_2d<f32>>;
@if(BINDLESS) @group(1) @binding(4) var samplers: binding_array<sampler, 36>;

@if(BINDLESS)
fn texel_at(map: Map, sampler_index: u32, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(table[map.image], samplers[sampler_index], uv, level);
}

// Every level of every image has its own rectangle in a page. Filtering by hand needs no border
// round them, and wraps exactly at every level.
@if(!BINDLESS) var srgb_pages: texture_2d_array<f32>;
@if(!BINDLESS) var linear_pages: texture_2d_array<f32>;

// The texel that `index` stands for along a side. The modes are repeat, clamp and mirror.
fn wrapped(index: vec2f, size: vec2f, modes: vec2u) -> vec2u {
    let period = select(size, 2.0 * size, modes == vec2u(2u));
    let repeated = index - period * floor((index + 0.5) / period);
    let mirrored = min(repeated, 2.0 * size - 1.0 - repeated);
    return vec2u(clamp(select(mirrored, index, modes == vec2u(1u)), vec2f(), size - 1.0));
}

@if(!BINDLESS)
fn page_texel(map: Map, at: vec2u, page: u32) -> vec4f {
    if has(map.options, IS_SRGB) {
        return textureLoad(srgb_pages, at, page, 0);
    }
    return textureLoad(linear_pages, at, page, 0);
}

@if(!BINDLESS)
fn texel_at(map: Map, sampler_index: u32, uv: vec2f, level: f32) -> vec4f {
    let modes = vec2u(sampler_index, sampler_index / 3u) % 3u;
    let is_linear = sampler_index >= 9u;
    var sum = vec4f();
    for (var index = u32(level); index <= u32(ceil(level)); index++) {
        let place = word(map.image + 2u * index);
        let corner = vec2u(place & 0xffffu, place >> 16u);
        let page = word(map.image + 2u * index + 1u);
        let size = vec2f(max(vec2u(map.size) >> vec2u(index), vec2u(1u)));
        let point = select(floor(uv * size), uv * size - 0.5, is_linear);
        let low = corner + wrapped(floor(point), size, modes);
        let high = corner + wrapped(floor(point) + 1.0, size, modes);
        let share = fract(point);
        let above = mix(page_texel(map, low, page), page_texel(map, vec2u(high.x, low.y), page), share.x);
        let below = mix(page_texel(map, vec2u(low.x, high.y), page), page_texel(map, high, page), share.x);
        sum += mix(above, below, share.y) * (1.0 - abs(level - f32(index)));
    }
    return sum;
}

fn map_of(material_at: u32, which: u32) -> Map {
    return read_map(material_at + MATERIAL_QUADS + which * MAP_QUADS);
}

fn has_map(material: Material, which: u32) -> bool {
    return has(material.maps, 1u << which);
}

// The columns of `uvs` are the coordinates, and their change to the next pixel right and down.
fn sample_map(map: Map, uvs: mat3x2f) -> vec4f {
    let moved = transpose(mat2x2f(map.u.xy, map.v.xy)) * uvs;
    let right = moved[1] * map.size;
    let down = moved[2] * map.size;
    let squared = max(dot(right, right), dot(down, down));
    let exact = min(0.5 * log2(max(squared, 1.0)), map.last_level);
    let level = select(max(ceil(exact - 0.5), 0.0), exact, has(map.options, BLENDS_LEVELS));
    let sampler_index = select(map.samplers & 0xffffu, map.samplers >> 16u, squared > 1.0);
    return texel_at(map, sampler_index, moved[0] + vec2f(map.u.z, map.v.z), level);
}

// Whether a masked material cuts a point away, given its vertex alpha.
fn is_cut_away(material: Material, map: Map, uvs: mat3x2f, vertex_alpha: f32) -> bool {
    var alpha = material.base_color.a * vertex_alpha;
    if has_map(material, BASE_COLOR_MAP) {
        alpha *= sample_map(map, uvs).a;
    }
    return alpha < material.alpha_cutoff;
}
