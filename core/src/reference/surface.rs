//! Works out the normals and the material's values at a point.

use glam::{DMat3, DVec3, Vec3};

use super::{stage::cofactors, texture::Textures, triangle::Point};
use crate::scene::{Encoding, Material};

/// Below this, a highlight is too narrow for a pixel or for single precision.
const MIN_ROUGHNESS: f32 = 0.045;

/// All that lighting needs to know of a point.
pub(super) struct Surface {
    pub position: DVec3,
    pub vertex_normal: Vec3,
    /// With the normal map.
    pub normal: Vec3,
    pub base_color: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub occlusion: f32,
    pub emission: Vec3,
    pub unlit: bool,
    pub planar_reflection: bool,
}

impl Surface {
    pub fn at(point: &Point, textures: &Textures) -> Self {
        let material = point.triangle.instance.material;
        let linear =
            |texture: &Option<_>| point.sample(textures, texture.as_ref(), Encoding::Linear);
        let metallic_roughness = linear(&material.metallic_roughness_texture);
        let occlusion = linear(&material.occlusion_texture).x;
        let emission = point.sample(textures, material.emissive_texture.as_ref(), Encoding::Srgb);
        let [vertex_normal, normal] = normals(point, textures);
        Self {
            position: point.position(),
            vertex_normal,
            normal,
            base_color: point.base_color(textures).truncate(),
            metallic: (material.metallic * metallic_roughness.z).clamp(0.0, 1.0),
            roughness: (material.roughness * metallic_roughness.y).clamp(MIN_ROUGHNESS, 1.0),
            occlusion: 1.0 + material.occlusion_strength * (occlusion - 1.0),
            emission: material.emissive * emission.truncate(),
            unlit: material.unlit,
            planar_reflection: material.planar_reflection,
        }
    }
}

/// The vertex normal and the mapped normal, on the side that is seen.
pub(super) fn normals(point: &Point, textures: &Textures) -> [Vec3; 2] {
    let (triangle, instance) = (point.triangle, point.triangle.instance);
    let world_from_mesh = instance.world_from_mesh.matrix3;
    let handedness = if instance.is_mirrored() { -1.0 } else { 1.0 };
    let [a, b, c] = triangle.vertices.map(|vertex| instance.normal_and_tangent(vertex));
    let [normal, tangent] = [0, 1].map(|at| DMat3::from_cols(a[at], b[at], c[at]) * point.weights);

    let flat = || {
        let DMat3 { x_axis: a, y_axis: b, z_axis: c } = triangle.corners;
        (b - a).cross(c - a).normalize_or(DVec3::Z)
    };
    let normal =
        handedness * (cofactors(&world_from_mesh) * normal).try_normalize().unwrap_or_else(flat);

    let Material { normal_texture, normal_scale, .. } = instance.material;
    let mapped = normal_texture.as_ref().and_then(|texture| {
        let tangent = (world_from_mesh * tangent).reject_from_normalized(normal).try_normalize()?;
        let sign = if point.attribute(&instance.geometry.tangents)?.w < 0.0 { -1.0 } else { 1.0 };
        let bitangent = normal.cross(tangent) * sign * handedness;
        let texel = point.sample(textures, Some(texture), Encoding::Linear).truncate();
        let local = (2.0 * texel - 1.0) * Vec3::new(*normal_scale, *normal_scale, 1.0);
        (DMat3::from_cols(tangent, bitangent, normal) * local.as_dvec3()).try_normalize()
    });
    let side = if triangle.shows_back { -1.0 } else { 1.0 };
    [normal, mapped.unwrap_or(normal)].map(|outward| side * outward.as_vec3())
}
