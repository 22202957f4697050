// Says what the camera sees in a few pixels. One outside the picture sees nothing.

import package::records::{GROUP_THREADS, Pick};
import package::scene::{frame, group_index, stage};
import package::visibility::{forward_depths, forward_label_at, view_depth, visible_at};

var<storage, read_write> picks: array<Pick>;

@compute @workgroup_size(GROUP_THREADS)
fn main(
    @builtin(workgroup_id) group_id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = group_index(group_id, groups) * GROUP_THREADS + thread;
    if index >= arrayLength(&picks) {
        return;
    }
    let pixel = picks[index].pixel;
    if any(pixel >= frame.views[stage.view].size) {
        return;
    }
    let seen = visible_at(pixel);
    let forward = forward_label_at(pixel).x;
    if forward != 0u {
        picks[index].instance = forward;
        picks[index].depth = view_depth(pixel, textureLoad(forward_depths, pixel, 0));
    } else if seen.depth > 0.0 {
        picks[index].instance = seen.instance + 1u;
        picks[index].depth = view_depth(pixel, seen.depth);
    }
}
