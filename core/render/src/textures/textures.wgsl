// Reads a material's maps. `table` and `pages` alone know how their tier reaches an image.

@if(BINDLESS) import package::table::{located, texel_at};
@if(!BINDLESS) import package::pages::{located, texel_at};
import package::records::{
    BASE_COLOR_MAP, BLENDS_LEVELS, MAP_QUADS, MASK_LEVELS_BIT, MATERIAL_QUADS, Map, Material, read_map,
};
import package::scene::{frame, has};

// One of a list of maps, ready to be sampled.
fn listed_map(first: u32, index: u32) -> Map {
    var map = read_map(first + index * MAP_QUADS);
    map.image = located(map.image);
    return map;
}

fn map_of(material_at: u32, which: u32) -> Map {
    return listed_map(material_at + MATERIAL_QUADS, which);
}

fn magnifying_sampler(map: Map) -> u32 {
    return map.samplers & 0xffffu;
}

fn has_map(material: Material, which: u32) -> bool {
    return has(material.maps, 1u << which);
}

// The columns of `uvs` are the coordinates, and their change to the next pixel right and down.
fn sample_map(map: Map, uvs: mat3x2f) -> vec4f {
    let moved = transpose(mat2x2f(map.u.xy, map.v.xy)) * uvs;
    let right = moved[1] * map.size * frame.sample_width;
    let down = moved[2] * map.size * frame.sample_width;
    let squared = max(dot(right, right), dot(down, down));
    let exact = min(0.5 * log2(max(squared, 1.0)), map.last_level);
    let level = select(max(ceil(exact - 0.5), 0.0), exact, has(map.options, BLENDS_LEVELS));
    let sampler_index = select(magnifying_sampler(map), map.samplers >> 16u, squared > 1.0);
    return texel_at(map, sampler_index, moved[0] + vec2f(map.u.z, map.v.z), level);
}

// A base colour map without the mip levels in which its mask would lose its coverage.
fn as_mask(map: Map) -> Map {
    var mask = map;
    // No count wraps round to one that limits nothing.
    mask.last_level = min(map.last_level, f32((map.options >> MASK_LEVELS_BIT) - 1u));
    return mask;
}

// Whether a masked material cuts a point away, given its vertex alpha.
fn is_cut_away(material: Material, map: Map, uvs: mat3x2f, vertex_alpha: f32) -> bool {
    var alpha = material.base_color.a * vertex_alpha;
    if has_map(material, BASE_COLOR_MAP) {
        alpha *= sample_map(as_mask(map), uvs).a;
    }
    return alpha < material.alpha_cutoff;
}
