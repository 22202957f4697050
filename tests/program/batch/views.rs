//! Camera lists, turntables and animations.

use serde_json::json;

use super::*;

fn view(folder: &Folder, name: &str) -> image::RgbaImage {
    folder.image(&format!("out/square.gltf/{name}.png"))
}

#[test]
fn a_list_of_version_1_gives_each_camera() {
    let folder = Folder::new();
    let saved_on_windows = include_str!("../fixtures/cameras-1.json").replace('\n', "\r\n");
    folder.write("cameras.json", format!("\u{feff}{saved_on_windows}"));
    folder.batch(0, "square.gltf --cameras cameras.json");
    let expected = [[16, 8, 31, 23], [20, 16, 27, 23], [8, 5, 23, 12], [20, 12, 27, 19]];
    for (index, expected) in expected.into_iter().enumerate() {
        assert_eq!(covered(&view(&folder, &format!("00000{index}"))), expected, "{index}");
    }
    assert_eq!(view(&folder, "000002").dimensions(), (64, 16));
}

#[test]
fn the_camera_in_a_pictures_metadata_draws_that_picture_again() {
    let folder = Folder::new();
    let options = ["--eye 2,1,3 --intrinsics 52,31,17.25,11.5", "--eye -1,3,2", "--camera flat"];
    let drawn = options.map(|options| {
        let picture = folder.draw("square.gltf", &format!("{options} --metadata m.json"));
        (picture, folder.json("m.json")["camera"].take())
    });
    let cameras = Vec::from_iter(drawn.iter().map(|(_, camera)| camera));
    folder.write("cameras.json", json!({"version": 1, "cameras": cameras}).to_string());
    folder.batch(0, "square.gltf --cameras cameras.json");
    for (index, (picture, _)) in drawn.iter().enumerate() {
        assert!(view(&folder, &format!("00000{index}")) == *picture, "{}", options[index]);
    }
}

#[test]
fn a_bad_list_is_refused_by_its_place() {
    let folder = Folder::new();
    let second = |camera: Value| json!({"version": 1, "cameras": [{"eye": [0, 0, 1]}, camera]});
    let pose = |rows: [[f64; 4]; 4]| second(json!({"world_from_camera": rows}));
    let (x, y, z) = ([1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]);
    for (list, expected) in [
        (json!({"version": 2, "cameras": 0}), "it is of version 2"),
        (json!({"version": 1, "cameras": []}), "it lists no camera"),
        (json!([{"eye": [0, 0, 1]}]), r#"it must be {"version": 1, "cameras": [...]}"#),
        (second(json!({"eye": [0, 0, 1], "traget": [0, 0, 0]})), "unknown field `traget`"),
        (second(json!({"fov": 30})), "cameras[1]: invalid camera: it needs either"),
        (
            second(json!({"eye": [0, 0, 1], "target": [0, 0, 1]})),
            "cameras[1]: invalid camera: its `eye` is at",
        ),
        (
            second(json!({"eye": [0, 0, 1], "size": [0, 9]})),
            "cameras[1]: invalid camera: its `size`",
        ),
        (
            second(json!({"eye": [0, 0, 1], "near": 2, "far": 1})),
            "cameras[1]: invalid camera: it needs 0 <",
        ),
        (pose([x, y, z, [0.0, 0.0, 4.0, 1.0]]), "is it transposed?"),
        (pose([y, x, z, [0.0, 0.0, 0.0, 1.0]]), "scales or mirrors"),
    ] {
        folder.write("cameras.json", list.to_string());
        let stderr = folder.batch(1, "square.gltf --cameras cameras.json").stderr;
        assert!(stderr.contains("cameras.json: ") && stderr.contains(expected), "{stderr}");
    }
}

#[test]
fn a_turntable_goes_round_the_target_from_the_eye() {
    let folder = Folder::new();
    folder.batch(0, "square.gltf --turntable 4 --eye 1,2,3 --target 1,0,0 --metadata");
    for (index, expected) in [[1.0, 3.0], [4.0, 0.0], [1.0, -3.0], [-2.0, 0.0]].iter().enumerate() {
        let metadata = folder.json(&format!("out/square.gltf/00000{index}.json"));
        let along =
            |axis: usize| metadata["camera"]["world_from_camera"][axis][3].as_f64().unwrap();
        let error = [along(0) - expected[0], along(1) - 2.0, along(2) - expected[1]];
        assert!(error.iter().all(|it| it.abs() < 1e-9), "{index}: {metadata}");
    }
}

#[test]
fn a_turntable_with_no_eye_keeps_a_long_moving_model_whole_in_every_view() {
    let (folder, mut scene) = (Folder::new(), square());
    scene["materials"][0]["doubleSided"] = true.into();
    scene["nodes"][1]["scale"] = json!([4, 1, 1]);
    folder.write("square.gltf", scene.to_string());
    folder.batch(0, "square.gltf --turntable 7 --frames 2 --until 2");
    let mut margin = u32::MAX;
    for name in folder.results() {
        let [left, top, right, bottom] = covered(&folder.image(&format!("out/{name}")));
        assert!(left > 0 && top > 0 && right < 47 && bottom < 31, "{name}");
        margin = margin.min(left).min(47 - right);
    }
    // The orbit leaves 7.5% on each side at its worst angle, which seven views come close to.
    assert!(margin < 8 && folder.results()[13] == "square.gltf/000006-000001.png", "{margin}");
}

#[test]
fn frames_span_the_animation_or_the_given_times_with_a_carried_camera() {
    let folder = Folder::new();
    for (options, expected) in [
        ("--frames 2", [[20, 12, 27, 19], [24, 12, 31, 19]]),
        ("--frames 2 --time 0.25 --until 1.25", [[22, 12, 29, 19], [26, 12, 33, 19]]),
        ("--frames 2 --animation rise", [[20, 12, 27, 19], [20, 16, 27, 23]]),
    ] {
        folder.batch(0, &format!("square.gltf {options}"));
        assert_eq!(["000000", "000001"].map(|name| covered(&view(&folder, name))), expected);
    }
}

/// Other cameras and another scene come between, so nothing that they leave behind may show.
#[test]
fn the_first_picture_and_the_hundredth_have_the_bytes_that_render_gives() {
    let (folder, mut lit) = (Folder::new(), square());
    lit["materials"][0] = json!({});
    folder.write("lit.gltf", lit.to_string());
    let eye = |index: u32| if index.is_multiple_of(49) { [1, 1, 4] } else { [index % 5, 0, 2] };
    let cameras = Vec::from_iter((0..50).map(|index| json!({"eye": eye(index)})));
    folder.write("cameras.json", json!({"version": 1, "cameras": cameras}).to_string());
    for backend in ["vulkan", "wgpu", "reference"] {
        let shared = format!("--backend {backend} --size 24x16 --samples 1 --time 0.5");
        let labels = "--depth --motion --metadata";
        folder.run(&format!("batch . --out out --cameras cameras.json {shared} {labels}"));
        assert_eq!(folder.report("report").last().unwrap()["backend"], backend);
        for scene in ["lit.gltf", "square.gltf"] {
            let labels = "--depth a.depth.npy --motion a.motion.npy --metadata a.json";
            folder.run(&format!("render {scene} -o a.png --eye 1,1,4 {shared} {labels}"));
            for ending in ["png", "depth.npy", "motion.npy", "json"] {
                let alone = folder.read(&format!("a.{ending}"));
                let is_same = |view| folder.read(&format!("out/{scene}/{view}.{ending}")) == alone;
                assert!(is_same("000000") && is_same("000049"), "{backend}, {scene}, {ending}");
            }
        }
    }
}
