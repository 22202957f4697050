//! Depth of field, motion blur and bloom, against the answers from optics.

use claykiln_golden::scenes::{self, SceneBuilder, material};
use claykiln_scene::{
    demo::shapes,
    glam::{Affine3A, DVec3, Vec3, Vec4},
    picture::Picture,
    scene::{
        AlphaMode, Influences, Interpolation, Material, Node, NodeId, Property, Scene, Skin, Track,
    },
    view::{Background, Focus, Labels, Projection, View},
};
use pollster::block_on;

use crate::device::{Draw, Renderer};

on_every_device!(
    the_circle_of_confusion_is_that_of_a_thin_lens,
    a_streak_is_as_long_as_the_way_moved_while_the_shutter_is_open,
    bloom_moves_bright_light_and_makes_none,
    no_effect_darkens_an_outline_on_a_transparent_background,
    a_still_depends_on_no_frame_before_it,
);

/// A wide and low picture, whose middle an upright edge crosses.
const SIZE: [u32; 2] = [64, 32];

pub fn unlit(color: Vec3) -> Material {
    material(|m| (m.base_color, m.unlit) = (color.extend(1.0), true))
}

/// From the origin along -Z, with linear colour and nothing behind the scene.
pub fn facing(stage: SceneBuilder, projection: Projection) -> (Scene, View) {
    let (scene, mut view) = stage.seen_from([0.0; 3], [0.0, 0.0, -1.0]);
    (view.size, view.camera.projection) = (SIZE.into(), projection);
    (view.background, view.labels) = (Background::Transparent, Labels::NONE);
    view.linear_color = true;
    (scene, view)
}

/// A metre is a pixel.
pub fn in_pixels() -> Projection {
    Projection::orthographic(f64::from(SIZE[1]) / 2.0, 1.0, 20.0)
}

/// Slides `node` to the right, through where it is at half a second.
pub fn slide(stage: &mut SceneBuilder, node: NodeId, metres_a_second: f32) {
    let at = stage.scene.node(node).unwrap().transform.matrix().translation.as_vec3();
    let [start, end] =
        [-0.5, 0.5].map(|time_s| (at + Vec3::X * metres_a_second * time_s).to_array());
    let clip = stage.clip(&[(node, Property::Translation, Interpolation::Linear, &[&start, &end])]);
    stage.scene.play(node, Track::once(clip)).unwrap();
}

/// The deviation, in pixels, of the blur across an edge from white on the left to black.
fn blur_deviation(picture: &Picture) -> f32 {
    let (width, rows) = (picture.size.x as usize, picture.size.y as f32);
    let moment = |weight: fn(f32) -> f32| {
        let pixels = picture.linear_color.iter().enumerate();
        pixels.map(|(at, color)| color.x * weight((at % width) as f32 + 0.5)).sum::<f32>() / rows
    };
    let (edge, mean_square) = (moment(|_| 1.0), moment(|x| 2.0 * x));
    assert!((edge - width as f32 / 2.0).abs() < 0.6, "the edge has moved to {edge}");
    (mean_square - edge * edge).max(0.0).sqrt()
}

fn the_circle_of_confusion_is_that_of_a_thin_lens(renderer: &mut Renderer) {
    const FOCUS_M: f32 = 1.0;
    const FOCAL_LENGTH_M: f32 = 0.1;
    let mut errors = Vec::new();
    // The white half's distance, the black backdrop's, and the f-number.
    for (distance_m, backdrop_m, f_number) in [
        (1.0, 50.0, 1.0),
        (1.2, 1.201, 1.0),
        (2.0, 2.001, 1.4),
        (8.0, 8.001, 0.7),
        (2.0, 50.0, 0.7),
        (0.6, 0.601, 1.0),
        (0.6, 1.0, 1.0),
        (0.4, 1.0, 1.0),
        (0.5, 50.0, 2.0),
    ] {
        let mut stage = SceneBuilder::default();
        stage.object(shapes::quad([8.0; 2]), unlit(Vec3::ONE), [-4.0, 0.0, -f64::from(distance_m)]);
        stage.object(shapes::quad([80.0; 2]), unlit(Vec3::ZERO), [0.0, 0.0, -backdrop_m]);
        let focus = Focus::new(FOCUS_M, f_number);
        let to_sensor_m = FOCAL_LENGTH_M * FOCUS_M / (FOCUS_M - FOCAL_LENGTH_M);
        let fov_rad = 2.0 * (focus.sensor_height_m / 2.0 / to_sensor_m).atan();
        let (scene, mut view) = facing(stage, Projection::perspective(fov_rad.into(), 0.1));
        view.effects.focus = Some(focus);

        let aperture_m = FOCAL_LENGTH_M / f_number;
        let on_sensor_m = aperture_m * FOCAL_LENGTH_M * (distance_m - FOCUS_M).abs()
            / (distance_m * (FOCUS_M - FOCAL_LENGTH_M));
        let expected = on_sensor_m / focus.sensor_height_m * SIZE[1] as f32;
        // The lens works on pairs of pixels, so the edge is put once between two and once within one.
        let [between, within] = [SIZE[0], SIZE[0] + 2].map(|width| {
            view.size.x = width;
            blur_deviation(&renderer.draw(&scene, &view))
        });
        // A disc's deviation is a quarter of its width.
        let found = 4.0 * between.hypot(within) / 2_f32.sqrt();
        println!("at {distance_m} m before {backdrop_m} m: {found:.2} px for {expected:.2}");
        errors.push((found - expected).abs() / (0.1 * expected + 0.25));
    }
    assert!(errors.iter().all(|&share_of_limit| share_of_limit < 1.0), "{errors:?}");
}

#[derive(Clone, Copy, Debug)]
enum Mover {
    Camera,
    Object,
    Skin,
    ForwardSurface,
}

/// A white half whose edge passes the middle at half a second, before a black backdrop.
fn passing_edge(mover: Mover, px_a_second: f32) -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    stage.object(shapes::quad([400.0; 2]), unlit(Vec3::ZERO), [0.0, 0.0, -10.0]);
    let (mut half, mut white) = (shapes::quad([200.0; 2]), unlit(Vec3::ONE));
    let place = Node::at(DVec3::new(-100.0, 0.0, -5.0));
    if let Mover::ForwardSurface = mover {
        white.alpha_mode = AlphaMode::Blend;
    }
    let node = if let Mover::Skin = mover {
        let joint = stage.node(place);
        half.influences = vec![vec![Influences { joints: [0; 4], weights: Vec4::X }; 4]];
        let mut body = Node::default().with_mesh(stage.mesh(half, white));
        body.skin = stage.scene.add_skin(Skin::new(vec![(joint, Affine3A::IDENTITY)])).ok();
        stage.node(body);
        joint
    } else {
        let mesh = stage.mesh(half, white);
        stage.node(place.with_mesh(mesh))
    };
    let is_carried = matches!(mover, Mover::Camera);
    slide(&mut stage, node, if is_carried { 0.0 } else { px_a_second });
    let (scene, mut view) = facing(stage, in_pixels());
    let mut earlier = view.camera;
    earlier.world_from_view.translation.x += f64::from(px_a_second * View::MOTION_INTERVAL_S);
    (view.time_s, view.earlier_camera) = (0.5, is_carried.then_some(earlier));
    (scene, view)
}

fn a_streak_is_as_long_as_the_way_moved_while_the_shutter_is_open(renderer: &mut Renderer) {
    for mover in [Mover::Camera, Mover::Object, Mover::Skin, Mover::ForwardSurface] {
        for (px_a_second, shutter_s) in [(0.0, 0.02), (-300.0, 0.02), (800.0, 0.04)] {
            let (scene, mut view) = passing_edge(mover, px_a_second);
            view.effects.shutter_s = shutter_s;
            let still = renderer.draw(&scene, &view);
            // A frame blurs from the one before, which here is twice as long ago.
            let mut before = view.clone();
            before.time_s -= 2.0 * View::MOTION_INTERVAL_S;
            before.camera.world_from_view.translation +=
                2.0 * view.earlier_camera.map_or(DVec3::ZERO, |camera| camera.eye());
            renderer.submit(&scene, &before).unwrap();
            renderer.submit(&scene, &view).unwrap();
            let frame = block_on(renderer.picture()).unwrap();

            let expected = px_a_second.abs() * shutter_s;
            // An even streak's variance is a twelfth of its length squared.
            let found = [still, frame].map(|picture| 12_f32.sqrt() * blur_deviation(&picture));
            println!("{mover:?}: {found:.2?} px for {expected}");
            let is_near = |found: f32| (found - expected).abs() < 0.1 * expected + 0.25;
            assert!(found.into_iter().all(is_near), "{mover:?}");
        }
    }
}

fn bloom_moves_bright_light_and_makes_none(renderer: &mut Renderer) {
    for (radiance, lost_share) in [(3.9, 0.0), (8.0, 0.25), (4000.0, 0.5)] {
        let mut stage = SceneBuilder::default();
        let lamp = material(|m| (m.base_color, m.emissive) = (Vec4::W, Vec3::splat(radiance)));
        stage.object(shapes::quad([0.5; 2]), lamp, [0.3, 0.1, -5.0]);
        let (scene, mut view) = facing(stage, in_pixels());
        view.size = [203, 181].into();
        let plain = renderer.draw(&scene, &view);
        view.effects.bloom = 0.5;
        let bloomed = renderer.draw(&scene, &view);

        let light = |picture: &Picture, min_alpha: f32| -> f32 {
            picture.linear_color.iter().filter(|it| it.w >= min_alpha).map(|it| it.x).sum()
        };
        let [everywhere, on_lamp] = [0.0, 1.0].map(|it| light(&bloomed, it) / light(&plain, it));
        println!("of {radiance}: {everywhere:.4} in all, {on_lamp:.4} on the lamp");
        assert!((everywhere - 1.0).abs() < 0.005 && (1.0 - on_lamp - lost_share).abs() < 0.02);
        // Alpha is coverage, so a halo shows only over a background.
        view.background = Background::Color([0; 3]);
        let bloomed = renderer.draw(&scene, &view);
        view.effects.bloom = 0.0;
        assert_eq!(renderer.draw(&scene, &view).color == bloomed.color, lost_share == 0.0);
    }
}

fn with_every_effect(view: &mut View) {
    (view.effects.temporal_antialiasing, view.effects.bloom) = (true, 0.2);
    (view.effects.focus, view.effects.shutter_s) = (Some(Focus::new(3.0, 0.04)), 0.03);
}

fn no_effect_darkens_an_outline_on_a_transparent_background(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    for at in [[-0.5, 0.0, -2.0], [0.0, 0.0, -3.0], [1.5, 0.0, -6.0]] {
        let ball = stage.object(shapes::sphere(0.3, 12), unlit(Vec3::new(0.8, 0.4, 0.1)), at);
        slide(&mut stage, ball, 4.0);
    }
    let (scene, mut view) = facing(stage, Projection::perspective(0.7, 0.1));
    view.time_s = 0.5;
    let opaque = renderer.draw(&scene, &view).color.into_iter().max_by_key(|it| it[3]).unwrap();
    with_every_effect(&mut view);
    let still = renderer.draw(&scene, &view);
    for (scale, blends) in [(1.0, true), (0.6, true), (0.6, false)] {
        (view.render_scale, view.effects.temporal_antialiasing) = (scale, blends);
        for frame in 0..4 {
            view.time_s = 0.5 + frame as f32 / 60.0;
            renderer.submit(&scene, &view).unwrap();
        }
        for picture in [&still, &block_on(renderer.picture()).unwrap()] {
            let outline = picture.color.iter().filter(|it| (4..250).contains(&it[3]));
            let errors = outline.map(|it| (0..3).map(|at| it[at].abs_diff(opaque[at])).max());
            let errors: Vec<_> = errors.flatten().collect();
            assert!(errors.len() > 100 && errors.iter().all(|&it| it <= 2), "{scale}: {errors:?}");
        }
    }
}

fn a_still_depends_on_no_frame_before_it(renderer: &mut Renderer) {
    let (scene, mut view) = (scenes::find("motion_vectors").unwrap().build)();
    (view.size, view.samples, view.linear_color) = ([48, 36].into(), 3, true);
    let plain = renderer.draw(&scene, &view);
    with_every_effect(&mut view);
    let first = renderer.draw(&scene, &view);
    assert!(first.color != plain.color && first.linear_color != plain.linear_color);
    assert!(first.ids == plain.ids && first.motion == plain.motion);

    view.render_scale = 0.5;
    let mut other = view.clone();
    for _ in 0..3 {
        other.time_s += 0.02;
        renderer.submit(&scene, &other).unwrap();
    }
    assert!(renderer.draw(&scene, &view) == first);
}
