//! Files that are refused, each with a message that names the place.

use claykiln_core::import::{self, ImportError, ImportOptions};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::document::*;

fn refusal(bytes: &[u8]) -> String {
    import_alone(bytes).unwrap_err().to_string()
}

#[test]
fn a_file_cut_off_anywhere_says_so() {
    let document = Document::triangle();
    let (glb, gltf) = (document.glb(), document.gltf("a.bin").into_bytes());
    for cut in (4..glb.len()).map(|end| &glb[..end]).chain((1..gltf.len()).map(|end| &gltf[..end]))
    {
        assert!(refusal(cut).contains("cut off"), "{}", refusal(cut));
    }
    let short = import::from_bytes(&gltf, |_| Ok(vec![0; 35]), &ImportOptions::default());
    assert_eq!(short.unwrap_err().to_string(), "buffers[0]: it is cut off: it has 35 of 36 bytes");
    assert!(refusal(&gltf).starts_with("buffers[0]: cannot read \"a.bin\""));
}

#[test]
fn other_kinds_of_file_are_told_apart() {
    for (bytes, expected) in [
        (&b""[..], "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"),
        (br#"{"accessors": {"a": {}}, "asset": {"version": "1.0"}}"#, "glTF 1.0"),
        (b"glTF\x01\0\0\0\x0c\0\0\0", "glTF 1.0"),
        (br#"{"asset": {"version": "2.1", "minVersion": "2.1"}}"#, "glTF 2.1"),
        (br#"{"name": "package"}"#, "not glTF"),
        (b"solid cube", "neither GLB nor JSON"),
    ] {
        assert!(refusal(bytes).contains(expected), "{}", refusal(bytes));
    }
}

#[test]
fn a_required_extension_that_is_not_read_is_refused_by_name() {
    for name in ["ACME_glow", "KHR_animation_pointer"] {
        let mut document = Document::triangle();
        document.json["extensionsRequired"] = json!(["KHR_materials_unlit", name]);
        assert_eq!(document.refusal(), format!("the file needs {name}, which is not supported"));
    }
}

#[test]
fn a_wrong_value_is_refused_with_its_place() {
    for (pointer, value, expected) in [
        ("/scene", json!(4), "the choice of scene: it refers to scenes[4], but there are 1"),
        ("/scenes/0/nodes/0", json!(4), "scenes[0]: it refers to nodes[4]"),
        ("/nodes/0/mesh", json!(4), "nodes[0]: it refers to meshes[4]"),
        ("/nodes/0/mesh", json!(0.5), "nodes[0].mesh: 0.5 is not a whole number"),
        ("/nodes/0/mesh", json!(-1), "nodes[0].mesh: -1 is not a whole number"),
        ("/nodes/0", json!({"scale": [1e300, 1, 1]}), "nodes[0]: invalid transform"),
        (
            "/nodes",
            json!([{"children": [1]}, {"children": [0]}]),
            "nodes[0]: its ancestors form a cycle",
        ),
        (
            "/nodes",
            json!([{"children": [1]}, {"children": [1]}]),
            "nodes[1]: it is a child of both",
        ),
        ("/accessors/0/bufferView", json!(4), "accessors[0]: it refers to bufferViews[4]"),
        ("/accessors/0/count", json!(4), "accessors[0]: it ends at byte 48, but its data has 36"),
        ("/accessors/0/count", json!(4e9), "accessors[0] is too large: 4000000000 elements"),
        ("/accessors/0/type", json!("VEC2"), "accessors[0]: its elements have 2 components"),
        ("/bufferViews/0/byteOffset", json!(4), "bufferViews[0]: it ends at byte 40"),
        ("/buffers/0/byteLength", json!(1e12), "buffers[0] is too large"),
    ] {
        let mut document = Document::triangle();
        *document.json.pointer_mut(pointer).unwrap() = value;
        assert!(document.refusal().starts_with(expected), "{}", document.refusal());
    }
}

#[test]
fn an_index_past_the_last_vertex_is_refused() {
    let mut document = Document::triangle();
    document.indices(U16, &[0_u16, 1, 3]);
    assert_eq!(
        document.refusal(),
        "meshes[0].primitives[0]: index 3 is past the last of 3 vertices"
    );
}

#[test]
fn a_small_file_that_would_decode_past_the_limit_is_refused() {
    let mut document = Document::triangle();
    document.json["accessors"][0] = json!({"type": "VEC3", "componentType": F32, "count": 1 << 28});
    document.primitive()["targets"] = vec![json!({"POSITION": 0}); 100].into();
    assert!(document.refusal().starts_with("meshes[0].primitives[0] is too large"));
}

#[test]
fn an_image_past_the_limit_is_refused_from_its_header() {
    let mut document = Document::triangle();
    let header = [0, 0, 0x80, 0, 0, 0, 0x80, 0, 8, 6, 0, 0, 0];
    document.embedded_texture(&png_of_chunks(&[(b"IHDR", &header), (b"IDAT", &[])]));
    document.material(json!({"emissiveTexture": {"index": 0}}));
    assert_eq!(
        document.refusal(),
        "images[0] is too large: 32768x32768; the limit is 16384 a side"
    );
}

#[test]
fn a_network_uri_never_reaches_the_resolver() {
    for uri in ["https://host.invalid/a.bin", "//host.invalid/a.bin", "\\\\host.invalid\\a.bin"] {
        let text = Document::triangle().gltf(uri);
        let result = import::from_bytes(text.as_bytes(), |_| unreachable!(), &Default::default());
        assert!(matches!(result, Err(ImportError::Forbidden { .. })), "{uri}");
    }
}

#[test]
fn confinement_keeps_uris_inside_the_folder() {
    let (document, root) = (Document::triangle(), tempfile::tempdir().unwrap());
    let (outside, folder) = (root.path().join("outside.bin"), root.path().join("upload"));
    std::fs::create_dir_all(folder.join("sub")).unwrap();
    std::fs::write(&outside, &document.buffer).unwrap();
    std::fs::write(folder.join("inside.bin"), &document.buffer).unwrap();
    let import = |uri: &str, confined| {
        let mut options = ImportOptions::default();
        options.confine_to_folder = confined;
        std::fs::write(folder.join("a.gltf"), document.gltf(uri)).unwrap();
        import::from_path(folder.join("a.gltf"), &options)
    };
    assert!(import("sub/../inside.bin", true).is_ok());

    let mut ways_out = vec!["../outside.bin", "%2e%2e%5coutside.bin"];
    ways_out.push(outside.to_str().unwrap());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.bin")).unwrap();
        ways_out.push("link.bin");
    }
    for uri in ways_out {
        assert!(import(uri, false).is_ok(), "{uri}");
        assert!(matches!(import(uri, true), Err(ImportError::Forbidden { .. })), "{uri}");
    }
}

fn numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| numbers(item, found)),
        Value::Object(fields) => fields.values_mut().for_each(|field| numbers(field, found)),
        Value::Number(_) => found.push(value),
        _ => {}
    }
}

/// A file that uses every kind of reference.
fn busy_document() -> Document {
    let mut document = Document::triangle();
    document.indices(U8, &[0_u8, 1, 2]);
    document.attribute("TEXCOORD_0", "VEC2", F32, &[[0.0_f32, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    document.attribute("JOINTS_0", "VEC4", U8, &[[0_u8; 4]; 3]);
    document.attribute("WEIGHTS_0", "VEC4", F32, &[[0.25_f32; 4]; 3]);
    document.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": 1, "componentType": U8}, "values": {"bufferView": 0},
    });
    document.json["bufferViews"][0]["byteStride"] = 12.into();
    document.embedded_texture(&png([0; 4]));
    document.push("samplers", json!({}));
    document.json["textures"][0]["sampler"] = 0.into();
    document.material(json!({"normalTexture": {"index": 0, "texCoord": 0}}));
    document.primitive()["mode"] = 4.into();
    document.primitive()["targets"] = json!([{"POSITION": 0}]);
    document.json["nodes"] = json!([{"mesh": 0, "skin": 0, "children": [1]}, {"camera": 0}]);
    document.push("cameras", json!({"perspective": {"yfov": 1, "znear": 1}}));
    let matrices = document.accessor("MAT4", F32, &[[0.0_f32; 16]]);
    document.push("skins", json!({"joints": [1], "inverseBindMatrices": matrices}));
    let times = document.accessor("SCALAR", F32, &[0.0_f32, 1.0, 2.0]);
    let channel = json!({"sampler": 0, "target": {"node": 1, "path": "scale"}});
    let sampler = json!({"input": times, "output": 0});
    document.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
    document
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn changed_numbers_give_a_scene_or_an_error(
        changes in prop::collection::vec(
            (any::<Index>(), prop_oneof![0_u64..8, 5120_u64..5127, Just(u32::MAX.into()), Just(1 << 53)]),
            1..4,
        ),
    ) {
        let mut document = busy_document();
        prop_assert_eq!(warnings(&document.import()), "");
        let mut found = Vec::new();
        numbers(&mut document.json, &mut found);
        for (which, number) in changes {
            **which.get_mut(&mut found) = number.into();
        }
        match import_alone(&document.glb()) {
            Ok(imported) => prop_assert!(imported.scene.nodes().len() <= 2),
            Err(error) => prop_assert!(error.to_string().contains(": ")),
        }
    }
}
