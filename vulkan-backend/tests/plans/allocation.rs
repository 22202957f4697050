//! What a steady frame costs the host.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use claykiln_golden::{
    contract::{SCALE_WGSL, Script, read, words, write},
    scenes,
};
use claykiln_plan::{
    TableArray, TableEntry, UploadTarget,
    backend::{Backend, FRAMES_IN_FLIGHT, FrameResults},
};
use claykiln_render::renderer::GpuRenderer;
use claykiln_scene::view::Labels;
use pollster::block_on;

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut script = Script::new(super::open());
    let scale = script.pipeline(SCALE_WGSL, None);
    let (a, b) = (script.buffer(&[0; 4]), script.buffer(&[0; 4]));
    let texture = script.texture(&[0]);
    block_on(script.run());

    script.upload(UploadTarget::Buffer(a, 0), &[0u32; 4]);
    let increment = script.constants([1; 4]);
    for _ in 0..12 {
        script.dispatch(scale, &[increment, read(a), write(b)]);
        script.dispatch(scale, &[increment, read(b), write(a)]);
    }
    if script.backend.info().limits.has_table() {
        for slot in 0..600 {
            script.point(TableArray::Flat, slot + slot / 7, TableEntry::Image(texture));
        }
    }
    script.read_back(a, 4);
    script.plan.timed = true;

    let Script { mut backend, mut plan, .. } = script;
    let mut results = FrameResults::default();
    // Filling the queue before each collection makes as many results wait as ever can.
    let mut rounds = |count| {
        for _ in 0..count {
            for _ in 0..FRAMES_IN_FLIGHT {
                backend.submit(&plan).unwrap();
                plan.number += 1;
            }
            // `block_on` would allocate, and this backend's wait ends in its first poll.
            let finished = pin!(backend.finish()).poll(&mut Context::from_waker(Waker::noop()));
            assert_eq!(finished, Poll::Ready(Ok(())));
            while backend.collect(&mut results).unwrap() {}
        }
    };
    rounds(3);
    assert_eq!(allocation_counter::measure(|| rounds(5)).count_total, 0);
    assert_eq!(words(&results, 0), [24; 4]);
}

#[test]
fn nor_does_planning_an_animated_scene() {
    let (scene, mut view) = (scenes::find("skin").unwrap().build)();
    view.labels = Labels::NONE;
    (view.effects.temporal_antialiasing, view.effects.bloom) = (true, 0.04);
    let mut renderer = GpuRenderer::new(super::open(), Default::default()).unwrap();
    let mut frames = |count| {
        for _ in 0..count {
            view.time_s += 0.1;
            renderer.submit(&scene, &view).unwrap();
            let finished = pin!(renderer.finish()).poll(&mut Context::from_waker(Waker::noop()));
            assert_eq!(finished, Poll::Ready(Ok(())));
        }
    };
    frames(8);
    assert_eq!(allocation_counter::measure(|| frames(4)).count_total, 0);
    assert!(renderer.stats().vertices_deformed > 0);
}
