//! No instance is dropped, however many there are.

use claykiln_golden::scenes::{SceneBuilder, WHITE, matte};
use claykiln_scene::{
    glam::{DVec3, UVec2, Vec3},
    scene::{Geometry, Scene},
    view::{Labels, Projection, View},
};
use pollster::block_on;

use crate::device::{Draw, Renderer};

on_every_device!(
    counts_round_a_workgroup,
    a_count_past_sixteen_bits,
    a_million_of_which_a_thousand_then_move
);

/// Draws a triangle over the centre of each of the first `count` pixels.
fn assert_each_has_its_pixel(renderer: &mut Renderer, count: u32) -> (Scene, View) {
    let side = count.isqrt() + 1;
    let mut stage = SceneBuilder::default();
    let corners = vec![Vec3::new(-0.4, -0.3, 0.0), Vec3::new(0.4, -0.3, 0.0), Vec3::Y * 0.4];
    let triangle = stage.mesh(Geometry::new(corners, vec![0, 1, 2]), matte(WHITE));
    for index in 0..count {
        stage.place(triangle, DVec3::new(f64::from(index % side), -f64::from(index / side), 0.0));
    }
    let half_height = f64::from(side) / 2.0;
    let middle = half_height - 0.5;
    let (scene, mut view) = stage.seen_from([middle, -middle, 1.0], [middle, -middle, 0.0]);
    view.camera.projection = Projection::orthographic(half_height, 0.0, 2.0);
    (view.size, view.labels) = (UVec2::splat(side), Labels::NONE);
    view.labels.ids = true;

    let ids = renderer.draw(&scene, &view).ids;
    let expected = (1..=side * side).map(|id| if id <= count { id } else { 0 });
    assert_eq!(ids.len(), (side * side) as usize);
    assert_eq!(expected.zip(ids).find(|(wanted, found)| wanted != found), None, "of {count}");
    let stats = renderer.stats();
    assert_eq!((stats.instances_total, stats.instances_visible), (count, count));
    assert_eq!(stats.triangles_drawn, count);
    (scene, view)
}

fn counts_round_a_workgroup(renderer: &mut Renderer) {
    for count in [0, 1, 63, 64, 65, 127, 128, 129, 255, 256, 257, 0] {
        assert_each_has_its_pixel(renderer, count);
    }
}

fn a_count_past_sixteen_bits(renderer: &mut Renderer) {
    assert_each_has_its_pixel(renderer, 65_537);
}

fn a_million_of_which_a_thousand_then_move(renderer: &mut Renderer) {
    let (mut scene, view) = assert_each_has_its_pixel(renderer, 1_000_000);
    let moved: Vec<_> = scene.nodes().step_by(1000).map(|(id, _)| id).collect();
    moved.iter().for_each(|&node| scene.set_transform(node, DVec3::Z * 5.0).unwrap());
    let before = renderer.totals().uploaded_bytes;
    renderer.submit(&scene, &view).unwrap();
    block_on(renderer.finish()).unwrap();
    assert_eq!(renderer.totals().uploaded_bytes - before, 1000 * 128);
    assert_eq!(renderer.stats().instances_visible, 999_000);
}
