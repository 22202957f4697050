//! The cameras that options describe, where a file's own are not wanted.

use anyhow::Result;
use claykiln::{
    glam::{DVec3, UVec2},
    scene::{Aabb, Subject},
    view::{Camera, Intrinsics, Projection},
};

use crate::options::{CameraOptions, WrongUsage};

/// The near plane's share of the scene's radius or of the way to the target, whichever is less.
/// Depth is reversed, so a close one costs no precision.
const NEAR_SHARE: f64 = 1e-3;

/// The camera at `--eye`, or else one that frames `subject`.
pub fn fixed(options: &CameraOptions, subject: &Subject, size: UVec2) -> Result<Camera> {
    if let Some(eye) = options.eye {
        let target = options.target.unwrap_or(middle(subject.bounds()));
        if eye == target {
            return Err(WrongUsage("--eye is at the target; give another --target".into()).into());
        }
        let lens = lens(options, size, near_plane(subject.bounds(), eye.distance(target)));
        return Ok(Camera::look_at(eye, target, options.up, lens));
    }
    let mut camera = subject.camera(aspect(size));
    if options.intrinsics.is_some() {
        camera.projection = lens(options, size, camera.projection.depth_range().0);
        camera = subject.held_by(camera, aspect(size));
    }
    Ok(camera)
}

/// That of `--intrinsics` or `--fov`. `size` is `--size`.
pub fn lens(options: &CameraOptions, size: UVec2, near: f64) -> Projection {
    match options.intrinsics {
        Some([fx, fy, cx, cy]) => {
            Projection::pinhole(Intrinsics::new([fx, fy], [cx, cy], size), near)
        }
        None => Projection::perspective(options.fov.to_radians(), near),
    }
}

/// For a camera that looks at something `distance` away.
pub fn near_plane(bounds: Aabb, distance: f64) -> f64 {
    let lengths = [bounds.radius(), distance].into_iter().filter(|length| length.is_normal());
    NEAR_SHARE * lengths.reduce(f64::min).unwrap_or(1.0)
}

/// An empty scene's is the origin.
pub fn middle(bounds: Aabb) -> DVec3 {
    if bounds.is_empty() { DVec3::ZERO } else { bounds.centre() }
}

pub fn aspect(size: UVec2) -> f64 {
    f64::from(size.x) / f64::from(size.y)
}
