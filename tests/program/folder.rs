//! A folder to run the program in, with a scene whose pictures can be worked out by hand.

use std::{
    path::PathBuf,
    process::{Child, Command, Output},
};

use image::RgbaImage;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const RED: [u8; 4] = [255, 0, 0, 255];
/// On the reference, 48×32, with nothing behind the scene and no tone curve.
pub const PLAIN: &str = "--backend reference --size 48x32 --background transparent --tonemap none";

/// A square of 2 m in the plane z = 0, unlit and red, on node 1.
///
/// Camera 0 is 4 m away and sees 8 m from bottom to top: in a picture 32 high, the square is 8 pixels
/// wide. Camera 1 is orthographic and sees 4 m. Over one second, animation 0 moves the square 2 m
/// right, and animation 1 moves camera 0 up by as much.
pub fn square() -> Value {
    let floats = |offset: u32, count: u32, shape: &str| json!({"bufferView": 0, "byteOffset": 4 * offset, "count": count, "type": shape, "componentType": 5126});
    let animation = |name: &str, node: u32, output: u32| {
        json!({
            "name": name,
            "samplers": [{"input": 1, "output": output}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}}],
        })
    };
    json!({
        "asset": {"version": "2.0"},
        "nodes": [
            {"camera": 0, "translation": [0, 0, 4]},
            {"mesh": 0},
            {"camera": 1, "translation": [0, 0, 4], "name": "flat"},
        ],
        "cameras": [
            {"perspective": {"yfov": std::f64::consts::FRAC_PI_2, "znear": 0.1}},
            {"orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9}},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6, "material": 0}]}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
            "extensions": {"KHR_materials_unlit": {}},
        }],
        "animations": [animation("slide", 1, 2), animation("rise", 0, 3)],
        "accessors":
            [floats(0, 4, "VEC3"), floats(12, 2, "SCALAR"), floats(14, 2, "VEC3"), floats(20, 2, "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": 104}],
        "buffers": [{"uri": "square.bin", "byteLength": 104}],
    })
}

const SQUARE_BUFFER: [&[f32]; 4] = [
    &[-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0],
    &[0.0, 1.0],
    &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0],
    &[0.0, 0.0, 4.0, 0.0, 2.0, 4.0],
];

pub struct Folder(TempDir);

impl Folder {
    /// Holds `square.gltf`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let bytes: Vec<_> = SQUARE_BUFFER.concat().into_iter().flat_map(f32::to_le_bytes).collect();
        folder.write("square.bin", bytes);
        folder.write("square.gltf", square().to_string());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    pub fn names(&self) -> Vec<String> {
        self.names_in(".")
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The program, with `words` split at spaces as its first arguments.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_claykiln"));
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.current_dir(&self.0).args(words.split_whitespace());
        command
    }

    pub fn run(&self, words: &str) -> Run {
        exits(0, &mut self.command(words))
    }

    /// Draws `scene` the [`PLAIN`] way.
    pub fn draw(&self, scene: &str, options: &str) -> RgbaImage {
        self.run(&format!("render {scene} -o drawn.png {PLAIN} {options}"));
        self.image("drawn.png")
    }
}

/// A process that ends with the test, however that ends.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if the process has ended already.
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Run {
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> Run {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(status.code(), Some(code), "{command:?}\n{stderr}");
    Run { stdout, stderr }
}

/// Points the Vulkan loader at a driver that is not there.
pub fn without_driver(mut command: Command) -> Command {
    command.env("VK_DRIVER_FILES", "absent.json").env("WGPU_BACKEND", "vulkan");
    command
}

/// The least and greatest column and row that are covered: `[left, top, right, bottom]`.
pub fn covered(image: &RgbaImage) -> [u32; 4] {
    let solid = image.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 127);
    solid.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    })
}
