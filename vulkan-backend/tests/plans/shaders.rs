//! The renderer's own shaders, on a real driver.

use std::collections::HashSet;

use claykiln_golden::contract::Script;
use claykiln_plan::{PipelineId, backend::Backend};
use claykiln_render::every_variant;

/// Under validation, this also checks the SPIR-V of variants that no picture test draws with.
#[test]
fn every_variant_that_the_limits_allow_becomes_a_pipeline() {
    let mut script = Script::new(super::open());
    let variants = every_variant(&script.backend.info().limits).unwrap();
    let count =
        HashSet::<_>::from_iter(variants.iter().map(|variant| variant.shader.key)).len() as u32;
    script.plan.pipelines.extend((0..).map(PipelineId).zip(variants));
    assert_eq!(pollster::block_on(script.run()).pipelines_created, count);
}
