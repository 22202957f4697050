//! Instances on the device, with the rigs of those that move or deform.

use std::{ops::Range, sync::Arc};

use glam::{DMat3, UVec3};

use super::{
    anchors::Anchors,
    animation::Animation,
    geometry::PlacedGeometry,
    heap::{Room, Writer, take},
    materials::{self, Materials},
    techniques::Techniques,
};
use crate::{
    bounds::Aabb,
    layout::{
        self, DEFORMS, IS_LINES, IS_MIRRORED, Instance, JOB_CLUSTERS, MOVES, Rig, cell_origin,
    },
    renderer::RenderError,
    scene::{NodeId, Primitive, Scene, Topology},
};

/// How much there is to draw, at the most, in one view.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Workload {
    pub jobs: u64,
    pub clusters: u64,
    pub triangles: u64,
    pub chunks: u64,
    /// Of the geometry that has the most.
    pub most_triangles: u32,
}

/// What an instance that moves or deforms has of its own.
struct Rigged {
    instance: u32,
    at: u32,
    record: Rig,
    /// For one that deforms.
    first_vertex: Option<u32>,
}

/// What instances refer to.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub geometries: &'a [PlacedGeometry],
    pub materials: &'a Materials,
    pub animation: &'a Animation,
    pub techniques: &'a Techniques,
}

/// One instance for each primitive of each node, in that order.
pub(crate) struct Instances {
    /// The node of each.
    pub nodes: Arc<[NodeId]>,
    pub workload: Workload,
    pub actor_count: u32,
    pub actors_word: u32,
    first_clusters: Vec<u32>,
    /// Sorted by instance.
    rigged: Vec<Rigged>,
}

impl Instances {
    pub(super) fn new(anchors: &mut Anchors, parts: Parts, room: &mut Room) -> Self {
        let scene = anchors.scene;
        let (mut nodes, mut first_clusters, mut rigged) = (Vec::new(), Vec::new(), Vec::new());
        let (mut workload, mut actor_count) = (Workload::default(), 0);
        for (node, stored) in scene.nodes().filter(|(_, node)| node.mesh.is_some()) {
            let is_linked = is_linked(anchors, node);
            for &primitive in scene.primitives_of(node) {
                let geometry = &parts.geometries[primitive.geometry.index()];
                let skin = scene.skin_of(node, primitive).and(stored.skin);
                let morphs = geometry.record.morph_count as usize;
                let deforms = deforms(scene, node, primitive);
                if deforms || is_linked {
                    let joints = skin
                        .map_or(0, |_| scene.geometries[primitive.geometry.index()].joints_needed);
                    let record = Rig {
                        joints: skin.map_or(0, |skin| parts.animation.joints_of(skin)),
                        joint_count: joints as u32,
                        pose: take(&mut room.pose_quads, 3 * joints + morphs),
                        actor: actor_count,
                        unused: UVec3::ZERO,
                        link: parts.animation.link_of(node),
                    };
                    let at = room.reserve_with::<Rig, layout::Anchor>(1);
                    room.reserve::<f32>(morphs);
                    let first_vertex =
                        deforms.then(|| take(&mut room.vertices, geometry.vertex_room()));
                    rigged.push(Rigged { instance: nodes.len() as u32, at, record, first_vertex });
                }
                if deforms {
                    actor_count += 1;
                    workload.chunks +=
                        u64::from(geometry.record.vertices.div_ceil(layout::CHUNK_VERTICES));
                }
                nodes.push(node);
                first_clusters.push(take(&mut workload.clusters, geometry.cluster_count as usize));
                workload.jobs += u64::from(geometry.cluster_count.div_ceil(JOB_CLUSTERS));
                workload.triangles += u64::from(geometry.triangle_count);
                workload.most_triangles = workload.most_triangles.max(geometry.triangle_count);
            }
        }
        let actors_word = room.reserve_words::<u32>(actor_count as usize);
        Self { nodes: nodes.into(), workload, actor_count, actors_word, first_clusters, rigged }
    }

    pub fn count(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub(super) fn is_rigged(&self, instance: u32) -> bool {
        self.rigged.binary_search_by_key(&instance, |rigged| rigged.instance).is_ok()
    }

    pub fn of_node(&self, node: NodeId) -> Range<u32> {
        let before = |is_before: fn(&NodeId, &NodeId) -> bool| {
            self.nodes.partition_point(|other| is_before(other, &node))
        };
        before(NodeId::lt) as u32..before(NodeId::le) as u32
    }

    pub(super) fn write_actors(&self, out: &mut Writer) -> Result<(), RenderError> {
        let actors = self.rigged.iter().filter(|rigged| rigged.first_vertex.is_some());
        out.words(self.actors_word, &actors.map(|rigged| rigged.instance).collect::<Vec<_>>())
    }

    /// Writes whole nodes' instances. Gives the box round what they draw, unless a rig decides where one is.
    pub(super) fn write(
        &self,
        range: Range<u32>,
        anchors: &mut Anchors,
        parts: Parts,
        out: &mut Writer,
    ) -> Result<Option<Aabb>, RenderError> {
        let scene = anchors.scene;
        let [start, end] = [range.start, range.end]
            .map(|index| self.rigged.partition_point(|rigged| rigged.instance < index));
        let mut rigs = self.rigged[start..end].iter().peekable();
        let (mut index, mut bounds) = (range.start, Aabb::EMPTY);
        while index < range.end {
            let node = self.nodes[index as usize];
            let anchor = anchors.of(node);
            let placed = parts.animation.record_of(anchor);
            for &primitive in scene.primitives_of(node) {
                let world_box =
                    scene.geometries[primitive.geometry.index()].bounds.transformed(&anchor.matrix);
                let mut record = Instance {
                    centre: (world_box.centre() - cell_origin(placed.cell)).as_vec3(),
                    half_size: world_box.half_size().as_vec3(),
                    cell: placed.cell,
                    scale: stretch(anchor.matrix.matrix3),
                    cell_from_mesh: placed.matrix,
                    first_cluster: self.first_clusters[index as usize],
                    ..unplaced(scene, node, primitive, parts)
                };
                record.flags |= IS_MIRRORED * u32::from(anchor.matrix.matrix3.determinant() < 0.0);
                if let Some(rigged) = rigs.next_if(|rigged| rigged.instance == index) {
                    record.rig = rigged.at;
                    record.flags |= MOVES | rigged.first_vertex.map_or(0, |_| DEFORMS);
                    record.first_vertex = rigged.first_vertex.unwrap_or(record.first_vertex);
                }
                out.items(out.buffers.instances, index, &[record])?;
                let reach = scene.materials[primitive.material.index()].reach().as_dvec3();
                (index, bounds) = (index + 1, bounds.union(world_box.widened(reach)));
            }
        }
        for rigged in &self.rigged[start..end] {
            self.write_rig(rigged, anchors, parts, out)?;
        }
        Ok((start == end).then_some(bounds))
    }

    fn write_rig(
        &self,
        rigged: &Rigged,
        anchors: &mut Anchors,
        parts: Parts,
        out: &mut Writer,
    ) -> Result<(), RenderError> {
        let (scene, node) = (anchors.scene, self.nodes[rigged.instance as usize]);
        let primitive =
            scene.primitives_of(node)[(rigged.instance - self.of_node(node).start) as usize];
        let mut weights = scene.nodes[node.index()].morph_weights.to_vec();
        weights
            .resize(parts.geometries[primitive.geometry.index()].record.morph_count as usize, 0.0);
        let at = out.quads(rigged.at, &[rigged.record])?;
        let at = out.quads(at, &[parts.animation.record_of(anchors.of(node))])?;
        out.quads(at, &weights).map(drop)
    }
}

/// Whether animation can move `node`.
fn is_linked(anchors: &mut Anchors, node: NodeId) -> bool {
    !anchors.scene.channels_by_node.is_empty() && anchors.of(node).link.is_some()
}

pub(super) fn deforms(scene: &Scene, node: NodeId, primitive: Primitive) -> bool {
    let morph_targets = &scene.geometries[primitive.geometry.index()].data.morph_targets;
    scene.skin_of(node, primitive).is_some() || !morph_targets.is_empty()
}

pub(super) fn are_any_rigged(scene: &Scene) -> bool {
    let anchors = &mut Anchors::new(scene);
    scene
        .instances()
        .any(|(node, primitive)| deforms(scene, node, primitive) || is_linked(anchors, node))
}

/// All of an instance that does not depend on where it is.
fn unplaced(scene: &Scene, node: NodeId, primitive: Primitive, parts: Parts) -> Instance {
    let (node, geometry) =
        (&scene.nodes[node.index()], &parts.geometries[primitive.geometry.index()]);
    let is_lines = scene.geometries[primitive.geometry.index()].data.topology == Topology::Lines;
    let of_material = match parts.techniques.of(scene, primitive) {
        Some(technique) => technique.flags,
        None => materials::instance_flags(&scene.materials[primitive.material.index()]),
    };
    Instance {
        flags: geometry.flags | of_material | materials::bits([(IS_LINES, is_lines)]),
        geometry: geometry.at,
        // A geometry with no vertices has no box for a query to meet.
        layers: if geometry.record.half_size.is_finite() { node.layers } else { 0 },
        label: node.label,
        material: parts.materials.at(primitive.material),
        first_vertex: geometry.record.first_vertex,
        triangles_word: geometry.triangles_word,
        attributes_word: geometry.attributes_word,
        ..Instance::default()
    }
}

/// The twin of `stretch` in `vectors.wgsl`.
fn stretch(matrix: DMat3) -> f32 {
    ((matrix.transpose() * matrix).abs() * glam::DVec3::ONE).max_element().sqrt() as f32
}
