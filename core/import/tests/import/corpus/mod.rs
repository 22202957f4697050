//! Public models, from the folder that `CLAYKILN_CORPUS` names.

mod poses;

use std::path::{Path, PathBuf};

use claykiln_import::ImportError;
use claykiln_scene::{
    environment::Environment,
    glam::{DVec3, UVec2, Vec3},
    picture::Picture,
    texture::mips::linear_from_srgb,
    view::{Background, Camera, Projection, ToneMap, View},
};
use serde::Deserialize;
use serde_json::Value;

use crate::document::warnings;

fn corpus() -> PathBuf {
    std::env::var_os("CLAYKILN_CORPUS").expect("CLAYKILN_CORPUS is unset").into()
}

fn models(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(models(&path));
        } else if path.extension().is_some_and(|ending| ending == "gltf" || ending == "glb") {
            found.push(path);
        }
    }
    found
}

/// No warning may be of a fault, but only of a feature.
fn assert_loads(path: &Path) {
    let imported = claykiln_import::from_path(path, &Default::default());
    let imported = imported.unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let warnings = warnings(&imported);
    assert!(warnings.lines().all(|line| line.contains("not supported")), "{path:?}: {warnings}");
    assert!(!imported.scene.bounds(0.0).is_empty(), "{path:?}");
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn every_model_loads() {
    let corpus = corpus();
    let models = models(&corpus.join("models"));
    assert!(!models.is_empty());
    models.iter().for_each(|path| assert_loads(path));
}

fn conformance_cases(corpus: &Path) -> Vec<Value> {
    let list = std::fs::read(corpus.join("conformance/cases.json")).unwrap();
    let cases = serde_json::from_slice::<Value>(&list).unwrap()["cases"].take();
    serde_json::from_value(cases).unwrap()
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn every_conformance_case_loads_or_is_refused_as_it_says() {
    let corpus = corpus();
    let mut lacking = Vec::new();
    for case in conformance_cases(&corpus) {
        let path = corpus.join(case["model"].as_str().unwrap());
        if case["loadable"] == true {
            assert_loads(&path);
        } else if let Err(ImportError::Unsupported { feature, .. }) =
            claykiln_import::from_path(&path, &Default::default())
        {
            lacking.push(feature);
        } else {
            panic!("{path:?} is not refused for what it needs");
        }
    }
    assert_eq!(lacking, ["glTF 2.1", "FAKE_materials_quantumRendering"]);
}

fn draw_case(corpus: &Path, case: &Value, size: UVec2) -> Picture {
    let model = corpus.join(case["model"].as_str().unwrap());
    let scene = claykiln_import::from_path(model, &Default::default()).unwrap().scene;
    let point = |key| DVec3::deserialize(&case["camera"][key]).unwrap();
    let fov_rad = case["camera"]["vertical_fov_deg"].as_f64().unwrap().to_radians();
    let lens = Projection::perspective(fov_rad, 0.01);
    let camera = Camera::look_at(point("eye"), point("target"), point("up"), lens);
    let mut view = View::lit_by(Environment::uniform(Vec3::splat(0.8)), camera, size).plain();
    (view.background, view.tone_map) = (Background::Transparent, ToneMap::None);
    claykiln_reference::render(&scene, &view).unwrap()
}

/// The published pictures have other light and a blurred street behind them. So our outline must
/// lie on their edges, and what it encloses must have their hue.
#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn conformance_pictures_have_our_outlines_and_hues() {
    const MIN_EDGE: f32 = 6.0;
    const MAX_HUE_ERROR: f32 = 0.1;
    let corpus = corpus();
    for case in conformance_cases(&corpus) {
        let Some(name) = case["image"].as_str() else { continue };
        let published = image::open(corpus.join(name)).unwrap().into_rgba8();
        let ours = draw_case(&corpus, &case, published.dimensions().into()).color;
        let (theirs, width) = (published.as_chunks::<4>().0, published.width() as usize);
        let rgb = |[r, g, b, _]: [u8; 4]| Vec3::from([r, g, b].map(f32::from));
        let light = |pixel| (rgb(pixel) / 255.0).map(linear_from_srgb);
        let hue = |pixel| light(pixel) / light(pixel).element_sum();

        let around = |at: usize| [at - 2, at + 2, at - 2 * width, at + 2 * width];
        let covered = (2 * width..ours.len() - 2 * width).filter(|&at| ours[at][3] > 0);
        let (inner, outline): (Vec<_>, Vec<_>) =
            covered.partition(|&at| around(at).iter().all(|&near| ours[near][3] > 0));
        let on_an_edge = outline.iter().filter(|&&at| {
            around(at).iter().any(|&near| rgb(theirs[near]).distance(rgb(theirs[at])) > MIN_EDGE)
        });
        let alike =
            inner.iter().filter(|&&at| hue(ours[at]).abs_diff_eq(hue(theirs[at]), MAX_HUE_ERROR));
        let (on_an_edge, alike) = (on_an_edge.count(), alike.count());
        println!("{name}: {on_an_edge} of {}, {alike} of {}", outline.len(), inner.len());
        assert!(100 * on_an_edge > 99 * outline.len() && 100 * alike >= 99 * inner.len(), "{name}");
    }
}
