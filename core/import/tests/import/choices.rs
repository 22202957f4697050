//! Which scene, which variant of the materials, and which nodes are shown.

use claykiln_import::{Choice, Imported};
use serde_json::json;

use crate::document::*;

/// Its triangle is "plain", or else "red" in variants 0 and 2 and "blue" in variant 1.
pub fn with_variants() -> Document {
    let mut document = Document::triangle();
    document.json["materials"] = json!([{"name": "plain"}, {"name": "red"}, {"name": "blue"}]);
    let variants = ["warm", "cold", "2024", "bare"].map(|name| json!({"name": name}));
    document.json["extensions"] = json!({"KHR_materials_variants": {"variants": variants}});
    let mappings = json!([{"material": 1, "variants": [0, 2]}, {"material": 2, "variants": [1]}]);
    document.primitive()["material"] = 0.into();
    document.primitive()["extensions"] = json!({"KHR_materials_variants": {"mappings": mappings}});
    document
}

fn typed(text: &str) -> Option<Choice> {
    text.parse().ok()
}

#[test]
fn a_variant_is_chosen_by_index_or_name() {
    let document = with_variants();
    let name = |imported: Imported| material(&imported).name.clone().unwrap();
    assert_eq!(name(document.import()), "plain");
    for (text, expected) in [("0", "red"), ("cold", "blue"), ("2024", "red"), ("bare", "plain")] {
        assert_eq!(name(document.import_with(|it| it.variant = typed(text)).unwrap()), expected);
    }
    let names = ["warm", "cold", "2024", "bare"].map(|name| Some(name.to_owned()));
    assert_eq!(document.import().variant_names, names);
}

#[test]
fn an_unknown_variant_is_refused_with_those_that_there_are() {
    let refusal = with_variants().import_with(|it| it.variant = typed("hot")).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        r#"the file has no variant "hot"; choose index 0 ("warm"), 1 ("cold"), 2 ("2024") or 3 ("bare")"#
    );
}

#[test]
fn a_scene_is_chosen_by_name() {
    let mut document = Document::triangle();
    let other = document.push("nodes", json!({}));
    document.push("scenes", json!({"name": "night", "nodes": [other]}));
    let imported = document.import_with(|it| it.scene = typed("night")).unwrap();
    assert_eq!(imported.scene.nodes().map(|(_, node)| node.label).collect::<Vec<_>>(), [2]);
    assert_eq!(imported.scene_names, [None, Some("night".into())]);
    let refusal = document.import_with(|it| it.scene = typed("2")).unwrap_err();
    assert_eq!(refusal.to_string(), r#"the file has no scene 2; choose index 0 or 1 ("night")"#);
}

#[test]
fn an_invisible_node_hides_the_meshes_and_lights_below_it_but_no_camera() {
    let mut document = Document::triangle();
    document.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
    document.push("cameras", json!({"perspective": {"yfov": 1, "znear": 1}}));
    let everything = |visible, children| {
        let extensions = json!({
            "KHR_node_visibility": {"visible": visible}, "KHR_lights_punctual": {"light": 0},
        });
        json!({"mesh": 0, "camera": 0, "children": children, "extensions": extensions})
    };
    document.json["nodes"] =
        json!([everything(true, vec![1]), everything(false, vec![2]), everything(true, vec![])]);
    let imported = document.import();
    let has = |index| {
        let node = node(&imported, index).1;
        [node.mesh.is_some(), node.light.is_some(), node.camera.is_some()]
    };
    assert_eq!([0, 1, 2].map(has), [[true; 3], [false, false, true], [false, false, true]]);
}
