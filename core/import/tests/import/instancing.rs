//! `EXT_mesh_gpu_instancing`.

use claykiln_import::Imported;
use claykiln_scene::{
    glam::{DVec3, Vec3, dvec3},
    scene::{NodeId, Property},
};
use serde_json::json;

use crate::document::*;

/// Two instances of node 0: one moved, and one doubled and turned a quarter about Z.
pub fn instanced() -> Document {
    let mut document = Document::triangle();
    let moves = document.accessor("VEC3", F32, &[Vec3::X, Vec3::ZERO]);
    let turns = document.accessor("VEC4", I8, &[[0_i8, 0, 0, 127], [0, 0, 90, 90]]);
    document.json["accessors"][turns]["normalized"] = true.into();
    let sizes = document.accessor("VEC3", F32, &[Vec3::ONE, Vec3::splat(2.0)]);
    let attributes = json!({"TRANSLATION": moves, "ROTATION": turns, "SCALE": sizes});
    document.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    document
}

fn drawn(imported: &Imported) -> Vec<NodeId> {
    imported.scene.nodes().filter(|(_, node)| node.mesh.is_some()).map(|(id, _)| id).collect()
}

#[test]
fn an_instance_is_placed_within_its_node_and_keeps_its_label_and_name() {
    let mut document = instanced();
    let child = document.push("nodes", json!({"mesh": 0}));
    let json = &mut document.json["nodes"][0];
    (json["name"], json["scale"], json["children"]) =
        (json!("tree"), json!([3, 1, 1]), json!([child]));
    let imported = document.import();
    let (scene, drawn) = (&imported.scene, drawn(&imported));

    let identity = |&id| scene.node(id).map(|node| (node.label, node.name.as_deref())).unwrap();
    let identities: Vec<_> = drawn.iter().map(identity).collect();
    assert_eq!(identities, [(1, Some("tree")), (1, Some("tree")), (2, None)]);
    // The node's child is not instanced.
    let places = [dvec3(6.0, 0.0, 0.0), dvec3(0.0, 2.0, 0.0), dvec3(3.0, 0.0, 0.0)];
    for (&id, expected) in drawn.iter().zip(places) {
        let found = scene.world_from_node(id, 0.0).unwrap().transform_point3(DVec3::X);
        assert!(found.abs_diff_eq(expected, 1e-6), "{found}");
    }
}

#[test]
fn animated_weights_reach_every_instance() {
    let mut document = instanced();
    document.primitive()["targets"] = json!([{"POSITION": 0}]);
    let keys = document.accessor("SCALAR", F32, &[0.0_f32, 1.0]);
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "weights"}});
    let sampler = json!({"input": keys, "output": keys});
    document.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
    let imported = document.import();
    let channels = &imported.scene.clips().next().unwrap().1.channels;
    assert!(channels.iter().all(|channel| channel.property == Property::MorphWeights));
    assert_eq!(channels.iter().map(|channel| channel.node).collect::<Vec<_>>(), drawn(&imported));
}

#[test]
fn a_million_instances_share_one_mesh() {
    let mut document = Document::triangle();
    let moves: Vec<_> = (0..1_000_000).map(|x| x as f32 * Vec3::X).collect();
    let attributes = json!({"TRANSLATION": document.accessor("VEC3", F32, &moves)});
    document.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let imported = document.import();
    let (scene, drawn) = (&imported.scene, drawn(&imported));
    assert_eq!(drawn.len(), 1_000_000);
    assert_eq!(scene.node(drawn[0]).unwrap().mesh, scene.node(drawn[999_999]).unwrap().mesh);
    assert_eq!(scene.world_from_node(drawn[999_999], 0.0).unwrap().translation.x, 999_999.0);
}

#[test]
fn attributes_of_unequal_lengths_are_refused() {
    let mut document = instanced();
    document.json["accessors"][1]["count"] = 1.into();
    assert_eq!(document.refusal(), "nodes[0]: its instances' attributes have 2 and 1 elements");
}
