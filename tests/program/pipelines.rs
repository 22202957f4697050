//! `pipelines`, and the cache that it fills.

use crate::folder::*;

#[test]
fn a_second_run_is_warm_and_a_damaged_cache_is_built_again_with_the_same_picture() {
    let folder = Folder::new();
    let build = || folder.run("pipelines square.gltf --cache-dir kept --json").json();
    let draw = || {
        folder.run("render square.gltf -o a.png --size 48x32 --backend vulkan --cache-dir kept");
        folder.read("a.png")
    };
    let (cold, warm) = (build(), build());
    assert_eq!([&cold["cache"], &warm["cache"]], ["cold", "warm"]);
    assert!(cold["created"].as_u64() > Some(0) && cold["created"] == warm["created"]);

    let entries = || std::fs::read_dir(folder.path("kept/pipelines")).unwrap().flatten();
    let (kept, expected) = (entries().count(), draw());
    assert_eq!(entries().count(), kept, "drawing needs no shader that was not listed");
    entries().for_each(|entry| std::fs::write(entry.path(), "damaged").unwrap());
    assert_eq!(build()["cache"], "rejected");
    entries().for_each(|entry| std::fs::write(entry.path(), "").unwrap());
    assert!(draw() == expected);
}

#[test]
fn synthetic_requests_come_down_to_far_fewer_pipelines() {
    let folder = Folder::new();
    let [dynamic, baked] = ["", "--dynamic-state off --order adjacent"].map(|options| {
        let words =
            format!("pipelines --synthetic 96 --threads 2 --cache-dir kept --json {options}");
        let figures = folder.run(&words).json();
        assert!(figures["threads"] == 2 && figures["seconds"].as_f64() > Some(0.0));
        ["unique_shaders", "created", "requested"].map(|key| figures[key].as_u64().unwrap())
    });
    assert!(dynamic.is_sorted() && dynamic[1] < baked[1] && baked[1] < 96, "{dynamic:?} {baked:?}");
    assert_eq!([dynamic[0], dynamic[2]], [baked[0], 96]);
}

#[test]
fn it_needs_something_to_build_and_a_device_to_build_for() {
    let folder = Folder::new();
    exits(2, &mut folder.command("pipelines"));
    exits(2, &mut folder.command("pipelines --synthetic 2000000"));
    let run = exits(1, &mut folder.command("pipelines square.gltf --backend reference"));
    assert!(run.stderr.contains("has no pipelines"), "{}", run.stderr);
}
