//! Scenes about transforms, cameras and coverage.

use claykiln_scene::{
    demo::shapes,
    glam::{DAffine3, DMat3, DVec3, Quat, Vec3},
    scene::{Geometry, Light, LightKind, Node, Scene, Transform},
    view::{Background, Projection, Shadows, View},
};

use super::{BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, checker, material, matte};

/// One mesh: plain, mirrored once, mirrored twice; squashed, sheared by its parent, and by a matrix.
pub fn mirrored() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let knob = shapes::translated(shapes::sphere(0.25, 16), [0.25, 0.25, 0.2]);
    let mesh = stage.mesh(shapes::merge([shapes::cuboid([0.6, 0.6, 0.4]), knob]), matte(GREEN));
    let scaled =
        |x, y, scale: [f32; 3]| Transform::new(DVec3::new(x, y, 0.0), Quat::IDENTITY, scale.into());
    stage.place(mesh, scaled(-1.2, 0.6, [1.0, 1.0, 1.0]));
    stage.place(mesh, scaled(0.0, 0.6, [-1.0, 1.0, 1.0]));
    let mirror = stage.node(Node::at(scaled(1.2, 0.6, [-1.0, 1.0, 1.0])));
    stage.node(Node::at(scaled(0.0, 0.0, [1.0, -1.0, 1.0])).with_parent(mirror).with_mesh(mesh));
    stage.place(mesh, scaled(-1.2, -0.6, [1.2, 0.4, 2.0]));
    let squash = stage.node(Node::at(scaled(0.0, -0.6, [1.4, 0.6, 1.0])));
    let turned = Transform::new(DVec3::ZERO, Quat::from_rotation_z(0.6), Vec3::ONE);
    stage.node(Node::at(turned).with_parent(squash).with_mesh(mesh));
    let shear = DMat3::from_cols(DVec3::NEG_X, DVec3::new(0.7, 1.0, 0.0), DVec3::Z);
    stage.place(mesh, DAffine3::from_mat3_translation(shear, DVec3::new(1.2, -0.6, 0.0)));
    stage.seen_from([0.8, 0.9, 4.0], [0.0; 3])
}

/// No normals, the same mirrored, and normals of no length; and an instance of no size.
pub fn flat_normals() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let mut ball = shapes::sphere(0.52, 10);
    let bare = stage.mesh(Geometry::new(ball.positions.clone(), ball.indices.clone()), matte(RED));
    for (x, scale) in [(-1.1, Vec3::ONE), (0.0, Vec3::new(1.0, -1.5, 1.0)), (0.6, Vec3::ZERO)] {
        stage.place(bare, Transform::new(DVec3::X * x, Quat::IDENTITY, scale));
    }
    ball.normals.fill(Vec3::ZERO);
    stage.object(ball, matte(BLUE), [1.1, 0.0, 0.0]);
    stage.seen_from([0.3, 0.8, 3.6], [0.0; 3])
}

/// A few solids and a lamp on a floor, round `centre`, with shadows.
fn still_life(centre: DVec3) -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let at = |x, y, z| (centre + DVec3::new(x, y, z)).to_array();
    stage.object(shapes::grid([6.0, 6.0], [2, 2]), matte(WHITE * 0.6), at(0.0, 0.0, 0.0));
    stage.object(shapes::cuboid([0.8, 1.4, 0.8]), matte(RED), at(-1.1, 0.7, 0.0));
    stage.object(shapes::sphere(0.5, 24), matte(BLUE), at(0.3, 0.5, 0.9));
    stage.object(shapes::torus(0.6, 0.15, 24), matte(YELLOW), at(0.9, 0.8, -0.8));
    stage.object(shapes::cuboid(Vec3::splat(0.14)), matte(RED), at(1.6, 0.07, 1.0));
    let lamp = Light::new(LightKind::Point, GREEN, 1.5).with_range(2.0);
    stage.light(lamp, at(-0.6, 0.4, 1.4), [0.0, -1.0, 0.0]);
    let (scene, mut view) = stage.seen_from(at(2.1, 3.0, 4.2), at(0.0, 0.3, 0.0));
    view.shadows = Shadows::Within(10.0);
    (scene, view)
}

/// Parallel rays, with both planes cutting the floor.
pub fn orthographic() -> (Scene, View) {
    let (scene, mut view) = still_life(DVec3::ZERO);
    view.camera.projection = Projection::orthographic(2.0, 3.6, 7.6);
    (scene, view)
}

/// Model and camera 10,000 km out, where single precision steps by a metre.
pub fn far_from_origin() -> (Scene, View) {
    still_life(DVec3::new(1e7, -3e6, 7e6))
}

/// A floor of two huge triangles, a wall that runs behind the eye, and a ball cut open.
pub fn near_plane() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.object(shapes::grid([2000.0, 2000.0], [1, 1]), matte(GREEN), [0.0; 3]);
    let squares = stage.texture([64, 16], checker(2, [[200, 60, 40, 255], [240; 4]]));
    let tiled = material(|m| m.base_color_texture = Some(squares));
    // Clear of the floor, whose depths are as coarse as the device's snapping of its far corners.
    stage.object(shapes::cuboid([0.2, 2.0, 16.0]), tiled, [0.9, 1.15, 0.0]);
    let shell = material(|m| (m.base_color, m.double_sided) = (YELLOW.extend(1.0), true));
    stage.object(shapes::sphere(0.15, 16), shell, [-0.1, 0.9, -0.6]);
    let (scene, mut view) = stage.seen_from([0.0, 1.0, 0.0], [0.1, 0.85, -2.0]);
    view.camera.projection = Projection::perspective(60_f64.to_radians(), 0.52);
    (scene, view)
}

/// Spokes thinner than a pixel and a bright ring, with eight samples over nothing.
pub fn anti_aliasing() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let spoke = stage.mesh(shapes::quad([2.6, 0.015]), matte(BLUE));
    for index in 0..7 {
        let turn = Quat::from_rotation_z(0.05 + 0.45 * index as f32);
        stage.place(spoke, Transform::new(DVec3::Z * 0.01 * f64::from(index), turn, Vec3::ONE));
    }
    let ring = stage.mesh(shapes::torus(0.8, 0.12, 32), material(|m| m.emissive = RED * 3.0));
    stage.place(ring, Transform::new(DVec3::ZERO, Quat::from_rotation_x(1.0), Vec3::ONE));
    let (scene, mut view) = stage.seen_from([0.0, 0.0, 4.0], [0.0; 3]);
    (view.samples, view.background) = (8, Background::Transparent);
    (scene, view)
}
