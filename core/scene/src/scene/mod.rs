//! The scene: what there is to draw, independent of any file format or device.
//!
//! Everything is checked on the way in, so the code that draws a scene can trust it.

mod animation;
mod appearance;
mod arena;
mod assets;
mod copies;
mod deform_bounds;
mod geometry;
mod hierarchy;
mod ids;
mod journal;
mod layers;
mod light;
mod material;
mod material_animation;
mod node;
mod rigging;
mod tangents;
#[cfg(test)]
mod tests;

use std::{
    any::Any,
    collections::{BTreeMap, HashMap},
    sync::{Arc, OnceLock},
};

use appearance::Appearance;
use arena::Arena;
use journal::Edit;

use crate::bounds::Aabb;

pub use crate::{
    error::SceneError,
    texture::{Encoding, Filter, Image, Sampler, Wrap},
};
pub use animation::Keys;
pub use animation::SeenKeys;
pub use animation::{Channel, Clip, Interpolation, Playback, Property, Track};
pub use copies::Appended;
pub use deform_bounds::DeformBounds;
pub use geometry::{Geometry, Influences, MorphTarget, Primitive, Topology};
pub use ids::Id;
pub use ids::{ClipId, GeometryId, ImageId, MaterialId, MeshId, NodeId, SkinId};
pub use journal::Changes;
pub use journal::Revision;
pub use layers::{Anisotropy, Clearcoat, Iridescence, Sheen, Specular, Transmission};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Material, Texture};
pub use material_animation::MaterialAnimation;
pub use material_animation::MaterialKeys;
pub use material_animation::Operand;
pub use material_animation::Target;
pub use material_animation::texture_transform;
pub use node::{Mirror, Node, Skin, Transform};

impl SceneError {
    fn in_use<I: Id, User: Id>(id: I, user: User) -> Self {
        let [index, user_index] = [id.place(), user.place()].map(|place| place as usize);
        Self::InUse { what: I::WHAT, index, user: User::WHAT, user_index }
    }
}

type Result<T, E = SceneError> = std::result::Result<T, E>;

/// A geometry, with what is worked out from it once and shared by every copy of the scene.
#[derive(Debug)]
#[doc(hidden)]
pub struct StoredGeometry {
    pub data: Geometry,
    pub bounds: Aabb,
    pub joints_needed: usize,
    pub deform_bounds: DeformBounds,
    /// For the layer that cuts it into meshlets.
    pub derived: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl StoredGeometry {
    fn new(data: Geometry) -> Arc<Self> {
        let (bounds, joints_needed) = (data.bounds(), data.joints_needed());
        let deform_bounds = DeformBounds::of(&data);
        Arc::new(Self { data, bounds, joints_needed, deform_bounds, derived: OnceLock::new() })
    }
}

/// Where a node stands among the others.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Links {
    /// The node whose channels move this one: itself, or the one that it is a copy of.
    pub animated_as: NodeId,
    pub last_child: Option<NodeId>,
    previous_sibling: Option<NodeId>,
    next_sibling: Option<NodeId>,
    /// When it was last given something new to draw. Instances are in this order, so an edit only
    /// ever adds them at the end, and a tie falls the same way on any renderer.
    pub turn: u64,
}

impl Links {
    fn alone(node: NodeId) -> Self {
        let (last_child, previous_sibling, next_sibling) = (None, None, None);
        Self { animated_as: node, last_child, previous_sibling, next_sibling, turn: 0 }
    }
}

/// Meshes, materials, lights, cameras and animation in a hierarchy of nodes.
///
/// It may be edited between frames, and a renderer sends its device only what has changed. A clone
/// shares the geometry and the images.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    #[doc(hidden)]
    pub geometries: Arena<GeometryId, Arc<StoredGeometry>, MeshId>,
    #[doc(hidden)]
    pub images: Arena<ImageId, Arc<Image>, MaterialId>,
    #[doc(hidden)]
    pub materials: Arena<MaterialId, Material, MeshId>,
    #[doc(hidden)]
    pub meshes: Arena<MeshId, Vec<Primitive>, NodeId>,
    /// A parent stands before its children.
    #[doc(hidden)]
    pub nodes: Arena<NodeId, Node, SkinId>,
    /// One for each node.
    #[doc(hidden)]
    pub links: Vec<Links>,
    turns: u64,
    /// Of any node that it has had.
    highest_label: u32,
    #[doc(hidden)]
    pub skins: Arena<SkinId, Skin, NodeId>,
    #[doc(hidden)]
    pub clips: Arena<ClipId, Clip, NodeId>,
    /// One for each clip.
    #[doc(hidden)]
    pub clip_durations_s: Vec<f32>,
    /// For each animated node, its channels as (clip, index within the clip).
    #[doc(hidden)]
    pub channels_by_node: HashMap<NodeId, Vec<(ClipId, u32)>>,
    #[doc(hidden)]
    pub material_animations: BTreeMap<MaterialId, MaterialAnimation>,
    /// The nodes that carry a light, and those that carry a camera.
    pub(crate) light_nodes: Vec<NodeId>,
    pub(crate) camera_nodes: Vec<NodeId>,
    /// For the nodes below none of `playbacks`.
    pub(crate) playback: Playback,
    pub(crate) playbacks: HashMap<NodeId, Playback>,
    pub(crate) mirror: Option<Mirror>,
    /// The one that its file lists first, which need not be the first that was added.
    #[doc(hidden)]
    pub first_camera: Option<NodeId>,
    pub(crate) appearance: Appearance,
    #[doc(hidden)]
    pub journal: journal::Journal,
}

impl Scene {
    /// The most lights that a scene may have.
    pub const MAX_LIGHTS: usize = 16_384;

    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every node, parents first.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes.entries()
    }

    /// The node, if this scene has it.
    pub fn node(&self, node: NodeId) -> Option<&Node> {
        self.nodes.find(node).ok()
    }

    /// The first node with this name.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|(_, node)| node.name.as_deref() == Some(name)).map(|(id, _)| id)
    }

    /// The nodes that carry a camera, in the order of adding.
    pub fn cameras(&self) -> &[NodeId] {
        &self.camera_nodes
    }

    /// The mesh's primitives, if this scene has it.
    pub fn mesh(&self, mesh: MeshId) -> Option<&[Primitive]> {
        self.meshes.find(mesh).ok().map(Vec::as_slice)
    }

    /// The geometry, if this scene has it.
    pub fn geometry(&self, geometry: GeometryId) -> Option<&Geometry> {
        self.geometries.find(geometry).ok().map(|stored| &stored.data)
    }

    /// The material, if this scene has it.
    pub fn material(&self, material: MaterialId) -> Option<&Material> {
        self.materials.find(material).ok()
    }

    /// Every material.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.entries()
    }

    /// The image, if this scene has it.
    pub fn image(&self, image: ImageId) -> Option<&Image> {
        self.images.find(image).ok().map(Arc::as_ref)
    }

    /// Every animation clip.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = (ClipId, &Clip)> {
        self.clips.entries()
    }

    /// The plane of the planar reflection.
    pub fn mirror(&self) -> Option<Mirror> {
        self.mirror
    }

    /// The primitives that `node` draws.
    #[doc(hidden)]
    pub fn primitives_of(&self, node: NodeId) -> &[Primitive] {
        self.nodes[node.index()].mesh.map_or(&[], |mesh| &self.meshes[mesh.index()])
    }

    /// Those of `nodes` that have a mesh, by their turns.
    #[doc(hidden)]
    pub fn in_turn(&self, nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
        let mut drawn: Vec<_> = nodes.filter(|it| self.nodes[it.index()].mesh.is_some()).collect();
        drawn.sort_unstable_by_key(|node| self.links[node.index()].turn);
        drawn
    }

    /// Every primitive that a node draws, by the nodes' turns and then in the order of each mesh.
    pub(crate) fn instances(&self) -> impl Iterator<Item = (NodeId, Primitive)> {
        let of_node = |node| self.primitives_of(node).iter().map(move |&part| (node, part));
        self.in_turn(self.nodes.ids()).into_iter().flat_map(of_node)
    }

    /// `node`, its parent, and so on up to a root.
    #[doc(hidden)]
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.nodes[node.index()].parent)
    }

    /// `root` and every node below it, each parent before its children.
    #[doc(hidden)]
    pub fn subtree(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(root), move |&node| {
            self.links[node.index()].last_child.or_else(|| {
                let mut below_root = self.ancestry(node).take_while(|&above| above != root);
                below_root.find_map(|above| self.links[above.index()].previous_sibling)
            })
        })
    }

    /// What moves `node`: the playback of the nearest node at or above it, else the scene's.
    #[doc(hidden)]
    pub fn playback_of(&self, node: NodeId) -> &Playback {
        if self.playbacks.is_empty() {
            return &self.playback;
        }
        self.ancestry(node).find_map(|above| self.playbacks.get(&above)).unwrap_or(&self.playback)
    }

    /// Whether any clip has a channel for `node`.
    #[doc(hidden)]
    pub fn is_animated(&self, node: NodeId) -> bool {
        self.channels_by_node.contains_key(&self.links[node.index()].animated_as)
    }

    /// The channel of `clip` that moves this property of `node`.
    pub(crate) fn channel(
        &self,
        clip: ClipId,
        node: NodeId,
        property: Property,
    ) -> Option<&Channel> {
        let index = self.channel_index(clip, node, property)?;
        Some(&self.clips[clip.index()].channels[index as usize])
    }

    /// That channel's place in its clip.
    #[doc(hidden)]
    pub fn channel_index(&self, clip: ClipId, node: NodeId, property: Property) -> Option<u32> {
        let is_matrix = matches!(self.nodes[node.index()].transform, Transform::Matrix(_));
        if is_matrix && property.is_of_transform() {
            return None;
        }
        let channels = self.channels_by_node.get(&self.links[node.index()].animated_as)?;
        let in_clip = channels.iter().filter(|&&(owner, _)| owner == clip).map(|&(_, index)| index);
        in_clip
            .rev()
            .find(|&index| self.clips[clip.index()].channels[index as usize].property == property)
    }

    /// The brightest directional light's node. The first wins a tie.
    #[doc(hidden)]
    pub fn sun(&self) -> Option<NodeId> {
        let suns = self.lights().filter(|(_, light)| light.kind == LightKind::Directional);
        let dimness = |light: &Light| -light.intensity * light.color.element_sum();
        suns.min_by(|a, b| dimness(a.1).total_cmp(&dimness(b.1))).map(|(node, _)| node)
    }

    /// Every light, with its node.
    #[doc(hidden)]
    pub fn lights(&self) -> impl Iterator<Item = (NodeId, &Light)> {
        let light = |&node: &NodeId| Some((node, self.nodes[node.index()].light.as_deref()?));
        self.light_nodes.iter().filter_map(light)
    }
}
