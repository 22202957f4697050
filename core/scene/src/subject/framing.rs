//! Cameras that hold the subject.
//!
//! Each side of a frustum is a plane. Pushed up against the subject, two opposite ones meet where the eye
//! has to be, so four searches for a farthest vertex give the tightest view.

use glam::{DVec2, DVec3};

use super::Subject;
use crate::{bounds::Aabb, camera::Window, view::Camera};

/// The share of the picture's width or height, whichever runs out first, that the subject spans.
const FILL: f64 = 0.85;
/// From the front, a little to the right, and high enough to see into a room or over a table.
const TOWARD_EYE: DVec3 = DVec3::new(0.55, 0.55, 1.0);
/// Each leaves about a fifth of the error.
const CENTRING_STEPS: u32 = 2;
/// A surface counts as a sheet if this share of its area faces one way.
const SHEET_SHARE: f64 = 0.5;
/// The cosine past which a sheet is seen too nearly edge on, or from behind.
const MIN_SHEET_COSINE: f64 = 0.2;

impl Subject<'_> {
    /// A three-quarter view in which it spans 85% of a picture of this `aspect`. A one-sided sheet is seen
    /// from its front.
    pub fn camera(&self, aspect: f64) -> Camera {
        let usual = Camera::framing(self.bounds_with_size(), aspect);
        let back = self.toward_front(TOWARD_EYE.normalize());
        self.held_by(Camera::look_at(back, DVec3::ZERO, DVec3::Y, usual.projection), aspect)
    }

    /// `camera`, moved without turning to where the subject spans as much. Its rays must not be parallel.
    pub fn held_by(&self, mut camera: Camera, aspect: f64) -> Camera {
        if !self.has_size() {
            return camera.moved_to_hold(self.bounds_with_size(), aspect);
        }
        let mut fill = DVec2::splat(FILL);
        let (mut slopes, [mut low, mut high]) = self.touching_planes(&camera, aspect, fill);
        let back =
            ((high - low) / (slopes[1] - slopes[0])).max_element().max(self.nearest_eye(&camera));
        // Along the axis with room to spare, the planes close in on the subject, so that it is centred.
        for _ in 0..CENTRING_STEPS {
            fill *= ((high - low) / (slopes[1] - slopes[0]) / back).max(DVec2::splat(0.1));
            (slopes, [low, high]) = self.touching_planes(&camera, aspect, fill);
        }
        let aside = (low - slopes[0] * back + high - slopes[1] * back) / 2.0;
        camera.world_from_view.translation =
            self.bounds.centre() + camera.world_from_view.matrix3 * aside.extend(back);
        camera
    }

    /// How far a camera that is turned like `camera` has to be from the middle of the subject's box, if that
    /// is to stay in the middle of its picture.
    pub fn orbit_distance(&self, camera: &Camera, aspect: f64) -> f64 {
        if !self.has_size() {
            return self.held_by(*camera, aspect).eye().distance(self.bounds_with_size().centre());
        }
        let (slopes, [low, high]) = self.touching_planes(camera, aspect, DVec2::splat(FILL));
        (2.0 * high.max(-low) / (slopes[1] - slopes[0])).max_element().max(self.nearest_eye(camera))
    }

    /// The slopes of the low and high sides of the part of the picture that is to be filled. And for each,
    /// where it crosses the camera's axes through the subject's middle once it touches the subject.
    fn touching_planes(
        &self,
        camera: &Camera,
        aspect: f64,
        fill: DVec2,
    ) -> ([DVec2; 2], [DVec2; 2]) {
        let Window { middle, half_size } = camera.projection.window_at(1.0, aspect);
        let (axes, slopes) = (
            camera.world_from_view.matrix3,
            [middle - fill * half_size, middle + fill * half_size],
        );
        let crossings = |slopes: DVec2, side: f64| {
            let crossing = |axis| {
                side * self.reach_from_middle(side * (axes.col(axis) + slopes[axis] * axes.z_axis))
            };
            DVec2::new(crossing(0), crossing(1))
        };
        (slopes, [crossings(slopes[0], -1.0), crossings(slopes[1], 1.0)])
    }

    /// Something that points straight at the camera must still be beyond its near plane.
    fn nearest_eye(&self, camera: &Camera) -> f64 {
        self.reach_from_middle(-camera.forward()) + 2.0 * camera.projection.depth_range().0
    }

    fn reach_from_middle(&self, direction: DVec3) -> f64 {
        self.reach(direction) - self.bounds.centre().dot(direction)
    }

    /// `back`, mirrored along any axis on which it would miss the front of a sheet.
    fn toward_front(&self, back: DVec3) -> DVec3 {
        let (mut facing, mut area) = (DVec3::ZERO, 0.0);
        for part in &self.parts {
            let own = part.facing();
            let is_seen_anyway = part.posed.material.double_sided && own.dot(back) < 0.0;
            (facing, area) = (facing + if is_seen_anyway { -own } else { own }, area + part.area());
        }
        let front = facing.normalize_or_zero();
        if facing.length() <= SHEET_SHARE * area || front.dot(back) >= MIN_SHEET_COSINE {
            return back;
        }
        DVec3::select(front.cmplt(DVec3::splat(-0.1)), -back, back)
    }

    fn has_size(&self) -> bool {
        !self.bounds.is_empty() && self.bounds.radius() > 0.0
    }

    /// A camera needs something to frame, even if that is one point or none.
    fn bounds_with_size(&self) -> Aabb {
        if self.has_size() { self.bounds } else { self.bounds.widened(DVec3::ONE) }
    }
}
