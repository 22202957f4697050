//! Calibrated lenses: off-centre, and with pixels that are not square.

use claykiln_golden::scenes;
use claykiln_scene::{
    glam::{DVec2, UVec2},
    scene::Scene,
    view::{Culling, Intrinsics, Projection, View},
};

use crate::device::{Draw, Renderer, assert_identical};

on_every_device!(
    a_calibrated_lens_draws_as_the_reference_does,
    a_shifted_principal_point_crops_the_picture,
    culling_and_picking_follow_a_calibrated_lens,
    detail_follows_the_longer_focal_length,
);

/// Gives the view this lens in place of its own, which has `[1.0; 2]` and `[0.0; 2]`.
fn calibrate(view: &mut View, zoom: [f64; 2], shift_px: [f64; 2]) {
    let mut intrinsics = view.camera.projection.intrinsics(view.size).unwrap();
    intrinsics.focal_px *= DVec2::from(zoom);
    intrinsics.centre_px += DVec2::from(shift_px);
    view.camera.projection = Projection::pinhole(intrinsics, 0.1);
}

fn askew((scene, mut view): (Scene, View)) -> (Scene, View) {
    calibrate(&mut view, [0.7, 1.1], [-35.0, 18.0]);
    (scene, view)
}

fn a_calibrated_lens_draws_as_the_reference_does(renderer: &mut Renderer) {
    for name in ["thousand_lights", "cascades", "environment", "reflection", "motion_vectors"] {
        let (scene, mut view) = askew((scenes::find(name).unwrap().build)());
        view.earlier_camera.iter_mut().for_each(|it| it.projection = view.camera.projection);
        renderer.assert_draws_as_the_reference(&format!("{name} askew"), &scene, &view);
    }
}

/// The reference shares the projection's matrix, but this expects nothing of it. The view axis lies
/// outside the cropped picture.
fn a_shifted_principal_point_crops_the_picture(renderer: &mut Renderer) {
    let (scene, mut view) = (scenes::find("punctual_lights").unwrap().build)();
    let whole = renderer.draw(&scene, &view);
    let Intrinsics { focal_px, centre_px, .. } =
        view.camera.projection.intrinsics(view.size).unwrap();
    let (corner, size) = (UVec2::new(90, 64), UVec2::new(60, 50));
    let cropped = Intrinsics::new(focal_px, centre_px - corner.as_dvec2(), size);
    (view.camera.projection, view.size) = (Projection::pinhole(cropped, 0.1), size);
    let part = renderer.draw(&scene, &view);

    let differs = |&at: &u32| {
        let same = (corner.y + at / size.x) * whole.size.x + corner.x + at % size.x;
        let mut channels = whole.color[same as usize].into_iter().zip(part.color[at as usize]);
        channels.any(|(a, b)| a.abs_diff(b) > 1)
    };
    // Rounding may give a pixel on an outline to the other side.
    assert!((0..size.element_product()).filter(differs).count() <= 3);
}

fn culling_and_picking_follow_a_calibrated_lens(renderer: &mut Renderer) {
    let (scene, mut view) = askew(crate::culling::yard());
    let [(unculled, all), (culled, fewer)] = [Culling::Off, Culling::Full].map(|culling| {
        view.culling = culling;
        (renderer.draw(&scene, &view), renderer.stats().instances_visible)
    });
    assert_identical(&unculled, &culled, "culling");
    assert!(fewer < all / 2, "{fewer} of {all}");

    let pixels = [UVec2::new(20, 110), UVec2::new(50, 70), UVec2::new(150, 95)];
    pixels.into_iter().for_each(|pixel| renderer.pick(pixel));
    renderer.draw(&scene, &view);
    let picks = renderer.answers().last().unwrap().picks;
    for (pixel, picked) in pixels.into_iter().zip(picks) {
        let (found, expected) = (picked, scene.pick(&view, pixel).unwrap());
        assert!(found.node.is_some(), "{pixel}");
        assert!(found.node == expected.node && (found.depth - expected.depth).abs() < 1e-2);
    }
}

fn detail_follows_the_longer_focal_length(renderer: &mut Renderer) {
    let triangles = [[1.0, 1.0], [8.0, 1.0], [1.0, 8.0], [8.0, 8.0]].map(|zoom| {
        let (scene, mut view) = crate::culling::yard();
        (view.size, view.lod_error_px, view.culling) = (UVec2::splat(32), 1.0, Culling::Off);
        calibrate(&mut view, zoom, [0.0; 2]);
        renderer.draw(&scene, &view);
        renderer.stats().triangles_drawn
    });
    let [plain, wide, tall, both] = triangles;
    assert!(plain < both && wide == both && tall == both, "{triangles:?}");
}
