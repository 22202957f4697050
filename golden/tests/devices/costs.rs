//! What a frame may cost, in counts of things done.

use claykiln_golden::scenes::{self, WHITE};
use claykiln_scene::{
    glam::DVec3,
    scene::{Light, LightKind, Node, Scene},
    view::{Background, Culling, Effects, Focus, Shadows, ToneMap, View},
};
use pollster::block_on;

use crate::{
    culling::yard,
    device::{Device, Draw, Renderer},
};

on_every_device!(
    still_and_animated_objects_with_cascades_and_a_reflection_take_seven_draws,
    a_still_frame_uploads_nothing,
    moving_one_object_uploads_little,
);

fn frame(renderer: &mut Renderer, scene: &Scene, view: &View) {
    renderer.submit(scene, view).unwrap();
    block_on(renderer.finish()).unwrap();
}

pub fn assert_seven_draws(renderer: &mut Renderer, scene: &Scene, view: &View) {
    frame(renderer, scene, view);
    let stats = renderer.stats();
    assert!(stats.draw_calls <= 7 && stats.triangles_drawn > 0, "{stats:?}");
}

fn still_and_animated_objects_with_cascades_and_a_reflection_take_seven_draws(
    renderer: &mut Renderer,
) {
    let (mut scene, view) = crate::pictures::demo_at("plaza", [96, 54]);
    // Glass is not Clay's to draw.
    scene.remove_node(scene.find_node("crystal").unwrap()).unwrap();
    assert!(scene.mirror().is_some() && scene.nodes().any(|(_, node)| node.skin.is_some()));
    assert_seven_draws(renderer, &scene, &view);
}

/// The bytes uploaded and descriptors written by the frame after `change`, once others have settled.
fn cost_of(
    renderer: &mut Renderer,
    (mut scene, mut view): (Scene, View),
    change: impl FnOnce(&mut Scene, &mut View),
) -> (u64, u64) {
    let sent = |renderer: &Renderer| {
        (renderer.totals().uploaded_bytes, renderer.totals().descriptor_writes)
    };
    for _ in 0..4 {
        frame(renderer, &scene, &view);
    }
    let before = sent(renderer);
    change(&mut scene, &mut view);
    frame(renderer, &scene, &view);
    (sent(renderer).0 - before.0, sent(renderer).1 - before.1)
}

fn a_still_frame_uploads_nothing(renderer: &mut Renderer) {
    for name in ["maps", "cross_fade"] {
        let cost = cost_of(renderer, (scenes::find(name).unwrap().build)(), |_, view| {
            view.time_s += 0.1;
            view.camera.world_from_view.translation.x += 0.1;
        });
        assert_eq!(cost, (0, 0), "{name}");
    }
}

fn moving_one_object_uploads_little(renderer: &mut Renderer) {
    let (bytes, descriptors) = cost_of(renderer, yard(), |scene, _| {
        scene.set_transform(scene.find_node("wall").unwrap(), DVec3::X).unwrap();
    });
    assert!((1..=512).contains(&bytes) && descriptors == 0, "{bytes} bytes, {descriptors} slots");
}

#[test]
fn no_pipeline_is_created_after_loading() {
    let changes: [fn(&mut Scene, &mut View); 11] = [
        |_, _| {},
        |_, view| view.shadows = Shadows::Within(20.0),
        |_, view| view.size *= 2,
        |_, view| view.culling = Culling::Frustum,
        |_, view| view.lod_error_px = 4.0,
        |_, view| view.render_scale = 0.5,
        |_, view| view.effects = Effects::STANDARD,
        |_, view| (view.effects.focus, view.effects.shutter_s) = (Some(Focus::new(3.0, 1.0)), 0.01),
        |_, view| (view.effects, view.samples) = (Effects::NONE, 2),
        |_, view| (view.tone_map, view.background) = (ToneMap::Agx, Background::Transparent),
        |scene, _| {
            let lamp = Light::new(LightKind::Point, WHITE, 1.0);
            scene.add_node(Node::at(DVec3::Y).with_light(lamp)).unwrap();
        },
    ];
    for device in Device::ALL {
        // A new one: a shared renderer has built its pipelines for earlier tests.
        let mut renderer = device.open();
        let (mut scene, mut view) = (scenes::find("motion_vectors").unwrap().build)();
        crate::forward::add_ball(&mut scene, crate::forward::glass());
        renderer.load(&scene, &view, &mut |_| {}).unwrap();
        block_on(renderer.finish()).unwrap();
        let loaded = renderer.totals().pipelines_created;
        for (step, change) in changes.iter().enumerate() {
            change(&mut scene, &mut view);
            renderer.submit(&scene, &view).unwrap();
            renderer.draw(&scene, &view);
            assert_eq!(renderer.totals().pipelines_created, loaded, "{device:?}, step {step}");
            assert_eq!(renderer.stats().pipelines_pending, 0);
        }
        crate::forward::add_ball(&mut scene, crate::forward::speckled());
        renderer.draw(&scene, &view);
        assert!(renderer.totals().pipelines_created > loaded, "a graph that was not loaded counts");
    }
}
