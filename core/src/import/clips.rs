//! Animations. Each accessor is decoded once, and the channels that read it share the result.

use std::{collections::HashMap, sync::Arc};

use rayon::prelude::*;

use super::{
    Result, Warning,
    accessor::Elements,
    buffers::Buffers,
    error::{Place, invalid, warning},
    hierarchy::{Hierarchy, Role},
    instancing::Instancing,
    json::{self, Index, TargetPath},
    nodes::{Added, unit_rotation},
    work::Work,
};
use crate::scene::{Channel, Clip, Interpolation, Property, Scene, SeenKeys, Transform};

/// How an accessor is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    Scalars,
    Vectors,
    Rotations,
    /// A spline's tangents are not unit quaternions, so nothing is normalised.
    RotationSpline,
}

struct Source {
    accessor: Index,
    reading: Reading,
    bytes: u64,
    /// Empty until decoded.
    numbers: Arc<[f32]>,
}

struct PlannedChannel {
    /// Its position in the animation.
    index: usize,
    node: Index,
    property: Property,
    interpolation: Interpolation,
    /// Positions in [`Keyframes::sources`].
    times: usize,
    values: usize,
}

/// The channels that move imported nodes.
pub(super) struct Keyframes {
    sources: Vec<Source>,
    /// For each of the file's animations.
    channels: Vec<Vec<PlannedChannel>>,
}

impl Keyframes {
    pub fn plan(
        file: &json::File,
        hierarchy: &Hierarchy,
        instancing: &Instancing,
        buffers: &Buffers,
        work: &mut Work,
    ) -> Result<Self> {
        let (mut sources, mut known) = (Vec::new(), HashMap::new());
        let mut source = |accessor, reading, from: Place| -> Result<usize> {
            let position = *known.entry((accessor, reading)).or_insert(sources.len());
            if position == sources.len() {
                let opened = buffers.accessor(accessor, from)?;
                let bytes = 4 * opened.count as u64 * opened.width as u64;
                work.expect(opened.place, bytes)?;
                sources.push(Source { accessor, reading, bytes, numbers: Arc::default() });
            }
            Ok(position)
        };
        let mut channels = Vec::with_capacity(file.animations.len());
        for (index, animation) in file.animations.iter().enumerate() {
            let place = Place("animations", index);
            let mut planned = Vec::with_capacity(animation.channels.len());
            for (index, channel) in animation.channels.iter().enumerate() {
                let Some(node) = channel.target.node else { continue };
                if *node.of(&hierarchy.roles, "nodes", place)? == Role::Unused {
                    continue;
                }
                let sampler = channel.sampler.of(&animation.samplers, "samplers", place)?;
                let interpolation = match sampler.interpolation {
                    Some(json::Interpolation::Step) => Interpolation::Step,
                    Some(json::Interpolation::Linear) | None => Interpolation::Linear,
                    Some(json::Interpolation::CubicSpline) => Interpolation::CubicSpline,
                };
                let (property, reading) = match channel.target.path {
                    TargetPath::Translation => (Property::Translation, Reading::Vectors),
                    TargetPath::Rotation if interpolation == Interpolation::CubicSpline => {
                        (Property::Rotation, Reading::RotationSpline)
                    }
                    TargetPath::Rotation => (Property::Rotation, Reading::Rotations),
                    TargetPath::Scale => (Property::Scale, Reading::Vectors),
                    TargetPath::Weights => (Property::MorphWeights, Reading::Scalars),
                    TargetPath::FromAnExtension => continue,
                };
                let times = source(sampler.input, Reading::Scalars, place)?;
                let values = source(sampler.output, reading, place)?;
                planned.push(PlannedChannel {
                    index,
                    node,
                    property,
                    interpolation,
                    times,
                    values,
                });
            }
            channels.push(planned);
        }
        // Every instance of a node gets its own copy of a channel of weights.
        for channel in channels.iter().flatten().filter(|it| it.property == Property::MorphWeights)
        {
            let copies = instancing.count(channel.node).unwrap_or(0) as u64;
            work.reserve(Place("nodes", channel.node.get()), copies * size_of::<Channel>() as u64)?;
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
        scene: &mut Scene,
        warnings: &mut Vec<Warning>,
    ) -> Result<()> {
        let mut seen = SeenKeys::default();
        for (index, (animation, planned)) in file.animations.iter().zip(self.channels).enumerate() {
            let place = Place("animations", index);
            let mut channels = Vec::with_capacity(planned.len());
            for PlannedChannel { index, node, property, interpolation, times, values } in planned {
                let Some(id) = nodes.ids[node.get()] else { continue };
                let is_matrix = matches!(scene.nodes[id.index()].transform, Transform::Matrix(_));
                if is_matrix && property != Property::MorphWeights {
                    let problem = format!("nodes[{}] has a matrix, so it cannot move", node.0);
                    warnings.push(warning(format_args!("{place}.channels[{index}]"), problem));
                }
                let moved = match nodes.instances.get(&node.get()) {
                    Some(instances) if property == Property::MorphWeights => instances,
                    _ => std::slice::from_ref(&id),
                };
                channels.extend(moved.iter().map(|&id| {
                    let [times, values] =
                        [times, values].map(|at| self.sources[at].numbers.clone());
                    Channel::new(id, property, interpolation, times, values)
                }));
            }
            let clip = Clip { name: animation.name.clone(), channels };
            scene.add_clip_sharing(clip, &mut seen).map_err(|error| invalid(place, error))?;
        }
        Ok(())
    }
}

impl Source {
    fn decode(&mut self, buffers: &Buffers) -> Result<()> {
        let (accessor, all) = (buffers.accessor(self.accessor, "animations")?, Elements::All);
        self.numbers = match self.reading {
            Reading::Scalars => accessor.reals(all, |[number]| number)?,
            Reading::Vectors => accessor.reals(all, |xyz: [f32; 3]| xyz)?.into_flattened(),
            Reading::Rotations => {
                accessor.reals(all, |xyzw| unit_rotation(xyzw).to_array())?.into_flattened()
            }
            Reading::RotationSpline => accessor.reals(all, |xyzw: [f32; 4]| xyzw)?.into_flattened(),
        }
        .into();
        Ok(())
    }
}
