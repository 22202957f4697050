//! Generated inputs, the same on every run.

use std::sync::Arc;

use claykiln_scene::{
    bounds::Aabb,
    demo::shapes,
    glam::{Affine3A, DVec3, Quat, Vec3, Vec4},
    scene::{
        Channel, Clip, Geometry, Influences, Interpolation::Linear, Material, MeshId, Node,
        Primitive, Property::Rotation, Scene, Skin, Track,
    },
};
use serde_json::json;

/// The joints of each figure in a [`crowd`].
pub const JOINTS: usize = 24;

/// `count` places on a square of ground, with ten square metres for each.
pub fn scattered(count: usize, seed: u64) -> impl Iterator<Item = DVec3> {
    let (mut random, side) = (fastrand::Rng::with_seed(seed), (10.0 * count as f64).sqrt());
    (0..count).map(move |_| DVec3::new(random.f64() - 0.5, 0.0, random.f64() - 0.5) * side)
}

pub fn boxes(count: usize) -> Vec<Aabb> {
    scattered(count, 1).map(|place| Aabb::around(place, DVec3::ONE)).collect()
}

fn add_mesh(scene: &mut Scene, geometry: Geometry) -> MeshId {
    let geometry = scene.add_geometry(geometry).unwrap();
    let material = scene.add_material(Material::plain(Vec3::splat(0.5), 0.0, 0.5)).unwrap();
    scene.add_mesh([Primitive::new(geometry, material)]).unwrap()
}

/// Copies of one still shape.
pub fn field(count: usize, shape: Geometry) -> Scene {
    let mut scene = Scene::new();
    let mesh = add_mesh(&mut scene, shape);
    for place in scattered(count, 1) {
        scene.add_node(Node::at(place).with_mesh(mesh)).unwrap();
    }
    scene
}

/// Skinned figures, each of which plays one clip of 30 keyframes from its own start.
pub fn crowd(count: usize) -> Scene {
    let mut body = shapes::sphere(1.0, 16);
    let bound = |vertex| Influences { joints: [(vertex % JOINTS) as u16; 4], weights: Vec4::X };
    body.influences = vec![(0..body.positions.len()).map(bound).collect()];
    let mut scene = Scene::new();
    let mesh = add_mesh(&mut scene, body);
    let root = scene.add_node(Node::default().with_mesh(mesh)).unwrap();

    let times_s: Arc<[f32]> = (0..30).map(|key| key as f32 / 30.0).collect();
    let turns = times_s.iter().flat_map(|&time_s| Quat::from_rotation_x(time_s).to_array());
    let turns: Arc<[f32]> = turns.collect();
    let sway = |joint| Channel::new(joint, Rotation, Linear, times_s.clone(), turns.clone());
    let (mut joints, mut channels, mut node) = (Vec::new(), Vec::new(), root);
    for _ in 0..JOINTS {
        node = scene.add_node(Node::at(0.1 * DVec3::Y).with_parent(node)).unwrap();
        joints.push((node, Affine3A::IDENTITY));
        channels.push(sway(node));
    }
    let skin = scene.add_skin(Skin::new(joints)).unwrap();
    scene.set_skin(root, skin).unwrap();
    let clip = scene.add_clip(Clip::new(channels)).unwrap();

    for (index, place) in scattered(count, 1).enumerate() {
        let figure = if index == 0 { root } else { scene.duplicate(root, None).unwrap() };
        scene.set_transform(figure, place).unwrap();
        scene.play(figure, Track::looping(clip).timed(place.x as f32, 1.0)).unwrap();
    }
    scene
}

/// A `.gltf` file in which `nodes` nodes draw `shape`, and its buffer.
pub fn gltf(nodes: usize, shape: &Geometry) -> (Vec<u8>, Vec<u8>) {
    const FLOAT: u32 = 5126;
    const UNSIGNED_INT: u32 = 5125;
    let (mut buffer, mut accessors) = (Vec::new(), Vec::new());
    let mut add = |bytes: &[u8], count: usize, kind: &str, component: u32| {
        accessors.push(json!({
            "bufferView": 0, "byteOffset": buffer.len(), "count": count, "type": kind,
            "componentType": component,
        }));
        buffer.extend_from_slice(bytes);
        accessors.len() - 1
    };
    let (vertices, indices) = (shape.positions.len(), shape.indices.len());
    let primitive = json!({
        "indices": add(bytemuck::cast_slice(&shape.indices), indices, "SCALAR", UNSIGNED_INT),
        "attributes": {
            "POSITION": add(bytemuck::cast_slice(&shape.positions), vertices, "VEC3", FLOAT),
            "NORMAL": add(bytemuck::cast_slice(&shape.normals), vertices, "VEC3", FLOAT),
        },
    });
    let node = |place: DVec3| json!({"mesh": 0, "translation": place.to_array()});
    let file = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "shape.bin", "byteLength": buffer.len()}],
        "bufferViews": [{"buffer": 0, "byteLength": buffer.len()}],
        "accessors": accessors,
        "meshes": [{"primitives": [primitive]}],
        "nodes": scattered(nodes, 1).map(node).collect::<Vec<_>>(),
    });
    (file.to_string().into_bytes(), buffer)
}
