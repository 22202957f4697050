//! The page says what a frame did, and why. Starting it is slow, so one visit does everything.

use std::collections::HashSet;

use claykiln_harness::Step;
use claykiln_render::debug::DebugView;

use super::{
    visitor::{Visitor, assert_says, shows_green, shows_red},
    yard,
};
use crate::chromium::WebGpu;

const CAMERA_FATE: &str = "#object [data-view=camera]";

#[test]
fn with_webgpu_the_page_explains_a_served_scene_and_logs_nothing() {
    let visitor = &mut Visitor::new(WebGpu::Software);
    let page = visitor.open_yard();
    assert_says(&page, "yard.gltf, drawn by wgpu on WebGPU");
    assert!(shows_red(&page) && !shows_green(&page));

    a_click_names_what_drew_the_pixel_and_names_stay_text(visitor);
    a_missing_object_is_told_its_test(visitor);
    the_timeline_moves_the_scene(visitor);
    each_view_and_image_is_a_picture_of_its_own(visitor);
    the_switch_turns_the_effects_on_and_off(visitor);
    the_plan_gives_batches_descriptors_and_pipelines(visitor);
    a_target_out_of_reach_lowers_the_level_and_says_why(visitor);
    the_reference_agrees(visitor);
    a_capture_is_drawn_again_with_its_own_view(visitor);
    frozen_culling_is_seen_from_outside_and_kept_in_the_address(visitor);
    visitor.assert_quiet_console();
}

fn a_click_names_what_drew_the_pixel_and_names_stay_text(visitor: &mut Visitor) {
    visitor.pick(yard::RED_PLACE);
    assert_eq!(visitor.read("#object h2"), yard::TAG_NAME);
    assert_eq!(visitor.read("#tree [aria-selected=true] .name"), yard::TAG_NAME);
    for fact in [
        "Node 4",
        "Mesh 2",
        "<b>red",
        "meshlet 0, of 2 triangles",
        "LOD 0",
        "Batch Clay",
        "Pipeline #",
    ] {
        visitor.assert_reads("#object", fact);
    }
    visitor.assert_reads(CAMERA_FATE, "Drawn, with");
    visitor.pick([0.02, 0.02]);
    assert_eq!(visitor.read("#object h2"), "Nothing is selected");
}

fn a_missing_object_is_told_its_test(visitor: &mut Visitor) {
    visitor.find("FAR");
    visitor.assert_reads(CAMERA_FATE, "Outside the frustum");
    visitor.assert_reads(CAMERA_FATE, "beyond the left plane");
    visitor.find("behind");
    visitor.assert_reads(CAMERA_FATE, "Occluded");
    visitor.assert_reads(CAMERA_FATE, "15.0 m away. All that is drawn there is within 10.0");
}

fn the_timeline_moves_the_scene(visitor: &mut Visitor) {
    assert!(!shows_red(&visitor.set("#time", "0.5")));
    visitor.click("#play");
    assert_eq!(visitor.read("#play"), "Pause");
    visitor.click("#step");
    assert_eq!(visitor.read("#play"), "Play");
    visitor.set("#time", "0.5");
    visitor.press("#viewport", ".");
    assert_eq!(visitor.read("#clock"), "0.52 / 1.00 s");
    assert!(shows_red(&visitor.set("#time", "0")));
}

fn each_view_and_image_is_a_picture_of_its_own(visitor: &mut Visitor) {
    let shaded = visitor.click("#tab-passes").picture.color;
    for view in DebugView::ALL {
        let page = visitor.set("#show", view.name());
        assert!(page.picture.color != shaded, "{view:?} is the shaded picture: {}", page.text);
        visitor.assert_reads("#legend", view.legend());
    }
    visitor.click("[data-pass=shade]");
    visitor.assert_reads(".pass-details", "radiance");
    let image = visitor.click("[data-image='early ids']").picture.color;
    assert!(image != shaded && HashSet::<_>::from_iter(&image).len() > 2);
    assert!(visitor.click(".pass-details [aria-pressed=true]").picture.color == shaded);
}

fn the_switch_turns_the_effects_on_and_off(visitor: &mut Visitor) {
    let plain = visitor.click("#tab-passes").picture.color;
    let with_effects = visitor.click("#effects");
    assert!(with_effects.picture.color != plain && shows_red(&with_effects));
    visitor.assert_reads("[data-pass='taa']", "taa");
    assert!(visitor.click("#effects").picture.color == plain);
}

fn the_plan_gives_batches_descriptors_and_pipelines(visitor: &mut Visitor) {
    visitor.press("#tab-passes", "ArrowRight");
    visitor.assert_reads("#source-note", "plan for the bindless tier");
    visitor.assert_reads("#batches", "the same shader and another render state");
    visitor.click("#tab-descriptors");
    visitor.assert_reads("#descriptors", "Entered image 0");
    visitor.set("#time", "0.5");
    visitor.assert_reads("#descriptors", "Waiting image 2");
    visitor.set("#time", "0");
    visitor.set("#capacity", "1");
    visitor.assert_reads("#descriptors", "Cannot plan this frame");
    visitor.set("#capacity", "");
    visitor.click("#tab-pipelines");
    visitor.assert_reads("#pipelines tr:last-child .badge", "clone");
}

fn a_target_out_of_reach_lowers_the_level_and_says_why(visitor: &mut Visitor) {
    /// A decision needs about ten frames, and on a busy machine a frame takes many looks.
    const MAX_LOOKS: usize = 1000;
    visitor.click("#tab-quality");
    visitor.set("#preset", "medium");
    visitor.assert_reads("#governing", "Level 4 of 8 Render scale 75%");
    visitor.set("#target", "1000000");
    let has_fallen = |_| {
        visitor.click("#tab-quality");
        visitor.read("#governing").contains("Level 0 of 8")
    };
    assert!((0..MAX_LOOKS).any(has_fallen), "{}", visitor.read("#governing"));
    visitor.assert_reads("#governing tbody", "frames are too slow");
    // The plot's line starts at level 4 and ends at 0, with a mark between.
    visitor.take(Step::Run(
        "const plot = page.document.querySelector('#governing svg');
         const heights = [...plot.querySelector('.good').points].map(point => point.y);
         if (heights[0] != 4 || heights.at(-1) != 8 || !plot.querySelector('.note title')) throw heights.join();"
            .into(),
    ));
    visitor.set("#target", "");
    visitor.set("#preset", "ultra");
    visitor.assert_reads("#governing", "Level 8 of 8 Render scale 100%");
}

fn the_reference_agrees(visitor: &mut Visitor) {
    visitor.click("#tab-compare");
    visitor.click("#with-reference");
    assert_eq!(visitor.read("#comparison"), "WebGPU Software reference");
    assert!(visitor.figure("Mean difference") < 1.0 && visitor.figure("Same node") > 99.0);
    visitor.click("#difference");
    visitor.assert_reads("#right-name", "Difference");
}

fn a_capture_is_drawn_again_with_its_own_view(visitor: &mut Visitor) {
    let mut capture = yard::capture();
    let drop = |text: String| Step::Drop(vec![("frame".into(), text.into())]);
    assert_eq!(visitor.take(drop(capture.to_json().unwrap())).picture.size, capture.picture.size);
    assert!(visitor.figure("Mean difference") < 1.0);
    visitor.assert_reads("#figures", "<i>A GPU");
    visitor.click("#tab-batches");
    visitor.assert_reads("#source-note", "Captured on <i>A GPU");

    let half = capture.picture.color.len() / 2;
    capture.picture.color[..half].fill([255; 4]);
    visitor.take(drop(capture.to_json().unwrap()));
    assert!((visitor.figure("Over 8 levels") - 50.0).abs() < 1.0);

    let refused = visitor.take(Step::Drop(vec![("frame.json".into(), "{}".into())]));
    assert_says(&refused, "Cannot open frame.json: not a Claykiln capture");
    assert!(shows_red(&visitor.click("#end-comparison")));
}

fn frozen_culling_is_seen_from_outside_and_kept_in_the_address(visitor: &mut Visitor) {
    // The capture has left its own camera.
    visitor.click("#home");
    visitor.find("behind");
    visitor.click("#freeze");
    let from_behind = visitor.take(Step::Drag([0.1, 0.5], [0.88, 0.5]));
    assert!(shows_red(&from_behind) && !shows_green(&from_behind));
    visitor.assert_reads(CAMERA_FATE, "Occluded");

    let address = visitor.take(Step::ReadAddress).text;
    assert!(address.contains("frozen=home"), "{address}");
    assert!(!shows_green(&visitor.take(Step::Open(format!("?served{address}")))));
    visitor.assert_reads(CAMERA_FATE, "Occluded");
    assert!(shows_green(&visitor.press("#viewport", "f")));
    visitor.assert_reads(CAMERA_FATE, "Drawn");

    let before = visitor.take(Step::ReadAddress).text;
    visitor.press("#viewport", "w");
    assert_ne!(visitor.take(Step::ReadAddress).text, before, "the camera has not flown");
}
