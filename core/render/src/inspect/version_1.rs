//! Version 1 of a capture, which had a form of its own for cameras.

use claykiln_scene::{
    placement::StoredCamera,
    view::{
        Background, Camera, Culling, Effects, Intrinsics, Projection, ShadowDetail, Shadows,
        ToneMap,
    },
};
use glam::{DVec3, UVec2};
use serde::Deserialize;

use super::CapturedView;

#[derive(Deserialize)]
pub(super) struct View {
    size: UVec2,
    eye: DVec3,
    forward: DVec3,
    up: DVec3,
    lens: Lens,
    /// The earlier camera's eye, forward and up.
    earlier_pose: Option<[DVec3; 3]>,
    time_s: f32,
    background: Background,
    tone_map: ToneMap,
    exposure_stops: f32,
    shadows: Shadows,
    culling: Culling,
    lod_error_px: f32,
    samples: u32,
    effects: Effects,
    shadow_detail: ShadowDetail,
    shadowed_lamps: u32,
    draw_distance: Option<f32>,
    density: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Lens {
    Perspective { vertical_fov_rad: f64, near: f64, far: Option<f64> },
    Pinhole { focal_px: [f64; 2], centre_px: [f64; 2], size: [u32; 2], near: f64, far: Option<f64> },
    Orthographic { half_height: f64, near: f64, far: f64 },
}

impl View {
    pub fn migrated(self) -> CapturedView {
        let projection = match self.lens {
            Lens::Perspective { vertical_fov_rad, near, far } => {
                Projection::perspective(vertical_fov_rad, near)
                    .with_far(far.unwrap_or(f64::INFINITY))
            }
            Lens::Pinhole { focal_px, centre_px, size, near, far } => {
                Projection::pinhole(Intrinsics::new(focal_px, centre_px, size), near)
                    .with_far(far.unwrap_or(f64::INFINITY))
            }
            Lens::Orthographic { half_height, near, far } => {
                Projection::orthographic(half_height, near, far)
            }
        };
        let stored = |[eye, forward, up]: [DVec3; 3]| {
            let mut camera = Camera::look_at(DVec3::ZERO, forward, up, projection);
            camera.world_from_view.translation = eye;
            StoredCamera::of(&camera, self.size)
        };
        CapturedView {
            camera: stored([self.eye, self.forward, self.up]),
            earlier_camera: self.earlier_pose.map(stored),
            time_s: self.time_s,
            background: self.background,
            tone_map: self.tone_map,
            exposure_stops: self.exposure_stops,
            shadows: self.shadows,
            culling: self.culling,
            lod_error_px: self.lod_error_px,
            samples: self.samples,
            effects: self.effects,
            shadow_detail: self.shadow_detail,
            shadowed_lamps: self.shadowed_lamps,
            draw_distance: self.draw_distance,
            density: self.density,
        }
    }
}
