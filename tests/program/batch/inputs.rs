//! Files, folders and lists, good and bad.

use serde_json::json;

use super::*;

/// A copy of the square that needs no other file, at each of `paths`.
pub fn with_copies(paths: &[&str]) -> Folder {
    let (folder, mut scene) = (Folder::new(), square());
    let bytes = folder.read("square.bin");
    let escaped = String::from_iter(bytes.iter().map(|byte| format!("%{byte:02x}")));
    scene["buffers"][0]["uri"] = format!("data:application/octet-stream,{escaped}").into();
    paths.iter().for_each(|path| folder.write(path, scene.to_string()));
    folder
}

#[test]
fn folders_are_searched_deeply_and_files_of_one_name_stay_apart() {
    let folder =
        with_copies(&["m/a.gltf", "m/a.GLB", "m/x/y/a.gltf", "m/._a.gltf", "m/a.json", "n/a.gltf"]);
    folder.batch(0, "m m/x/../a.gltf");
    assert_eq!(folder.results(), ["a.GLB.png", "a.gltf.png", "x/y/a.gltf.png"]);
    assert_eq!(folder.report("report").len(), 3);

    std::fs::remove_dir_all(folder.path("out")).unwrap();
    folder.batch(0, "n/a.gltf m/x --ids --format exr");
    let expected = ["m/x/y/a.gltf.exr", "m/x/y/a.gltf.ids.npy", "n/a.gltf.exr", "n/a.gltf.ids.npy"];
    assert_eq!(folder.results(), expected);
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let folder = with_copies(&["m/#1 é.gltf", "m/deep/b.gltf"]);
    let windows = "\u{feff}\"m/#1 é.gltf\" \r\n\r\nm/deep\r\n";
    let utf_16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for (index, list) in
        [b"m/#1 \xc3\xa9.gltf\nm/deep", windows.as_bytes(), &utf_16].iter().enumerate()
    {
        folder.write("lists/files.TXT", list);
        assert_counts(
            &folder.batch(0, "lists/files.TXT"),
            if index == 0 { [2, 0, 0] } else { [0, 2, 0] },
        );
        assert_eq!(folder.results(), ["#1 é.gltf.png", "deep/b.gltf.png"]);
    }
}

#[test]
fn a_bad_file_is_reported_and_the_rest_go_on() {
    let (folder, mut empty) = (Folder::new(), square());
    folder.write("cut.gltf", &folder.read("square.gltf")[..200]);
    empty["meshes"][0]["primitives"] = json!([{"attributes": {}}]);
    folder.write("empty.gltf", empty.to_string());
    let run = folder.batch(1, ". absent.glb --ids");
    assert_counts(&run, [2, 0, 2]);
    assert!(run.stderr.contains("error: cannot read absent.glb"), "{}", run.stderr);
    assert_eq!(covered(&folder.image("out/square.gltf.png")), [20, 12, 27, 19]);

    let report = folder.report("report");
    for line in include_str!("../fixtures/report-1.jsonl").lines() {
        let stored: Value = serde_json::from_str(line).unwrap();
        let is_like = |line: &Value| {
            stored.as_object().unwrap().iter().all(|(key, value)| match (&**key, value.as_str()) {
                ("stamp", _) => line[key].is_string(),
                (_, Some(text)) => line[key].as_str().is_some_and(|found| found.contains(text)),
                _ => line[key] == *value,
            })
        };
        assert!(report.iter().any(is_like), "{line} is not in {report:#?}");
    }
    assert_counts(&folder.batch(1, ". absent.glb --ids"), [0, 2, 2]);
}

#[test]
fn a_name_that_cannot_be_written_spoils_only_its_picture() {
    let folder = Folder::new();
    folder.write("out/square.gltf/000001.png/in the way", "");
    let run = folder.batch(1, "square.gltf --turntable 3");
    assert_counts(&run, [2, 0, 1]);
    assert!(run.stderr.contains("square.gltf, view 1: cannot write"), "{}", run.stderr);
}

#[test]
fn what_would_spoil_every_picture_is_refused_before_any_is_drawn() {
    let folder = Folder::new();
    folder.write("empty/notes.md", "");
    for (arguments, code, expected) in [
        ("empty", 1, "no .gltf or .glb file"),
        ("absent.txt", 1, "cannot read absent.txt"),
        (". --env absent.hdr", 1, "cannot read absent.hdr"),
        (". --shard 4/4", 2, "from 0 to N - 1"),
        (". --turntable 0", 2, "--turntable"),
        (". --turntable 2000 --frames 501", 2, "may have 1000000 views"),
        (". --until 2", 2, "--frames"),
    ] {
        let run = folder.batch(code, arguments);
        assert!(run.stderr.contains(expected), "{arguments}: {}", run.stderr);
        assert!(!folder.path("out").exists());
    }
}
