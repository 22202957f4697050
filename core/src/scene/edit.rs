//! Adding to a scene and changing it. Each method checks first and changes after.

use std::{collections::HashMap, sync::Arc};

use super::{
    Clip, ClipId, Geometry, GeometryId, Image, ImageId, Links, Material, MaterialId, MeshId,
    Mirror, Node, NodeId, Playback, Primitive, Scene, SceneError, Skin, SkinId, StoredGeometry,
    Transform,
};

use crate::pose::DeformBounds;

type Result<T> = std::result::Result<T, SceneError>;

fn check<T>(what: &'static str, items: &[T], index: usize) -> Result<()> {
    if index < items.len() { Ok(()) } else { Err(SceneError::Missing { what, index }) }
}

fn check_finite(transform: &Transform) -> Result<()> {
    if transform.matrix().is_finite() {
        return Ok(());
    }
    let problem = "a number is not finite, or the rotation has no length".into();
    Err(SceneError::Invalid { what: "transform", problem })
}

fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}

impl Scene {
    /// Adds a geometry that any number of meshes may share.
    pub fn add_geometry(&mut self, data: Geometry) -> Result<GeometryId> {
        data.validate()?;
        let (bounds, joints_needed) = (data.bounds(), data.joints_needed());
        let deform_bounds = DeformBounds::of(&data);
        let stored = StoredGeometry {
            data,
            bounds,
            joints_needed,
            deform_bounds,
            clustered: Default::default(),
        };
        Ok(GeometryId(push(&mut self.restructured().geometries, Arc::new(stored))))
    }

    /// Adds an image. Materials may read it both as sRGB and as linear.
    pub fn add_image(&mut self, image: Image) -> ImageId {
        ImageId(push(&mut self.restructured().images, Arc::new(image)))
    }

    /// Adds a material.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        let maps = material.maps().into_iter().filter_map(|(texture, _)| texture);
        for texture in maps.chain(material.graph_textures.values()) {
            check("image", &self.images, texture.image.index())?;
            check("set of texture coordinates", &[(); 2], texture.uv_set)?;
        }
        material.check_graph_textures(|image| self.images[image.index()].size())?;
        Ok(MaterialId(push(&mut self.restructured().materials, material)))
    }

    /// Adds a mesh: primitives that a node draws together.
    pub fn add_mesh(&mut self, primitives: impl Into<Vec<Primitive>>) -> Result<MeshId> {
        let primitives = primitives.into();
        for primitive in &primitives {
            check("geometry", &self.geometries, primitive.geometry.index())?;
            check("material", &self.materials, primitive.material.index())?;
        }
        Ok(MeshId(push(&mut self.restructured().meshes, primitives)))
    }

    /// Adds a node. Its parent must be there already, so a hierarchy has no cycle.
    pub fn add_node(&mut self, mut node: Node) -> Result<NodeId> {
        check_finite(&node.transform)?;
        node.parent.map_or(Ok(()), |parent| check("node", &self.nodes, parent.index()))?;
        node.mesh.map_or(Ok(()), |mesh| check("mesh", &self.meshes, mesh.index()))?;
        node.skin.map_or(Ok(()), |skin| self.check_skin_fits(node.mesh, skin))?;
        node.camera.as_ref().map_or(Ok(()), |projection| projection.validate())?;
        self.check_room_for_lights(usize::from(node.light.is_some()))?;

        let id = NodeId(self.nodes.len() as u32);
        if node.label == 0 {
            node.label = id.0 + 1;
        }
        self.light_nodes.extend(node.light.is_some().then_some(id));
        self.camera_nodes.extend(node.camera.is_some().then_some(id));
        let previous_sibling =
            node.parent.and_then(|parent| self.links[parent.index()].last_child.replace(id));
        self.links.push(Links { animated_as: id, last_child: None, previous_sibling });
        self.restructured().nodes.push(node);
        Ok(id)
    }

    /// Adds a skin, whose joints must be there already.
    pub fn add_skin(&mut self, skin: Skin) -> Result<SkinId> {
        for (joint, joint_from_mesh) in &skin.joints {
            check("node", &self.nodes, joint.index())?;
            check_finite(&joint_from_mesh.as_daffine3().into())?;
        }
        Ok(SkinId(push(&mut self.restructured().skins, skin)))
    }

    /// Skins the mesh of a node that was added before its joints.
    pub fn set_skin(&mut self, node: NodeId, skin: SkinId) -> Result<()> {
        check("node", &self.nodes, node.index())?;
        self.check_skin_fits(self.nodes[node.index()].mesh, skin)?;
        self.restructured().nodes[node.index()].skin = Some(skin);
        Ok(())
    }

    /// Adds an animation clip. Nothing moves until it is played.
    pub fn add_clip(&mut self, clip: Clip) -> Result<ClipId> {
        for channel in &clip.channels {
            check("node", &self.nodes, channel.node.index())?;
            channel.validate()?;
        }
        let id = ClipId(self.clips.len() as u32);
        for (index, channel) in clip.channels.iter().enumerate() {
            let node = self.links[channel.node.index()].animated_as;
            self.channels_by_node.entry(node).or_default().push((id, index as u32));
        }
        self.clip_durations_s.push(clip.duration_s());
        self.restructured().clips.push(clip);
        Ok(id)
    }

    /// Copies `root` and everything below it, and puts the copy under `parent`.
    ///
    /// The copy shares meshes and keyframes with the original: the same clips move it, with its own
    /// [`Playback`]. Its skins follow the copied joints, and its nodes get new labels.
    pub fn duplicate(&mut self, root: NodeId, parent: Option<NodeId>) -> Result<NodeId> {
        check("node", &self.nodes, root.index())?;
        let mut originals: Vec<_> = self.subtree(root).collect();
        originals.sort_unstable();
        let lights = originals.iter().filter(|node| self.nodes[node.index()].light.is_some());
        self.check_room_for_lights(lights.count())?;

        let mut copies = HashMap::new();
        for &original in &originals {
            let node = self.nodes[original.index()].clone();
            let copied_parent = node.parent.and_then(|above| copies.get(&above).copied());
            let copy =
                self.add_node(Node { label: 0, parent: copied_parent.or(parent), ..node })?;
            self.links[copy.index()].animated_as = self.links[original.index()].animated_as;
            if let Some(&playback) = self.playbacks.get(&original) {
                self.playbacks.insert(copy, playback);
            }
            copies.insert(original, copy);
        }
        let mut copied_skins = HashMap::new();
        for original in &originals {
            let Some(skin) = self.nodes[original.index()].skin else { continue };
            let copied_skin = *copied_skins.entry(skin).or_insert_with(|| {
                let mut copy = self.skins[skin.index()].clone();
                for (joint, _) in &mut copy.joints {
                    *joint = *copies.get(joint).unwrap_or(joint);
                }
                SkinId(push(&mut self.skins, copy))
            });
            self.nodes[copies[original].index()].skin = Some(copied_skin);
        }
        Ok(copies[&root])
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
        if !weights.iter().all(|weight| weight.is_finite()) {
            let problem = "a number is not finite".into();
            return Err(SceneError::Invalid { what: "morph weights", problem });
        }
        self.reposed(node)?.morph_weights = weights.into();
        Ok(())
    }

    /// Sets what moves `root` and the nodes below it, down to any that have their own playback.
    pub fn play(&mut self, root: NodeId, playback: impl Into<Playback>) -> Result<()> {
        let playback = self.checked_playback(playback.into())?;
        self.reposed(root)?;
        self.playbacks.insert(root, playback);
        Ok(())
    }

    /// Sets what moves every node that [`Scene::play`] has not given a playback.
    pub fn play_all(&mut self, playback: impl Into<Playback>) -> Result<()> {
        self.playback = self.checked_playback(playback.into())?;
        for index in 0..self.nodes.len() {
            if self.nodes[index].parent.is_none() {
                self.reposed(NodeId(index as u32))?;
            }
        }
        Ok(())
    }

    /// Sets the plane in which materials with `planar_reflection` reflect the scene.
    pub fn set_mirror(&mut self, mirror: Option<Mirror>) {
        self.mirror = mirror;
    }

    fn restructured(&mut self) -> &mut Self {
        self.journal.restart();
        self
    }

    fn reposed(&mut self, node: NodeId) -> Result<&mut Node> {
        check("node", &self.nodes, node.index())?;
        // Past a few edits for each node, loading the scene again is the cheaper way to catch up.
        self.journal.record(node, 1024 + 4 * self.nodes.len());
        Ok(&mut self.nodes[node.index()])
    }

    fn checked_playback(&self, playback: Playback) -> Result<Playback> {
        for track in playback.tracks().into_iter().flatten() {
            check("clip", &self.clips, track.clip.index())?;
            if !(track.start_s.is_finite() && track.speed.is_finite()) {
                let problem = "the start or the speed is not finite".into();
                return Err(SceneError::Invalid { what: "track", problem });
            }
        }
        Ok(playback)
    }

    fn check_room_for_lights(&self, more: usize) -> Result<()> {
        if self.light_nodes.len() + more <= Self::MAX_LIGHTS {
            return Ok(());
        }
        let problem = format!("a scene holds at most {} lights", Self::MAX_LIGHTS);
        Err(SceneError::Invalid { what: "light", problem })
    }

    fn check_skin_fits(&self, mesh: Option<MeshId>, skin: SkinId) -> Result<()> {
        check("skin", &self.skins, skin.index())?;
        let joints = self.skins[skin.index()].joints.len();
        let primitives = mesh.into_iter().flat_map(|mesh| &self.meshes[mesh.index()]);
        let needs = primitives.map(|part| self.geometries[part.geometry.index()].joints_needed);
        match needs.max() {
            Some(needed) if needed > joints => Err(SceneError::Invalid {
                what: "skin",
                problem: format!("it has {joints} joints, and a vertex uses joint {}", needed - 1),
            }),
            _ => Ok(()),
        }
    }
}
