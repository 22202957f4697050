//! The shapes of highlights: distribution × visibility × n·l.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Mat3, Vec2, Vec3};

/// The cosine of the angle to the eye, kept from zero.
pub(super) fn facing(normal: Vec3, toward_eye: Vec3) -> f32 {
    normal.dot(toward_eye).max(1e-4)
}

/// How far Fresnel has risen from head on to grazing.
pub(super) fn schlick(cosine: f32) -> f32 {
    (1.0 - cosine).clamp(0.0, 1.0).powi(5)
}

/// The unit directions from a point to the eye and to a light, and the one between them.
#[derive(Clone, Copy)]
pub(super) struct Directions {
    pub eye: Vec3,
    pub light: Vec3,
    pub half: Vec3,
}

impl Directions {
    /// GGX with height-correlated Smith masking. It has one α along each of the first two axes, and
    /// the third is the normal.
    pub fn ggx(self, axes: Mat3, alphas: Vec2) -> f32 {
        let [eye, light, half] = [self.eye, self.light, self.half].map(|it| axes.transpose() * it);
        if light.z <= 0.0 {
            return 0.0;
        }
        let (eye, stretch) = (eye.with_z(facing(Vec3::Z, eye)), alphas.extend(1.0));
        let distribution = 1.0 / (PI * alphas.x * alphas.y * (half / stretch).length().powi(4));
        let masking = light.z * (eye * stretch).length() + eye.z * (light * stretch).length();
        distribution * 0.5 / masking * light.z
    }

    /// Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF".
    pub fn sheen(self, normal: Vec3, roughness: f32) -> f32 {
        let (alpha, n_dot_v) = (roughness * roughness, facing(normal, self.eye));
        let sine = normal.cross(self.half).length().min(1.0);
        let distribution = (2.0 + 1.0 / alpha) * sine.powf(1.0 / alpha) / TAU;

        let fit = |rough: f32, smooth: f32| rough.lerp(smooth, (1.0 - alpha).powi(2));
        let logarithm = |x: f32| {
            let knee = 1.0 + fit(3.82987, 3.32435) * x.max(0.0).powf(fit(0.19823, 0.16801));
            fit(21.5473, 25.3245) / knee - fit(1.9776, 1.27393) * x - fit(4.32054, 4.85967)
        };
        let lambda = |cosine: f32| match cosine {
            ..0.5 => logarithm(cosine).exp(),
            _ => (2.0 * logarithm(0.5) - logarithm(1.0 - cosine)).exp(),
        };
        distribution / (4.0 * n_dot_v * (1.0 + lambda(n_dot_v) + lambda(normal.dot(self.light))))
    }
}
