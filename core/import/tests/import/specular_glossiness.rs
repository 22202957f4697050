//! `KHR_materials_pbrSpecularGlossiness`. It becomes a dielectric whose index of refraction is
//! infinite, and which therefore reflects its specular colour.

use claykiln_import::Imported;
use claykiln_scene::{
    glam::{vec3, vec4},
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
fn the_factors_convert_exactly() {
    let factors = json!({
        "diffuseFactor": [0.5, 0.25, 0, 0.8], "specularFactor": [1, 0.8, 0.3], "glossinessFactor": 0.75,
    });
    let imported = glossy(factors).import();
    let found = material(&imported);
    assert_eq!(found.base_color, vec4(0.5, 0.25, 0.0, 0.8));
    assert_eq!(found.specular.color, vec3(1.0, 0.8, 0.3));
    assert_eq!([found.ior, found.metallic, found.roughness], [0.0, 0.0, 0.25]);
}

#[test]
fn the_maps_are_kept_on_their_own_coordinates_and_glossiness_becomes_roughness() {
    let imported = glossy(json!({
        "diffuseTexture": {"index": 0},
        "specularGlossinessTexture": {"index": 1, "texCoord": 1},
        "glossinessFactor": 0.8,
    }))
    .import();
    let found = material(&imported);
    assert_eq!(warnings(&imported), "");
    assert_eq!(texels(&imported, found.base_color_texture), [[0, 0, 0, 77]]);
    let specular = found.specular.color_texture;
    assert_eq!(texels(&imported, specular), [[0, 0, 0, 55], [255, 200, 100, 255]]);
    let finish = found.metallic_roughness_texture;
    assert_eq!(texels(&imported, finish), [[0, 211, 0, 255], [0, 51, 0, 255]]);
    assert_eq!((found.roughness, [specular, finish].map(|it| it.unwrap().uv_set)), (1.0, [1; 2]));
}
