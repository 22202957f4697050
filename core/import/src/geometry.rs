//! From a primitive's accessors to a list of triangles, lines or points.

use std::fmt::Display;

use claykiln_scene::scene::{Geometry, Influences, MorphTarget, Topology};
use glam::{Vec2, Vec3, Vec4};

use crate::{
    Result, Warning,
    accessor::{Accessor, Elements},
    buffers::Buffers,
    draco::{self, Allowance},
    error::{invalid, warning},
    json::Index,
    memory,
};

/// How a primitive lists its vertices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mode {
    List(Topology),
    LineLoop,
    LineStrip,
    TriangleStrip,
    TriangleFan,
}

impl Mode {
    fn topology(self) -> Topology {
        match self {
            Self::List(topology) => topology,
            Self::LineLoop | Self::LineStrip => Topology::Lines,
            Self::TriangleStrip | Self::TriangleFan => Topology::Triangles,
        }
    }

    /// The corners of each element, in the order that the specification gives.
    fn corners(self, mut listed: Vec<u32>) -> Vec<u32> {
        let count = listed.len();
        let (lines, triangles) = (0..count.saturating_sub(1), 0..count.saturating_sub(2));
        let vertex = |at: usize| listed[at % count];
        match self {
            Self::List(topology) => {
                listed.truncate(count - count % topology.corners());
                listed
            }
            Self::LineLoop if count > 1 => {
                (0..count).flat_map(|i| [i, i + 1]).map(vertex).collect()
            }
            Self::LineLoop | Self::LineStrip => {
                lines.flat_map(|i| [i, i + 1]).map(vertex).collect()
            }
            Self::TriangleStrip => {
                triangles.flat_map(|i| [i, i + 1 + i % 2, i + 2 - i % 2]).map(vertex).collect()
            }
            Self::TriangleFan => triangles.flat_map(|i| [i + 1, i + 2, 0]).map(vertex).collect(),
        }
    }
}

/// Everything that decides a geometry: primitives with equal recipes share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub mode: Mode,
    pub draco: Option<draco::Stream>,
    pub indices: Option<Index>,
    pub positions: Index,
    pub normals: Option<Index>,
    pub tangents: Option<Index>,
    pub uvs: [Option<Index>; 2],
    pub colors: Option<Index>,
    /// Joints and weights.
    pub influences: Vec<[Index; 2]>,
    /// Positions, normals and tangents.
    pub morph_targets: Vec<[Option<Index>; 3]>,
    /// The set of coordinates to make tangents from, where a normal map lacks them.
    pub make_tangents_from: Option<usize>,
}

/// Many primitives may index small parts of one large accessor. Each then reads only the vertices
/// that it uses, or time and memory would grow with primitives × vertices.
fn uses_few_vertices(corners: usize, vertices: usize) -> bool {
    corners < vertices
}

impl Recipe {
    /// The accessors of the vertices at rest.
    pub fn attributes(&self) -> Vec<Index> {
        let optional = [self.normals, self.tangents, self.colors].into_iter().chain(self.uvs);
        optional.flatten().chain([self.positions]).chain(self.influences.concat()).collect()
    }

    /// The most vertices that are stored, and the most corners that the elements have.
    fn allowance(&self, buffers: &Buffers, place: impl Display + Copy) -> Result<Allowance> {
        let stored = buffers.accessor(self.positions, place)?.count as u64;
        let listed = self.indices.map(|indices| buffers.accessor(indices, place)).transpose()?;
        let listed = listed.map_or(stored, |indices| indices.count as u64);
        Ok(Allowance {
            vertices: stored * self.draco.as_ref().map_or(1, |_| draco::VERTICES_PER_DECLARED),
            corners: match self.mode {
                Mode::List(_) => listed,
                joined => joined.topology().corners() as u64 * listed,
            },
        })
    }

    /// At least the size of what [`Recipe::decode`] gives, with what drawing it takes.
    pub fn decoded_bytes(&self, buffers: &Buffers, place: impl Display + Copy) -> Result<u64> {
        let Allowance { vertices: stored, corners } = self.allowance(buffers, place)?;
        let makes_tangents = self.make_tangents_from.is_some();
        let kept = if makes_tangents { corners } else { stored.min(corners) };
        // Draco decodes every vertex, however few are used.
        let vertices = if self.draco.is_some() { kept.max(stored) } else { kept };
        let offsets = self.morph_targets.iter().flatten().flatten().count();
        let vertex_bytes = size_of::<Vec3>()
            * (1 + usize::from(self.normals.is_some() || makes_tangents) + offsets)
            + size_of::<Vec4>() * usize::from(self.tangents.is_some() || makes_tangents)
            + size_of::<Vec4>() * usize::from(self.colors.is_some())
            + size_of::<Vec2>() * self.uvs.iter().flatten().count()
            + size_of::<Influences>() * self.influences.len();
        let is_triangles = self.mode.topology() == Topology::Triangles;
        let corner_bytes = 4 + if is_triangles { memory::CORNER_BYTES } else { 0 };
        Ok(vertices.saturating_mul(vertex_bytes as u64).saturating_add(corner_bytes * corners))
    }

    pub fn decode(
        &self,
        buffers: &Buffers,
        place: impl Display + Copy,
        warnings: &mut Vec<Warning>,
    ) -> Result<Geometry> {
        let decode =
            |stream: &draco::Stream| stream.decode(buffers, self.allowance(buffers, place)?, place);
        let mut draco = self.draco.as_ref().map(decode).transpose()?;
        let triangles = draco.as_mut().map(|decoded| std::mem::take(&mut decoded.corners));
        let source = Source { buffers, draco: draco.as_ref(), place: &place };
        let positions = source.accessor(self.positions)?;
        let count = positions.count;
        let (mode, listed) = match (triangles, self.indices) {
            // Draco gives a strip as a list too.
            (Some(corners), _) if self.mode.topology() == Topology::Triangles => {
                (Mode::List(Topology::Triangles), corners)
            }
            (None, Some(indices)) => {
                (self.mode, source.accessor(indices)?.integers(Elements::All, |[at]| at)?)
            }
            _ => (self.mode, (0..count as u32).collect()),
        };
        if let Some(last) = listed.iter().copied().max().filter(|&last| last as usize >= count) {
            return Err(invalid(
                place,
                format!("index {last} is past the last of {count} vertices"),
            ));
        }
        let topology = mode.topology();
        if mode == Mode::List(topology) && !listed.len().is_multiple_of(topology.corners()) {
            let last = if topology == Topology::Lines { "line" } else { "triangle" };
            warnings
                .push(warning(place, format!("its last {last} is incomplete, and is left out")));
        }
        let mut indices = mode.corners(listed);
        let used = uses_few_vertices(indices.len(), count).then(|| renumber(&mut indices));
        let elements = used.as_deref().map_or(Elements::All, Elements::Only);

        let vertices = Vertices { source, count, elements };
        let mut geometry = Geometry::new(positions.reals(elements, Vec3::from)?, indices);
        geometry.topology = topology;
        if used.is_none() && has_wrong_bounds(&positions, &geometry.positions) {
            warnings.push(warning(positions.place, "its min and max are wrong, and are ignored"));
        }
        geometry.normals =
            vertices.read(self.normals, |xyz| Vec3::from(xyz).normalize_or_zero())?;
        geometry.tangents = vertices.read(self.tangents, |[x, y, z, w]| {
            Vec3::new(x, y, z).normalize_or_zero().extend(if w < 0.0 { -1.0 } else { 1.0 })
        })?;
        for (uvs, source) in geometry.uvs.iter_mut().zip(self.uvs) {
            *uvs = vertices.read(source, |uv| Vec2::from(uv.map(finite)))?;
        }
        geometry.colors = vertices.colors(self.colors)?;
        geometry.influences = vertices.influences(&self.influences)?;
        for &[positions, normals, tangents] in &self.morph_targets {
            let direction = |xyz: [f32; 3]| Vec3::from(xyz.map(finite));
            geometry.morph_targets.push(MorphTarget {
                positions: vertices.read(positions, Vec3::from)?,
                normals: vertices.read(normals, direction)?,
                tangents: vertices.read(tangents, direction)?,
                _non_exhaustive: (),
            });
        }
        if let Some(uv_set) = self.make_tangents_from {
            geometry.generate_tangents(uv_set).map_err(|error| invalid(place, error))?;
        }
        Ok(geometry)
    }
}

fn finite(number: f32) -> f32 {
    if number.is_finite() { number } else { 0.0 }
}

/// Gives the vertices that `indices` use, in rising order, and makes `indices` point into them.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|earlier| earlier < index) as u32;
    }
    used
}

fn has_wrong_bounds(accessor: &Accessor, positions: &[Vec3]) -> bool {
    /// Exporters round their bounds to a few digits.
    const TOLERANCE: f32 = 0.01;
    let Some([min, max]) = accessor.declared_bounds() else { return false };
    let slack = TOLERANCE * min.abs().max(max.abs()).max_element();
    positions.iter().any(|at| at.cmplt(min - slack).any() || at.cmpgt(max + slack).any())
}

/// Where one primitive's accessors get their bytes.
#[derive(Clone, Copy)]
struct Source<'a> {
    buffers: &'a Buffers<'a>,
    draco: Option<&'a draco::Decoded>,
    place: &'a dyn Display,
}

impl<'a> Source<'a> {
    fn accessor(self, index: Index) -> Result<Accessor<'a>> {
        let accessor = self.buffers.accessor(index, self.place)?;
        match self.draco {
            Some(decoded) => decoded.fill(index, accessor),
            None => Ok(accessor),
        }
    }
}

/// Reads the attributes of one primitive.
struct Vertices<'a> {
    source: Source<'a>,
    count: usize,
    elements: Elements<'a>,
}

impl Vertices<'_> {
    fn open(&self, index: Index) -> Result<Accessor<'_>> {
        let accessor = self.source.accessor(index)?;
        if accessor.count == self.count {
            return Ok(accessor);
        }
        let Accessor { place, count, .. } = accessor;
        Err(invalid(
            self.source.place,
            format!("{place} has {count} elements for {} positions", self.count),
        ))
    }

    fn read<const N: usize, T>(
        &self,
        index: Option<Index>,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        index.map_or(Ok(Vec::new()), |index| self.open(index)?.reals(self.elements, make))
    }

    fn colors(&self, index: Option<Index>) -> Result<Vec<Vec4>> {
        let color = |rgba: [f32; 4]| Vec4::from(rgba.map(finite)).clamp(Vec4::ZERO, Vec4::ONE);
        match index.map(|index| self.open(index)).transpose()? {
            Some(rgb) if rgb.width == 3 => self.read(index, |[r, g, b]| color([r, g, b, 1.0])),
            _ => self.read(index, color),
        }
    }

    /// The weights of each vertex sum to 1. A vertex with none follows its first joint.
    fn influences(&self, sources: &[[Index; 2]]) -> Result<Vec<Vec<Influences>>> {
        let read_set = |&[joints, weights]: &[Index; 2]| {
            let narrow =
                |joints: [u32; 4]| joints.map(|joint| joint.try_into().unwrap_or(u16::MAX));
            let joints = self.open(joints)?.integers(self.elements, narrow)?;
            let weights = self.read(Some(weights), |four| Vec4::from(four.map(finite)))?;
            let pair = |(joints, weights)| Influences { joints, weights: Vec4::ZERO.max(weights) };
            Ok(joints.into_iter().zip(weights).map(pair).collect())
        };
        let mut sets: Vec<Vec<_>> = sources.iter().map(read_set).collect::<Result<_>>()?;
        for vertex in 0..sets.first().map_or(0, Vec::len) {
            let total: f32 = sets.iter().map(|set| set[vertex].weights.element_sum()).sum();
            let divisor = if total.is_normal() { total } else { f32::INFINITY };
            sets.iter_mut().for_each(|set| set[vertex].weights /= divisor);
            if !total.is_normal() {
                sets[0][vertex].weights = Vec4::X;
            }
        }
        Ok(sets)
    }
}
