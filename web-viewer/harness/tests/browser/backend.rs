//! The browser's own WebGPU accepts the backend's commands and our shaders.

use claykiln_harness::Job;
use claykiln_plan::backend::Limits;

use crate::chromium::{Chromium, WebGpu};

fn assert_passes(job: &Job, names: &[&str]) {
    let outcome = Chromium::start(WebGpu::Software).run(job);
    let passed = outcome.unwrap_or_else(|errors| panic!("{errors}")).text;
    assert_eq!(Vec::from_iter(passed.split('\n')), names);
}

#[test]
fn webgpu_keeps_the_contract_of_a_backend() {
    macro_rules! names {
        ($open:expr; $($name:ident),*) => { [$(stringify!($name)),*] };
    }
    assert_passes(&Job::KeepContract, &claykiln_golden::contract_parts!(names, ()));
}

#[test]
fn every_shader_variant_compiles_at_default_limits() {
    let variants = claykiln_render::every_variant(&Limits::WEBGPU).unwrap();
    let names = Vec::from_iter(variants.iter().map(|pipeline| &*pipeline.shader.name));
    assert_passes(&Job::CompileShaders, &names);
}
