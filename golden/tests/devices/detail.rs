//! Simplified surfaces look like the full ones.

use claykiln_golden::{
    Table, check_against,
    compare::{self, Tolerance},
    scenes::{BLUE, GREEN, SceneBuilder, WHITE, checker, material, matte},
};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, Vec2, Vec3},
    scene::{Geometry, Material, Scene},
    view::{Labels, Shadows, View},
};

use crate::{
    device::{Device, Draw, Renderer},
    pictures::demo_at,
};

on_every_device!(one_pixel_of_error_looks_like_full_detail, simplified_surfaces_have_no_cracks);

/// Rolling ground, 40 m square.
fn hills() -> Geometry {
    shapes::surface([160, 160], |uv| {
        let Vec2 { x, y: z } = (uv - 0.5) * 40.0;
        let normal = Vec3::new(-0.3 * x.cos() * z.sin(), 1.0, -0.3 * x.sin() * z.cos()).normalize();
        let position = Vec3::new(x, 0.3 * x.sin() * z.sin(), z);
        shapes::Vertex { position, normal, tangent: Vec3::X.reject_from(normal).normalize() }
    })
}

fn one_pixel_of_error_looks_like_full_detail(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    stage.object(hills(), matte(GREEN), [0.0, -0.3, -16.0]);
    let squares = stage.texture([64, 32], checker(8, [[200, 60, 40, 255], [240; 4]]));
    let ball = material(|m| m.base_color_texture = Some(squares));
    let ball = stage.mesh(shapes::sphere(0.6, 128), ball);
    let ring = stage.mesh(shapes::torus(0.6, 0.2, 128), Material::plain(WHITE, 1.0, 0.3));
    for z in [1.0, -2.0, -7.0, -15.0, -30.0] {
        stage.place(ball, DVec3::new(-1.3, 0.7, z));
        stage.place(ring, DVec3::new(1.3, 0.5, z));
    }
    let (scene, mut view) = stage.seen_from([0.2, 2.5, 5.0], [0.0, 0.0, -3.0]);
    (view.size, view.shadows) = (view.size * 3, Shadows::Within(30.0));
    assert_looks_like_full_detail(renderer, "hills", &scene, view);
}

/// Foliage, thin rods, vertex colours and skins. Every device chooses the same meshlets.
#[test]
fn the_plaza_at_one_pixel_of_error_looks_like_full_detail() {
    let (scene, view) = demo_at("plaza", [640, 360]);
    Device::Hardware
        .with(|renderer| assert_looks_like_full_detail(renderer, "plaza", &scene, view));
}

fn assert_looks_like_full_detail(
    renderer: &mut Renderer,
    name: &str,
    scene: &Scene,
    mut view: View,
) {
    view.labels = Labels::NONE;
    let [(full, all), (simplified, fewer)] = [0.0, 1.0].map(|error_px| {
        view.lod_error_px = error_px;
        (renderer.draw(scene, &view), renderer.stats().triangles_drawn)
    });
    // An outline may move by a pixel, so no spot may differ more than the worst does when the whole
    // picture moves by one.
    let mut moved = full.clone();
    let width = view.size.x as usize;
    for (row, above) in moved.color.chunks_mut(width).skip(1).zip(full.color.chunks(width)) {
        row[1..].copy_from_slice(&above[..width - 1]);
    }
    let window_flip = compare::pictures(&full, &moved).unwrap().distances.window_flip;
    println!("a move of one pixel gives FLIP {window_flip:.3} in the worst window");
    let tolerance = Tolerance { mean_flip: 0.02, window_flip, ..Tolerance::SAME_PICTURE };
    let name = format!("{name} in {fewer} triangles of {all}");
    let mut table = Table::new(renderer.label());
    table.add(&name, check_against(&full, &tolerance, &name, &renderer.label(), &simplified));
    table.assert_all_passed();
    assert!(fewer < all, "nothing was simplified");
}

/// Each surface fills the picture, so a crack shows the background.
fn simplified_surfaces_have_no_cracks(renderer: &mut Renderer) {
    let open = (hills(), [0.0, 2.5, 18.0], [0.0, 0.0, 13.0]);
    let closed_with_a_seam = (shapes::torus(8.0, 2.0, 192), [8.0, 0.5, -3.0], [0.0, 0.0, -9.0]);
    for (shape, eye, target) in [open, closed_with_a_seam] {
        let mut stage = SceneBuilder::sunlit();
        let mut surface = matte(BLUE);
        surface.double_sided = true;
        stage.object(shape, surface, [0.0; 3]);
        let (scene, mut view) = stage.seen_from(eye, target);
        view.size *= 2;
        let triangles = [0.0, 1.0, 3.0, 9.0].map(|error_px| {
            view.lod_error_px = error_px;
            let holes = renderer.draw(&scene, &view).ids.iter().filter(|&&id| id == 0).count();
            assert_eq!(holes, 0, "at an error of {error_px} px from {eye:?}");
            renderer.stats().triangles_drawn
        });
        assert!(triangles[3] < triangles[0], "nothing was simplified: {triangles:?}");
    }
}
