//! Primitives that `KHR_draco_mesh_compression` holds.

use std::{collections::BTreeMap, fmt::Display};

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};

use crate::{
    Result,
    accessor::{Accessor, Component},
    buffers::Buffers,
    error::invalid,
    json::{self, Index},
};

/// Draco splits vertices along seams, and some exporters give the count from before it did.
pub(super) const VERTICES_PER_DECLARED: u64 = 2;

/// Where a primitive's compressed data is, and which accessors it stands in for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    view: Index,
    /// From an accessor to the id of an attribute in the data.
    ids: BTreeMap<Index, u32>,
}

/// The most that a stream may decode to, by what the file's accessors say.
pub(super) struct Allowance {
    pub vertices: u64,
    pub corners: u64,
}

impl Stream {
    /// The data may hold attributes of any type beside those of the accessors that are `read`.
    pub fn of(primitive: &json::Primitive, read: &[Index]) -> Option<Self> {
        let draco = primitive.extensions.draco.as_ref()?;
        let id = |(name, id): (_, &Index)| Some((*primitive.attributes.get(name)?, id.0));
        let ids = draco.attributes.iter().filter_map(id).filter(|(it, _)| read.contains(it));
        Some(Self { view: draco.buffer_view, ids: ids.collect() })
    }

    pub fn decode(
        &self,
        buffers: &Buffers,
        Allowance { vertices, corners }: Allowance,
        place: impl Display + Copy,
    ) -> Result<Decoded> {
        /// Room for sixteen attributes of four floats, as the data may hold some that go unread.
        const MAX_VERTEX_BYTES: u64 = 256;
        let damaged = |problem: &dyn Display| {
            invalid(place, format!("its Draco data is damaged, or unlike its accessors: {problem}"))
        };
        let limits = DecodeLimits::default()
            .with_max_points(vertices)
            .with_max_faces(corners / 3)
            .with_max_decoded_bytes(vertices * MAX_VERTEX_BYTES);
        let mut source = DecoderBuffer::new(buffers.view(self.view, place)?).with_limits(limits);
        let mut mesh = Mesh::new();
        MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| damaged(&error))?;
        let count = mesh.num_points();
        if count as u64 > vertices {
            return Err(damaged(&format!("it has {count} vertices")));
        }
        let unpack = |(&accessor, &id): (&Index, &u32)| {
            let attribute = mesh.attribute_by_unique_id(id);
            let values = attribute.and_then(|attribute| Values::of(attribute, count));
            Ok((accessor, values.ok_or_else(|| damaged(&format!("it has no attribute {id}")))?))
        };
        Ok(Decoded {
            corners: mesh.faces().as_flattened().iter().map(|point| point.0).collect(),
            count,
            values: self.ids.iter().map(unpack).collect::<Result<_>>()?,
        })
    }
}

/// One attribute of every vertex, tightly packed.
struct Values {
    bytes: Vec<u8>,
    component: Component,
    width: usize,
}

impl Values {
    /// Draco stores each different value once, and maps the vertices to them.
    fn of(attribute: &PointAttribute, count: usize) -> Option<Self> {
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return None,
        };
        let width = usize::from(attribute.num_components());
        let size = width * attribute.data_type().byte_length();
        let (stored, stride) = (attribute.buffer().data(), attribute.byte_stride() as usize);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(count.checked_mul(size)?).ok()?;
        for point in (0..count as u32).map(PointIndex) {
            let start = (attribute.mapped_index(point).0 as usize).checked_mul(stride)?;
            bytes.extend_from_slice(stored.get(start..)?.get(..size)?);
        }
        Some(Self { bytes, component, width })
    }
}

pub(super) struct Decoded {
    /// Three for each triangle. A point cloud has none.
    pub corners: Vec<u32>,
    count: usize,
    values: BTreeMap<Index, Values>,
}

impl Decoded {
    /// `accessor` with the decoded values behind it, if it is one of those that were compressed.
    pub fn fill<'a>(&'a self, index: Index, accessor: Accessor<'a>) -> Result<Accessor<'a>> {
        match self.values.get(&index) {
            None => Ok(accessor),
            Some(Values { width, .. }) if *width != accessor.width => {
                let problem = format!("its Draco data has {width} components in an element");
                Err(invalid(accessor.place, problem))
            }
            Some(values) => Ok(accessor.over(&values.bytes, self.count, values.component)),
        }
    }
}
