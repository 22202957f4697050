//! Splits a geometry where a speck or a floor may have been merged into it, and measures the pieces.

use glam::{DVec3, Vec3};

use crate::{
    bounds::Aabb,
    scene::{Geometry, Topology},
};

/// Each split halves a piece or takes the large elements from it, so this finds a few outliers, and
/// bounds the passes over a large mesh.
const MAX_SPLITS: u32 = 5;
/// A piece is split at a gap of this many 64ths of its length.
const MIN_GAP: u32 = 16;

/// Some of a geometry's triangles, lines or points, in its own space.
pub(super) struct Island {
    pub elements: Vec<u32>,
    /// Those that the elements use, each once.
    pub vertices: Vec<u32>,
    pub bounds: Aabb,
    /// The sum of its triangles' normals, each as long as its area. It is zero for a closed surface.
    pub facing: DVec3,
    /// The same with every component positive: its area as seen along each axis.
    pub areas: DVec3,
    /// Three times the volume that it wraps round the middle of its box; negative if it faces inward.
    pub flux: f64,
}

/// The vertices of an element. A line or a point repeats its last.
#[doc(hidden)]
pub fn corners(geometry: &Geometry, element: u32) -> [u32; 3] {
    let count = geometry.topology.corners();
    [0, 1, 2]
        .map(|corner: usize| geometry.indices[element as usize * count + corner.min(count - 1)])
}

fn positions(geometry: &Geometry, element: u32) -> [Vec3; 3] {
    corners(geometry, element).map(|vertex| geometry.positions[vertex as usize])
}

/// A triangle's normal, as long as its area.
pub(super) fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

pub(super) fn area_at_rest(geometry: &Geometry, element: u32) -> DVec3 {
    area_vector(positions(geometry, element).map(DVec3::from))
}

/// Every element that can show, in one island or a few.
#[doc(hidden)]
pub fn of(geometry: &Geometry) -> Vec<Island> {
    let all = 0..geometry.element_count() as u32;
    // Where its vertices will go is not known, so it stays whole.
    if !(geometry.morph_targets.is_empty() && geometry.influences.is_empty()) {
        return Vec::from_iter((!all.is_empty()).then(|| Island::new(geometry, all.collect())));
    }
    let shows = |&it: &u32| {
        geometry.topology != Topology::Triangles || area_at_rest(geometry, it) != DVec3::ZERO
    };
    let (mut islands, mut waiting) = (Vec::new(), vec![(all.filter(shows).collect::<Vec<_>>(), 0)]);
    while let Some((elements, splits)) = waiting.pop() {
        match (splits < MAX_SPLITS).then(|| split(geometry, &elements)).flatten() {
            Some(halves) => waiting.extend(halves.map(|half| (half, splits + 1))),
            None if elements.is_empty() => {}
            None => islands.push(Island::new(geometry, elements)),
        }
    }
    islands
}

/// At a wide gap along its longest side; or else into the elements that span half of it, and the rest.
fn split(geometry: &Geometry, elements: &[u32]) -> Option<[Vec<u32>; 2]> {
    let box_of = |element: u32| {
        let [a, b, c] = positions(geometry, element);
        [a.min(b).min(c), a.max(b).max(c)]
    };
    let whole =
        elements.iter().map(|&it| box_of(it)).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [min, max] = whole?;
    let (axis, length) = ((max - min).max_position(), (max - min).max_element());
    let bin = |point: Vec3| ((64.0 * (point[axis] - min[axis]) / length) as u32).min(63);
    let is_large = |[min, max]: [Vec3; 2]| (max - min).max_element() > length / 2.0;

    let (mut occupied, mut large) = (0_u64, 0);
    for corners in elements.iter().map(|&element| box_of(element)) {
        occupied |= (u64::MAX << bin(corners[0])) & (u64::MAX >> (63 - bin(corners[1])));
        large += usize::from(is_large(corners));
    }
    let gap = (1..64 - MIN_GAP)
        .find(|&start| (MIN_GAP..64).contains(&(occupied >> start).trailing_zeros()));
    let is_first = |&element: &u32| match gap {
        Some(gap) => bin(box_of(element)[0]) < gap,
        None => is_large(box_of(element)),
    };
    let splits = gap.is_some() || (1..elements.len()).contains(&large);
    splits.then(|| <(Vec<_>, Vec<_>)>::into(elements.iter().copied().partition(is_first)))
}

impl Island {
    fn new(geometry: &Geometry, elements: Vec<u32>) -> Self {
        let mut is_listed = vec![false; geometry.positions.len()];
        let used = elements.iter().flat_map(|&element| corners(geometry, element));
        let vertices = Vec::from_iter(
            used.filter(|&it| !std::mem::replace(&mut is_listed[it as usize], true)),
        );
        let bounds =
            Aabb::of_points(vertices.iter().map(|&it| geometry.positions[it as usize].into()));
        let (mut facing, mut areas, mut flux) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for corners in elements.iter().map(|&it| positions(geometry, it).map(DVec3::from)) {
            let area = area_vector(corners);
            (facing, areas) = (facing + area, areas + area.abs());
            flux += area.dot(corners[0] - bounds.centre());
        }
        Self { elements, vertices, bounds, facing, areas, flux }
    }
}
