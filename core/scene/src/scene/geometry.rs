//! Triangles, lines or points, and their vertices.

use glam::{Vec2, Vec3, Vec4};

use super::{GeometryId, MaterialId, SceneError};
use crate::bounds::Aabb;

/// An indexed list of triangles, lines or points.
///
/// Each attribute is empty or has one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    /// What the indices make.
    pub topology: Topology,
    /// Three for each triangle, two for each line, or one for each point.
    pub indices: Vec<u32>,
    /// In object space.
    pub positions: Vec<Vec3>,
    /// Without them, triangles are shaded flat, and lines and points are not lit.
    pub normals: Vec<Vec3>,
    /// `w` is the sign of the bitangent. Without them, normal maps have no effect.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates. A missing set reads as zero.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA from 0 to 1, multiplied into the base colour.
    pub colors: Vec<Vec4>,
    /// Each set binds every vertex to four more joints. A vertex's weights are not negative, and sum
    /// to 1.
    pub influences: Vec<Vec<Influences>>,
    /// Shapes that a node's weights add to the vertices, before skinning.
    pub morph_targets: Vec<MorphTarget>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// What a geometry's indices make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Counter-clockwise seen from the front.
    #[default]
    Triangles,
    /// One pixel wide. They cast no shadows.
    Lines,
    /// One pixel square. They cast no shadows.
    Points,
}

impl Topology {
    /// How many indices make one triangle, line or point.
    #[doc(hidden)]
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Four joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    /// Indices into the skin's joints. One whose weight is zero is ignored.
    pub joints: [u16; 4],
    /// The share of each joint.
    pub weights: Vec4,
}

/// Offsets to a geometry's attributes. Each list is empty or has one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Geometry {
    /// Flat-shaded triangles with no other attribute.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { indices, positions, ..Self::default() }
    }

    /// The number of triangles, lines or points.
    pub fn element_count(&self) -> usize {
        self.indices.len() / self.topology.corners()
    }

    /// The number of triangles, which is 0 for lines and points.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.element_count() } else { 0 }
    }

    /// The box around the positions at rest.
    pub fn bounds(&self) -> Aabb {
        Aabb::of_points(self.positions.iter().map(|position| position.as_dvec3()))
    }

    /// The joints of `vertex` that have a weight, with that weight.
    #[doc(hidden)]
    pub fn joints_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let sets = self.influences.iter().map(move |set| set[vertex]);
        sets.flat_map(|set| set.joints.map(usize::from).into_iter().zip(set.weights.to_array()))
            .filter(|&(_, weight)| weight != 0.0)
    }

    /// The fewest joints that a skin needs to move this geometry.
    #[doc(hidden)]
    pub fn joints_needed(&self) -> usize {
        let joints = (0..self.positions.len()).flat_map(|vertex| self.joints_of(vertex));
        joints.map(|(joint, _)| joint + 1).max().unwrap_or(0)
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), SceneError> {
        let vertices = self.positions.len();
        let invalid = |problem| Err(SceneError::Invalid { what: "geometry", problem });
        if !self.indices.len().is_multiple_of(self.topology.corners()) {
            let elements = if self.topology == Topology::Lines { "lines" } else { "triangles" };
            return invalid(format!("{} indices do not make whole {elements}", self.indices.len()));
        }
        if let Some(index) = self.indices.iter().find(|&&index| index as usize >= vertices) {
            return invalid(format!("index {index} is past the last of {vertices} vertices"));
        }
        let morphed = self.morph_targets.iter().flat_map(|target| &target.positions);
        if !self.positions.iter().chain(morphed).all(|position| position.is_finite()) {
            return invalid("a position is not a finite number".into());
        }
        let directions = self.morph_targets.iter().flat_map(|it| [&it.normals, &it.tangents]);
        if !(directions.chain([&self.normals]).flatten().all(|it| it.is_finite())
            && self.tangents.iter().chain(&self.colors).all(|it| it.is_finite())
            && self.uvs.iter().flatten().all(|it| it.is_finite()))
        {
            return invalid("a normal, tangent, texture coordinate or colour is not finite".into());
        }
        let optional = [
            ("normals", self.normals.len()),
            ("tangents", self.tangents.len()),
            ("texture coordinates", self.uvs[0].len()),
            ("texture coordinates", self.uvs[1].len()),
            ("colours", self.colors.len()),
        ];
        let offsets = self.morph_targets.iter().flat_map(|target| {
            [&target.positions, &target.normals, &target.tangents]
                .map(|offsets| ("morph offsets", offsets.len()))
        });
        let present = optional.into_iter().chain(offsets).filter(|&(_, count)| count != 0);
        let influences = self.influences.iter().map(|set| ("joint weights", set.len()));
        if let Some((name, count)) = present.chain(influences).find(|&(_, count)| count != vertices)
        {
            return invalid(format!("{count} {name} for {vertices} vertices"));
        }
        match (0..vertices).find(|&vertex| !self.has_sound_weights(vertex)) {
            Some(vertex) => invalid(format!(
                "vertex {vertex} has joint weights that are negative or do not sum to 1"
            )),
            None => Ok(()),
        }
    }

    /// Whether skinning takes a mean of the joints, which the bounds of a pose rely on.
    fn has_sound_weights(&self, vertex: usize) -> bool {
        /// Room for weights that were each rounded to eight bits.
        const SLACK: f32 = 0.02;
        let weights = || self.joints_of(vertex).map(|(_, weight)| weight);
        self.influences.is_empty()
            || (weights().all(|weight| weight > 0.0)
                && (weights().sum::<f32>() - 1.0).abs() <= SLACK)
    }
}

/// A geometry and the material that it is drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Primitive {
    /// The shape.
    pub geometry: GeometryId,
    /// Its surface.
    pub material: MaterialId,
}

impl Primitive {
    /// Pairs a geometry with a material.
    pub fn new(geometry: GeometryId, material: MaterialId) -> Self {
        Self { geometry, material }
    }
}
