//! Every device draws the stored pictures.

use std::{env, process::Command};

use claykiln_golden::{
    Table,
    compare::Tolerance,
    inputs::{path_in, sweep},
    scenes::{self, SceneBuilder},
};
use claykiln_render::{
    choices::{DrawPath, Raster, Tier},
    renderer::GpuRenderer,
};
use claykiln_scene::{
    demo::{self, shapes},
    glam::Vec4,
    scene::Scene,
    view::{Labels, ToneMap, View},
};
use pollster::block_on;

use crate::device::{Draw, Either, Renderer, check_every_device};

on_every_device!(golden_scenes: on_hardware Hardware, on_compute Compute, on_compat Compat, on_wgpu Wgpu);
on_every_device!(srgb_is_decoded_within_a_fifth_of_a_level);

fn golden_scenes(renderer: &mut Renderer) {
    one_golden_scene_in(1, renderer);
}

pub fn one_golden_scene_in(step: usize, renderer: &mut Renderer) {
    let label = renderer.label();
    let blesses = renderer.raster() == Raster::Compute && renderer.path() == DrawPath::Clay;
    let chosen = env::var("CLAYKILN_GOLDEN").ok();
    let is_chosen = |name| chosen.as_ref().is_none_or(|it| it.split(',').any(|it| it == name));
    let mut table = Table::new(&label);
    for golden in sweep(scenes::all().into_iter().filter(|golden| is_chosen(golden.name)), step) {
        // Light spreads only below the surfaces that Clay draws.
        if renderer.path() != DrawPath::Clay && (golden.build)().1.effects.subsurface {
            continue;
        }
        let picture = block_on(golden.draw(renderer)).unwrap();
        if blesses && !golden.is_for_the_reference() {
            table.add_or_bless(golden.name, &label, &picture);
        } else {
            table.add(golden.name, claykiln_golden::check(golden.name, &label, &picture));
        }
    }
    table.assert_all_passed();
}

/// The worst mean error of a few grey texels against the reference, in 8-bit levels.
fn srgb_error_levels(renderer: &mut Renderer) -> f32 {
    let error_at = |level: u8| {
        let mut stage = SceneBuilder::default();
        let grey = Some(stage.texture([1, 1], |_| [level; 4]));
        let surface = scenes::material(|m| (m.base_color_texture, m.unlit) = (grey, true));
        // A gradient lets an error of less than one level show in the mean.
        let mut wall = shapes::quad([1.4, 1.1]);
        let shades = wall.uvs[0].iter().map(|uv| Vec4::splat(0.8 + 0.13 * uv.x + 0.07 * uv.y));
        wall.colors = shades.collect();
        stage.object(wall, surface, [0.0; 3]);
        let (scene, mut view) = stage.seen_from([0.0, 0.0, 1.0], [0.0; 3]);
        view.tone_map = ToneMap::None;
        let pictures =
            [claykiln_reference::render(&scene, &view).unwrap(), renderer.draw(&scene, &view)];
        let [expected, actual] = pictures
            .map(|picture| picture.color.iter().map(|pixel| u32::from(pixel[0])).sum::<u32>());
        expected.abs_diff(actual) as f32 / view.size.element_product() as f32
    };
    [40, 100, 160, 220].map(error_at).into_iter().fold(0.0, f32::max)
}

fn srgb_is_decoded_within_a_fifth_of_a_level(renderer: &mut Renderer) {
    let error = srgb_error_levels(renderer);
    println!("sRGB is off by {error:.2} levels on {}", renderer.label());
    assert!(error < 0.2);
}

/// The loader reads its choice of driver from the environment, so this runs in a child process.
#[test]
#[ignore = "needs a driver with no descriptor indexing: CLAYKILN_OLD_DRIVER"]
fn an_old_driver_draws_the_golden_scenes() {
    let driver = path_in("CLAYKILN_OLD_DRIVER");
    if env::var_os("VK_DRIVER_FILES").is_some_and(|it| it == driver) {
        let mut renderer = GpuRenderer::new(Either::vulkan(), Default::default()).unwrap();
        assert!(!renderer.info().limits.has_table());
        assert_eq!((renderer.tier(), renderer.raster()), (Tier::Compat, Raster::Hardware));
        return one_golden_scene_in(7, &mut renderer);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["an_old_driver_draws", "--ignored", "--nocapture"]);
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
        check_every_device(&mut table, &Tolerance::SAME_PICTURE, name, &scene, &view);
    }
    table.assert_all_passed();
}

/// A demo through its own camera, two seconds in.
pub fn demo_at(name: &str, size: [u32; 2]) -> (Scene, View) {
    let scene = demo::scene(name).unwrap();
    let mut view = View::new(scene.camera(scene.cameras()[0], 0.0).unwrap(), size).plain();
    (view.environment, view.time_s) = (demo::environment(name), 2.0);
    (scene, view)
}
