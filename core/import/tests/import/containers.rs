//! The forms that a file and its URIs take.

use std::sync::{Arc, Mutex};

use claykiln_import::{ImportOptions, listing};
use serde_json::json;

use crate::document::*;

/// The bytes of [`TRIANGLE`].
const DATA_URI: &str =
    "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";

#[test]
fn a_uri_may_have_spaces_escapes_other_scripts_and_backslashes() {
    let (document, folder) = (Document::triangle(), tempfile::tempdir().unwrap());
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    for (uri, name) in [
        ("a b.bin", "a b.bin"),
        ("c%20d.bin", "c d.bin"),
        ("100%.bin", "100%.bin"),
        ("a+b#1.bin", "a+b#1.bin"),
        ("模型.bin", "模型.bin"),
        ("%E2%9D%A4.bin", "❤.bin"),
        (".\\sub\\e.bin", "sub/e.bin"),
    ] {
        let path = folder.path().join("model.gltf");
        std::fs::write(folder.path().join(name), &document.buffer).unwrap();
        std::fs::write(&path, document.gltf(uri)).unwrap();
        let imported = claykiln_import::from_path(&path, &ImportOptions::default()).unwrap();
        assert_eq!(geometry(&imported).positions, TRIANGLE, "{uri}");
    }
}

#[test]
fn the_contents_and_not_the_ending_say_what_a_file_is() {
    let (document, folder) = (Document::triangle(), tempfile::tempdir().unwrap());
    for name in ["a.GLB", "b.GlTf", "c"] {
        for bytes in [document.glb(), document.gltf(DATA_URI).into()] {
            std::fs::write(folder.path().join(name), bytes).unwrap();
            let imported =
                claykiln_import::from_path(folder.path().join(name), &ImportOptions::default());
            assert_eq!(geometry(&imported.unwrap()).positions, TRIANGLE);
        }
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let text = format!("\u{feff}{}", Document::triangle().gltf(DATA_URI).replace('\n', "\r\n"));
    assert_eq!(geometry(&import_alone(text.as_bytes()).unwrap()).positions, TRIANGLE);
}

#[test]
fn integers_may_be_written_with_a_point() {
    let mut document = Document::triangle();
    document.json["nodes"][0]["mesh"] = json!(0.0);
    document.json["accessors"][0]["count"] = json!(3.0);
    document.json["accessors"][0]["componentType"] = json!(5126.0);
    document.primitive()["mode"] = json!(4.0);
    assert_eq!(document.geometry().positions, TRIANGLE);
}

#[test]
fn a_second_buffer_comes_from_the_resolver() {
    let mut document = Document::triangle();
    document.indices(U8, &[0_u8, 1, 2]);
    document.push("buffers", json!({"uri": "my%20indices.bin", "byteLength": 3}));
    document.json["bufferViews"][1] = json!({"buffer": 1, "byteLength": 3});
    let resolver = |name: &str| {
        assert_eq!(name, "my indices.bin");
        Ok(vec![2, 0, 1])
    };
    let imported =
        claykiln_import::from_bytes(&document.glb(), resolver, &ImportOptions::default());
    assert_eq!(geometry(&imported.unwrap()).indices, [2, 0, 1]);
}

#[test]
fn the_listing_names_each_local_file_once_as_the_resolver_would_get_it() {
    let mut document = Document::triangle();
    let local = ["a%20b.png", "..\\c.png", "a b.png", "file:///d.png"];
    for uri in local.into_iter().chain([DATA_URI, "https://host.invalid/e.png", "//host.invalid/f"])
    {
        document.texture(json!({"uri": uri}));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    for contents in [document.glb(), format!("\u{feff}{}", document.gltf(DATA_URI)).into()] {
        std::fs::write(&file, contents).unwrap();
        assert_eq!(listing::named_by(file.path()), ["a b.png", "../c.png", "/d.png"]);
    }
}

#[test]
fn an_unknown_optional_extension_is_named_and_ignored() {
    let mut document = Document::triangle();
    document.json["asset"]["version"] = "2.1".into();
    document.json["extensionsUsed"] = json!(["ACME_glow", "KHR_materials_unlit"]);
    document.json["nodes"][0]["extensions"] = json!({"ACME_glow": {"amount": [1, {}]}});
    let imported = document.import();
    assert_eq!(geometry(&imported).positions, TRIANGLE);
    assert_eq!(warnings(&imported), "extensionsUsed: ACME_glow is not supported, and is ignored");
}

#[test]
fn progress_rises_to_one() {
    let mut document = Document::triangle();
    let texture = document.embedded_texture(&png([0; 4]));
    document.material(json!({"emissiveTexture": {"index": texture}}));
    let shares = Arc::new(Mutex::new(Vec::new()));
    let (mut options, seen) = (ImportOptions::default(), shares.clone());
    options.progress = Some(Arc::new(move |share| seen.lock().unwrap().push(share)));
    claykiln_import::from_bytes(&document.glb(), |_| unreachable!(), &options).unwrap();
    let shares = shares.lock().unwrap();
    assert!(shares.len() == 3 && shares.is_sorted() && shares[2] == 1.0, "{shares:?}");
}

#[test]
fn the_last_of_two_equal_keys_wins() {
    let document = Document::triangle();
    let text = document.gltf("b.bin").replace(r#""mesh": 0"#, r#""name":"a","mesh":0,"name":"b""#);
    let text = text.replace(r#""uri":"#, r#""uri":"a.bin","uri":"#);
    let resolver = |name: &str| Ok(if name == "b.bin" { document.buffer.clone() } else { vec![] });
    let imported =
        claykiln_import::from_bytes(text.as_bytes(), resolver, &Default::default()).unwrap();
    assert_eq!(node(&imported, 0).1.name.as_deref(), Some("b"));
    assert_eq!(claykiln_import::listing::named_in(text.as_bytes()), ["b.bin"]);
}

#[test]
fn the_best_effort_draws_a_file_whose_required_extension_is_unknown() {
    let mut document = Document::triangle();
    document.json["extensionsRequired"] = serde_json::json!(["ACME_\u{1b}[2Jteleport"]);
    let refusal = document.refusal();
    assert!(refusal.contains(r"ACME_\u{1b}[2Jteleport") && refusal.contains("--best-effort"));
    let imported = document.import_with(|options| options.best_effort = true).unwrap();
    assert_eq!(geometry(&imported).triangle_count(), 1);
    assert!(warnings(&imported).contains("teleport is not supported"));
}
