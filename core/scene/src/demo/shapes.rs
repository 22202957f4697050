//! Simple shapes with normals, texture coordinates and tangents.
//!
//! Seen from outside, `u` runs right and `v` down, as in glTF. Each shape is centred on the origin.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Mat3, UVec2, Vec2, Vec3};

use crate::scene::Geometry;

/// A point of a [`surface`].
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// In object space.
    pub position: Vec3,
    /// The unit normal.
    pub normal: Vec3,
    /// The unit vector along which `u` grows.
    pub tangent: Vec3,
}

/// A sheet of `cells`, with `vertex` called for texture coordinates from 0 to 1.
pub fn surface(cells: impl Into<UVec2>, vertex: impl Fn(Vec2) -> Vertex) -> Geometry {
    let cells = cells.into().max(UVec2::ONE);
    let stride = cells.x + 1;
    let mut sheet = Geometry::default();
    for corner in 0..stride * (cells.y + 1) {
        let cell = UVec2::new(corner % stride, corner / stride);
        let uv = cell.as_vec2() / cells.as_vec2();
        let Vertex { position, normal, tangent } = vertex(uv);
        sheet.positions.push(position);
        sheet.normals.push(normal);
        sheet.tangents.push(tangent.extend(1.0));
        sheet.uvs[0].push(uv);
        if cell.cmplt(cells).all() {
            sheet.indices.extend([0, stride, 1, 1, stride, stride + 1].map(|step| corner + step));
        }
    }
    sheet
}

/// A rectangle that faces +Z.
pub fn quad(size: impl Into<Vec2>) -> Geometry {
    flat(UVec2::ONE, size.into(), Vec3::Z, Vec3::X)
}

/// A floor of `cells` that faces +Y, with `size` along X and Z.
pub fn grid(size: impl Into<Vec2>, cells: impl Into<UVec2>) -> Geometry {
    flat(cells.into(), size.into(), Vec3::Y, Vec3::X)
}

fn flat(cells: UVec2, size: Vec2, normal: Vec3, tangent: Vec3) -> Geometry {
    surface(cells, |uv| {
        let along = (uv - 0.5) * size;
        Vertex { position: along.x * tangent + along.y * tangent.cross(normal), normal, tangent }
    })
}

/// A box that shows the whole texture on each face.
pub fn cuboid(size: impl Into<Vec3>) -> Geometry {
    let size = size.into();
    let normals = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    merge(normals.map(|normal| {
        let tangent = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let face_size = [tangent, tangent.cross(normal)].map(|axis| axis.abs().dot(size));
        translated(flat(UVec2::ONE, face_size.into(), normal, tangent), normal * size / 2.0)
    }))
}

/// A ball with `segments` round its equator.
pub fn sphere(radius: f32, segments: u32) -> Geometry {
    revolved([segments, segments / 2], |v| {
        let normal = Vec2::from_angle(FRAC_PI_2 - v * PI);
        ((radius * normal).with_x(radius * normal.x.max(0.0)), normal)
    })
}

/// A ring round the Y axis, with `segments` along it.
pub fn torus(ring_radius: f32, tube_radius: f32, segments: u32) -> Geometry {
    revolved([segments, segments / 2], |v| {
        let normal = Vec2::from_angle(PI - v.fract() * TAU);
        (ring_radius * Vec2::X + tube_radius * normal, normal)
    })
}

/// `profile`, a list of (radius, height) from top to bottom, turned round the Y axis.
///
/// The surface is smooth, except for a crease wherever a point is given twice.
pub fn lathe(profile: &[[f32; 2]], segments: u32) -> Geometry {
    let Some(last) = profile.len().checked_sub(1) else { return Geometry::default() };
    let point = |index: usize| Vec2::from(profile[index.min(last)]);
    revolved([segments, last as u32], |v| {
        let index = (v * last as f32).round() as usize;
        let before = (point(index) - point(index.saturating_sub(1))).normalize_or_zero();
        let after = (point(index + 1) - point(index)).normalize_or_zero();
        (point(index), (before + after).perp().normalize_or(Vec2::X))
    })
}

/// `outline` gives a point and its normal, each as (radius, height), for every `v`.
fn revolved(cells: [u32; 2], outline: impl Fn(f32) -> (Vec2, Vec2)) -> Geometry {
    let mut shape = surface(cells, |uv| {
        let (point, normal) = outline(uv.y);
        // `fract` puts both sides of the seam, which is at the back, on the very same points.
        let turn = Mat3::from_rotation_y(uv.x.fract() * TAU + FRAC_PI_2);
        Vertex {
            position: turn * point.extend(0.0),
            normal: turn * normal.extend(0.0),
            tangent: turn * Vec3::NEG_Z,
        }
    });
    // Poles and creases leave triangles with no area.
    let has_area = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|index| shape.positions[index as usize]);
        (b - a).cross(c - a) != Vec3::ZERO
    };
    shape.indices =
        shape.indices.as_chunks().0.iter().filter(has_area).flatten().copied().collect();
    shape
}

/// `shape`, moved by `offset`.
pub fn translated(shape: Geometry, offset: impl Into<Vec3>) -> Geometry {
    transformed(shape, Affine3A::from_translation(offset.into()))
}

/// `shape` after `transform`, which may mirror it. Morph targets stay as they are.
pub fn transformed(mut shape: Geometry, transform: Affine3A) -> Geometry {
    let for_normals = transform.matrix3.inverse().transpose();
    let handedness = transform.matrix3.determinant().signum();
    for position in &mut shape.positions {
        *position = transform.transform_point3(*position);
    }
    for normal in &mut shape.normals {
        *normal = (for_normals * *normal).normalize_or_zero();
    }
    for tangent in &mut shape.tangents {
        let direction = transform.transform_vector3(tangent.truncate()).normalize_or_zero();
        *tangent = direction.extend(tangent.w * handedness);
    }
    if handedness < 0.0 && shape.triangle_count() > 0 {
        shape.indices.chunks_exact_mut(3).for_each(<[u32]>::reverse);
    }
    shape
}

/// One geometry from `parts`, which must all have the same topology and attributes, and no morph
/// targets.
pub fn merge(parts: impl IntoIterator<Item = Geometry>) -> Geometry {
    let mut whole = Geometry::default();
    for part in parts {
        let first_vertex = whole.positions.len() as u32;
        whole.topology = part.topology;
        whole.indices.extend(part.indices.iter().map(|index| first_vertex + index));
        whole.positions.extend(part.positions);
        whole.normals.extend(part.normals);
        whole.tangents.extend(part.tangents);
        whole.colors.extend(part.colors);
        for (all, uvs) in whole.uvs.iter_mut().zip(part.uvs) {
            all.extend(uvs);
        }
        whole.influences.resize_with(part.influences.len(), Vec::new);
        for (all, influences) in whole.influences.iter_mut().zip(part.influences) {
            all.extend(influences);
        }
    }
    whole
}

#[cfg(test)]
mod tests {
    use super::*;

    fn volume(shape: &Geometry) -> f32 {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| shape.positions[index as usize]);
        shape
            .indices
            .as_chunks()
            .0
            .iter()
            .map(corners)
            .map(|[a, b, c]| a.cross(b).dot(c) / 6.0)
            .sum()
    }

    fn solids() -> [(Geometry, f32); 5] {
        let can = [[0.0, 2.0], [1.0, 2.0], [1.0, 2.0], [1.0, 0.0], [1.0, 0.0], [0.0, 0.0]];
        let mirror = Affine3A::from_scale(Vec3::new(-2.0, 1.0, 1.0));
        [
            (cuboid([1.0, 2.0, 3.0]), 6.0),
            (sphere(1.0, 64), 4.0 / 3.0 * PI),
            (torus(2.0, 0.5, 64), PI * PI),
            (lathe(&can, 64), TAU),
            (transformed(cuboid(Vec3::ONE), mirror), 2.0),
        ]
    }

    #[test]
    fn solids_enclose_their_volume() {
        for (shape, expected) in solids() {
            assert!((volume(&shape) / expected - 1.0).abs() < 0.01, "{expected}");
        }
    }

    #[test]
    fn normals_face_out_and_tangent_frames_follow_the_texture() {
        for (shape, _) in solids() {
            for triangle in shape.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| index as usize);
                let edges = [b, c].map(|end| shape.positions[end] - shape.positions[a]);
                let steps = [b, c].map(|end| shape.uvs[0][end] - shape.uvs[0][a]);
                let sign = steps[0].perp_dot(steps[1]).signum();
                let right = sign * (edges[0] * steps[1].y - edges[1] * steps[0].y);
                let up = sign * (edges[0] * steps[1].x - edges[1] * steps[0].x);
                let (normal, tangent) = (shape.normals[a], shape.tangents[a]);
                assert!(normal.angle_between(edges[0].cross(edges[1])) < 0.2);
                assert!(tangent.truncate().angle_between(right) < 0.2);
                assert!((normal.cross(tangent.truncate()) * tangent.w).angle_between(up) < 0.2);
            }
        }
    }
}
