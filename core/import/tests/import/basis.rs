//! `KHR_texture_basisu`.

use claykiln_import::Imported;
use claykiln_scene::scene::Image;
use serde_json::json;

use crate::{
    document::{Document, material, png, warnings},
    ktx2_file::Ktx2File,
};

const RED: [u8; 4] = [200, 10, 30, 255];
const VEIL: [u8; 4] = [1, 77, 254, 100];

/// Its base colour is `ktx2`, with a black PNG as the fallback.
pub fn textured(ktx2: &[u8]) -> Document {
    let mut document = Document::triangle();
    let (texture, view) = (document.embedded_texture(&png([0; 4])), document.view(ktx2));
    let image = document.push("images", json!({"bufferView": view, "mimeType": "image/ktx2"}));
    document.json["textures"][texture]["extensions"] =
        json!({"KHR_texture_basisu": {"source": image}});
    document.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    document.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}));
    document
}

fn base_color(imported: &Imported) -> Option<&Image> {
    imported.scene.image(material(imported).base_color_texture?.image)
}

fn pixels(file: &Ktx2File) -> Vec<[u8; 4]> {
    let imported = textured(&file.bytes()).import();
    assert_eq!(warnings(&imported), "");
    base_color(&imported).unwrap().pixels().to_vec()
}

#[test]
fn uastc_is_read_with_and_without_zstd_at_a_size_that_cuts_its_blocks() {
    let file = Ktx2File::uastc([5, 2], &[&[RED, VEIL]]);
    let expected = [RED, RED, RED, RED, VEIL].repeat(2);
    assert_eq!(pixels(&file), expected);
    assert_eq!(pixels(&file.with_zstd()), expected);
}

#[test]
fn etc1s_takes_its_alpha_from_a_second_slice() {
    // Five bits widen to eight by repeating the highest three: 8 is 66, 16 is 132 and 24 is 198.
    let endpoints = [[24, 8, 0], [0, 16, 31], [8; 3], [16; 3]];
    let row = |left, right| [[left; 4], [right; 4]].concat().repeat(4);
    let opaque = pixels(&Ktx2File::etc1s(&endpoints, &[0, 1], &[]));
    assert_eq!(opaque, row([200, 68, 2, 255], [2, 134, 255, 255]));
    let veiled = pixels(&Ktx2File::etc1s(&endpoints, &[0, 1], &[3, 2]));
    assert_eq!(veiled, row([200, 68, 2, 134], [2, 134, 255, 68]));
}

#[test]
fn two_channels_become_red_and_green_and_a_normal_map_gets_its_z() {
    let file = Ktx2File::etc1s(&[[24; 3], [16; 3]], &[0], &[1]).of_two_channels().bytes();
    let mut document = textured(&file);
    assert_eq!(base_color(&document.import()).unwrap().pixels()[0], [200, 134, 0, 255]);
    document.json["materials"][0]["normalTexture"] = json!({"index": 0});
    // x = 0.569 and y = 0.051 leave z = 0.821.
    assert_eq!(base_color(&document.import()).unwrap().pixels()[0], [200, 134, 232, 255]);
}

#[test]
fn a_texture_falls_back_through_its_images_until_one_can_be_read() {
    let mut document = textured(b"damaged");
    let missing = document.push("images", json!({"uri": "absent.webp"}));
    document.json["textures"][0]["extensions"]["EXT_texture_webp"] = json!({"source": missing});
    let imported = document.import();
    assert_eq!(base_color(&imported).unwrap().pixels(), [[0; 4]]);
    assert_eq!(warnings(&imported).matches("its textures use their fallback").count(), 2);

    document.json["textures"][0].as_object_mut().unwrap().remove("source");
    let imported = document.import();
    assert!(base_color(&imported).is_none());
    assert_eq!(warnings(&imported).matches("its textures are left out").count(), 2);
}

#[test]
fn a_damaged_or_foreign_ktx2_image_gives_way_to_the_fallback_with_a_warning() {
    let good = || Ktx2File::uastc([4, 4], &[&[RED]]);
    let etc1s = Ktx2File::etc1s(&[[0; 3]], &[0], &[]);
    for (file, expected) in [
        (Ktx2File { size: [8, 4], ..good() }, "its mip level 0 is damaged"),
        (Ktx2File { size: [8, 4], ..good().with_zstd() }, "its mip level 0 is damaged"),
        (Ktx2File::uastc([4, 4], &[&[RED; 1000]]).with_zstd(), "its mip level 0 is damaged"),
        (Ktx2File::uastc([1, 1], &[&[RED], &[RED]]), "2 mip levels are too many"),
        (Ktx2File { global_data: vec![255; 50], ..etc1s }, "its codebooks are damaged"),
        (Ktx2File { color_model: 1, ..good() }, "neither ETC1S nor UASTC"),
        (Ktx2File { size: [4, 0], ..good() }, "not one flat image"),
    ] {
        let imported = textured(&file.bytes()).import();
        let said = warnings(&imported);
        assert!(said.starts_with("images[1]: ") && said.contains(expected), "{said}");
        assert_eq!(base_color(&imported).unwrap().pixels(), [[0; 4]]);
    }
}
