//! Public models against the pictures that other renderers made of them, from the folder that
//! `CLAYKILN_CORPUS` names. Without it there is nothing to draw.

use std::path::Path;

use image::{Rgba, RgbaImage};
use serde_json::Value;

use crate::folder::*;

const MODELS: [&str; 5] = [
    "GlamVelvetSofa",
    "CesiumMilkTruck",
    "MetalRoughSpheresNoTextures",
    "NormalTangentMirrorTest",
    "NegativeScaleTest",
];
const LEAST_OVERLAP: f64 = 0.96;

fn draw(corpus: &Path, case: &Value, background: &str) -> RgbaImage {
    let (folder, camera, size) = (Folder::new(), &case["camera"], &case["size"]);
    let [eye, target, up] = ["eye", "target", "up"]
        .map(|key| format!("--{key} {},{},{}", camera[key][0], camera[key][1], camera[key][2]));
    let mut command = folder.command(&format!(
        "render -o a.png --backend vulkan --tonemap aces --samples 4 --background {background} \
         --size {}x{} {eye} {target} {up} --fov {}",
        size[0], size[1], camera["vertical_fov_deg"]
    ));
    let [model, environment] =
        ["model", "environment"].map(|key| corpus.join(case[key].as_str().unwrap()));
    exits(0, command.arg(model).arg("--env").arg(environment));
    folder.image("a.png")
}

/// Intersection over union.
fn overlap(one: &[bool], other: &[bool]) -> f64 {
    let count = |join: fn(bool, bool) -> bool| {
        one.iter().zip(other).filter(|&(&one, &other)| join(one, other)).count() as f64
    };
    count(|a, b| a && b) / count(|a, b| a || b)
}

#[test]
fn silhouettes_overlap_the_published_ones() {
    let Some(corpus) = std::env::var_os("CLAYKILN_CORPUS") else { return };
    let corpus = Path::new(&corpus).canonicalize().unwrap();
    let cases = std::fs::read(corpus.join("fidelity/cases.json")).unwrap();
    let cases: Value = serde_json::from_slice(&cases).unwrap();
    for name in MODELS {
        let cases = cases["cases"].as_array().unwrap();
        let case = cases.iter().find(|case| case["name"] == name).unwrap();
        let published = case["references"][case["path_tracer"].as_str().unwrap()].as_str().unwrap();
        let published = image::open(corpus.join(published)).unwrap().into_rgba8();
        // The spheres were published over the environment, with no alpha. The yellow ones stand out
        // from it, and their outlines are cut by the grey ones in front.
        let (background, is_model): (_, fn(&Rgba<u8>) -> bool) = match case["draw_environment"] {
            Value::Bool(true) => {
                ("env", |pixel| u32::from(pixel[2]) * 10 < u32::from(pixel[0]) * 7)
            }
            _ => ("transparent", |pixel| pixel[3] > 127),
        };
        let [ours, theirs] = [draw(&corpus, case, background), published]
            .map(|image| image.pixels().map(is_model).collect::<Vec<_>>());
        let overlap = overlap(&ours, &theirs);
        println!("{name}: {overlap:.4}");
        assert!(overlap >= LEAST_OVERLAP, "{name}: {overlap}");
    }
}
