// Builds each shadow map's pyramid from the points that will read it.

import package::culling::pyramids;
import package::hzb_levels::build_levels;
import package::lists::counters;
import package::records::{REUSE_ADDING, REUSE_NOTHING, PYRAMID_GROUP_SIDE};
import package::scene::{frame, stage};
import package::shadowing::{cell_index, receiver_counter};
import package::vectors::HUGE;

// A receiver is noted in the first cell that it reads, and may read further ones each way.
fn finest_cell(cell: vec3u) -> f32 {
    let view = stage.view + cell.z;
    let further = frame.views[view].further_cells;
    var deepest = 0u;
    for (var y = max(cell.y, further) - further; y <= cell.y; y++) {
        for (var x = max(cell.x, further) - further; x <= cell.x; x++) {
            deepest = max(deepest, atomicLoad(&counters[receiver_counter(view, vec2u(x, y))]));
        }
    }
    if frame.shadow_reuse == REUSE_NOTHING {
        return select(bitcast<f32>(~deepest), HUGE, deepest == 0u);
    }
    // A cell of a kept map is drawn once, and at every depth, since later frames may read it deeper.
    let flag = frame.views[view].drawn_cells + cell_index(view, cell.xy);
    let is_drawn = frame.shadow_reuse == REUSE_ADDING && pyramids[flag] != 0.0;
    pyramids[flag] = f32(is_drawn || deepest != 0u);
    return select(0.0, HUGE, is_drawn || deepest == 0u);
}

@compute @workgroup_size(PYRAMID_GROUP_SIDE, PYRAMID_GROUP_SIDE)
fn main(@builtin(global_invocation_id) cell: vec3u, @builtin(local_invocation_index) thread: u32) {
    build_levels(stage.view + cell.z, cell.xy, thread, finest_cell(cell));
}
