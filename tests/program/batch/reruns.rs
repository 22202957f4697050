//! Skipping, shards and kills.

use std::{process::Stdio, time::Duration};

use super::*;

fn start(folder: &Folder, arguments: &str) -> Running {
    let mut command = folder.command(&format!("batch --out out {PLAIN} {arguments}"));
    Running(command.stderr(Stdio::null()).spawn().unwrap())
}

fn contents(folder: &Folder) -> Vec<(Vec<u8>, String)> {
    folder.results().into_iter().map(|name| (folder.read(&format!("out/{name}")), name)).collect()
}

#[test]
fn a_rerun_draws_only_what_is_missing_or_has_changed() {
    let folder = Folder::new();
    let drawn_by = |options: &str| {
        let drawn = || folder.report("report").iter().filter(|it| it["status"] == "drawn").count();
        let before = if folder.path("out").exists() { drawn() } else { 0 };
        folder.batch(0, &format!("square.gltf --turntable 3 --depth {options}"));
        drawn() - before
    };
    assert_eq!([drawn_by(""), drawn_by(""), drawn_by("--cache-dir other")], [3, 0, 0]);
    std::fs::remove_file(folder.path("out/square.gltf/000001.depth.npy")).unwrap();
    folder.write("out/square.gltf/000002.png", "cut short");
    assert_eq!([drawn_by(""), drawn_by("")], [2, 0]);
    // The report still has the first settings' lines, but the files are no longer theirs.
    assert_eq!([drawn_by("--exposure 1"), drawn_by(""), drawn_by("--ids")], [3, 3, 3]);

    let sky = |grey: f32| image::Rgb32FImage::from_pixel(8, 4, [grey; 3].into());
    sky(0.5).save(folder.path("sky.hdr")).unwrap();
    assert_eq!([drawn_by("--env sky.hdr"), drawn_by("--env sky.hdr")], [3, 0]);
    for edited in ["square.gltf", "square.bin", "sky.hdr"] {
        folder.write(edited, folder.read(edited));
        assert_eq!(drawn_by("--env sky.hdr"), 3, "{edited}");
    }
}

#[test]
fn a_list_that_changes_has_only_its_new_cameras_drawn() {
    let folder = Folder::new();
    for (heights, expected) in [(&[0, 1][..], [2, 0, 0]), (&[0, 2, 3], [2, 1, 0])] {
        let cameras = Vec::from_iter(heights.iter().map(|y| serde_json::json!({"eye": [0, y, 4]})));
        folder.write("c.json", serde_json::json!({"version": 1, "cameras": cameras}).to_string());
        assert_counts(&folder.batch(0, "square.gltf --cameras c.json"), expected);
    }
}

#[test]
fn shards_that_run_at_once_make_what_one_run_does() {
    const JOB: &str = "square.gltf twin.gltf --turntable 5 --ids";
    let [whole, split] = [(); 2].map(|()| Folder::new());
    for folder in [&whole, &split] {
        folder.write("twin.gltf", folder.read("square.gltf"));
    }
    whole.batch(0, JOB);
    let shards = [0, 1, 2].map(|index| start(&split, &format!("{JOB} --shard {index}/3")));
    for (index, mut shard) in shards.into_iter().enumerate() {
        assert!(shard.0.wait().unwrap().success());
        assert_eq!(split.drawn(&format!("report-{index}-of-3")), [3, 3, 4][index]);
    }
    assert!(contents(&split) == contents(&whole) && whole.results().len() == 20);
    assert_counts(&split.batch(0, &format!("{JOB} --shard 1/2")), [0, 5, 0]);
    assert_counts(&split.batch(0, &format!("{JOB} --shard 0/11")), [0, 0, 0]);
}

#[test]
fn a_killed_batch_leaves_only_whole_files_and_a_rerun_finishes() {
    const VIEWS: usize = 1200;
    let job = &format!("square.gltf --turntable {VIEWS} --depth --post off --ambient 1");
    let [killed, spared] = [(); 2].map(|()| Folder::new());
    spared.batch(0, job);
    let expected = contents(&spared);

    let mut batch = start(&killed, job);
    while !killed.path("out/square.gltf/000020.png").exists() {
        assert!(batch.0.try_wait().unwrap().is_none(), "the batch ended by itself");
        std::thread::sleep(Duration::from_millis(1));
    }
    drop(batch);
    let mut left = contents(&killed);
    left.retain(|(_, name)| !name.starts_with(".unfinished/"));
    assert!(left.len() < expected.len(), "the kill came too late");
    assert!(left.iter().all(|file| expected.contains(file)));

    let finished = killed.drawn("report");
    // As a kill and a full disk can leave them.
    killed.write("out/.unfinished/half", "half");
    killed.write("out/report.jsonl", [&killed.read("out/report.jsonl")[..], b"{\"vers"].concat());
    assert_counts(&killed.batch(0, job), [VIEWS - finished, finished, 0]);
    assert!(finished > 0 && contents(&killed) == expected);
    assert_eq!(killed.drawn("report"), VIEWS);
    assert_eq!(killed.names_in("out"), [".claykiln", "report.jsonl", "square.gltf"]);
}

#[test]
fn a_shard_that_is_still_running_is_not_started_again() {
    let folder = Folder::new();
    folder.write("out/report.jsonl", "");
    let report =
        std::fs::File::options().append(true).open(folder.path("out/report.jsonl")).unwrap();
    report.lock().unwrap();
    assert!(folder.batch(1, "square.gltf").stderr.contains("another batch is writing"));
}

#[test]
fn a_report_of_another_program_is_left_as_it_is() {
    let folder = Folder::new();
    folder.write("out/report.jsonl", r#"{"version":1,"loss":0.25}"#);
    assert!(folder.batch(1, "square.gltf").stderr.contains("is not a batch's report"));
    assert_eq!(folder.read("out/report.jsonl"), br#"{"version":1,"loss":0.25}"#);
}

#[test]
fn what_fell_back_to_the_reference_is_drawn_again_once_there_is_a_driver() {
    let folder = Folder::new();
    let batch = || folder.command("batch square.gltf --out out --size 8x8 --post off --ambient 1");
    assert_counts(&exits(0, &mut without_driver(batch())), [1, 0, 0]);
    assert_counts(&exits(0, &mut without_driver(batch())), [0, 1, 0]);
    // By its number, a software driver serves too.
    assert_counts(&exits(0, batch().args(["--device", "0"])), [1, 0, 0]);
    assert_counts(&exits(0, &mut without_driver(batch())), [0, 1, 0]);
    let report = folder.report("report");
    assert_eq!(Vec::from_iter(report.iter().map(|line| &line["backend"])), ["reference", "vulkan"]);
}

#[test]
fn labels_that_may_mislead_are_warned_of() {
    let folder = Folder::new();
    for (options, expected) in [
        ("--depth --motion --time 0.5", None),
        ("--depth --motion", Some("so all motion is zero")),
        ("--depth --eye 0,0,9", Some("square.gltf.motion.npy is from an earlier run")),
        ("--depth --label-format exr", Some("2 files, out/square.gltf.depth.npy to")),
        ("--frames 2 --time 5", Some("its animation is over by --time")),
    ] {
        folder.write("out/report.jsonl", "");
        folder.batch(0, &format!("square.gltf {options}"));
        let report = folder.report("report");
        let warning = report.iter().rev().find_map(|line| line["message"].as_str());
        assert_eq!(warning.is_some(), expected.is_some(), "{options}: {warning:?}");
        assert!(warning.unwrap_or("").contains(expected.unwrap_or("")), "{options}: {warning:?}");
    }
}
