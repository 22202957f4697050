//! Primitives, shared geometry, normals and tangents.

use claykiln_scene::{
    glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4},
    scene::{Material, Topology},
};
use serde_json::json;

use crate::document::*;

fn with_five_vertices(mode: u32) -> Document {
    let mut document = Document::triangle();
    document.attribute("POSITION", "VEC3", F32, &[Vec3::ZERO; 5]);
    document.primitive()["mode"] = mode.into();
    document
}

/// [`TRIANGLE`] with a normal map.
fn normal_mapped(uvs: &[Vec2]) -> Document {
    let mut document = Document::triangle();
    let texture = document.embedded_texture(&png([128, 128, 255, 255]));
    document.material(json!({"normalTexture": {"index": texture}}));
    document.attribute("TEXCOORD_0", "VEC2", F32, uvs);
    document
}

/// The image stands upright on [`TRIANGLE`]: u runs along +X, and v down along -Y.
const UPRIGHT: [Vec2; 3] = [Vec2::Y, Vec2::ONE, Vec2::ZERO];

#[test]
fn strips_and_fans_become_triangles_of_one_winding() {
    assert_eq!(with_five_vertices(5).geometry().indices, [0, 1, 2, 1, 3, 2, 2, 3, 4]);
    assert_eq!(with_five_vertices(6).geometry().indices, [1, 2, 0, 2, 3, 0, 3, 4, 0]);
}

#[test]
fn an_incomplete_triangle_or_line_is_left_out_with_a_warning() {
    for (mode, indices, last) in [(4, &[0, 1, 2][..], "triangle"), (1, &[0, 1, 2, 3], "line")] {
        let imported = with_five_vertices(mode).import();
        assert_eq!(geometry(&imported).indices, indices);
        assert!(warnings(&imported).contains(&format!("its last {last} is incomplete")));
    }
}

#[test]
fn points_stay_points_and_loops_and_strips_become_lines() {
    for (mode, topology, indices) in [
        (0, Topology::Points, &[0, 1, 2, 3, 4][..]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4]),
    ] {
        let imported = with_five_vertices(mode).import();
        let geometry = geometry(&imported);
        assert_eq!((geometry.topology, &*geometry.indices), (topology, indices));
        assert_eq!((geometry.triangle_count(), &*warnings(&imported)), (0, ""));
    }
}

#[test]
fn a_loop_or_a_strip_of_one_vertex_draws_nothing() {
    for mode in [2, 3, 5, 6] {
        let mut document = with_five_vertices(mode);
        document.indices(U8, &[4_u8]);
        assert_eq!(node(&document.import(), 0).1.mesh, None);
    }
}

#[test]
fn a_primitive_may_lack_positions_or_a_material() {
    let mut document = Document::triangle();
    document.json["meshes"][0]["primitives"] =
        json!([{"attributes": {"NORMAL": 0}}, {"attributes": {"POSITION": 0}}]);
    let imported = document.import();
    assert_eq!(primitives(&imported, 0).len(), 1);
    assert_eq!(*material(&imported), Material::plain(Vec3::ONE, 1.0, 1.0));
}

#[test]
fn meshes_that_share_accessors_share_geometry() {
    let mut document = Document::triangle();
    document.push("materials", json!({"doubleSided": true}));
    document
        .push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}));
    document.push("nodes", json!({"mesh": 1}));
    document.json["scenes"][0]["nodes"] = json!([0, 1]);
    let imported = document.import();
    let [first, second] = [0, 1].map(|node| primitives(&imported, node)[0]);
    assert_eq!(first.geometry, second.geometry);
    assert_ne!(first.material, second.material);
}

#[test]
fn a_primitive_keeps_only_its_part_of_a_large_accessor() {
    let mut document = Document::triangle();
    let positions: Vec<_> = (0..100).map(|index| Vec3::splat(index as f32)).collect();
    document.attribute("POSITION", "VEC3", F32, &positions);
    document.indices(U8, &[90_u8, 7, 40]);
    let geometry = document.geometry();
    assert_eq!(geometry.positions, [7.0, 40.0, 90.0].map(Vec3::splat));
    assert_eq!(geometry.indices, [2, 0, 1]);
}

#[test]
fn without_normals_a_geometry_is_flat_and_its_tangents_are_ignored() {
    let mut document = Document::triangle();
    document.attribute("TANGENT", "VEC4", F32, &[Vec4::ONE; 3]);
    let geometry = document.geometry();
    assert!(geometry.normals.is_empty() && geometry.tangents.is_empty());
}

#[test]
fn a_normal_map_gets_flat_normals_and_a_bitangent_that_points_up_the_image() {
    let geometry = normal_mapped(&UPRIGHT).geometry();
    assert_eq!(geometry.normals, [Vec3::Z; 3]);
    // cross(+Z, +X) is +Y, which is up the image.
    assert_eq!(geometry.tangents, [vec4(1.0, 0.0, 0.0, 1.0); 3]);
}

#[test]
fn flat_normals_follow_a_morph_target() {
    let mut document = normal_mapped(&UPRIGHT);
    let offsets = document.accessor("VEC3", F32, &[Vec3::ZERO, Vec3::ZERO, vec3(0.0, -1.0, -1.0)]);
    document.primitive()["targets"] = json!([{"POSITION": offsets}]);
    assert_eq!(document.geometry().morph_targets[0].normals, [Vec3::Y - Vec3::Z; 3]);
}

#[test]
fn a_mirrored_seam_splits_its_vertices() {
    let mut document = normal_mapped(&[vec2(0., 1.), vec2(1., 1.), vec2(0., 0.), vec2(1., 1.)]);
    document.attribute("POSITION", "VEC3", F32, &[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::NEG_X]);
    document.attribute("NORMAL", "VEC3", F32, &[Vec3::Z; 4]);
    document.indices(U8, &[0_u8, 1, 2, 0, 2, 3]);
    let geometry = document.geometry();
    let corners: Vec<_> =
        geometry.indices.iter().map(|&at| geometry.tangents[at as usize]).collect();
    assert_eq!(geometry.positions.len(), 6);
    assert_eq!(corners, [[vec4(1., 0., 0., 1.); 3], [vec4(-1., 0., 0., -1.); 3]].concat());
}

#[test]
fn supplied_tangents_are_kept() {
    let mut document = normal_mapped(&UPRIGHT);
    document.attribute("NORMAL", "VEC3", F32, &[Vec3::Z; 3]);
    document.attribute("TANGENT", "VEC4", F32, &[vec4(0.0, 1.0, 0.0, -1.0); 3]);
    assert_eq!(document.geometry().tangents, [vec4(0.0, 1.0, 0.0, -1.0); 3]);
}

#[test]
fn zero_normals_and_collapsed_coordinates_give_no_nan() {
    let mut document = normal_mapped(&[Vec2::ZERO, Vec2::ZERO, Vec2::NAN]);
    document.attribute("NORMAL", "VEC3", F32, &[Vec3::ZERO, Vec3::NAN, 2.0 * Vec3::X]);
    let geometry = document.geometry();
    assert_eq!(geometry.normals, [Vec3::ZERO, Vec3::ZERO, Vec3::X]);
    assert_eq!(geometry.uvs[0], [Vec2::ZERO; 3]);
    assert_eq!(geometry.tangents.len(), 3);
    for (tangent, normal) in geometry.tangents.iter().zip(geometry.normals) {
        assert!(tangent.truncate().is_normalized() && tangent.truncate().dot(normal) == 0.0);
    }
}
