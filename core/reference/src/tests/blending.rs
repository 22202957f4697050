use claykiln_scene::scene::{AlphaMode, Mirror};
use glam::Vec4;

use super::*;

pub(super) fn glass(color: Vec3, alpha: f32) -> Material {
    Material { base_color: color.extend(alpha), alpha_mode: AlphaMode::Blend, ..unlit(color) }
}

/// Squares that fill [`head_on`], each at its z.
fn panes<const N: usize>(panes: [(Material, f64); N]) -> Scene {
    let mut scene = Scene::new();
    for (material, z) in panes {
        put(&mut scene, shapes::quad([2.0, 2.0]), material, z * DVec3::Z);
    }
    scene
}

#[test]
fn panes_blend_from_far_to_near_and_only_in_front_of_what_is_opaque() {
    let scene = panes([
        (glass(Vec3::X, 0.25), 2.0),
        (glass(Vec3::Y, 0.5), 1.0),
        (unlit(Vec3::Z), 0.0),
        (glass(Vec3::ONE, 1.0), -1.0),
    ]);
    // The two triangles' shared edge runs through pixel centres, which must be blended once.
    for pixel in draw(&scene, &head_on(4)).color {
        assert_shows(pixel, [0.25, 0.375, 0.375]);
    }
}

#[test]
fn of_two_panes_at_one_depth_the_later_is_on_top() {
    let scene =
        panes([(glass(Vec3::X, 0.5), 0.0), (glass(Vec3::Y, 0.5), 0.0), (unlit(Vec3::Z), 0.0)]);
    assert_shows(at_origin(&scene), [0.25, 0.5, 0.25]);
}

#[test]
fn within_a_primitive_back_faces_come_first_and_then_the_order_of_the_indices() {
    let sheet = |color: Vec3, z: f32, turn_rad: f32| {
        let quad = Geometry { colors: vec![color.extend(1.0); 4], ..shapes::quad([2.0, 2.0]) };
        let turned = shapes::transformed(quad, glam::Affine3A::from_rotation_y(turn_rad));
        shapes::translated(turned, z * Vec3::Z)
    };
    let shown = |double_sided| {
        let mut scene = wall(unlit(Vec3::ZERO));
        let back = sheet(Vec3::Z, 3.0, std::f32::consts::PI);
        let sheets = shapes::merge([sheet(Vec3::X, 2.0, 0.0), sheet(Vec3::Y, 1.0, 0.0), back]);
        put(&mut scene, sheets, Material { double_sided, ..glass(Vec3::ONE, 0.5) }, DVec3::ZERO);
        at_origin(&scene)
    };
    assert_shows(shown(true), [0.25, 0.5, 0.125]);
    assert_shows(shown(false), [0.25, 0.5, 0.0]);
}

#[test]
fn coverage_is_kept_over_each_kind_of_background() {
    // Twice white: the curve sees the pane's own radiance, unless the sky is mixed into it.
    let scene = panes([(glass(Vec3::new(2.0, 0.2, 0.0), 0.2), 0.0)]);
    let over = |background| {
        let environment = Environment::uniform(Vec3::new(0.0, 0.0, 0.5));
        draw(&scene, &View { background, environment, ..head_on(1) }).color[0]
    };
    assert_eq!(over(Background::Transparent), [255, 124, 0, 51]);
    assert_shows(over(Background::Color([0, 0, 255])), [0.2, 0.04, 0.8]);
    assert_shows(over(Background::Environment), [0.4, 0.04, 0.4]);
}

#[test]
fn a_pane_is_labelled_and_picked_from_an_alpha_of_one_half() {
    for (alpha, label, depth) in [(0.49, 1, 10.0), (0.5, 2, 7.0)] {
        let scene = panes([(chalk(), 0.0), (glass(Vec3::X, alpha), 3.0)]);
        let picture = draw(&scene, &head_on(1));
        assert_eq!((picture.ids[0], picture.depth[0]), (label, depth));
        assert_eq!(scene.pick(&head_on(1), UVec2::ZERO).unwrap().depth, depth);
    }
}

#[test]
fn a_pane_is_lit_and_shadowed_and_casts_a_shadow_from_an_alpha_of_one_half() {
    let lit = Material { base_color: Vec4::new(1.0, 1.0, 1.0, 0.25), ..chalk() };
    for (alpha, radiance) in [(0.49, 0.25 * CHALK_RADIANCE), (0.5, 0.0)] {
        let lit = Material { alpha_mode: AlphaMode::Blend, ..lit.clone() };
        // The caster is behind the camera.
        let mut scene = panes([(lit, 0.0), (glass(Vec3::ONE, alpha), 12.0)]);
        shine(&mut scene, white(LightKind::Directional, 1.0), DVec3::Z);
        let view = View { background: Background::Color([0; 3]), ..head_on(1) };
        assert_grey(draw(&scene, &view).color[0], radiance);
    }
}

#[test]
fn a_mirror_sorts_panes_by_its_own_distances() {
    let silver = Material { planar_reflection: true, ..Material::plain(Vec3::ONE, 1.0, 0.0) };
    let mut scene = wall(silver);
    scene.set_mirror(Some(Mirror::new(DVec3::ZERO, DVec3::Z))).unwrap();
    // Both turn their backs on the camera, so only the mirror shows them.
    let turned = glam::Quat::from_rotation_y(std::f32::consts::PI);
    for (color, z) in [(Vec3::X, 2.0), (Vec3::Y, 3.0)] {
        let transform = Transform::new(z * DVec3::Z, turned, Vec3::ONE);
        put(&mut scene, shapes::quad([2.0, 2.0]), glass(color, 0.5), transform);
    }
    // The least roughness gives (2 × 0.045)² of the reflection to the dark environment.
    assert_shows(at_origin(&scene), Vec3::new(0.5, 0.25, 0.0) * (1.0 - 0.0081));
}
