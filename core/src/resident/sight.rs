//! Culls instances on the host: those that the forward passes draw, and where the table follows the
//! view, all the others too.
//!
//! Instances that stand still are in a hierarchy of boxes. The *loose* ones, which have a rig or have
//! been edited, are posed and tested one by one.

use rayon::prelude::*;

use crate::{
    bounds::Aabb,
    cull::{Bvh, Frustum},
    pose::Pose,
    scene::{NodeId, Primitive, Scene},
};

/// Fewer instances than this are not worth another thread.
const MEMBERS_A_TASK: usize = 256;

/// An instance that the host follows.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub instance: u32,
    node: NodeId,
    pub primitive: Primitive,
    /// With room for its vertex offset.
    pub bounds: Aabb,
    pub is_mirrored: bool,
    is_loose: bool,
}

impl Member {
    pub fn new(instance: u32, node: NodeId, primitive: Primitive) -> Self {
        Self { instance, node, primitive, bounds: Aabb::EMPTY, is_mirrored: false, is_loose: false }
    }

    fn posed(self, scene: &Scene, pose: &Pose) -> Self {
        let bounds = pose.drawn_bounds(scene, self.node, self.primitive);
        Self { bounds, is_mirrored: pose.mirrors(scene, self.node, self.primitive), ..self }
    }

    pub fn deforms(&self, scene: &Scene) -> bool {
        super::instances::deforms(scene, self.node, self.primitive)
    }
}

pub(crate) struct Sight {
    /// In the order of their nodes.
    members: Vec<Member>,
    at_rest: Bvh,
    loose: Vec<usize>,
    /// The nodes that decide where the loose members are, in rising order.
    posed_nodes: Vec<NodeId>,
    is_posed: Vec<bool>,
    /// Up to date for those nodes alone.
    pose: Pose,
}

impl Sight {
    /// `None` if there is no member.
    pub(super) fn new(
        scene: &Scene,
        mut members: Vec<Member>,
        is_rigged: impl Fn(u32) -> bool,
    ) -> Option<Self> {
        members.first()?;
        let pose = Pose::at_rest(scene);
        let each = members.par_iter_mut().with_min_len(MEMBERS_A_TASK);
        each.for_each(|member| *member = member.posed(scene, &pose));
        let at_rest = Bvh::new(&members.iter().map(|member| member.bounds).collect::<Vec<_>>());
        let rigged = members.iter().filter(|member| is_rigged(member.instance));
        let rigged: Vec<_> = rigged.map(|member| member.node).collect();
        let (loose, posed_nodes, is_posed) =
            (Vec::new(), Vec::new(), vec![false; scene.nodes.len()]);
        let mut sight = Self { members, at_rest, loose, posed_nodes, is_posed, pose };
        sight.loosen(scene, &rigged);
        Some(sight)
    }

    pub fn member_count(&self) -> usize {
        self.members.len()
    }

    /// Has the members of these nodes posed for every frame from now on.
    pub(super) fn loosen(&mut self, scene: &Scene, nodes: &[NodeId]) {
        let posed_before = self.posed_nodes.len();
        for &node in nodes {
            let first = self.members.partition_point(|member| member.node < node);
            let own =
                (first..).zip(&mut self.members[first..]).take_while(|(_, it)| it.node == node);
            for (index, member) in own.filter(|(_, member)| !member.is_loose) {
                member.is_loose = true;
                self.loose.push(index);
                let joints =
                    scene.skin_of(node, member.primitive).into_iter().flat_map(|it| &it.joints);
                for moving in joints.map(|&(joint, _)| joint).chain([node]) {
                    let is_new =
                        |it: &NodeId| !std::mem::replace(&mut self.is_posed[it.index()], true);
                    self.posed_nodes.extend(scene.ancestry(moving).take_while(is_new));
                }
            }
        }
        if self.posed_nodes.len() > posed_before {
            self.posed_nodes.sort();
        }
    }

    /// Moves the loose members to where they are at `time_s`.
    pub(super) fn follow(&mut self, scene: &Scene, time_s: f32) {
        self.pose.advance(scene, &self.posed_nodes, time_s);
        let posed = |&index: &usize| self.members[index].posed(scene, &self.pose);
        let posed: Vec<_> = self.loose.par_iter().with_min_len(MEMBERS_A_TASK).map(posed).collect();
        self.loose.iter().zip(posed).for_each(|(&index, member)| self.members[index] = member);
    }

    /// The members that may be within `frustum`, or without one, all that are anywhere.
    pub fn within(&self, frustum: Option<&Frustum>) -> Vec<&Member> {
        let Some(frustum) = frustum else {
            return self.members.iter().filter(|member| !member.bounds.is_empty()).collect();
        };
        let member = |index: usize| &self.members[index];
        let still = self.at_rest.cull(frustum).into_iter().map(member).filter(|it| !it.is_loose);
        let loose = self.loose.iter().map(|&index| member(index));
        still.chain(loose.filter(|it| frustum.may_see(&it.bounds))).collect()
    }
}
