//! Cuts triangles and lines down to what can be projected (Sutherland and Hodgman).

use arrayvec::ArrayVec;
use glam::DVec4;

/// Triangles are cut this many half pictures from the middle, far enough out that few are, and near
/// enough that the edge functions of the largest picture fit in 64 bits.
const GUARD_BAND: f64 = 128.0;
const NEAR: DVec4 = DVec4::new(0.0, 0.0, -1.0, 1.0);
/// The near plane and the guard band, each positive on the inside. The far plane needs no cut: it is
/// tested in each pixel.
const PLANES: [DVec4; 5] = [
    NEAR,
    DVec4::new(1.0, 0.0, 0.0, GUARD_BAND),
    DVec4::new(-1.0, 0.0, 0.0, GUARD_BAND),
    DVec4::new(0.0, 1.0, 0.0, GUARD_BAND),
    DVec4::new(0.0, -1.0, 0.0, GUARD_BAND),
];

/// Each plane adds one corner to a convex polygon. The rest is room for rounding.
type Polygon = ArrayVec<DVec4, 16>;

/// Whether no plane cuts `point` away.
pub fn keeps(point: DVec4, mirror_plane: Option<DVec4>) -> bool {
    let is_in_band = point.x.abs().max(point.y.abs()) < GUARD_BAND * point.w;
    is_in_band && point.z <= point.w && mirror_plane.is_none_or(|plane| plane.dot(point) >= 0.0)
}

/// What is left of a triangle in clip space, in the same winding.
pub fn cut(corners: [DVec4; 3], mirror_plane: Option<DVec4>) -> Polygon {
    let whole = Polygon::from_iter(corners);
    PLANES.into_iter().chain(mirror_plane).fold(whole, |polygon, plane| {
        // Always from the inside out, so that two triangles cut a shared edge at the very same point.
        let crossing = |inside, outside| crossing(plane, inside, outside);
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let kept =
            edges.flat_map(|(&from, &to)| match [from, to].map(|end| plane.dot(end) >= 0.0) {
                [true, true] => [Some(from), None],
                [true, false] => [Some(from), Some(crossing(from, to))],
                [false, true] => [Some(crossing(to, from)), None],
                [false, false] => [None, None],
            });
        kept.flatten().take(polygon.capacity()).collect()
    })
}

/// What the near plane and the mirror leave of a line, if anything.
pub fn cut_line(ends: [DVec4; 2], mirror_plane: Option<DVec4>) -> Option<[DVec4; 2]> {
    std::iter::once(NEAR).chain(mirror_plane).try_fold(ends, |[start, end], plane| {
        match [start, end].map(|end| plane.dot(end) >= 0.0) {
            [true, true] => Some([start, end]),
            [true, false] => Some([start, crossing(plane, start, end)]),
            [false, true] => Some([crossing(plane, end, start), end]),
            [false, false] => None,
        }
    })
}

fn crossing(plane: DVec4, inside: DVec4, outside: DVec4) -> DVec4 {
    inside.lerp(outside, plane.dot(inside) / (plane.dot(inside) - plane.dot(outside)))
}

/// Whether a corner of a cut polygon is where it should be, give or take rounding.
pub fn is_near_band(point: DVec4) -> bool {
    point.is_finite() && point.x.abs().max(point.y.abs()) < 2.0 * GUARD_BAND * point.w
}
