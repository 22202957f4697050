use std::f32::consts::{FRAC_PI_2, PI};

use super::*;

/// A black mirror after `edit`.
fn jet(edit: impl FnOnce(&mut Material)) -> Material {
    let mut material = Material::plain(Vec3::ZERO, 0.0, 0.0);
    edit(&mut material);
    material
}

/// Head on, in an even light of 1.
fn reflectance(material: Material) -> Vec3 {
    radiances(&wall(material), 1, 1.0)[0]
}

/// Head on, under a sun of one lux.
fn in_sun(material: Material, from: [f64; 3]) -> f32 {
    let mut scene = wall(material);
    shine(&mut scene, white(LightKind::Directional, 1.0), from.into());
    radiances(&scene, 1, 0.0)[0].x
}

#[test]
fn the_index_of_refraction_sets_what_is_reflected_head_on() {
    for (ior, f0) in [(1.0, 0.0), (1.33, 0.0201), (1.5, 0.04), (2.42, 0.1724), (0.0, 1.0)] {
        assert_near(reflectance(jet(|m| m.ior = ior)), Vec3::splat(f0), 0.001);
    }
}

#[test]
fn the_specular_colour_is_held_to_one_before_the_strength_applies() {
    let tinted =
        jet(|m| (m.specular.color, m.specular.strength) = (Vec3::new(50.0, 5.0, 0.0), 0.5));
    assert_near(reflectance(tinted), Vec3::new(0.5, 0.1, 0.0), 0.001);
}

#[test]
fn with_no_specular_a_dielectric_is_lamberts_and_a_metal_is_unchanged() {
    let dull = |metallic| {
        jet(|m| (m.base_color, m.metallic, m.specular.strength) = (glam::Vec4::ONE, metallic, 0.0))
    };
    assert!((in_sun(dull(0.0), [0.0, 0.0, 1.0]) - 1.0 / PI).abs() < 1e-5);
    assert_near(reflectance(dull(1.0)), Vec3::ONE, 0.001);
}

#[test]
fn a_coat_reflects_four_in_a_hundred_and_dims_all_below_by_as_much() {
    let coated = jet(|m| (m.clearcoat.strength, m.emissive, m.ior) = (1.0, Vec3::X, 3.0));
    assert_near(reflectance(coated), 0.04 + 0.96 * (Vec3::X + 0.25), 0.001);
}

#[test]
fn a_coats_highlight_has_its_own_roughness() {
    let coated = jet(|m| {
        (m.clearcoat.strength, m.clearcoat.roughness) = (0.5, 0.2);
        (m.roughness, m.specular.strength) = (1.0, 0.0);
    });
    let peak = 0.5 * 0.04 / (4.0 * PI * 0.2_f32.powi(4));
    assert!((in_sun(coated, [0.0, 0.0, 1.0]) / peak - 1.0).abs() < 0.002);
}

#[test]
fn a_sheen_has_no_highlight_head_on_and_brightens_toward_the_outline() {
    let velvet =
        jet(|m| (m.sheen.color, m.sheen.roughness, m.specular.strength) = (Vec3::X, 0.5, 0.0));
    assert_eq!(in_sun(velvet.clone(), [0.0, 0.0, 1.0]), 0.0);
    let mut scene = Scene::new();
    put(&mut scene, shapes::sphere(1.0, 32), velvet, DVec3::ZERO);
    let outward = &radiances(&scene, 15, 1.0)[7 * 15 + 7..][..8];
    assert!(outward.is_sorted_by_key(|it| it.x) && outward[7].x > 5.0 * outward[0].x);
    assert!(outward.iter().all(|it| it.y == 0.0));
}

#[test]
fn a_film_of_a_quarter_wave_cancels_green_and_one_of_a_half_leaves_it() {
    // The film's index is the root of the glass's, so its two faces reflect alike.
    let filmed = |waves: f32| {
        reflectance(jet(|m| {
            (m.ior, m.iridescence.strength, m.iridescence.ior) = (2.25, 1.0, 1.5);
            m.iridescence.thickness_nm = waves * 540.0 / 1.5;
        }))
    };
    let bare = (1.25_f32 / 3.25).powi(2);
    let (thinnest, quarter, half) = (filmed(1e-4), filmed(0.25), filmed(0.5));
    assert_near(thinnest, Vec3::splat(bare), 0.001);
    assert!(quarter.y < 0.002 && quarter.x > 0.005 && quarter.z > 0.005, "{quarter}");
    assert!((half.y - bare).abs() < 0.005 && half.x < half.y && half.z < half.y, "{half}");
    // Where all wavelengths are out of step, two faces of 4% give 2R / (1 + R).
    assert_near(filmed(50.0), Vec3::splat(0.08 / 1.04), 0.001);
}

#[test]
fn anisotropy_stretches_a_highlight_along_the_tangent_that_it_has_turned() {
    let brushed = |rotation_rad| {
        jet(|m| {
            (m.roughness, m.anisotropy.strength, m.anisotropy.rotation_rad) =
                (0.2, 0.5, rotation_rad);
        })
    };
    let (along, across) = (0.04 + 0.96 * 0.25, 0.04);
    let peak = in_sun(brushed(0.0), [0.0, 0.0, 1.0]);
    assert!((peak / (0.04 / (4.0 * PI * along * across)) - 1.0).abs() < 0.01, "{peak}");

    // GGX falls to a quarter where the facets' slope is α.
    let tilt = f64::from(2.0 * along.atan());
    for turn in [0.0, 0.6, FRAC_PI_2] {
        let from = |turn: f32| Vec2::from_angle(turn).as_dvec2() * tilt.sin();
        let share =
            |turn_of_sun| in_sun(brushed(turn), from(turn_of_sun).extend(tilt.cos()).into()) / peak;
        let expected = 0.25 * (1.0 + along * along).powi(2);
        assert!((share(turn) - expected).abs() < 0.005, "{}", share(turn));
        assert!(share(turn + FRAC_PI_2) < 0.001);
    }
}

#[test]
fn a_layers_number_that_is_out_of_range_is_refused_by_name() {
    let refusal = |material| Scene::new().add_material(material).unwrap_err().to_string();
    let expected = "invalid material: its clearcoat.strength has 1.5, which is not from 0 to 1";
    assert_eq!(refusal(jet(|m| m.clearcoat.strength = 1.5)), expected);
    assert!(refusal(jet(|m| m.ior = 0.5)).contains("its ior has 0.5"));
    assert!(refusal(jet(|m| m.scattering_distance_m.y = f32::NAN)).contains("distance_m has NaN"));
}
