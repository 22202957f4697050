//! Public models against the pictures that other renderers made of them, from the folder that
//! `CLAYKILN_CORPUS` names.

use std::path::PathBuf;

use claykiln_golden::inputs::{path_in, sweep};
use image::RgbaImage;
use serde_json::Value;

use crate::folder::*;

/// The rasterisers whose pictures are published.
pub const RASTERISERS: [&str; 3] = ["gltf-sample-viewer", "three.js", "filament"];
const MIN_OVERLAP: f64 = 0.96;

/// A model, its camera and its published pictures.
pub struct Case {
    corpus: PathBuf,
    pub json: Value,
}

impl Case {
    fn named(name: &str) -> Self {
        Self::all().into_iter().find(|case| case.json["name"] == name).unwrap()
    }

    pub fn all() -> Vec<Self> {
        let corpus = path_in("CLAYKILN_CORPUS").canonicalize().unwrap();
        let file = std::fs::read(corpus.join("fidelity/cases.json")).unwrap();
        let file: Value = serde_json::from_slice(&file).unwrap();
        let case = |json: &Value| Self { corpus: corpus.clone(), json: json.clone() };
        file["cases"].as_array().unwrap().iter().map(case).collect()
    }

    /// At `scale` times the published size.
    pub fn draw(&self, scale: u64, options: &str) -> RgbaImage {
        let (folder, camera) = (Folder::new(), &self.json["camera"]);
        let size = [0, 1].map(|axis| scale * self.json["size"][axis].as_u64().unwrap());
        let background = if self.json["draw_environment"] == true { "env" } else { "transparent" };
        let [eye, target, up] = ["eye", "target", "up"]
            .map(|key| format!("--{key} {},{},{}", camera[key][0], camera[key][1], camera[key][2]));
        let mut command = folder.command(&format!(
            "render -o a.png --backend vulkan --tonemap aces {options} --background {background} \
             --size {}x{} {eye} {target} {up} --fov {}",
            size[0], size[1], camera["vertical_fov_deg"]
        ));
        let [model, environment] = ["model", "environment"].map(|key| self.path(&self.json[key]));
        exits(0, command.arg(model).arg("--env").arg(environment));
        folder.image("a.png")
    }

    pub fn path_traced(&self) -> RgbaImage {
        self.published(self.json["path_tracer"].as_str().unwrap())
    }

    pub fn published(&self, renderer: &str) -> RgbaImage {
        image::open(self.path(&self.json["references"][renderer])).unwrap().into_rgba8()
    }

    fn path(&self, relative: &Value) -> PathBuf {
        self.corpus.join(relative.as_str().unwrap())
    }
}

/// The intersection of two silhouettes over their union.
fn overlap(one: &RgbaImage, other: &RgbaImage) -> f64 {
    let count = |join: fn(bool, bool) -> bool| {
        let pairs = one.pixels().zip(other.pixels());
        pairs.filter(|(one, other)| join(one[3] > 127, other[3] > 127)).count() as f64
    };
    count(|a, b| a && b) / count(|a, b| a || b)
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn silhouettes_overlap_the_published_ones() {
    let models =
        ["GlamVelvetSofa", "CesiumMilkTruck", "NormalTangentMirrorTest", "NegativeScaleTest"];
    for case in sweep(models, 2).map(Case::named) {
        let overlap = overlap(&case.draw(1, "--post off --samples 4"), &case.path_traced());
        println!("{}: {overlap:.4}", case.json["name"]);
        assert!(overlap >= MIN_OVERLAP);
    }
}

/// They were published over the environment, so they have no silhouette.
#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn the_spheres_are_as_near_the_path_tracer_as_the_best_published_rasteriser() {
    let case = Case::named("MetalRoughSpheresNoTextures");
    let published = case.json["distance_to_path_tracer"].as_object().unwrap();
    let published = RASTERISERS.iter().map(|name| &published[*name]);
    let best = published.map(|distance| distance["flip"].as_f64().unwrap()).fold(1.0, f64::min);
    let comparison = claykiln_compare::images(&case.path_traced(), &case.draw(1, "--samples 4"));
    let flip = comparison.unwrap().distances.mean_flip;
    println!("mean FLIP {flip:.4}, against {best}");
    assert!(f64::from(flip) <= best);
}
