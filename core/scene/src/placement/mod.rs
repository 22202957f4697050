//! Cameras as people describe them: by an eye and a target, a calibration, or a stored pose.

mod stored;

use glam::{DVec3, UVec2};
pub use stored::StoredCamera;

use crate::{
    bounds::Aabb,
    camera::{Camera, Intrinsics, Projection},
    error::SceneError,
    subject::Subject,
};

/// The near plane's share of the scene's radius or of the way to the target, whichever is less.
/// Depth is reversed, so a close one costs no precision.
const NEAR_SHARE: f64 = 1e-3;

/// Where to put a camera that is not one of the scene's own. By default it frames the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Where it is.
    pub eye: Option<DVec3>,
    /// What it faces. `None` is the middle of the scene.
    pub target: Option<DVec3>,
    /// Which way is up.
    pub up: DVec3,
    /// The vertical field of view from `eye`.
    pub fov_deg: f64,
    /// In the place of that, a calibrated lens: fx, fy, cx and cy in pixels from the top left corner.
    pub intrinsics: Option<[f64; 4]>,
}

impl Default for Placement {
    fn default() -> Self {
        Self { eye: None, target: None, up: DVec3::Y, fov_deg: 45.0, intrinsics: None }
    }
}

impl Placement {
    /// The camera for a picture of this size. It fails if the eye is at the target.
    pub fn camera(&self, subject: &Subject, size: UVec2) -> Result<Camera, SceneError> {
        if let Some(eye) = self.eye {
            let target = self.target_in(subject.bounds());
            ensure(eye != target, "its eye is at its target")?;
            let lens = self.lens(size, near_plane(subject.bounds(), eye.distance(target)));
            return Ok(Camera::look_at(eye, target, self.up, lens));
        }
        let aspect = f64::from(size.x) / f64::from(size.y);
        let mut camera = subject.camera(aspect);
        if self.intrinsics.is_some() {
            camera.projection = self.lens(size, camera.projection.depth_range().0);
            camera = subject.held_by(camera, aspect);
        }
        Ok(camera)
    }

    /// What it faces in a scene with these bounds.
    pub fn target_in(&self, bounds: Aabb) -> DVec3 {
        self.target.unwrap_or(middle(bounds))
    }

    fn lens(&self, size: UVec2, near: f64) -> Projection {
        match self.intrinsics {
            Some([fx, fy, cx, cy]) => {
                Projection::pinhole(Intrinsics::new([fx, fy], [cx, cy], size), near)
            }
            None => Projection::perspective(self.fov_deg.to_radians(), near),
        }
    }
}

/// For a camera that looks at something `distance` away.
fn near_plane(bounds: Aabb, distance: f64) -> f64 {
    let lengths = [bounds.radius(), distance].into_iter().filter(|length| length.is_normal());
    NEAR_SHARE * lengths.reduce(f64::min).unwrap_or(1.0)
}

/// An empty scene's is the origin.
fn middle(bounds: Aabb) -> DVec3 {
    if bounds.is_empty() { DVec3::ZERO } else { bounds.centre() }
}

fn ensure(holds: bool, problem: &str) -> Result<(), SceneError> {
    if holds { Ok(()) } else { Err(refusal(problem)) }
}

fn refusal(problem: &str) -> SceneError {
    SceneError::invalid("camera", problem.into())
}
