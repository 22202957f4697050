//! Cameras. Depth is reversed throughout: 1 at the near plane, falling to 0 at the far one.

mod intrinsics;

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4, UVec2};
pub use intrinsics::Intrinsics;

use crate::{bounds::Aabb, error::SceneError};

/// How a camera maps what it sees to the picture. The width follows the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Rays from one point.
    #[non_exhaustive]
    Perspective {
        /// The angle from the bottom of the picture to the top.
        vertical_fov_rad: f64,
        /// Width over height of what must show. In a narrower picture the view grows taller, where
        /// otherwise its sides would be cut off.
        min_aspect: Option<f64>,
        /// Nothing nearer is drawn. Greater than zero.
        near: f64,
        /// Nothing farther is drawn. May be infinite.
        far: f64,
    },
    /// Rays from one point, through a calibrated lens. It may be off-centre, and its pixels need not
    /// be square.
    #[non_exhaustive]
    Pinhole {
        /// A picture of another size than theirs scales them by its height.
        intrinsics: Intrinsics,
        /// Nothing nearer is drawn. Greater than zero.
        near: f64,
        /// Nothing farther is drawn. May be infinite.
        far: f64,
    },
    /// Parallel rays.
    #[non_exhaustive]
    Orthographic {
        /// The distance from the middle of the picture to its top.
        half_height: f64,
        /// Width over height of what must show. In a narrower picture the view grows taller, where
        /// otherwise its sides would be cut off.
        min_aspect: Option<f64>,
        /// Nothing nearer is drawn.
        near: f64,
        /// Nothing farther is drawn.
        far: f64,
    },
}

/// What a picture shows of a plane that faces the camera, in view space.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Window {
    pub middle: DVec2,
    pub half_size: DVec2,
}

impl Window {
    /// The point that is drawn at `ndc`, which runs from -1 to 1 with +Y up.
    pub fn at(&self, ndc: DVec2) -> DVec2 {
        self.middle + ndc * self.half_size
    }
}

impl Projection {
    /// A perspective with no far plane.
    pub fn perspective(vertical_fov_rad: f64, near: f64) -> Self {
        Self::Perspective { vertical_fov_rad, min_aspect: None, near, far: f64::INFINITY }
    }

    /// A calibrated lens with no far plane.
    pub fn pinhole(intrinsics: Intrinsics, near: f64) -> Self {
        Self::Pinhole { intrinsics, near, far: f64::INFINITY }
    }

    /// Parallel rays.
    pub fn orthographic(half_height: f64, near: f64, far: f64) -> Self {
        Self::Orthographic { half_height, min_aspect: None, near, far }
    }

    /// The same projection, with its far plane at `distance`.
    #[must_use]
    pub fn with_far(mut self, distance: f64) -> Self {
        let (Self::Perspective { far, .. }
        | Self::Pinhole { far, .. }
        | Self::Orthographic { far, .. }) = &mut self;
        *far = distance;
        self
    }

    /// The same projection with a `min_aspect`, as a glTF camera has. A calibrated lens is unchanged.
    #[must_use]
    pub fn with_min_aspect(mut self, aspect: Option<f64>) -> Self {
        if let Self::Perspective { min_aspect, .. } | Self::Orthographic { min_aspect, .. } =
            &mut self
        {
            *min_aspect = aspect.filter(|&aspect| aspect > 0.0 && aspect.is_finite());
        }
        self
    }

    /// What it comes to in a picture of this `aspect`, with no `min_aspect` left to apply.
    #[doc(hidden)]
    pub fn fitted(mut self, aspect: f64) -> Self {
        let growth = |min_aspect: &mut Option<f64>| {
            min_aspect.take().map(|it| it / aspect).filter(|&it| it > 1.0)
        };
        match &mut self {
            Self::Perspective { vertical_fov_rad: fov, min_aspect, .. } => {
                *fov = growth(min_aspect).map_or(*fov, |it| 2.0 * (it * (*fov / 2.0).tan()).atan());
            }
            Self::Orthographic { half_height, min_aspect, .. } => {
                *half_height *= growth(min_aspect).unwrap_or(1.0);
            }
            Self::Pinhole { .. } => {}
        }
        self
    }

    /// Its intrinsics in a picture of this size. Parallel rays have none.
    pub fn intrinsics(&self, size: impl Into<UVec2>) -> Option<Intrinsics> {
        let size = size.into();
        let middle = size.as_dvec2() / 2.0;
        match self {
            Self::Perspective { .. } => {
                let slope = self.window_at(1.0, middle.x / middle.y).half_size.y;
                Some(Intrinsics::new([middle.y / slope; 2], middle, size))
            }
            Self::Pinhole { intrinsics, .. } => Some(intrinsics.resized(size)),
            Self::Orthographic { .. } => None,
        }
    }

    /// The distances of the near and far planes.
    pub fn depth_range(&self) -> (f64, f64) {
        let (Self::Perspective { near, far, .. }
        | Self::Pinhole { near, far, .. }
        | Self::Orthographic { near, far, .. }) = *self;
        (near, far)
    }

    /// Half the picture's height, on the plane that is `distance` ahead.
    #[doc(hidden)]
    pub fn half_height_at(&self, distance: f64) -> f64 {
        match *self {
            Self::Perspective { vertical_fov_rad, .. } => distance * (vertical_fov_rad / 2.0).tan(),
            Self::Pinhole { intrinsics: Intrinsics { focal_px, size, .. }, .. } => {
                distance * f64::from(size.y) / (2.0 * focal_px.y)
            }
            Self::Orthographic { half_height, .. } => half_height,
        }
    }

    /// What a picture of this `aspect` shows of the plane that is `distance` ahead.
    #[doc(hidden)]
    pub fn window_at(&self, distance: f64, aspect: f64) -> Window {
        let (middle, pixel_aspect) = match self {
            Self::Pinhole { intrinsics, .. } => (
                distance * intrinsics.middle_slope(),
                intrinsics.focal_px.y / intrinsics.focal_px.x,
            ),
            Self::Perspective { .. } | Self::Orthographic { .. } => (DVec2::ZERO, 1.0),
        };
        let half_size =
            self.fitted(aspect).half_height_at(distance) * DVec2::new(aspect * pixel_aspect, 1.0);
        Window { middle, half_size }
    }

    /// The matrix to clip space, where +Y is up and visible points have `0 < z <= w`.
    #[doc(hidden)]
    pub fn clip_from_view(&self, aspect: f64) -> DMat4 {
        let Window { middle, half_size } = self.window_at(1.0, aspect);
        let x = DVec4::new(1.0, 0.0, middle.x, 0.0) / half_size.x;
        let y = DVec4::new(0.0, 1.0, middle.y, 0.0) / half_size.y;
        let (z, w) = match *self {
            Self::Perspective { near, far, .. } | Self::Pinhole { near, far, .. } => {
                let slope = near / (far - near);
                (DVec4::new(0.0, 0.0, slope, near * (1.0 + slope)), DVec4::NEG_Z)
            }
            Self::Orthographic { near, far, .. } => {
                (DVec4::new(0.0, 0.0, 1.0, far) / (far - near), DVec4::W)
            }
        };
        DMat4::from_cols(x, y, z, w).transpose()
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), SceneError> {
        let problem = match *self {
            Self::Perspective { vertical_fov_rad: fov, .. }
                if !(fov > 0.0 && fov < std::f64::consts::PI) =>
            {
                "the field of view must be between 0 and 180 degrees"
            }
            Self::Pinhole { intrinsics, .. } if !intrinsics.are_drawable() => {
                "the focal lengths must be 0.0001 to 1,000,000 heights of the picture, and the \
                 principal point within 1,000 of its middle"
            }
            Self::Perspective { near, far, .. } | Self::Pinhole { near, far, .. }
                if !(near > 0.0 && far > near) =>
            {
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
pub struct Camera {
    /// Rotation and translation only. The camera looks along its -Z with +Y up.
    pub world_from_view: DAffine3,
    /// The lens.
    pub projection: Projection,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Camera {
    /// A camera at `eye` that faces `target`. An `up` along the line of sight is replaced.
    pub fn look_at(eye: DVec3, target: DVec3, up: DVec3, projection: Projection) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = up.cross(back).try_normalize();
        let right = right.unwrap_or_else(|| DVec3::X.reject_from(back).normalize_or(DVec3::Z));
        let rotation = DMat3::from_cols(right, back.cross(right), back);
        Self {
            world_from_view: DAffine3::from_mat3_translation(rotation, eye),
            projection,
            _non_exhaustive: (),
        }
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
        let near = with_size(bounds).radius() / 100.0;
        let projection = Projection::perspective(40_f64.to_radians(), near);
        Self::look_at(DVec3::new(0.55, 0.4, 1.0), DVec3::ZERO, DVec3::Y, projection)
            .moved_to_hold(bounds, aspect)
    }

    /// The same camera, moved to where it just holds `bounds` round the middle of the picture. Its rays
    /// must not be parallel.
    #[doc(hidden)]
    pub fn moved_to_hold(self, bounds: Aabb, aspect: f64) -> Self {
        /// Room round the model, as a share of the picture.
        const MARGIN: f64 = 0.08;
        let (bounds, world_from_view) = (with_size(bounds), self.world_from_view.matrix3);
        let Window { middle, half_size } = self.projection.window_at(1.0, aspect);
        let needed_distance = |corner: u32| {
            let signs =
                DVec3::from([0, 1, 2].map(|axis| f64::from(corner >> axis & 1) * 2.0 - 1.0));
            let point = world_from_view.transpose() * (signs * bounds.half_size());
            let aside = (point.truncate() + middle * point.z).abs();
            point.z + (aside / (half_size * (1.0 - MARGIN))).max_element()
        };
        let distance = (0..8).map(needed_distance).fold(1.1 * bounds.radius(), f64::max);
        self.aimed_at(bounds.centre(), distance)
    }

    /// The same camera, moved without turning to where `point` is in the middle of its picture, at this
    /// `depth`. Its rays must not be parallel.
    #[doc(hidden)]
    pub fn aimed_at(mut self, point: DVec3, depth: f64) -> Self {
        let middle = self.projection.window_at(1.0, 1.0).middle.extend(-1.0);
        self.world_from_view.translation = point - depth * (self.world_from_view.matrix3 * middle);
        self
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), SceneError> {
        if !(self.world_from_view.is_finite()
            && self.world_from_view.matrix3.determinant().is_normal())
        {
            let problem = "its pose is not finite, or has no inverse".into();
            return Err(SceneError::Invalid { what: "camera", problem });
        }
        self.projection.validate()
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

/// A camera needs something to frame, even in an empty scene.
fn with_size(bounds: Aabb) -> Aabb {
    let has_size = !bounds.is_empty() && bounds.radius() > 0.0;
    if has_size { bounds } else { Aabb::around(DVec3::ZERO, DVec3::ONE) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn askew() -> Intrinsics {
        Intrinsics::new([300.0, 120.0], [11.0, 130.0], [200, 100])
    }

    fn pixel_of(in_view: DVec3, projection: Projection, size: [u32; 2]) -> DVec2 {
        let size = UVec2::from(size).as_dvec2();
        let ndc = projection.clip_from_view(size.x / size.y).project_point3(in_view);
        (DVec2::new(ndc.x, -ndc.y) + 1.0) / 2.0 * size
    }

    #[test]
    fn a_point_lands_where_the_intrinsics_say_at_any_size() {
        let point = DVec3::new(1.0, 2.0, -4.0);
        let pinhole = Projection::pinhole(askew(), 0.1);
        assert!(pixel_of(point, pinhole, [200, 100]).abs_diff_eq([86.0, 70.0].into(), 1e-9));
        for projection in [pinhole, Projection::perspective(0.7, 0.1)] {
            for size in [[200, 100], [400, 200], [37, 91]] {
                let Intrinsics { focal_px, centre_px, .. } = projection.intrinsics(size).unwrap();
                let expected = centre_px + focal_px * DVec2::new(0.25, -0.5);
                assert!(pixel_of(point, projection, size).abs_diff_eq(expected, 1e-9), "{size:?}");
            }
        }
    }

    #[test]
    fn a_wide_camera_keeps_its_sides_in_a_narrow_picture_and_its_top_in_a_wider_one() {
        let lenses = [
            Projection::perspective(0.5_f64.atan() * 2.0, 0.1),
            Projection::orthographic(1.0, 0.0, 9.0),
        ];
        for lens in lenses.map(|lens| lens.with_min_aspect(Some(2.0))) {
            let corner = DVec3::new(2.0, 1.0, -2.0);
            assert!(pixel_of(corner, lens, [100, 100]).abs_diff_eq([100.0, 25.0].into(), 1e-9));
            assert!(pixel_of(corner, lens, [400, 100]).abs_diff_eq([300.0, 0.0].into(), 1e-9));
        }
    }

    #[test]
    fn an_off_centre_camera_holds_a_box_in_the_middle_of_its_picture() {
        let lens = Projection::pinhole(askew(), 0.1);
        let camera = Camera::look_at(DVec3::Z, DVec3::ZERO, DVec3::Y, lens);
        let square = Aabb::around(DVec3::X, DVec3::new(1.0, 0.5, 0.0));
        let view_from_world = camera.moved_to_hold(square, 2.0).world_from_view.inverse();
        let corner = pixel_of(view_from_world.transform_point3(square.max), lens, [200, 100]);
        assert!(corner.abs_diff_eq([192.0, 50.0 - 18.4].into(), 1e-9), "{corner}");
    }

    #[test]
    fn a_pose_that_cannot_be_drawn_is_refused_for_the_earlier_camera_too() {
        use crate::{environment::Environment, view::View};
        let sound = Camera::framing(Aabb::EMPTY, 1.0);
        let view = View::lit_by(Environment::uniform(glam::Vec3::ZERO), sound, [8, 8]).plain();
        assert_eq!(View { earlier_camera: Some(sound), ..view.clone() }.validate(), Ok(()));
        for world_from_view in [DAffine3::from_translation(DVec3::NAN), DAffine3::ZERO] {
            let camera = Camera { world_from_view, ..sound };
            assert!(View { camera, ..view.clone() }.validate().is_err());
            assert!(View { earlier_camera: Some(camera), ..view.clone() }.validate().is_err());
        }
    }

    #[test]
    fn intrinsics_that_cannot_be_drawn_are_refused() {
        let edits: [fn(&mut Intrinsics); 6] = [
            |it| it.focal_px.x = 0.0,
            |it| it.focal_px.y = -120.0,
            |it| it.focal_px.y = f64::NAN,
            |it| it.centre_px.x = f64::NAN,
            |it| it.centre_px.y = 1e30,
            |it| it.size.y = 0,
        ];
        assert_eq!(Projection::pinhole(askew(), 0.1).validate(), Ok(()));
        for edit in edits {
            let mut intrinsics = askew();
            edit(&mut intrinsics);
            assert!(Projection::pinhole(intrinsics, 0.1).validate().is_err(), "{intrinsics:?}");
        }
    }
}
