// Keeps where instances are, for the next frame to measure motion from.

import package::lists::counters;
import package::motion::earlier;
import package::records::{GROUP_THREADS, IS_FORWARD, Placement};
import package::scene::{frame, group_index, has, instances};

var<storage, read_write> placements: array<Placement>;

// Only the host knows which forward surfaces are in view.
fn may_be_seen(index: u32) -> bool {
    return has(atomicLoad(&counters[frame.seen_counters + index / 32u]), 1u << (index % 32u))
        || (frame.has_forward_labels != 0u && has(instances[index].flags, IS_FORWARD));
}

@compute @workgroup_size(GROUP_THREADS)
fn main(
    @builtin(workgroup_id) group_id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let step = groups.x * groups.y * GROUP_THREADS;
    for (var index = group_index(group_id, groups) * GROUP_THREADS + thread; index < frame.instance_count; index += step) {
        if index >= earlier.first_always_kept || may_be_seen(index) {
            placements[index] = Placement(instances[index].cell_from_mesh, instances[index].cell, earlier.this_frame);
        }
    }
}
