//! Instances on the device, in the order of their nodes' turns.
//!
//! A new one goes at the end, and one that is removed leaves a gap that draws nothing. So no edit
//! moves another, and ties fall as they would after a fresh load. Once the gaps outweigh the rest,
//! all are laid out again, which the removals that made them have paid for.

use std::{
    ops::Range,
    sync::{Arc, PoisonError, RwLock},
};

use claykiln_scene::{
    bounds::{Aabb, stretch},
    density_culling::rank_of,
    scene::{NodeId, Primitive, Scene, Topology},
};

use super::{
    allocator::Allocator,
    anchors::Anchors,
    animation::Animation,
    buffers::Writer,
    geometry::Geometries,
    materials::{self, Materials},
    rigs::{self, Rigs},
    techniques::Techniques,
};
use crate::{
    error::RenderError,
    gpu_scene::Workload,
    layout::{
        CASTS_FORWARD, IS_FORWARD, IS_LINES, IS_MIRRORED, Instance, JOB_MESHLETS, RANK_SHIFT,
        cell_origin,
    },
};

/// Gaps of this many instances, and this many meshlets, cost a frame nothing that can be measured.
const FREE_GAPS: [u64; 2] = [1 << 10, 1 << 16];

/// What instances refer to.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub geometries: &'a Geometries,
    pub materials: &'a Materials,
    pub animation: &'a Animation,
    pub techniques: &'a Techniques,
}

/// The node of each instance. It only grows, so frames in flight share it with later ones.
#[derive(Clone, Default)]
pub(crate) struct Owners(Arc<RwLock<Vec<NodeId>>>);

impl Owners {
    pub fn of(&self, instance: u32) -> NodeId {
        self.0.read().unwrap_or_else(PoisonError::into_inner)[instance as usize]
    }
}

/// One instance for each primitive of each node.
#[derive(Default)]
pub(crate) struct Instances {
    pub owners: Owners,
    pub rigs: Rigs,
    pub workload: Workload,
    /// Whether Clay has drawn any of them, or its shadow, for good.
    pub has_clay: bool,
    /// For the place of each node.
    of_nodes: Vec<Range<u32>>,
    first_meshlets: Vec<u32>,
    /// The instances and the meshlets in gaps.
    gaps: [u64; 2],
    unwritten_gaps: Vec<u32>,
}

impl Instances {
    /// With the gaps.
    pub fn count(&self) -> u32 {
        self.first_meshlets.len() as u32
    }

    pub fn live_count(&self) -> u32 {
        self.count() - self.gaps[0] as u32
    }

    /// The bits that tell an instance's triangles apart, and all the scene's.
    pub fn id_bits(&self) -> [u32; 2] {
        let bits_for = |count: u32| count.max(1).next_power_of_two().ilog2();
        let triangle_bits = bits_for(self.workload.max_triangles);
        [triangle_bits, triangle_bits + bits_for(self.count())]
    }

    pub fn of_node(&self, node: NodeId) -> Range<u32> {
        self.of_nodes.get(node.index()).cloned().unwrap_or_default()
    }

    /// Each instance of `nodes`, with its node and primitive.
    pub(super) fn listed<'a>(
        &'a self,
        scene: &'a Scene,
        nodes: &'a [NodeId],
    ) -> impl Iterator<Item = (u32, NodeId, Primitive)> {
        nodes.iter().flat_map(|&node| {
            self.of_node(node).zip(scene.primitives_of(node)).map(move |(at, &it)| (at, node, it))
        })
    }

    /// Removes those of the nodes that were in `places`. Gives them, and the nodes of any others that
    /// have to be written again.
    pub(super) fn remove(
        &mut self,
        places: &[u32],
        allocator: &mut Allocator,
    ) -> (Vec<u32>, Vec<NodeId>) {
        let held =
            places.iter().filter_map(|&it| self.of_nodes.get_mut(it as usize).map(std::mem::take));
        let (gone, mut disturbed): (Vec<_>, _) = (held.flatten().collect(), Vec::new());
        for &instance in &gone {
            let end = self.first_meshlets.get(instance as usize + 1).copied();
            let end = end.map_or(self.workload.meshlets, u64::from);
            self.gaps[0] += 1;
            self.gaps[1] += end - u64::from(self.first_meshlets[instance as usize]);
            disturbed
                .extend(self.rigs.remove(instance, allocator).map(|moved| self.owners.of(moved)));
        }
        self.unwritten_gaps.extend(&gone);
        (gone, disturbed)
    }

    pub(super) fn is_mostly_gaps(&self) -> bool {
        let all = [self.count().into(), self.workload.meshlets];
        (0..2).any(|kind| self.gaps[kind] > FREE_GAPS[kind].max(all[kind] / 2))
    }

    /// Adds those of `nodes`, which are in turn, at the end.
    pub(super) fn add(
        &mut self,
        nodes: &[NodeId],
        anchors: &mut Anchors,
        parts: Parts,
        allocator: &mut Allocator,
    ) {
        let (scene, workload) = (anchors.scene, &mut self.workload);
        let mut owners = self.owners.0.write().unwrap_or_else(PoisonError::into_inner);
        self.of_nodes.resize(scene.nodes.len(), 0..0);
        for &node in nodes {
            let first = owners.len() as u32;
            for (instance, &primitive) in (first..).zip(scene.primitives_of(node)) {
                if rigs::is_needed(anchors, node, primitive) {
                    self.rigs.add((instance, node, primitive), scene, parts, allocator);
                }
                let geometry = &parts.geometries[primitive.geometry];
                let technique = parts.techniques.of(scene, primitive);
                self.has_clay |= technique.is_none_or(|it| it.flags & CASTS_FORWARD == 0);
                owners.push(node);
                self.first_meshlets.push(workload.meshlets as u32);
                workload.meshlets += u64::from(geometry.meshlet_count);
                workload.jobs += u64::from(geometry.meshlet_count.div_ceil(JOB_MESHLETS));
                workload.triangles += u64::from(geometry.triangle_count);
                workload.max_triangles = workload.max_triangles.max(geometry.triangle_count);
            }
            self.of_nodes[node.index()] = first..owners.len() as u32;
        }
        self.rigs.place_list(allocator);
    }

    /// Writes the gaps that are new, and the instances of `nodes`. Gives the box round what those draw,
    /// and whether a rig decides where one is.
    pub(super) fn write(
        &mut self,
        nodes: &[NodeId],
        anchors: &mut Anchors,
        parts: Parts,
        out: &mut Writer,
    ) -> Result<(Aabb, bool), RenderError> {
        for gap in std::mem::take(&mut self.unwritten_gaps) {
            // Clay leaves it to the forward passes, which know nothing of it.
            let (flags, first_meshlet) =
                (IS_FORWARD | CASTS_FORWARD, self.first_meshlets[gap as usize]);
            out.items(
                out.buffers.instances,
                gap,
                &[Instance { flags, first_meshlet, ..Instance::default() }],
            )?;
        }
        let (scene, mut bounds, mut rigged) = (anchors.scene, Aabb::EMPTY, Vec::new());
        for (index, node, primitive) in self.listed(scene, nodes) {
            let anchor = anchors.of(node);
            let placed = parts.animation.record_of(anchor);
            let mesh_box = scene.geometries[primitive.geometry.index()].bounds;
            let anchored_box = mesh_box.transformed(&anchor.matrix);
            let mut record = Instance {
                centre: (anchored_box.centre() - cell_origin(placed.cell)).as_vec3(),
                half_size: anchored_box.half_size().as_vec3(),
                cell: placed.cell,
                scale: stretch(anchor.matrix.matrix3),
                cell_from_mesh: placed.matrix,
                first_meshlet: self.first_meshlets[index as usize],
                ..unplaced(scene, node, primitive, parts)
            };
            record.flags |= rank_of(node) << RANK_SHIFT;
            record.flags |= IS_MIRRORED * u32::from(anchor.matrix.matrix3.determinant() < 0.0);
            if self.rigs.attach(index, &mut record) {
                rigged.push((index, node));
            } else {
                let reach = scene.materials[primitive.material.index()].reach().as_dvec3();
                bounds = bounds.union(anchored_box.widened(reach));
            }
            out.items(out.buffers.instances, index, &[record])?;
        }
        // Apart from the instances, so that each kind joins into one upload.
        rigged.iter().try_for_each(|&it| self.rigs.write(it, anchors, parts, out))?;
        self.rigs.write_list(out)?;
        Ok((bounds, !rigged.is_empty()))
    }
}

/// All of an instance that does not depend on where it is.
fn unplaced(scene: &Scene, node: NodeId, primitive: Primitive, parts: Parts) -> Instance {
    let (node, geometry) = (&scene.nodes[node.index()], &parts.geometries[primitive.geometry]);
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
