//! Small files that ask for a great deal, each refused before it is given any.

use std::time::Instant;

use claykiln_import::{ImportError, ImportOptions, Imported};
use serde_json::{Value, json};

use crate::{
    basis, capped::within_two_gibibytes, document::*, draco, instancing, ktx2_file::Ktx2File,
    meshopt,
};

const HEAD: &str = r#"{"asset": {"version": "2.0"}, "#;

fn changed(mut document: Document, change: impl FnOnce(&mut Value)) -> Vec<u8> {
    change(&mut document.json);
    document.glb()
}

fn zeros(count: u64) -> Value {
    json!({"type": "VEC3", "componentType": F32, "count": count})
}

/// Each image is on a material of its own.
fn with_images(image: &[u8], count: usize) -> Vec<u8> {
    let mut document = Document::triangle();
    let primitives = (0..count).map(|_| {
        let texture = document.embedded_texture(image);
        let material = document.push("materials", json!({"emissiveTexture": {"index": texture}}));
        json!({"attributes": {"POSITION": 0}, "material": material})
    });
    document.json["meshes"][0]["primitives"] = primitives.collect();
    document.glb()
}

fn png_header(side: u32, data_bytes: usize) -> Vec<u8> {
    let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[8, 6, 0, 0, 0]].concat();
    png_of_chunks(&[(b"IHDR", &header), (b"IDAT", &vec![0; data_bytes])])
}

fn ktx2_header(side: usize) -> Vec<u8> {
    Ktx2File { size: [side; 2], ..Ktx2File::uastc([4, 4], &[&[[0; 4]]]).with_zstd() }.bytes()
}

/// The stream's own header claims `faces`, and so do its accessors if `is_declared`.
fn draco_of(faces: u32, is_declared: bool) -> Vec<u8> {
    let mut document = draco::compressed(draco::SEQUENTIAL);
    let varint =
        [0, 7, 14, 21, 28].map(|bit| (faces >> bit) as u8 & 0x7f | u8::from(bit < 28) << 7);
    let stream = [&b"DRACO\x02\x02\x01\0\0\0"[..], &varint, &varint, &[0; 64]].concat();
    let view = document.view(&stream);
    document.primitive()["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = view.into();
    if is_declared {
        document.json["accessors"][1]["count"] = faces.into();
        document.json["accessors"][3]["count"] = (3 * faces).into();
    }
    document.glb()
}

/// So that each file meets the limit that it is made for, whatever memory there is.
fn within_sixteen_gibibytes(file: &[u8]) -> Result<Imported, ImportError> {
    let mut options = ImportOptions::default();
    options.max_decoded_bytes = 16 << 30;
    claykiln_import::from_bytes(file, |_| Ok(Vec::new()), &options)
}

fn bombs() -> Vec<(Vec<u8>, &'static str)> {
    let triangle = Document::triangle;
    let deep = "[".repeat(1_000_000);
    let graph = r#""materials": [{"extensions": {"CLAYKILN_materials_graph": {"graph": "#;
    vec![
        (
            format!(r#"{HEAD}"nodes": [{}{{}}]}}"#, "{},".repeat(1 << 25)).into(),
            "the JSON is too large: 33554436 objects and arrays; the limit is 33554432",
        ),
        (format!(r#"{HEAD}"extras": {deep}"#).into(), "JSON: the file is cut off"),
        (format!("{HEAD}{graph}{deep}").into(), "JSON: it is nested more than 128 deep"),
        (
            changed(triangle(), |json| json["accessors"][0] = zeros(1 << 40)),
            "accessors[0] is too large: 1099511627776 elements; the limit is 268435456",
        ),
        (
            changed(triangle(), |json| {
                json["accessors"][0] = zeros(1 << 28);
                json["meshes"][0]["primitives"][0]["targets"] =
                    vec![json!({"POSITION": 0}); 100].into();
            }),
            "meshes[0].primitives[0] is too large: with it the file needs",
        ),
        (
            changed(instancing::instanced(), |json| {
                json["accessors"][1] = zeros(1 << 26);
                let attributes = json!({"TRANSLATION": 1});
                json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
                    attributes;
            }),
            "with nodes[0] the scene is too large: 67108864 instances of primitives",
        ),
        (
            changed(triangle(), |json| {
                json["meshes"][0]["primitives"] =
                    vec![json!({"attributes": {"POSITION": 0}}); 8192].into();
                (json["nodes"], json["scenes"]) =
                    (vec![json!({"mesh": 0}); 8192].into(), json!([]));
            }),
            "with nodes[4096] the scene is too large",
        ),
        (
            changed(triangle(), |json| {
                json["meshes"][0]["weights"] = vec![0; 100_000].into();
                (json["nodes"], json["scenes"]) =
                    (vec![json!({"mesh": 0}); 50_000].into(), json!([]));
            }),
            "is too large: with it the file needs",
        ),
        (
            changed(triangle(), |json| {
                json["meshes"][0]["primitives"][0]["targets"] = vec![json!({}); 100_000].into();
                (json["nodes"], json["scenes"]) =
                    (vec![json!({"mesh": 0}); 50_000].into(), json!([]));
            }),
            "is too large: with it the file needs",
        ),
        (
            with_images(&png_header(32_768, 0), 1),
            "images[0] is too large: 32768x32768; the limit is 16384",
        ),
        (
            with_images(&png_header(16_384, 40_000), 20),
            "images[7] is too large: with it the file needs",
        ),
        (with_images(&ktx2_header(1 << 20), 1), "images[0] is too large: 1048576x1048576"),
        (with_images(&ktx2_header(16_384), 20), "images[7] is too large: with it the file needs"),
        (
            changed(meshopt::compressed(meshopt::KHR, "TRIANGLES"), |json| {
                json["bufferViews"][1]["extensions"][meshopt::KHR]["count"] = (1 << 28).into();
            }),
            "bytes of meshopt data cannot hold 3221225472",
        ),
        (
            changed(triangle(), |json| {
                json["cameras"] = json!([{"name": "a".repeat(1 << 20)}]);
                json["nodes"] = vec![json!({"camera": 0}); 20_000].into();
            }),
            "cameras is too large",
        ),
        (draco_of(1 << 30, false), "meshes[0].primitives[0]: its Draco data is damaged"),
        (draco_of(80_000_000, true), "meshes[0].primitives[0]: its Draco data is damaged"),
    ]
}

/// `--nocapture` shows how long each took.
#[test]
fn every_bomb_is_refused_within_the_cap() {
    within_two_gibibytes(|| {
        for (file, expected) in bombs() {
            let start = Instant::now();
            let refusal =
                within_sixteen_gibibytes(&file).map(|it| it.warnings).unwrap_err().to_string();
            println!("{:8.1?} {refusal}", start.elapsed());
            assert!(refusal.contains(expected), "expected {expected}");
        }
    });
}

/// Each is valid, and needs between 2 and 16 GiB.
#[cfg(target_os = "linux")]
#[test]
fn the_default_limit_follows_the_memory_that_the_process_may_use() {
    let instances = |count, name: String| {
        changed(instancing::instanced(), |json| {
            (json["accessors"][1], json["nodes"][0]["name"]) = (zeros(count), name.into());
            let attributes = json!({"TRANSLATION": 1});
            json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
        })
    };
    let in_triangle = |change: fn(&mut Value)| changed(Document::triangle(), change);
    within_two_gibibytes(|| {
        assert_eq!(ImportOptions::default().max_decoded_bytes, 1 << 30);
        for file in [
            in_triangle(|json| json["accessors"][0] = zeros(60_000_000)),
            in_triangle(|json| {
                json["accessors"][0] = zeros(9000);
                let targets = vec![json!({"POSITION": 0}); 40_000];
                json["meshes"][0]["primitives"][0]["targets"] = targets.into();
            }),
            in_triangle(|json| {
                let times = json!({"type": "SCALAR", "componentType": F32, "count": 1 << 28});
                json["accessors"] = json!([json["accessors"][0], times, zeros(1 << 28)]);
                json["animations"] = json!([{
                    "samplers": [{"input": 1, "output": 2}],
                    "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
                }]);
            }),
            instances(4_000_000, String::new()),
            instances(40_000, "a".repeat(100_000)),
            with_images(&png_header(16_384, 40_000), 2),
            format!(r#"{HEAD}"materials": [{}{{}}]}}"#, "{},".repeat(20_000_000)).into(),
        ] {
            let refusal = import_alone(&file).map(drop).unwrap_err().to_string();
            assert!(refusal.contains("of memory; the limit is 1073741824"), "{refusal}");
        }
    });
}

#[test]
fn an_image_that_lacks_the_data_for_its_size_is_left_out_within_the_cap() {
    within_two_gibibytes(|| {
        for header in [png_header(16_384, 1000), ktx2_header(16_384)] {
            let start = Instant::now();
            let imported = within_sixteen_gibibytes(&with_images(&header, 7)).unwrap();
            println!("{:8.1?} {}", start.elapsed(), imported.warnings[0]);
            assert_eq!(imported.warnings.len(), 7);
        }
    });
}

/// To check the keyframes for each clip would take hours.
#[test]
fn any_number_of_clips_may_share_one_long_list_of_keyframes() {
    const KEYS: u64 = 1 << 22;
    let mut document = Document::triangle();
    let times = json!({"type": "SCALAR", "componentType": F32, "count": KEYS});
    let [input, output] = [times, zeros(KEYS)].map(|it| document.push("accessors", it));
    let animation = json!({
        "samplers": [{"input": input, "output": output}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
    });
    document.json["animations"] = vec![animation; 50_000].into();
    assert_eq!(document.import().scene.clips().len(), 50_000);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_only_as_far_as_the_limit() {
    use std::{io::Write, os::fd::AsRawFd};
    let mut options = ImportOptions::default();
    options.max_decoded_bytes = 2000;
    // It stays open, so to read to its end would never finish.
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&[b' '; 3000]).unwrap();
    let refusal = claykiln_import::from_path(format!("/dev/fd/{}", reader.as_raw_fd()), &options);
    assert!(refusal.unwrap_err().to_string().ends_with("too many bytes; the limit is 2000"));
}

#[test]
fn what_is_not_read_may_be_nested_to_any_depth() {
    let text = format!(r#"{HEAD}"extras": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(import_alone(text.as_bytes()).unwrap().warnings, []);
}

#[test]
fn the_callers_limit_holds_for_files_and_for_what_they_decode_to() {
    let mut options = ImportOptions::default();
    options.max_decoded_bytes = 20_000;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    std::fs::write(&path, Document::triangle().gltf("a.bin")).unwrap();
    std::fs::write(folder.path().join("a.bin"), [0; 20_001]).unwrap();
    let refusal = claykiln_import::from_path(&path, &options).unwrap_err().to_string();
    assert!(refusal.starts_with("buffers[0] is too large: it has 20001 bytes"), "{refusal}");

    let image = basis::textured(&ktx2_header(64));
    let refusal = image.import_with(|it| *it = options).unwrap_err().to_string();
    assert!(refusal.starts_with("images[1] is too large"), "{refusal}");
}
