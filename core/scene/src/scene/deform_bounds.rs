//! Boxes that follow skins and morphs without a look at the vertices.
//!
//! A skinned vertex is a weighted mean of where each of its joints would put it. So it stays within
//! the box round every joint's own moved box of vertices.

use crate::{bounds::Aabb, scene::Geometry};
use glam::DVec3;

/// What bounds a geometry in any pose.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct DeformBounds {
    /// For each joint up to the last one used, the bind-space box of the vertices that it has weight
    /// on. An unused joint's is empty.
    pub joints: Vec<Aabb>,
    /// For each morph target, the box of its position offsets. Never empty: a target with no offsets
    /// has the origin alone.
    pub targets: Vec<Aabb>,
}

impl DeformBounds {
    pub fn of(geometry: &Geometry) -> Self {
        let mut joints = vec![Aabb::EMPTY; geometry.joints_needed()];
        for (vertex, position) in geometry.positions.iter().enumerate() {
            for (joint, _) in geometry.joints_of(vertex) {
                joints[joint] = joints[joint].union(Aabb::of_points([position.as_dvec3()]));
            }
        }
        let targets = geometry.morph_targets.iter().map(|target| {
            let offsets = Aabb::of_points(target.positions.iter().map(|offset| offset.as_dvec3()));
            if offsets.is_empty() { Aabb::of_points([DVec3::ZERO]) } else { offsets }
        });
        Self { joints, targets: targets.collect() }
    }

    /// The box of the offsets that these morph weights can add to a position.
    pub fn morph_offsets(&self, weights: &[f32]) -> Aabb {
        let mut sum = Aabb::of_points([DVec3::ZERO]);
        for (target, &weight) in self.targets.iter().zip(weights) {
            // A negative weight swaps the corners.
            let [one, other] = [target.min, target.max].map(|corner| corner * f64::from(weight));
            sum = Aabb::new(sum.min + one.min(other), sum.max + one.max(other));
        }
        sum
    }
}
