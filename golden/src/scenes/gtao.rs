//! Scenes about the light that neighbours keep from each other, and pass on.

use claykiln_scene::{
    demo::shapes,
    glam::Vec3,
    scene::{Material, Scene},
    view::{Occlusion, View},
};

use super::{RED, SceneBuilder, WHITE, matte};

/// A frame's: a ball and a ring in a corner, under the sky alone.
pub fn ambient_occlusion() -> (Scene, View) {
    let mut stage = SceneBuilder::default();
    stage.floor(9.0);
    stage.object(shapes::cuboid([4.0, 2.0, 0.3]), matte(RED), [0.0, 1.0, -1.0]);
    stage.object(shapes::sphere(0.5, 24), matte(WHITE), [-0.6, 0.5, -0.3]);
    stage.object(
        shapes::torus(0.4, 0.15, 24),
        Material::plain(Vec3::splat(0.9), 1.0, 0.4),
        [0.7, 0.15, -0.2],
    );
    let (scene, mut view) = stage.seen_from([0.7, 1.8, 3.0], [0.0, 0.4, -0.3]);
    (view.effects.ambient_occlusion, view.exposure_stops) = (Occlusion::High, 1.5);
    (scene, view)
}

/// A finished picture of the same, in which the wall colours the floor.
pub fn bounced_light() -> (Scene, View) {
    let (scene, mut view) = ambient_occlusion();
    view.samples = 2;
    (scene, view)
}
