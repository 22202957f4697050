// A point of a surface for deferred shading: its attributes are rebuilt from the pixel's triangle.

import package::barycentrics::{blended_uvs, corner_colors, corner_uvs, weight_planes, weights_at};
import package::records::{IS_DOUBLE_SIDED, Instance, Map, read_geometry};
import package::scene::{clip_triangle, corners_of, has, instances, is_turned_over, turned_normal, vertices};
import package::vectors::{linear_part, unpacked_direction};
import package::visibility::{Visible, sample_point};

struct Point {
    instance: Instance,
    corners: vec3u,
    clip: mat3x4f,
    // The weights, and their change to the next pixel right and down.
    weights: mat3x3f,
    shows_back: bool,
}

fn point_at(view: u32, pixel: vec2u, seen: Visible) -> Point {
    let instance = instances[seen.instance];
    let corners = corners_of(instance, seen.triangle);
    let clip = clip_triangle(instance, corners, view);
    let planes = weight_planes(clip, sample_point(pixel));
    let is_clockwise = dot(planes[2], vec3f(clip[0].w, clip[1].w, clip[2].w)) > 0.0;
    let shows_back = has(instance.flags, IS_DOUBLE_SIDED) && is_clockwise != is_turned_over(instance.flags, view);
    return Point(instance, corners, clip, weights_at(planes, vec2f()), shows_back);
}

fn point_uvs(point: Point, map: Map) -> mat3x2f {
    return blended_uvs(corner_uvs(point.instance, point.corners, map), point.weights);
}

fn point_color(point: Point) -> vec4f {
    return corner_colors(point.instance, point.corners) * point.weights[0];
}

// Of the front face, along the world's axes and of any length. So is the tangent.
fn point_normal(point: Point) -> vec3f {
    let at = point.instance.first_vertex + point.corners;
    let a = vertices[at.x];
    let b = vertices[at.y];
    let c = vertices[at.z];
    let given = mat3x3f(unpacked_direction(a.normal), unpacked_direction(b.normal), unpacked_direction(c.normal));
    var normal = given * point.weights[0];
    if dot(normal, normal) < 1e-12 {
        normal = cross(b.position - a.position, c.position - a.position);
    }
    return turned_normal(point.instance, normal);
}

fn point_tangent(point: Point) -> vec4f {
    let at = point.instance.first_vertex + read_geometry(point.instance.geometry).vertices + point.corners;
    let tangents = mat3x3f(vertices[at.x].position, vertices[at.y].position, vertices[at.z].position);
    let signs = bitcast<vec3f>(vec3u(vertices[at.x].normal, vertices[at.y].normal, vertices[at.z].normal));
    return vec4f(linear_part(point.instance.cell_from_mesh) * (tangents * point.weights[0]), dot(signs, point.weights[0]));
}
