//! `bench`: its statistics, and the frames that it times.

use claykiln_golden::inputs::{path_in, sweep};

use crate::folder::*;

#[test]
fn the_statistics_say_what_ran_and_what_it_took() {
    let folder = Folder::new();
    let run = folder.run(
        "bench square.gltf --backend vulkan --tier compat --raster hardware --size 48x32 \
         --frames 6 --warmup 2 --json --stats a.json",
    );
    let stats = run.json();
    assert_eq!(stats, folder.json("a.json"));
    for (key, expected) in [("backend", "vulkan"), ("tier", "compat"), ("raster", "hardware")] {
        assert_eq!(stats[key], expected);
    }
    for (key, expected) in [
        ("frames", 6),
        ("samples", 1),
        ("instances_total", 1),
        ("instances_visible", 1),
        ("triangles_drawn", 2),
        ("pipelines_created_in_frames", 0),
    ] {
        assert_eq!(stats[key], expected, "{key}");
    }
    assert_eq!(stats["descriptor_writes"], 0.0);
    for pointer in [
        "/draw_calls",
        "/dispatches",
        "/frame_ms/mean",
        "/frame_ms/p50",
        "/frame_ms/p99",
        "/first_frame_s",
        "/gpu_memory_mb",
        "/passes/0/gpu_ms",
    ] {
        assert!(stats.pointer(pointer).and_then(|value| value.as_f64()) > Some(0.0), "{pointer}");
    }
    assert_eq!(stats["cpu_ms"].is_f64() && stats["peak_rss_mb"].is_f64(), cfg!(unix));
}

#[test]
fn each_effect_adds_its_passes_and_post_off_has_none() {
    let folder = Folder::new();
    let effects = ["taa", "bloom select", "defocus gather", "motion blur", "upscale"];
    for (options, expected) in [
        ("", [true, true, false, false, false]),
        ("--post off", [false; 5]),
        (
            "--post off --focus 2 --shutter 0.01 --render-scale 0.5",
            [false, false, true, true, true],
        ),
    ] {
        let plain = "--backend vulkan --size 48x32 --frames 2 --warmup 0 --json";
        let passes = folder.run(&format!("bench square.gltf {plain} {options}")).json();
        let passes = passes["passes"].to_string();
        assert_eq!(effects.map(|name| passes.contains(name)), expected, "{options}");
    }
}

#[test]
fn the_animation_loops_and_a_frame_can_be_kept() {
    let folder = Folder::new();
    let run = folder.run(
        "bench square.gltf --backend reference --size 48x32 --background transparent \
         --frames 2 --warmup 0 --png a.png --png-time 3.5",
    );
    assert!(run.stdout.starts_with("2 frames of 48x32 by reference"), "{}", run.stdout);
    assert_eq!(covered(&folder.image("a.png")), [24, 12, 31, 19]);
}

/// `CLAYKILN_BENCH_SCENES` names a folder of the benchmark's scenes, at any scale.
#[test]
#[ignore = "needs the benchmark scenes: CLAYKILN_BENCH_SCENES"]
fn a_benchmark_scene_takes_at_most_seven_draw_calls() {
    let scenes = path_in("CLAYKILN_BENCH_SCENES");
    let files = std::fs::read_dir(scenes).unwrap().map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = files.filter(|path| path.extension() == Some("glb".as_ref())).collect();
    assert!(!scenes.is_empty());
    for scene in sweep(scenes, 3) {
        let folder = Folder::new();
        // The hardware rasteriser is the one that draws.
        let mut command = folder.command(
            "bench --backend vulkan --raster hardware --size 160x90 --frames 1 --warmup 0 --json",
        );
        let stats = exits(0, command.arg(scene.canonicalize().unwrap())).json();
        let count = |key| stats[key].as_u64().unwrap();
        assert!((1..=7).contains(&count("draw_calls")), "{scene:?}: {stats}");
        assert!(count("instances_visible") > 7, "{scene:?}: {stats}");
    }
}

#[test]
fn a_rate_that_is_out_of_reach_takes_the_governor_from_its_preset_to_the_lowest_level() {
    let folder = Folder::new();
    let run = "bench square.gltf --backend vulkan --size 48x32 --frames 80 --warmup 0 --json";
    let stats = folder.run(&format!("{run} --quality medium --target-fps 1e9")).json();
    let (quality, first) = (&stats["quality"], &stats["quality"]["decisions"][0]);
    assert!(quality["preset"] == "medium" && quality["level"] == 0, "{quality}");
    assert!(first["reason"] == "slow" && first["frame"] == quality["frames_at_level"][4]);
    assert_eq!(stats["pipelines_created_in_frames"], 0);
    exits(2, &mut folder.command(&format!("{run} --target-fps 0")));
    exits(2, &mut folder.command("render square.gltf -o a.png --target-fps 60"));
}
