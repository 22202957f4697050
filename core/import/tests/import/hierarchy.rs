//! Scenes, nodes, cameras and lights.

use std::f32::consts::FRAC_PI_4;

use claykiln_import::{ImportOptions, Imported};
use claykiln_scene::{
    glam::{DVec3, Vec3, dvec3},
    scene::{Light, LightKind},
    view::Projection,
};
use serde_json::json;

use crate::document::*;

fn labels(imported: &Imported) -> Vec<u32> {
    imported.scene.nodes().map(|(_, node)| node.label).collect()
}

#[test]
fn the_scene_is_the_chosen_one_the_default_the_first_or_every_node() {
    let mut document = Document::triangle();
    document.json["nodes"] = json!([{}, {}, {"children": [0]}]);
    document.json["scenes"] = json!([{"nodes": [2]}, {"nodes": [1]}, {}]);
    document.json["scene"] = 1.into();
    assert_eq!(labels(&document.import()), [2]);

    let mut options = ImportOptions::default();
    options.scene = Some(2.into());
    let without_nodes =
        claykiln_import::from_bytes(&document.glb(), |_| unreachable!(), &options).unwrap();
    assert_eq!(without_nodes.scene.nodes().len(), 0);

    document.json.as_object_mut().unwrap().remove("scene");
    assert_eq!(labels(&document.import()), [3, 1]);
    document.json.as_object_mut().unwrap().remove("scenes");
    assert_eq!(labels(&document.import()), [2, 3, 1]);
}

#[test]
fn a_hierarchy_may_be_very_deep() {
    const DEPTH: usize = 50_000;
    let mut document = Document::triangle();
    for child in 0..DEPTH {
        document.push("nodes", json!({"children": [child], "translation": [1, 0, 0]}));
    }
    document.json["scenes"][0]["nodes"] = json!([DEPTH]);
    let imported = document.import();
    let world_from_leaf = imported.scene.world_from_node(node(&imported, 0).0, 0.0).unwrap();
    assert_eq!(world_from_leaf.translation, DEPTH as f64 * DVec3::X);
}

#[test]
fn shear_and_mirroring_are_inherited() {
    let mut document = Document::triangle();
    let eighth_turn = [0.0, 0.0, (FRAC_PI_4 / 2.0).sin(), (FRAC_PI_4 / 2.0).cos()];
    document.json["nodes"] = json!([
        {"mesh": 0, "rotation": eighth_turn},
        {"mesh": 0, "scale": [-2, 1, 1], "children": [0]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]},
    ]);
    document.json["scenes"][0]["nodes"] = json!([1, 2]);
    let imported = document.import();
    let moved = |index, point| {
        imported
            .scene
            .world_from_node(node(&imported, index).0, 0.0)
            .unwrap()
            .transform_point3(point)
    };
    assert!(moved(0, DVec3::X).abs_diff_eq(dvec3(-2.0, 1.0, 0.0) * 0.5_f64.sqrt(), 1e-6));
    assert!(moved(0, DVec3::Y).abs_diff_eq(dvec3(2.0, 1.0, 0.0) * 0.5_f64.sqrt(), 1e-6));
    assert_eq!(moved(2, DVec3::Y), dvec3(3.0, 1.0, 5.0));
    assert_eq!(node(&imported, 1).1.mesh, node(&imported, 2).1.mesh);
}

#[test]
fn a_far_node_keeps_its_millimetres_and_zeros_give_no_nan() {
    let mut document = Document::triangle();
    document.json["nodes"][0] = json!({"translation": [10_000_000.001, 0, 0], "rotation": [0, 0, 0, 0], "scale": [0, 0, 0]});
    let matrix = node(&document.import(), 0).1.transform.matrix();
    assert!((matrix.transform_point3(DVec3::ONE).x - 10_000_000.001).abs() < 1e-6);
}

#[test]
fn cameras_keep_the_files_indices_and_names() {
    let mut document = Document::triangle();
    document.json["cameras"] = json!([
        {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}},
        {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0}},
        {"name": "top", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}},
    ]);
    document.json["nodes"] = json!([{"camera": 2}, {"camera": 1}, {"camera": 0}]);
    document.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let imported = document.import();
    let describe = |camera: &claykiln_import::ImportedCamera| {
        let lens = imported.scene.node(camera.node).unwrap().camera.as_deref().copied();
        (camera.index, camera.name.clone(), lens.unwrap())
    };
    let top = Projection::orthographic(2.0, 0.0, 9.0).with_min_aspect(Some(0.5));
    assert_eq!(
        imported.cameras.iter().map(describe).collect::<Vec<_>>(),
        [(0, None, Projection::perspective(0.5, 0.1)), (2, Some("top".into()), top)]
    );
    assert!(warnings(&imported).starts_with("cameras[1]: invalid camera: the near plane"));
}

#[test]
fn lights_have_the_extensions_defaults() {
    let mut document = Document::triangle();
    document.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [
        {"type": "spot", "spot": {}},
        {"type": "point", "color": [1, 0, 0], "intensity": 5, "range": 2},
        {"type": "directional"},
    ]}});
    let carrying = |light| json!({"extensions": {"KHR_lights_punctual": {"light": light}}});
    document.json["nodes"] = json!([carrying(0), carrying(1), carrying(2)]);
    document.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let imported = document.import();
    let light = |index| *node(&imported, index).1.light.as_deref().unwrap();
    let spot = LightKind::spot(0.0, FRAC_PI_4);
    assert_eq!(light(0), Light::new(spot, Vec3::ONE, 1.0));
    assert_eq!(light(1), Light::new(LightKind::Point, Vec3::X, 5.0).with_range(2.0));
    assert_eq!(light(2).kind, LightKind::Directional);
}
