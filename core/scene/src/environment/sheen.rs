//! How much of an even light a white sheen reflects.
//!
//! The lobe is that of Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF".

use glam::{FloatExt, Vec2, Vec3A};

/// A smoother sheen lies wholly between the outline and the table's first column.
const MIN_ROUGHNESS: f32 = 0.045;

/// The share as a function of n·v. Each point is a turn about the normal and a number from 0 to 1.
pub(super) fn albedo(roughness: f32, points: &[(Vec2, f32)]) -> impl Fn(f32) -> f32 {
    let alpha = roughness.max(MIN_ROUGHNESS).powi(2);
    // Squaring crowds the lights toward the horizon, where a sheen takes most from.
    let light = |&(turn, spacing): &(Vec2, f32)| {
        let z = spacing * spacing;
        (Vec3A::from((turn * (1.0 - z * z).sqrt(), z)), hidden(z, alpha), 2.0 * spacing)
    };
    let lights: Vec<_> = points.iter().map(light).collect();
    move |n_dot_v| {
        let view = Vec3A::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
        let hidden_from_view = hidden(n_dot_v, alpha);
        let part = |&(light, hidden, density): &(Vec3A, f32, f32)| {
            let between = light + view;
            let sine2 = (1.0 - between.z * between.z / between.length_squared()).max(0.0);
            density * sine2.powf(0.5 / alpha) / (1.0 + hidden + hidden_from_view)
        };
        let mean = lights.iter().map(part).sum::<f32>() / lights.len() as f32;
        mean * (2.0 + 1.0 / alpha) / (4.0 * n_dot_v)
    }
}

/// The paper's fit to Smith's Λ: the area of fibres that is hidden, for each unit that is seen.
fn hidden(cosine: f32, alpha: f32) -> f32 {
    const ROUGH: [f32; 5] = [21.5473, 3.82987, 0.19823, -1.9776, -4.32054];
    const SMOOTH: [f32; 5] = [25.3245, 3.32435, 0.16801, -1.27393, -4.85967];
    let [a, b, c, d, e] =
        std::array::from_fn(|at| ROUGH[at].lerp(SMOOTH[at], (1.0 - alpha).powi(2)));
    let curve = |x: f32| a / (1.0 + b * x.powf(c)) + d * x + e;
    if cosine < 0.5 { curve(cosine) } else { 2.0 * curve(0.5) - curve(1.0 - cosine) }.exp()
}
