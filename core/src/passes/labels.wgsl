// The exact pictures that go beside the colour. `poses` is bound to the earlier frame's.

import package::deformation::deformed;
import package::motion::{earlier, earlier_instances, pixels_moved};
import package::rebuilt::{Point, point_at};
import package::records::{CAMERA_VIEW, DEFORMS, GROUP_SIDE, read_material};
import package::scene::{cell_offset, frame, frame_from_mesh, has, instances, placed, projected, shifted, vertices};
import package::surface::normals_at;
import package::vectors::unpacked_direction;
import package::visibility::{forward_depths, forward_label_at, view_depth, visible_at};

var depths_and_ids: texture_storage_2d<rg32uint, write>;
var normal_labels: texture_storage_2d<rgba32uint, write>;
var motion_labels: texture_storage_2d<rg32uint, write>;

fn corner_positions(point: Point) -> mat3x3f {
    let at = point.instance.first_vertex + point.corners;
    return mat3x3f(vertices[at.x].position, vertices[at.y].position, vertices[at.z].position);
}

// From the first corner, which keeps the digits of a triangle that is far from its origin.
fn interpolated(corners: mat3x3f, weights: vec3f) -> vec3f {
    return corners[0] + (corners[1] - corners[0]) * weights.y + (corners[2] - corners[0]) * weights.z;
}

fn motion_of(point: Point, index: u32, position: vec3f) -> vec2f {
    let was = earlier_instances[index];
    var corners = corner_positions(point);
    if has(was.flags, DEFORMS) {
        for (var corner = 0; corner < 3; corner++) {
            corners[corner] = deformed(was, point.corners[corner]).position;
        }
    }
    let rows = shifted(was.cell_from_mesh, cell_offset(was.cell, earlier.origin));
    let then = projected(earlier.clip_from_frame, placed(rows, interpolated(corners, point.weights[0])));
    return pixels_moved(position, then);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= frame.views[CAMERA_VIEW].size) {
        return;
    }
    let seen = visible_at(pixel);
    var depth_and_id = vec2u();
    var normal = vec3f();
    var motion = vec2f();
    let forward = forward_label_at(pixel);
    if forward.x != 0u {
        let depth = view_depth(pixel, textureLoad(forward_depths, pixel, 0));
        depth_and_id = vec2u(bitcast<u32>(depth), instances[forward.x - 1u].label);
        normal = unpacked_direction(forward.y);
        motion = bitcast<vec2f>(forward.zw);
    } else if seen.depth > 0.0 {
        let point = point_at(CAMERA_VIEW, pixel, seen);
        let position = placed(frame_from_mesh(point.instance), interpolated(corner_positions(point), point.weights[0]));
        let depth = dot(frame.views[CAMERA_VIEW].ahead, vec4f(position, 1.0));
        depth_and_id = vec2u(bitcast<u32>(depth), point.instance.label);
        normal = normals_at(point, read_material(point.instance.material)).mapped;
        if seen.instance < earlier.instance_count {
            motion = motion_of(point, seen.instance, position);
        }
    }
    textureStore(depths_and_ids, pixel, vec4u(depth_and_id, 0u, 0u));
    textureStore(normal_labels, pixel, vec4u(bitcast<vec3u>(normal), 0u));
    textureStore(motion_labels, pixel, vec4u(bitcast<vec2u>(motion), 0u, 0u));
}
