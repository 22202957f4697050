//! How much of an even light a GGX surface reflects, as a scale of F0 and a bias.
//!
//! The integral runs over visible normals (Dupuy and Benyoub, "Sampling Visible GGX Normals with
//! Spherical Caps"), where the integrand is smooth and at most 1, so few points suffice.

use std::{f32::consts::PI, sync::LazyLock};

use glam::{UVec2, Vec2, Vec3A};

use super::{Map, sheen};

#[doc(hidden)]
pub const SPLIT_SUM_SIDE: u32 = 32;
/// A Fibonacci lattice: the number of points, and the step between their turns.
const POINTS: u32 = 144;
const STEP: u32 = 89;

/// The split-sum table: the scale of F0 in x, that of F90 in y, and what a white sheen reflects in z.
/// n·v runs across, at texel centres. Roughness runs down, from 0 in the first row to 1 in the last.
#[doc(hidden)]
pub fn split_sum() -> &'static Map {
    // On one thread: rayon's tasks ask for the table, and must not wait on each other for it.
    static TABLE: LazyLock<Map> = LazyLock::new(|| {
        let centre = |index: u32, count: u32| (index as f32 + 0.5) / count as f32;
        // The lobe is symmetric about the view's plane, so half a turn covers it.
        let turn = |index| Vec2::from_angle(PI * centre(index * STEP % POINTS, POINTS));
        let points: Vec<_> = (0..POINTS).map(|at| (turn(at), centre(at, POINTS))).collect();
        let mut texels = Vec::new();
        for roughness in (0..SPLIT_SUM_SIDE).map(|row| row as f32 / (SPLIT_SUM_SIDE - 1) as f32) {
            let sheen = sheen::albedo(roughness, &points);
            let texel = |n_dot_v| integrate(n_dot_v, roughness, &points).extend(sheen(n_dot_v));
            texels.extend((0..SPLIT_SUM_SIDE).map(|column| texel(centre(column, SPLIT_SUM_SIDE))));
        }
        Map { size: UVec2::splat(SPLIT_SUM_SIDE), texels }.rounded()
    });
    &TABLE
}

fn integrate(n_dot_v: f32, roughness: f32, points: &[(Vec2, f32)]) -> Vec2 {
    let alpha = roughness * roughness;
    let stretch = Vec3A::new(alpha, alpha, 1.0);
    let view = Vec3A::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let stretched_view = (view * stretch).normalize();
    let smith = |cos: f32| (cos * cos * (1.0 - alpha * alpha) + alpha * alpha).sqrt();
    let smith_view = smith(n_dot_v);

    let mut sum = Vec2::ZERO;
    for &(turn, spacing) in points {
        // Squaring crowds the points toward the cap's rim, where the lobe's thin tail comes from.
        let (height, density) = (spacing * spacing, 2.0 * spacing);
        let z = height * (1.0 + stretched_view.z) - stretched_view.z;
        let on_cap = Vec3A::from((turn * (1.0 - z * z).max(0.0).sqrt(), z));
        let half = ((on_cap + stretched_view) * stretch).normalize();
        let v_dot_h = view.dot(half);
        let n_dot_l = (2.0 * v_dot_h * half.z - n_dot_v).max(0.0);
        // Height-correlated shadowing and masking, over the masking that the sampling holds.
        let unshadowed =
            n_dot_l * (n_dot_v + smith_view) / (n_dot_l * smith_view + n_dot_v * smith(n_dot_l));
        let fresnel = (1.0 - v_dot_h).powi(5);
        sum += Vec2::new(1.0 - fresnel, fresnel) * (unshadowed * density);
    }
    sum / points.len() as f32
}
