//! `render`: cameras, time, light and repeatability.

use serde_json::json;

use crate::folder::*;

#[test]
fn the_camera_is_the_files_first_a_chosen_one_or_an_explicit_one() {
    let folder = Folder::new();
    for (options, expected) in [
        ("", [20, 12, 27, 19]),
        ("--camera 1", [16, 8, 31, 23]),
        ("--camera flat", [16, 8, 31, 23]),
        ("--eye 0,0,2 --fov 90", [16, 8, 31, 23]),
        ("--eye -1,0,4 --target -1,0,-1 --fov 90", [24, 12, 31, 19]),
        ("--eye -1,0,4 --target -1,0,-1 --fov 90 --up -1,0,0", [20, 16, 27, 23]),
        ("--eye 0,0,4 --intrinsics 32,16,10,20", [2, 16, 17, 23]),
    ] {
        assert_eq!(covered(&folder.draw("square.gltf", options)), expected, "{options}");
    }
}

#[test]
fn intrinsics_with_no_eye_frame_the_scene() {
    let picture = Folder::new().draw("square.gltf", "--intrinsics 200,90,-5,40");
    let [left, top, right, bottom] = covered(&picture);
    assert!(left > 0 && top > 0 && right < 47 && bottom < 31 && right - left > 36);
}

#[test]
fn an_animation_applies_only_with_a_time_and_holds_its_last_pose() {
    let folder = Folder::new();
    for (options, expected) in [
        ("--animation rise", [20, 12, 27, 19]),
        ("--time 0.5", [24, 12, 31, 19]),
        ("--time 7.25", [28, 12, 35, 19]),
        ("--time 0.5 --animation rise", [20, 16, 27, 23]),
        ("--time 1 --animation 1", [20, 20, 27, 27]),
    ] {
        assert_eq!(covered(&folder.draw("square.gltf", options)), expected, "{options}");
    }
}

#[test]
fn a_model_of_any_size_at_any_distance_is_framed_alike() {
    let folder = Folder::new();
    let framed = |scale: f64, distance: f64| {
        let mut scene = square();
        scene["nodes"] =
            json!([{"mesh": 0, "scale": [scale, scale, scale], "translation": [distance, 0, 0]}]);
        scene["animations"] = json!([]);
        folder.write("alone.gltf", scene.to_string());
        folder.draw("alone.gltf", "")
    };
    let plain = framed(1.0, 0.0);
    let [left, top, right, bottom] = covered(&plain);
    assert!(left > 0 && top > 0 && right < 47 && bottom < 31 && bottom - top > 22);
    for (scale, distance) in [(1e-4, 0.0), (1e6, 0.0), (1.0, 1e7)] {
        assert!(framed(scale, distance) == plain, "{scale} at {distance}");
    }
}

#[test]
fn a_smoothed_edge_keeps_its_colour_and_post_off_leaves_it_hard() {
    let folder = Folder::new();
    let is_partial = |pixel: &image::Rgba<u8>| (1..255).contains(&pixel[3]);
    for backend in ["reference", "vulkan", "wgpu"] {
        let plain = PLAIN.replace("reference", backend);
        folder.run(&format!("render square.gltf -o a.png {plain} --eye 1,1,4 --samples 4"));
        let smooth = folder.image("a.png");
        assert!(smooth.pixels().any(is_partial), "{backend}");
        assert!(
            smooth.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == RED[..3]),
            "{backend}"
        );
    }
    assert!(!folder.draw("square.gltf", "--eye 1,1,4 --post off").pixels().any(is_partial));
}

#[test]
fn a_lens_or_a_shutter_blurs_on_a_device_and_the_reference_says_that_it_cannot() {
    let folder = Folder::new();
    for blur in ["--focus 0.2 --f-number 0.5", "--shutter 0.2 --time 0.5 --animation rise"] {
        let [on_device, in_software] = ["vulkan", "reference"].map(|backend| {
            let plain = PLAIN.replace("reference", backend);
            let run = folder.run(&format!("render square.gltf -o a.png {plain} --post off {blur}"));
            let is_blurred = folder.image("a.png").pixels().any(|it| (1..255).contains(&it[3]));
            (is_blurred, run.stderr.contains("draws no effects"))
        });
        assert_eq!([on_device, in_software], [(true, false), (false, true)], "{blur}");
    }
}

#[test]
fn the_background_is_a_colour_or_the_exposed_environment() {
    let folder = Folder::new();
    let grey = image::Rgb32FImage::from_pixel(8, 4, [0.5; 3].into());
    grey.save(folder.path("grey.hdr")).unwrap();
    // 188 is a half in sRGB.
    for (options, expected) in [
        ("--background a0c4ed", [0xa0, 0xc4, 0xed, 255]),
        ("--env none", [0, 0, 0, 255]),
        ("--env grey.hdr", [188, 188, 188, 255]),
        ("--ambient 0.5", [188, 188, 188, 255]),
        ("--ambient 2 --exposure -2", [188, 188, 188, 255]),
    ] {
        let plain = "--backend reference --size 8x8 --tonemap none";
        folder.run(&format!("render square.gltf -o a.png {plain} {options}"));
        assert_eq!(folder.image("a.png").get_pixel(0, 0).0, expected, "{options}");
    }
}

#[test]
fn two_runs_on_one_device_give_the_same_bytes() {
    let folder = Folder::new();
    for backend in ["vulkan", "reference"] {
        let [first, second] = [(); 2].map(|()| {
            let options = "--size 96x54 --samples 2 --depth a.npy --stats a.json";
            folder.run(&format!("render demo:plaza -o a.png --backend {backend} {options}"));
            assert_eq!(folder.json("a.json")["backend"], backend);
            ["a.png", "a.npy"].map(|name| folder.read(name))
        });
        assert!(first == second, "{backend}");
    }
}

#[test]
fn with_no_driver_auto_says_so_and_draws_on_the_reference() {
    let folder = Folder::new();
    let command =
        folder.command("render square.gltf -o a.png --size 9x9 --tonemap none --stats a.json");
    let run = exits(0, &mut without_driver(command));
    assert!(run.stderr.contains("falling back to software"), "{}", run.stderr);
    assert_eq!(folder.json("a.json")["backend"], "reference");
    assert_eq!((folder.image("a.png").get_pixel(4, 4).0, &*run.stdout), (RED, ""));
}

#[test]
fn a_warning_that_many_places_share_takes_one_line() {
    let (folder, mut scene) = (Folder::new(), square());
    let empty = json!({"attributes": {}});
    scene["meshes"][0]["primitives"] = vec![empty; 3].into();
    folder.write("empty.gltf", scene.to_string());
    let run = folder.run("render empty.gltf -o a.png --backend reference --size 8x8");
    let warnings: Vec<_> =
        run.stderr.lines().filter(|line| line.contains("no positions")).collect();
    let expected = "warning: meshes[0].primitives[0] and 2 more: it has no positions";
    assert!(matches!(warnings[..], [only] if only.starts_with(expected)), "{warnings:?}");
}
