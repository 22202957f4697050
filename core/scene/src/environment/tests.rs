use std::f32::consts::{LN_2, PI};

use glam::Vec2;
use image::{Rgb, codecs::hdr::HdrEncoder};

use super::{map::polar, *};

fn mean(map: &Map) -> Vec3 {
    let rows = (0..map.size.y as usize).map(|y| (map.row(y), polar(y, map.size.y).y));
    let total: f32 = rows.clone().map(|(_, weight)| weight * map.size.x as f32).sum();
    rows.map(|(row, weight)| row.iter().sum::<Vec3>() * weight).sum::<Vec3>() / total
}

fn hdr_file(size: UVec2, texel: impl Fn(u32, u32) -> [f32; 3]) -> Vec<u8> {
    let texels: Vec<_> =
        (0..size.element_product()).map(|at| Rgb(texel(at % size.x, at / size.x))).collect();
    let mut bytes = Vec::new();
    HdrEncoder::new(&mut bytes).encode(&texels, size.x as usize, size.y as usize).unwrap();
    bytes
}

#[test]
fn an_even_sky_stays_even_at_every_roughness() {
    let radiance = Vec3::new(0.25, 1.0, 3.0);
    for environment in [Environment::uniform(radiance), Environment::from_fn(|_| radiance)] {
        for (level, map) in environment.radiance.iter().enumerate() {
            assert_eq!(map.size, environment.radiance[0].size >> level as u32);
            assert!(map.texels.iter().all(|&texel| texel == radiance), "level {level}");
        }
        assert!(environment.irradiance.texels.iter().all(|&texel| texel == radiance));
    }
}

#[test]
fn irradiance_keeps_two_thirds_of_a_linear_gradient() {
    let irradiance = &Environment::from_fn(|direction| 1.0 + direction).irradiance;
    let expected = Map::of_directions(irradiance.size.x, |normal| 1.0 + normal * 2.0 / 3.0);
    for (found, expected) in irradiance.texels.iter().zip(expected.texels) {
        assert!(found.abs_diff_eq(expected, 0.005), "{found} {expected}");
    }
}

#[test]
fn a_small_sun_keeps_its_energy_and_fades_with_no_noise() {
    let is_sun = |direction: Vec3| direction.x > 0.9995;
    let sky = Environment::from_fn(|direction| Vec3::splat(4000.0 * f32::from(is_sun(direction))));
    for map in &sky.radiance[1..] {
        let kept = mean(map).x / mean(&sky.radiance[0]).x;
        assert!((kept - 1.0).abs() < 0.03, "{kept} at {}", map.size);
        let toward_sun = &map.row(map.size.y as usize / 2)[..map.size.x as usize / 2];
        assert!(toward_sun.iter().map(|texel| texel.x).is_sorted(), "{}", map.size);
    }
}

#[test]
fn values_are_those_of_half_floats() {
    let stored = |radiance| Environment::uniform(radiance).radiance[0].texels[0];
    assert_eq!(stored(Vec3::new(0.1, 1e9, f32::NAN)), Vec3::new(1638.0 / 16384.0, 65504.0, 0.0));
    assert_eq!(stored(Vec3::new(-1.0, f32::INFINITY, 1.0)), Vec3::new(0.0, 65504.0, 1.0));
}

#[test]
fn the_studio_is_neutral_lit_from_above_and_burns_no_white_surface() {
    let studio = Environment::studio();
    let mean = mean(&studio.radiance[0]);
    assert_eq!(mean, Vec3::splat(mean.x));
    let texels = &studio.irradiance.texels;
    let brightest = texels.iter().map(|texel| texel.x).fold(0.0, f32::max);
    assert!((0.9..1.15).contains(&brightest), "{brightest}");
    assert!(texels[0].x > 3.0 * texels[texels.len() - 1].x);
    assert!(Arc::ptr_eq(&studio, &Environment::studio()));
}

#[test]
fn the_split_sum_of_a_mirror_is_schlicks_fresnel() {
    let table = split_sum();
    for (x, texel) in table.row(0).iter().enumerate() {
        let fresnel = (1.0 - (x as f32 + 0.5) / table.size.x as f32).powi(5);
        assert!(texel.truncate().abs_diff_eq(Vec2::new(1.0 - fresnel, fresnel), 0.002), "{texel}");
    }
}

/// Sums the specification's BRDF over a fine grid of light directions.
fn summed_brdf(n_dot_v: f32, roughness: f32) -> Vec2 {
    const STEPS: usize = 256;
    let (view, a2) = (Vec3::new((1.0 - n_dot_v.powi(2)).sqrt(), 0.0, n_dot_v), roughness.powi(4));
    let smith = |cos: f32| (cos * cos * (1.0 - a2) + a2).sqrt();
    let part = |at: usize| {
        let [z, turn] = [at / STEPS, at % STEPS].map(|step| (step as f32 + 0.5) / STEPS as f32);
        let light = (Vec2::from_angle(turn * PI) * (1.0 - z * z).sqrt()).extend(z);
        let half = (view + light).normalize();
        let distribution = a2 / (PI * (half.z * half.z * (a2 - 1.0) + 1.0).powi(2));
        let visibility = 0.5 / (z * smith(n_dot_v) + n_dot_v * smith(z));
        let fresnel = (1.0 - view.dot(half)).powi(5);
        Vec2::new(1.0 - fresnel, fresnel) * distribution * visibility * z
    };
    (0..STEPS * STEPS).map(part).sum::<Vec2>() * 2.0 * PI / (STEPS * STEPS) as f32
}

#[test]
fn the_split_sum_is_the_integral_of_the_direct_lights_brdf() {
    let fully_rough_head_on = summed_brdf(1.0, 1.0).element_sum();
    assert!((fully_rough_head_on - (1.0 - LN_2)).abs() < 1e-3);
    for (x, y) in [(31, 31), (31, 12), (16, 16), (8, 12), (3, 20), (1, 31), (24, 24)] {
        let expected = summed_brdf((x as f32 + 0.5) / 32.0, y as f32 / 31.0);
        let found = split_sum().row(y)[x].truncate();
        assert!(found.abs_diff_eq(expected, 0.005), "{found} {expected} at {x}, {y}");
    }
}

#[test]
fn a_file_of_any_shape_keeps_its_top_and_its_middle() {
    let file = hdr_file(UVec2::new(9, 5), |x, y| [f32::from(x == 4), f32::from(y == 0), 0.5]);
    let sharp = &Environment::from_hdr(&file).unwrap().radiance[0];
    assert_eq!(sharp.size, UVec2::new(512, 256));
    assert_eq!(sharp.row(0)[0], Vec3::new(0.0, 1.0, 0.5));
    assert!(sharp.row(128)[256].abs_diff_eq(Vec3::new(1.0, 0.0, 0.5), 0.01));
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let file = hdr_file(UVec2::new(16, 8), |x, y| [x as f32, y as f32, 1.0]);
    for bytes in [&[][..], b"\x89PNG\r\n\x1a\n and so on", &file[..file.len() - 9]] {
        let error = Environment::from_hdr(bytes).unwrap_err();
        assert!(matches!(error, EnvironmentError::Unreadable { .. }), "{error}");
    }
    let header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 60000\n";
    let message = Environment::from_hdr(header).unwrap_err().to_string();
    assert_eq!(message, "the environment's size 60000x30000 is not within 1x1 to 8192x4096");
}
