//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, on data from the library's encoder.

use claykiln_import::listing;
use claykiln_scene::glam::{Vec3, vec4};
use meshoptimizer_rs::{
    Workspace,
    codec::{self, ExpMode, IndexEncoding, VertexEncoding},
};
use serde_json::json;

use crate::document::*;

pub const EXT: &str = "EXT_meshopt_compression";
pub const KHR: &str = "KHR_meshopt_compression";

const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// [`SQUARE`] with every kind of filter that a mesh uses. Its views, from 1 on, lie in a fallback
/// buffer that does not exist.
pub fn compressed(extension: &str, index_mode: &str) -> Document {
    let (mut document, space) = (Document::triangle(), &mut Workspace::default());
    let positions = bytemuck::cast_slice(&SQUARE);
    let positions = codec::encode_filter_exp(4, 12, 16, positions, ExpMode::Separate, space);
    let normals = codec::encode_filter_oct(4, 4, 8, &[0.0, 1.0, 0.0, 0.0].repeat(4), space);
    let colors = codec::encode_filter_color(4, 4, 8, &[1.0, 0.2, 0.6, 1.0].repeat(4), space);
    let version = VertexEncoding::new((extension == KHR).into(), 2).unwrap();
    let mut add = |encoded: &[u8], mut how: serde_json::Value, mut accessor: serde_json::Value| {
        let index = document.view(encoded);
        let view = &mut document.json["bufferViews"][index];
        for key in ["buffer", "byteOffset", "byteLength"] {
            how[key] = view[key].clone();
        }
        how["count"] = accessor["count"].clone();
        let (count, stride) = (how["count"].as_u64().unwrap(), how["byteStride"].as_u64().unwrap());
        *view = json!({
            "buffer": 1, "byteLength": count * stride, "byteStride": stride,
            "extensions": {extension: how},
        });
        accessor["bufferView"] = index.into();
        document.push("accessors", accessor);
    };
    for (values, filter, shape, component) in [
        (positions.unwrap(), "EXPONENTIAL", "VEC3", F32),
        (normals.unwrap(), "OCTAHEDRAL", "VEC3", I8),
        (colors.unwrap(), "COLOR", "VEC4", U8),
    ] {
        let stride = values.len() / 4;
        add(
            &codec::encode_vertex_buffer(&values, 4, stride, version, space).unwrap(),
            json!({"mode": "ATTRIBUTES", "filter": filter, "byteStride": stride}),
            json!({"type": shape, "componentType": component, "count": 4, "normalized": true}),
        );
    }
    let encode = match index_mode {
        "TRIANGLES" => codec::encode_index_buffer,
        _ => codec::encode_index_sequence,
    };
    add(
        &encode(&INDICES, IndexEncoding::DEFAULT, space).unwrap(),
        json!({"mode": index_mode, "byteStride": 2}),
        json!({"type": "SCALAR", "componentType": U16, "count": 6}),
    );
    *document.primitive() =
        json!({"attributes": {"POSITION": 1, "NORMAL": 2, "COLOR_0": 3}, "indices": 4});
    document
        .push("buffers", json!({"byteLength": 48, "extensions": {extension: {"fallback": true}}}));
    document.json["extensionsRequired"] = json!([extension]);
    document
}

#[test]
fn every_mode_and_filter_gives_back_what_went_in() {
    for (extension, index_mode) in [(EXT, "TRIANGLES"), (KHR, "INDICES")] {
        let geometry = compressed(extension, index_mode).geometry();
        assert_eq!((&*geometry.positions, &*geometry.indices), (&SQUARE[..], &INDICES[..]));
        assert_eq!(geometry.normals, [Vec3::Y; 4]);
        let color = geometry.colors[3];
        assert!(color.abs_diff_eq(vec4(1.0, 0.2, 0.6, 1.0), 1.5 / 255.0), "{color}");
    }
}

#[test]
fn a_fallback_buffer_is_neither_read_nor_listed() {
    let mut document = compressed(EXT, "TRIANGLES");
    document.json["buffers"][1]["uri"] = "fallback.bin".into();
    let imported =
        claykiln_import::from_bytes(&document.glb(), |_| unreachable!(), &Default::default());
    assert_eq!(geometry(&imported.unwrap()).positions, SQUARE);
    assert_eq!(listing::named_in(document.gltf("a.bin").as_bytes()), ["a.bin"]);
}

#[test]
fn a_damaged_view_is_refused_with_its_place() {
    for (key, value, expected) in [
        ("byteLength", json!(10), "bufferViews[1]: its meshopt data is damaged"),
        ("byteStride", json!(5), "bufferViews[1]: its meshopt data is damaged"),
        ("filter", json!("QUATERNION"), "bufferViews[1]: its meshopt data is damaged"),
        ("byteOffset", json!(9000), "bufferViews[1]: it ends at byte"),
        ("buffer", json!(9), "bufferViews[1]: it refers to buffers[9]"),
        ("mode", json!("QUADS"), "bufferViews[1].extensions.EXT_meshopt_compression.mode"),
    ] {
        let mut document = compressed(EXT, "TRIANGLES");
        document.json["bufferViews"][1]["extensions"][EXT][key] = value;
        assert!(document.refusal().starts_with(expected), "{}", document.refusal());
    }
}
