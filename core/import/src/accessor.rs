//! Typed reads from buffers. Every range is checked when an accessor is opened, so the loops that
//! decode it cannot fail.

use std::fmt::Display;

use bytemuck::Pod;

use crate::{
    Result,
    buffers::{Buffers, part},
    error::{Place, invalid},
    json::{self, Index, Shape},
    limits,
};

const _: () = assert!(cfg!(target_endian = "little"), "buffers are read in the machine's order");

impl Buffers<'_> {
    /// An accessor that `from` refers to.
    pub fn accessor(&self, index: Index, from: impl Display) -> Result<Accessor<'_>> {
        let json = index.of(&self.file.accessors, "accessors", from)?;
        let (place, count) = (Place("accessors", index.get()), json.count.0);
        limits::ELEMENTS.check(place, count)?;
        let component = Component::from_code(json.component_type, place)?;
        let width = match json.shape {
            Shape::Scalar => 1,
            Shape::Vec2 => 2,
            Shape::Vec3 => 3,
            Shape::Vec4 | Shape::Mat2 => 4,
            Shape::Mat3 => 9,
            Shape::Mat4 => 16,
        };
        let element_bytes = component.bytes() * width as u64;

        let dense = json.buffer_view.filter(|_| count > 0).map(|view| {
            let bytes = self.view(view, place)?;
            let stride = match self.file.buffer_views[view.get()].byte_stride.0 {
                0 => element_bytes,
                stride if (element_bytes..=u16::MAX.into()).contains(&stride) => stride,
                stride => {
                    let problem = format!("a stride of {stride} for {element_bytes}-byte elements");
                    return Err(invalid(place, problem));
                }
            };
            // The last element needs no padding after it.
            let length = stride * (count - 1) + element_bytes;
            Ok((part(bytes, json.byte_offset.0, length, place)?, stride as usize))
        });
        let sparse = json.sparse.as_ref().map(|sparse| {
            let bytes_of = |of: &json::SparsePart, each: u64| {
                part(
                    self.view(of.buffer_view, place)?,
                    of.byte_offset.0,
                    each * sparse.count.0,
                    place,
                )
            };
            let index_bytes = Component::from_code(sparse.indices.component_type, place)?.bytes();
            let sparse = Sparse {
                indices: bytes_of(&sparse.indices, index_bytes)?,
                index_bytes: index_bytes as usize,
                values: bytes_of(&sparse.values, element_bytes)?,
            };
            let past_the_end = sparse.indices().find(|&at| u64::from(at) >= count);
            match past_the_end {
                Some(at) => {
                    Err(invalid(place, format!("sparse index {at} is past its {count} elements")))
                }
                None => Ok(sparse),
            }
        });
        let (dense, sparse) = (dense.transpose()?, sparse.transpose()?);
        Ok(Accessor { json, place, count: count as usize, width, component, dense, sparse })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Index, place: Place) -> Result<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            other => return Err(invalid(place, format!("{other} is not a component type"))),
        })
    }

    fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// Elements that replace some of an accessor's.
struct Sparse<'a> {
    indices: &'a [u8],
    index_bytes: usize,
    values: &'a [u8],
}

impl Sparse<'_> {
    fn indices(&self) -> impl Iterator<Item = u32> {
        let value = |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high << 8 | u32::from(low));
        self.indices.chunks_exact(self.index_bytes).map(value)
    }
}

/// Which elements to read.
#[derive(Clone, Copy)]
pub(super) enum Elements<'a> {
    All,
    /// In rising order, and each less than the count.
    Only(&'a [u32]),
}

pub(super) struct Accessor<'a> {
    json: &'a json::Accessor,
    pub place: Place,
    pub count: usize,
    /// The components in one element.
    pub width: usize,
    component: Component,
    /// The bytes from the first element to the last, and the stride. Without them all are zero.
    dense: Option<(&'a [u8], usize)>,
    sparse: Option<Sparse<'a>>,
}

impl<'a> Accessor<'a> {
    /// The same accessor, reading `count` tightly packed elements in place of its buffer view.
    pub fn over(self, bytes: &'a [u8], count: usize, component: Component) -> Self {
        let stride = component.bytes() as usize * self.width;
        Self { count, component, dense: Some((bytes, stride)), sparse: None, ..self }
    }

    /// Elements of any component type as real numbers, each passed through `make`.
    pub fn reals<const N: usize, T>(
        &self,
        elements: Elements,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        self.check_width(N)?;
        // A normalised signed integer has two codes for -1.
        let range = |most: f32| if self.json.normalized { (most, -1.0) } else { (1.0, f32::MIN) };
        macro_rules! scaled {
            ($integer:ty) => {{
                let (unit, least) = range(<$integer>::MAX as f32);
                let real = |integer: $integer| (integer as f32 / unit).max(least);
                self.gather(elements, |integers| make(integers.map(real)))
            }};
        }
        Ok(match self.component {
            Component::F32 => self.gather(elements, make),
            Component::I8 => scaled!(i8),
            Component::U8 => scaled!(u8),
            Component::I16 => scaled!(i16),
            Component::U16 => scaled!(u16),
            Component::U32 => scaled!(u32),
        })
    }

    /// Elements of unsigned integers, each passed through `make`.
    pub fn integers<const N: usize, T>(
        &self,
        elements: Elements,
        make: impl Fn([u32; N]) -> T,
    ) -> Result<Vec<T>> {
        self.check_width(N)?;
        match self.component {
            Component::U8 => {
                Ok(self.gather(elements, |narrow: [u8; N]| make(narrow.map(u32::from))))
            }
            Component::U16 => {
                Ok(self.gather(elements, |narrow: [u16; N]| make(narrow.map(u32::from))))
            }
            Component::U32 => Ok(self.gather(elements, make)),
            _ => Err(invalid(self.place, "it must hold unsigned integers")),
        }
    }

    /// The least and greatest corner that the file claims for three floats.
    pub fn declared_bounds(&self) -> Option<[glam::Vec3; 2]> {
        let corner = |numbers: &Option<Box<[Option<f32>]>>| match **numbers.as_ref()? {
            [x, y, z] => Some(glam::Vec3::new(x?, y?, z?)),
            _ => None,
        };
        let corners = [corner(&self.json.min)?, corner(&self.json.max)?];
        (self.component == Component::F32).then_some(corners)
    }

    fn check_width(&self, needed: usize) -> Result<()> {
        if self.width == needed {
            return Ok(());
        }
        let problem = format!("its elements have {} components, and need {needed}", self.width);
        Err(invalid(self.place, problem))
    }

    /// Compiled for each type and width, so that tightly packed data decodes as fast as a copy.
    fn gather<C: Pod, const N: usize, T>(
        &self,
        elements: Elements,
        make: impl Fn([C; N]) -> T,
    ) -> Vec<T> {
        let size = size_of::<[C; N]>();
        let read = |bytes: &[u8]| make(bytemuck::pod_read_unaligned(&bytes[..size]));
        let zeros = |count| (0..count).map(|_| make([C::zeroed(); N])).collect();
        let mut values: Vec<T> = match (self.dense, elements) {
            (Some((bytes, stride)), Elements::All) if stride == size => {
                bytes.chunks_exact(size).map(read).collect()
            }
            (Some((bytes, stride)), Elements::All) => bytes.chunks(stride).map(read).collect(),
            (Some((bytes, stride)), Elements::Only(wanted)) => {
                wanted.iter().map(|&at| read(&bytes[at as usize * stride..])).collect()
            }
            (None, Elements::All) => zeros(self.count),
            (None, Elements::Only(wanted)) => zeros(wanted.len()),
        };
        if let Some(sparse) = &self.sparse {
            for (at, bytes) in sparse.indices().zip(sparse.values.chunks_exact(size)) {
                let slot = match elements {
                    Elements::All => Some(at as usize),
                    Elements::Only(wanted) => wanted.binary_search(&at).ok(),
                };
                if let Some(slot) = slot {
                    values[slot] = read(bytes);
                }
            }
        }
        values
    }
}

/// A quaternion with no length turns nothing.
pub(super) fn unit_rotation(xyzw: [f32; 4]) -> glam::Quat {
    glam::Quat::from_vec4(glam::Vec4::from(xyzw).normalize_or(glam::Vec4::W))
}
