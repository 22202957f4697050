//! `compare`, `doctor` and `completions`.

use image::{Rgba, RgbaImage};

use crate::folder::*;

#[test]
fn compare_exits_1_past_a_threshold_and_shows_where() {
    let folder = Folder::new();
    let mut grey = RgbaImage::from_pixel(64, 64, Rgba([128, 128, 128, 255]));
    grey.save(folder.path("a.png")).unwrap();
    image::imageops::replace(&mut grey, &RgbaImage::from_pixel(4, 4, Rgba(RED)), 8, 8);
    grey.save(folder.path("b.png")).unwrap();

    assert_eq!(folder.run("compare a.png a.png --json").json()["mean_flip"], 0.0);
    let run = exits(1, &mut folder.command("compare a.png b.png -o where.png --json"));
    assert!(run.json()["same"] == false && run.stderr.contains("worst window"));
    let difference = folder.image("where.png");
    assert!(difference.get_pixel(10, 10)[0] > 128 && difference.get_pixel(50, 50)[0] < 8);
    folder.run("compare a.png b.png --window-threshold 1");
    exits(1, &mut folder.command("compare a.png b.png --window-threshold 1 --threshold 0"));
}

#[test]
fn compare_names_what_it_cannot_use() {
    let folder = Folder::new();
    RgbaImage::new(2, 2).save(folder.path("a.png")).unwrap();
    RgbaImage::new(3, 2).save(folder.path("b.png")).unwrap();
    for (other, expected) in [("b.png", "2x2 and 3x2"), ("square.bin", "cannot read square.bin")] {
        let run = exits(1, &mut folder.command(&format!("compare a.png {other}")));
        assert!(run.stderr.contains(expected), "{}", run.stderr);
    }
}

#[test]
fn doctor_lists_a_device_of_each_backend() {
    let report = Folder::new().run("doctor --json").json();
    let devices = report["devices"].as_array().unwrap();
    let mut backends: Vec<_> = devices.iter().map(|device| &device["backend"]).collect();
    backends.dedup();
    assert_eq!(backends, ["vulkan", "wgpu", "reference"]);
    assert!(devices.contains(&report["auto"]));
}

#[test]
fn with_no_driver_doctor_says_what_to_install() {
    let folder = Folder::new();
    let report = exits(0, &mut without_driver(folder.command("doctor"))).stdout;
    assert!(report.contains("drawn by reference") && report.contains("mesa-vulkan-drivers"));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = folder.run(&format!("completions {shell}")).stdout;
        assert!(
            ["batch", "turntable", "intrinsics"].iter().all(|it| script.contains(it)),
            "{shell}"
        );
    }
}
