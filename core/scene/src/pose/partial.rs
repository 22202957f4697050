//! Brings a part of a pose up to date, at a cost that follows the size of that part.

use glam::DAffine3;
use rayon::prelude::*;

use super::{Moment, NODES_A_TASK, Pose};
use crate::scene::{NodeId, Primitive, Scene};

impl Pose {
    /// Poses `nodes`, which may be new. They are in rising order, and a parent that is not among them
    /// stays.
    pub fn advance(&mut self, scene: &Scene, nodes: &[NodeId], time_s: f32) {
        self.world_from_node.resize(scene.nodes.len(), DAffine3::IDENTITY);
        self.weight_spans.resize(scene.nodes.len(), 0..0);
        let sample = |&node: &NodeId| {
            let moment = Moment { scene, playback: scene.playback_of(node), time_s };
            (moment, moment.parent_from_node(node))
        };
        let sampled: Vec<_> = nodes.par_iter().with_min_len(NODES_A_TASK).map(sample).collect();
        for (&node, (moment, parent_from_node)) in nodes.iter().zip(sampled) {
            let index = node.index();
            self.world_from_node[index] = match scene.nodes[index].parent {
                Some(parent) => self.world_from_node[parent.index()] * parent_from_node,
                None => parent_from_node,
            };
            let (span, count) = (&mut self.weight_spans[index], scene.morph_target_count(node));
            if span.len() != count {
                *span = self.weights.len() as u32..(self.weights.len() + count) as u32;
                self.weights.resize(span.end as usize, 0.0);
            }
            let weights = &mut self.weights[span.start as usize..span.end as usize];
            for (target, weight) in weights.iter_mut().enumerate() {
                *weight = moment.morph_weight(node, target);
            }
        }
    }

    /// Whether a primitive is drawn as its mirror image. A skinned one goes by its first joint.
    pub fn mirrors(&self, scene: &Scene, node: NodeId, primitive: Primitive) -> bool {
        let first_joint =
            scene.skin_of(node, primitive).and_then(|skin| self.world_from_bind(skin).next());
        first_joint.unwrap_or(self.world_from_node[node.index()]).matrix3.determinant() < 0.0
    }
}
