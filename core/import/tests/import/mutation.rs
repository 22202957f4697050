//! A mutation fuzzer for what reads files: whatever is done to a good one, the result is a value or
//! an error, within a cap on memory.
//!
//! Each round has its own seed, so a failure names the round that repeats it.
//! `CLAYKILN_MUTATIONS=FIRST..END` runs other rounds than the usual few.

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
};

use claykiln_import::{ImportOptions, listing};
use claykiln_render::inspect::Capture;
use claykiln_scene::{
    environment::Environment,
    glam::Vec3,
    graph::Graph,
    scene::Track,
    view::{Camera, View},
};
use fastrand::Rng;
use image::ImageFormat;
use serde_json::{Value, json};

use crate::{
    basis, capped::within_two_gibibytes, choices, document::*, draco, instancing,
    ktx2_file::Ktx2File, layers, meshopt, specular_glossiness,
};

const USUAL_ROUNDS: Range<u64> = 0..3000;

const GRAPH: &str = include_str!("../../../scene/src/graph/version_1.json");
const CAPTURE: &str = include_str!("../../../render/src/inspect/capture-1.json");

/// `round` says whether its input was accepted. A fuzzer that sees only one answer tests little.
fn fuzz(round: impl Fn(&mut Rng) -> bool) {
    let rounds = std::env::var("CLAYKILN_MUTATIONS").map_or(USUAL_ROUNDS, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    });
    within_two_gibibytes(|| {
        let (mut accepted, mut refused, mut panicked) = (0, 0, Vec::new());
        for seed in rounds {
            match catch_unwind(AssertUnwindSafe(|| round(&mut Rng::with_seed(seed)))) {
                Ok(true) => accepted += 1,
                Ok(false) => refused += 1,
                Err(_) => panicked.push(seed),
            }
        }
        println!("{accepted} accepted and {refused} refused");
        assert_eq!(panicked, [0; 0], "these rounds panicked");
        assert!(accepted > 0 && refused > 0);
    });
}

fn mutate_bytes(bytes: &mut Vec<u8>, random: &mut Rng) {
    const WORDS: [u32; 8] = [0, 1, 0x7f, 0xff, 0xffff, 0x7fc0_0000, 0x7fff_ffff, u32::MAX];
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let end = bytes.len().min(at + 4);
        match random.u8(..8) {
            0..3 => bytes[at] ^= 1 << random.u8(..8),
            3..5 => bytes[at] = random.u8(..),
            5 => bytes[at..end].copy_from_slice(&pick(&WORDS, random).to_le_bytes()[..end - at]),
            6 => bytes[at..].rotate_left(1),
            _ => bytes.insert(at, random.u8(..)),
        }
    }
}

fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> &'a T {
    &items[random.usize(..items.len())]
}

/// The pointer to every value below the root.
fn pointers(value: &Value, here: &str, found: &mut Vec<String>) {
    let children: Vec<_> = match value {
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), field)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        let pointer = format!("{here}/{key}");
        pointers(child, &pointer, found);
        found.push(pointer);
    }
}

fn mutate_json(json: &mut Value, random: &mut Rng) {
    const NUMBERS: [f64; 10] =
        [-1.0, 0.5, 1e-40, 255.0, 65536.0, 268_435_456.0, 4_294_967_295.0, 9e15, 3e38, 1e300];
    const TEXTS: [&str; 10] = [
        "",
        "SCALAR",
        "VEC4",
        "MAT4",
        "weights",
        "CUBICSPLINE",
        "data:;base64,%",
        "data:é",
        "%ff%",
        "file://",
    ];
    for _ in 0..random.usize(1..4) {
        let mut places = Vec::new();
        pointers(json, "", &mut places);
        let elsewhere = json.pointer(pick(&places, random).as_str()).unwrap().clone();
        let value = json.pointer_mut(pick(&places, random).as_str()).unwrap();
        match (&mut *value, random.u8(..8)) {
            (Value::Number(_), 0..3) => *value = random.u8(..8).into(),
            (Value::Number(_), 3) => *value = random.u32(5120..5127).into(),
            (Value::Number(_), 4..7) => *value = json!(pick(&NUMBERS, random)),
            (Value::String(_), 0..4) => *value = json!(pick(&TEXTS, random)),
            (Value::Array(items), 0..3) => drop(items.pop()),
            (Value::Array(items), 3..7) => items.extend(items.last().cloned()),
            (Value::Object(fields), 0..7) => fields.retain(|_, _| random.u8(..4) > 0),
            _ => *value = elsewhere,
        }
    }
}

/// Half of the time the JSON stays well formed.
fn mutated_text(text: &str, random: &mut Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    if random.bool() {
        mutate_bytes(&mut bytes, random);
        return bytes;
    }
    let mut json = serde_json::from_str(text).unwrap();
    mutate_json(&mut json, random);
    json.to_string().into()
}

/// A file that uses every kind of reference.
fn busy_document() -> Document {
    let mut document = Document::triangle();
    document.indices(U8, &[0_u8, 1, 2]);
    document.attribute("TEXCOORD_0", "VEC2", F32, &[[0.0_f32, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    document.attribute("JOINTS_0", "VEC4", U8, &[[0_u8; 4]; 3]);
    document.attribute("WEIGHTS_0", "VEC4", F32, &[[0.25_f32; 4]; 3]);
    document.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": 1, "componentType": U8}, "values": {"bufferView": 0},
    });
    document.json["bufferViews"][0]["byteStride"] = 12.into();
    document.embedded_texture(&png([0; 4]));
    document.push("samplers", json!({}));
    document.json["textures"][0]["sampler"] = 0.into();
    document.material(json!({"normalTexture": {"index": 0, "texCoord": 0}}));
    document.primitive()["mode"] = 4.into();
    document.primitive()["targets"] = json!([{"POSITION": 0}]);
    document.json["nodes"] = json!([{"mesh": 0, "skin": 0, "children": [1]}, {"camera": 0}]);
    document.push("cameras", json!({"perspective": {"yfov": 1, "znear": 1}}));
    let matrices = document.accessor("MAT4", F32, &[[0.0_f32; 16]]);
    document.push("skins", json!({"joints": [1], "inverseBindMatrices": matrices}));
    let times = document.accessor("SCALAR", F32, &[0.0_f32, 1.0, 2.0]);
    let channel = json!({"sampler": 0, "target": {"node": 1, "path": "scale"}});
    let sampler = json!({"input": times, "output": 0});
    document.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
    document
}

fn with_graph() -> Document {
    let mut document = Document::triangle();
    let nodes = json!({"photo": {"op": "image", "file": "photo", "type": "color3"}});
    let graph = json!({"version": 1, "nodes": nodes, "outputs": {"base_color": "photo"}});
    let photo = json!({"index": document.texture(json!({"uri": "a%20b.png"}))});
    let extension = json!({"graph": graph, "textures": {"photo": photo}});
    document.material(json!({"extensions": {"CLAYKILN_materials_graph": extension}}));
    document
}

fn geometry_files() -> [Document; 7] {
    [
        draco::ball(2),
        draco::ball(7),
        draco::ball(10),
        draco::compressed(draco::SEQUENTIAL),
        draco::compressed(draco::EDGEBREAKER),
        meshopt::compressed(meshopt::EXT, "TRIANGLES"),
        meshopt::compressed(meshopt::KHR, "INDICES"),
    ]
}

fn image_files() -> [Vec<u8>; 6] {
    let uastc = || Ktx2File::uastc([8, 4], &[&[[1, 2, 3, 4], [5; 4]], &[[6; 4]]]);
    let etc1s = Ktx2File::etc1s(&[[1, 2, 3], [9; 3], [30, 0, 7]], &[0, 2, 1], &[1, 1, 0]);
    let ramp = image::RgbImage::from_fn(9, 5, |x, y| [28 * x as u8, 60 * y as u8, 0].into());
    let [png, jpeg, webp] =
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP].map(|it| encode(ramp.clone(), it));
    [uastc().bytes(), uastc().with_zstd().bytes(), etc1s.bytes(), png, jpeg, webp]
}

/// Whether it loads with no warning. What loads at all must also draw.
fn opens(file: &[u8]) -> bool {
    let mut options = ImportOptions::default();
    options.max_decoded_bytes = 1 << 22;
    listing::named_in(file);
    let Ok(mut imported) = claykiln_import::from_bytes(file, |_| Ok(png([9; 4])), &options) else {
        return false;
    };
    let scene = &mut imported.scene;
    if let Some(clip) = scene.clips().last().map(|(clip, _)| clip) {
        scene.play_all(Track::looping(clip)).unwrap();
    }
    let camera = Camera::framing(scene.bounds(0.5), 1.0);
    let mut view = View::lit_by(Environment::uniform(Vec3::ONE), camera, [4, 4]).plain();
    view.time_s = 0.5;
    // A scene may be too vast for any camera to frame.
    claykiln_reference::render(scene, &view).is_ok() && imported.warnings.is_empty()
}

#[test]
fn json_and_containers() {
    let maps = json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}});
    let mut documents = vec![
        busy_document(),
        busy_document(),
        with_graph(),
        instancing::instanced(),
        choices::with_variants(),
        specular_glossiness::glossy(maps),
        layers::with_every_layer(),
    ];
    documents.extend(geometry_files());
    assert!(documents.iter().all(|document| opens(&document.glb())));
    fuzz(|random| {
        let mut document = pick(&documents, random).clone();
        if random.u8(..4) > 0 {
            mutate_json(&mut document.json, random);
            return opens(&document.glb());
        }
        let mut file = document.glb();
        mutate_bytes(&mut file, random);
        opens(&file)
    });
}

#[test]
fn accessors_and_compressed_geometry() {
    let documents = [&geometry_files()[..], &[busy_document(), instancing::instanced()]].concat();
    fuzz(|random| {
        let mut document = pick(&documents, random).clone();
        mutate_bytes(&mut document.buffer, random);
        opens(&document.glb())
    });
}

#[test]
fn images() {
    let files = image_files();
    fuzz(|random| {
        let mut image = pick(&files, random).clone();
        mutate_bytes(&mut image, random);
        opens(&basis::textured(&image).glb())
    });
}

/// Random bits reach every mode of a block, which changes to a plain colour would not.
#[test]
fn uastc_blocks() {
    fuzz(|random| {
        let levels = vec![random.u128(..).to_le_bytes().into()];
        let file = Ktx2File { levels, ..Ktx2File::uastc([4, 4], &[]) };
        opens(&basis::textured(&file.bytes()).glb())
    });
}

#[test]
fn material_graphs() {
    fuzz(|random| {
        let graph = Graph::from_json(&String::from_utf8_lossy(&mutated_text(GRAPH, random)));
        graph
            .inspect(|graph| assert_eq!(&Graph::from_json(&graph.to_json()).unwrap(), graph))
            .is_ok()
    });
}

#[test]
fn captures() {
    fuzz(|random| Capture::from_json(&mutated_text(CAPTURE, random)).is_ok());
}
