// A triangle's perspective-correct weights, from its corners in clip space. No corner is divided by
// its w, so the triangle may cross the plane of the eye (Olano and Greer, "Triangle Scan Conversion
// using 2D Homogeneous Coordinates").

import package::records::{Instance, Map};
import package::scene::{vertex_color, vertex_uv};
import package::vectors::cofactors;

// The matrix that takes (pixels right of `point`, pixels down, 1) to a multiple of the weights.
// Working from a point near the triangle keeps the digits of a small one.
fn weight_planes(clip: mat3x4f, point: vec2f) -> mat3x3f {
    let a = vec3f(clip[0].xy - point * clip[0].w, clip[0].w);
    let b = vec3f(clip[1].xy - point * clip[1].w, clip[1].w);
    let c = vec3f(clip[2].xy - point * clip[2].w, clip[2].w);
    return transpose(cofactors(mat3x3f(a, b, c)));
}

fn summing_to_one(weights: vec3f) -> vec3f {
    let sum = weights.x + weights.y + weights.z;
    return select(vec3f(1.0 / 3.0), weights / sum, abs(sum) > 1e-36);
}

// The columns are the weights at `offset`, and their change to the next pixel right and down. Snapping
// can cover a pixel that is just outside a sliver, so the weights themselves are kept inside.
fn weights_at(planes: mat3x3f, offset: vec2f) -> mat3x3f {
    let scaled = planes * vec3f(offset, 1.0);
    let here = summing_to_one(scaled);
    let inside = summing_to_one(max(here, vec3f()));
    return mat3x3f(inside, summing_to_one(scaled + planes[0]) - here, summing_to_one(scaled + planes[1]) - here);
}

// Coordinates and their changes. Working from the first corner keeps the digits of large ones.
fn blended_uvs(corners: mat3x2f, weights: mat3x3f) -> mat3x2f {
    let edges = mat2x2f(corners[1] - corners[0], corners[2] - corners[0]);
    return mat3x2f(corners[0] + edges * weights[0].yz, edges * weights[1].yz, edges * weights[2].yz);
}

fn corner_uvs(instance: Instance, corners: vec3u, map: Map) -> mat3x2f {
    return mat3x2f(
        vertex_uv(instance, corners.x, map),
        vertex_uv(instance, corners.y, map),
        vertex_uv(instance, corners.z, map),
    );
}

fn corner_colors(instance: Instance, corners: vec3u) -> mat3x4f {
    return mat3x4f(
        vertex_color(instance, corners.x),
        vertex_color(instance, corners.y),
        vertex_color(instance, corners.z),
    );
}
