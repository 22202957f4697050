//! Adds, changes and removes nodes. Each method checks first and changes after.

use std::{collections::BTreeSet, mem};

use super::{
    Edit, Light, LightKind, Links, MeshId, Mirror, Node, NodeId, Result, Scene, SceneError,
    Transform,
};

pub(super) fn check_finite(transform: &Transform) -> Result<()> {
    if transform.matrix().is_finite() {
        return Ok(());
    }
    let problem = "a number is not finite, or the rotation has no length".into();
    Err(SceneError::Invalid { what: "transform", problem })
}

fn check_weights(weights: &[f32]) -> Result<()> {
    if weights.iter().all(|weight| weight.is_finite()) {
        return Ok(());
    }
    Err(SceneError::Invalid { what: "morph weights", problem: "a number is not finite".into() })
}

impl Scene {
    /// Adds a node. Its parent must be there already, so a hierarchy has no cycle.
    pub fn add_node(&mut self, node: Node) -> Result<NodeId> {
        check_finite(&node.transform)?;
        check_weights(&node.morph_weights)?;
        node.parent.map(|parent| self.nodes.find(parent)).transpose()?;
        node.mesh.map(|mesh| self.meshes.find(mesh)).transpose()?;
        node.skin.map_or(Ok(()), |skin| self.check_skin_fits(node.mesh, skin))?;
        node.camera.as_ref().map_or(Ok(()), |projection| projection.validate())?;
        node.light.as_deref().map_or(Ok(()), Light::validate)?;
        self.check_room_for_lights(usize::from(node.light.is_some()))?;

        let Node { parent, mesh, skin, .. } = node;
        let (has_light, has_camera) = (node.light.is_some(), node.camera.is_some());
        let id = self.nodes.insert_after(parent, node);
        let label = &mut self.nodes[id.index()].label;
        if *label == 0 {
            *label = self.highest_label.checked_add(1).unwrap_or(id.0 + 1);
        }
        self.highest_label = self.highest_label.max(*label);
        self.link(id, parent);
        mesh.into_iter().for_each(|mesh| self.meshes.add_user(mesh, id));
        skin.into_iter().for_each(|skin| self.skins.add_user(skin, id));
        self.camera_nodes.extend(has_camera.then_some(id));
        if has_light {
            self.list_light(id, true);
        }
        self.record(Edit::Birth(id));
        self.give_turn(id);
        Ok(id)
    }

    /// Removes `root`, every node below it, and the skins that have a joint among them. It is refused
    /// if another node has such a skin.
    pub fn remove_node(&mut self, root: NodeId) -> Result<()> {
        self.nodes.find(root)?;
        let nodes: BTreeSet<_> = self.subtree(root).collect();
        let mut skins = BTreeSet::new();
        for &joint in &nodes {
            for skin in self.nodes.users(joint).filter(|&skin| skins.insert(skin)) {
                if let Some(skinned) = self.skins.users(skin).find(|node| !nodes.contains(node)) {
                    return Err(SceneError::in_use(joint, skinned));
                }
            }
        }

        self.unlink(root);
        skins.into_iter().for_each(|skin| self.remove_skin(skin));
        for &id in &nodes {
            let Node { mesh, skin, light, camera, .. } = self.nodes.remove(id, Node::default());
            self.links[id.index()] = Links::alone(self.nodes.id_of(id.0));
            self.playbacks.remove(&id);
            mesh.into_iter().for_each(|mesh| self.meshes.remove_user(mesh, id));
            skin.into_iter().for_each(|skin| self.skins.remove_user(skin, id));
            if camera.is_some() {
                self.camera_nodes.retain(|&other| other != id);
            }
            if light.is_some() {
                self.list_light(id, false);
            }
            self.record(Edit::Node(id));
        }
        Ok(())
    }

    /// Moves a node, and with it those below.
    pub fn set_transform(&mut self, node: NodeId, transform: impl Into<Transform>) -> Result<()> {
        let transform = transform.into();
        check_finite(&transform)?;
        self.reposed(node)?.transform = transform;
        Ok(())
    }

    /// Sets a node's morph weights.
    pub fn set_morph_weights(&mut self, node: NodeId, weights: &[f32]) -> Result<()> {
        check_weights(weights)?;
        self.reposed(node)?.morph_weights = weights.into();
        Ok(())
    }

    /// Has a node draw another mesh, or none.
    pub fn set_node_mesh(&mut self, node: NodeId, mesh: Option<MeshId>) -> Result<()> {
        let skin = self.nodes.find(node)?.skin;
        mesh.map(|mesh| self.meshes.find(mesh)).transpose()?;
        skin.map_or(Ok(()), |skin| self.check_skin_fits(mesh, skin))?;
        let earlier = mem::replace(&mut self.nodes[node.index()].mesh, mesh);
        earlier.into_iter().for_each(|mesh| self.meshes.remove_user(mesh, node));
        mesh.into_iter().for_each(|mesh| self.meshes.add_user(mesh, node));
        self.give_turn(node);
        Ok(())
    }

    /// Has a node carry another light, or none.
    pub fn set_light(&mut self, node: NodeId, light: Option<Light>) -> Result<()> {
        let earlier = self.nodes.find(node)?.light.as_deref().copied();
        light.as_ref().map_or(Ok(()), Light::validate)?;
        self.check_room_for_lights(usize::from(light.is_some() && earlier.is_none()))?;
        self.nodes[node.index()].light = light.map(Box::new);
        match [earlier, light].map(|light| light.map(|it| it.kind == LightKind::Directional)) {
            [None, None] => {}
            [Some(false), Some(false)] => self.record(Edit::PunctualLight(node)),
            [Some(_), Some(_)] => self.record(Edit::Lights),
            _ => self.list_light(node, light.is_some()),
        }
        Ok(())
    }

    /// Takes the light from every node that carries one.
    pub fn remove_lights(&mut self) {
        while let Some(&node) = self.light_nodes.last() {
            self.nodes[node.index()].light = None;
            self.list_light(node, false);
        }
    }

    /// Sets the plane in which materials with `planar_reflection` reflect the scene.
    pub fn set_mirror(&mut self, mirror: Option<Mirror>) -> Result<()> {
        if mirror.is_some_and(|it| !(it.point.is_finite() && it.normal.is_normalized())) {
            let problem = "its point is not finite, or its normal is no unit vector".into();
            return Err(SceneError::Invalid { what: "mirror", problem });
        }
        self.mirror = mirror;
        Ok(())
    }

    /// Puts what `node` draws after all else.
    pub(super) fn give_turn(&mut self, node: NodeId) {
        self.turns += 1;
        self.links[node.index()].turn = self.turns;
        self.record(Edit::Node(node));
    }

    pub(super) fn reposed(&mut self, node: NodeId) -> Result<&mut Node> {
        self.nodes.find(node)?;
        self.record(Edit::Pose(node));
        Ok(&mut self.nodes[node.index()])
    }

    pub(super) fn check_room_for_lights(&self, more: usize) -> Result<()> {
        if self.light_nodes.len() + more <= Self::MAX_LIGHTS {
            return Ok(());
        }
        let problem = format!("a scene holds at most {} lights", Self::MAX_LIGHTS);
        Err(SceneError::Invalid { what: "light", problem })
    }

    /// The last light takes the place of one that goes, so that no other moves.
    fn list_light(&mut self, node: NodeId, is_listed: bool) {
        if is_listed {
            self.light_nodes.push(node);
        } else if let Some(place) = self.light_nodes.iter().rposition(|&other| other == node) {
            self.light_nodes.swap_remove(place);
        }
        self.record(Edit::Lights);
    }

    fn link(&mut self, node: NodeId, parent: Option<NodeId>) {
        self.links.resize(self.nodes.len(), Links::alone(node));
        let previous_sibling =
            parent.and_then(|parent| self.links[parent.index()].last_child.replace(node));
        if let Some(previous) = previous_sibling {
            self.links[previous.index()].next_sibling = Some(node);
        }
        self.links[node.index()] = Links { previous_sibling, ..Links::alone(node) };
    }

    fn unlink(&mut self, node: NodeId) {
        let Links { previous_sibling, next_sibling, .. } = self.links[node.index()];
        if let Some(previous) = previous_sibling {
            self.links[previous.index()].next_sibling = next_sibling;
        }
        match (next_sibling, self.nodes[node.index()].parent) {
            (Some(next), _) => self.links[next.index()].previous_sibling = previous_sibling,
            (None, Some(parent)) => self.links[parent.index()].last_child = previous_sibling,
            (None, None) => {}
        }
    }
}
