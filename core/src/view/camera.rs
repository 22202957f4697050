//! Cameras. Depth is reversed throughout: 1 at the near plane, falling to 0 at the far one.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};

use crate::{bounds::Aabb, scene::SceneError};

/// How a camera maps what it sees to the picture. The width follows the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Rays from one point.
    Perspective {
        /// The angle from the bottom of the picture to the top.
        vertical_fov_rad: f64,
        /// Nothing nearer is drawn. Greater than zero.
        near: f64,
        /// Nothing farther is drawn. May be infinite.
        far: f64,
    },
    /// Parallel rays.
    Orthographic {
        /// The distance from the middle of the picture to its top.
        half_height: f64,
        /// Nothing nearer is drawn.
        near: f64,
        /// Nothing farther is drawn.
        far: f64,
    },
}

impl Projection {
    /// A perspective with no far plane.
    pub fn perspective(vertical_fov_rad: f64, near: f64) -> Self {
        Self::Perspective { vertical_fov_rad, near, far: f64::INFINITY }
    }

    /// The distances of the near and far planes.
    pub fn depth_range(&self) -> (f64, f64) {
        let (Self::Perspective { near, far, .. } | Self::Orthographic { near, far, .. }) = *self;
        (near, far)
    }

    /// Half the picture's height, on the plane that is `distance` ahead.
    pub(crate) fn half_height_at(&self, distance: f64) -> f64 {
        match *self {
            Self::Perspective { vertical_fov_rad, .. } => distance * (vertical_fov_rad / 2.0).tan(),
            Self::Orthographic { half_height, .. } => half_height,
        }
    }

    /// The matrix to clip space, where +Y is up and visible points have `0 < z <= w`.
    pub fn clip_from_view(&self, aspect: f64) -> DMat4 {
        let scale = 1.0 / self.half_height_at(1.0);
        let (z, w) = match *self {
            Self::Perspective { near, far, .. } => {
                let slope = near / (far - near);
                (DVec4::new(0.0, 0.0, slope, near * (1.0 + slope)), DVec4::NEG_Z)
            }
            Self::Orthographic { near, far, .. } => {
                (DVec4::new(0.0, 0.0, 1.0, far) / (far - near), DVec4::W)
            }
        };
        DMat4::from_cols(DVec4::X * scale / aspect, DVec4::Y * scale, z, w).transpose()
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        let problem = match *self {
            Self::Perspective { vertical_fov_rad: fov, .. }
                if !(fov > 0.0 && fov < std::f64::consts::PI) =>
            {
                "the field of view must be between 0 and 180 degrees"
            }
            Self::Perspective { near, far, .. } if !(near > 0.0 && far > near) => {
                "the near plane must be ahead of the eye, and the far plane beyond it"
            }
            Self::Orthographic { half_height, .. } if !half_height.is_normal() => {
                "the height must not be zero"
            }
            Self::Orthographic { near, far, .. } if !(far > near && (far - near).is_finite()) => {
                "the far plane must be beyond the near one, and finite"
            }
            _ => return Ok(()),
        };
        Err(SceneError::Invalid { what: "camera", problem: problem.into() })
    }
}

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Rotation and translation only. The camera looks along its -Z with +Y up.
    pub world_from_view: DAffine3,
    /// The lens.
    pub projection: Projection,
}

impl Camera {
    /// A camera at `eye` that faces `target`. An `up` along the line of sight is replaced.
    pub fn look_at(eye: DVec3, target: DVec3, up: DVec3, projection: Projection) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = up.cross(back).try_normalize();
        let right = right.unwrap_or_else(|| DVec3::X.reject_from(back).normalize_or(DVec3::Z));
        let rotation = DMat3::from_cols(right, back.cross(right), back);
        Self { world_from_view: DAffine3::from_mat3_translation(rotation, eye), projection }
    }

    /// A camera on a node whose world matrix may hold scale, which is dropped.
    pub(crate) fn on_node(world_from_node: &DAffine3, projection: Projection) -> Self {
        let DMat3 { y_axis, z_axis, .. } = world_from_node.matrix3;
        let mut camera = Self::look_at(DVec3::ZERO, -z_axis, y_axis, projection);
        camera.world_from_view.translation = world_from_node.translation;
        camera
    }

    /// A three-quarter view that just holds `bounds` in a picture of this `aspect`.
    pub fn framing(bounds: Aabb, aspect: f64) -> Self {
        /// Room round the model, as a share of the picture.
        const MARGIN: f64 = 0.08;
        let has_size = !bounds.is_empty() && bounds.radius() > 0.0;
        let bounds = if has_size { bounds } else { Aabb::around(DVec3::ZERO, DVec3::ONE) };
        let projection = Projection::perspective(40_f64.to_radians(), bounds.radius() / 100.0);
        let mut camera =
            Self::look_at(DVec3::new(0.55, 0.4, 1.0), DVec3::ZERO, DVec3::Y, projection);

        let view_from_world = camera.world_from_view.matrix3.transpose();
        let slope = projection.half_height_at(1.0) * (1.0 - MARGIN);
        let needed_distance = |corner: u32| {
            let signs =
                DVec3::from([0, 1, 2].map(|axis| f64::from(corner >> axis & 1) * 2.0 - 1.0));
            let point = view_from_world * (signs * bounds.half_size());
            point.z + (point.x.abs() / aspect).max(point.y.abs()) / slope
        };
        let distance = (0..8).map(needed_distance).fold(1.1 * bounds.radius(), f64::max);
        camera.world_from_view.translation = bounds.centre() - distance * camera.forward();
        camera
    }

    /// Where the camera is.
    pub fn eye(&self) -> DVec3 {
        self.world_from_view.translation
    }

    /// The unit vector along which it looks.
    pub fn forward(&self) -> DVec3 {
        -self.world_from_view.matrix3.z_axis
    }
}
