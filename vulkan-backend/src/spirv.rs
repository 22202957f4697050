//! Compiles a shader to SPIR-V with naga, adding no check that the plan's contract makes needless.

use std::{
    collections::{BTreeSet, HashSet},
    ffi::{CStr, CString},
};

use ash::vk;
use claykiln_plan::{SamplerDescription, ShaderCode, TableArray, backend::DeviceError};
use naga::{
    back::spv,
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
};
use spirv::{Capability, Decoration, ExecutionModel, Op, StorageClass};

use crate::error::Result;

/// The words before a module's first instruction.
const HEADER_WORDS: usize = 5;

/// What the features that a device is opened with allow. Told nothing, naga assumes every
/// capability, and uses bytes and dot products where plain arithmetic would do.
const CAPABILITIES: [Capability; 13] = [
    Capability::Shader,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::StorageImageExtendedFormats,
    // With a table.
    Capability::ShaderNonUniform,
    // With wide atomics.
    Capability::Int64,
    Capability::Int64Atomics,
    Capability::GroupNonUniform,
    Capability::GroupNonUniformVote,
    Capability::GroupNonUniformBallot,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformShuffle,
    Capability::GroupNonUniformShuffleRelative,
];

/// What indexing the table needs. naga declares the first at the most.
const TABLE_CAPABILITIES: [Capability; 5] = [
    Capability::ShaderNonUniform,
    Capability::SampledImageArrayDynamicIndexing,
    Capability::SampledImageArrayNonUniformIndexing,
    Capability::StorageBufferArrayDynamicIndexing,
    Capability::StorageBufferArrayNonUniformIndexing,
];

/// Compiles every entry point of `shader` into one module, for a table of this size.
pub(crate) fn compile(
    shader: &ShaderCode,
    table_slots: [u32; TableArray::ALL.len()],
) -> Result<Vec<u32>> {
    let samplers = (TableArray::SAMPLERS_BINDING, SamplerDescription::COUNT as u32);
    let table = (0..).zip(table_slots).chain([samplers]).map(|(binding, size)| {
        let target = spv::BindingInfo {
            descriptor_set: 1,
            binding,
            binding_array_size: Some(size),
            external_texture: false,
        };
        (naga::ResourceBinding { group: 1, binding }, target)
    });
    let options = spv::Options {
        // The last version in which a function's variables may have the types of a buffer's.
        lang_version: (1, 4),
        capabilities: Some(CAPABILITIES.into_iter().collect()),
        // Y is not flipped here: the viewport does that.
        flags: spv::WriterFlags::empty(),
        // Group 0 keeps its own numbers.
        fake_missing_bindings: true,
        binding_map: table.collect(),
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Unchecked,
            buffer: BoundsCheckPolicy::Unchecked,
            image_load: BoundsCheckPolicy::Unchecked,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let (module, info) = shader.parse()?;
    let mut words = spv::write_vec(&module, &info, &options, None).map_err(|error| {
        DeviceError::Unsupported(format!("shader `{}` has no SPIR-V form: {error}", shader.name))
    })?;
    if shader.uses_table {
        mark_table_accesses_non_uniform(&mut words);
        declare_capabilities(&mut words, &TABLE_CAPABILITIES);
    }
    Ok(without_needless_layouts(&words))
}

/// The stage and the name of each entry point of a compiled module.
pub(crate) fn entry_points(words: &[u32]) -> Vec<(vk::ShaderStageFlags, CString)> {
    let preamble = instructions(words).take_while(|&(_, op, _)| op != Some(Op::Decorate));
    let entries = preamble.filter_map(|instruction| {
        let (_, Some(Op::EntryPoint), [model, _, name @ ..]) = instruction else { return None };
        let stage = match ExecutionModel::from_u32(*model)? {
            ExecutionModel::Vertex => vk::ShaderStageFlags::VERTEX,
            ExecutionModel::Fragment => vk::ShaderStageFlags::FRAGMENT,
            _ => vk::ShaderStageFlags::COMPUTE,
        };
        Some((stage, CStr::from_bytes_until_nul(bytemuck::cast_slice(name)).ok()?.into()))
    });
    entries.collect()
}

/// Each instruction's position, opcode and operands.
fn instructions(words: &[u32]) -> impl Iterator<Item = (usize, Option<Op>, &[u32])> {
    let mut next = HEADER_WORDS;
    std::iter::from_fn(move || {
        let (start, first) = (next, *words.get(next)?);
        next += (first >> 16) as usize;
        Some((start, Op::from_u32(first & 0xffff), &words[start + 1..next]))
    })
}

/// The ids that are decorated `NonUniform`.
fn non_uniform_ids(words: &[u32]) -> HashSet<u32> {
    let ids = instructions(words).filter_map(|instruction| match instruction {
        (_, Some(Op::Decorate), &[id, how]) if how == Decoration::NonUniform as u32 => Some(id),
        _ => None,
    });
    ids.collect()
}

/// Marks all that comes of indexing the table by a variable. Without the mark some GPUs use one
/// invocation's descriptor for the whole subgroup.
///
/// naga's own marks fall short twice. Vulkan wants one on the operand of a sampling instruction,
/// the pair of image and sampler; and naga takes a function that returns one of several constants
/// to be uniform.
fn mark_table_accesses_non_uniform(words: &mut Vec<u32>) {
    const SET: u32 = Decoration::DescriptorSet as u32;
    let (mut arrays, mut constants, mut varying) =
        (HashSet::new(), HashSet::new(), BTreeSet::new());
    let mut among_decorations = 0;
    for (at, op, operands) in instructions(words) {
        let varies = |id| varying.contains(&id);
        match (op, operands) {
            (Some(Op::Decorate), &[id, SET, 1]) => {
                arrays.insert(id);
                among_decorations = at;
            }
            (Some(Op::Constant), &[_, id, ..]) => constants.extend([id]),
            (Some(Op::AccessChain), &[_, id, base, index, ..])
                if arrays.contains(&base) && !constants.contains(&index) =>
            {
                varying.extend([id])
            }
            (Some(Op::Load), &[_, id, from]) if varies(from) => varying.extend([id]),
            (Some(Op::SampledImage), &[_, id, image, sampler])
                if varies(image) || varies(sampler) =>
            {
                varying.extend([id])
            }
            _ => {}
        }
    }
    let marked = non_uniform_ids(words);
    let decorate = |id| [3 << 16 | Op::Decorate as u32, id, Decoration::NonUniform as u32];
    let decorations = varying.into_iter().filter(|id| !marked.contains(id)).flat_map(decorate);
    words.splice(among_decorations..among_decorations, decorations);
}

/// Adds to the module's capabilities. One may be declared twice.
fn declare_capabilities(words: &mut Vec<u32>, capabilities: &[Capability]) {
    let declare = |&capability| [2 << 16 | Op::Capability as u32, capability as u32];
    words.splice(HEADER_WORDS..HEADER_WORDS, capabilities.iter().flat_map(declare));
}

/// naga gives every array and structure a layout in bytes, which Vulkan forbids in workgroup
/// memory. Only the types that buffers hold keep theirs, so a shader must not put one of those in
/// workgroup memory too; validation reports it if it does.
fn without_needless_layouts(words: &[u32]) -> Vec<u32> {
    const BUFFERS: [u32; 2] = [StorageClass::Uniform as u32, StorageClass::StorageBuffer as u32];
    const LAYOUTS: [Decoration; 4] = [
        Decoration::ArrayStride,
        Decoration::Offset,
        Decoration::MatrixStride,
        Decoration::ColMajor,
    ];
    let instructions: Vec<_> = instructions(words).collect();
    // A type comes after its parts, so one pass backwards finds them all.
    let mut in_buffers = HashSet::new();
    for &(_, op, operands) in instructions.iter().rev() {
        match (op, operands) {
            (Some(Op::TypePointer), &[_, class, pointee]) if BUFFERS.contains(&class) => {
                in_buffers.insert(pointee);
            }
            (Some(Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray), [id, parts @ ..])
                if in_buffers.contains(id) =>
            {
                in_buffers.extend(parts);
            }
            _ => {}
        }
    }
    let kept = instructions.iter().filter(|&&(_, op, operands)| match (op, operands) {
        (Some(Op::Decorate), &[id, how, ..]) | (Some(Op::MemberDecorate), &[id, _, how, ..]) => {
            in_buffers.contains(&id) || LAYOUTS.iter().all(|&layout| layout as u32 != how)
        }
        _ => true,
    });
    let kept = kept.flat_map(|&(at, _, operands)| &words[at..=at + operands.len()]);
    words[..HEADER_WORDS].iter().chain(kept).copied().collect()
}

#[cfg(test)]
mod tests {
    use claykiln_plan::PipelineDescription;
    use claykiln_plan::backend::Limits;
    use claykiln_render::every_variant;

    use super::*;

    fn compiled(wgsl: &str) -> Vec<u32> {
        compile(&ShaderCode::from_wgsl("test", wgsl).unwrap(), [64; 4]).unwrap()
    }

    #[test]
    fn every_operand_from_each_array_of_the_table_is_non_uniform() {
        let words = compiled(
            "enable wgpu_binding_array;
            struct Block { quads: array<vec4f> }
            @group(0) @binding(0) var<storage, read_write> out: array<vec4f>;
            @group(1) @binding(0) var textures: binding_array<texture_2d<f32>>;
            @group(1) @binding(1) var volumes: binding_array<texture_3d<f32>>;
            @group(1) @binding(2) var cubes: binding_array<texture_cube<f32>>;
            @group(1) @binding(3) var<storage> blocks: binding_array<Block>;
            @group(1) @binding(4) var samplers: binding_array<sampler>;
            fn fetch(slot: u32) -> vec4f {
                return textureSampleGrad(textures[slot], samplers[slot], vec2f(), vec2f(), vec2f());
            }
            fn either(i: u32) -> u32 {
                if i > 3 { return 1; }
                return 2;
            }
            @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
                out[i] = fetch(i)
                    + textureSampleLevel(textures[i], samplers[0], vec2f(), 0.0)
                    + textureSampleLevel(textures[0], samplers[i], vec2f(), 0.0)
                    + textureSampleLevel(volumes[either(i)], samplers[0], vec3f(), 0.0)
                    + textureSampleLevel(cubes[i], samplers[0], vec3f(1), 0.0)
                    + textureLoad(textures[i], vec2u(), 0)
                    + blocks[i].quads[1]
                    + blocks[either(i)].quads[i]
                    + textureSampleLevel(textures[1], samplers[0], vec2f(), 0.0);
            }",
        );
        let marked = non_uniform_ids(&words);
        let operands_are_marked: Vec<bool> = instructions(&words)
            .filter(|(_, op, _)| matches!(op, Some(Op::ImageSampleExplicitLod | Op::ImageFetch)))
            .map(|(_, _, operands)| marked.contains(&operands[2]))
            .collect();
        assert_eq!(operands_are_marked, [true, true, true, true, true, true, false]);

        // Only a pointer into a block takes three indices: the slot, the member and the quad.
        let blocks_are_marked = instructions(&words).filter_map(|instruction| match instruction {
            (_, Some(Op::AccessChain), &[_, id, _, _, _, _]) => Some(marked.contains(&id)),
            _ => None,
        });
        assert_eq!(Vec::from_iter(blocks_are_marked), [true; 2]);
    }

    #[test]
    fn the_renderers_own_shaders_sample_the_table_non_uniformly() {
        let limits = Limits { table_slots: [64; 4], wide_atomics: true, ..Limits::WEBGPU };
        let mut pipelines = every_variant(&limits).unwrap();
        pipelines.retain(|pipeline| pipeline.shader.uses_table);
        let mut samples = 0;
        for PipelineDescription { shader, .. } in pipelines {
            let words = compile(&shader, limits.table_slots).unwrap();
            let marked = non_uniform_ids(&words);
            // The table's textures are the only ones that are elements of an array.
            let mut elements = HashSet::new();
            for (_, op, operands) in instructions(&words) {
                match (op, operands) {
                    (Some(Op::AccessChain), &[_, id, ..]) => elements.extend([id]),
                    (Some(Op::Load), &[_, id, from]) if elements.contains(&from) => {
                        elements.insert(id);
                    }
                    (Some(Op::SampledImage), &[_, pair, image, _]) if elements.contains(&image) => {
                        assert!(marked.contains(&pair), "{}", shader.name);
                        samples += 1;
                    }
                    _ => {}
                }
            }
        }
        assert!(samples > 0);
    }

    #[test]
    fn only_the_types_in_buffers_have_a_layout() {
        let words = compiled(
            "struct Stored { pairs: array<vec2u, 2> }
            struct Staged { quads: array<vec4u, 2> }
            @group(0) @binding(0) var<storage, read_write> stored: array<Stored>;
            var<workgroup> staged: array<Staged, 8>;
            @compute @workgroup_size(8) fn main() { stored[0].pairs[0] = staged[0].quads[0].xy; }",
        );
        let strides = instructions(&words).filter_map(|instruction| match instruction {
            (_, Some(Op::Decorate), &[_, how, bytes]) => {
                (how == Decoration::ArrayStride as u32).then_some(bytes)
            }
            _ => None,
        });
        assert_eq!(Vec::from_iter(strides), [8, 16]);
    }

    #[test]
    fn no_check_is_added_to_indices_divisions_or_workgroup_memory() {
        let words = compiled(
            "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
            var<workgroup> scratch: array<u32, 8>;
            @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
                scratch[i] = data[i] / data[i + 1];
                data[i] = scratch[i];
            }",
        );
        let count = |wanted| instructions(&words).filter(|&(_, op, _)| op == Some(wanted)).count();
        assert_eq!(count(Op::UDiv), 1);
        let checks = [Op::ArrayLength, Op::Select, Op::BranchConditional, Op::ControlBarrier];
        assert_eq!(checks.map(count), [0; 4]);
    }
}
