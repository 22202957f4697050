// Clears the cells of the shadow maps that will be read. The rest keep whatever they hold.

import package::culling::{pyramid_index, pyramids};
import package::records::{FIRST_CASCADE_VIEW, GROUP_SIDE, SHADOW_CELL_SIDE};
import package::scene::frame;

var wiped_depths: texture_storage_2d<r32uint, write>;

// A workgroup takes 2x2 cells, which is one of the pyramid's second level.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let view = FIRST_CASCADE_VIEW + group.z;
    if pyramids[pyramid_index(view, 1u, group.xy)] > 1.0 {
        return;
    }
    let corner = frame.views[view].corner + group.xy * (2u * SHADOW_CELL_SIDE);
    for (var y = thread.y; y < 2u * SHADOW_CELL_SIDE; y += GROUP_SIDE) {
        for (var x = thread.x; x < 2u * SHADOW_CELL_SIDE; x += GROUP_SIDE) {
            textureStore(wiped_depths, corner + vec2u(x, y), vec4u());
        }
    }
}
