//! The material extensions that add to metallic-roughness.

use claykiln_scene::{
    glam::{Vec2, Vec3, vec3},
    scene::Material,
};
use serde_json::{Value, json};

use crate::document::*;

fn extended(extensions: Value) -> Document {
    let mut document = Document::triangle();
    document.embedded_texture(&png([200; 4]));
    document.attribute("NORMAL", "VEC3", F32, &[Vec3::Z; 3]);
    document.attribute("TEXCOORD_0", "VEC2", F32, &[Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    document.attribute("TEXCOORD_1", "VEC2", F32, &[Vec2::ZERO, Vec2::Y, Vec2::X]);
    let names: Vec<_> = extensions.as_object().unwrap().keys().collect();
    document.json["extensionsRequired"] = json!(names);
    document.material(json!({"extensions": extensions}));
    document
}

/// Each map is shifted by its number, and the odd ones are on the second set of coordinates.
pub fn with_every_layer() -> Document {
    let map = |number: u32| {
        let transform = json!({"KHR_texture_transform": {"offset": [number, 0]}});
        json!({"index": 0, "texCoord": number % 2, "scale": 3, "extensions": transform})
    };
    extended(json!({
        "KHR_materials_ior": {"ior": 1.8},
        "KHR_materials_specular": {
            "specularFactor": 0.1, "specularTexture": map(0),
            "specularColorFactor": [2, 1, 0], "specularColorTexture": map(1),
        },
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.2, "clearcoatTexture": map(2), "clearcoatRoughnessFactor": 0.3,
            "clearcoatRoughnessTexture": map(3), "clearcoatNormalTexture": map(4),
        },
        "KHR_materials_sheen": {
            "sheenColorFactor": [0, 0.5, 1], "sheenColorTexture": map(5),
            "sheenRoughnessFactor": 0.4, "sheenRoughnessTexture": map(6),
        },
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.5, "iridescenceTexture": map(7), "iridescenceIor": 1.7,
            "iridescenceThicknessMinimum": 50, "iridescenceThicknessMaximum": 900,
            "iridescenceThicknessTexture": map(8),
        },
        "KHR_materials_anisotropy":
            {"anisotropyStrength": 0.6, "anisotropyRotation": -1, "anisotropyTexture": map(9)},
        "KHR_materials_transmission": {"transmissionFactor": 0.7, "transmissionTexture": map(10)},
        "KHR_materials_volume": {
            "thicknessFactor": 4, "thicknessTexture": map(11),
            "attenuationDistance": 5, "attenuationColor": [1, 0.5, 0],
        },
        "CLAYKILN_materials_subsurface": {"scatteringDistance": [0.3, 0.2, 0.1]},
    }))
}

#[test]
fn every_number_and_every_map_is_read() {
    let imported = with_every_layer().import();
    assert_eq!(warnings(&imported), "");
    let found = material(&imported);
    let Material {
        specular, clearcoat, sheen, iridescence: film, anisotropy, transmission, ..
    } = found;
    assert_eq!((found.ior, specular.strength, specular.color), (1.8, 0.1, vec3(2.0, 1.0, 0.0)));
    assert_eq!([clearcoat.strength, clearcoat.roughness, clearcoat.normal_scale], [0.2, 0.3, 3.0]);
    assert_eq!((sheen.color, sheen.roughness), (vec3(0.0, 0.5, 1.0), 0.4));
    assert_eq!([film.strength, film.ior], [0.5, 1.7]);
    assert_eq!([film.min_thickness_nm, film.thickness_nm], [50.0, 900.0]);
    assert_eq!([anisotropy.strength, anisotropy.rotation_rad], [0.6, -1.0]);
    assert_eq!([transmission.strength, transmission.thickness], [0.7, 4.0]);
    assert_eq!(transmission.attenuation_color, vec3(1.0, 0.5, 0.0));
    assert_eq!(transmission.attenuation_distance_m, 5.0);
    assert_eq!(found.scattering_distance_m, vec3(0.3, 0.2, 0.1));
    let maps = [
        specular.strength_texture,
        specular.color_texture,
        clearcoat.strength_texture,
        clearcoat.roughness_texture,
        clearcoat.normal_texture,
        sheen.color_texture,
        sheen.roughness_texture,
        film.strength_texture,
        film.thickness_texture,
        anisotropy.texture,
        transmission.strength_texture,
        transmission.thickness_texture,
    ];
    for (number, map) in maps.into_iter().map(Option::unwrap).enumerate() {
        assert_eq!((map.transform.translation.x, map.uv_set), (number as f32, number % 2));
    }
}

#[test]
fn empty_extensions_and_those_of_an_unlit_material_change_nothing() {
    let mut document = with_every_layer();
    let mut unlit = document.clone();
    let extensions = document.json["materials"][0]["extensions"].as_object_mut().unwrap();
    extensions.values_mut().for_each(|extension| *extension = json!({}));
    let mut expected = Material::default();
    assert_eq!(material(&document.import()), &expected);

    unlit.json["materials"][0]["extensions"]["KHR_materials_unlit"] = json!({});
    expected.unlit = true;
    assert_eq!(material(&unlit.import()), &expected);
}

#[test]
fn numbers_past_their_ranges_are_clamped() {
    let imported = extended(json!({
        "KHR_materials_ior": {"ior": 0.5},
        "KHR_materials_clearcoat": {"clearcoatFactor": 7, "clearcoatRoughnessFactor": -1},
        "KHR_materials_volume": {"thicknessFactor": 1e30, "attenuationDistance": 0},
    }))
    .import();
    let Material { ior, clearcoat, transmission, .. } = material(&imported);
    assert_eq!([*ior, clearcoat.strength, clearcoat.roughness], [1.0, 1.0, 0.0]);
    assert_eq!([transmission.thickness, transmission.attenuation_distance_m], [1e6, f32::INFINITY]);
}

#[test]
fn a_layers_map_that_the_file_lacks_is_refused() {
    let document = extended(json!({"KHR_materials_sheen": {"sheenColorTexture": {"index": 3}}}));
    assert_eq!(document.refusal(), "materials[0]: it refers to textures[3], but there are 1");
}

#[test]
fn tangents_are_made_for_anisotropy_and_for_a_coats_normal_map_on_its_own_coordinates() {
    let tangent =
        |extensions| extended(extensions).geometry().tangents.first().map(|it| it.truncate());
    let map = json!({"index": 0, "texCoord": 1});
    assert_eq!(tangent(json!({"KHR_materials_clearcoat": {"clearcoatTexture": map}})), None);
    let coat = json!({"KHR_materials_clearcoat": {"clearcoatNormalTexture": map}});
    assert_eq!(tangent(coat), Some(Vec3::Y));
    let brushed = json!({"KHR_materials_anisotropy": {"anisotropyStrength": 1}});
    assert_eq!(tangent(brushed), Some(Vec3::X));
}
