// Where a point of one of Clay's triangles is, and where it was. `poses` is bound to the earlier frame's.

import package::deformation::deformed;
import package::motion::earlier;
import package::rebuilt::Point;
import package::records::{DEFORMS, Instance};
import package::scene::{cell_offset, frame_from_mesh, has, placed, projected, shifted, vertices};

fn corner_positions(point: Point) -> mat3x3f {
    let at = point.instance.first_vertex + point.corners;
    return mat3x3f(vertices[at.x].position, vertices[at.y].position, vertices[at.z].position);
}

// From the first corner, which keeps the digits of a triangle that is far from its origin.
fn between_corners(corners: mat3x3f, weights: vec3f) -> vec3f {
    return corners[0] + (corners[1] - corners[0]) * weights.y + (corners[2] - corners[0]) * weights.z;
}

fn position_in_frame(point: Point) -> vec3f {
    return placed(frame_from_mesh(point.instance), between_corners(corner_positions(point), point.weights[0]));
}

// In the earlier camera's clip space. `was` is the point's instance in that frame.
fn retraced_clip(point: Point, was: Instance) -> vec4f {
    var corners = corner_positions(point);
    @if(RIGS) if has(was.flags, DEFORMS) {
        corners = mat3x3f(
            deformed(was, point.corners.x).position,
            deformed(was, point.corners.y).position,
            deformed(was, point.corners.z).position,
        );
    }
    let rows = shifted(was.cell_from_mesh, cell_offset(was.cell, earlier.origin));
    return projected(earlier.clip_from_frame, placed(rows, between_corners(corners, point.weights[0])));
}
