//! A small scene in which it is known what is hidden, and by how much.

use std::collections::BTreeMap;

use claykiln_harness::Model;
use claykiln_render::{
    choices::{Choices, DrawPath},
    inspect::{Capture, Origin},
    renderer::Planner,
};
use serde_json::json;

pub const MODEL: &str = "yard.gltf";
/// A space makes the page escape it in a URL.
pub const BUFFER: &str = "the square.bin";
pub const TAG_NAME: &str = "<img src=x onerror=console.error(1)>";

/// PNGs of one texel, each another grey, so that each material needs a descriptor of its own.
const TEXELS: [&str; 3] = [
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==",
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGM4AAAAwgDBUl5XUQAAAABJRU5ErkJggg==",
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==",
];

/// Where the red square shows, as shares of the picture's width and height.
pub const RED_PLACE: [f64; 2] = [0.88, 0.5];

/// A camera 10 m from a wall, with a green square 5 m behind that, a red one beside it, and one far
/// to the left. A clip lifts the red one out of sight over a second. `crowd` more nodes are empty.
pub fn model(crowd: usize) -> Vec<u8> {
    let square = |name: &str, mesh: u32, place: [f32; 3], half_side: f32| json!({"name": name, "mesh": mesh, "translation": place, "scale": ([half_side; 3])});
    let mut nodes = vec![
        json!({"name": "eye", "camera": 0, "translation": [0, 0, 10]}),
        square("wall", 0, [0.0, 0.0, 0.0], 3.0),
        square("behind the wall", 1, [0.0, 0.0, -5.0], 0.6),
        square("far left", 0, [-30.0, 0.0, 0.0], 1.0),
        square(TAG_NAME, 2, [4.0, 0.0, 0.0], 0.8),
    ];
    nodes.extend((0..crowd).map(|index| json!({"name": format!("extra {index}")})));
    let paints = [("grey", [0.3; 3]), ("green", [0.0, 1.0, 0.0]), ("<b>red", [1.0, 0.0, 0.0])];
    let materials = [0, 1, 2].map(|index| {
        let (name, glow) = paints[index];
        json!({
            "name": name, "emissiveFactor": glow, "doubleSided": index > 0,
            "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "baseColorTexture": {"index": index}}
        })
    });
    let meshes = [0, 1, 2].map(|material| {
        json!({"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 3}, "material": material}]})
    });
    let accessor = |offset: u32, count: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind});
    let length = buffer().len();
    // Out of order, so that the red square has another index in the scene than in the file.
    let roots = Vec::from_iter([0, 1, 2, 4, 3].into_iter().chain(5..nodes.len()));
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}}],
        "meshes": meshes,
        "materials": materials,
        "animations": [{
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 4, "path": "translation"}}]
        }],
        "textures": ([0, 1, 2].map(|image| json!({"source": image}))),
        "images": TEXELS.map(|png| json!({"uri": format!("data:image/png;base64,{png}")})),
        "accessors": [
            accessor(0, 6, "VEC3"), accessor(72, 2, "SCALAR"), accessor(80, 2, "VEC3"),
            accessor(0, 6, "VEC2")
        ],
        "bufferViews": [{"buffer": 0, "byteLength": length}],
        "buffers": [{"byteLength": length, "uri": BUFFER.replace(' ', "%20")}]
    });
    file.to_string().into()
}

/// The square's two triangles, then the clip's times and places.
pub fn buffer() -> Vec<u8> {
    let corners = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, -1, 0], [1, 1, 0], [-1, 1, 0]];
    let numbers: [&[i8]; 3] = [corners.as_flattened(), &[0, 1], &[4, 0, 0, 4, 20, 0]];
    numbers.concat().into_iter().flat_map(|number| f32::from(number).to_le_bytes()).collect()
}

pub fn files(crowd: usize) -> Vec<(String, Vec<u8>)> {
    vec![(BUFFER.into(), buffer()), (MODEL.into(), model(crowd))]
}

/// The reference's picture, two stops darker than the page would draw it, with a naive plan.
pub fn capture() -> Capture {
    let others = BTreeMap::from([(BUFFER.into(), buffer())]);
    let (scene, mut view) = Model { bytes: model(0), others }.load().unwrap();
    view.exposure_stops = -2.0;
    let mut planner =
        Planner::new(Choices { path: Some(DrawPath::Naive), ..Choices::default() }).unwrap();
    Capture {
        origin: Origin { scene: MODEL.into(), device: "<i>A GPU".into(), ..Origin::default() },
        view: (&view).into(),
        report: planner.plan(&scene, &view).unwrap(),
        picture: claykiln_reference::render(&scene, &view).unwrap(),
    }
}
