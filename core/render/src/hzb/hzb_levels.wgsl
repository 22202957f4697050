// Builds a depth pyramid. A workgroup makes every level of its own square, so one dispatch does all.

import package::culling::{pyramid_index, pyramids};
import package::records::{PYRAMID_GROUP_SIDE, PYRAMID_LEVELS};

var<workgroup> cells: array<f32, PYRAMID_GROUP_SIDE * PYRAMID_GROUP_SIDE>;

fn build_levels(view: u32, cell: vec2u, thread: u32, finest: f32) {
    var least = finest;
    cells[thread] = least;
    pyramids[pyramid_index(view, 0u, cell)] = least;
    for (var level = 1u; level < PYRAMID_LEVELS; level++) {
        workgroupBarrier();
        if ((cell.x | cell.y) & ((1u << level) - 1u)) == 0u {
            let right = 1u << (level - 1u);
            let down = right * PYRAMID_GROUP_SIDE;
            least = min(min(least, cells[thread + right]), min(cells[thread + down], cells[thread + down + right]));
            cells[thread] = least;
            pyramids[pyramid_index(view, level, cell >> vec2u(level))] = least;
        }
    }
}
