//! The frames that a picture takes beside its own leave what that one keeps alone.

use super::*;
use crate::debug::{DebugView, Debugging};

fn pass_count(plans: &[FramePlan], name: &str) -> usize {
    plans.iter().flat_map(|plan| &plan.passes).filter(|pass| pass.name == name).count()
}

#[test]
fn frozen_culling_keeps_the_sums_of_a_still() {
    let (mut renderer, view) = (renderer(FAST), View { samples: 4, ..view() });
    renderer.set_debugging(Debugging { culling_camera: Some(view.camera), ..Debugging::default() });
    renderer.start(&scene(3), &view).unwrap();
    let plans = &renderer.queue.backend.plans;
    let images = plans.iter().flat_map(|plan| &plan.images);
    assert_eq!(images.filter(|(_, image)| image.name == "even sums").count(), 1);
    assert_eq!(pass_count(plans, "display"), 4);
}

#[test]
fn labels_beside_a_scaled_frame_make_nothing_anew_and_keep_its_hzb() {
    let (mut renderer, scene) = (renderer(FAST), scene(3));
    let view = View { labels: Labels::ALL, render_scale: 0.5, ..view() };
    (0..3).for_each(|_| _ = frame(&mut renderer, &scene, &view));
    renderer.queue.backend.plans.clear();
    frame(&mut renderer, &scene, &view);
    let plans = &renderer.queue.backend.plans;
    assert!(plans.iter().all(|plan| plan.images.is_empty() && plan.buffers.is_empty()));
    assert_eq!(["late meshlets", "shade"].map(|name| pass_count(plans, name)), [1, 1]);
}

#[test]
fn a_debug_view_of_a_still_is_drawn_once_and_after_its_earlier_pose() {
    let (mut renderer, view) = (renderer(FAST), View { samples: 4, ..view() });
    renderer.set_debugging(Debugging { show: Some(DebugView::Motion), ..Debugging::default() });
    renderer.start(&scene(3), &view).unwrap();
    let plans = &renderer.queue.backend.plans;
    assert_eq!(["clear counters", "display"].map(|name| pass_count(plans, name)), [2, 1]);
}
