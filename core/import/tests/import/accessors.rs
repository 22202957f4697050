//! The ways that numbers are stored.

use claykiln_scene::glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};
use serde_json::json;

use crate::document::*;

#[test]
fn interleaved_data_needs_no_padding_after_the_last_element() {
    let mut document = Document::triangle();
    let pad = f32::NAN;
    let view = document.view(&[
        1.0, 2.0, 3.0, 0.1, 0.2, pad, 4.0, 5.0, 6.0, 0.3, 0.4, pad, 7.0, 8.0, 9.0, 0.5, 0.6,
    ]);
    document.json["bufferViews"][view]["byteStride"] = 24.into();
    document.json["accessors"] = json!([
        {"bufferView": view, "type": "VEC3", "componentType": F32, "count": 3},
        {"bufferView": view, "byteOffset": 12, "type": "VEC2", "componentType": F32, "count": 3},
    ]);
    document.primitive()["attributes"]["TEXCOORD_0"] = 1.into();
    let geometry = document.geometry();
    assert_eq!(geometry.positions, [vec3(1., 2., 3.), vec3(4., 5., 6.), vec3(7., 8., 9.)]);
    assert_eq!(geometry.uvs[0], [vec2(0.1, 0.2), vec2(0.3, 0.4), vec2(0.5, 0.6)]);
}

#[test]
fn normalised_integers_span_the_unit_range() {
    let mut document = Document::triangle();
    let signed = [[i16::MIN, -32767, 0], [32767, 0, 0], [0, 32767, 0]];
    document.attribute("POSITION", "VEC3", I16, &signed)["normalized"] = true.into();
    document.attribute("TEXCOORD_0", "VEC2", U16, &[[65535_u16, 13107]; 3])["normalized"] =
        true.into();
    document.attribute("TEXCOORD_1", "VEC2", I8, &[[-128_i8, 127]; 3])["normalized"] = true.into();
    document.attribute("COLOR_0", "VEC4", U8, &[[255_u8, 51, 0, 102]; 3])["normalized"] =
        true.into();
    let geometry = document.geometry();
    assert_eq!(geometry.positions, [vec3(-1.0, -1.0, 0.0), Vec3::X, Vec3::Y]);
    assert_eq!(geometry.uvs, [[vec2(1.0, 0.2); 3], [vec2(-1.0, 1.0); 3]]);
    assert_eq!(geometry.colors, [vec4(1.0, 0.2, 0.0, 0.4); 3]);
}

#[test]
fn quantised_integers_keep_their_values() {
    let mut document = Document::triangle();
    document.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    document.attribute("POSITION", "VEC3", I16, &[[i16::MIN, 7, 300]; 3]);
    document.attribute("TEXCOORD_0", "VEC2", U8, &[[200_u8; 2]; 3]);
    let geometry = document.geometry();
    assert_eq!(geometry.positions, [vec3(-32768.0, 7.0, 300.0); 3]);
    assert_eq!(geometry.uvs[0], [Vec2::splat(200.0); 3]);
}

#[test]
fn a_colour_of_three_components_is_opaque() {
    let mut document = Document::triangle();
    document.attribute("COLOR_0", "VEC3", F32, &[Vec3::Y; 3]);
    assert_eq!(document.geometry().colors, [Vec4::Y + Vec4::W; 3]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut document = Document::triangle();
    let (indices, values) = (document.view(&[2_u16]), document.view(&[Vec3::splat(9.0)]));
    document.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": indices, "componentType": U16},
        "values": {"bufferView": values},
    });
    assert_eq!(document.geometry().positions, [Vec3::ZERO, Vec3::X, Vec3::splat(9.0)]);

    document.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(document.geometry().positions, [Vec3::ZERO, Vec3::ZERO, Vec3::splat(9.0)]);

    document.json["accessors"][0]["count"] = 10.into();
    document.indices(U8, &[8_u8, 2, 9]);
    let geometry = document.geometry();
    assert_eq!(geometry.positions[geometry.indices[1] as usize], Vec3::splat(9.0));
}

#[test]
fn indices_have_any_width_or_are_absent() {
    let mut document = Document::triangle();
    assert_eq!(document.geometry().indices, [0, 1, 2]);
    document.indices(U8, &[1_u8, 2, 0]);
    assert_eq!(document.geometry().indices, [1, 2, 0]);
    document.indices(U16, &[2_u16, 0, 1]);
    assert_eq!(document.geometry().indices, [2, 0, 1]);
    document.indices(U32, &[2_u32, 1, 0]);
    assert_eq!(document.geometry().indices, [2, 1, 0]);
}

#[test]
fn wrong_bounds_are_a_warning() {
    let mut document = Document::triangle();
    document.json["accessors"][0]["min"] = json!([0, 0, 0]);
    document.json["accessors"][0]["max"] = json!([1, 0.9999, 0]);
    assert_eq!(warnings(&document.import()), "");

    document.json["accessors"][0]["max"] = json!([0.5, 0.5, 0]);
    let imported = document.import();
    assert_eq!(warnings(&imported), "accessors[0]: its min and max are wrong, and are ignored");
    assert_eq!(geometry(&imported).bounds().max.to_array(), [1.0, 1.0, 0.0]);
}
