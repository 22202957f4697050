//! Runs that fail: each with its own message and status, and with nothing written or damaged.

use std::process::Command;

use serde_json::json;

use crate::folder::*;

#[track_caller]
fn assert_refused(folder: &Folder, mut command: Command, code: i32, expected: &str) {
    folder.write("earlier.png", "earlier");
    let before = folder.names();
    let Run { stdout, stderr } = exits(code, &mut command);
    assert!(stderr.contains(expected), "{command:?}\n{stderr}");
    assert_eq!((folder.names(), &*stdout), (before, ""));
    assert_eq!(folder.read("earlier.png"), b"earlier");
}

#[test]
fn bad_input_exits_1() {
    let folder = Folder::new();
    folder.write("cut.gltf", &folder.read("square.gltf")[..200]);
    std::fs::create_dir(folder.path("sub")).unwrap();
    folder.write("sub/up.gltf", square().to_string().replace("square.bin", "../square.bin"));
    folder.write("long.gltf", square().to_string() + &" ".repeat(1 << 20));
    for (arguments, expected) in [
        ("long.gltf --max-decoded 1", "long.gltf"),
        ("absent.glb", "error: cannot read absent.glb: "),
        ("cut.gltf", "error: cut.gltf: JSON: the file is cut off"),
        ("demo:piazza", "plaza"),
        ("sub/up.gltf --confine", "leads out of the scene's folder"),
        ("square.gltf --scene 3", "the file has no scene 3; it has none"),
        ("square.gltf --variant red", r#"the file has no variant "red"; it has none"#),
        ("square.gltf --camera 2", r#"no camera "2"; choose index 0 or 1 ("flat")"#),
        (
            "square.gltf --animation run",
            r#"no animation "run"; choose index 0 ("slide") or 1 ("rise")"#,
        ),
        ("square.gltf --env absent.hdr", "cannot read absent.hdr"),
        ("square.gltf --env square.bin", "square.bin: not a readable Radiance .hdr file"),
        ("square.gltf --ids absent/i.npy", "cannot write absent/i.npy"),
        ("square.gltf --stats sub", "cannot write sub"),
        ("square.gltf --device absent", r#"no device matches "absent""#),
        ("square.gltf --backend wgpu --device absent", r#"no device matches "absent""#),
        ("square.gltf --backend reference --intrinsics 1e-300,1,0,0", "the focal lengths must"),
        ("square.gltf --backend wgpu --tier bindless", "the device cannot do this"),
    ] {
        let command = folder.command(&format!("render {arguments} -o earlier.png --depth d.npy"));
        assert_refused(&folder, command, 1, expected);
    }
}

#[test]
fn each_kind_of_broken_file_exits_1_and_names_the_place() {
    let folder = Folder::new();
    folder.write("pointer.bin", "version https://git-lfs.github.com/spec/v1\n");
    folder.write("short.bin", [0; 4]);
    for (pointer, value, expected) in [
        ("/buffers/0/uri", json!("short.bin"), "buffers[0]: it is cut off"),
        ("/buffers/0/uri", json!("pointer.bin"), "a Git LFS pointer"),
        (
            "/buffers/0/uri",
            json!("https://host.invalid/a.bin"),
            "nothing is fetched from a network",
        ),
        ("/nodes/1/mesh", json!(7), "nodes[1]: it refers to meshes[7]"),
        ("/nodes/1", json!({"children": [1]}), "nodes[1]: its ancestors form a cycle"),
        ("/accessors/0/count", json!(1e12), "accessors[0] is too large"),
        ("/asset/version", json!("1.0"), "needs glTF 1.0"),
        (
            "",
            json!({"asset": {"version": "2.0"}, "extensionsRequired": ["ACME_a"]}),
            "needs ACME_a",
        ),
    ] {
        let mut file = square();
        *file.pointer_mut(pointer).unwrap() = value;
        folder.write("broken.gltf", file.to_string());
        assert_refused(&folder, folder.command("render broken.gltf -o new.png"), 1, expected);
    }
}

#[test]
fn a_named_backend_with_no_driver_exits_1() {
    let folder = Folder::new();
    for backend in ["vulkan", "wgpu"] {
        let command = folder.command(&format!("render square.gltf -o new.png --backend {backend}"));
        assert_refused(&folder, without_driver(command), 1, "no graphics driver was found");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_missing_loader_has_a_message_of_its_own() {
    let folder = Folder::new();
    // The search for a library ends at the first file of its name.
    folder.write("libraries/libvulkan.so.1", "");
    let without_loader = |backend| {
        let mut command = folder
            .command(&format!("render square.gltf -o new.png --size 8x8 --backend {backend}"));
        command.env("LD_LIBRARY_PATH", folder.path("libraries"));
        command
    };
    let expected = "the Vulkan loader is not installed";
    assert_refused(&folder, without_loader("vulkan"), 1, expected);
    assert_refused(&folder, without_loader("wgpu"), 1, expected);
    assert!(exits(0, &mut without_loader("auto")).stderr.contains(expected));
}

#[test]
fn wrong_usage_exits_2() {
    let folder = Folder::new();
    for (options, expected) in [
        ("--size 0x10", "1 to 8192 a side"),
        ("--size 9000x10", "1 to 8192 a side"),
        ("--samples 0", "--samples"),
        ("--focus 0", "above zero"),
        ("--f-number 2", "--focus"),
        ("--shutter=-1", "zero or more"),
        ("--bloom 2", "from 0 to 1"),
        ("--render-scale 0.1", "from 0.25 to 1"),
        ("--eye 1,2", "three numbers"),
        ("--eye 1,2,nan", "three numbers"),
        ("--eye 1,2,3 --target 1,2,3", "its eye is at its target"),
        ("--eye 1,2,3 --fov 180", "between 0 and 180"),
        ("--eye 1,2,3 --camera 0", "cannot be used with"),
        ("--intrinsics 500,500,320", "four numbers"),
        ("--intrinsics 500,-500,320,240", "above zero"),
        ("--intrinsics 500,500,320,240 --camera 0", "cannot be used with"),
        ("--time inf", "expected a number"),
        ("--background red", "a colour such as"),
        ("--ambient 1 --env none", "cannot be used with"),
        ("--depth d.png", "it must end in .npy or .exr"),
        ("--capture c.json --backend reference", "has no frame to --capture"),
        ("--metadata other.GLB", "that is a scene's name"),
        ("--stats other.gltf", "that is a scene's name"),
        ("--capture other.glb", "that is a scene's name"),
        ("--capture earlier.png", "two outputs go to"),
        ("--depth d.npy --ids ./d.npy", "two outputs go to"),
    ] {
        let command = folder.command(&format!("render square.gltf -o earlier.png {options}"));
        assert_refused(&folder, command, 2, expected);
    }
}

#[test]
fn an_output_never_replaces_an_input() {
    let (folder, mut textured) = (Folder::new(), square());
    textured["images"] = json!([{"uri": "../earlier.png"}]);
    folder.write("sub/textured.gltf", textured.to_string());
    for arguments in [
        "render sub/textured.gltf --confine=. -o earlier.png",
        "bench sub/textured.gltf --confine=. --png ./earlier.png",
        "render square.gltf -o new.png --stats square.bin",
        "render square.gltf -o earlier.png --env earlier.png",
        "render earlier.png -o earlier.png",
        "compare other.png earlier.png -o earlier.png",
    ] {
        assert_refused(&folder, folder.command(arguments), 2, "is an input, and would be lost");
    }
}

#[cfg(unix)]
#[test]
fn an_output_follows_a_link_and_has_an_ordinary_files_permissions() {
    let folder = Folder::new();
    folder.write("real.png", "earlier");
    let permissions = || folder.path("real.png").metadata().unwrap().permissions();
    let ordinary = permissions();
    std::os::unix::fs::symlink("real.png", folder.path("drawn.png")).unwrap();
    let drawn = folder.draw("square.gltf", "");
    assert!(folder.path("drawn.png").is_symlink() && folder.image("real.png") == drawn);
    assert_eq!(permissions(), ordinary);
}
