//! A blue sky with a warm horizon and thin clouds, over ground that bounces the sun.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};

use super::noise::{fractal, ramp};
use crate::environment::Environment;

/// Low on the camera's left, and a little behind it.
pub(super) const TOWARD_SUN: Vec3 = Vec3::new(-0.82, 0.39, 0.42);

const ZENITH: Vec3 = Vec3::new(0.04, 0.1, 0.27);
const MIDWAY: Vec3 = Vec3::new(0.17, 0.31, 0.56);
const HORIZON: Vec3 = Vec3::new(0.92, 0.62, 0.4);
const CLOUD: Vec3 = Vec3::new(0.85, 0.62, 0.48);
const GROUND: Vec3 = Vec3::new(0.26, 0.19, 0.13);

pub(in crate::demo) fn sky() -> Arc<Environment> {
    Environment::from_fn(|toward| {
        if toward.y < 0.0 {
            return HORIZON.lerp(GROUND, ramp(0.0, 0.05, -toward.y));
        }
        let clear = HORIZON.lerp(MIDWAY, ramp(-0.05, 0.33, toward.y));
        let clear = clear.lerp(ZENITH, ramp(0.2, 0.75, toward.y));
        let on_cloud_layer = toward.xz() / (toward.y + 0.2) / 8.0;
        let cover = ramp(0.5, 0.78, fractal(on_cloud_layer, [12, 22]));
        let glow = toward.dot(TOWARD_SUN.normalize()).max(0.0).powi(8);
        clear.lerp(CLOUD, 0.8 * cover * (1.0 - ramp(0.3, 0.7, toward.y)))
            + glow * Vec3::new(0.5, 0.3, 0.12)
    })
}
