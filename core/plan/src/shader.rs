//! A shader's source, and its bindings, which are read from it so that nobody lists them twice.

use std::sync::Arc;

use naga::{
    AddressSpace, ImageClass, Module, ScalarKind, ShaderStage, StorageAccess, StorageFormat,
    TypeInner,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::Format;

/// One whole WGSL module.
///
/// It has one compute entry point, or one vertex entry point and at most one fragment entry point.
/// Vertices have no attributes. Shaders keep their own indices in bounds, end their loops, never
/// divide an integer by zero and initialise their workgroup memory, so a backend need add no check.
///
/// Thousands of shaders may differ only in their last few functions. They share the rest of their
/// text, and none is parsed until a backend has to compile it.
#[derive(Clone, Debug, Serialize)]
pub struct ShaderCode {
    /// For people and debuggers.
    pub name: Arc<str>,
    /// A hash of the source.
    #[serde(skip)]
    pub key: u128,
    /// The bindings of group 0, numbered from zero. It need not use them all.
    pub slots: Arc<[Slot]>,
    /// Whether it has group 1, the [table](super::TableArray).
    pub uses_table: bool,
    #[serde(skip)]
    head: Arc<str>,
    #[serde(skip)]
    head_key: u128,
    #[serde(skip)]
    tail: String,
}

/// One binding of a shader.
#[derive(Clone, Debug, Serialize)]
pub struct Slot {
    /// The variable's name.
    pub name: String,
    /// Its type.
    pub kind: SlotKind,
    /// Whether the vertex stage uses it. It is visible to the fragment or compute stage regardless.
    pub in_vertex_stage: bool,
}

/// The type of a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum SlotKind {
    /// `var<uniform>`.
    Constants,
    /// `var<storage>`.
    Buffer {
        /// Whether it is `read_write`.
        writable: bool,
    },
    /// A sampled image.
    Texture {
        /// What a load gives.
        texel: TexelKind,
        /// Whether it has layers.
        array: bool,
    },
    /// `texture_storage_2d`, which is written, or where there are wide atomics, updated atomically.
    StorageImage(Format),
    /// `sampler`.
    Sampler,
}

impl SlotKind {
    /// Whether the shader may change what it is given.
    pub fn is_written(self) -> bool {
        matches!(self, Self::Buffer { writable: true } | Self::StorageImage(_))
    }
}

/// What a sampled image gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum TexelKind {
    /// `f32`, from a format that can be filtered.
    Float,
    /// `u32`.
    Uint,
    /// `texture_depth_2d`. A sampler that is used with it does not filter.
    Depth,
}

/// A shader that does not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the shader {name} does not compile: {problem}")]
#[non_exhaustive]
pub struct ShaderError {
    name: String,
    problem: String,
}

impl ShaderError {
    #[doc(hidden)]
    pub fn new(name: &str, problem: String) -> Self {
        Self { name: name.into(), problem }
    }
}

impl ShaderCode {
    /// Validates `wgsl`, and lists its bindings.
    pub fn from_wgsl(name: &str, wgsl: &str) -> Result<Self, ShaderError> {
        Self::from_parts(name, wgsl, String::new())
    }

    /// The same, for a source whose `tail` [can be replaced](Self::with_tail).
    pub fn from_parts(name: &str, head: &str, tail: String) -> Result<Self, ShaderError> {
        let head_key = xxh3_128(head.as_bytes());
        let (name, head, slots, key) =
            (name.into(), head.into(), Arc::default(), key(head_key, &tail));
        let code = Self { name, key, slots, uses_table: false, head, head_key, tail };
        let (module, info) = code.parse()?;

        let mut bound: Vec<_> = (module.global_variables.iter())
            .filter_map(|(handle, variable)| Some((variable.binding?, handle, variable)))
            .collect();
        bound.sort_by_key(|&(binding, ..)| binding);
        let uses_table = bound.iter().any(|(binding, ..)| binding.group == 1);
        let vertex =
            module.entry_points.iter().position(|entry| entry.stage == ShaderStage::Vertex);

        let mut slots = Vec::new();
        for (binding, handle, variable) in bound.into_iter().take_while(|(at, ..)| at.group == 0) {
            let name = variable.name.clone().unwrap_or_default();
            let kind = slot_kind(variable.space, &module.types[variable.ty].inner)
                .filter(|_| binding.binding as usize == slots.len())
                .ok_or_else(|| code.error(format!("a plan cannot bind {name}")))?;
            let in_vertex_stage =
                vertex.is_some_and(|entry| !info.get_entry_point(entry)[handle].is_empty());
            slots.push(Slot { name, kind, in_vertex_stage });
        }
        Ok(Self { slots: slots.into(), uses_table, ..code })
    }

    /// This shader with another tail, which uses no binding in a stage where the old one does not.
    pub fn with_tail(&self, tail: String) -> Self {
        let (name, slots, head) = (self.name.clone(), self.slots.clone(), self.head.clone());
        Self { name, key: key(self.head_key, &tail), slots, head, tail, ..*self }
    }

    /// The source.
    pub fn wgsl(&self) -> String {
        [&*self.head, &self.tail].concat()
    }

    /// The source, parsed and validated.
    pub fn parse(&self) -> Result<(Module, ModuleInfo), ShaderError> {
        let wgsl = self.wgsl();
        let module = naga::front::wgsl::parse_str(&wgsl)
            .map_err(|problem| self.error(problem.emit_to_string(&wgsl)))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .map_err(|problem| self.error(problem.emit_to_string(&wgsl)))?;
        Ok((module, info))
    }

    fn error(&self, problem: String) -> ShaderError {
        ShaderError::new(&self.name, problem)
    }
}

fn key(head_key: u128, tail: &str) -> u128 {
    head_key ^ xxh3_128(tail.as_bytes()).rotate_left(1)
}

fn slot_kind(space: AddressSpace, ty: &TypeInner) -> Option<SlotKind> {
    Some(match (space, ty) {
        (AddressSpace::Uniform, _) => SlotKind::Constants,
        (AddressSpace::Storage { access }, _) => {
            SlotKind::Buffer { writable: access.contains(StorageAccess::STORE) }
        }
        (_, TypeInner::Sampler { comparison: false }) => SlotKind::Sampler,
        (_, &TypeInner::Image { arrayed: array, class, .. }) => match class {
            ImageClass::Sampled { kind: ScalarKind::Float, .. } => {
                SlotKind::Texture { texel: TexelKind::Float, array }
            }
            ImageClass::Sampled { kind: ScalarKind::Uint, .. } => {
                SlotKind::Texture { texel: TexelKind::Uint, array }
            }
            ImageClass::Depth { .. } => SlotKind::Texture { texel: TexelKind::Depth, array },
            ImageClass::Storage { format, .. } => SlotKind::StorageImage(match format {
                StorageFormat::Rgba8Unorm => Format::Rgba8Unorm,
                StorageFormat::Rgba16Float => Format::Rgba16Float,
                StorageFormat::Rgba32Float => Format::Rgba32Float,
                StorageFormat::R32Uint => Format::R32Uint,
                StorageFormat::Rg32Uint => Format::Rg32Uint,
                StorageFormat::Rgba32Uint => Format::Rgba32Uint,
                _ => return None,
            }),
            _ => return None,
        },
        _ => return None,
    })
}
