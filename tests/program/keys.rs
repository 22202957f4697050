//! The JSON that scripts read. A key may be added; none of these may go or change its type.

use serde_json::{Value, json};

use crate::folder::*;

/// Checks that `actual` has every key of `example`, each with a value of the same type.
#[track_caller]
fn assert_like(actual: &Value, example: &Value, at: &str) {
    match example {
        Value::Object(keys) => {
            for (key, example) in keys {
                let at = format!("{at}/{key}");
                let Some(actual) = actual.get(key) else { panic!("{at} is missing") };
                assert_like(actual, example, &at);
            }
        }
        Value::Array(items) => assert_like(&actual[0], &items[0], &format!("{at}/0")),
        _ => {
            let kind = |it: &Value| [it.is_u64(), it.is_f64(), it.is_string(), it.is_boolean()];
            assert!(kind(actual) == kind(example), "{at} is {actual}, which is unlike {example}");
        }
    }
}

#[test]
fn the_statistics_keep_their_keys() {
    let run = Folder::new().run(
        "bench square.gltf --backend vulkan --size 48x32 --frames 80 --warmup 0 --json \
         --target-fps 1e9",
    );
    let unix_only = if cfg!(unix) { json!(0.5) } else { Value::Null };
    let what_ran = json!({
        "version": 1, "backend": "", "device": "", "driver": "", "tier": "", "raster": "",
        "path": "", "size": [1], "samples": 1, "frames": 1,
    });
    let counts = json!({
        "draw_calls": 1, "dispatches": 1, "instances_total": 1, "instances_visible": 1,
        "triangles_drawn": 1, "vertices_deformed": 1, "pipelines_created_in_frames": 1,
        "clusters": {"early": 1, "late": 1, "mirror": 1, "shadows": 1},
    });
    let costs = json!({
        "frame_ms": {"mean": 0.5, "p50": 0.5, "p99": 0.5}, "cpu_ms": unix_only,
        "descriptor_writes": 0.5, "descriptor_update_us": 0.5, "uploaded_bytes": 0.5,
        "first_frame_s": 0.5, "peak_rss_mb": unix_only, "gpu_memory_mb": 0.5,
        "passes": [{"name": "", "gpu_ms": 0.5}],
    });
    let quality = json!({"quality": {
        "preset": "", "target_fps": 0.5, "level": 1, "frames_at_level": [1],
        "decisions": [{"frame": 1, "time_s": 0.5, "level": 1, "reason": "", "cost_ms": 0.5}],
    }});
    for example in [what_ran, counts, costs, quality] {
        assert_like(&run.json(), &example, "");
    }
}

#[test]
fn pipelines_keeps_its_keys() {
    let run = Folder::new().run("pipelines square.gltf --json");
    let example = json!({
        "version": 1, "backend": "", "device": "", "requested": 1, "created": 1,
        "unique_shaders": 1, "threads": 1, "seconds": 0.5, "cache": "",
    });
    assert_like(&run.json(), &example, "");
}

#[test]
fn compare_keeps_its_keys() {
    let folder = Folder::new();
    folder.draw("square.gltf", "");
    let run = folder.run("compare drawn.png drawn.png --json");
    assert_like(&run.json(), &json!({"mean_flip": 0.5, "window_flip": 0.5, "same": true}), "");
}

#[test]
fn doctor_keeps_its_keys() {
    let folder = Folder::new();
    let device = json!({
        "backend": "", "index": 1, "name": "", "kind": "", "driver": "", "uuid": "",
        "tiers": [""], "rasters": [""],
    });
    assert_like(&folder.run("doctor --json").json(), &json!({"devices": [device]}), "");

    let run = exits(0, &mut without_driver(folder.command("doctor --json")));
    let example = json!({
        "unavailable": [{"backend": "", "reason": ""}],
        "auto": {"backend": "", "name": ""},
        "advice": [""],
    });
    assert_like(&run.json(), &example, "");
}
