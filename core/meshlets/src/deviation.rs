//! Measures how far a simplified surface has left the vertices of the one that it replaces.
//!
//! The simplifier's own error is a mean distance to planes. It misses the worst point, and does not
//! see a flat part shrink or vanish within its own plane.

use std::collections::HashSet;

use glam::{Vec3, Vec3A};

struct Triangle {
    corners: [Vec3A; 3],
    least: Vec3A,
    most: Vec3A,
}

/// The greatest distance from a vertex of `before` to the triangles of `after`, or `known` if that
/// is more. A point is left as soon as it proves no worse than the worst so far (Taha and Hanbury,
/// "An Efficient Algorithm for Calculating the Exact Hausdorff Distance").
pub(super) fn deviation(positions: &[Vec3], before: &[u32], after: &[u32], known: f32) -> f32 {
    let triangle = |indices: &[u32; 3]| {
        let corners @ [a, b, c] = indices.map(|index| Vec3A::from(positions[index as usize]));
        Triangle { corners, least: a.min(b).min(c), most: a.max(b).max(c) }
    };
    let triangles: Vec<_> = after.as_chunks().0.iter().map(triangle).collect();
    let mut settled: HashSet<_> = after.iter().copied().collect();
    let (mut worst, mut start) = (known * known, 0);
    for &vertex in before.iter().filter(|&&vertex| settled.insert(vertex)) {
        let point = Vec3A::from(positions[vertex as usize]);
        let mut nearest = f32::INFINITY;
        // The next vertex is likely to be near the same triangle.
        for index in (start..triangles.len()).chain(0..start) {
            let Triangle { corners, least, most } = triangles[index];
            if point.max(least).min(most).distance_squared(point) >= nearest {
                continue;
            }
            let distance = squared_distance(point, corners);
            if distance < nearest {
                (nearest, start) = (distance, index);
            }
            if nearest <= worst {
                break;
            }
        }
        worst = worst.max(nearest);
    }
    worst.sqrt().max(known)
}

fn squared_distance(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> f32 {
    let edges = [(a, b - a), (b, c - b), (c, a - c)];
    if let Some(normal) = (b - a).cross(c - a).try_normalize()
        && edges.iter().all(|&(start, along)| normal.dot(along.cross(point - start)) >= 0.0)
    {
        return normal.dot(point - a).powi(2);
    }
    let to_edge = |(start, along): (Vec3A, Vec3A)| {
        let share = (point - start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
        point.distance_squared(start + along * share.clamp(0.0, 1.0))
    };
    edges.map(to_edge).into_iter().fold(f32::INFINITY, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_vertex_is_measured_to_a_face_an_edge_or_a_corner() {
        for (lost, distance) in
            [([1.0, 1.0, 2.0], 2.0), ([2.0, -3.0, 4.0], 5.0), ([-6.0, -8.0, 0.0], 10.0)]
        {
            let positions = [Vec3::ZERO, 4.0 * Vec3::X, 4.0 * Vec3::Y, lost.into()];
            assert_eq!(deviation(&positions, &[0, 1, 3], &[0, 1, 2], 0.5), distance);
        }
    }
}
