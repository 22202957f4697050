//! Culls instances on the host: those that the forward passes draw, and where the table follows the
//! view, all the others too.
//!
//! Instances that stand still are in a hierarchy of boxes. The *loose* ones are tested one by one:
//! those with a rig, and those that were edited since the hierarchy was built.

use std::collections::BTreeSet;

use claykiln_scene::{
    bounds::Aabb,
    density_culling::BoundingSphere,
    pose::Pose,
    scene::{NodeId, Primitive, Scene},
    spatial::{Bvh, Frustum},
};
use rayon::prelude::*;

use super::instances::Instances;

/// Fewer instances than this are not worth another thread.
const MEMBERS_A_TASK: usize = 256;

/// The hierarchy is built again once one member in this many has been edited out of it.
const MEMBERS_AN_EDIT: usize = 8;

/// An instance that the host follows.
#[derive(Clone, Copy)]
pub(crate) struct HostInstance {
    pub instance: u32,
    node: NodeId,
    pub primitive: Primitive,
    /// With room for its vertex offset.
    pub bounds: Aabb,
    pub bounding_sphere: BoundingSphere,
    pub is_mirrored: bool,
    is_rigged: bool,
    is_loose: bool,
}

impl HostInstance {
    pub fn new(instance: u32, node: NodeId, primitive: Primitive, is_rigged: bool) -> Self {
        let (bounds, is_mirrored, is_loose) = (Aabb::EMPTY, false, is_rigged);
        let bounding_sphere = BoundingSphere::default();
        Self {
            instance,
            node,
            primitive,
            bounds,
            bounding_sphere,
            is_mirrored,
            is_rigged,
            is_loose,
        }
    }

    fn posed(self, scene: &Scene, pose: &Pose) -> Self {
        let bounds = pose.drawn_bounds(scene, self.node, self.primitive);
        let bounding_sphere = BoundingSphere::new(scene, pose, (self.node, self.primitive), bounds);
        Self {
            bounds,
            bounding_sphere,
            is_mirrored: pose.mirrors(scene, self.node, self.primitive),
            ..self
        }
    }

    pub fn deforms(&self, scene: &Scene) -> bool {
        claykiln_scene::pose::deforms(scene, self.node, self.primitive)
    }
}

pub(crate) struct HostCuller {
    /// In the order of their instances. One that is gone has empty bounds.
    members: Vec<HostInstance>,
    still: Bvh,
    rigged: Vec<usize>,
    edited: Vec<usize>,
    /// The nodes that decide where the rigged members are, in rising order.
    rig_nodes: Vec<NodeId>,
    /// Up to date for those, and for every node that animation cannot move.
    pose: Pose,
}

impl HostCuller {
    /// `None` if there is no member.
    pub(super) fn new(scene: &Scene, mut members: Vec<HostInstance>) -> Option<Self> {
        members.first()?;
        let pose = Pose::at_rest(scene);
        let each = members.par_iter_mut().with_min_len(MEMBERS_A_TASK);
        each.for_each(|member| *member = member.posed(scene, &pose));
        let rigged: Vec<_> = (0..members.len()).filter(|&index| members[index].is_rigged).collect();
        let (still, rig_nodes) = (hierarchy_of(&members), rig_nodes(scene, &members, &rigged));
        Some(Self { members, still, rigged, edited: Vec::new(), rig_nodes, pose })
    }

    pub fn member_count(&self) -> usize {
        self.members.len()
    }

    /// Drops the members of the instances that are `gone`, and takes in new ones, whose nodes
    /// [`Self::follow`] must be told of.
    pub(super) fn replace(&mut self, scene: &Scene, gone: &[u32], new: Vec<HostInstance>) {
        let mut changes_rigs = new.iter().any(|member| member.is_rigged);
        for &instance in gone {
            let Some(index) = self.loosen(instance) else { continue };
            let member = &mut self.members[index];
            changes_rigs |= std::mem::take(&mut member.is_rigged);
            member.bounds = Aabb::EMPTY;
        }
        self.rigged
            .extend((self.members.len()..).zip(&new).filter(|it| it.1.is_rigged).map(|it| it.0));
        self.members.extend(new);
        if changes_rigs {
            self.rigged.retain(|&index| self.members[index].is_rigged);
            self.rig_nodes = rig_nodes(scene, &self.members, &self.rigged);
        }
    }

    /// Follows the edits of `nodes`, which are in rising order, and the rigs to `time_s`.
    pub(super) fn follow(
        &mut self,
        scene: &Scene,
        instances: &Instances,
        nodes: &[NodeId],
        time_s: f32,
    ) {
        self.pose.advance(scene, nodes, time_s);
        self.pose.advance(scene, &self.rig_nodes, time_s);
        for instance in nodes.iter().flat_map(|&node| instances.of_node(node)) {
            if let Some(index) = self.loosen(instance) {
                self.members[index] = self.members[index].posed(scene, &self.pose);
            }
        }
        if self.edited.len() * MEMBERS_AN_EDIT > self.members.len() {
            self.edited.drain(..).for_each(|index| self.members[index].is_loose = false);
            self.still = hierarchy_of(&self.members);
        }
        let posed = |&index: &usize| self.members[index].posed(scene, &self.pose);
        let posed: Vec<_> =
            self.rigged.par_iter().with_min_len(MEMBERS_A_TASK).map(posed).collect();
        self.rigged.iter().zip(posed).for_each(|(&index, member)| self.members[index] = member);
    }

    /// Takes an instance out of the hierarchy, and gives its place if it is a member.
    fn loosen(&mut self, instance: u32) -> Option<usize> {
        let index = self.members.binary_search_by_key(&instance, |member| member.instance).ok()?;
        let was_loose = std::mem::replace(&mut self.members[index].is_loose, true);
        self.edited.extend((!was_loose).then_some(index));
        Some(index)
    }

    /// The members that may be within `frustum`, or without one, all that are anywhere.
    pub fn within(&self, frustum: Option<&Frustum>) -> Vec<&HostInstance> {
        let Some(frustum) = frustum else {
            return self.members.iter().filter(|member| !member.bounds.is_empty()).collect();
        };
        let member = |index: usize| &self.members[index];
        let still = self.still.cull(frustum).into_iter().map(member).filter(|it| !it.is_loose);
        let loose = self.rigged.iter().chain(&self.edited).map(|&index| member(index));
        still.chain(loose.filter(|it| frustum.may_see(&it.bounds))).collect()
    }
}

fn rig_nodes(scene: &Scene, members: &[HostInstance], rigged: &[usize]) -> Vec<NodeId> {
    let mut nodes = BTreeSet::new();
    for &HostInstance { node, primitive, .. } in rigged.iter().map(|&index| &members[index]) {
        let joints = scene.skin_of(node, primitive).into_iter().flat_map(|skin| &skin.joints);
        for moving in joints.map(|&(joint, _)| joint).chain([node]) {
            scene.ancestry(moving).find(|&above| !nodes.insert(above));
        }
    }
    nodes.into_iter().collect()
}

fn hierarchy_of(members: &[HostInstance]) -> Bvh {
    let still_box =
        |member: &HostInstance| if member.is_loose { Aabb::EMPTY } else { member.bounds };
    Bvh::new(&members.iter().map(still_box).collect::<Vec<_>>())
}
