//! The shadows of point and spot lights, on every way to the picture.

use claykiln_golden::scenes::{self, SceneBuilder, WHITE, matte};
use claykiln_render::choices::{Choices, DrawPath};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, Vec3},
    scene::{Light, LightKind, Node, Scene},
    view::{ShadowDetail, Shadows, View},
};

use crate::{
    culling::{STAY, Step, assert_unchanged},
    device::{Device, Draw, Renderer},
};

on_every_device!(
    culling_changes_no_shadow,
    a_room_does_not_shadow_itself,
    lamps_beside_the_sun_and_in_a_mirror
);

fn lamplit() -> (Scene, View) {
    let (scene, mut view) = (scenes::find("lamp_shadows").unwrap().build)();
    view.shadow_detail = ShadowDetail::Medium;
    (scene, view)
}

fn culling_changes_no_shadow(renderer: &mut Renderer) {
    let aside: Step =
        &|_, view| view.camera.world_from_view.translation += DVec3::new(1.5, -1.0, -2.5);
    assert_unchanged(renderer, lamplit, &[STAY, aside]);
}

/// Its walls meet every face of the cube, at every angle.
fn a_room_does_not_shadow_itself(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::default();
    let mut room = shapes::sphere(4.0, 48);
    room.indices.reverse();
    room.normals.iter_mut().for_each(|normal| *normal = -*normal);
    stage.object(room, matte(WHITE), [0.0; 3]);
    stage.light(Light::new(LightKind::Point, WHITE, 20.0), [0.5, -2.0, -2.5], [0.0, -1.0, 0.0]);
    let (scene, mut view) = stage.seen_from([0.0, 1.0, 3.5], [0.0, -1.5, -2.0]);
    let plain = renderer.draw(&scene, &view);
    (view.shadows, view.shadowed_lamps) = (Shadows::Fitted, 1);
    // The filter's four corners reach past the lift. They weigh too little to do more than tip a rounding.
    let shadowed = renderer.draw(&scene, &view).color;
    let gaps = plain.color.as_flattened().iter().zip(shadowed.as_flattened());
    let gaps = Vec::from_iter(gaps.map(|(a, &b)| a.abs_diff(b)).filter(|&gap| gap > 0));
    assert!(gaps.len() < shadowed.len() / 200 && gaps.iter().all(|&gap| gap == 1), "{gaps:?}");
    assert!(renderer.stats().clusters.shadows > 0);
}

fn lamps_beside_the_sun_and_in_a_mirror(renderer: &mut Renderer) {
    let (mut scene, mut view) = (scenes::find("reflection").unwrap().build)();
    let lamp = Light::new(LightKind::Point, Vec3::new(0.2, 0.4, 1.0), 30.0);
    scene.add_node(Node::at(DVec3::new(0.3, 0.8, 1.5)).with_light(lamp)).unwrap();
    (view.shadowed_lamps, view.shadow_detail) = (1, ShadowDetail::Low);
    renderer.assert_draws_as_the_reference("lamp_in_a_mirror", &scene, &view);
}

#[test]
fn forward_batches_cast_and_receive_them_beside_either_rasteriser() {
    let (scene, view) = lamplit();
    for device in [Device::Compute, Device::Wgpu] {
        let mut renderer =
            device.open_with(Choices { path: Some(DrawPath::Batched), ..Choices::default() });
        renderer.assert_draws_as_the_reference("lamps_batched", &scene, &view);
    }
}
