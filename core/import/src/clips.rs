//! Animations. Each accessor is decoded once, and the channels that read it share the result.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use claykiln_scene::{
    scene::{
        Channel, Clip, Interpolation, MaterialAnimation, MaterialId, MaterialKeys, Property, Scene,
        SeenKeys, Transform,
    },
    text::quoted,
};
use rayon::prelude::*;

use crate::{
    Result, Warning,
    accessor::Elements,
    accessor::unit_rotation,
    buffers::Buffers,
    error::{Place, invalid, warning},
    hierarchy::{Hierarchy, Role},
    instancing::Instancing,
    json::{self, Index, TargetPath},
    materials::MaterialIds,
    nodes::Added,
    pointer::{self, MaterialValue, Pointee},
    work::Work,
};

/// How an accessor is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    /// This many to an element.
    Numbers(usize),
    /// Unit quaternions.
    Rotations,
}

struct Source {
    accessor: Index,
    reading: Reading,
    bytes: u64,
    /// Empty until decoded.
    numbers: Arc<[f32]>,
}

enum Changed {
    Nodes(Vec<usize>, Property),
    Material(usize, MaterialValue),
}

struct PlannedChannel {
    /// Its position in the animation.
    index: usize,
    changed: Changed,
    interpolation: Interpolation,
    /// Positions in [`Keyframes::sources`].
    times: usize,
    values: usize,
}

/// The channels that change what is imported.
pub(super) struct Keyframes {
    sources: Vec<Source>,
    /// For each of the file's animations.
    channels: Vec<Vec<PlannedChannel>>,
}

/// Finds what channels change.
struct Targets<'a> {
    file: &'a json::File,
    hierarchy: &'a Hierarchy,
    /// The nodes that carry each light, and each camera.
    carriers: [HashMap<usize, Vec<usize>>; 2],
}

impl<'a> Targets<'a> {
    fn new(file: &'a json::File, hierarchy: &'a Hierarchy) -> Self {
        let mut carriers: [HashMap<_, Vec<_>>; 2] = Default::default();
        for (index, node) in file.nodes.iter().enumerate() {
            let carried = [node.extensions.punctual.as_ref().map(|it| it.light), node.camera];
            for (carriers, carried) in carriers.iter_mut().zip(carried) {
                carried
                    .into_iter()
                    .for_each(|it| carriers.entry(it.get()).or_default().push(index));
            }
        }
        Self { file, hierarchy, carriers }
    }

    /// `None` if it changes nothing that is imported.
    fn of(
        &self,
        target: &json::Target,
        place: Place,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Changed>> {
        let of_node = |property| target.node.map(|node| Pointee::Node(node.get(), property));
        let pointee = match target.path {
            TargetPath::Translation => of_node(Property::Translation),
            TargetPath::Rotation => of_node(Property::Rotation),
            TargetPath::Scale => of_node(Property::Scale),
            TargetPath::Weights => of_node(Property::MorphWeights),
            TargetPath::FromAnExtension => target.extensions.pointer.as_ref().and_then(|it| {
                let pointee = pointer::parse(&it.pointer);
                let problem =
                    || format!("{} cannot be animated, and stays still", quoted(&it.pointer));
                warnings.extend(pointee.is_none().then(|| warning(place, problem())));
                pointee
            }),
        };
        let carrying =
            |list: usize, index| self.carriers[list].get(&index).cloned().unwrap_or_default();
        let checked = |index: usize| Index(index.try_into().unwrap_or(u32::MAX));
        let (mut nodes, property) = match pointee {
            None => return Ok(None),
            Some(Pointee::Material(index, value)) => {
                checked(index).of(&self.file.materials, "materials", place)?;
                return Ok(Some(Changed::Material(index, value)));
            }
            Some(Pointee::Node(index, property)) => {
                checked(index).of(&self.file.nodes, "nodes", place)?;
                (vec![index], property)
            }
            Some(Pointee::Light(index, property)) => (carrying(0, index), property),
            Some(Pointee::Camera(index, property)) => (carrying(1, index), property),
        };
        nodes.retain(|&node| self.hierarchy.roles[node] != Role::Unused);
        Ok((!nodes.is_empty()).then_some(Changed::Nodes(nodes, property)))
    }
}

impl Keyframes {
    pub fn plan(
        file: &json::File,
        hierarchy: &Hierarchy,
        instancing: &Instancing,
        buffers: &Buffers,
        work: &mut Work,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let (mut sources, mut known) = (Vec::new(), HashMap::new());
        let mut source = |accessor, reading, from: Place, work: &mut Work| -> Result<usize> {
            let position = *known.entry((accessor, reading)).or_insert(sources.len());
            if position == sources.len() {
                let opened = buffers.accessor(accessor, from)?;
                // They are copied once as they come to be shared, and once for the device.
                let bytes = 2 * 4 * opened.count as u64 * opened.width as u64;
                work.expect(opened.place, bytes)?;
                sources.push(Source { accessor, reading, bytes, numbers: Arc::default() });
            }
            Ok(position)
        };
        let targets = Targets::new(file, hierarchy);
        let mut channels = Vec::with_capacity(file.animations.len());
        for (index, animation) in file.animations.iter().enumerate() {
            let place = Place("animations", index);
            let mut planned = Vec::with_capacity(animation.channels.len());
            for (index, channel) in animation.channels.iter().enumerate() {
                let Some(changed) = targets.of(&channel.target, place, warnings)? else { continue };
                let sampler = channel.sampler.of(&animation.samplers, "samplers", place)?;
                let interpolation = match sampler.interpolation {
                    Some(json::Interpolation::Step) => Interpolation::Step,
                    Some(json::Interpolation::Linear) | None => Interpolation::Linear,
                    Some(json::Interpolation::CubicSpline) => Interpolation::CubicSpline,
                };
                work.reserve(place, changed.copies(instancing) * 2 * size_of::<Channel>() as u64)?;
                let times = source(sampler.input, Reading::Numbers(1), place, work)?;
                let values = source(sampler.output, changed.reading(interpolation), place, work)?;
                planned.push(PlannedChannel { index, changed, interpolation, times, values });
            }
            channels.push(planned);
        }
        Ok(Self { sources, channels })
    }

    pub fn decode(mut self, buffers: &Buffers, work: &Work) -> Result<Self> {
        /// Sources are small and many, so they are decoded and reported in batches.
        const BATCH: usize = 256;
        let decode = |batch: &mut [Source]| {
            batch.iter_mut().try_for_each(|source| source.decode(buffers))?;
            work.decoded(batch.iter().map(|source| source.bytes).sum());
            Ok(())
        };
        let first_error = self.sources.par_chunks_mut(BATCH).map(decode).find_first(Result::is_err);
        first_error.unwrap_or(Ok(())).map(|()| self)
    }

    /// Adds one clip for each animation, so that their indices agree.
    pub fn add_clips(
        self,
        file: &json::File,
        nodes: &Added,
        materials: &MaterialIds,
        scene: &mut Scene,
        warnings: &mut Vec<Warning>,
    ) -> Result<()> {
        let (mut seen, mut animated) = (SeenKeys::default(), AnimatedMaterials::default());
        for (index, (animation, planned)) in file.animations.iter().zip(self.channels).enumerate() {
            let place = Place("animations", index);
            let mut clip = Clip { name: animation.name.clone(), ..Clip::new(Vec::new()) };
            let mut of_materials = Vec::new();
            for PlannedChannel { index, changed, interpolation, times, values } in planned {
                let [times, values] = [times, values].map(|at| &self.sources[at].numbers);
                let (changed, property) = match changed {
                    Changed::Nodes(changed, property) => (changed, property),
                    Changed::Material(material, value) => {
                        clip.material_end_s =
                            times.last().map_or(0.0, |it| it.max(clip.material_end_s));
                        of_materials.push((material, value, interpolation, times, values));
                        continue;
                    }
                };
                for (node, id) in changed.into_iter().filter_map(|it| Some((it, nodes.ids[it]?))) {
                    let is_matrix =
                        matches!(scene.nodes[id.index()].transform, Transform::Matrix(_));
                    if is_matrix && property.is_of_transform() {
                        let problem = format!("nodes[{node}] has a matrix, so it cannot move");
                        warnings.push(warning(format_args!("{place}.channels[{index}]"), problem));
                    }
                    let moved = match nodes.instances.get(&node) {
                        Some(instances) if property == Property::MorphWeights => instances,
                        _ => std::slice::from_ref(&id),
                    };
                    let channel = |&id| {
                        Channel::new(id, property, interpolation, times.clone(), values.clone())
                    };
                    clip.channels.extend(moved.iter().map(channel));
                }
            }
            let clip =
                scene.add_clip_sharing(clip, &mut seen).map_err(|error| invalid(place, error))?;
            for (material, value, interpolation, times_s, values) in of_materials {
                let keys = MaterialKeys {
                    clip,
                    interpolation,
                    times_s: times_s.clone(),
                    values: values.clone(),
                };
                keys.keys()
                    .validate(Some(value.components), &mut seen)
                    .map_err(|error| invalid(place, error))?;
                if let Some(&id) = materials.get(&Some(Index(material as u32))) {
                    animated.add(scene, id, &file.materials[material], value, keys);
                }
            }
        }
        animated.0.into_iter().for_each(|(id, animation)| scene.animate_material(id, animation));
        Ok(())
    }
}

#[derive(Default)]
struct AnimatedMaterials(BTreeMap<MaterialId, MaterialAnimation>);

impl AnimatedMaterials {
    fn add(
        &mut self,
        scene: &Scene,
        id: MaterialId,
        json: &json::Material,
        value: MaterialValue,
        keys: MaterialKeys,
    ) {
        let MaterialAnimation(targets) = self.0.entry(id).or_default();
        let found = targets.iter().position(|(target, _)| *target == value.target);
        let place = found.unwrap_or_else(|| {
            let material = &scene.materials[id.index()];
            targets.push((value.target, pointer::operands_at_rest(value.target, json, material)));
            targets.len() - 1
        });
        targets[place].1[value.operand].keys.push(keys);
    }
}

impl Changed {
    fn reading(&self, interpolation: Interpolation) -> Reading {
        match self {
            // A spline's tangents are not unit quaternions.
            Self::Nodes(_, Property::Rotation) if interpolation != Interpolation::CubicSpline => {
                Reading::Rotations
            }
            Self::Nodes(_, property) => Reading::Numbers(property.components().unwrap_or(1)),
            Self::Material(_, value) => Reading::Numbers(value.components),
        }
    }

    /// How many channels it becomes. Every instance of a node gets its own copy of one of weights.
    fn copies(&self, instancing: &Instancing) -> u64 {
        let count = match self {
            Self::Nodes(nodes, Property::MorphWeights) => {
                instancing.count(Index(nodes[0] as u32)).unwrap_or(1)
            }
            Self::Nodes(nodes, _) => nodes.len(),
            Self::Material(..) => 1,
        };
        count as u64
    }
}

impl Source {
    fn decode(&mut self, buffers: &Buffers) -> Result<()> {
        let (accessor, all) = (buffers.accessor(self.accessor, "animations")?, Elements::All);
        self.numbers = match self.reading {
            Reading::Numbers(1) => accessor.reals(all, |[number]| number)?,
            Reading::Numbers(2) => accessor.reals(all, |xy: [f32; 2]| xy)?.into_flattened(),
            Reading::Numbers(3) => accessor.reals(all, |xyz: [f32; 3]| xyz)?.into_flattened(),
            Reading::Numbers(_) => accessor.reals(all, |xyzw: [f32; 4]| xyzw)?.into_flattened(),
            Reading::Rotations => {
                accessor.reals(all, |xyzw| unit_rotation(xyzw).to_array())?.into_flattened()
            }
        }
        .into();
        Ok(())
    }
}
