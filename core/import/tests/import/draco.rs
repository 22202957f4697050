//! `KHR_draco_mesh_compression`, on data from the library's encoder.

use bytemuck::Pod;
use claykiln_scene::{
    demo::shapes,
    glam::{Vec3, Vec4, vec4},
    scene::Geometry,
};
use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder,
    PointAttribute, PointIndex,
};
use serde_json::{Value, json};

use crate::document::*;

pub const SEQUENTIAL: i32 = 0;
pub const EDGEBREAKER: i32 = 1;

const CORNERS: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// Red on the right and green at the top.
fn color_at(position: Vec3) -> Vec4 {
    vec4(f32::from(position.x > 0.0), f32::from(position.y > 0.0), 0.2, 1.0)
}

fn attribute<T: Pod>(kind: GeometryAttributeType, of: DataType, values: &[T]) -> PointAttribute {
    let mut attribute = PointAttribute::new();
    attribute.init(kind, (size_of::<T>() / of.byte_length()) as u8, of, false, values.len());
    attribute.buffer_mut().write(0, bytemuck::cast_slice(values));
    attribute
}

/// Each of the mesh's attributes has a name and an accessor, which is given its count. They are
/// accessors 1 and on, and the indices follow them.
fn document_of(
    mut mesh: Mesh,
    indices: &[u32],
    options: &EncoderOptions,
    attributes: &[(&str, Value)],
) -> Document {
    indices.as_chunks().0.iter().for_each(|face| mesh.add_face(face.map(PointIndex)));
    let (count, mut encoder, mut encoded) =
        (mesh.num_points(), MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(options, &mut encoded).unwrap();

    let mut document = Document::triangle();
    let mut extension = json!({"bufferView": document.view(encoded.data())});
    for (id, (name, mut accessor)) in attributes.iter().cloned().enumerate() {
        accessor["count"] = count.into();
        document.primitive()["attributes"][name] = document.push("accessors", accessor).into();
        extension["attributes"][name] = id.into();
    }
    let indices = json!({"type": "SCALAR", "componentType": U16, "count": indices.len()});
    document.primitive()["indices"] = document.push("accessors", indices).into();
    document.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": extension});
    document.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    document
}

fn floats(shape: &str) -> Value {
    json!({"type": shape, "componentType": F32})
}

/// [`SQUARE`] with colours.
pub fn compressed(method: i32) -> Document {
    let (mut mesh, mut options) = (Mesh::new(), EncoderOptions::new());
    mesh.set_num_points(SQUARE.len());
    let colors = SQUARE.map(|at| (255.0 * color_at(at)).round().as_u8vec4());
    mesh.add_attribute(attribute(GeometryAttributeType::Position, DataType::Float32, &SQUARE));
    mesh.add_attribute(attribute(GeometryAttributeType::Color, DataType::Uint8, &colors));
    options.set_encoding_method(method);
    options.set_attribute_quantization(0, 12);
    let color = json!({"type": "VEC4", "componentType": U8, "normalized": true});
    let attributes = [("POSITION", floats("VEC3")), ("COLOR_0", color)];
    document_of(mesh, CORNERS.as_flattened(), &options, &attributes)
}

/// Of radius 1. Each level from 0 to 10 predicts its attributes in other ways.
pub fn ball(level: i32) -> Document {
    let (mut mesh, mut options, ball) =
        (Mesh::new(), EncoderOptions::new(), shapes::sphere(1.0, 8));
    mesh.set_num_points(ball.positions.len());
    mesh.add_attribute(attribute(
        GeometryAttributeType::Position,
        DataType::Float32,
        &ball.positions,
    ));
    mesh.add_attribute(attribute(GeometryAttributeType::Normal, DataType::Float32, &ball.normals));
    mesh.add_attribute(attribute(GeometryAttributeType::TexCoord, DataType::Float32, &ball.uvs[0]));
    options.set_compression_level(level);
    (0..3).for_each(|id| options.set_attribute_quantization(id, 11));
    let attributes =
        [("POSITION", floats("VEC3")), ("NORMAL", floats("VEC3")), ("TEXCOORD_0", floats("VEC2"))];
    document_of(mesh, &ball.indices, &options, &attributes)
}

#[test]
fn a_ball_stays_round_to_within_its_quantisation_at_every_level() {
    for level in 0..=10 {
        let Geometry { positions, normals, .. } = ball(level).geometry();
        assert!(positions.len() > 20 && positions.len() == normals.len());
        assert!(positions.iter().zip(normals).all(|(at, normal)| at.abs_diff_eq(normal, 0.005)));
    }
}

#[test]
fn either_method_gives_the_surface_with_each_attribute_on_its_vertex() {
    for method in [SEQUENTIAL, EDGEBREAKER] {
        let geometry = compressed(method).geometry();
        // Edgebreaker is free to reorder the vertices and the triangles.
        let area = |&corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| geometry.positions[corner as usize]);
            (b - a).cross(c - a) / 2.0
        };
        let areas: Vec<_> = geometry.indices.as_chunks().0.iter().map(area).collect();
        assert_eq!(areas, [2.0 * Vec3::Z; 2]);
        assert!(SQUARE.iter().all(|corner| geometry.positions.contains(corner)));
        assert_eq!(
            geometry.colors,
            geometry.positions.iter().copied().map(color_at).collect::<Vec<_>>()
        );
    }
}

#[test]
fn plain_attributes_and_morph_targets_may_stand_beside_compressed_ones() {
    let mut document = compressed(SEQUENTIAL);
    document.attribute("NORMAL", "VEC3", F32, &[Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X]);
    let offsets = document.accessor("VEC3", F32, &SQUARE);
    document.primitive()["targets"] = json!([{"POSITION": offsets}]);
    let geometry = document.geometry();
    assert_eq!((&*geometry.positions, &*geometry.indices), (&SQUARE[..], CORNERS.as_flattened()));
    assert_eq!(geometry.normals[3], Vec3::NEG_X);
    assert_eq!(geometry.morph_targets[0].positions, SQUARE);
}

#[test]
fn an_attribute_that_is_not_read_is_not_looked_for() {
    let mut document = compressed(EDGEBREAKER);
    document.primitive()["attributes"]["_BATCHID"] = 0.into();
    document.primitive()["extensions"]["KHR_draco_mesh_compression"]["attributes"]["_BATCHID"] =
        9.into();
    assert_eq!(document.geometry().positions.len(), 4);
}

#[test]
fn the_data_may_have_a_few_more_vertices_than_its_accessors_say() {
    let mut document = compressed(EDGEBREAKER);
    document.json["accessors"][1]["count"] = 3.into();
    assert_eq!(document.geometry().positions.len(), 4);
}

#[test]
fn data_that_is_damaged_or_unlike_its_accessors_is_refused() {
    const DRACO: &str = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";
    const DAMAGED: &str = "meshes[0].primitives[0]: its Draco data is damaged";
    for (pointer, value, expected) in [
        ("/bufferViews/1/byteLength", json!(20), DAMAGED),
        ("/accessors/1/count", json!(1), DAMAGED),
        ("/accessors/3/count", json!(3), DAMAGED),
        (&format!("{DRACO}/attributes/COLOR_0"), json!(9), DAMAGED),
        (&format!("{DRACO}/bufferView"), json!(9), "meshes[0].primitives[0]: it refers to"),
        ("/accessors/2/type", json!("VEC3"), "accessors[2]: its Draco data has 4 components"),
    ] {
        let mut document = compressed(EDGEBREAKER);
        *document.json.pointer_mut(pointer).unwrap() = value;
        assert!(document.refusal().starts_with(expected), "{}", document.refusal());
    }
}
