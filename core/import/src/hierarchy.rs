//! Which of the file's nodes are imported, and in what order. Nothing here recurses, so a
//! hierarchy may be as deep as it likes.

use crate::{
    Result,
    error::{Place, invalid},
    json::{self, Index},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Outside the chosen scene.
    Unused,
    /// Outside it, but a joint of one of its skins or above one: only the transform counts.
    Skeleton,
    /// Inside it, but at or below a node that is not visible: it has no mesh and gives no light.
    Hidden,
    Shown,
}

pub(super) struct Hierarchy {
    /// Every node, depth first.
    pub order: Vec<Index>,
    /// For each of the file's nodes.
    pub parents: Vec<Option<Index>>,
    pub roles: Vec<Role>,
    /// For each of the file's skins, whether a shown mesh uses it.
    pub skins_used: Vec<bool>,
}

impl Hierarchy {
    pub fn of(file: &json::File, chosen_scene: Option<usize>) -> Result<Self> {
        let parents = parents(file)?;
        let order = depth_first(file, &parents)?;

        let chosen = chosen_scene.map(|index| Index(index as u32));
        let first = (!file.scenes.is_empty()).then_some(Index(0));
        let mut roles = vec![Role::Shown; file.nodes.len()];
        if let Some(scene) = chosen.or(file.scene.filter(|_| first.is_some())).or(first) {
            roles.fill(Role::Unused);
            for root in &scene.of(&file.scenes, "scenes", "the choice of scene")?.nodes {
                root.of(&file.nodes, "nodes", Place("scenes", scene.get()))?;
                roles[root.get()] = Role::Shown;
            }
            for node in &order {
                if parents[node.get()].is_some_and(|parent| roles[parent.get()] == Role::Shown) {
                    roles[node.get()] = Role::Shown;
                }
            }
        }
        for node in order.iter().map(|node| node.get()) {
            let visibility = file.nodes[node].extensions.visibility.as_ref();
            let is_hidden = visibility.is_some_and(|it| it.visible == Some(false))
                || parents[node].is_some_and(|parent| roles[parent.get()] == Role::Hidden);
            if is_hidden && roles[node] == Role::Shown {
                roles[node] = Role::Hidden;
            }
        }

        let mut hierarchy = Self { order, parents, roles, skins_used: Vec::new() };
        hierarchy.keep_skeletons(file)?;
        Ok(hierarchy)
    }

    /// The visible nodes of the chosen scene, in the file's order.
    pub fn shown<'a>(&self, file: &'a json::File) -> impl Iterator<Item = (Place, &'a json::Node)> {
        let shown = file.nodes.iter().enumerate().filter(|&(at, _)| self.roles[at] == Role::Shown);
        shown.map(|(at, node)| (Place("nodes", at), node))
    }

    fn keep_skeletons(&mut self, file: &json::File) -> Result<()> {
        let mut skins_used = vec![false; file.skins.len()];
        for (place, node) in self.shown(file) {
            if let (Some(skin), Some(_)) = (node.skin, node.mesh) {
                skin.of(&file.skins, "skins", place)?;
                skins_used[skin.get()] = true;
            }
        }
        let mut keep = |node: Index| {
            if self.roles[node.get()] == Role::Unused {
                self.roles[node.get()] = Role::Skeleton;
            }
        };
        for (index, skin) in file.skins.iter().enumerate().filter(|&(index, _)| skins_used[index]) {
            for &joint in &skin.joints {
                joint.of(&file.nodes, "nodes", Place("skins", index))?;
                keep(joint);
            }
        }
        for node in self.order.iter().rev() {
            if let Some(parent) = self.parents[node.get()]
                && self.roles[node.get()] != Role::Unused
                && self.roles[parent.get()] == Role::Unused
            {
                self.roles[parent.get()] = Role::Skeleton;
            }
        }
        self.skins_used = skins_used;
        Ok(())
    }
}

fn parents(file: &json::File) -> Result<Vec<Option<Index>>> {
    let mut parents = vec![None; file.nodes.len()];
    for (parent, node) in file.nodes.iter().enumerate() {
        for child in &node.children {
            child.of(&file.nodes, "nodes", Place("nodes", parent))?;
            if let Some(Index(other)) = parents[child.get()].replace(Index(parent as u32)) {
                let problem = format!(
                    "it is a child of both nodes[{other}] and nodes[{parent}]; nodes must form \
                     trees, with no sharing and no cycle"
                );
                return Err(invalid(Place("nodes", child.get()), problem));
            }
        }
    }
    Ok(parents)
}

fn depth_first(file: &json::File, parents: &[Option<Index>]) -> Result<Vec<Index>> {
    let nodes = (0..parents.len() as u32).map(Index);
    let mut waiting: Vec<_> = nodes.filter(|node| parents[node.get()].is_none()).rev().collect();
    let mut order = Vec::with_capacity(parents.len());
    let mut reached = vec![false; parents.len()];
    while let Some(node) = waiting.pop() {
        order.push(node);
        reached[node.get()] = true;
        waiting.extend(file.nodes[node.get()].children.iter().rev());
    }
    match reached.iter().position(|reached| !reached) {
        Some(node) => Err(invalid(Place("nodes", node), "its ancestors form a cycle")),
        None => Ok(order),
    }
}
