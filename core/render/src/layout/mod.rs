//! The numbers and structs that Rust and the shaders share.
//!
//! Each is written once, in Rust. The macros here also print it as WGSL, and shaders import the
//! result as `package::records`. This folder has those that many features share, and each feature has its own.

mod frame;
mod scene;

pub(crate) use claykiln_meshlets::{Level, Meshlet};
pub(crate) use frame::*;
use glam::{IVec3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};
pub(crate) use scene::*;

/// The heap is addressed in words of 4 bytes, or for records, in quads of 16.
pub(crate) const QUAD_BYTES: usize = 16;

/// A Rust type that has a twin in WGSL.
pub(crate) trait Twin: bytemuck::Pod {
    fn wgsl() -> String;
}

macro_rules! twins {
    ($($rust:ty => $wgsl:literal),*) => {$(
        impl Twin for $rust {
            fn wgsl() -> String {
                $wgsl.into()
            }
        }
    )*};
}

twins! {
    u32 => "u32", f32 => "f32", UVec2 => "vec2u", UVec3 => "vec3u", UVec4 => "vec4u",
    IVec3 => "vec3i", Vec2 => "vec2f", Vec3 => "vec3f", Vec4 => "vec4f", Mat4 => "mat4x4f",
    Rows => "mat3x4f"
}

impl<T: Twin, const N: usize> Twin for [T; N] {
    fn wgsl() -> String {
        format!("array<{}, {N}>", T::wgsl())
    }
}

/// One struct, as WGSL sees it.
pub(crate) struct Record {
    pub name: &'static str,
    pub bytes: usize,
    pub fields: Vec<Field>,
}

pub(crate) struct Field {
    pub name: &'static str,
    pub ty: String,
    pub offset: usize,
    pub bytes: usize,
}

impl Field {
    fn new<Of, T: Twin>(name: &'static str, offset: usize, _: fn(Of) -> T) -> Self {
        Self { name, ty: T::wgsl(), offset, bytes: size_of::<T>() }
    }
}

impl Record {
    pub fn declaration(&self) -> String {
        let fields = self.fields.iter().map(|field| format!("{}: {}", field.name, field.ty));
        format!("struct {} {{ {} }}\n", self.name, fields.collect::<Vec<_>>().join(", "))
    }

    /// `read_name(at)`, which loads the record from the heap, and `NAME_QUADS`, its size there.
    fn reader(&self) -> String {
        let value = |Field { ty, offset, bytes, .. }: &Field| {
            let (quad, word) = (offset / QUAD_BYTES, offset % QUAD_BYTES / 4);
            if *bytes <= QUAD_BYTES {
                return format!("bitcast<{ty}>(q{quad}.{})", &"xyzw"[word..][..bytes / 4]);
            }
            let columns =
                (quad..quad + bytes / QUAD_BYTES).map(|at| format!("bitcast<vec4f>(q{at})"));
            format!("{ty}({})", columns.collect::<Vec<_>>().join(", "))
        };
        let (name, quads) = (self.name, self.bytes / QUAD_BYTES);
        let loads: String =
            (0..quads).map(|at| format!("let q{at} = heap[at + {at}u]; ")).collect();
        let values = self.fields.iter().map(value).collect::<Vec<_>>().join(", ");
        let (lower, upper) = (name.to_lowercase(), name.to_uppercase());
        format!(
            "const {upper}_QUADS = {quads}u;\n\
             fn read_{lower}(at: u32) -> {name} {{ {loads}return {name}({values}); }}\n"
        )
    }
}

/// Declares structs, and a function that describes them.
macro_rules! records {
    ($list:ident: $(
        $(#[$doc:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $ty:ty,)* }
    )*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub(crate) struct $name { $($(#[$note])* pub $field: $ty,)* }

            impl $crate::layout::Twin for $name {
                fn wgsl() -> String {
                    stringify!($name).into()
                }
            }
        )*

        pub(crate) fn $list() -> Vec<$crate::layout::Record> {
            vec![$($crate::layout::Record {
                name: stringify!($name),
                bytes: size_of::<$name>(),
                fields: vec![$($crate::layout::Field {
                    name: stringify!($field),
                    ty: <$ty as $crate::layout::Twin>::wgsl(),
                    offset: std::mem::offset_of!($name, $field),
                    bytes: size_of::<$ty>(),
                }),*],
            }),*]
        }
    };
    ($($structs:tt)*) => { $crate::layout::records! { wgsl_records: $($structs)* } };
}

/// Describes a struct of another crate, by its fields in their order.
macro_rules! described {
    ($name:ident { $($field:ident),* }) => {
        $crate::layout::Record {
            name: stringify!($name),
            bytes: size_of::<$name>(),
            fields: vec![$($crate::layout::Field::new(stringify!($field), std::mem::offset_of!($name, $field), |it: $name| it.$field)),*],
        }
    };
}

/// Declares constants, and a function that prints them.
macro_rules! constants {
    (in $list:ident: $($(#[$doc:meta])* $name:ident: $ty:ty = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: $ty = $value;)*

        pub(crate) fn $list() -> String {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), stringify!($ty), $name)),*].concat()
        }
    };
    ($($constants:tt)*) => { $crate::layout::constants! { in wgsl_constants: $($constants)* } };
}

pub(crate) use {constants, records};

/// Those that shaders load from the heap.
fn heap_records() -> Vec<Record> {
    let mut records = scene::heap_records();
    records.push(described!(Level { min_error, max_parent_error, first, end }));
    records.push(described!(Meshlet {
        centre,
        first_triangle,
        half_size,
        triangles,
        sphere,
        parent_sphere,
        error,
        parent_error,
        cone,
        chunks
    }));
    records
}

/// This folder's structs.
pub(crate) fn shared_records() -> impl Iterator<Item = Record> {
    [scene::bound_records(), heap_records(), frame::wgsl_records()].into_iter().flatten()
}

/// Its constants, and the heap with its readers.
pub(crate) fn shared_wgsl() -> String {
    let mut source = String::from("var<storage> heap: array<vec4u>;\n");
    source.extend([scene::wgsl_constants(), frame::wgsl_constants()]);
    source.extend(heap_records().iter().map(Record::reader));
    source
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_in_the_heap_are_whole_quads() {
        for record in heap_records() {
            assert_eq!(record.bytes % QUAD_BYTES, 0, "{}", record.name);
        }
    }
}
