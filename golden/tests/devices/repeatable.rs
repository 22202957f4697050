//! The same input gives the same bytes.

use claykiln_golden::{
    Table,
    compare::Tolerance,
    scenes::{self, BLUE, GREEN, RED, SceneBuilder, matte},
};
use claykiln_scene::{demo::shapes, glam::DVec3};

use crate::device::{Device, Draw, Renderer, assert_identical};

on_every_device!(the_last_of_coplanar_surfaces_wins_a_hundred_times, two_runs_give_the_same_bytes);

fn the_last_of_coplanar_surfaces_wins_a_hundred_times(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    let sheets =
        [RED, GREEN, BLUE].map(|color| stage.mesh(shapes::grid([2.0; 2], [9, 9]), matte(color)));
    let copies = Vec::from_iter((0..70).map(|copy| stage.place(sheets[copy % 3], DVec3::ZERO)));
    let (scene, mut view) = stage.seen_from([0.5, 2.5, 2.0], [0.0; 3]);
    view.size /= 4;
    let first = renderer.draw(&scene, &view);
    let last = scene.node(copies[69]).unwrap().label;
    assert!(first.ids.contains(&last) && first.ids.iter().all(|&id| id == 0 || id == last));
    for run in 1..100 {
        assert_identical(&first, &renderer.draw(&scene, &view), &format!("run {run}"));
    }
}

/// Each scene is built and loaded anew, after the others.
fn two_runs_give_the_same_bytes(renderer: &mut Renderer) {
    let names = ["thousand_lights", "mask", "cross_fade", "anti_aliasing"];
    let [first, second] = [(); 2].map(|()| {
        names.map(|name| {
            let (scene, view) = (scenes::find(name).unwrap().build)();
            renderer.draw(&scene, &view)
        })
    });
    for ((name, first), second) in names.iter().zip(first).zip(second) {
        assert_identical(&first, &second, name);
        assert!(first == second, "the normals or the motion of {name} differ");
    }
}

#[test]
fn the_two_rasterisers_agree() {
    let tolerance = Tolerance { equal_ids: 0.999, ..Tolerance::SAME_PICTURE };
    let mut table = Table::new("the compute rasteriser against the hardware's");
    let golden = scenes::all().into_iter().map(|golden| (golden.name, (golden.build)()));
    for (name, (scene, view)) in golden.chain([("yard", crate::culling::yard())]) {
        let [hardware, compute] = [Device::Hardware, Device::Compute]
            .map(|device| device.with(|renderer| renderer.draw(&scene, &view)));
        let verdict = claykiln_golden::check_against(&hardware, &tolerance, name, "both", &compute);
        table.add(name, verdict);
    }
    table.assert_all_passed();
}
