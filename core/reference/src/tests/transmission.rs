use glam::Quat;

use super::*;

fn glass(ior: f32, roughness: f32, thickness: f32) -> Material {
    let mut glass = Material { ior, ..Material::plain(Vec3::ONE, 0.0, roughness) };
    (glass.transmission.strength, glass.transmission.thickness) = (1.0, thickness);
    glass
}

/// A pane before a glowing wall that is white on the left and black on the right.
fn before_an_edge(pane: Material, transform: impl Into<Transform>) -> Scene {
    let mut scene = Scene::new();
    for (color, x) in [(Vec3::ONE, -2.0), (Vec3::ZERO, 2.0)] {
        put(&mut scene, shapes::quad([4.0, 4.0]), unlit(color), DVec3::new(x, 0.0, -5.0));
    }
    put(&mut scene, shapes::quad([5.0, 5.0]), pane, transform);
    scene
}

/// The middle row of 32, over its first pixel.
fn profile(scene: &Scene) -> Vec<f32> {
    let row = &radiances(scene, 32, 0.0)[16 * 32..][..32];
    row.iter().map(|it| it.x / row[0].x).collect()
}

#[test]
fn a_pane_passes_what_it_does_not_reflect_in_its_own_colour() {
    let tint = Vec3::new(1.0, 0.5, 0.0);
    let pane = Material { base_color: tint.extend(1.0), ..glass(1.5, 0.0, 0.0) };
    assert_near(radiances(&before_an_edge(pane, DVec3::ZERO), 2, 0.0)[0], 0.96 * tint, 0.001);
}

#[test]
fn a_volume_absorbs_by_beers_law_over_its_scaled_thickness() {
    let left = Vec3::new(0.5, 0.9, 0.0);
    let mut ink = glass(1.0, 0.0, 0.3);
    (ink.transmission.attenuation_color, ink.transmission.attenuation_distance_m) = (left, 0.3);
    for scale in [1.0, 3.0] {
        let scaled = Transform::new(DVec3::ZERO, Quat::IDENTITY, Vec3::splat(scale));
        assert_near(
            radiances(&before_an_edge(ink.clone(), scaled), 2, 0.0)[0],
            left.powf(scale),
            0.001,
        );
    }
}

#[test]
fn a_slanting_volume_shifts_what_is_behind_by_snells_law_and_a_thin_wall_does_not() {
    let slant = 0.8_f32;
    let turned = Transform::new(DVec3::ZERO, Quat::from_rotation_y(slant), Vec3::ONE);
    for (ior, thickness) in [(1.5, 0.0), (1.0, 1.0), (1.5, 1.0), (2.4, 0.5)] {
        let white_px: f32 =
            profile(&before_an_edge(glass(ior, 0.0, thickness), turned.clone())).iter().sum();
        let shift = thickness * (slant - (slant.sin() / ior).asin()).sin();
        assert!((white_px - 16.0 * (1.0 + shift)).abs() < 0.02, "{ior} {thickness}: {white_px}");
    }
}

#[test]
fn roughness_blurs_what_is_behind_the_more_the_denser_the_glass() {
    let blurred_px = |ior, roughness| {
        let row = profile(&before_an_edge(glass(ior, roughness, 0.0), DVec3::ZERO));
        assert!((row.iter().sum::<f32>() - 16.0).abs() < 0.01, "no light is lost");
        row[16..].iter().sum::<f32>()
    };
    assert_eq!([blurred_px(1.5, 0.0), blurred_px(1.0, 1.0)], [0.0; 2]);
    assert!(
        [(1.5, 0.0), (1.5, 0.5), (2.0, 0.5)]
            .map(|(a, b)| blurred_px(a, b))
            .is_sorted_by(|a, b| a < b)
    );
}

#[test]
fn with_nothing_behind_it_a_pane_shows_the_environment_and_covers_its_pixel() {
    let environment = Environment::from_fn(|toward| if toward.z < 0.0 { Vec3::X } else { Vec3::Y });
    let pixel = draw(&wall(glass(1.5, 0.0, 0.0)), &View { environment, ..head_on(1) }).color[0];
    assert_shows(pixel, [0.96, 0.04, 0.0]);
}

#[test]
fn a_clear_pane_casts_no_shadow_but_a_dark_or_a_solid_one_does() {
    let wall_is_lit = |pane| {
        let mut scene = wall(chalk());
        put(&mut scene, shapes::quad([1.0, 1.0]), pane, DVec3::new(2.0, 0.0, 2.0));
        shine(&mut scene, white(LightKind::Directional, 1.0), DVec3::new(1.0, 0.0, 1.0));
        at_origin(&scene)[0] > 0
    };
    let dark = Material { base_color: glam::Vec4::splat(0.2), ..glass(1.5, 0.0, 0.0) };
    let panes = [glass(1.5, 0.0, 0.0), dark, glass(1.5, 0.0, 0.1)];
    assert_eq!(panes.map(wall_is_lit), [true, false, false]);
}
