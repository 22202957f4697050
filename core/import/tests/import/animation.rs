//! Clips, skins and morph targets.

use std::sync::Arc;

use claykiln_import::Imported;
use claykiln_scene::{
    environment::Environment,
    glam::{DVec3, Mat4, Vec3, Vec4, dvec3, vec4},
    scene::{Clip, Interpolation, Property, Scene, Track},
    view::{Projection, View},
};
use serde_json::json;

use crate::document::*;

fn clip(imported: &Imported) -> &Clip {
    imported.scene.clips().next().unwrap().1
}

/// Adds a channel with keys at 0 and 2 seconds to the one animation.
fn animate(document: &mut Document, path: &str, interpolation: &str, output: usize) {
    if document.json["animations"].is_null() {
        let times = document.accessor("SCALAR", F32, &[0.0_f32, 2.0]);
        let animation = json!({"name": "walk", "samplers": [], "channels": [], "extras": times});
        document.push("animations", animation);
    }
    let animation = &mut document.json["animations"][0];
    let sampler =
        json!({"input": animation["extras"], "output": output, "interpolation": interpolation});
    let samplers = animation["samplers"].as_array_mut().unwrap();
    samplers.push(sampler);
    let channel = json!({"sampler": samplers.len() - 1, "target": {"node": 0, "path": path}});
    animation["channels"].as_array_mut().unwrap().push(channel);
}

/// Binds every vertex to one joint, node 1, which stands at (0, 0, 5) outside the scene.
fn skinned() -> Document {
    let mut document = Document::triangle();
    document.attribute("JOINTS_0", "VEC4", U8, &[[0_u8; 4]; 3]);
    document.attribute("WEIGHTS_0", "VEC4", F32, &[Vec4::X; 3]);
    document.push("nodes", json!({"translation": [0, 0, 2]}));
    document.push("nodes", json!({"translation": [0, 0, 3], "children": [1], "mesh": 0}));
    document.push("skins", json!({"joints": [1]}));
    document.json["nodes"][0]["skin"] = 0.into();
    document
}

fn assert_bounds(document: &Document, min: DVec3, max: DVec3) {
    let bounds = document.import().scene.bounds(0.0);
    assert!(bounds.min.abs_diff_eq(min, 1e-5) && bounds.max.abs_diff_eq(max, 1e-5), "{bounds:?}");
}

#[test]
fn a_clip_moves_nothing_until_it_is_played() {
    let mut document = Document::triangle();
    let moves = document.accessor("VEC3", F32, &[Vec3::X, 5.0 * Vec3::X]);
    animate(&mut document, "translation", "LINEAR", moves);
    let mut imported = document.import();
    let (node, clip) = (node(&imported, 0).0, imported.scene.clips().next().unwrap().0);
    assert_eq!(imported.scene.world_from_node(node, 0.5).unwrap().translation, DVec3::ZERO);
    imported.scene.play_all(Track::once(clip)).unwrap();
    assert_eq!(imported.scene.world_from_node(node, 0.5).unwrap().translation, 2.0 * DVec3::X);
}

#[test]
fn channels_that_share_accessors_share_keyframes() {
    let mut document = Document::triangle();
    let values = document.accessor("VEC3", F32, &[Vec3::ONE; 2]);
    animate(&mut document, "translation", "LINEAR", values);
    animate(&mut document, "scale", "STEP", values);
    animate(&mut document, "pointer", "STEP", values);
    let imported = document.import();
    let [first, second] = &clip(&imported).channels[..] else { panic!("two channels") };
    assert!(Arc::ptr_eq(&first.times_s, &second.times_s));
    assert!(Arc::ptr_eq(&first.values, &second.values));
    assert_eq!((second.property, second.interpolation), (Property::Scale, Interpolation::Step));
    assert_eq!(clip(&imported).name.as_deref(), Some("walk"));
}

#[test]
fn rotations_are_normalised_but_a_splines_tangents_are_not() {
    let mut document = Document::triangle();
    let quantised = document.accessor("VEC4", I8, &[[0_i8, 0, 0, 100], [0, -128, 0, 0]]);
    document.json["accessors"][quantised]["normalized"] = true.into();
    animate(&mut document, "rotation", "LINEAR", quantised);
    let keys = [Vec4::ZERO, Vec4::W, 3.0 * Vec4::X, Vec4::ZERO, Vec4::W, Vec4::ZERO];
    let spline = document.accessor("VEC4", F32, &keys);
    animate(&mut document, "rotation", "CUBICSPLINE", spline);
    let imported = document.import();
    let values = |channel: usize| &clip(&imported).channels[channel].values[..];
    assert!(Vec4::from_slice(values(0)).abs_diff_eq(Vec4::W, f32::EPSILON));
    assert_eq!(values(0)[4..], [0.0, -1.0, 0.0, 0.0]);
    assert_eq!(values(1), bytemuck::cast_slice::<_, f32>(&keys));
}

#[test]
fn a_nodes_morph_weights_override_its_meshs_and_may_be_animated() {
    let mut document = Document::triangle();
    let offsets = document.accessor("VEC3", F32, &[Vec3::Z; 3]);
    document.primitive()["targets"] = json!([{"POSITION": offsets}, {}]);
    document.json["meshes"][0]["weights"] = json!([0.25, 0]);
    assert_eq!(*node(&document.import(), 0).1.morph_weights, [0.25, 0.0]);

    document.json["nodes"][0]["weights"] = json!([0.5, 1]);
    let keys = document.accessor("SCALAR", F32, &[0.0_f32, 0.1, 0.2, 0.3]);
    animate(&mut document, "weights", "LINEAR", keys);
    let imported = document.import();
    assert_eq!(*node(&imported, 0).1.morph_weights, [0.5, 1.0]);
    assert_eq!(geometry(&imported).morph_targets[0].positions, [Vec3::Z; 3]);
    assert_eq!(clip(&imported).channels[0].property, Property::MorphWeights);
}

#[test]
fn a_skin_ignores_its_mesh_node_and_needs_no_inverse_bind_matrices() {
    let mut document = skinned();
    document.json["nodes"][0]["translation"] = json!([100, 0, 0]);
    assert_bounds(&document, dvec3(0.0, 0.0, 5.0), dvec3(1.0, 1.0, 5.0));

    let matrices = document.accessor("MAT4", F32, &[Mat4::from_translation(Vec3::NEG_Z)]);
    document.json["skins"][0]["inverseBindMatrices"] = matrices.into();
    assert_bounds(&document, dvec3(0.0, 0.0, 4.0), dvec3(1.0, 1.0, 4.0));
}

#[test]
fn a_skin_may_have_hundreds_of_joints_and_a_vertex_eight_weights() {
    let mut document = skinned();
    let joints: Vec<_> = (0..300).map(|_| document.push("nodes", json!({}))).collect();
    document.json["skins"][0]["joints"] = joints.into();
    document.attribute("WEIGHTS_0", "VEC4", F32, &[Vec4::ONE, Vec4::ZERO, Vec4::X]);
    document.attribute("JOINTS_1", "VEC4", U16, &[[299_u16, 256, 0, 0]; 3]);
    document.attribute("WEIGHTS_1", "VEC4", F32, &[vec4(2., 2., 0., 0.), Vec4::ZERO, Vec4::ZERO]);
    let sets = document.geometry().influences;
    assert_eq!(sets[1][0].joints, [299, 256, 0, 0]);
    assert_eq!(
        [sets[0][0].weights, sets[1][0].weights],
        [Vec4::ONE / 8., vec4(0.25, 0.25, 0., 0.)]
    );
    assert_eq!([sets[0][1].weights, sets[1][1].weights], [Vec4::X, Vec4::ZERO]);
}

#[test]
fn a_joint_past_the_end_of_its_skin_is_refused() {
    let mut document = skinned();
    document.attribute("JOINTS_0", "VEC4", U8, &[[1_u8; 4]; 3]);
    assert_eq!(
        document.refusal(),
        "nodes[0]: invalid skin: it has 1 joints, and a vertex uses joint 1"
    );
}

fn point_at(document: &mut Document, pointer: &str, shape: &str, values: &[f32]) {
    let output = document.accessor(shape, F32, values);
    document.json["accessors"][output]["count"] = 2.into();
    animate(document, "pointer", "LINEAR", output);
    let channel = document.json["animations"][0]["channels"].as_array_mut().unwrap().last_mut();
    channel.unwrap()["target"] =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
}

fn playing(document: &Document) -> Imported {
    let mut imported = document.import();
    let clip = imported.scene.clips().next().unwrap().0;
    imported.scene.play_all(Track::once(clip)).unwrap();
    imported
}

#[test]
fn a_pointer_moves_a_node_and_zooms_its_camera_and_an_unknown_one_is_named() {
    let mut document = Document::triangle();
    document.json["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 0.5}}]);
    document.json["nodes"][0]["camera"] = 0.into();
    point_at(&mut document, "/nodes/0/translation", "VEC3", &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]);
    point_at(&mut document, "/cameras/0/perspective/yfov", "SCALAR", &[1.0, 0.5]);
    point_at(&mut document, "/nodes/0/extras/mood", "SCALAR", &[0.0, 1.0]);
    let imported = playing(&document);
    let camera = imported.scene.camera(node(&imported, 0).0, 1.0).unwrap();
    assert_eq!(
        (camera.eye(), camera.projection),
        (DVec3::X * 2.0, Projection::perspective(0.75, 0.5))
    );
    assert_eq!(
        warnings(&imported),
        r#"animations[0]: "/nodes/0/extras/mood" cannot be animated, and stays still"#
    );
}

#[test]
fn pointers_slide_a_texture_and_dim_an_emission_in_an_appended_model_too() {
    let mut document = Document::square();
    let stripes = image::RgbaImage::from_fn(2, 1, |x, _| {
        [[255, 0, 0, 255], [0, 255, 0, 255]][x as usize].into()
    });
    let texture = document.embedded_texture(&encode(stripes, image::ImageFormat::Png));
    let transform = json!({"KHR_texture_transform": {"scale": [0, 0], "offset": [0.25, 0]}});
    document.material(json!({
        "emissiveTexture": {"index": texture, "extensions": transform},
        "emissiveFactor": [1, 0.5, 1],
    }));
    let offset = "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset";
    point_at(&mut document, offset, "VEC2", &[0.25, 0.0, 0.75, 0.0]);
    let strength = "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength";
    point_at(&mut document, strength, "SCALAR", &[3.0, 8.0]);
    let (model, mut whole) = (playing(&document).scene, Scene::new());
    whole.append(&model, None).unwrap();
    whole.remove_unused();
    for scene in [model, whole] {
        assert_eq!(scene.clips().next().unwrap().1.duration_s(), 2.0);
        let mut view = View::of(&scene, [1, 1]).plain();
        (view.environment, view.linear_color) = (Environment::uniform(Vec3::ZERO), true);
        for (time_s, expected) in [(0.0, vec4(3.0, 0.0, 0.0, 1.0)), (2.0, vec4(0.0, 4.0, 0.0, 1.0))]
        {
            view.time_s = time_s;
            assert_eq!(claykiln_reference::render(&scene, &view).unwrap().linear_color, [expected]);
        }
    }
}
