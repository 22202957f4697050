//! The pieces of a scene that show, each where its pose puts it.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    sync::{Arc, OnceLock},
};

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::islands::{self, Island};
use crate::{
    bounds::{Aabb, cofactors},
    graph::Output,
    pose::Pose,
    scene::{
        AlphaMode, Geometry, GeometryId, Material, MaterialId, NodeId, Primitive, Scene, Topology,
    },
};

/// One primitive of one node, posed.
pub(super) struct Posed<'a> {
    pub geometry: &'a Geometry,
    pub material: &'a Material,
    /// For a skinned one, that of its first joint.
    world_from_mesh: DAffine3,
    deformation: Option<Box<Deformation>>,
}

struct Deformation {
    morph_weights: Vec<f32>,
    /// Empty without a skin.
    world_from_bind: Vec<DAffine3>,
    /// Every vertex, once some have been asked for, as an offset from `world_from_mesh`'s origin.
    offsets: OnceLock<Vec<Vec3>>,
}

impl<'a> Posed<'a> {
    /// `None` if it is scaled to nothing.
    pub fn new(scene: &'a Scene, pose: &Pose, node: NodeId, primitive: Primitive) -> Option<Self> {
        let geometry = &scene.geometries[primitive.geometry.index()].data;
        let skin = scene.skin_of(node, primitive);
        let world_from_bind =
            Vec::from_iter(skin.iter().flat_map(|skin| pose.world_from_bind(skin)));
        let world_from_mesh =
            *world_from_bind.first().unwrap_or(&pose.world_from_node[node.index()]);
        let has_size = |it: &DAffine3| match geometry.topology {
            Topology::Triangles => cofactors(&it.matrix3) != glam::DMat3::ZERO,
            _ => it.matrix3 != glam::DMat3::ZERO,
        };
        if !world_from_bind.iter().chain([&world_from_mesh]).any(has_size) {
            return None;
        }
        let morph_weights = pose.weights(node);
        let deformation = (skin.is_some() || morph_weights.iter().any(|&weight| weight != 0.0))
            .then(|| {
                Deformation {
                    morph_weights: morph_weights.into(),
                    world_from_bind,
                    offsets: OnceLock::new(),
                }
                .into()
            });
        let material = &scene.materials[primitive.material.index()];
        Some(Self { geometry, material, world_from_mesh, deformation })
    }

    /// Where a vertex is in the world, before a material graph moves it.
    pub fn position(&self, vertex: u32) -> DVec3 {
        let (vertex, origin) = (vertex as usize, self.world_from_mesh.translation);
        let Some(deformation) = &self.deformation else {
            return self.world_from_mesh.transform_point3(self.geometry.positions[vertex].into());
        };
        let all = || {
            (0..self.geometry.positions.len())
                .map(|it| (self.deformed(deformation, it) - origin).as_vec3())
        };
        origin + deformation.offsets.get_or_init(|| all().collect())[vertex].as_dvec3()
    }

    fn deformed(&self, deformation: &Deformation, vertex: usize) -> DVec3 {
        let targets = self.geometry.morph_targets.iter().zip(&deformation.morph_weights);
        let offsets =
            targets.filter_map(|(target, weight)| Some(target.positions.get(vertex)? * weight));
        let morphed = DVec3::from(self.geometry.positions[vertex] + offsets.sum::<Vec3>());
        if deformation.world_from_bind.is_empty() {
            return self.world_from_mesh.transform_point3(morphed);
        }
        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
        for (joint, weight) in self.geometry.joints_of(vertex) {
            sum += deformation.world_from_bind[joint].transform_point3(morphed) * f64::from(weight);
            total += f64::from(weight);
        }
        sum / total
    }

    /// An element's corners in the world, anticlockwise from its front.
    pub fn corners(&self, element: u32) -> [DVec3; 3] {
        let [a, b, c] = islands::corners(self.geometry, element).map(|it| self.position(it));
        if self.world_from_mesh.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }
    }
}

/// An island of a posed primitive.
pub(super) struct Part<'a> {
    pub posed: Posed<'a>,
    pub island: Arc<Island>,
    /// It holds the part, and may be larger.
    pub bounds: Aabb,
}

impl Part<'_> {
    pub fn size(&self) -> f64 {
        self.bounds.radius()
    }

    /// The greatest dot product of one of its vertices with `direction`.
    pub fn reach(&self, direction: DVec3) -> f64 {
        let heights = self.island.vertices.iter().map(|&it| self.posed.position(it).dot(direction));
        heights.fold(f64::NEG_INFINITY, f64::max)
            + self.posed.material.reach().as_dvec3().dot(direction.abs())
    }

    /// About its area in the world: up to √3 times too much.
    pub fn area(&self) -> f64 {
        let stretch = cofactors(&self.posed.world_from_mesh.matrix3);
        self.island.areas.dot([0, 1, 2].map(|axis| stretch.col(axis).length()).into())
    }

    /// The island's [`facing`](Island::facing), in the world.
    pub fn facing(&self) -> DVec3 {
        let matrix = &self.posed.world_from_mesh.matrix3;
        matrix.determinant().signum() * (cofactors(matrix) * self.island.facing)
    }

    /// Whether more of its front is turned toward `point` than away.
    pub fn faces(&self, point: DVec3) -> bool {
        let own = self.posed.world_from_mesh.matrix3.determinant().abs() * self.island.flux;
        own + (self.bounds.centre() - point).dot(self.facing()) < 0.0
    }
}

/// The islands of each geometry, which every pose and instance shares.
#[derive(Default)]
pub(super) struct Shapes(HashMap<GeometryId, Vec<Arc<Island>>>);

impl Shapes {
    /// With no time, materials are as they are at rest.
    pub fn parts<'a>(
        &mut self,
        scene: &'a Scene,
        pose: &Pose,
        time_s: Option<f32>,
    ) -> Vec<Part<'a>> {
        let (mut clarity, mut parts) = (Clarity::new(scene, time_s), Vec::new());
        let instances = Vec::from_iter(scene.instances().filter(|&(_, it)| !clarity.is_clear(it)));
        let new = instances.iter().map(|(_, it)| it.geometry).filter(|it| !self.0.contains_key(it));
        let split = |id: GeometryId| {
            (
                id,
                islands::of(&scene.geometries[id.index()].data).into_iter().map(Arc::new).collect(),
            )
        };
        let split: Vec<_> = BTreeSet::from_iter(new).into_par_iter().map(split).collect();
        self.0.extend(split);

        for (node, primitive) in instances {
            for island in &self.0[&primitive.geometry] {
                let Some(posed) = Posed::new(scene, pose, node, primitive) else { break };
                let bounds = match posed.deformation {
                    Some(_) => pose.primitive_bounds(scene, node, primitive),
                    None => island.bounds.transformed(&posed.world_from_mesh),
                };
                let bounds = bounds.widened(posed.material.reach().into());
                parts.push(Part { posed, island: island.clone(), bounds });
            }
        }
        parts
    }
}

/// Says which primitives let everything through, such as the boxes that a game collides with.
pub(super) struct Clarity<'a> {
    scene: &'a Scene,
    time_s: Option<f32>,
    known: HashMap<(GeometryId, MaterialId), bool>,
}

impl<'a> Clarity<'a> {
    pub fn new(scene: &'a Scene, time_s: Option<f32>) -> Self {
        Self { scene, time_s, known: HashMap::new() }
    }

    pub fn is_clear(&mut self, Primitive { geometry, material }: Primitive) -> bool {
        /// Less alpha than this changes no byte of a picture.
        const FAINTEST: f32 = 0.5 / 255.0;
        let (scene, key) = (self.scene, (geometry, material));
        let at_rest = || Cow::Borrowed(&scene.materials[material.index()]);
        let material =
            self.time_s.map_or_else(at_rest, |time_s| scene.material_at(material, time_s));
        let needed = match material.alpha_mode {
            AlphaMode::Mask(cutoff) if !material.graph_sets(Output::Alpha) => cutoff,
            AlphaMode::Blend if !material.graph_sets(Output::Alpha) => FAINTEST,
            _ => return false,
        };
        *self.known.entry(key).or_insert_with(|| {
            let colors = scene.geometries[geometry.index()].data.colors.iter();
            let most =
                material.base_color.w * colors.map(|it| it.w).reduce(f32::max).unwrap_or(1.0);
            // A compressed image is not decoded just for this.
            let map = material.base_color_texture.map(|it| &scene.images[it.image.index()]);
            let map = map.filter(|image| image.block_levels().is_empty());
            let is_cut = |texel: &[u8; 4]| most * f32::from(texel[3]) < 255.0 * needed;
            most < needed || map.is_some_and(|image| image.pixels().iter().all(is_cut))
        })
    }
}
