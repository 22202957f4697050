//! Widens points and lines to quads of one pixel, after projection, as a vertex shader can.

use glam::{DVec2, DVec4, Vec4Swizzles};

use super::{clip, lens::Viewport};
use crate::scene::Topology;

/// The two triangles of a line or a point, in clip space. A point's two ends are the same.
pub fn triangles(
    viewport: &Viewport,
    topology: Topology,
    ends: [DVec4; 2],
) -> Option<[[DVec4; 3]; 2]> {
    let [start, end] = clip::cut_line(ends, viewport.mirror_plane)?;
    let pixel = 2.0 / viewport.size.as_dvec2();
    let (across, along) = if topology == Topology::Points {
        (DVec2::Y, DVec2::X)
    } else {
        let run = (end.xy() / end.w - start.xy() / start.w) / pixel;
        (run.try_normalize()?.perp(), DVec2::ZERO)
    };
    let corner = |end: DVec4, way: DVec2| end + (0.5 * way * pixel * end.w).extend(0.0).extend(0.0);
    let [a, b] = [across, -across].map(|side| corner(start, side - along));
    let [c, d] = [across, -across].map(|side| corner(end, side + along));
    Some([[a, b, c], [c, b, d]])
}
