//! Every shader that the frame can ask for, for tests of the shaders and of the backends.

use std::collections::HashSet;

use claykiln_plan::{PipelineDescription, ShaderError, backend::Limits};
use rayon::prelude::*;

use crate::{
    forward::pipelines::ForwardPass,
    shaders::{Features, Variant},
};

/// A pipeline for every variant that any scene can need on a device with these limits. Those for
/// graphs call all that a graph can.
pub fn every_variant(limits: &Limits) -> Result<Vec<PipelineDescription>, ShaderError> {
    let mut possible = Features::RIGS | Features::MASKS | Features::DETAIL_MAPS | Features::MIRROR;
    possible |= Features::FORWARD | Features::GRAPH | Features::STROKES;
    possible |= Features::LAYERS | Features::TRANSMISSION | Features::SUBSURFACE;
    possible.set(Features::BINDLESS, limits.has_table());
    possible.set(Features::COMPUTE_RASTER, limits.wide_atomics);
    let subsets = (0..=possible.bits()).map(Features::from_bits_retain);
    let with = |features| {
        Variant::all_with(features)
            .chain(ForwardPass::ALL.map(|pass| pass.variant(features)))
            .chain(Variant::on_demand(features))
    };
    let mut variants: Vec<_> =
        subsets.filter(|&subset| possible.contains(subset)).flat_map(with).collect();
    let mut known = HashSet::new();
    variants.retain(|&variant| known.insert(variant));
    variants.into_par_iter().map(Variant::pipeline).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use claykiln_plan::SlotKind;

    #[test]
    fn every_variant_compiles() {
        let limits = Limits { table_slots: [1; 4], wide_atomics: true, ..Limits::WEBGPU };
        let pipelines = every_variant(&limits).unwrap_or_else(|error| panic!("{error}"));
        assert!(pipelines.len() > Variant::all_with(Features::all()).count());
    }

    #[test]
    fn the_portable_variants_keep_within_the_default_limits_of_webgpu() {
        for PipelineDescription { shader, .. } in every_variant(&Limits::WEBGPU).unwrap() {
            let count = |is_kind: fn(&SlotKind) -> bool| {
                shader.slots.iter().filter(|slot| is_kind(&slot.kind)).count()
            };
            assert!(count(|kind| matches!(kind, SlotKind::Buffer { .. })) <= 8, "{}", shader.name);
            assert!(
                count(|kind| matches!(kind, SlotKind::StorageImage(_))) <= 4,
                "{}",
                shader.name
            );
            assert!(
                count(|kind| matches!(kind, SlotKind::Texture { .. })) <= 16,
                "{}",
                shader.name
            );
            let portable = naga::valid::Capabilities::default();
            let mut validator = naga::valid::Validator::new(Default::default(), portable);
            assert!(validator.validate(&shader.parse().unwrap().0).is_ok(), "{}", shader.name);
        }
    }
}
