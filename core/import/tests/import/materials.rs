//! Materials, textures and images.

use std::f32::consts::FRAC_PI_2;

use claykiln_scene::{
    glam::{Vec2, vec2, vec3, vec4},
    scene::{AlphaMode, Filter, Image, Sampler, Wrap},
};
use image::{GrayAlphaImage, GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Rgb, RgbImage};
use serde_json::json;

use crate::document::*;

/// Imports `encoded` under the MIME type of PNG, whatever it is.
fn decoded(encoded: &[u8]) -> Image {
    let mut document = Document::triangle();
    let texture = document.embedded_texture(encoded);
    document.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}));
    let imported = document.import();
    assert_eq!(warnings(&imported), "");
    imported.scene.image(material(&imported).base_color_texture.unwrap().image).unwrap().clone()
}

#[test]
fn factors_and_material_extensions_are_read() {
    let mut document = Document::triangle();
    document.material(json!({
        "pbrMetallicRoughness":
            {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0},
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK",
        "alphaCutoff": 0.25,
        "doubleSided": true,
        "extensions":
            {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    let imported = document.import();
    let material = material(&imported);
    assert_eq!(material.base_color, vec4(0.1, 0.2, 0.3, 0.4));
    assert_eq!((material.metallic, material.roughness), (0.5, 0.0));
    assert_eq!(material.emissive, vec3(4.0, 2.0, 0.0));
    assert_eq!(material.alpha_mode, AlphaMode::Mask(0.25));
    assert!(material.double_sided && material.unlit);
}

#[test]
fn blending_is_read() {
    let mut document = Document::triangle();
    document.material(json!({"alphaMode": "BLEND"}));
    let imported = document.import();
    assert_eq!(material(&imported).alpha_mode, AlphaMode::Blend);
    assert_eq!(warnings(&imported), "");
}

#[test]
fn textures_of_one_image_each_have_their_own_coordinates_sampler_and_transform() {
    let mut document = Document::triangle();
    document.embedded_texture(&png([9; 4]));
    let sampler = json!({"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648});
    document.push("samplers", sampler);
    document.push("textures", json!({"source": 0, "sampler": 0}));
    let transform =
        json!({"offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    document.material(json!({
        "emissiveTexture": {"index": 0},
        "normalTexture": {"index": 0, "texCoord": 1, "scale": 2},
        "occlusionTexture":
            {"index": 1, "strength": 0.5, "extensions": {"KHR_texture_transform": transform}},
    }));
    let imported = document.import();
    let material = material(&imported);
    let [srgb, normal, linear] =
        [material.emissive_texture, material.normal_texture, material.occlusion_texture]
            .map(Option::unwrap);
    assert_eq!(srgb.image, linear.image);
    assert_eq!([srgb.uv_set, normal.uv_set, linear.uv_set], [0, 1, 1]);
    assert_eq!((material.normal_scale, material.occlusion_strength), (2.0, 0.5));
    assert_eq!(srgb.sampler, Sampler::default());
    let Sampler { wrap, magnify, minify, mip, .. } = linear.sampler;
    assert_eq!(wrap, [Wrap::Clamp, Wrap::Mirror]);
    assert_eq!((magnify, minify, mip), (Filter::Nearest, Filter::Linear, Some(Filter::Nearest)));
    // (1, 1) scales to (2, 3), turns to (3, -2) and moves to (13, 18).
    assert!(linear.transform.transform_point2(Vec2::ONE).abs_diff_eq(vec2(13.0, 18.0), 1e-5));
}

#[test]
fn a_texture_may_use_any_set_of_coordinates() {
    let mut document = Document::triangle();
    document.embedded_texture(&png([9; 4]));
    document.attribute("TEXCOORD_3", "VEC2", F32, &[Vec2::X; 3]);
    document.material(json!({"emissiveTexture": {"index": 0, "texCoord": 3}}));
    let imported = document.import();
    let uv_set = material(&imported).emissive_texture.unwrap().uv_set;
    assert_eq!(geometry(&imported).uvs[uv_set], [Vec2::X; 3]);
}

#[test]
fn grey_deep_and_odd_sized_images_become_rgba() {
    let grey = decoded(&encode(GrayImage::from_pixel(3, 5, [70].into()), ImageFormat::Png));
    assert_eq!((grey.size().to_array(), grey.pixels()), ([3, 5], &[[70, 70, 70, 255]; 15][..]));
    let veiled = GrayAlphaImage::from_pixel(1, 1, [70, 9].into());
    assert_eq!(decoded(&encode(veiled, ImageFormat::Png)).pixels(), [[70, 70, 70, 9]]);
    let deep = ImageBuffer::from_pixel(1, 1, Rgb([65535_u16, 257 * 100, 0]));
    assert_eq!(decoded(&encode(deep, ImageFormat::Png)).pixels(), [[255, 100, 0, 255]]);
}

#[test]
fn a_palette_is_looked_up_and_gamma_is_ignored() {
    // One uncompressed block: no filter, then palette entry 1, then the checksum.
    let zlib = [0x78, 1, 1, 2, 0, 0xfd, 0xff, 0, 1, 0, 3, 0, 2];
    let png = png_of_chunks(&[
        (b"IHDR", &[0, 0, 0, 1, 0, 0, 0, 1, 8, 3, 0, 0, 0]),
        (b"gAMA", &100_000_u32.to_be_bytes()),
        (b"PLTE", &[0, 0, 0, 10, 120, 230]),
        (b"tRNS", &[255, 40]),
        (b"IDAT", &zlib),
    ]);
    assert_eq!(decoded(&png).pixels(), [[10, 120, 230, 40]]);
}

#[test]
fn the_mime_type_a_colour_profile_and_exif_are_ignored() {
    let quarter_turn = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut jpeg = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100);
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    encoder.set_icc_profile(vec![7; 200]).unwrap();
    encoder.encode_image(&RgbImage::from_pixel(2, 1, [64; 3].into())).unwrap();
    let image = decoded(&jpeg);
    assert_eq!((image.size().to_array(), image.pixels()), ([2, 1], &[[64, 64, 64, 255]; 2][..]));
}

#[test]
fn a_progressive_jpeg_is_read() {
    let segment =
        |marker: u8, body: &[u8]| [&[0xff, marker, 0, body.len() as u8 + 2], body].concat();
    // Each Huffman table has the one code `0`.
    let table = |id: u8, symbol: u8| [&[id, 1][..], &[0; 15], &[symbol]].concat();
    let jpeg = [
        vec![0xff, 0xd8],
        segment(0xdb, &[&[0][..], &[8; 64]].concat()),
        segment(0xc2, &[8, 0, 8, 0, 8, 1, 1, 0x11, 0]),
        segment(0xc4, &table(0x00, 7)),
        segment(0xc4, &table(0x10, 0)),
        // The first scan holds the mean, 72 above mid-grey. The second says that there is no more.
        segment(0xda, &[1, 1, 0, 0, 0, 0]),
        vec![72],
        segment(0xda, &[1, 1, 0, 1, 63, 0]),
        vec![0x7f, 0xff, 0xd9],
    ];
    assert_eq!(decoded(&jpeg.concat()).pixels(), [[200, 200, 200, 255]; 64]);
}

#[test]
fn webp_is_preferred_to_its_fallback() {
    let mut document = Document::triangle();
    document.embedded_texture(&png([0; 4]));
    document
        .embedded_texture(&encode(RgbImage::from_pixel(1, 1, [5; 3].into()), ImageFormat::WebP));
    document.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": 1}});
    document.material(json!({"emissiveTexture": {"index": 0}}));
    let imported = document.import();
    let image = imported.scene.image(material(&imported).emissive_texture.unwrap().image);
    assert_eq!(image.unwrap().pixels(), [[5, 5, 5, 255]]);
}

#[test]
fn a_missing_or_damaged_image_costs_its_texture_and_a_warning() {
    let mut document = Document::triangle();
    document.texture(json!({"uri": "art\\gone.png"}));
    document.embedded_texture(b"no image");
    document.embedded_texture(&png([0; 4])[..45]);
    document.material(json!({
        "emissiveTexture": {"index": 0},
        "normalTexture": {"index": 1},
        "occlusionTexture": {"index": 2},
    }));
    let imported = document.import();
    let material = material(&imported);
    assert_eq!(
        [material.emissive_texture, material.normal_texture, material.occlusion_texture],
        [None; 3]
    );
    let places: Vec<_> = imported.warnings.iter().map(|warning| &warning.place).collect();
    assert_eq!(places, ["images[0]", "images[1]", "images[2]"]);
    assert!(warnings(&imported).contains("gone.png"));
}
