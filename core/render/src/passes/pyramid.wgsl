// Builds a depth pyramid: the camera's from what it has drawn, or each shadow map's from the points
// that will read it. A workgroup makes every level of its own square, so one dispatch does all.

import package::culling::{pyramid_index, pyramids};
import package::lists::tallies;
import package::records::{CAMERA_CELL_SIDE, CAMERA_VIEW, KEEP_ADDING, KEEP_NOTHING, PYRAMID_GROUP_SIDE, PYRAMID_LEVELS};
import package::scene::{frame, stage};
import package::shadowing::{cell_index, receiver_tally};
import package::vectors::HUGE;
import package::visibility::visible_at;

var<workgroup> cells: array<f32, PYRAMID_GROUP_SIDE * PYRAMID_GROUP_SIDE>;

// A receiver is noted in the first cell that it reads, and may read further ones each way.
@if(DEPTH_ONLY)
fn finest_cell(cell: vec3u) -> f32 {
    let view = stage.view + cell.z;
    let further = frame.views[view].further_cells;
    var deepest = 0u;
    for (var y = max(cell.y, further) - further; y <= cell.y; y++) {
        for (var x = max(cell.x, further) - further; x <= cell.x; x++) {
            deepest = max(deepest, atomicLoad(&tallies[receiver_tally(view, vec2u(x, y))]));
        }
    }
    if frame.keeping == KEEP_NOTHING {
        return select(bitcast<f32>(~deepest), HUGE, deepest == 0u);
    }
    // A cell of a kept map is drawn once, and at every depth, since later frames may read it deeper.
    let flag = frame.views[view].drawn_cells + cell_index(view, cell.xy);
    let is_drawn = frame.keeping == KEEP_ADDING && pyramids[flag] != 0.0;
    pyramids[flag] = f32(is_drawn || deepest != 0u);
    return select(0.0, HUGE, is_drawn || deepest == 0u);
}

@else
fn finest_cell(cell: vec3u) -> f32 {
    let size = frame.views[CAMERA_VIEW].size;
    var least = HUGE;
    for (var index = 0u; index < CAMERA_CELL_SIDE * CAMERA_CELL_SIDE; index++) {
        let pixel = cell.xy * CAMERA_CELL_SIDE + vec2u(index % CAMERA_CELL_SIDE, index / CAMERA_CELL_SIDE);
        least = min(least, visible_at(min(pixel, size - 1u)).depth);
    }
    return least;
}

@compute @workgroup_size(PYRAMID_GROUP_SIDE, PYRAMID_GROUP_SIDE)
fn main(@builtin(global_invocation_id) cell: vec3u, @builtin(local_invocation_index) thread: u32) {
    let view = stage.view + cell.z;
    var least = finest_cell(cell);
    cells[thread] = least;
    pyramids[pyramid_index(view, 0u, cell.xy)] = least;
    for (var level = 1u; level < PYRAMID_LEVELS; level++) {
        workgroupBarrier();
        if ((cell.x | cell.y) & ((1u << level) - 1u)) == 0u {
            let right = 1u << (level - 1u);
            let down = right * PYRAMID_GROUP_SIDE;
            least = min(min(least, cells[thread + right]), min(cells[thread + down], cells[thread + down + right]));
            cells[thread] = least;
            pyramids[pyramid_index(view, level, cell.xy >> vec2u(level))] = least;
        }
    }
}
