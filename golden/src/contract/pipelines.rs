//! When pipelines are built: once, ahead of their plans, or in the background.

use std::sync::{Arc, Mutex};

use claykiln_plan::{
    Format, ImageUse, Load, PipelineDescription, PipelineId, ShaderCode,
    backend::{Backend, DeviceError, FrameResults},
    pipeline_sort::{BuildOptions, CacheState},
};

use super::{
    SCALE_WGSL, Script, draw_every_state, every_state,
    render::{EVERYWHERE, PAINT_WGSL, PLAIN, dot, target, texels, triangle},
    request,
};

/// Each is a different shader, which draws as [`PAINT_WGSL`] does.
fn painter(number: u32) -> PipelineDescription {
    request(&format!("{PAINT_WGSL} const NUMBER = {number};"), Some(PLAIN))
}

async fn assert_paints(script: &mut Script<impl Backend>, pipeline: PipelineId) {
    let image = script.image(Format::R32Uint, [1, 1], ImageUse::Target);
    let corners = triangle(script, EVERYWHERE, 0.5);
    let draw = dot(script, pipeline, corners, 0, 7);
    script.render(target(image, Load::Clear), None, &[draw]);
    assert_eq!(texels(script, image).await, [7]);
}

/// Within a plan and across plans, and every id works.
pub async fn equal_requests_are_built_once(backend: impl Backend) {
    let mut script = Script::new(backend);
    let ids = [0, 1, 0].map(|number| script.requested(painter(number)));
    assert_eq!(script.run().await.pipelines_created, 2);
    let again = script.requested(painter(1));
    assert_eq!(script.run().await.pipelines_created, 0);
    for id in [ids[2], again] {
        assert_paints(&mut script, id).await;
    }
}

/// Unless it was discarded. These have no dynamic state, and still draw what they should.
pub async fn what_is_built_ahead_is_found_by_plans(backend: impl Backend) {
    let mut script = Script::new(backend);
    let requests = [every_state(), vec![request(SCALE_WGSL, None)], every_state()].concat();
    let mut options = BuildOptions::default();
    options.static_state = true;
    for (discard, created, shaders) in [(true, 7, 2), (false, 7, 2), (false, 0, 0)] {
        options.discard = discard;
        let told = Mutex::new(Vec::new());
        let progress = |done, all| told.lock().unwrap().push((done, all));
        let report = script.backend.build_ahead(&requests, &options, &progress).unwrap();
        let counts = (report.requested, report.created, report.unique_shaders, report.cache);
        assert_eq!(counts, (13, created, shaders, CacheState::Cold));
        assert_eq!(
            *told.lock().unwrap(),
            Vec::from_iter((1..=created).map(|done| (done, created)))
        );
    }
    assert_eq!(draw_every_state(&mut script).await.pipelines_created, 0);
}

/// Each is named once, even one that was built already, and no plan counts it as created.
pub async fn a_later_pipeline_becomes_ready_and_draws(backend: impl Backend) {
    let mut script = Script::new(backend);
    script.requested(painter(0));
    let ids = [0, 1, 2, 1].map(|number| script.later(painter(number)));
    assert_eq!(script.run().await.pipelines_ready, []);
    let mut ready = Vec::new();
    while ready.len() < ids.len() {
        let results = script.run().await;
        assert_eq!(results.pipelines_created, 0);
        ready.extend(results.pipelines_ready);
    }
    ready.extend(script.run().await.pipelines_ready);
    ready.sort_by_key(|id| id.0);
    assert_eq!(ready, ids);
    for id in ids {
        assert_paints(&mut script, id).await;
    }
}

/// Whether or not it is built by then. The backend is dropped with more still to build.
pub async fn listing_a_later_pipeline_again_waits_for_it(backend: impl Backend) {
    let mut script = Script::new(backend);
    let ids = [0, 1, 2, 3].map(|number| script.later(painter(number)));
    script.submit();
    for number in [3, 0] {
        script.plan.pipelines.push((ids[number], painter(number as u32)));
        assert_paints(&mut script, ids[number]).await;
    }
    (4..8).for_each(|number| _ = script.later(painter(number)));
    script.submit();
}

/// From some later call, and never as ready.
pub async fn a_later_pipeline_that_fails_is_an_error(backend: impl Backend) {
    let mut script = Script::new(backend);
    let shader = ShaderCode::from_wgsl("broken", SCALE_WGSL).unwrap().with_tail("fn (".into());
    script.later(PipelineDescription { shader: Arc::new(shader), raster: None });
    script.submit();
    let mut results = FrameResults::default();
    let error = loop {
        if let Err(error) = script.backend.submit(&script.plan) {
            break error;
        }
        script.plan.number += 1;
        script.backend.finish().await.unwrap();
        while script.backend.collect(&mut results).unwrap() {
            assert_eq!(results.pipelines_ready, []);
        }
    };
    assert!(matches!(&error, DeviceError::Unsupported(why) if why.contains("broken")), "{error}");
}
