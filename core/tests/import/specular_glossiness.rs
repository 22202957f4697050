//! `KHR_materials_pbrSpecularGlossiness`. Metallic-roughness gives a metal no diffuse colour and its
//! base colour as its specular; and a dielectric 96% of it as its diffuse, with a specular of 4%.

use claykiln_core::{
    glam::{Vec4, vec4},
    import::Imported,
    scene::Texture,
};
use serde_json::{Value, json};

use crate::document::*;

/// Texture 0 is a diffuse map of one texel, and texture 1 has a dielectric beside a gold.
pub fn glossy(extension: Value) -> Document {
    let mut document = Document::triangle();
    document.embedded_texture(&png([0, 0, 0, 77]));
    let finishes = image::RgbaImage::from_raw(2, 1, vec![0, 0, 0, 55, 255, 200, 100, 255]);
    document.embedded_texture(&encode(finishes.unwrap(), image::ImageFormat::Png));
    document.material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1], "metallicFactor": 0.3},
        "extensions": {"KHR_materials_pbrSpecularGlossiness": extension},
    }));
    document
}

fn texels(imported: &Imported, texture: Option<Texture>) -> &[[u8; 4]] {
    imported.scene.image(texture.unwrap().image).unwrap().pixels()
}

#[test]
fn the_factors_of_a_dielectric_and_of_a_metal_convert_exactly() {
    for (diffuse, specular, color, metallic) in [
        ([0.5, 0.25, 0.0, 0.8], [0.04; 3], vec4(0.5, 0.25, 0.0, 0.8), 0.0),
        ([0.0, 0.0, 0.0, 1.0], [1.0, 0.8, 0.3], vec4(1.0, 0.8, 0.3, 1.0), 1.0),
    ] {
        let factors =
            json!({"diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.75});
        let imported = glossy(factors).import();
        let found = material(&imported);
        assert!(found.base_color.abs_diff_eq(color, 1e-4), "{found:?}");
        assert!((found.metallic - metallic).abs() < 1e-4 && found.roughness == 0.25, "{found:?}");
    }
}

#[test]
fn a_dielectric_keeps_its_diffuse_map() {
    let extension = json!({"diffuseTexture": {"index": 1}, "specularFactor": [0, 0, 0]});
    let imported = glossy(extension).import();
    let found = material(&imported);
    assert_eq!((found.base_color, found.metallic), (Vec4::ONE, 0.0));
    assert_eq!(texels(&imported, found.base_color_texture), [[0, 0, 0, 55], [255, 200, 100, 255]]);
}

#[test]
fn maps_of_unequal_sizes_convert_texel_by_texel() {
    let extension =
        json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}});
    let imported = glossy(extension).import();
    let found = material(&imported);
    assert_eq!((found.base_color, found.metallic, found.roughness), (Vec4::ONE, 1.0, 1.0));
    assert_eq!(texels(&imported, found.base_color_texture), [[0, 0, 0, 77], [255, 200, 100, 77]]);
    let finishes = texels(&imported, found.metallic_roughness_texture);
    assert_eq!(finishes, [[0, 200, 0, 255], [0, 0, 255, 255]]);
}

#[test]
fn maps_on_different_coordinates_cannot_be_joined() {
    let specular = json!({"index": 1, "texCoord": 1});
    let extension = json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": specular});
    let said = warnings(&glossy(extension).import());
    assert!(said.starts_with("materials[0]: its specular-glossiness map lies unlike"), "{said}");
}
