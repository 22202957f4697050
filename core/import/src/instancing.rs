//! `EXT_mesh_gpu_instancing`. Each instance becomes a child of its node, with that node's mesh,
//! label and name, so it is culled and drawn like any other.

use std::collections::HashMap;

use claykiln_scene::scene::{Node, Transform};
use glam::{DVec3, Quat, Vec3};

use crate::{
    Result, Warning,
    accessor::unit_rotation,
    accessor::{Accessor, Elements},
    buffers::Buffers,
    error::{Place, invalid, warning},
    hierarchy::Hierarchy,
    json::{self, Index},
    limits, memory,
    work::Work,
};

/// How often each shown node draws its mesh.
pub(super) struct Instancing {
    /// By the index of each node that has instances.
    counts: HashMap<usize, usize>,
}

/// The instances of one node. A part that the file leaves out is empty.
pub(super) struct Instances {
    count: usize,
    translations: Vec<Vec3>,
    rotations: Vec<Quat>,
    scales: Vec<Vec3>,
}

impl Instancing {
    /// Holds the nodes, with all their instances, to the limits.
    pub fn plan(
        file: &json::File,
        hierarchy: &Hierarchy,
        buffers: &Buffers,
        work: &mut Work,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let (mut counts, mut drawn) = (HashMap::new(), 0);
        for (place, node) in hierarchy.shown(file) {
            let Some(mesh) = node.mesh else { continue };
            let mesh = mesh.of(&file.meshes, "meshes", place)?;
            let mut count = instance_count(node, buffers, place)?;
            if count.is_some() && node.skin.is_some() {
                warnings
                    .push(warning(place, "a skinned mesh cannot be instanced, and is drawn once"));
                count = None;
            }
            counts.extend(count.map(|count| (place.1, count)));

            let copies = count.unwrap_or(1) as u64;
            drawn += copies * mesh.primitives.len() as u64;
            limits::INSTANCES.check(format_args!("with {place} the scene"), drawn)?;
            let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
            let name = node.name.as_deref().unwrap_or_default();
            // A pose has a weight for every target, however few the file gives.
            let targets = mesh.primitives.iter().map(|it| it.targets.len()).max().unwrap_or(0);
            let each =
                size_of::<Node>() + size_of::<f32>() * weights.len().max(targets) + name.len();
            let to_draw =
                memory::NODE_BYTES + memory::INSTANCE_BYTES * mesh.primitives.len() as u64;
            work.reserve(place, copies.saturating_mul(each as u64 + to_draw))?;
        }
        Ok(Self { counts })
    }

    /// `None` for a node that draws its mesh itself.
    pub fn count(&self, node: Index) -> Option<usize> {
        self.counts.get(&node.get()).copied()
    }

    /// By the index of each node that has instances.
    pub fn decode(&self, buffers: &Buffers) -> Result<HashMap<usize, Instances>> {
        let mut nodes: Vec<_> = self.counts.iter().map(|(&node, &count)| (node, count)).collect();
        // So that the error is the first in the file.
        nodes.sort_unstable();
        let decode = |(index, count): (usize, usize)| {
            let open = |name| attribute(&buffers.file.nodes[index], name, buffers, index);
            let instances = Instances {
                count,
                translations: read(open("TRANSLATION")?, Vec3::from)?,
                rotations: read(open("ROTATION")?, unit_rotation)?,
                scales: read(open("SCALE")?, Vec3::from)?,
            };
            Ok((index, instances))
        };
        nodes.into_iter().map(decode).collect()
    }
}

impl Instances {
    /// Each relative to the node.
    pub fn transforms(&self) -> impl Iterator<Item = Transform> {
        (0..self.count).map(|at| {
            Transform::new(
                self.translations.get(at).map_or(DVec3::ZERO, |it| it.as_dvec3()),
                self.rotations.get(at).copied().unwrap_or(Quat::IDENTITY),
                self.scales.get(at).copied().unwrap_or(Vec3::ONE),
            )
        })
    }
}

/// Attributes that are not read still say how many instances there are.
fn instance_count(node: &json::Node, buffers: &Buffers, place: Place) -> Result<Option<usize>> {
    let mut count = None;
    for &accessor in node.extensions.instancing.iter().flat_map(|it| it.attributes.values()) {
        let own = buffers.accessor(accessor, place)?.count;
        if let Some(other) = count.replace(own).filter(|&other| other != own) {
            let problem = format!("its instances' attributes have {other} and {own} elements");
            return Err(invalid(place, problem));
        }
    }
    Ok(count)
}

fn attribute<'a>(
    node: &json::Node,
    name: &str,
    buffers: &'a Buffers,
    index: usize,
) -> Result<Option<Accessor<'a>>> {
    let accessor = node.extensions.instancing.as_ref().and_then(|it| it.attributes.get(name));
    accessor.map(|&accessor| buffers.accessor(accessor, Place("nodes", index))).transpose()
}

fn read<const N: usize, T>(
    accessor: Option<Accessor>,
    make: impl Fn([f32; N]) -> T,
) -> Result<Vec<T>> {
    accessor.map_or(Ok(Vec::new()), |accessor| accessor.reals(Elements::All, make))
}
