//! Every device draws the stored pictures.

use std::{env, process::Command};

use claykiln_core::{
    demo,
    renderer::{GpuRenderer, Raster, Tier},
    scene::Scene,
    view::{Labels, View},
};
use claykiln_golden::{Table, scenes};

use crate::device::{Draw, Either, Renderer};

on_every_device!(golden_scenes);

fn golden_scenes(renderer: &mut Renderer) {
    let mut table = Table::new(renderer.label());
    for golden in scenes::all() {
        let (scene, view) = (golden.build)();
        let picture = renderer.draw(&scene, &view);
        table.add(golden.name, claykiln_golden::check(golden.name, &renderer.label(), &picture));
    }
    table.assert_all_passed();
}

/// The loader reads its choice of driver from the environment, so this runs in a child process.
#[test]
fn a_driver_without_descriptor_indexing_draws_the_golden_scenes() {
    let Some(driver) = env::var_os("CLAYKILN_OLD_DRIVER") else { return };
    if env::var_os("VK_DRIVER_FILES").as_ref() == Some(&driver) {
        let mut renderer = GpuRenderer::new(Either::vulkan(), None, None).unwrap();
        assert_eq!(renderer.info().limits.table_slots, 0);
        assert_eq!((renderer.tier(), renderer.raster()), (Tier::Compat, Raster::Hardware));
        return golden_scenes(&mut renderer);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["a_driver_without_descriptor_indexing", "--nocapture"]);
    let output = child.env("VK_DRIVER_FILES", driver).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    println!("{printed}");
    assert!(printed.contains("ok. 1 passed"), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn every_device_draws_the_demos_as_the_reference_does() {
    let mut table = Table::new("demos");
    for name in demo::NAMES {
        let (scene, mut view) = demo_at(name, [320, 180]);
        (view.labels, view.lod_error_px) = (Labels::ALL, 0.0);
        crate::corpus::check_every_device(&mut table, name, &scene, &view);
    }
    table.assert_all_passed();
}

/// A demo through its own camera, two seconds in.
pub fn demo_at(name: &str, size: [u32; 2]) -> (Scene, View) {
    let scene = demo::scene(name).unwrap();
    let mut view = View::new(scene.camera(scene.cameras()[0], 0.0).unwrap(), size);
    (view.environment, view.time_s) = (demo::environment(name), 2.0);
    (scene, view)
}
