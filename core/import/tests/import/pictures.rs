//! Ordinary files as the reference draws them, from +Z, in 8×8 pixels that span -2 to 2.

use claykiln_import::Imported;
use claykiln_scene::{
    environment::Environment,
    glam::{DVec3, Vec2, Vec3, vec2, vec3},
    picture::Picture,
    view::{Background, Camera, Labels, Projection, ToneMap, View},
};
use serde_json::{Value, json};

use crate::{basis, document::*, ktx2_file::Ktx2File};

const SIDE: usize = 8;
/// A pixel up and to the left of the centre.
const INSIDE: usize = 3 * SIDE + 3;
/// A white surface under a sky of 0.5 returns it all, which sRGB writes as 188.
const WHITE_IN_THE_SKY: u8 = 188;

fn draw_through(imported: &Imported, camera: Camera, side: usize) -> Picture {
    let sky = Environment::uniform(Vec3::splat(0.5));
    let mut view = View::lit_by(sky, camera, [side as u32; 2]).plain();
    (view.background, view.tone_map) = (Background::Transparent, ToneMap::None);
    view.labels = Labels::ALL;
    claykiln_reference::render(&imported.scene, &view).unwrap()
}

fn draw(document: &Document) -> Picture {
    let lens = Projection::orthographic(2.0, 1.0, 20.0);
    let camera = Camera::look_at(10.0 * DVec3::Z, DVec3::ZERO, DVec3::Y, lens);
    draw_through(&document.import(), camera, SIDE)
}

/// Each pixel's id, with a space between the rows.
fn ids(picture: &Picture) -> String {
    let symbol = |&id: &u32| char::from_digit(id, 10).filter(|_| id > 0).unwrap_or('.');
    let rows = picture.ids.chunks(SIDE).map(|row| row.iter().map(symbol).collect::<String>());
    rows.collect::<Vec<_>>().join(" ")
}

const THE_SQUARE: &str = "........ ........ ..1111.. ..1111.. ..1111.. ..1111.. ........ ........";

/// v points down.
fn with_coordinates(mut document: Document, name: &str) -> Document {
    let uvs = SQUARE.map(|at| vec2(1.0 + at.x, 1.0 - at.y) / 2.0);
    document.attribute(name, "VEC2", F32, &uvs);
    document
}

fn unlit(map: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": map}, "extensions": {"KHR_materials_unlit": {}}})
}

#[test]
fn lists_strips_and_fans_of_any_index_width_cover_the_same_pixels() {
    let [mut list, mut strip, mut fan] = std::array::from_fn(|_| Document::square());
    (list.primitive()["mode"], strip.primitive()["mode"]) = (4.into(), 5.into());
    list.indices(U8, &[0_u8, 1, 2, 0, 2, 3]);
    strip.indices(U16, &[0_u16, 1, 3, 2]);
    fan.indices(U32, &[1_u32, 2, 3, 0]);
    for document in [Document::square(), list, strip, fan] {
        assert_eq!(ids(&draw(&document)), THE_SQUARE);
    }
}

#[test]
fn points_and_each_kind_of_line_cover_their_own_pixels() {
    // The corners stand on the centres of pixels. A line leaves out one of its ends.
    for (mode, has_sides) in [(0, "0000"), (1, "1010"), (2, "1111"), (3, "1110")] {
        let mut document = Document::square();
        document.primitive()["mode"] = mode.into();
        document.json["nodes"][0]["scale"] = json!([1.25, 1.25, 1]);
        let ids = draw(&document).ids;
        let sides = [[3, 6], [6, 3], [3, 1], [1, 3]].map(|[x, y]| ids[y * SIDE + x].to_string());
        assert_eq!((sides.concat().as_str(), ids[INSIDE]), (has_sides, 0), "mode {mode}");
        let corners = [[1, 1], [6, 1], [1, 6], [6, 6]].map(|[x, y]| ids[y * SIDE + x]);
        assert!(mode != 0 || corners == [1; 4]);
    }
}

#[test]
fn a_scene_with_nothing_to_draw_gives_an_empty_picture() {
    let [mut no_nodes, mut no_positions] = std::array::from_fn(|_| Document::square());
    no_nodes.json["scenes"] = json!([{}]);
    no_positions.primitive()["attributes"] = json!({});
    let bare = import_alone(br#"{"asset": {"version": "2.0"}}"#).unwrap();
    for imported in [no_nodes.import(), no_positions.import(), bare] {
        let picture = draw_through(&imported, Camera::framing(imported.scene.bounds(0.0), 1.0), 2);
        assert_eq!((picture.ids, picture.color), (vec![0; 4], vec![[0; 4]; 4]));
    }
}

#[test]
fn without_normals_each_face_is_shaded_flat() {
    let mut document = Document::square();
    let mut folded = SQUARE;
    folded[3].z = 2.0;
    document.attribute("POSITION", "VEC3", F32, &folded);
    let normals = draw(&document).normals;
    let raised = vec3(1.0, -1.0, 1.0).normalize();
    for (pixel, expected) in [(2 * SIDE + 2, raised), (INSIDE, raised), (5 * SIDE + 5, Vec3::Z)] {
        assert!(normals[pixel].abs_diff_eq(expected, 1e-5), "{}", normals[pixel]);
    }
}

#[test]
fn zero_normals_roughness_and_scale_and_collapsed_coordinates_shade_as_a_clean_file() {
    let mut document = Document::square();
    document.attribute("NORMAL", "VEC3", F32, &[Vec3::ZERO; 4]);
    document.attribute("TEXCOORD_0", "VEC2", F32, &[Vec2::ZERO; 4]);
    let flat = document.embedded_texture(&png([128, 128, 255, 255]));
    let mirror = json!({"roughnessFactor": 0});
    document.material(json!({"normalTexture": {"index": flat}, "pbrMetallicRoughness": mirror}));
    document.json["nodes"] =
        json!([{"mesh": 0, "scale": [1, 1, 0]}, {"mesh": 0, "scale": [0, 0, 0]}]);
    document.json["scenes"][0]["nodes"] = json!([0, 1]);
    let picture = draw(&document);
    assert_eq!(ids(&picture), THE_SQUARE);
    assert!(picture.normals[INSIDE].abs_diff_eq(Vec3::Z, 0.01), "{}", picture.normals[INSIDE]);
    let color = picture.color[INSIDE];
    assert!(color[..3].iter().all(|byte| byte.abs_diff(WHITE_IN_THE_SKY) <= 1), "{color:?}");
}

#[test]
fn one_mesh_shows_its_front_both_mirrored_and_not() {
    let mut document = Document::square();
    document.json["nodes"] = json!([
        {"mesh": 0, "translation": [-1, 1, 0]},
        {"mesh": 0, "translation": [1, 1, 0], "scale": [-1, 1, 1]},
        {"mesh": 0, "translation": [0, -1, 0], "rotation": [0, 1, 0, 0]},
    ]);
    document.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let picture = draw(&document);
    let turned_away = "........ ........ ........ ........";
    assert_eq!(ids(&picture), format!("11112222 11112222 11112222 11112222 {turned_away}"));
    assert_eq!([picture.normals[0], picture.normals[SIDE - 1]], [Vec3::Z; 2]);
}

#[test]
fn a_turned_child_of_a_stretched_parent_is_sheared() {
    let mut document = Document::square();
    let (sine, cosine) = std::f32::consts::FRAC_PI_8.sin_cos();
    document.json["nodes"] = json!([
        {"scale": [1.4, 0.7, 1], "children": [1]},
        {"mesh": 0, "rotation": [0, 0, sine, cosine]},
    ]);
    // A diamond, within which |x| + 2 |y| < 1.98.
    let diamond = "........ ........ ...22... .222222. .222222. ...22... ........ ........";
    assert_eq!(ids(&draw(&document)), diamond);
}

#[test]
fn a_nodes_weights_morph_before_the_skin_and_its_transform_is_ignored() {
    let mut document = Document::square();
    document.attribute("JOINTS_0", "VEC4", U8, &[[0_u8; 4]; 4]);
    document.attribute("WEIGHTS_0", "VEC4", F32, &[[1.0_f32, 0.0, 0.0, 0.0]; 4]);
    let rightward = document.accessor("VEC3", F32, &[Vec3::X; 4]);
    document.primitive()["targets"] = json!([{"POSITION": rightward}]);
    document.json["meshes"][0]["weights"] = json!([-1]);
    document.json["skins"] = json!([{"joints": [1]}]);
    // The joint's quarter turn takes right to up.
    document.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "weights": [1], "translation": [9, 9, 0]},
        {"rotation": [0, 0, 1, 1]},
    ]);
    let raised = "..1111.. ..1111.. ..1111.. ..1111.. ........ ........ ........ ........";
    assert_eq!(ids(&draw(&document)), raised);
}

#[test]
fn one_image_serves_as_both_srgb_and_linear() {
    let mut document = with_coordinates(Document::square(), "TEXCOORD_0");
    let map = json!({"index": document.embedded_texture(&png([128, 128, 255, 255]))});
    let black = json!({"baseColorFactor": [0, 0, 0, 1], "roughnessFactor": 0});
    document.material(json!({
        "pbrMetallicRoughness": black, "normalTexture": map,
        "emissiveTexture": map, "emissiveFactor": [1, 1, 1],
    }));
    let picture = draw(&document);
    assert_eq!(picture.color[INSIDE], [128, 128, 255, 255]);
    assert!(picture.normals[INSIDE].abs_diff_eq(Vec3::Z, 0.01), "{}", picture.normals[INSIDE]);
}

#[test]
fn a_texture_follows_its_own_coordinates_transform_and_sampler() {
    let mut document = with_coordinates(Document::square(), "TEXCOORD_1");
    document.attribute("TEXCOORD_0", "VEC2", F32, &[Vec2::ZERO; 4]);
    let ramp = image::GrayImage::from_raw(4, 1, vec![10, 20, 30, 40]).unwrap();
    let texture = document.embedded_texture(&encode(ramp, image::ImageFormat::Png));
    document.json["textures"][texture]["sampler"] = 0.into();
    let shifted = json!({"KHR_texture_transform": {"offset": [0.5, 0]}});
    document.material(unlit(json!({"index": texture, "texCoord": 1, "extensions": shifted})));
    for (wrap, expected) in
        [(10497, [30, 40, 10, 20]), (33071, [30, 40, 40, 40]), (33648, [30, 40, 40, 30])]
    {
        document.json["samplers"] = json!([{"wrapS": wrap, "magFilter": 9728, "minFilter": 9728}]);
        let color = draw(&document).color;
        assert_eq!([2, 3, 4, 5].map(|x| color[3 * SIDE + x][0]), expected);
    }
}

#[test]
fn a_ktx2_image_is_minified_through_its_own_levels_or_else_filtered_ones() {
    let [red, green] = [[255, 0, 0, 255], [0, 255, 0, 255]];
    let own: [&[_]; 2] = [&[red; 4], &[green]];
    // The square spans four pixels, which is level 1 of eight texels.
    for (levels, expected) in [(&own[..], green), (&own[..1], red)] {
        let mut document = basis::textured(&Ktx2File::uastc([8, 8], levels).bytes());
        document.attribute("POSITION", "VEC3", F32, &SQUARE);
        document.primitive()["mode"] = 6.into();
        document.material(unlit(json!({"index": 0})));
        assert_eq!(draw(&with_coordinates(document, "TEXCOORD_0")).color[INSIDE], expected);
    }
}

#[test]
fn a_missing_texture_or_wrong_bounds_give_a_warning_and_the_clean_picture() {
    let clean = with_coordinates(Document::square(), "TEXCOORD_0");
    let (mut untextured, mut unbounded) = (clean.clone(), clean.clone());
    let texture = untextured.texture(json!({"uri": "absent.png"}));
    untextured.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}));
    let positions = &mut unbounded.json["accessors"][1];
    (positions["min"], positions["max"]) = (json!([50, 50, 50]), json!([51, 51, 51]));
    for document in [untextured, unbounded] {
        assert_eq!(document.import().warnings.len(), 1);
        assert!(draw(&document) == draw(&clean));
    }
}

#[test]
fn a_model_of_any_size_is_framed_whole_and_large() {
    const SIDE: usize = 40;
    for size in [1e-4, 1.0, 1e6] {
        let mut document = Document::square();
        document.attribute("POSITION", "VEC3", F32, &SQUARE.map(|at| at * size / 2.0));
        let imported = document.import();
        let ids =
            draw_through(&imported, Camera::framing(imported.scene.bounds(0.0), 1.0), SIDE).ids;
        let covered = (0..ids.len()).filter(|&pixel| ids[pixel] == 1);
        let is_inner =
            |pixel: usize| [pixel % SIDE, pixel / SIDE].iter().all(|at| (1..SIDE - 1).contains(at));
        assert!(covered.clone().all(is_inner) && covered.count() > ids.len() / 3, "{size}");
    }
}

#[test]
fn a_model_and_its_camera_ten_thousand_kilometres_out_look_as_at_the_origin() {
    let [near, far] = [0.0, 1e7].map(|out| {
        let mut document = Document::square();
        document.push(
            "cameras",
            json!({"perspective": {"yfov": std::f64::consts::FRAC_PI_2, "znear": 0.001}}),
        );
        // A millimetre's error would move the square by a pixel.
        document.json["nodes"] = json!([
            {"mesh": 0, "translation": [out + 0.3, out, -out], "scale": [0.002, 0.002, 1]},
            {"camera": 0, "translation": [out + 0.3, out, 0.004 - out]},
        ]);
        document.json["scenes"][0]["nodes"] = json!([0, 1]);
        let imported = document.import();
        draw_through(&imported, imported.scene.camera(imported.cameras[0].node, 0.0).unwrap(), SIDE)
    });
    assert_eq!([ids(&near), ids(&far)], [THE_SQUARE; 2]);
    assert_eq!(near.color, far.color);
}
