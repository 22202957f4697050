//! Nothing is replaced, renamed or left out in silence.

use serde_json::json;

use super::{inputs::with_copies, *};

#[test]
fn a_name_never_changes_and_never_goes_to_another_scene() {
    let folder = with_copies(&["x/model.gltf", "y/model.gltf", "z/b.gltf"]);
    assert_counts(&folder.batch(0, "x"), [1, 0, 0]);
    assert_counts(&folder.batch(0, "y"), [1, 0, 0]);
    assert_counts(&folder.batch(0, "x y z"), [1, 2, 0]);
    assert_counts(&folder.batch(1, "x /mistyped/a.gltf"), [0, 1, 1]);
    let names = ["model.gltf.png", "y/model.gltf.png", "z/b.gltf.png"];
    assert_eq!(folder.results(), names);

    // Not when the reports go, nor when the models and the pictures move together.
    std::fs::remove_file(folder.path("out/report.jsonl")).unwrap();
    let moved = Folder::new();
    for name in ["x", "y", "z", "out"] {
        std::fs::rename(folder.path(name), moved.path(name)).unwrap();
    }
    assert_counts(&moved.batch(0, "y z x"), [3, 0, 0]);
    assert_eq!(moved.results(), names);
}

#[test]
fn a_folder_with_only_a_report_of_version_1_keeps_its_names_and_its_files() {
    let folder = with_copies(&["deep/square.gltf", "other/square.gltf"]);
    folder.write("square.gltf", folder.read("deep/square.gltf"));
    folder.write("out/report.jsonl", include_str!("../fixtures/report-1.jsonl"));
    folder.write("out/square.gltf.png", "an earlier picture");
    assert_counts(&folder.batch(0, "other"), [1, 0, 0]);
    assert_eq!(folder.read("out/square.gltf.png"), b"an earlier picture");
    assert_counts(&folder.batch(0, "square.gltf"), [1, 0, 0]);
    assert_eq!(folder.results(), ["other/square.gltf.png", "square.gltf.png"]);
    assert_eq!(covered(&folder.image("out/square.gltf.png")), [20, 12, 27, 19]);
}

#[test]
fn the_records_of_version_1_are_read() {
    let folder = with_copies(&["m/a.gltf"]);
    folder.write("out/.claykiln/names/000000.json", include_str!("../fixtures/names-1.json"));
    folder.write("out/.claykiln/written/1.jsonl", include_str!("../fixtures/written-1.jsonl"));
    folder.write("out/first/a.gltf.png", "an earlier picture");
    assert_counts(&folder.batch(0, "m"), [1, 0, 0]);
    assert_eq!(folder.results(), ["first/a.gltf.png"]);
}

#[test]
fn only_what_a_batch_wrote_is_replaced() {
    let folder = with_copies(&["out/a.gltf", "out/b.gltf", "out/c.gltf"]);
    folder.write("out/a.gltf.png", "a texture");
    assert_counts(&folder.batch(1, "out"), [2, 0, 1]);
    folder.write("out/b.gltf.json", "notes");
    let run = folder.batch(1, "out --metadata");
    assert_counts(&run, [1, 0, 2]);
    assert!(run.stderr.contains("b.gltf.json: no batch wrote what is there"), "{}", run.stderr);
    assert_eq!(
        [folder.read("out/a.gltf.png"), folder.read("out/b.gltf.json")],
        [&b"a texture"[..], b"notes"]
    );
}

#[test]
fn shards_that_disagree_are_refused_until_a_round_is_over() {
    let folder = with_copies(&["m/b.gltf", "m/c.gltf"]);
    folder.batch(0, "m --shard 0/2");
    assert!(folder.batch(1, "m --shard 1/2 --ids").stderr.contains("shard 0/2 began with other"));
    folder.write("m/a.gltf", folder.read("m/b.gltf"));
    assert!(folder.batch(1, "m --shard 1/2").stderr.contains("shard 0/2 began with other"));
    for arguments in ["0/2", "1/2", "1/2", "0/2 --ids", "1/2 --ids"] {
        folder.batch(0, &format!("m --shard {arguments}"));
    }
    assert_eq!(folder.results().len(), 6);
    folder.batch(0, "m --shard 1/2");
    folder.batch(1, "m --shard 0/2 --ids");
}

#[cfg(unix)]
#[test]
fn links_to_nothing_pipes_and_other_formats_are_named() {
    let folder = with_copies(&["m/a.gltf"]);
    folder.write("m/chair.OBJ", "");
    for (target, link) in [("absent", "m/more"), (".", "m/loop")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    exits(
        0,
        std::process::Command::new("mkfifo").args([folder.path("m/pipe.glb"), folder.path("pipe")]),
    );
    folder.write("list.txt", "m\npipe");
    let run = folder.batch(1, "list.txt");
    assert_counts(&run, [1, 0, 3]);
    for expected in [
        "cannot read m/more",
        "m/pipe.glb: it is not a regular",
        "passed over m/chair.OBJ: only glTF",
    ] {
        assert!(run.stderr.contains(expected), "{}", run.stderr);
    }
}

#[test]
fn a_rerun_marks_the_failures_that_it_mends_and_names_stale_views() {
    let folder = with_copies(&["m/a.gltf"]);
    ["m/b.gltf", "m/c.gltf"].iter().for_each(|name| folder.write(name, "{"));
    folder.batch(1, "m --turntable 8");
    folder.write("m/b.gltf", folder.read("m/a.gltf"));
    let said = folder.batch(1, "m --turntable 4").stderr;
    assert!(
        said.contains("4 files, out/a.gltf/000004.png to out/a.gltf/000007.png, are from"),
        "{said}"
    );
    let report = folder.report("report");
    let with = |status: &str| {
        Vec::from_iter(
            report.iter().filter(|it| it["status"] == status).map(|it| it["scene"].clone()),
        )
    };
    assert_eq!([with("mended"), with("failed")], [vec!["m/b.gltf"], vec!["m/c.gltf"; 2]]);
}

#[cfg(unix)]
#[test]
fn a_picture_is_drawn_again_once_its_texture_can_be_read() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};
    let (folder, mut scene) = (Folder::new(), square());
    scene["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    (scene["textures"], scene["images"]) = (json!([{"source": 0}]), json!([{"uri": "map.png"}]));
    folder.write("square.gltf", scene.to_string());
    image::RgbaImage::new(1, 1).save(folder.path("map.png")).unwrap();
    std::fs::copy(env!("CARGO_BIN_EXE_claykiln"), folder.path("claykiln")).unwrap();
    let allow = |name, mode| {
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap()
    };
    allow(".", 0o777);
    allow("map.png", 0);
    // Root reads anything, and so has to be somebody else.
    let is_root = std::fs::read(folder.path("map.png")).is_ok();
    let batch = || {
        let mut command = std::process::Command::new(folder.path("claykiln"));
        command
            .current_dir(folder.path("."))
            .args(format!("batch square.gltf --out out {PLAIN}").split(' '));
        exits(0, if is_root { command.uid(65534) } else { &mut command })
    };
    assert!(batch().stderr.contains("warnings: 1"));
    assert_counts(&batch(), [0, 1, 0]);
    allow("map.png", 0o644);
    assert_counts(&batch(), [1, 0, 0]);
}

#[test]
fn a_listed_camera_takes_its_target_and_up_from_the_options_and_may_see_nothing() {
    let folder = Folder::new();
    folder.write("c.json", r#"{"version": 1.0, "cameras": [{"eye": [2, 0, 4], "size": [48.0, 32.0]}, {"eye": [2, 0, -4]}]}"#);
    let said = folder.batch(0, "square.gltf --cameras c.json --target 2,0,0 --up 1,0,0").stderr;
    assert_eq!(
        folder.image("out/square.gltf/000000.png"),
        folder.draw("square.gltf", "--eye 2,0,4 --target 2,0,0 --up 1,0,0")
    );
    assert!(said.contains("warning: square.gltf, view 1: the picture shows nothing"), "{said}");
    assert!(
        folder.report("report").iter().any(|line| line["status"] == "warning" && line["view"] == 1)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_greedy_scene_is_refused_and_one_that_still_kills_is_named_by_the_rerun() {
    let (folder, mut greedy) = (with_copies(&["m/a.gltf", "m/c.gltf"]), square());
    greedy["accessors"][0] = json!({"componentType": 5126, "count": 268_435_455, "type": "VEC3"});
    folder.write("m/b.gltf", greedy.to_string());
    folder.write("m/square.bin", folder.read("square.bin"));
    let capped = |options: &str| {
        let mut command = std::process::Command::new("sh");
        let script = format!(
            r#"ulimit -c 0; ulimit -v 2000000; exec "$0" batch m --out out {PLAIN} {options}"#
        );
        command.args(["-c", &script, env!("CARGO_BIN_EXE_claykiln")]).current_dir(folder.path("."));
        command.envs([("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "2")]);
        command
    };
    assert!(
        exits(1, &mut capped("")).stderr.contains("m/b.gltf: meshes[0].primitives[0] is too large")
    );

    assert_eq!(capped("--max-decoded 999999").output().unwrap().status.code(), None);
    for _ in 0..2 {
        let said = exits(1, &mut capped("--max-decoded 999999")).stderr;
        assert!(
            said.contains("m/b.gltf: drawing it ends the process") && said.contains("failed: 1;"),
            "{said}"
        );
    }
}
