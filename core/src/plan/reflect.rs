//! Reads a shader's bindings from its source, so that nobody lists them twice.

use naga::{
    AddressSpace, ImageClass, ScalarKind, ShaderStage, StorageAccess, StorageFormat, TypeInner,
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::{Format, ShaderCode, Slot, SlotKind, TexelKind};

/// A shader that does not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the shader {name} does not compile: {problem}")]
pub struct ShaderError {
    pub(crate) name: String,
    pub(crate) problem: String,
}

impl ShaderCode {
    /// Parses and validates `wgsl`, and lists its bindings.
    pub fn from_wgsl(
        name: impl Into<String>,
        wgsl: impl Into<String>,
    ) -> Result<Self, ShaderError> {
        let (name, wgsl) = (name.into(), wgsl.into());
        let error = |problem| ShaderError { name: name.clone(), problem };
        let module = naga::front::wgsl::parse_str(&wgsl)
            .map_err(|problem| error(problem.emit_to_string(&wgsl)))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .map_err(|problem| error(problem.emit_to_string(&wgsl)))?;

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
                .ok_or_else(|| error(format!("a plan cannot bind {name}")))?;
            let in_vertex_stage =
                vertex.is_some_and(|entry| !info.get_entry_point(entry)[handle].is_empty());
            slots.push(Slot { name, kind, in_vertex_stage });
        }
        Ok(Self { name, wgsl, module, info, slots, uses_table })
    }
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
