//! The browser draws what the reference draws natively.

use std::{
    fs,
    path::{Path, PathBuf},
};

use claykiln_golden::{
    Table, check,
    compare::Tolerance,
    inputs::{path_in, sweep},
    scenes, stored,
};
use claykiln_harness::{Drawer, Job, Model, Subject};
use claykiln_import::listing;
use claykiln_scene::picture::Picture;

use crate::{
    chromium::{Chromium, WebGpu},
    edges::{WITH_SLIVERS, check_coarsely_snapped},
};

#[test]
fn webgpu_draws_every_golden_scene() {
    check_golden_scenes(Chromium::start(WebGpu::Software), Drawer::WebGpu);
}

#[test]
fn the_reference_as_webassembly_draws_every_golden_scene() {
    check_golden_scenes(Chromium::start(WebGpu::Missing), Drawer::Reference);
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn webgpu_draws_the_corpus_as_the_reference_does() {
    let corpus = path_in("CLAYKILN_CORPUS");
    let files = walkdir::WalkDir::new(corpus.join("models")).sort_by_file_name();
    let paths = files.into_iter().map(|entry| entry.unwrap().into_path());
    let models = paths.filter(|path| path.extension().is_some_and(|e| e == "gltf" || e == "glb"));
    check_models(sweep(models, 7));
}

#[test]
#[ignore = "needs the benchmark scenes: CLAYKILN_BENCH_SCENES"]
fn webgpu_draws_the_street_as_the_reference_does() {
    let scenes = path_in("CLAYKILN_BENCH_SCENES");
    check_models([scenes.join("street-0.02.glb")].into_iter());
}

fn check_golden_scenes(mut chromium: Chromium, drawer: Drawer) {
    let mut table = Table::new(backend(drawer));
    let is_drawn =
        |it: &scenes::GoldenScene| matches!(drawer, Drawer::WebGpu) || it.is_for_the_reference();
    for scenes::GoldenScene { name, .. } in sweep(scenes::all().into_iter().filter(is_drawn), 3) {
        let picture = draw(&mut chromium, name, Subject::Golden(name.into()), drawer);
        let verdict = match drawer {
            Drawer::Reference => check(name, backend(drawer), &picture),
            Drawer::WebGpu => {
                let expected = stored::load(name).unwrap();
                check_coarsely_snapped(&expected, &Tolerance::SAME_PICTURE, name, &picture)
            }
        };
        table.add(name, verdict);
    }
    table.assert_all_passed();
}

fn check_models(paths: impl Iterator<Item = PathBuf>) {
    let mut chromium = Chromium::start(WebGpu::Software);
    let mut table = Table::new(backend(Drawer::WebGpu));
    for path in paths {
        let model = read_model(&path);
        let (scene, view) = model.load().unwrap();
        let expected = claykiln_reference::render(&scene, &view).unwrap();
        let name = &path.file_name().unwrap().to_string_lossy();
        let actual = draw(&mut chromium, name, Subject::Model(model), Drawer::WebGpu);
        table.add(name, check_coarsely_snapped(&expected, &WITH_SLIVERS, name, &actual));
    }
    table.assert_all_passed();
}

fn read_model(path: &Path) -> Model {
    let read = |path: &Path| fs::read(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let with_contents = |name: String| (name.clone(), read(&path.with_file_name(name)));
    Model {
        bytes: read(path),
        others: listing::named_by(path).into_iter().map(with_contents).collect(),
    }
}

/// What the harness must say has drawn.
fn backend(drawer: Drawer) -> &'static str {
    match drawer {
        Drawer::WebGpu => "wgpu on webgpu",
        Drawer::Reference => "reference on wasm32",
    }
}

fn draw(chromium: &mut Chromium, name: &str, subject: Subject, drawer: Drawer) -> Picture {
    let outcome = chromium.run(&Job::Draw(subject, drawer));
    let outcome = outcome.unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(outcome.text, backend(drawer));
    outcome.picture
}
