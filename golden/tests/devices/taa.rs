//! Temporal anti-aliasing and upscaling, against a supersampled picture by the reference.

use claykiln_golden::scenes::{SceneBuilder, checker};
use claykiln_render::debug::{DebugView, Debugging};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, Quat, UVec2, Vec3},
    picture::Picture,
    scene::{Scene, Transform},
    view::{Background, Labels, ToneMap, View},
};
use pollster::block_on;

use crate::{
    blurs::{facing, in_pixels, slide, unlit},
    device::{Draw, Renderer},
};

on_every_device!(
    frames_converge_on_a_supersampled_picture_at_any_scale,
    a_moving_object_leaves_no_trail,
    a_cut_a_resize_or_another_scene_starts_afresh,
    labels_picks_and_debug_views_stay_exact,
);

/// Bars at many angles, which nothing but their edges tells apart.
fn fan() -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    let bar = stage.mesh(shapes::quad([3.0, 26.0]), unlit(Vec3::new(0.8, 0.6, 0.3)));
    for index in 0..6_u8 {
        let at = DVec3::new(9.0 * f64::from(index) - 24.0, 0.0, -5.0 - f64::from(index));
        let turn = Quat::from_rotation_z(0.08 - 0.1 * f32::from(index));
        stage.place(bar, Transform::new(at, turn, Vec3::ONE));
    }
    let (scene, mut view) = facing(stage, in_pixels());
    (view.background, view.tone_map) = (Background::Color([0; 3]), ToneMap::None);
    view.effects.temporal_antialiasing = true;
    (scene, view)
}

/// The last of `count` frames, before each of which the view takes a `step`.
fn frames(
    renderer: &mut Renderer,
    (scene, view): (&Scene, &mut View),
    count: u32,
    step: impl Fn(&mut View),
) -> Picture {
    for _ in 0..count {
        step(view);
        renderer.submit(scene, view).unwrap();
    }
    block_on(renderer.picture()).unwrap()
}

fn at_rest(_: &mut View) {}

/// The root mean square difference from the reference's picture of 256 samples.
fn error(picture: &Picture, scene: &Scene, view: &View) -> f32 {
    let mut fine = view.clone();
    fine.samples = 256;
    let expected = claykiln_reference::render(scene, &fine).unwrap().linear_color;
    let squares = expected.iter().zip(&picture.linear_color).map(|(a, b)| (a.x - b.x).powi(2));
    (squares.sum::<f32>() / expected.len() as f32).sqrt()
}

fn frames_converge_on_a_supersampled_picture_at_any_scale(renderer: &mut Renderer) {
    let (scene, mut view) = fan();
    let pan = |view: &mut View| view.camera.world_from_view.translation.x += 0.3;
    let pan_back = |view: &mut View| view.camera.world_from_view.translation.x -= 1.0;
    let mut error_after = |count, scale, blends, step: fn(&mut View)| {
        (view.render_scale, view.effects.temporal_antialiasing) = (scale, blends);
        error(&frames(renderer, (&scene, &mut view), count, step), &scene, &view)
    };
    let aliased = error_after(1, 1.0, false, at_rest);
    let stretched = error_after(1, 0.5, false, at_rest);
    let upscaled = error_after(40, 0.5, true, at_rest);
    let blended = error_after(24, 1.0, true, at_rest);
    let rescaled = error_after(1, 0.6, true, at_rest);
    let panning = error_after(12, 1.0, true, pan);
    let by_pixels = error_after(12, 1.0, true, pan_back);
    println!("one sample {aliased}, blended {blended}, rescaled {rescaled}, panning {panning}");
    println!("half size {stretched}, blended {upscaled}; panning by whole pixels {by_pixels}");
    assert!(blended < aliased / 3.0 && rescaled < aliased / 3.0 && by_pixels < aliased / 2.0);
    // History that moves by part of a pixel is filtered again in each frame, which softens it.
    assert!(panning < 0.75 * aliased);
    assert!(upscaled < stretched / 2.0 && upscaled < aliased && stretched < 2.0 * aliased);
}

/// The wall has both of the square's colours all over it, so holding history within the colours round
/// a pixel removes no trail: only knowing what was hidden does.
fn a_moving_object_leaves_no_trail(renderer: &mut Renderer) {
    for (px_a_frame, scale) in [(0.7, 1.0), (3.0, 1.0), (3.0, 0.67)] {
        let [dark, bright] = [0.2, 0.8].map(|grey| {
            let mut stage = SceneBuilder::default();
            let mut wall = unlit(Vec3::ONE);
            wall.base_color_texture = Some(stage.texture([32; 2], checker(1, [[0; 4], [255; 4]])));
            stage.object(shapes::quad([64.0; 2]), wall, [0.0, 0.0, -10.0]);
            let square =
                stage.object(shapes::quad([10.0; 2]), unlit([grey; 3].into()), [17.0, 0.0, -5.0]);
            slide(&mut stage, square, 60.0 * px_a_frame);
            let (scene, mut view) = facing(stage, in_pixels());
            (view.effects.temporal_antialiasing, view.render_scale) = (true, scale);
            view.time_s = 0.3;
            frames(renderer, (&scene, &mut view), 12, |view| view.time_s += 1.0 / 60.0)
        });
        // The square ends on columns 44 to 53, and its outline may take two more.
        let change = |columns: std::ops::Range<usize>| {
            let pixels = dark.linear_color.iter().zip(&bright.linear_color).enumerate();
            let pixels = pixels.filter(|(at, _)| columns.contains(&(at % 64)));
            pixels.map(|(_, (a, b))| (a.x - b.x).abs()).fold(0.0, f32::max)
        };
        println!("at {px_a_frame} px a frame and scale {scale}, a trail of {}", change(0..42));
        assert!(change(46..52) > 0.59 && change(0..42) < 0.02);
    }
}

fn a_cut_a_resize_or_another_scene_starts_afresh(renderer: &mut Renderer) {
    type Break = fn(&mut Renderer, &mut Scene, &View);
    let breaks: [(&str, Break); 4] = [
        ("a cut", |renderer, _, _| renderer.cut()),
        ("another scene", |_, scene, _| *scene = fan().0),
        ("a resize", |renderer, scene, view| {
            drop(frames(renderer, (scene, &mut view.clone()), 1, |view| view.size += 1));
        }),
        ("a turn", |renderer, scene, view| {
            let turn = |view: &mut View| view.camera.world_from_view.matrix3 *= -1.0;
            drop(frames(renderer, (scene, &mut view.clone()), 1, turn));
        }),
    ];
    let (mut scene, mut view) = fan();
    let first = frames(renderer, (&scene, &mut view), 1, at_rest);
    for (name, interrupt) in breaks {
        assert!(frames(renderer, (&scene, &mut view), 2, at_rest) != first);
        interrupt(renderer, &mut scene, &view);
        assert!(frames(renderer, (&scene, &mut view), 1, at_rest) == first, "{name}");
    }
}

fn labels_picks_and_debug_views_stay_exact(renderer: &mut Renderer) {
    let (scene, mut view) = fan();
    view.render_scale = 0.5;
    let unlabelled = frames(renderer, (&scene, &mut view), 3, at_rest);
    // In the second bar, between two, and outside the picture.
    let pixels = [[17, 16], [21, 16], [64, 16]].map(UVec2::from);
    pixels.into_iter().for_each(|pixel| renderer.pick(pixel));
    frames(renderer, (&scene, &mut view), 1, at_rest);
    let picks = renderer.answers().last().unwrap().picks;
    let picked = |pixel| scene.pick(&view, pixel).map(|it| (it.pixel, it.node)).unwrap();
    assert!(picks.iter().map(|it| (it.pixel, it.node)).eq(pixels.map(picked)), "{picks:?}");
    assert!(picks[0].node.is_some());

    view.labels = Labels::ALL;
    let still = renderer.draw(&scene, &view);
    renderer.cut();
    let labelled = frames(renderer, (&scene, &mut view), 3, at_rest);
    assert!(labelled.ids == still.ids && labelled.depth == still.depth);
    assert!(labelled.motion.iter().all(|it| it.length() < 1e-3));
    assert!(labelled.color == unlabelled.color);

    renderer.set_debugging(Debugging { show: Some(DebugView::Depth), ..Debugging::default() });
    let shown = [frames(renderer, (&scene, &mut view), 3, at_rest), renderer.draw(&scene, &view)];
    renderer.set_debugging(Debugging::default());
    assert!(shown[0].color == shown[1].color && shown[0].color != still.color);
}
