//! The posed primitives of a scene, ready to be searched.

use rayon::prelude::*;

use super::{NODES_A_TASK, Pose};
use crate::{
    bounds::Aabb,
    scene::{NodeId, Primitive, Scene},
    spatial::Bvh,
};

/// Every primitive that a node draws, and where it is.
pub(crate) struct Placed {
    /// In the scene's order.
    pub instances: Vec<(NodeId, Primitive)>,
    /// Over the world box of each.
    pub bvh: Bvh,
}

impl Placed {
    /// With the boxes that collision queries meet.
    pub fn new(scene: &Scene, pose: &Pose) -> Self {
        Self::within(scene, |node, primitive| pose.primitive_bounds(scene, node, primitive))
    }

    /// With boxes that hold all that is drawn, for culling.
    pub fn as_drawn(scene: &Scene, pose: &Pose) -> Self {
        Self::within(scene, |node, primitive| pose.drawn_bounds(scene, node, primitive))
    }

    fn within(scene: &Scene, box_of: impl Fn(NodeId, Primitive) -> Aabb + Sync) -> Self {
        let instances: Vec<_> = scene.instances().collect();
        let bounds = |&(node, primitive): &_| box_of(node, primitive);
        let boxes: Vec<_> = instances.par_iter().with_min_len(NODES_A_TASK).map(bounds).collect();
        Self { bvh: Bvh::new(&boxes), instances }
    }
}
