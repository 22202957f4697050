//! Compiles a shader to SPIR-V with naga, adding no check that the plan's contract makes needless.

use std::collections::HashSet;

use claykiln_core::backend::DeviceError;
use claykiln_core::plan::{SamplerDescription, ShaderCode};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use spirv::{Capability, Decoration, Op, StorageClass};

use crate::error::Result;

/// The words before a module's first instruction.
const HEADER_WORDS: usize = 5;

/// What the features that a device is opened with allow. Told nothing, naga assumes every
/// capability, and uses bytes and dot products where plain arithmetic would do.
const CAPABILITIES: [Capability; 15] = [
    Capability::Shader,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::StorageImageExtendedFormats,
    // With a table.
    Capability::ShaderNonUniform,
    Capability::SampledImageArrayNonUniformIndexing,
    Capability::SampledImageArrayDynamicIndexing,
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

/// Compiles every entry point of `shader` into one module, for a table of `table_slots` textures.
pub(crate) fn compile(shader: &ShaderCode, table_slots: u32) -> Result<Vec<u32>> {
    let table = [(0, table_slots), (1, SamplerDescription::COUNT as u32)].map(|(binding, size)| {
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
        binding_map: table.into_iter().collect(),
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
    let mut words =
        spv::write_vec(&shader.module, &shader.info, &options, None).map_err(|error| {
            DeviceError::Unsupported(format!(
                "shader `{}` has no SPIR-V form: {error}",
                shader.name
            ))
        })?;
    mark_sampled_images_non_uniform(&mut words);
    Ok(without_needless_layouts(&words))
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

/// The ids that are decorated `NonUniform`, each with the position of its decoration.
fn non_uniform_ids(words: &[u32]) -> impl Iterator<Item = (usize, u32)> {
    instructions(words).filter_map(|instruction| match instruction {
        (at, Some(Op::Decorate), &[id, how]) if how == Decoration::NonUniform as u32 => {
            Some((at, id))
        }
        _ => None,
    })
}

/// naga marks a texture or sampler that differs between invocations, but Vulkan wants the mark on
/// the operand of the sampling instruction: the pair of the two. Without it some GPUs read one
/// invocation's texture for the whole subgroup.
fn mark_sampled_images_non_uniform(words: &mut Vec<u32>) {
    let Some((among_decorations, _)) = non_uniform_ids(words).next() else { return };
    let marked: HashSet<u32> = non_uniform_ids(words).map(|(_, id)| id).collect();
    let pairs = instructions(words).filter_map(|instruction| match instruction {
        (_, Some(Op::SampledImage), &[_, pair, image, sampler]) => {
            let varies = marked.contains(&image) || marked.contains(&sampler);
            (varies && !marked.contains(&pair)).then_some(pair)
        }
        _ => None,
    });
    let decorate = |id| [3 << 16 | Op::Decorate as u32, id, Decoration::NonUniform as u32];
    let decorations: Vec<u32> = pairs.flat_map(decorate).collect();
    words.splice(among_decorations..among_decorations, decorations);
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
    use claykiln_core::backend::Limits;
    use claykiln_core::plan::PipelineDescription;
    use claykiln_core::shaders::every_variant;

    use super::*;

    fn compiled(wgsl: &str) -> Vec<u32> {
        compile(&ShaderCode::from_wgsl("test", wgsl).unwrap(), 64).unwrap()
    }

    #[test]
    fn every_sampled_operand_from_the_table_is_non_uniform() {
        let words = compiled(
            "enable wgpu_binding_array;
            @group(0) @binding(0) var<storage, read_write> out: array<vec4f>;
            @group(1) @binding(0) var textures: binding_array<texture_2d<f32>>;
            @group(1) @binding(1) var samplers: binding_array<sampler>;
            fn fetch(slot: u32) -> vec4f {
                return textureSampleGrad(textures[slot], samplers[slot], vec2f(), vec2f(), vec2f());
            }
            @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
                out[i] = fetch(i)
                    + textureSampleLevel(textures[i], samplers[0], vec2f(), 0.0)
                    + textureSampleLevel(textures[0], samplers[i], vec2f(), 0.0)
                    + textureLoad(textures[i], vec2u(), 0);
            }",
        );
        let marked: HashSet<u32> = non_uniform_ids(&words).map(|(_, id)| id).collect();
        let operands_are_marked: Vec<bool> = instructions(&words)
            .filter(|(_, op, _)| matches!(op, Some(Op::ImageSampleExplicitLod | Op::ImageFetch)))
            .map(|(_, _, operands)| marked.contains(&operands[2]))
            .collect();
        assert_eq!(operands_are_marked, [true; 4]);
    }

    #[test]
    fn the_renderers_own_shaders_sample_the_table_non_uniformly() {
        let limits = Limits { table_slots: 64, wide_atomics: true, ..Limits::WEBGPU };
        let mut pipelines = every_variant(&limits).unwrap();
        pipelines.retain(|pipeline| pipeline.shader.uses_table);
        let mut samples = 0;
        for PipelineDescription { shader, .. } in pipelines {
            let words = compile(&shader, limits.table_slots).unwrap();
            let marked: HashSet<u32> = non_uniform_ids(&words).map(|(_, id)| id).collect();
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
