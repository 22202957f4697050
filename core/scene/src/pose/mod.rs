//! Animation on the CPU: where every node is at one time, and the boxes round what they draw.

mod keyframes;
mod partial;
mod placed;
mod playback;
mod properties;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::DAffine3;
pub(crate) use placed::Placed;
use playback::Moment;
use rayon::prelude::*;

use crate::{
    bounds::Aabb,
    scene::{Node, NodeId, Playback, Primitive, Scene, Skin},
    view::Camera,
};

/// Fewer nodes than this are not worth another thread.
const NODES_A_TASK: usize = 1024;

/// Every node's world matrix and morph weights at one time.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Pose {
    /// One for each node.
    pub world_from_node: Vec<DAffine3>,
    weights: Vec<f32>,
    /// Where each node's weights are.
    weight_spans: Vec<Range<u32>>,
}

impl Pose {
    /// The pose when the view's clock reads `time_s`.
    pub fn at(scene: &Scene, time_s: f32) -> Self {
        let mut playbacks: Vec<&Playback> = Vec::with_capacity(scene.nodes.len());
        for (id, node) in places(scene) {
            let inherited = node.parent.map_or(&scene.playback, |parent| playbacks[parent.index()]);
            playbacks.push(scene.playbacks.get(&id).unwrap_or(inherited));
        }
        Self::of(scene, |node| Moment { scene, playback: playbacks[node.index()], time_s })
    }

    /// The nodes' own transforms and weights, with no clip playing.
    pub fn at_rest(scene: &Scene) -> Self {
        Self::of(scene, |_| Moment { scene, playback: &Playback::Still, time_s: 0.0 })
    }

    fn of<'a>(scene: &Scene, moment: impl Fn(NodeId) -> Moment<'a> + Sync) -> Self {
        let local = |id| moment(id).parent_from_node(id);
        let mut world_from_node: Vec<_> = node_ids(scene).map(local).collect();
        let (mut weights, mut weight_spans) = (Vec::new(), Vec::with_capacity(scene.nodes.len()));
        for (id, node) in places(scene) {
            if let Some(parent) = node.parent {
                world_from_node[id.index()] =
                    world_from_node[parent.index()] * world_from_node[id.index()];
            }
            let (first, targets) = (weights.len() as u32, 0..scene.morph_target_count(id));
            weights.extend(targets.map(|target| moment(id).morph_weight(id, target)));
            weight_spans.push(first..weights.len() as u32);
        }
        Self { world_from_node, weights, weight_spans }
    }

    /// One for each morph target of the node's mesh.
    pub fn weights(&self, node: NodeId) -> &[f32] {
        let Range { start, end } = self.weight_spans[node.index()];
        &self.weights[start as usize..end as usize]
    }

    /// For each joint, the matrix that takes a vertex bound to it into the world.
    pub fn world_from_bind(&self, skin: &Skin) -> impl Iterator<Item = DAffine3> {
        let matrix = |&(joint, joint_from_bind): &(NodeId, glam::Affine3A)| {
            self.world_from_node[joint.index()] * joint_from_bind.as_daffine3()
        };
        skin.joints.iter().map(matrix)
    }

    /// The world box of one of the primitives that `node` draws, before any vertex offset.
    pub fn primitive_bounds(&self, scene: &Scene, node: NodeId, primitive: Primitive) -> Aabb {
        let geometry = &scene.geometries[primitive.geometry.index()];
        let offsets = geometry.deform_bounds.morph_offsets(self.weights(node));
        let posed = |(rest, world_from_rest): (&Aabb, DAffine3)| {
            Aabb::new(rest.min + offsets.min, rest.max + offsets.max).transformed(&world_from_rest)
        };
        let Some(skin) = scene.skin_of(node, primitive) else {
            return posed((&geometry.bounds, self.world_from_node[node.index()]));
        };
        let joints = geometry.deform_bounds.joints.iter().zip(self.world_from_bind(skin));
        joints.map(posed).fold(Aabb::EMPTY, Aabb::union)
    }

    /// That box, with room for wherever the material's graph may move a vertex.
    pub fn drawn_bounds(&self, scene: &Scene, node: NodeId, primitive: Primitive) -> Aabb {
        let reach = scene.materials[primitive.material.index()].reach().as_dvec3();
        self.primitive_bounds(scene, node, primitive).widened(reach)
    }

    /// The box round all that is drawn.
    pub fn bounds(&self, scene: &Scene) -> Aabb {
        let boxes = node_ids(scene).flat_map_iter(|node| {
            let primitives = scene.primitives_of(node).iter();
            primitives.map(move |&primitive| self.drawn_bounds(scene, node, primitive))
        });
        boxes.reduce(|| Aabb::EMPTY, Aabb::union)
    }
}

/// Every node, with the blanks in the places of removed ones.
fn places(scene: &Scene) -> impl Iterator<Item = (NodeId, &Node)> {
    (0..).zip(scene.nodes.iter()).map(|(place, node)| (scene.nodes.id_of(place), node))
}

/// The ids of the same.
fn node_ids(scene: &Scene) -> impl IndexedParallelIterator<Item = NodeId> {
    let places = (0..scene.nodes.len() as u32).into_par_iter().with_min_len(NODES_A_TASK);
    places.map(|place| scene.nodes.id_of(place))
}

impl Scene {
    /// Where `node` is when the view's clock reads `time_s`, if this scene has it.
    pub fn world_from_node(&self, node: NodeId, time_s: f32) -> Option<DAffine3> {
        self.node(node)?;
        let mut moment = Moment { scene: self, playback: self.playback_of(node), time_s };
        let mut above_from_node = DAffine3::IDENTITY;
        for above in self.ancestry(node) {
            above_from_node = moment.parent_from_node(above) * above_from_node;
            if let Some(parent) = self.nodes[above.index()].parent
                && self.playbacks.contains_key(&above)
            {
                moment.playback = self.playback_of(parent);
            }
        }
        Some(above_from_node)
    }

    /// The camera on `node` at `time_s`, if it carries one.
    pub fn camera(&self, node: NodeId, time_s: f32) -> Option<Camera> {
        let projection = self.projection_at(node, time_s)?;
        Some(Camera::on_node(&self.world_from_node(node, time_s)?, projection))
    }

    /// A box round every mesh at `time_s`, with room for vertex offsets. It is empty if nothing is
    /// drawn.
    pub fn bounds(&self, time_s: f32) -> Aabb {
        Pose::at(self, time_s).bounds(self)
    }

    /// Whether any playback is not [`Playback::Still`].
    pub(crate) fn plays(&self) -> bool {
        let mut playbacks = std::iter::once(&self.playback).chain(self.playbacks.values());
        playbacks.any(|playback| *playback != Playback::Still)
    }

    /// The skin that moves this primitive of `node`. A geometry with no influences has none.
    #[doc(hidden)]
    pub fn skin_of(&self, node: NodeId, primitive: Primitive) -> Option<&Skin> {
        let skin = self.nodes[node.index()].skin?;
        let influences = &self.geometries[primitive.geometry.index()].data.influences;
        (!influences.is_empty()).then(|| &self.skins[skin.index()])
    }

    /// The most morph targets that a primitive of `node` has.
    pub(crate) fn morph_target_count(&self, node: NodeId) -> usize {
        let count =
            |part: &Primitive| self.geometries[part.geometry.index()].data.morph_targets.len();
        self.primitives_of(node).iter().map(count).max().unwrap_or(0)
    }
}

#[doc(hidden)]
pub fn deforms(scene: &Scene, node: NodeId, primitive: Primitive) -> bool {
    let morph_targets = &scene.geometries[primitive.geometry.index()].data.morph_targets;
    scene.skin_of(node, primitive).is_some() || !morph_targets.is_empty()
}
