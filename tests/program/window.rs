//! `claykiln view`, under validation on an X server of the test's own.

use claykiln::glam::{DVec3, UVec2};
use claykiln_render::inspect::{Capture, CapturedView};
use claykiln_scene::bounds::Aabb;
use image::RgbaImage;

use crate::{
    folder::*,
    screen::{Key, Screen},
};

/// Neither grey nor symmetric, so that a swapped channel, a second encoding or a flip would show.
const LOOK: &str = "--background 204080 --tonemap none --env none --animation rise";
const NO_ERRORS: [&str; 0] = [];

fn open(folder: &Folder, options: &str) -> Screen {
    open_with_effects(folder, &format!("--post off {options}"))
}

fn open_with_effects(folder: &Folder, options: &str) -> Screen {
    let start = "--size 96x64 --paused --time 0.5";
    Screen::showing(folder.command(&format!("view square.gltf {LOOK} {start} {options}")))
}

fn rendered(folder: &Folder, options: &str) -> RgbaImage {
    folder.run(&format!("render square.gltf -o expected.png --backend vulkan {LOOK} {options}"));
    folder.image("expected.png")
}

/// What the window shows at first.
fn first_frame(folder: &Folder) -> RgbaImage {
    rendered(folder, "--size 96x64 --time 0.5 --post off")
}

fn red_pixels(image: &RgbaImage) -> usize {
    image.pixels().filter(|pixel| pixel.0 == RED).count()
}

#[test]
#[ignore = "needs an X server: CLAYKILN_XVFB"]
fn after_many_resizes_the_screen_and_a_screenshot_are_what_render_draws() {
    for vsync in ["on", "off"] {
        let folder = Folder::new();
        let mut screen = open(&folder, &format!("--vsync {vsync}"));
        screen.wait_for_picture(&first_frame(&folder));

        // Each burst outruns the frames, and each wait has a swapchain made and used.
        for round in 1..=8 {
            (0..20).for_each(|step| screen.resize(1 + step * round, 1 + step * 37 % 200));
            let (width, height) = (40 + 31 * round, 230 - 23 * round);
            screen.resize(width, height);
            screen.wait_for("the square, in the middle", |screen| {
                let picture = screen.picture();
                let [middle, corner] = [[width / 2, height * 5 / 8], [width - 1, height - 1]];
                let colors = [middle, corner].map(|[x, y]| picture.get_pixel(x, y).0);
                (colors == [RED, [0x20, 0x40, 0x80, 255]]).then_some(())
            });
        }
        screen.minimised(|screen| screen.resize(151, 93));
        let resized = rendered(&folder, "--size 151x93 --time 0.5 --post off");
        screen.wait_for_picture(&resized);

        folder.write("square-001.png", "earlier");
        screen.press(Key::P);
        screen.wait_for_message("saved square-002.png");
        assert!(folder.image("square-002.png") == resized);
        assert_eq!(folder.read("square-001.png"), b"earlier");
        assert_eq!(screen.quit(), NO_ERRORS);
    }
}

#[test]
#[ignore = "needs an X server: CLAYKILN_XVFB"]
fn frames_are_smoothed_and_a_screenshot_is_a_finished_picture() {
    let folder = Folder::new();
    let mut screen = open_with_effects(&folder, "--eye 1,1,4");
    let is_mixed = |pixel: &image::Rgba<u8>| (0x60..0xe0).contains(&pixel[0]);
    screen
        .wait_for("a smooth edge", |screen| screen.picture().pixels().any(is_mixed).then_some(()));
    screen.press(Key::P);
    screen.wait_for_message("saved square-001.png");
    let finished = rendered(&folder, "--size 96x64 --time 0.5 --eye 1,1,4");
    assert!(folder.image("square-001.png") == finished);
    assert_eq!(screen.quit(), NO_ERRORS);
}

#[test]
#[ignore = "needs an X server: CLAYKILN_XVFB"]
fn keys_and_drags_move_the_clock_and_the_camera() {
    let folder = Folder::new();
    let mut screen = open(&folder, "");
    screen.wait_for_message("save a screenshot");
    screen.wait_for_title("instances 1 of 1, triangles 2");
    let mut captures = (1..).map(|number| format!("square-{number:03}.capture.json"));
    let mut capture = |screen: &mut Screen| {
        let name = captures.next().unwrap();
        screen.press(Key::C);
        screen.wait_for_message(&format!("saved {name}"));
        Capture::from_json(&folder.read(&name)).unwrap()
    };
    let is_near = |a: DVec3, b: [f64; 3]| a.abs_diff_eq(b.into(), 1e-5);
    let pose = |view: &CapturedView| {
        let camera = view.camera.camera(&Default::default(), UVec2::ONE, Aabb::EMPTY);
        camera.unwrap().world_from_view
    };
    let eye = |view: &CapturedView| pose(view).translation;
    let ahead = |view: &CapturedView| -pose(view).z_axis;

    (0..15).for_each(|_| screen.press(Key::Right));
    let Capture { origin, view, picture, .. } = capture(&mut screen);
    assert!(
        view.time_s == 0.75 && is_near(eye(&view), [0.0, 1.5, 4.0]) && origin.loops,
        "{view:?}"
    );
    let stepped = rendered(&folder, "--size 96x64 --time 0.75 --post off");
    assert!(*picture.color.as_flattened() == *stepped);

    // Half the window's height is a quarter turn in orbit, and an eighth in flight.
    screen.drag(1, [10, 10], [42, 10]);
    let view = capture(&mut screen).view;
    assert!(
        is_near(eye(&view), [-4.0, 1.5, 0.0]) && is_near(ahead(&view), [1.0, 0.0, 0.0]),
        "{view:?}"
    );
    screen.press(Key::Tab);
    screen.drag(1, [10, 10], [74, 10]);
    let view = capture(&mut screen).view;
    assert!(
        is_near(eye(&view), [-4.0, 1.5, 0.0]) && is_near(ahead(&view), [0.0, 0.0, 1.0]),
        "{view:?}"
    );

    screen.press(Key::R);
    screen.wait_for_picture(&stepped);
    let wait_for_less_red = |screen: &mut Screen| {
        let is_smaller = |picture| red_pixels(&picture) < red_pixels(&stepped);
        screen.wait_for("a smaller square", |screen| is_smaller(screen.picture()).then_some(()));
    };
    screen.holding(Key::S, wait_for_less_red);
    assert!(eye(&capture(&mut screen).view).z > 4.0);

    screen.press(Key::R);
    screen.wait_for_picture(&stepped);
    screen.press(Key::Space);
    screen.wait_for("the animation", |screen| (screen.picture() != stepped).then_some(()));
    assert_eq!(screen.quit(), NO_ERRORS);
}

#[test]
#[ignore = "needs an X server: CLAYKILN_XVFB"]
fn a_debug_view_comes_and_goes_and_frozen_culling_stays_behind() {
    let folder = Folder::new();
    let mut screen = open(&folder, "");
    screen.press(Key::Six);
    screen.wait_for_message("normals: ");
    screen.wait_for("the normal +Z", |screen| {
        matches!(screen.picture().get_pixel(48, 40).0, [120..200, 120..200, 255, _]).then_some(())
    });
    screen.press(Key::Six);
    let plain = first_frame(&folder);
    screen.wait_for_picture(&plain);

    // Frozen while the camera is panned far off, culling drops the square from any view.
    screen.drag(3, [5, 10], [315, 10]);
    screen.press(Key::F);
    screen.press(Key::R);
    screen.wait_for_title("culling frozen");
    screen.press(Key::P);
    screen.wait_for_message("saved square-001.png");
    assert_eq!(red_pixels(&folder.image("square-001.png")), 0);
    screen.press(Key::F);
    screen.wait_for_picture(&plain);
    assert_eq!(screen.quit(), NO_ERRORS);
}

#[test]
#[ignore = "needs an X server: CLAYKILN_XVFB"]
fn an_edit_is_shown_and_a_broken_file_keeps_the_scene() {
    let folder = Folder::new();
    let mut screen = open(&folder, "");
    let before = first_frame(&folder);

    folder.write("square.gltf", "{");
    screen.wait_for_message("keeping the scene as it was");
    screen.press(Key::C);
    screen.wait_for_message("saved");
    screen.wait_for_picture(&before);

    let mut moved = square();
    moved["nodes"][1]["translation"] = [2, 0, 0].into();
    folder.write("square.gltf", moved.to_string());
    let after = first_frame(&folder);
    screen.wait_for_picture(&after);

    // The first corner, in a file that the scene only names.
    folder.write("square.bin", [&(-3_f32).to_le_bytes(), &folder.read("square.bin")[4..]].concat());
    let stretched = first_frame(&folder);
    screen.wait_for_picture(&stretched);
    assert!(before != after && after != stretched);
    for error in screen.quit() {
        assert!(error.ends_with("keeping the scene as it was"), "{error}");
    }
}

#[test]
fn with_no_display_or_another_backend_it_says_so() {
    let folder = Folder::new();
    let refusal = |code, options: &str, wayland_display: &str| {
        let mut command = folder.command(&format!("view square.gltf {options}"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_SOCKET");
        exits(code, command.env("WAYLAND_DISPLAY", wayland_display)).stderr
    };
    assert!(refusal(1, "", "").starts_with("error: there is no display"));
    let absent = refusal(1, "", folder.path("absent").to_str().unwrap());
    assert!(
        absent.starts_with("error: cannot open the display") && !absent.contains(".rs"),
        "{absent}"
    );
    assert!(refusal(2, "--backend wgpu", "").contains("only --backend vulkan"));
}
