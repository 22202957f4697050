//! Files that are refused, each with a message that names the place.

use claykiln_import::{ImportError, ImportOptions};
use serde_json::json;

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
    let short = claykiln_import::from_bytes(&gltf, |_| Ok(vec![0; 35]), &ImportOptions::default());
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
        (br#"{"scene": NaN}"#, "JSON: it is malformed: expected value at line 1 column 11"),
        (b"solid cube", "neither GLB nor JSON"),
    ] {
        assert!(refusal(bytes).contains(expected), "{}", refusal(bytes));
    }
}

#[test]
fn a_required_extension_that_is_not_read_is_refused_by_name() {
    for name in ["ACME_glow", "KHR_interactivity"] {
        let mut document = Document::triangle();
        document.json["extensionsRequired"] = json!(["KHR_materials_unlit", name]);
        let expected = format!("the file needs {name}, which is not supported; --best-effort");
        assert!(document.refusal().starts_with(&expected), "{}", document.refusal());
    }
}

#[test]
fn a_required_refinement_of_materials_is_only_a_warning() {
    let mut document = Document::triangle();
    document.json["extensionsUsed"] = json!(["KHR_materials_dispersion"]);
    document.json["extensionsRequired"] = json!(["KHR_materials_dispersion"]);
    let imported = document.import();
    assert_eq!(geometry(&imported).positions, TRIANGLE);
    let expected = "extensionsRequired: KHR_materials_dispersion is not supported, and is ignored";
    assert_eq!(warnings(&imported), expected);
}

#[test]
fn a_buffer_that_is_a_git_lfs_pointer_says_so() {
    let pointer =
        |_: &str| Ok(b"version https://git-lfs.github.com/spec/v1\noid sha256:00".to_vec());
    let text = Document::triangle().gltf("a.bin");
    let refusal =
        claykiln_import::from_bytes(text.as_bytes(), pointer, &Default::default()).unwrap_err();
    assert!(refusal.to_string().starts_with("buffers[0]: cannot read \"a.bin\": it is a Git LFS"));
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
fn a_network_uri_never_reaches_the_resolver() {
    for uri in ["https://host.invalid/a.bin", "//host.invalid/a.bin", "\\\\host.invalid\\a.bin"] {
        let text = Document::triangle().gltf(uri);
        let result =
            claykiln_import::from_bytes(text.as_bytes(), |_| unreachable!(), &Default::default());
        assert!(matches!(result, Err(ImportError::Forbidden { .. })), "{uri}");
    }
}
