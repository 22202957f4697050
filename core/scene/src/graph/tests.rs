use fastrand::Rng;
use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::*;
use crate::{
    cpu_raster::posed_vertices,
    demo::{put, shapes},
    scene::{Image, Material, Scene, Texture},
};

/// Files like this one exist, so it never changes.
const VERSION_1: &str = include_str!("version_1.json");

fn read(nodes: Value, outputs: Value) -> Result<Graph, GraphError> {
    Graph::from_value(&json!({"version": 1, "nodes": nodes, "outputs": outputs}))
}

/// Why `nodes` are refused, though no output needs them.
fn refusal(nodes: Value) -> String {
    read(nodes, json!({})).unwrap_err().to_string()
}

fn wgsl(graph: &Graph) -> String {
    graph.program().wgsl(|_| true).unwrap()
}

/// Every kind of node, from the list that serde gives when it meets an unknown one.
fn every_op() -> Vec<Op> {
    let error = serde_json::from_value::<Op>(json!("?")).unwrap_err().to_string();
    let names = error.split('`').skip(3).step_by(2);
    names.map(|name| serde_json::from_value(name.into()).unwrap()).collect()
}

#[test]
fn a_cycle_names_a_node_that_is_on_it() {
    let nodes = json!({
        "after": {"op": "sin", "in": "hen"},
        "hen": {"op": "add", "in1": 1, "in2": "egg"},
        "egg": {"op": "cos", "in": "hen"},
    });
    assert_eq!(refusal(nodes), r#"node "hen" of the material graph: it is part of a cycle"#);
}

#[test]
fn a_type_error_names_the_node_its_input_and_both_types() {
    let nodes =
        json!({"uv": {"op": "texcoord"}, "sum": {"op": "add", "in1": [1, 2, 3], "in2": "uv"}});
    assert_eq!(
        refusal(nodes),
        r#"node "sum" of the material graph: in2, node "uv", is a vector2, and must be a vector3"#
    );
    assert_eq!(
        read(json!({}), json!({"roughness": [1, 2]})).unwrap_err().to_string(),
        "output roughness of the material graph: its input is a vector2, and must be a float"
    );
}

#[test]
fn every_other_fault_of_a_node_names_it_too() {
    for (node, problem) in [
        (json!({"op": "sin"}), "it needs the input in"),
        (json!({"op": "sin", "in": "nobody"}), r#"there is no node "nobody""#),
        (json!({"op": "sin", "angle": 1}), r#"it has no input "angle"; it has ["in"]"#),
        (json!({"op": "sin", "in": []}), "is not 1 to 4 finite numbers"),
        (json!({"op": "sin", "in": [1, 2, 3, 4, 5]}), "is not 1 to 4 finite numbers"),
        (json!({"op": "sin", "in": 1e39}), "is not 1 to 4 finite numbers"),
        (json!({"op": "sin", "in": true}), "a name, a number or a list of numbers"),
        (json!({"op": "tan", "in": 1}), "unknown variant `tan`"),
        (json!({"op": "image"}), "it needs a file"),
        (json!({"op": "image", "file": "a", "type": "matrix"}), "its type must be one of"),
        (json!({"op": "position", "space": "view"}), "its space must be one of"),
        (json!({"op": "texcoord", "index": 0.5}), "a whole number from 0 to 1"),
        (json!({"op": "extract", "in": [1, 2], "index": 2}), "a whole number from 0 to 1"),
        (json!({"op": "fractal3d", "octaves": 9}), "a whole number from 1 to 8"),
    ] {
        let error = refusal(json!({"culprit": node}));
        assert!(error.contains("culprit") && error.contains(problem), "{error}");
    }
}

#[test]
fn graphs_of_one_shape_give_the_same_wgsl_whatever_their_names_and_constants() {
    let tinted = |name: &str, op, tint: Vec3| {
        let graph = Graph::builder().node(name, Op::Image, [("file", name.into())]).node(
            "middle",
            op,
            [("in1", name.into()), ("in2", tint.into())],
        );
        graph.output(Output::BaseColor, "middle").build().unwrap()
    };
    let (red, blue) = (tinted("ash", Op::Add, Vec3::X), tinted("yew", Op::Add, Vec3::Z));
    assert_eq!(wgsl(&red), wgsl(&blue));
    assert_eq!(red.program().parameters[0].truncate(), Vec3::X);
    assert_eq!(blue.program().parameters[0].truncate(), Vec3::Z);
    assert_ne!(wgsl(&red), wgsl(&tinted("ash", Op::Max, Vec3::X)));
}

#[test]
fn a_pass_gets_only_the_code_of_the_outputs_that_it_wants() {
    let nodes = json!({"cells": {"op": "cellnoise3d"}, "grain": {"op": "noise3d"}});
    let alpha = |outputs| {
        read(nodes.clone(), outputs).unwrap().program().wgsl(|output| output == Output::Alpha)
    };
    let alone = alpha(json!({"alpha": "cells"}));
    assert!(alone.is_some());
    assert_eq!(alpha(json!({"alpha": "cells", "base_color": "grain"})), alone);
    assert_eq!(alpha(json!({"base_color": "grain"})), None);
}

#[test]
fn the_stored_graph_of_version_1_uses_every_node_and_survives_a_round_trip() {
    let graph = Graph::from_json(VERSION_1).unwrap();
    assert_eq!(every_op().len(), 41);
    for op in every_op() {
        assert!(graph.program().uses(op), "{op:?}");
    }
    assert_eq!(graph.program().reach, Vec3::splat(2.0));
    let again = Graph::from_json(&graph.to_json()).unwrap();
    assert_eq!((&again, wgsl(&again)), (&graph, wgsl(&graph)));
    let from_windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    assert_eq!(Graph::from_json(&from_windows).unwrap(), graph);
}

#[test]
fn text_that_is_not_a_graph_of_a_known_version_is_refused() {
    for (text, problem) in [
        (r#"{"version": 2, "layers": []}"#, "it has version 2; this release reads 1"),
        (r#"{"outputs": {}}"#, "it has no version"),
        ("[]", "it has no version"),
        (r#"{"version": 1}"#, "missing field `outputs`"),
        (r#"{"version": 1, "outputs": {"sheen": 1}}"#, "unknown variant `sheen`"),
        (&VERSION_1[..99], "EOF while parsing"),
    ] {
        let error = Graph::from_json(text).unwrap_err().to_string();
        assert!(error.starts_with("invalid material graph") && error.contains(problem), "{error}");
    }
}

#[test]
fn the_longest_chain_is_worked_out_and_a_longer_one_is_refused() {
    let chain = |nodes: usize| {
        let first = Graph::builder().node("1", Op::Constant, [("value", 1.0.into())]);
        let link = |graph: GraphBuilder, at: usize| {
            let inputs = [("in1", Input::Name((at - 1).to_string())), ("in2", 1.0.into())];
            graph.node(&at.to_string(), Op::Add, inputs)
        };
        (2..=nodes).fold(first, link).output(Output::VertexOffset, &*nodes.to_string()).build()
    };
    assert_eq!(offsets(chain(Graph::MAX_NODES).unwrap(), 0.0)[0].round(), Vec3::splat(512.0));
    let error = chain(Graph::MAX_NODES + 1).unwrap_err().to_string();
    assert_eq!(error, "invalid material graph: it has 513 nodes; the limit is 512");
}

#[test]
fn a_material_must_bind_each_texture_to_an_image_of_the_right_shape() {
    let add = |op: &str, name: &str, height| {
        let mut scene = Scene::new();
        let image = scene.add_image(Image::from_fn(UVec2::new(2, height), |_| [0; 4]));
        let graph = read(json!({"a": {"op": op, "file": "fog"}}), json!({"emissive": "a"})).ok();
        let graph_textures = [(name.into(), Texture::new(image))].into();
        let added = scene.add_material(Material { graph, graph_textures, ..Material::default() });
        added.err().map(|error| error.to_string())
    };
    assert_eq!([add("image", "fog", 5), add("image3d", "fog", 8)], [None, None]);
    assert_eq!(add("imagecube", "fog", 12), None);
    for (error, problem) in [
        (add("image", "mist", 2), "the material has none of that name"),
        (add("image3d", "fog", 5), "its image is 2x5, and a 3D texture is a vertical strip"),
        (add("imagecube", "fog", 8), "its image is 2x8, and a cube texture is a vertical strip"),
    ] {
        let expected =
            format!(r#"invalid material: its graph reads the texture "fog", but {problem}"#);
        assert!(error.as_ref().unwrap().starts_with(&expected), "{error:?}");
    }
}

#[test]
fn an_offset_needs_a_bound_which_a_clamp_gives() {
    let nodes = json!({
        "clock": {"op": "time"},
        "held": {"op": "clamp", "in": "clock", "low": [-1, 0, 0], "high": [0, 2, 0]},
    });
    let with = |offset: &str| read(nodes.clone(), json!({"vertex_offset": offset}));
    assert!(with("clock").unwrap_err().to_string().contains("pass it through a clamp"));
    assert_eq!(with("held").unwrap().program().reach, Vec3::new(1.0, 2.0, 0.0));
}

/// How far the reference moves each vertex of a coloured ball.
fn offsets(graph: Graph, time_s: f32) -> Vec<Vec3> {
    let (mut scene, mut texels) = (Scene::new(), Rng::with_seed(1));
    let strip = Image::from_fn(UVec2::new(2, 12), |_| texels.u32(..).to_le_bytes());
    let graph_textures = [("strip".into(), Texture::new(scene.add_image(strip)))].into();
    let mut ball = shapes::sphere(3.0, 6);
    ball.colors = ball.normals.iter().map(|normal| normal.extend(normal.x).abs()).collect();
    let material = Material { graph: Some(graph), graph_textures, ..Material::default() };
    put(&mut scene, ball.clone(), material, DVec3::ZERO);
    let moved = posed_vertices(&scene, time_s).remove(0);
    moved
        .iter()
        .zip(ball.positions)
        .map(|(moved, rest)| (moved - rest.as_dvec3()).as_vec3())
        .collect()
}

/// A node of a random kind, given random constants and nodes among the first `earlier`.
fn random_node(ops: &[Op], earlier: usize, rng: &mut Rng) -> (Op, Vec<(&'static str, Input)>) {
    let op = ops[rng.usize(..ops.len())];
    let signature = signature::of(op);
    let mut inputs = Vec::new();
    for &(port, ..) in signature.ports {
        let numbers = Vec4::from([(); 4].map(|()| rng.i8(-12..=12) as f32 / 4.0));
        let input = match rng.u8(..10) {
            0..6 if earlier > 0 => Input::Name(rng.usize(..earlier).to_string()),
            6 => Vec2::new(numbers.x, numbers.y).into(),
            7 => numbers.truncate().into(),
            8 => numbers.into(),
            _ => numbers.x.into(),
        };
        inputs.push((port, input));
    }
    inputs.extend(signature.settings.iter().map(|&setting| {
        let input = match setting {
            "file" => "strip".into(),
            "space" => "world".into(),
            "type" => ["float", "vector2", "color3", "vector4"][rng.usize(..4)].into(),
            _ => f32::from(rng.u8(..4)).into(),
        };
        (setting, input)
    }));
    (op, inputs)
}

#[test]
fn no_vertex_of_a_random_graph_moves_past_its_reach() {
    let (ops, mut bounded) = (every_op(), Vec::new());
    for seed in 0..400 {
        let (mut rng, mut graph, mut nodes) = (Rng::with_seed(seed), Graph::builder(), 0);
        while nodes < 12 {
            let ((op, inputs), name) = (random_node(&ops, nodes, &mut rng), nodes.to_string());
            let longer = graph.clone().node(&name, op, inputs);
            if longer.clone().build().is_err() {
                continue;
            }
            (graph, nodes) = (longer, nodes + 1);
            let Ok(moving) = graph.clone().output(Output::VertexOffset, &*name).build() else {
                continue;
            };
            let allowed = moving.program().reach * (1.0 + 1e-5) + 1e-5;
            for offset in offsets(moving.clone(), 20.0 * rng.f32() - 10.0) {
                assert!(offset.abs().cmple(allowed).all(), "{offset} of {}", moving.to_json());
            }
            bounded.push(op);
        }
    }
    let untried: Vec<_> = ops.into_iter().filter(|op| !bounded.contains(op)).collect();
    // These have no bound, or the wrong width, so they are met only through other nodes.
    let inner = [Op::Texcoord, Op::Position, Op::GeomColor, Op::Time, Op::Combine2, Op::Combine4];
    assert_eq!(untried, inner);
}
