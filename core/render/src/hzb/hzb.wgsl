// Builds the HZB from what a camera has drawn.

import package::hzb_levels::build_levels;
import package::records::{CAMERA_CELL_SIDE, PYRAMID_GROUP_SIDE};
import package::scene::{frame, stage};
import package::vectors::HUGE;
import package::visibility::visible_at;

fn finest_cell(cell: vec3u) -> f32 {
    let size = frame.views[stage.view].size;
    var least = HUGE;
    for (var index = 0u; index < CAMERA_CELL_SIDE * CAMERA_CELL_SIDE; index++) {
        let pixel = cell.xy * CAMERA_CELL_SIDE + vec2u(index % CAMERA_CELL_SIDE, index / CAMERA_CELL_SIDE);
        least = min(least, visible_at(min(pixel, size - 1u)).depth);
    }
    return least;
}

@compute @workgroup_size(PYRAMID_GROUP_SIDE, PYRAMID_GROUP_SIDE)
fn main(@builtin(global_invocation_id) cell: vec3u, @builtin(local_invocation_index) thread: u32) {
    build_levels(stage.view, cell.xy, thread, finest_cell(cell));
}
