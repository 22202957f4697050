// Notes which cells of the shadow maps the forward surfaces may read. They are drawn later, so their
// boxes stand for them: six words of the ring each, a centre and a half size in frame space.

import package::lists::tallies;
import package::records::{FIRST_CASCADE_VIEW, GROUP_SIDE, SHADOW_SIDE};
import package::scene::{frame, listed, ring};
import package::sunlight::{as_receiver, receiver_cell, receiver_tally, receiver_value};
import package::vectors::absolute;

fn ring_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(ring[at], ring[at + 1u], ring[at + 2u]));
}

// Workgroups run through the boxes and the cascades.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_id) thread: vec3u,
) {
    let cascade = group.y;
    let m = frame.views[FIRST_CASCADE_VIEW + cascade].clip_from_frame;
    for (var index = group.x; index < listed.count; index += groups.x) {
        let centre = as_receiver(cascade, ring_vector(listed.first_word + 6u * index));
        let reach = absolute(mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz)) * ring_vector(listed.first_word + 6u * index + 3u);
        if any(centre + reach < vec3f()) || any(centre.xy - reach.xy > vec2f(f32(SHADOW_SIDE))) {
            continue;
        }
        let first = receiver_cell(centre.xy - reach.xy) + thread.xy;
        let last = receiver_cell(centre.xy + reach.xy);
        for (var y = first.y; y <= last.y; y += GROUP_SIDE) {
            for (var x = first.x; x <= last.x; x += GROUP_SIDE) {
                atomicMax(&tallies[receiver_tally(cascade, vec2u(x, y))], receiver_value(centre.z - reach.z));
            }
        }
    }
}
