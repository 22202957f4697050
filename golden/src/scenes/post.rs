//! Scenes about the effects after shading.

use claykiln_scene::{
    demo::shapes,
    glam::Vec3,
    scene::Scene,
    view::{Background, Focus, View},
};

use super::{BLUE, GREEN, RED, SceneBuilder, YELLOW, checker, material, matte, motion};

/// A spinning box, a bending limb and a swelling ball, blended over frames.
pub fn temporal() -> (Scene, View) {
    let (scene, mut view) = motion::motion_vectors();
    (view.effects.temporal_antialiasing, view.time_s) = (true, 0.15);
    (scene, view)
}

/// The same, drawn at two thirds of the size.
pub fn upscaling() -> (Scene, View) {
    let (scene, mut view) = temporal();
    view.render_scale = 0.67;
    (scene, view)
}

/// The same in one picture, with the camera moving too.
pub fn motion_blur() -> (Scene, View) {
    let (scene, mut view) = motion::motion_vectors();
    view.effects.shutter_s = 0.05;
    (scene, view)
}

/// A row of balls on a chequered floor: one too near, one in focus, and two too far.
pub fn depth_of_field() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let squares = Some(stage.texture([64, 64], checker(4, [[230; 4], [70, 70, 70, 255]])));
    let floor = material(|m| m.base_color_texture = squares);
    stage.object(shapes::grid([12.0; 2], [4, 4]), floor, [0.0; 3]);
    for (x, z, color) in
        [(-0.55, 3.2, RED), (0.0, 1.5, YELLOW), (0.7, -1.0, GREEN), (1.9, -4.0, BLUE)]
    {
        stage.object(shapes::sphere(0.4, 24), matte(color), [x, 0.4, z]);
    }
    let (scene, mut view) = stage.seen_from([0.0, 0.9, 5.0], [0.0, 0.4, 1.0]);
    // Far wider than any real lens, so that it shows in so small a picture.
    view.effects.focus = Some(Focus::new(3.3, 0.12));
    (scene, view)
}

/// Lamps of three strengths, over a slab and over black. The first is too dim to bloom.
pub fn bloom() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.object(shapes::cuboid([4.0, 1.0, 0.1]), matte(Vec3::splat(0.1)), [0.0, -0.5, -0.3]);
    for (x, light) in [(-1.4, 3.0 * GREEN), (-0.2, 100.0 * YELLOW), (1.2, 400.0 * BLUE)] {
        stage.object(shapes::sphere(0.12, 16), material(|m| m.emissive = light), [x, 0.0, 0.0]);
    }
    let (scene, mut view) = stage.seen_from([0.0, 0.0, 4.5], [0.0; 3]);
    (view.effects.bloom, view.background) = (0.1, Background::Color([0; 3]));
    (scene, view)
}
