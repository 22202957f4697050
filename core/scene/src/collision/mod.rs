//! Collision queries against the world boxes of posed primitives. Touching counts.

#[cfg(test)]
mod tests;

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use crate::{
    bounds::Aabb,
    pose::{Placed, Pose},
    scene::{NodeId, Scene},
};

/// A shape to test against the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// In world space.
    pub shape: Shape,
    /// A node is found only if its [`layers`](crate::scene::Node::layers) share a bit with these.
    pub layers: u32,
}

impl Query {
    /// A query that finds nodes in every layer.
    pub fn new(shape: Shape) -> Self {
        Self { shape, layers: u32::MAX }
    }

    /// The same query, for these layers only.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

/// The space that a query covers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid ball.
    #[non_exhaustive]
    Sphere {
        /// Its middle.
        centre: DVec3,
        /// Zero makes it a point.
        radius: f64,
    },
    /// A solid box along the world's axes.
    Box(Aabb),
    /// Part of a straight line.
    #[non_exhaustive]
    Ray {
        /// Where it starts.
        origin: DVec3,
        /// A unit vector.
        direction: DVec3,
        /// How far it goes. May be infinite.
        length: f64,
    },
}

impl Shape {
    /// A solid ball.
    pub fn sphere(centre: DVec3, radius: f64) -> Self {
        Self::Sphere { centre, radius }
    }

    /// Part of a straight line, along the unit vector `direction`.
    pub fn ray(origin: DVec3, direction: DVec3, length: f64) -> Self {
        Self::Ray { origin, direction, length }
    }

    /// The [`Hit::distance`] to `bounds`, if the two meet. A shape that holds NaN meets nothing.
    fn distance_to(&self, bounds: &Aabb) -> Option<f64> {
        if bounds.is_empty() {
            return None;
        }
        match *self {
            Self::Sphere { centre, radius } => {
                (centre.max(bounds.min).min(bounds.max).distance(centre) <= radius).then_some(0.0)
            }
            Self::Box(Aabb { min, max }) => {
                (min.cmple(max) & min.cmple(bounds.max) & bounds.min.cmple(max))
                    .all()
                    .then_some(0.0)
            }
            Self::Ray { origin, direction, length } => {
                entry_distance(origin, direction, bounds).filter(|&entry| entry <= length)
            }
        }
    }
}

/// Narrows the ray to its stretch between each pair of opposite faces in turn.
fn entry_distance(origin: DVec3, direction: DVec3, bounds: &Aabb) -> Option<f64> {
    if !(origin.is_finite() && direction.is_finite()) {
        return None;
    }
    let (mut entry, mut exit) = (0.0_f64, f64::INFINITY);
    for axis in 0..3 {
        let faces = [bounds.min, bounds.max].map(|corner| corner[axis] - origin[axis]);
        if direction[axis] != 0.0 {
            let [one, other] = faces.map(|face| face / direction[axis]);
            if one.min(other) > entry {
                entry = one.min(other);
            }
            exit = exit.min(one.max(other));
        } else if faces[0] > 0.0 || faces[1] < 0.0 {
            return None;
        }
    }
    (entry <= exit).then_some(entry)
}

/// A query met the box of one of a node's primitives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The query's position in the list that was asked.
    pub query: usize,
    /// The node that draws the mesh.
    pub node: NodeId,
    /// How far along a ray it enters the nearest box. Zero from inside, and for other shapes.
    pub distance: f32,
}

impl Hit {
    #[doc(hidden)]
    pub fn new(query: usize, node: NodeId, distance: f32) -> Self {
        Self { query, node, distance }
    }

    /// Keeps the nearest hit of each query and node, and sorts by query, distance and node.
    #[doc(hidden)]
    pub fn tidy(hits: &mut Vec<Self>) {
        let nearer = |a: &Self, b: &Self| a.distance.total_cmp(&b.distance);
        hits.sort_unstable_by(|a, b| (a.query, a.node).cmp(&(b.query, b.node)).then(nearer(a, b)));
        hits.dedup_by_key(|hit| (hit.query, hit.node));
        hits.sort_by(|a, b| a.query.cmp(&b.query).then(nearer(a, b)));
    }
}

/// What a frame shows in one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picked {
    /// From the top left.
    pub pixel: UVec2,
    /// `None` for the background, and outside the picture.
    pub node: Option<NodeId>,
    /// The distance along the view axis; 0 for the background.
    pub depth: f32,
}

impl Picked {
    #[doc(hidden)]
    pub fn new(pixel: UVec2, node: Option<NodeId>, depth: f32) -> Self {
        Self { pixel, node, depth }
    }
}

impl Scene {
    /// What each query meets at `time_s`, worked out on the CPU: one hit for each query and node,
    /// sorted by query, distance and node.
    pub fn collide(&self, queries: &[Query], time_s: f32) -> Vec<Hit> {
        let Placed { instances, bvh } = Placed::new(self, &Pose::at(self, time_s));
        let answer = |(query, Query { shape, layers }): (usize, &Query)| {
            let mut hits = Vec::new();
            let found = |instance: usize, distance: f64| {
                let (node, _) = instances[instance];
                if self.nodes[node.index()].layers & layers != 0 {
                    hits.push(Hit { query, node, distance: distance as f32 });
                }
            };
            bvh.search(|bounds| shape.distance_to(bounds), found);
            hits
        };
        let mut hits = queries.par_iter().enumerate().flat_map_iter(answer).collect();
        Hit::tidy(&mut hits);
        hits
    }
}
