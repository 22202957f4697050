//! What a material reads at a point of a triangle.

use glam::{DMat3, DVec3, Mat3, Vec4};

use super::{
    graph::{Evaluation, Given, Site},
    posed_scene::Instance,
    triangle::Point,
};
use crate::{bounds::cofactors, graph::Output, scene::Topology};

/// Alpha alone, which is all that a mask needs.
pub fn alpha(point: &Point) -> f32 {
    let graph = evaluation(point, |output| output == Output::Alpha);
    let replaced = graph.and_then(|mut graph| graph.share(Output::Alpha));
    replaced.map_or_else(|| point.mask_alpha(), |alpha| alpha.w)
}

/// The material's graph there, if it sets a `wanted` output.
pub fn evaluation<'a>(
    point: &Point<'a>,
    wanted: impl Fn(Output) -> bool,
) -> Option<Evaluation<'a>> {
    let Instance { material, geometry, textures, time_s, .. } = point.triangle.instance;
    let site = |point: Point| Site {
        uvs: geometry.uvs.each_ref().map(|set| point.attribute(set).unwrap_or_default()),
        color: point.attribute(&geometry.colors).unwrap_or(Vec4::ONE),
        positions: [
            point.attribute(&geometry.positions).unwrap_or_default(),
            point.position().as_vec3(),
        ],
    };
    let given = || Given { sites: point.with_neighbours().map(site), axes: axes(point), time_s };
    Evaluation::of(material, textures, wanted, given)
}

/// The tangent, the bitangent and the vertex normal, on the side that is seen. Without a tangent
/// the first two are zero.
pub fn axes(point: &Point) -> Mat3 {
    let (triangle, instance) = (point.triangle, point.triangle.instance);
    let world_from_mesh = instance.world_from_mesh.matrix3;
    let handedness = instance.handedness();
    let [a, b, c] = triangle.vertices.map(|vertex| instance.normal_and_tangent(vertex));
    let [normal, tangent] = [0, 1].map(|at| DMat3::from_cols(a[at], b[at], c[at]) * point.weights);

    let flat = || {
        let DMat3 { x_axis: a, y_axis: b, z_axis: c } = triangle.corners;
        let is_triangle = instance.geometry.topology == Topology::Triangles;
        is_triangle.then(|| (b - a).cross(c - a).normalize_or(DVec3::Z))
    };
    let Some(normal) = (cofactors(&world_from_mesh) * normal).try_normalize().or_else(flat) else {
        return Mat3::ZERO;
    };
    let normal = handedness * normal;
    let tangent = (world_from_mesh * tangent).reject_from_normalized(normal).normalize_or_zero();
    let is_flipped = point.attribute(&instance.geometry.tangents).is_some_and(|it| it.w < 0.0);
    let bitangent = normal.cross(tangent) * if is_flipped { -handedness } else { handedness };
    let side = if triangle.shows_back { -1.0 } else { 1.0 };
    DMat3::from_cols(tangent, bitangent, normal).as_mat3() * side
}
