//! The one form in which a camera is stored. `docs/guide/labels.md` describes it.

use glam::{DMat3, DMat4, DVec3, DVec4, UVec2};
use serde::{Deserialize, Serialize};

use super::{Placement, ensure, middle, near_plane, refusal};
use crate::{
    bounds::Aabb,
    camera::{Camera, Intrinsics, Projection},
    error::SceneError,
    view::View,
};

/// How far a pose may be from a rotation. People print them with four decimals.
const ROTATION_SLACK: f64 = 1e-3;

/// A camera as JSON: in a picture's metadata, in a list of cameras, and in a capture.
///
/// What is left out comes from a [`Placement`] and the scene. A misspelt key would be left out in silence,
/// so none but these is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredCamera {
    size: Option<[u32; 2]>,
    projection: Rays,
    intrinsics: Option<Calibration>,
    near: Option<f64>,
    far: Option<f64>,
    /// Row by row.
    world_from_camera: Option<[[f64; 4]; 4]>,
    // The shorter way to say it, for people.
    #[serde(skip_serializing)]
    eye: Option<DVec3>,
    #[serde(skip_serializing)]
    target: Option<DVec3>,
    #[serde(skip_serializing)]
    up: Option<DVec3>,
    #[serde(skip_serializing)]
    fov: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rays {
    #[default]
    Perspective,
    Orthographic,
}

/// In pixels. Where rays are parallel, `fx` and `fy` are pixels a metre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Calibration {
    fx: f64,
    fy: f64,
    cx: f64,
    cy: f64,
}

impl StoredCamera {
    /// With nothing left out, for a picture of this size.
    pub fn of(camera: &Camera, size: UVec2) -> Self {
        let (world_from_view, projection) = (
            camera.world_from_view,
            camera.projection.fitted(f64::from(size.x) / f64::from(size.y)),
        );
        let middle = size.as_dvec2() / 2.0;
        let (rays, intrinsics) = match projection {
            Projection::Orthographic { half_height, .. } => {
                let scale = [middle.y / half_height; 2];
                (Rays::Orthographic, Some(Intrinsics::new(scale, middle, size)))
            }
            _ => (Rays::Perspective, projection.intrinsics(size)),
        };
        let intrinsics = intrinsics.map(|Intrinsics { focal_px, centre_px, .. }| Calibration {
            fx: focal_px.x,
            fy: focal_px.y,
            cx: centre_px.x,
            cy: centre_px.y,
        });
        let (near, far) = projection.depth_range();
        // Adding zero takes the sign from a negative one, which only puzzles a reader.
        let rows = DMat4::from(world_from_view).transpose() + DMat4::ZERO;
        Self {
            size: Some(size.into()),
            projection: rays,
            intrinsics,
            near: Some(near),
            far: far.is_finite().then_some(far),
            world_from_camera: Some(rows.to_cols_array_2d()),
            ..Self::default()
        }
    }

    /// That of its picture, or if it names none, the `usual` one.
    pub fn size(&self, usual: UVec2) -> UVec2 {
        self.size.map_or(usual, UVec2::from)
    }

    /// Finds what would be wrong with it in any scene.
    pub fn check(&self, usual: &Placement, usual_size: UVec2) -> Result<(), SceneError> {
        let fits =
            self.size(usual_size).to_array().iter().all(|it| (1..=View::MAX_SIDE).contains(it));
        ensure(fits, &format!("its `size` must be 1 to {} a side", View::MAX_SIDE))?;
        // No eye is at the middle of this.
        let far_off = Aabb::around(DVec3::splat(1e30), DVec3::ZERO);
        let (near, far) = self.camera(usual, usual_size, far_off)?.projection.depth_range();
        let is_ahead = near > 0.0 || self.projection == Rays::Orthographic;
        ensure(is_ahead && far > self.near.unwrap_or(0.0), "it needs 0 < `near` < `far`")?;
        Ok(())
    }

    /// The camera, in a scene with these `bounds`.
    pub fn camera(
        &self,
        usual: &Placement,
        usual_size: UVec2,
        bounds: Aabb,
    ) -> Result<Camera, SceneError> {
        let (eye, ahead, up, subject) = match (self.world_from_camera, self.eye) {
            (Some(rows), None) if self.target.or(self.up).is_none() => {
                let DMat4 { y_axis, z_axis, w_axis, .. } = pose(rows)?;
                (w_axis.truncate(), -z_axis.truncate(), y_axis.truncate(), middle(bounds))
            }
            (None, Some(eye)) => {
                let target = self.target.unwrap_or(usual.target_in(bounds));
                ensure(eye != target, "its `eye` is at its target")?;
                (eye, target - eye, self.up.unwrap_or(usual.up), target)
            }
            _ => {
                return Err(refusal(
                    "it needs either `world_from_camera`, or `eye` with any `target` and `up`",
                ));
            }
        };
        let near = self.near.unwrap_or(near_plane(bounds, eye.distance(subject)));
        let lens = match self.projection {
            Rays::Perspective => self.perspective(usual, usual_size, near)?,
            Rays::Orthographic => self.orthographic(self.size(usual_size))?,
        };
        // From the origin, where a direction keeps its digits.
        let mut camera = Camera::look_at(DVec3::ZERO, ahead, up, lens);
        camera.world_from_view.translation = eye;
        Ok(camera)
    }

    fn perspective(
        &self,
        usual: &Placement,
        usual_size: UVec2,
        near: f64,
    ) -> Result<Projection, SceneError> {
        let lens = match (self.intrinsics, self.fov) {
            (Some(Calibration { fx, fy, cx, cy }), None) => {
                ensure(fx > 0.0 && fy > 0.0, "its `fx` and `fy` must be above zero")?;
                Projection::pinhole(
                    Intrinsics::new([fx, fy], [cx, cy], self.size(usual_size)),
                    near,
                )
            }
            (None, Some(fov)) => {
                ensure(fov > 0.0 && fov < 180.0, "its `fov` must be between 0 and 180 degrees")?;
                Projection::perspective(fov.to_radians(), near)
            }
            (None, None) => usual.lens(usual_size, near),
            (Some(_), Some(_)) => return Err(refusal("it has both `intrinsics` and `fov`")),
        };
        Ok(self.far.map_or(lens, |far| lens.with_far(far)))
    }

    fn orthographic(&self, size: UVec2) -> Result<Projection, SceneError> {
        let middle = size.as_dvec2() / 2.0;
        let given = self.intrinsics.zip(self.near).zip(self.far).filter(|_| self.fov.is_none());
        let ((Calibration { fx, fy, cx, cy }, near), far) = given.ok_or_else(|| {
            refusal("an orthographic one needs `intrinsics`, `near` and `far`, and no `fov`")
        })?;
        ensure(
            fx == fy && fy != 0.0 && middle == [cx, cy].into(),
            "an orthographic one needs equal `fx` and `fy`, and `cx` and `cy` at the middle",
        )?;
        Ok(Projection::orthographic(middle.y / fy, near, far))
    }
}

fn pose(rows: [[f64; 4]; 4]) -> Result<DMat4, SceneError> {
    let matrix = DMat4::from_cols_array_2d(&rows).transpose();
    ensure(
        matrix.row(3).abs_diff_eq(DVec4::W, ROTATION_SLACK),
        "the last row of its `world_from_camera` must be [0, 0, 0, 1]; is it transposed?",
    )?;
    let turn = DMat3::from_mat4(matrix);
    let is_rigid = (turn.transpose() * turn).abs_diff_eq(DMat3::IDENTITY, ROTATION_SLACK);
    ensure(is_rigid && turn.determinant() > 0.0, "its `world_from_camera` scales or mirrors")?;
    Ok(matrix)
}
