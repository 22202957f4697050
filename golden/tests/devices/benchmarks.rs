//! The benchmark's scenes, at a small scale.

use claykiln_golden::{
    Table,
    compare::Tolerance,
    inputs::{path_in, sweep},
};
use claykiln_import::ImportOptions;
use claykiln_scene::{
    environment::Environment,
    glam::Vec3,
    scene::{Scene, Track},
    view::{Background, Shadows, View},
};

use crate::{
    corpus::{models_in, name_of, view_of},
    device::{Device, check_every_device},
    forward,
};

/// Each with the picture that `benches/run.py` times.
fn benchmark_scenes() -> impl Iterator<Item = (String, Scene, View)> {
    models_in(&path_in("CLAYKILN_BENCH_SCENES")).map(|path| {
        let mut scene = claykiln_import::from_path(&path, &ImportOptions::default()).unwrap().scene;
        let (first, _) = scene.clips().next().unwrap();
        scene.play_all(Track::looping(first)).unwrap();
        let mut view = view_of(&scene, 1.0);
        view.environment = Environment::uniform(Vec3::splat(0.135));
        (view.background, view.shadows) =
            (Background::Color([0xa0, 0xc4, 0xed]), Shadows::Within(200.0));
        (name_of(&path), scene, view)
    })
}

#[test]
#[ignore = "needs the benchmark scenes: CLAYKILN_BENCH_SCENES"]
fn benchmark_scenes_match_the_reference_in_at_most_seven_draws() {
    let mut table = Table::new("benchmark scenes");
    for (name, scene, view) in benchmark_scenes() {
        check_every_device(&mut table, &Tolerance::SAME_PICTURE, &name, &scene, &view);
        for device in Device::ALL {
            device.with(|renderer| crate::costs::assert_seven_draws(renderer, &scene, &view));
        }
    }
    table.assert_all_passed();
}

#[test]
#[ignore = "needs the benchmark scenes: CLAYKILN_BENCH_SCENES"]
fn each_forward_path_draws_them_as_clay_does() {
    for way in forward::WAYS {
        forward::assert_draws_as_clay(&mut forward::open(way), way.0, sweep(benchmark_scenes(), 3));
    }
}
