//! `CLAYKILN_materials_graph`.

use claykiln_scene::{
    glam::{Vec2, Vec4},
    graph::Graph,
};
use serde_json::{Value, json};

use crate::document::*;

const EXTENSION: &str = "CLAYKILN_materials_graph";

/// A graph whose normal comes from the texture "bumps", with `node` to say where it is read.
fn bumpy(node: Value) -> Value {
    let nodes = json!({
        "second": {"op": "texcoord", "index": 1},
        "bumps": node,
        "bent": {"op": "normalmap", "in": "bumps"},
    });
    json!({"version": 1, "nodes": nodes, "outputs": {"normal": "bent"}})
}

fn plain() -> Value {
    bumpy(json!({"op": "image", "file": "bumps", "type": "vector3"}))
}

/// A triangle with one texture. Its u runs along +X in the first set, and along +Y in the others.
fn with_graph(graph: Value, textures: Value) -> Document {
    let mut document = Document::triangle();
    document.embedded_texture(&png([128, 128, 255, 255]));
    document.attribute("TEXCOORD_0", "VEC2", F32, &[Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    for set in ["TEXCOORD_1", "TEXCOORD_2"] {
        document.attribute(set, "VEC2", F32, &[Vec2::ZERO, Vec2::Y, Vec2::X]);
    }
    document.material(json!({"extensions": {EXTENSION: {"graph": graph, "textures": textures}}}));
    document.json["extensionsUsed"] = json!([EXTENSION]);
    document.json["extensionsRequired"] = json!([EXTENSION]);
    document
}

#[test]
fn a_graph_is_read_with_its_textures() {
    let moved = json!({"KHR_texture_transform": {"offset": [3, 4]}});
    let textures = json!({"bumps": {"index": 0, "texCoord": 1, "extensions": moved}});
    let imported = with_graph(plain(), textures).import();
    assert_eq!(warnings(&imported), "");
    assert_eq!(material(&imported).graph, Some(Graph::from_json(&plain().to_string()).unwrap()));
    let texture = material(&imported).graph_textures["bumps"];
    assert_eq!((texture.uv_set, texture.transform.translation), (1, Vec2::new(3.0, 4.0)));
    assert_eq!(imported.scene.image(texture.image).unwrap().pixels(), [[128, 128, 255, 255]]);
}

#[test]
fn tangents_are_made_from_the_coordinates_that_a_normalmap_node_reads() {
    let computed = bumpy(json!({"op": "image", "file": "bumps", "texcoord": "second"}));
    for (graph, set, along) in [
        (plain(), 0, Vec4::X),
        (plain(), 1, Vec4::Y),
        (plain(), 2, Vec4::Y),
        (computed, 0, Vec4::Y),
    ] {
        let document = with_graph(graph, json!({"bumps": {"index": 0, "texCoord": set}}));
        assert_eq!(document.geometry().tangents, [along + Vec4::W; 3], "{set}");
    }
}

#[test]
fn an_error_names_the_material_and_the_node_or_texture() {
    let cycle = with_graph(bumpy(json!({"op": "sin", "in": "bent"})), json!({}));
    assert_eq!(
        cycle.refusal(),
        r#"materials[0]: node "bent" of the material graph: it is part of a cycle"#
    );
    let unbound = with_graph(plain(), json!({})).refusal();
    assert!(unbound.starts_with("materials[0]") && unbound.contains(r#""bumps""#), "{unbound}");
    let past_the_end = with_graph(plain(), json!({"bumps": {"index": 7}})).refusal();
    assert_eq!(past_the_end, "materials[0]: it refers to textures[7], but there are 1");
}

#[test]
fn a_bad_graph_is_no_error_on_a_material_that_is_not_drawn() {
    let mut document = with_graph(json!({"version": 99}), json!({}));
    document.material(json!({}));
    assert_eq!(material(&document.import()).graph, None);
}

#[test]
fn a_missing_image_reads_as_white_with_a_warning() {
    let cube = bumpy(json!({"op": "imagecube", "file": "bumps"}));
    let mut document = with_graph(cube, json!({"bumps": {"index": 1}}));
    document.texture(json!({"uri": "lost.png"}));
    let imported = document.import();
    assert!(warnings(&imported).starts_with("images[1]"), "{}", warnings(&imported));
    let image = imported.scene.image(material(&imported).graph_textures["bumps"].image);
    assert_eq!(image.unwrap().pixels(), [[255; 4]; 6]);
}
