//! Orbit and fly cameras.

use std::f64::consts::{FRAC_PI_2, PI};

use claykiln_scene::{
    bounds::Aabb,
    view::{Camera, Projection},
};
use glam::{DVec2, DVec3};

/// Just short of straight up or down, where the picture would spin.
const STEEPEST_RAD: f64 = FRAC_PI_2 - 0.01;
/// What one step of the wheel leaves of the distance.
const ZOOM_STEP: f64 = 0.85;
/// The near plane stays within this share of the distance.
const NEAR_SHARE: f64 = 0.01;
const DISTANCES_M: [f64; 2] = [1e-6, 1e12];

/// A camera, and the point ahead of it that it orbits. A drag is in heights of the picture, right and
/// down. Any move makes +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Navigator {
    /// Where it is now.
    pub camera: Camera,
    /// To that point. It also sets the speed of flying.
    pub distance: f64,
}

impl Navigator {
    /// Starts from `camera`, round a point as far ahead as the middle of `bounds`, or some way into them.
    pub fn new(camera: Camera, bounds: Aabb) -> Self {
        let ahead = (bounds.centre() - camera.eye()).dot(camera.forward());
        let distance = if bounds.is_empty() { 1.0 } else { ahead.max(bounds.radius() / 20.0) };
        Self { camera, distance: within_reach(distance) }
    }

    /// The point that it orbits.
    pub fn target(&self) -> DVec3 {
        self.camera.eye() + self.distance * self.camera.forward()
    }

    /// Turns the scene with the pointer.
    pub fn orbit(&mut self, drag: DVec2) {
        let forward = self.turned(PI * drag);
        self.place(self.target() - self.distance * forward, forward);
    }

    /// Turns the camera where it stands.
    pub fn look(&mut self, drag: DVec2) {
        self.place(self.camera.eye(), self.turned(FRAC_PI_2 * drag));
    }

    /// Slides the scene with the pointer.
    pub fn pan(&mut self, drag: DVec2) {
        let height = 2.0 * self.camera.projection.half_height_at(self.distance);
        self.shift(height * DVec3::new(-drag.x, drag.y, 0.0));
    }

    /// Goes toward the target, or with negative steps, away.
    pub fn zoom(&mut self, steps: f64) {
        let (target, before) = (self.target(), self.distance);
        self.distance = within_reach(before * ZOOM_STEP.powf(steps));
        // An orthographic camera sees the same from any distance, and would only clip more.
        if let Projection::Orthographic { half_height, .. } = &mut self.camera.projection {
            *half_height *= std::mem::replace(&mut self.distance, before) / before;
        }
        self.place(target - self.distance * self.camera.forward(), self.camera.forward());
    }

    /// Flies for a time, right, up and backward, at one distance a second for each unit of `way`.
    pub fn fly(&mut self, way: DVec3, seconds: f64) {
        self.shift(way * self.distance * seconds);
    }

    /// Faces `bounds` from the same direction, near enough for them to fill the picture's height.
    pub fn focus(&mut self, bounds: Aabb) {
        if bounds.is_empty() {
            return;
        }
        let radius = within_reach(bounds.radius());
        match &mut self.camera.projection {
            Projection::Orthographic { half_height, .. } => *half_height = radius,
            lens => self.distance = within_reach(radius / lens.half_height_at(1.0).atan().sin()),
        }
        let middle = self.camera.projection.window_at(self.distance, 1.0).middle;
        let to_middle = self.camera.world_from_view.matrix3 * middle.extend(-self.distance);
        self.place(bounds.centre() - to_middle, self.camera.forward());
    }

    fn shift(&mut self, in_view: DVec3) {
        self.place(self.camera.world_from_view.transform_point3(in_view), self.camera.forward());
    }

    /// The forward direction, after turning right and down.
    fn turned(&self, angles_rad: DVec2) -> DVec3 {
        let (forward, right) = (self.camera.forward(), self.camera.world_from_view.x_axis);
        // The right-hand axis gives the heading even where the camera looks straight down.
        let heading = right.z.atan2(right.x) + angles_rad.x;
        let pitch =
            (forward.y.clamp(-1.0, 1.0).asin() - angles_rad.y).clamp(-STEEPEST_RAD, STEEPEST_RAD);
        DVec3::new(heading.sin() * pitch.cos(), pitch.sin(), -heading.cos() * pitch.cos())
    }

    /// A file's planes suit its camera's own place, so a perspective one that moves gets wider ones.
    fn place(&mut self, eye: DVec3, forward: DVec3) {
        let mut projection = self.camera.projection;
        if let Projection::Perspective { near, far, .. } | Projection::Pinhole { near, far, .. } =
            &mut projection
        {
            (*near, *far) = (near.min(NEAR_SHARE * self.distance), f64::INFINITY);
        }
        self.camera = Camera::look_at(DVec3::ZERO, forward, DVec3::Y, projection);
        self.camera.world_from_view.translation = eye;
    }
}

fn within_reach(distance: f64) -> f64 {
    distance.clamp(DISTANCES_M[0], DISTANCES_M[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten metres from the origin on +Z, facing it.
    fn start() -> Navigator {
        let camera = Camera::look_at(
            10.0 * DVec3::Z,
            DVec3::ZERO,
            DVec3::Y,
            Projection::perspective(FRAC_PI_2, 1.0),
        );
        Navigator::new(camera, Aabb::around(DVec3::ZERO, DVec3::ONE))
    }

    #[test]
    fn each_move_puts_the_eye_and_the_target_where_it_says() {
        type Move = fn(&mut Navigator);
        let moves: [(Move, [f64; 3], [f64; 3]); 6] = [
            (|it| it.orbit(DVec2::new(0.5, 0.0)), [-10.0, 0.0, 0.0], [0.0; 3]),
            (|it| it.look(DVec2::new(1.0, 0.0)), [0.0, 0.0, 10.0], [10.0, 0.0, 10.0]),
            (|it| it.pan(DVec2::new(0.1, 0.2)), [-2.0, 4.0, 10.0], [-2.0, 4.0, 0.0]),
            (|it| it.zoom(1.0), [0.0, 0.0, 8.5], [0.0; 3]),
            (|it| it.fly(DVec3::NEG_Z, 0.5), [0.0, 0.0, 5.0], [0.0, 0.0, -5.0]),
            (
                |it| it.focus(Aabb::around(DVec3::X, DVec3::new(1.0, 1.0, 0.0))),
                [1.0, 0.0, 2.0],
                [1.0, 0.0, 0.0],
            ),
        ];
        for (index, (make, eye, target)) in moves.into_iter().enumerate() {
            let mut navigator = start();
            make(&mut navigator);
            let found = [navigator.camera.eye(), navigator.target()];
            assert!(
                found[0].abs_diff_eq(eye.into(), 1e-9) && found[1].abs_diff_eq(target.into(), 1e-9),
                "{index}: {found:?}"
            );
        }
    }

    #[test]
    fn no_move_goes_over_the_pole_or_makes_the_camera_invalid() {
        for steps in [1e9, -1e9] {
            let mut navigator = start();
            navigator.orbit(DVec2::new(0.0, 40.0));
            assert!(navigator.camera.eye().y > 9.99 && navigator.camera.eye().z > 0.0);
            navigator.zoom(steps);
            assert!(
                navigator.camera.projection.validate().is_ok()
                    && navigator.camera.eye().is_finite()
            );
        }
    }
}
