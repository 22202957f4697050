// Finds the lights that reach into each column, row and slice of a view. A thread makes one word.

import package::punctual_lights::{light_bins, light_position, light_words, lights, slice_start};
import package::records::LIGHT_SLABS;
import package::scene::frame;
import package::vectors::HUGE;

// Slabs are widened by this share, so that rounding cannot put a point outside its own.
const SLAB_SLACK = 0.01;

// The planes in frame space between which a slab lies, facing inward.
fn slab_planes(view: u32, axis: u32, slab: u32) -> mat2x4f {
    if axis == 2u {
        let ahead = frame.views[view].ahead;
        let start = select(slice_start(slab) * (1.0 - SLAB_SLACK), -HUGE, slab == 0u);
        let end = select(slice_start(slab + 1u) * (1.0 + SLAB_SLACK), HUGE, slab == LIGHT_SLABS - 1u);
        return mat2x4f(ahead - vec4f(vec3f(), start), vec4f(vec3f(), end) - ahead);
    }
    let rows = transpose(frame.views[view].clip_from_frame);
    let across = select(rows[0], rows[1], axis == 1u);
    let width = f32(frame.views[view].size[axis]) / f32(LIGHT_SLABS);
    let start = across - (f32(slab) - SLAB_SLACK) * width * rows[3];
    let end = (f32(slab + 1u) + SLAB_SLACK) * width * rows[3] - across;
    return mat2x4f(start / length(start.xyz), end / length(end.xyz));
}

// Workgroups run through the words, the three axes, and the camera and its mirror image.
@compute @workgroup_size(LIGHT_SLABS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) slab: u32) {
    let planes = slab_planes(group.z, group.y, slab);
    let first = frame.directional_lights + 32u * group.x;
    var bits = 0u;
    for (var bit = 0u; bit < min(frame.light_count - first, 32u); bit++) {
        let light = lights[first + bit];
        let inside = vec4f(light_position(light), 1.0) * planes;
        bits |= u32(min(inside.x, inside.y) * light.inverse_range >= -1.0) << bit;
    }
    light_bins[((3u * group.z + group.y) * LIGHT_SLABS + slab) * light_words() + group.x] = bits;
}
