//! What the program does with no option: the camera, the exposure, the device, and what it says.

use serde_json::json;

use crate::folder::*;

fn with_square(edit: impl FnOnce(&mut serde_json::Value)) -> Folder {
    let (folder, mut scene) = (Folder::new(), square());
    edit(&mut scene);
    folder.write("square.gltf", scene.to_string());
    folder
}

fn render(folder: &Folder, options: &str) -> Run {
    folder.run(&format!("render square.gltf -o a.png --metadata a.json {PLAIN} {options}"))
}

#[test]
fn a_camera_that_sees_nothing_gives_way_unless_it_is_named() {
    let folder = with_square(|scene| scene["nodes"][0]["rotation"] = json!([0, 1, 0, 0]));
    assert!(render(&folder, "").stderr.contains("warning: the file's camera sees nothing"));
    assert_eq!(folder.image("a.png"), Folder::new().draw("square.gltf", "--camera fit"));
    let [_, top, _, bottom] = covered(&folder.image("a.png"));
    assert!((26..=28).contains(&(bottom + 1 - top)), "{top} to {bottom}");
    assert!(render(&folder, "--camera 0").stderr.contains("warning: the picture shows nothing"));
}

#[test]
fn a_wide_camera_is_whole_in_a_narrower_picture_and_the_metadata_says_so() {
    let folder = with_square(|scene| scene["cameras"][1]["orthographic"]["xmag"] = 6.into());
    render(&folder, "--camera 1");
    assert_eq!(covered(&folder.image("a.png")), [20, 12, 27, 19]);
    assert_eq!(folder.json("a.json")["camera"]["intrinsics"]["fx"], 4.0);
}

#[test]
fn the_exposure_is_in_the_metadata_and_giving_it_draws_the_same() {
    let folder = with_square(|scene| {
        scene["materials"][0] = json!({"pbrMetallicRoughness": {"metallicFactor": 0}});
        scene["extensions"] =
            json!({"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 683}]}});
        scene["nodes"][0]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
    });
    let drawn = |options: &str| {
        render(&folder, options);
        (folder.json("a.json")["exposure"].as_f64().unwrap(), folder.image("a.png"))
    };
    let usual = drawn("");
    assert!(usual.0 == -8.5 && drawn("--exposure -8.5") == usual && drawn("--exposure 0").0 == 0.0);
    let unlit = drawn("--file-lights off");
    assert!(unlit.0 == 0.0 && unlit.1.get_pixel(24, 16)[0] < usual.1.get_pixel(24, 16)[0]);
}

#[test]
fn a_files_text_reaches_the_terminal_short_and_plain() {
    let name = format!("\u{1b}]0;owned\u{7}{}", "n".repeat(100_000));
    let folder = with_square(|scene| {
        scene["animations"] = json!([{"name": name}]);
        scene["extensionsUsed"] = json!([name]);
    });
    let mut broken = square();
    broken["materials"][0]["alphaMode"] = name.into();
    folder.write("\u{1b}[2J.gltf", broken.to_string());
    for words in ["render square.gltf -o a.png --time 0 --animation 5", "batch . --out out"] {
        let said = exits(1, &mut folder.command(&format!("{words} {PLAIN}"))).stderr;
        assert!(
            said.len() < 4000 && !said.contains(|it: char| it.is_control() && it != '\n'),
            "{said:?}"
        );
        assert!(words.starts_with("batch") || said.contains("the only one is index 0 ("), "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_server_with_mesa_no_error_is_printed_and_no_cpu_passes_for_a_gpu() {
    let folder = Folder::new();
    let on_server = |options: &str| {
        let mut command =
            folder.command(&format!("render square.gltf -o a.png --size 8x8 --post off {options}"));
        for name in ["VK_DRIVER_FILES", "XDG_RUNTIME_DIR", "CLAYKILN_VALIDATE"] {
            command.env_remove(name);
        }
        // It hides any real GPU, and names no driver.
        command.env("VK_LOADER_DRIVERS_DISABLE", "*nvidia*,*radeon*,*intel*,*nouveau*");
        command
    };
    for options in ["", "--backend wgpu --device llvmpipe", "--backend vulkan --device llvmpipe"] {
        let said = exits(0, &mut on_server(options)).stderr;
        assert!(!said.contains("error"), "{options}: {said}");
    }
    for backend in ["vulkan", "wgpu"] {
        let said = exits(1, &mut on_server(&format!("--backend {backend}"))).stderr;
        assert!(said.contains("is not a GPU, and draws only if --device names it"), "{said}");
    }
}
