// Says what the camera sees in a few pixels. One outside the picture sees nothing.

import package::records::{CAMERA_VIEW, GROUP_THREADS, Pick};
import package::scene::frame;
import package::visibility::{unprojected, visible_at};

var<storage, read_write> picks: array<Pick>;

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&picks) {
        return;
    }
    let pixel = picks[thread.x].pixel;
    if any(pixel >= frame.views[CAMERA_VIEW].size) {
        return;
    }
    let seen = visible_at(pixel);
    if seen.depth > 0.0 {
        let point = unprojected(CAMERA_VIEW, pixel, seen.depth);
        picks[thread.x].instance = seen.instance + 1u;
        picks[thread.x].depth = dot(frame.views[CAMERA_VIEW].ahead, vec4f(point, 1.0));
    }
}
