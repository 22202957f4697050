// Clears the cells of the shadow maps that will be read, or starts them from the forward casters'
// depths. The rest keep whatever they hold, unless later frames may read them.

import package::culling::{pyramid_index, pyramids};
import package::records::{CULL_FULLY, GROUP_SIDE, REUSE_NOTHING, SHADOW_CELL_SIDE};
import package::scene::{frame, stage};

var wiped_depths: texture_storage_2d<r32uint, write>;
var forward_shadows: texture_depth_2d;

// A workgroup takes 2x2 cells, which is one of the pyramid's second level.
@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let view = stage.view + group.z;
    if frame.culling == CULL_FULLY && frame.shadow_reuse == REUSE_NOTHING && pyramids[pyramid_index(view, 1u, group.xy)] > 1.0 {
        return;
    }
    let corner = frame.views[view].corner + group.xy * (2u * SHADOW_CELL_SIDE);
    for (var y = thread.y; y < 2u * SHADOW_CELL_SIDE; y += GROUP_SIDE) {
        for (var x = thread.x; x < 2u * SHADOW_CELL_SIDE; x += GROUP_SIDE) {
            @if(FORWARD) let depth = textureLoad(forward_shadows, corner + vec2u(x, y), 0);
            @else let depth = 0.0;
            textureStore(wiped_depths, corner + vec2u(x, y), vec4u(bitcast<u32>(f32(depth))));
        }
    }
}
