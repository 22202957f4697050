// The bindless tier's way to images and parameters: the arrays of descriptors. Slots change as
// things come into view, so a record names the word of the heap that holds its slot.

import package::records::Map;
import package::scene::word;

struct Block {
    quads: array<vec4f>,
}

@group(1) @binding(0) var table: binding_array<texture_2d<f32>>;
@group(1) @binding(1) var volumes: binding_array<texture_3d<f32>>;
@group(1) @binding(2) var cubes: binding_array<texture_cube<f32>>;
@group(1) @binding(3) var<storage> blocks: binding_array<Block>;
@group(1) @binding(4) var samplers: binding_array<sampler, 36>;

fn located(handle: u32) -> u32 {
    return word(handle);
}

fn texel_at(map: Map, sampler_index: u32, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(table[map.image], samplers[sampler_index], uv, level);
}

fn volume_texel(map: Map, sampler_index: u32, uvw: vec3f) -> vec4f {
    return textureSampleLevel(volumes[map.image], samplers[sampler_index], uvw, 0.0);
}

fn cube_texel(map: Map, sampler_index: u32, direction: vec3f) -> vec4f {
    return textureSampleLevel(cubes[map.image], samplers[sampler_index], direction, 0.0);
}

fn block_quad(block: u32, index: u32) -> vec4f {
    return blocks[block].quads[index];
}
