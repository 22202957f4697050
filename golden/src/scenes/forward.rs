//! Scenes about what is drawn over the opaque triangles: blended surfaces, lines and points.

use std::f32::consts::TAU;

use claykiln_scene::{
    demo::shapes,
    glam::{DMat4, DVec3, Quat, Vec3},
    scene::{AlphaMode, Geometry, Material, Scene, Topology, Transform},
    view::{Background, Shadows, View},
};

use super::{BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, material, matte};

fn glass(color: Vec3, alpha: f32) -> Material {
    material(|m| (m.base_color, m.alpha_mode) = (color.extend(alpha), AlphaMode::Blend))
}

/// Panes listed from near to far, a double-sided ball and a textured alpha, over shadowed ground and
/// a transparent background. Only what has an alpha of 0.5 or more casts a shadow.
pub fn blending() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(5.0);
    let panes = [(RED, 0.35), (GREEN, 0.6), (BLUE, 0.45)];
    for (step, (color, alpha)) in (0..).map(f64::from).zip(panes) {
        let at = [-1.2 + 0.35 * step, 0.7 + 0.3 * step, 1.0 - 0.6 * step];
        stage.object(shapes::quad([1.1, 1.2]), glass(color, alpha), at);
    }
    // It passes through the nearest pane.
    stage.object(shapes::sphere(0.3, 16), matte(WHITE), [-1.4, 0.35, 0.9]);

    let mut bubble = glass(YELLOW, 0.4);
    bubble.double_sided = true;
    stage.object(shapes::sphere(0.5, 20), bubble, [0.35, 0.55, 1.2]);

    let mut fading = glass(Vec3::ONE, 1.0);
    fading.base_color_texture = Some(stage.texture([32, 32], |texel| {
        let from_middle = (texel.as_vec2() - 15.5).length();
        [250, 8 * texel.x as u8, 200, (280.0 - 15.0 * from_middle) as u8]
    }));
    let mesh = stage.mesh(shapes::quad([1.5, 1.5]), fading);
    stage.place(
        mesh,
        Transform::new([1.0, 1.1, -0.2].into(), Quat::from_rotation_y(-0.3), Vec3::ONE),
    );

    let (scene, mut view) = stage.seen_from([0.63, 1.9, 4.9], [0.0, 0.75, 0.0]);
    (view.shadows, view.background) = (Shadows::Within(12.0), Background::Transparent);
    (scene, view)
}

/// `positions` as points, or joined one to the next by lines.
fn stroke(topology: Topology, positions: impl IntoIterator<Item = Vec3>) -> Geometry {
    let positions = Vec::from_iter(positions);
    let each = 0..positions.len() as u32;
    let indices = match topology {
        Topology::Lines => each.skip(1).flat_map(|end| [end - 1, end]).collect(),
        _ => each.collect(),
    };
    let mut geometry = Geometry::new(positions, indices);
    geometry.topology = topology;
    geometry
}

/// Leaves out the points that are within an eighth of a pixel of a pixel's edge when `points` stands
/// `at` a place. A device's snapping could put those in either pixel.
fn clear_of_edges(mut points: Geometry, at: [f64; 3], view: &View) -> Geometry {
    let view_from_world = DMat4::from(view.camera.world_from_view.inverse());
    let clip_from_world = view.camera.projection.clip_from_view(view.aspect()) * view_from_world;
    points.indices.retain(|&index| {
        let position = points.positions[index as usize].as_dvec3() + DVec3::from(at);
        let pixel =
            clip_from_world.project_point3(position).truncate() * view.size.as_dvec2() / 2.0;
        (pixel - pixel.round()).abs().min_element() > 0.125
    });
    points
}

/// A lit coil and lit points round two balls, which hide parts of them; a coloured star and a row of
/// points with no normals; a blended line; and a line that starts behind the eye.
pub fn strokes() -> (Scene, View) {
    let (_, mut view) = SceneBuilder::default().seen_from([0.31, 0.17, 4.6], [0.0; 3]);
    view.background = Background::Color([24, 26, 32]);
    let mut stage = SceneBuilder::sunlit();
    let round = |turns: f32| Vec3::new((TAU * turns).cos(), 0.0, (TAU * turns).sin());
    let steps = |count: u16| (0..=count).map(move |step| f32::from(step) / f32::from(count));

    let mut coil = stroke(
        Topology::Lines,
        steps(48).map(|t| 0.6 * round(4.0 * t) + (1.4 * t - 0.7) * Vec3::Y),
    );
    coil.normals = steps(48).map(|t| round(4.0 * t)).collect();
    // Each turns by the golden angle from the last, which spreads them evenly over a sphere.
    let spread =
        |t: f32| round(57.295 * t) * (4.0 * t * (1.0 - t)).sqrt() + (2.0 * t - 1.0) * Vec3::Y;
    let mut dots = stroke(Topology::Points, steps(150).map(|t| 0.62 * spread(t)));
    dots.normals = steps(150).map(spread).collect();
    let (left, right) = ([-1.31, 0.41, 0.0], [1.29, 0.41, 0.0]);
    let dots = clear_of_edges(dots, right, &view);
    for (shape, color, at) in [(coil, YELLOW, left), (dots, WHITE, right)] {
        stage.object(shape, matte(color), at);
        stage.object(shapes::sphere(0.42, 16), matte(0.3 * BLUE), at);
    }

    let tips =
        steps(7).map(|t| round(3.0 * t + 0.013)).map(|tip| Vec3::new(tip.x, tip.z, 0.3 * tip.x));
    let mut star = stroke(Topology::Lines, tips.map(|tip| 0.55 * tip));
    star.colors = star.positions.iter().map(|tip| (0.5 + 0.9 * tip).extend(1.0)).collect();
    stage.object(star, matte(Vec3::ONE), [0.0, 0.63, 0.0]);
    let row = steps(20).map(|t| Vec3::new(3.7 * t - 1.83, 0.13 * (9.0 * t).sin() - 0.71, 0.0));
    let glowing = material(|m| (m.base_color, m.emissive) = (GREEN.extend(1.0), RED));
    stage.object(clear_of_edges(stroke(Topology::Points, row), [0.0; 3], &view), glowing, [0.0; 3]);

    let across = [Vec3::new(-1.9, 0.07, 0.8), Vec3::new(1.9, 0.52, 0.7)];
    stage.object(stroke(Topology::Lines, across), glass(Vec3::ONE, 0.6), [0.0; 3]);
    let past_the_eye = [Vec3::new(0.6, -0.2, 6.0), Vec3::new(-0.4, -0.33, -3.0)];
    stage.object(stroke(Topology::Lines, past_the_eye), matte(RED), [0.0; 3]);
    (stage.scene, view)
}
