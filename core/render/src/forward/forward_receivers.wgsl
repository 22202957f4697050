// Notes which cells of the shadow maps the forward surfaces may read. They are drawn later, so their
// boxes stand for them: six words of the ring each, a centre and a half size in frame space.

import package::culling::{clip_box, footprint, is_outside};
import package::punctual_shadows::deepest_lookup;
import package::lists::counters;
import package::records::{CASCADE_KIND, GROUP_SIDE};
import package::scene::{frame, listed, ring, stage};
import package::shadowing::{receiver_cell, receiver_counter, receiver_value};
import package::sunlight::as_receiver;
import package::vectors::{absolute, box_axes};

// The texels of a map that a box lies over, and the least depth at which it reads them.
struct Reading {
    is_in_map: bool,
    least: vec2f,
    most: vec2f,
    depth: f32,
}

fn ring_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(ring[at], ring[at + 1u], ring[at + 2u]));
}

fn cascade_reading(view: u32, middle: vec3f, half_size: vec3f) -> Reading {
    let m = frame.views[view].clip_from_frame;
    let centre = as_receiver(frame.views[view].slot, middle);
    let reach = absolute(mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz)) * half_size;
    let is_in_map = all(centre + reach >= vec3f()) && all(centre.xy - reach.xy <= vec2f(frame.views[view].size));
    return Reading(is_in_map, centre.xy - reach.xy, centre.xy + reach.xy, centre.z - reach.z);
}

fn punctual_reading(view: u32, middle: vec3f, half_size: vec3f) -> Reading {
    let bounds = clip_box(view, middle, box_axes(half_size));
    let covered = footprint(view, bounds);
    let farthest_w = bounds.centre.w + dot(abs(frame.views[view].ahead.xyz), half_size);
    // A box that covers no texel's centre still lies between two.
    return Reading(!is_outside(view, bounds), vec2f(covered.first - 1), vec2f(covered.last + 2), deepest_lookup(view, farthest_w));
}

// Workgroups run through the boxes and the maps.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_id) thread: vec3u,
) {
    let view = stage.view + group.y;
    for (var index = group.x; index < listed.count; index += groups.x) {
        let middle = ring_vector(listed.first_word + 6u * index);
        let half_size = ring_vector(listed.first_word + 6u * index + 3u);
        var reading: Reading;
        if frame.views[view].kind == CASCADE_KIND {
            reading = cascade_reading(view, middle, half_size);
        } else {
            reading = punctual_reading(view, middle, half_size);
        }
        let first = receiver_cell(view, reading.least) + thread.xy;
        let last = receiver_cell(view, reading.most);
        for (var y = first.y; y <= last.y && reading.is_in_map; y += GROUP_SIDE) {
            for (var x = first.x; x <= last.x; x += GROUP_SIDE) {
                atomicMax(&counters[receiver_counter(view, vec2u(x, y))], receiver_value(reading.depth));
            }
        }
    }
}
