//! The scene at one time: what is drawn, and where each vertex is.

use std::borrow::Cow;

use glam::{DAffine3, DVec2, DVec3, Mat3, Vec3, Vec4};

use super::{
    graph::{Evaluation, Given, Site},
    lens::Viewport,
    texture::Textures,
};
use crate::{
    bounds::cofactors,
    density_culling::{BoundingSphere, DensityCulling},
    graph::Output,
    pose::{Placed, Pose},
    scene::{AlphaMode, Geometry, Material, Mirror, MorphTarget, NodeId, Scene},
    spatial::Frustum,
    view::{Culling, View},
};

/// A pose, with the matrices of every skin's joints.
pub struct Rig {
    pub pose: Pose,
    time_s: f32,
    world_from_bind: Vec<Vec<DAffine3>>,
}

impl Rig {
    pub fn at(scene: &Scene, time_s: f32) -> Self {
        let pose = Pose::at(scene, time_s);
        let joints = scene.skins.iter().map(|skin| pose.world_from_bind(skin).collect());
        Self { world_from_bind: joints.collect(), pose, time_s }
    }
}

/// What every drawing of one picture shares.
pub struct PosedScene<'a> {
    pub scene: &'a Scene,
    pub view: &'a View,
    pub rig: Rig,
    /// As they are at the view's time, each with its mask's levels.
    materials: Vec<(Cow<'a, Material>, Option<u32>)>,
    textures: Textures<'a>,
    placed: Placed,
}

impl<'a> PosedScene<'a> {
    pub fn new(scene: &'a Scene, view: &'a View) -> Self {
        let rig = Rig::at(scene, view.time_s);
        let placed = Placed::as_drawn(scene, &rig.pose);
        let material = |place| {
            let material = scene.material_at(scene.materials.id_of(place), view.time_s);
            let mask_levels = material.mask_levels(scene);
            (material, mask_levels)
        };
        Self {
            scene,
            view,
            rig,
            materials: (0..scene.materials.len() as u32).map(material).collect(),
            textures: Textures::new(scene, View::sample_width(view.samples)),
            placed,
        }
    }

    /// The scene's mirror, if the eye is in front of it and a material shows it.
    pub fn mirror(&self) -> Option<Mirror> {
        let is_shown = self.scene.materials.iter().any(|material| material.planar_reflection);
        let faces =
            |mirror: &Mirror| mirror.normal.dot(self.view.camera.eye() - mirror.point) > 0.0;
        self.scene.mirror().filter(|mirror| is_shown && faces(mirror))
    }

    /// Whether any material is blended.
    pub fn blends(&self) -> bool {
        self.scene.materials.iter().any(|material| material.alpha_mode == AlphaMode::Blend)
    }

    /// Whether any material shows what lies behind it.
    pub fn transmits(&self) -> bool {
        self.scene.materials.iter().any(Material::transmits)
    }

    /// The indices of the instances that `viewport` may show, in the order of drawing.
    pub fn visible(&self, viewport: &Viewport) -> Vec<usize> {
        let mut visible = if self.view.culling == Culling::Off {
            (0..self.placed.instances.len()).collect()
        } else {
            // A pixel of margin covers the sample's offset and the snapping of vertices.
            let margin = DVec2::splat(2.0) / viewport.size.as_dvec2();
            self.placed.bvh.cull(&Frustum::new(viewport.clip_from_world, margin))
        };
        if viewport.mirror_plane.is_some() {
            visible.retain(|&index| !self.instance(index).material.planar_reflection);
        }
        if let Some(density_culling) = DensityCulling::of(self.view, &self.view.camera) {
            visible.retain(|&index| density_culling.keeps(&self.sphere_of(index)));
        }
        visible
    }

    fn sphere_of(&self, index: usize) -> BoundingSphere {
        let (instance @ (node, primitive), pose) = (self.placed.instances[index], &self.rig.pose);
        BoundingSphere::new(
            self.scene,
            pose,
            instance,
            pose.drawn_bounds(self.scene, node, primitive),
        )
    }

    /// The middle of an instance's world box.
    pub fn centre_of(&self, index: usize) -> DVec3 {
        let (node, primitive) = self.placed.instances[index];
        self.rig.pose.primitive_bounds(self.scene, node, primitive).centre()
    }

    pub fn instance(&self, index: usize) -> Instance<'_> {
        self.instance_in(&self.rig, index)
    }

    /// An instance as it stands in another pose.
    pub fn instance_in<'b>(&'b self, rig: &'b Rig, index: usize) -> Instance<'b> {
        let (node, primitive) = self.placed.instances[index];
        let skin = self.scene.skin_of(node, primitive).and(self.scene.nodes[node.index()].skin);
        let (material, mask_levels) = &self.materials[primitive.material.index()];
        Instance {
            node,
            geometry: &self.scene.geometries[primitive.geometry.index()].data,
            material,
            mask_levels: *mask_levels,
            textures: &self.textures,
            time_s: rig.time_s,
            world_from_mesh: match skin {
                Some(_) => &DAffine3::IDENTITY,
                None => &rig.pose.world_from_node[node.index()],
            },
            morph_weights: rig.pose.weights(node),
            world_from_bind: skin.map(|skin| rig.world_from_bind[skin.index()].as_slice()),
        }
    }
}

/// One primitive of one node, posed. Its mesh space is what morphs and the skin move vertices into.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub node: NodeId,
    pub geometry: &'a Geometry,
    pub material: &'a Material,
    pub mask_levels: Option<u32>,
    pub textures: &'a Textures<'a>,
    pub time_s: f32,
    pub world_from_mesh: &'a DAffine3,
    morph_weights: &'a [f32],
    world_from_bind: Option<&'a [DAffine3]>,
}

impl Instance<'_> {
    /// Whether its winding is turned round. A skin's first joint speaks for them all.
    pub fn is_mirrored(&self) -> bool {
        let first_joint = self.world_from_bind.and_then(<[_]>::first);
        first_joint.unwrap_or(self.world_from_mesh).matrix3.determinant() < 0.0
    }

    /// -1 if it is mirrored, and 1 if not.
    pub fn handedness(&self) -> f64 {
        if self.is_mirrored() { -1.0 } else { 1.0 }
    }

    /// The corners of a triangle. A line or a point repeats its last.
    pub fn vertices_of(&self, element: u32) -> [usize; 3] {
        let count = self.geometry.topology.corners();
        let indices = &self.geometry.indices[element as usize * count..];
        [0, 1, 2].map(|corner: usize| indices[corner.min(count - 1)] as usize)
    }

    /// Where a vertex is drawn: morphed, skinned or placed, and then moved by the material's graph.
    pub fn world_position(&self, vertex: usize) -> DVec3 {
        let morphed =
            self.morphed(self.geometry.positions[vertex], vertex, |target| &target.positions);
        let skin = self.skin_matrix(vertex);
        let posed = skin.as_ref().unwrap_or(self.world_from_mesh).transform_point3(morphed);
        let moves = |output| output == Output::VertexOffset;
        let graph =
            Evaluation::of(self.material, self.textures, moves, || self.given(vertex, posed));
        let offset = graph.and_then(|mut graph| graph.output(Output::VertexOffset));
        offset.map_or(posed, |offset| posed + offset.truncate().as_dvec3())
    }

    /// What a graph reads at a vertex. It has no tangent there.
    fn given(&self, vertex: usize, posed: DVec3) -> Given {
        let Geometry { positions, uvs, colors, .. } = self.geometry;
        let site = Site {
            uvs: uvs.each_ref().map(|set| set.get(vertex).copied().unwrap_or_default()),
            color: colors.get(vertex).copied().unwrap_or(Vec4::ONE),
            positions: [positions[vertex], posed.as_vec3()],
        };
        let normal = cofactors(&self.world_from_mesh.matrix3) * self.normal_and_tangent(vertex)[0];
        let normal = (self.handedness() * normal).normalize_or_zero().as_vec3();
        Given { sites: [site; 3], axes: Mat3 { z_axis: normal, ..Mat3::ZERO }, time_s: self.time_s }
    }

    /// The normal and the tangent in mesh space. One that the geometry lacks is zero.
    pub fn normal_and_tangent(&self, vertex: usize) -> [DVec3; 2] {
        let Geometry { normals, tangents, .. } = self.geometry;
        let normal = normals.get(vertex).map(|&rest| self.morphed(rest, vertex, |t| &t.normals));
        let tangent =
            tangents.get(vertex).map(|rest| self.morphed(rest.truncate(), vertex, |t| &t.tangents));
        let [normal, tangent] = [normal, tangent].map(Option::unwrap_or_default);
        match self.skin_matrix(vertex) {
            Some(DAffine3 { matrix3, .. }) => {
                [cofactors(&matrix3) * normal, matrix3 * tangent].map(DVec3::normalize_or_zero)
            }
            None => [normal.normalize_or_zero(), tangent],
        }
    }

    fn morphed(
        &self,
        rest: Vec3,
        vertex: usize,
        offsets: impl Fn(&MorphTarget) -> &[Vec3],
    ) -> DVec3 {
        let mut sum = rest.as_dvec3();
        for (target, &weight) in self.geometry.morph_targets.iter().zip(self.morph_weights) {
            if let Some(offset) = offsets(target).get(vertex) {
                sum += offset.as_dvec3() * f64::from(weight);
            }
        }
        sum
    }

    fn skin_matrix(&self, vertex: usize) -> Option<DAffine3> {
        let world_from_bind = self.world_from_bind?;
        let (mut sum, mut total) = (DAffine3::ZERO, 0.0);
        for (joint, weight) in self.geometry.joints_of(vertex) {
            let weight = f64::from(weight);
            sum.matrix3 += world_from_bind[joint].matrix3 * weight;
            sum.translation += world_from_bind[joint].translation * weight;
            total += weight;
        }
        // Weights sum to 1 in single precision only, which is a metre's error 10,000 km out.
        Some(DAffine3::from_mat3_translation(sum.matrix3 / total, sum.translation / total))
    }
}
