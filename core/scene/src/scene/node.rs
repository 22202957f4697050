//! The hierarchy's nodes.

use glam::{DAffine3, DVec3, Quat, Vec3};

use super::{Light, MeshId, NodeId, SkinId};
use crate::camera::Projection;

/// A place in the hierarchy, and what is attached to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// A name for people.
    pub name: Option<Box<str>>,
    /// What the id picture shows for this node. The importer gives the glTF node index + 1.
    /// Zero is the background's, so [`Scene::add_node`](super::Scene::add_node) replaces it with
    /// one more than the highest that the scene has had.
    pub label: u32,
    /// A node that was added earlier.
    pub parent: Option<NodeId>,
    /// Relative to the parent, wherever no animation overrides it.
    pub transform: Transform,
    /// What is drawn here.
    pub mesh: Option<MeshId>,
    /// Moves the mesh's vertices. A skinned mesh ignores this node's transform.
    pub skin: Option<SkinId>,
    /// One for each of the mesh's morph targets. Missing ones are zero.
    pub morph_weights: Box<[f32]>,
    /// A camera here, looking along -Z with +Y up.
    pub camera: Option<Box<Projection>>,
    /// A light here.
    pub light: Option<Box<Light>>,
    /// A collision query finds this node's mesh if they share a bit.
    pub layers: u32,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: None,
            label: 0,
            parent: None,
            transform: Transform::IDENTITY,
            mesh: None,
            skin: None,
            morph_weights: Box::default(),
            camera: None,
            light: None,
            layers: 1,
            _non_exhaustive: (),
        }
    }
}

impl Node {
    /// An empty root node.
    pub fn at(transform: impl Into<Transform>) -> Self {
        Self { transform: transform.into(), ..Self::default() }
    }

    /// The same node, under `parent`.
    #[must_use]
    pub fn with_parent(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// The same node, drawing `mesh`.
    #[must_use]
    pub fn with_mesh(self, mesh: MeshId) -> Self {
        Self { mesh: Some(mesh), ..self }
    }

    /// The same node, carrying `light`.
    #[must_use]
    pub fn with_light(self, light: Light) -> Self {
        Self { light: Some(Box::new(light)), ..self }
    }

    /// The same node, carrying a camera.
    #[must_use]
    pub fn with_camera(self, projection: Projection) -> Self {
        Self { camera: Some(Box::new(projection)), ..self }
    }
}

/// Scale, then rotation, then translation; or any affine matrix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Transform {
    /// The form that animation channels replace parts of.
    Parts {
        /// In double precision, so that a model far from the origin keeps its shape.
        translation: DVec3,
        /// A unit quaternion.
        rotation: Quat,
        /// Along the node's own axes.
        scale: Vec3,
    },
    /// Channels that move a node of this form are ignored.
    Matrix(Box<DAffine3>),
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self = Self::new(DVec3::ZERO, Quat::IDENTITY, Vec3::ONE);

    /// Scale, then rotation, then translation.
    pub const fn new(translation: DVec3, rotation: Quat, scale: Vec3) -> Self {
        Self::Parts { translation, rotation, scale }
    }

    /// The matrix from the node's space to its parent's.
    pub fn matrix(&self) -> DAffine3 {
        match self {
            Self::Parts { translation, rotation, scale } => {
                let rotation = rotation.as_dquat().normalize();
                DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation, *translation)
            }
            Self::Matrix(matrix) => **matrix,
        }
    }
}

impl From<DVec3> for Transform {
    fn from(translation: DVec3) -> Self {
        Self::new(translation, Quat::IDENTITY, Vec3::ONE)
    }
}

impl From<DAffine3> for Transform {
    fn from(matrix: DAffine3) -> Self {
        Self::Matrix(Box::new(matrix))
    }
}

/// The joints that move a skinned mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// Each joint's node, and its inverse bind matrix.
    pub joints: Vec<(NodeId, glam::Affine3A)>,
}

impl Skin {
    /// A skin from each joint's node and inverse bind matrix.
    pub fn new(joints: Vec<(NodeId, glam::Affine3A)>) -> Self {
        Self { joints }
    }
}

/// The plane in which materials with `planar_reflection` reflect the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mirror {
    /// Any point of the plane.
    pub point: DVec3,
    /// The unit normal, toward the side that is reflected.
    pub normal: DVec3,
}

impl Mirror {
    /// The plane through `point` that faces `normal`.
    pub fn new(point: DVec3, normal: DVec3) -> Self {
        Self { point, normal: normal.normalize_or(DVec3::Y) }
    }

    /// The matrix that takes each point to its mirror image.
    #[doc(hidden)]
    pub fn reflection(&self) -> DAffine3 {
        let reflect = |axis: DVec3| axis.reflect(self.normal);
        let origin = 2.0 * self.point.dot(self.normal) * self.normal;
        DAffine3::from_cols(reflect(DVec3::X), reflect(DVec3::Y), reflect(DVec3::Z), origin)
    }
}
