//! What an instance that moves or deforms has of its own, and the list of those that deform.

use std::collections::{BTreeMap, BTreeSet};

use claykiln_scene::{
    pose::deforms,
    scene::{NodeId, Primitive, Scene},
};
use glam::UVec3;

use super::{
    allocator::{Allocated, Allocator, Space},
    anchors::Anchors,
    buffers::Writer,
    instances::Parts,
};
use crate::{
    error::RenderError,
    layout::{self, CHUNK_VERTICES, DEFORMS, Instance, MOVES, Rig, quads_of},
};

struct Rigged {
    at: u32,
    record: Rig,
    morphs: usize,
    /// For one that deforms: its first vertex, and how many chunks they make.
    deformed: Option<[u32; 2]>,
}

#[derive(Default)]
pub(crate) struct Rigs {
    by_instance: BTreeMap<u32, Allocated<Rigged>>,
    /// The instances that deform, in any order.
    actors: Vec<u32>,
    /// The word at which the device lists them, and how many it has room for.
    list: Option<Allocated<(u32, usize)>>,
    /// Places in that list.
    unwritten: BTreeSet<usize>,
    /// Of all their vertices.
    pub chunks: u64,
}

impl Rigs {
    pub fn actor_count(&self) -> u32 {
        self.actors.len() as u32
    }

    pub fn actors_word(&self) -> u32 {
        self.list.as_ref().map_or(0, |list| list.0)
    }

    pub(super) fn has(&self, instance: u32) -> bool {
        self.by_instance.contains_key(&instance)
    }

    pub(super) fn add(
        &mut self,
        (instance, node, primitive): (u32, NodeId, Primitive),
        scene: &Scene,
        parts: Parts,
        allocator: &mut Allocator,
    ) {
        let geometry = &parts.geometries[primitive.geometry];
        let skin = scene.skin_of(node, primitive).and(scene.nodes[node.index()].skin);
        let joints = skin.map_or(0, |_| scene.geometries[primitive.geometry.index()].joints_needed);
        let morphs = geometry.record.morph_count as usize;
        let rigged = allocator.allocate(|allocator| Rigged {
            at: allocator
                .reserve_with::<Rig, f32>(4 * quads_of::<layout::Anchor>() as usize + morphs),
            record: Rig {
                joints: skin.map_or(0, |skin| parts.animation.joints_of(skin)),
                joint_count: joints as u32,
                pose: allocator.take(Space::Poses, 3 * joints + morphs),
                actor: self.actor_count(),
                unused: UVec3::ZERO,
                link: parts.animation.link_of(node),
            },
            morphs,
            deformed: deforms(scene, node, primitive).then(|| {
                let first = allocator.take(Space::Vertices, geometry.vertex_room());
                [first, geometry.record.vertices.div_ceil(CHUNK_VERTICES)]
            }),
        });
        if let Some([_, chunks]) = rigged.deformed {
            self.chunks += u64::from(chunks);
            self.unwritten.insert(self.actors.len());
            self.actors.push(instance);
        }
        self.by_instance.insert(instance, rigged);
    }

    /// The last actor takes the place of one that goes. This gives that one, whose rig has changed.
    pub(super) fn remove(&mut self, instance: u32, allocator: &mut Allocator) -> Option<u32> {
        let rigged = self.by_instance.remove(&instance)?;
        let (place, deformed) = (rigged.record.actor, rigged.deformed);
        allocator.release([rigged]);
        self.chunks -= u64::from(deformed?[1]);
        self.actors.swap_remove(place as usize);
        let moved = *self.actors.get(place as usize)?;
        self.by_instance.get_mut(&moved)?.record.actor = place;
        self.unwritten.insert(place as usize);
        Some(moved)
    }

    pub(super) fn release(self, allocator: &mut Allocator) {
        allocator.release(self.by_instance.into_values());
        allocator.release(self.list);
    }

    /// Finds room for the list, once all have been added.
    pub(super) fn place_list(&mut self, allocator: &mut Allocator) {
        let count = self.actors.len();
        if self.list.as_ref().map_or(0, |list| list.1) < count {
            allocator.release(self.list.take());
            self.list =
                Some(allocator.allocate(|it| (it.reserve_words::<u32>(2 * count), 2 * count)));
            self.unwritten = (0..count).collect();
        }
    }

    pub(super) fn write_list(&mut self, out: &mut Writer) -> Result<(), RenderError> {
        let places = std::mem::take(&mut self.unwritten);
        let mut places = places.range(..self.actors.len());
        places.try_for_each(|&at| out.words(self.actors_word() + at as u32, &[self.actors[at]]))
    }

    /// Has an instance's record name its rig, and says whether it has one.
    pub(super) fn attach(&self, instance: u32, record: &mut Instance) -> bool {
        let Some(rigged) = self.by_instance.get(&instance) else { return false };
        (record.rig, record.flags) = (rigged.at, record.flags | MOVES);
        if let Some([first_vertex, _]) = rigged.deformed {
            (record.first_vertex, record.flags) = (first_vertex, record.flags | DEFORMS);
        }
        true
    }

    pub(super) fn write(
        &self,
        (instance, node): (u32, NodeId),
        anchors: &mut Anchors,
        parts: Parts,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let rigged = &self.by_instance[&instance];
        let mut weights = anchors.scene.nodes[node.index()].morph_weights.to_vec();
        weights.resize(rigged.morphs, 0.0);
        let at = out.quads(rigged.at, &[rigged.record])?;
        let at = out.quads(at, &[parts.animation.record_of(anchors.of(node))])?;
        out.quads(at, &weights).map(drop)
    }
}

/// Whether an instance deforms, or animation can move it.
pub(super) fn is_needed(anchors: &mut Anchors, node: NodeId, primitive: Primitive) -> bool {
    deforms(anchors.scene, node, primitive)
        || (!anchors.scene.channels_by_node.is_empty() && anchors.of(node).link.is_some())
}

pub(super) fn are_any_needed(scene: &Scene, mut nodes: impl Iterator<Item = NodeId>) -> bool {
    let anchors = &mut Anchors::new(scene);
    nodes.any(|node| scene.primitives_of(node).iter().any(|&it| is_needed(anchors, node, it)))
}
