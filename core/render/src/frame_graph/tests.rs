//! The graph alone, with no GPU and none of the frame's shaders.

use std::{collections::HashSet, sync::Arc};

use claykiln_plan::{
    Access, Attachment, Format, ImageUse, PipelineDescription, PipelineId, Resource, ShaderCode,
};
use glam::UVec2;

use super::*;

const FILTER: &str = "
    @group(0) @binding(0) var source: texture_2d<f32>;
    @group(0) @binding(1) var filtered: texture_storage_2d<rgba16float, write>;
    @compute @workgroup_size(1) fn main() { textureStore(filtered, vec2u(), textureLoad(source, vec2u(), 0)); }";

static RESULT: [Persistent; 2] = [Persistent::named("even"), Persistent::named("odd")];

fn graph() -> (FrameGraph, PipelineId) {
    let mut frame = FrameGraph::new(Limits::WEBGPU);
    let shader = Arc::new(ShaderCode::from_wgsl("filter", FILTER).unwrap());
    let pipeline = frame.pipeline(PipelineDescription { shader, raster: None });
    (frame, pipeline)
}

/// Filters through one transient image for each name, and then into `last`.
fn chain(
    frame: &mut FrameGraph,
    pipeline: PipelineId,
    names: &[&'static str],
    side: u32,
    last: Option<ImageId>,
) -> Option<ImageId> {
    let images = Vec::from_iter(
        names.iter().map(|name| frame.storage_image(name, Format::Rgba16Float, UVec2::splat(side))),
    );
    images.into_iter().chain(last).fold(None, |source, target| {
        frame
            .pass_with("filter", pipeline)
            .read("source", source)
            .write("filtered", target)
            .cover(UVec2::ONE);
        Some(target)
    })
}

fn result(frame: &mut FrameGraph) -> Option<ImageId> {
    Some(frame.history_image(&RESULT[0], Format::Rgba16Float, UVec2::ONE, ImageUse::Storage))
}

fn end(frame: &mut FrameGraph) -> FramePlan {
    frame.end_frame(|_| ()).unwrap();
    let plan = frame.planned().clone();
    frame.advance();
    plan
}

fn made(plan: &FramePlan, side: u32) -> usize {
    plan.images.iter().filter(|(_, image)| image.size.x == side).count()
}

#[test]
fn passes_that_feed_nothing_are_dropped_and_their_images_never_made() {
    let (mut frame, pipeline) = graph();
    let last = result(&mut frame);
    chain(&mut frame, pipeline, &["unused", "unused too"], 4, None);
    chain(&mut frame, pipeline, &["used"], 8, last);
    let read_back = chain(&mut frame, pipeline, &["read back"], 16, None);
    frame.read_back(Readback::Image(read_back.unwrap()));
    let plan = end(&mut frame);
    assert_eq!((plan.passes.len(), [4, 8, 16].map(|side| made(&plan, side))), (3, [0, 1, 1]));
    assert!(plan.images.iter().any(|&(id, _)| plan.readbacks == [Readback::Image(id)]));
}

#[test]
fn images_whose_lives_do_not_overlap_share_memory_and_each_pass_reads_what_the_last_wrote() {
    let (mut frame, pipeline) = graph();
    let last = result(&mut frame);
    chain(&mut frame, pipeline, &["a", "b", "c", "d", "e"], 8, last);
    let plan = end(&mut frame);
    assert_eq!(made(&plan, 8), 2);
    let used = |pass, wanted| plan.accesses(pass).find(|it| it.1 == wanted).unwrap().0;
    for pair in plan.passes.windows(2) {
        assert_eq!(used(&pair[0], Access::Write), used(&pair[1], Access::Read));
        assert_ne!(used(&pair[1], Access::Write), used(&pair[1], Access::Read));
    }
}

#[test]
fn a_steady_frame_makes_nothing_and_a_new_size_or_a_long_rest_frees_what_it_had() {
    let (mut frame, pipeline) = graph();
    let mut made_and_freed = |names: &[_], side| {
        let last = result(&mut frame);
        chain(&mut frame, pipeline, names, side, last);
        let plan = end(&mut frame);
        (made(&plan, side), plan.retired.len())
    };
    assert_eq!(
        [8, 8, 16, 16].map(|side| made_and_freed(&["a", "b", "c"], side)),
        [(2, 0), (0, 0), (2, 0), (0, 2)]
    );
    assert_eq!([&[][..], &["a", "b"]].map(|names| made_and_freed(names, 16)), [(0, 0); 2]);
    assert_eq!((0..300).map(|_| made_and_freed(&[], 16).1).sum::<usize>(), 2);
}

#[test]
fn frames_in_one_plan_share_memory_and_each_names_its_passes_apart() {
    let (mut frame, pipeline) = graph();
    for _ in 0..2 {
        let last = result(&mut frame);
        chain(&mut frame, pipeline, &["a", "b"], 8, last);
        frame.end_frame(|_| ()).unwrap();
    }
    let names = Vec::from_iter(frame.planned().passes.iter().map(|pass| pass.name));
    assert_eq!(
        (names, made(frame.planned(), 8)),
        (["filter", "filter #2", "filter #3"].repeat(2), 2)
    );
}

#[test]
fn history_gives_each_frame_what_the_last_wrote() {
    let (mut frame, _) = graph();
    let [first, second] =
        [0, 1].map(|turn| frame.history(&RESULT, Format::Rgba16Float, UVec2::ONE, turn));
    assert!(first.is_new && !second.is_new);
    assert!(
        second.earlier == first.next && second.next == first.earlier && first.next != first.earlier
    );
}

#[test]
fn history_that_no_frame_uses_is_freed() {
    let (mut frame, _) = graph();
    let image = Resource::from(result(&mut frame).unwrap());
    for idle in 0..=transient::MAX_IDLE_FRAMES + 1 {
        frame.end_frame(|_| ()).unwrap();
        assert_eq!(frame.planned().retired.contains(&image), idle > transient::MAX_IDLE_FRAMES);
    }
}

#[test]
fn a_pass_whose_only_output_is_absent_is_dropped() {
    let (mut frame, pipeline) = graph();
    let (source, absent) = (result(&mut frame), None::<ImageId>);
    frame
        .pass_with("filter", pipeline)
        .read("source", source)
        .write("filtered", absent)
        .cover(UVec2::ONE);
    frame.end_frame(|_| ()).unwrap();
    assert!(frame.planned().passes.is_empty());
}

#[test]
fn indirect_arguments_and_every_colour_target_keep_their_writers() {
    let (mut frame, pipeline) = graph();
    let (last, arguments) =
        (result(&mut frame), frame.transient_buffer::<u32>("arguments", 3, Sizing::Exact));
    let targets = ["first", "second"]
        .map(|name| frame.target_image(name, Format::Rgba16Float, UVec2::splat(8)));
    frame.clear("count", arguments);
    frame.render("draw", &targets.map(Attachment::cleared), None, |_| ());
    frame
        .pass_with("filter", pipeline)
        .read("source", targets[1])
        .write("filtered", last)
        .dispatch_indirect(arguments, 0);
    let plan = end(&mut frame);
    let made =
        plan.images.iter().map(|it| it.0.into()).chain(plan.buffers.iter().map(|it| it.0.into()));
    let used = plan.passes.iter().flat_map(|pass| plan.accesses(pass)).map(|it| it.0);
    assert_eq!((plan.passes.len(), HashSet::<Resource>::from_iter(used)), (3, made.collect()));
}

#[test]
fn an_image_past_a_limit_fails_its_frame_by_name_and_spoils_no_other() {
    let (mut frame, pipeline) = graph();
    let last = result(&mut frame);
    chain(&mut frame, pipeline, &["vast"], 1 << 20, last);
    assert!(frame.end_frame(|_| ()).unwrap_err().to_string().contains("vast would take 1048576"));
    frame.drop_work();
    chain(&mut frame, pipeline, &["small"], 8, last);
    assert_eq!(end(&mut frame).passes.len(), 2);
}

#[test]
#[should_panic(expected = "filter is not given source")]
fn a_pass_that_lacks_an_input_says_which() {
    let (mut frame, pipeline) = graph();
    let last = result(&mut frame);
    frame.pass_with("filter", pipeline).write("filtered", last).cover(UVec2::ONE);
}
