// Punctual lights, and the bins that say which of them can reach a point.
//
// A view is cut into columns, rows and depth slices, and each of those slabs has a bit for each
// light. A meshlet's lights are those of its three slabs together, so 262,144 meshlets take the
// memory of 192 (after Drobot, "Improved Culling for Tiled and Clustered Rendering").

import package::brdf::{Brdf, direct_light, squared};
import package::punctual_shadows::punctual_share;
import package::records::{LIGHT_OCTAVES, LIGHT_SLABS, Light};
import package::scene::{cell_offset, frame};
import package::visibility::sample_point;

var<storage> lights: array<Light>;

@if(WRITES_BINS) var<storage, read_write> light_bins: array<u32>;
@else var<storage> light_bins: array<u32>;

const SLICES_AN_OCTAVE = f32(LIGHT_SLABS - 2u) / LIGHT_OCTAVES;

// The words of bits in each slab. Directional lights have none.
fn light_words() -> u32 {
    return (frame.light_count - frame.directional_lights + 31u) / 32u;
}

fn light_position(light: Light) -> vec3f {
    return light.position + cell_offset(light.cell, frame.origin);
}

// Slice 0 has no near end, and the last has no far one.
fn slice_start(slice: u32) -> f32 {
    return frame.light_depth * exp2((f32(slice) - f32(LIGHT_SLABS - 1u)) / SLICES_AN_OCTAVE);
}

// Where the bits of a point's column, row and slice start.
fn slabs_of(view: u32, pixel: vec2u, point: vec3f) -> vec3u {
    let depth = dot(frame.views[view].ahead, vec4f(point, 1.0));
    let slice = f32(LIGHT_SLABS - 1u) + SLICES_AN_OCTAVE * log2(max(depth / frame.light_depth, 1e-9));
    let across = sample_point(pixel) * f32(LIGHT_SLABS) / vec2f(frame.views[view].size);
    let slabs = vec3u(clamp(vec3f(across, slice), vec3f(), vec3f(f32(LIGHT_SLABS - 1u))));
    return (slabs + LIGHT_SLABS * (3u * view + vec3u(0u, 1u, 2u))) * light_words();
}

// The radiance that a point or spot light gives.
fn radiance_from(light: Light, brdf: Brdf, point: vec3f) -> vec3f {
    let offset = light_position(light) - point;
    let distance2 = max(dot(offset, offset), 1e-12);
    let window = 1.0 - squared(distance2 * squared(light.inverse_range));
    if window <= 0.0 || dot(offset, brdf.normal) <= 0.0 {
        return vec3f();
    }
    let to_light = offset * inverseSqrt(distance2);
    let cone = squared(saturate(light.cone_scale * dot(to_light, light.backward) + light.cone_offset));
    return direct_light(brdf, to_light) * light.color * (frame.light_scale * window * cone / distance2);
}

fn punctual_radiance(view: u32, pixel: vec2u, brdf: Brdf, point: vec3f, vertex_normal: vec3f) -> vec3f {
    let slabs = slabs_of(view, pixel, point);
    var sum = vec3f();
    for (var at = 0u; at < light_words(); at++) {
        var bits = light_bins[slabs.x + at] & light_bins[slabs.y + at] & light_bins[slabs.z + at];
        for (; bits != 0u; bits &= bits - 1u) {
            let index = frame.directional_lights + 32u * at + firstTrailingBit(bits);
            var radiance = radiance_from(lights[index], brdf, point);
            if frame.shadowed_count > 0u && any(radiance > vec3f()) {
                radiance *= punctual_share(index, point, vertex_normal);
            }
            sum += radiance;
        }
    }
    return sum;
}
