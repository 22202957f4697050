//! What is right with no option set, on each device as in the reference.

use claykiln_golden::scenes::{RED, SceneBuilder, material, matte};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec2, DVec3, Quat, Vec3, Vec4},
    picture::Picture,
    scene::{AlphaMode, Light, LightKind, Scene, Track, Transform},
    view::{Background, Labels, View},
};
use serde_json::json;

use crate::device::{Draw, Renderer, head_on};

on_every_device!(
    a_fine_cut_out_keeps_its_coverage_and_its_colour,
    bloom_adds_no_alpha,
    colour_lines_up_with_the_labels,
    a_label_brings_full_detail,
    thickness_follows_each_axis_of_a_scale,
    lights_in_lux_are_tamed_and_an_empty_view_is_known,
    pointers_play_on_materials_and_lights,
);

fn on_both(renderer: &mut Renderer, scene: &Scene, view: &View) -> [Picture; 2] {
    [renderer.draw(scene, view), claykiln_reference::render(scene, view).unwrap()]
}

fn cut_out(side: u32) -> View {
    let mut view = head_on(side, 1.0);
    (view.background, view.labels) = (Background::Transparent, Labels::ALL);
    view
}

fn a_fine_cut_out_keeps_its_coverage_and_its_colour(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    // A third of it is solid, in wires that are far finer than a pixel.
    let wires = stage.texture([510, 510], |at| {
        if (at.x + at.y) % 3 == 0 { [255, 220, 40, 255] } else { [0; 4] }
    });
    let fence = material(|it| {
        (it.base_color_texture, it.alpha_mode, it.unlit) = (Some(wires), AlphaMode::Mask(0.5), true)
    });
    stage.object(shapes::quad([2.0; 2]), fence, [0.0; 3]);
    let mut view = cut_out(47);
    view.samples = 16;
    for picture in on_both(renderer, &stage.scene, &view) {
        let coverage = picture.linear_color.iter().map(|it| it.w).sum::<f32>() / 47.0 / 47.0;
        // Bilinear filtering rounds a wire of one texel, and so takes a little from it.
        assert!((0.25..0.36).contains(&coverage), "{coverage}");
        let mut shown = picture.color.iter().filter(|pixel| pixel[3] > 0);
        assert_eq!(shown.find(|pixel| pixel[0] <= 250 || pixel[1].abs_diff(220) > 2), None);
    }
}

fn bloom_adds_no_alpha(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    stage.object(shapes::quad([0.5; 2]), material(|it| it.emissive = Vec3::splat(200.0)), [0.0; 3]);
    let mut view = cut_out(32);
    view.effects.bloom = 0.1;
    let picture = renderer.draw(&stage.scene, &view);
    assert!(picture.color.iter().zip(&picture.ids).all(|(pixel, &id)| (pixel[3] > 0) == (id > 0)));
    view.background = Background::Color([0; 3]);
    assert!(renderer.draw(&stage.scene, &view).color[16 * 32 + 10][0] > 50, "there is no halo");
}

fn colour_lines_up_with_the_labels(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    stage.object(shapes::sphere(0.9, 64), matte(RED), [0.0; 3]);
    let mut view = cut_out(96);
    let exact = claykiln_reference::render(&stage.scene, &view).unwrap().ids;
    for samples in [2, 4, 7] {
        view.samples = samples;
        for picture in on_both(renderer, &stage.scene, &view) {
            let weighted = (0..).zip(&picture.linear_color).map(|(at, pixel)| {
                DVec2::new(f64::from(at % 96), f64::from(at / 96)).extend(1.0) * f64::from(pixel.w)
            });
            let sum: DVec3 = weighted.sum();
            let offset = sum.truncate() / sum.z - 47.5;
            assert!(offset.length() < 0.04 && picture.ids == exact, "{samples} samples: {offset}");
        }
    }
}

fn a_label_brings_full_detail(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    stage.object(shapes::sphere(0.9, 64), matte(RED), [0.0; 3]);
    let mut triangles = |labels, exact_labels| {
        let mut view = cut_out(16);
        (view.labels, view.exact_labels, view.lod_error_px) = (labels, exact_labels, 1.0);
        renderer.draw(&stage.scene, &view);
        renderer.stats().triangles_drawn
    };
    let usual = triangles(Labels::NONE, true);
    assert!(triangles(Labels::ALL, true) > 4 * usual);
    assert_eq!(triangles(Labels::ALL, false), usual);
}

fn thickness_follows_each_axis_of_a_scale(renderer: &mut Renderer) {
    let mut middle = |size: Vec3, scale: Vec3, rotation| {
        let mut stage = SceneBuilder::default();
        let glass = material(|it| {
            (it.roughness, it.transmission.strength, it.transmission.thickness) =
                (0.0, 1.0, size.min_element());
            (it.transmission.attenuation_color, it.transmission.attenuation_distance_m) =
                (Vec3::splat(0.5), 0.05);
        });
        let mesh = stage.mesh(shapes::cuboid(size), glass);
        stage.place(mesh, Transform::new(DVec3::ZERO, rotation, scale));
        on_both(renderer, &stage.scene, &head_on(3, 1.0)).map(|picture| picture.linear_color[4].x)
    };
    let baked = middle(Vec3::new(2.0, 2.0, 0.05), Vec3::ONE, Quat::IDENTITY);
    let scaled = middle(
        Vec3::ONE,
        Vec3::new(0.05, 2.0, 2.0),
        Quat::from_rotation_y(std::f32::consts::FRAC_PI_2),
    );
    assert!(baked.iter().chain(&scaled).all(|it| (it - 0.52).abs() < 0.02), "{baked:?} {scaled:?}");
}

fn lights_in_lux_are_tamed_and_an_empty_view_is_known(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    stage.object(shapes::sphere(0.5, 16), matte(RED), [0.0; 3]);
    stage.light(Light::new(LightKind::Directional, Vec3::ONE, 1e5), [0.0; 3], [0.0, -1.0, -1.0]);
    stage.light(Light::new(LightKind::Point, Vec3::ONE, 1e6), [3.0, 0.0, 0.0], [0.0, 0.0, -1.0]);
    let mut view = View::of(&stage.scene, [48, 48]).plain();
    view.labels = Labels::ALL;
    renderer.assert_draws_as_the_reference("lux", &stage.scene, &view);
    let picture = renderer.draw(&stage.scene, &view);
    assert!(!picture.shows_nothing() && picture.color[30 * 48 + 14][1] < 128);
    view.camera.world_from_view.translation.y += 9.0;
    assert!(renderer.draw(&stage.scene, &view).shows_nothing());
}

/// Over a second, the square turns from red to green and its sun from dark to π lux.
fn pointers_play_on_materials_and_lights(renderer: &mut Renderer) {
    let square = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0];
    let keys = [0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, std::f32::consts::PI];
    let buffer: Vec<u8> = square.into_iter().chain(keys).flat_map(f32::to_le_bytes).collect();
    let floats = |at: u32, count: u32, shape: &str| json!({"bufferView": 0, "byteOffset": 4 * at, "count": count, "type": shape, "componentType": 5126});
    let channel = |sampler: u32, pointer: &str| json!({"sampler": sampler, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}});
    let file = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional"}]}},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "animations": [{
            "samplers": [{"input": 1, "output": 2}, {"input": 1, "output": 3}],
            "channels": [
                channel(0, "/materials/0/pbrMetallicRoughness/baseColorFactor"),
                channel(1, "/extensions/KHR_lights_punctual/lights/0/intensity"),
            ],
        }],
        "accessors": [floats(0, 4, "VEC3"), floats(12, 2, "SCALAR"), floats(14, 2, "VEC4"), floats(22, 2, "SCALAR")],
        "bufferViews": [{"buffer": 0, "byteLength": 96}],
        "buffers": [{"uri": "a.bin", "byteLength": 96}],
    });
    let imported = claykiln_import::from_bytes(
        file.to_string().as_bytes(),
        |_| Ok(buffer.clone()),
        &Default::default(),
    );
    let (mut scene, mut view) = (imported.unwrap().scene, head_on(3, 0.0));
    let clip = scene.clips().next().unwrap().0;
    scene.play_all(Track::once(clip)).unwrap();
    for (time_s, expected) in [(0.5, [0.25, 0.25]), (1.0, [0.0, 1.0]), (0.0, [0.0, 0.0])] {
        view.time_s = time_s;
        for picture in on_both(renderer, &scene, &view) {
            let (found, expected) =
                (picture.linear_color[4], Vec4::new(expected[0], expected[1], 0.0, 1.0));
            assert!(found.abs_diff_eq(expected, 0.04), "at {time_s} s: {found}");
        }
    }
}
