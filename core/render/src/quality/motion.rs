//! Tells when the camera moves too fast for fine detail to be seen.

use claykiln_scene::view::Camera;
use glam::DVec3;

/// A turn that sweeps a usual field of view in a second, and the speed of a car in town.
const FAST_RAD_S: f64 = 1.0;
const FAST_M_S: f64 = 15.0;
/// Speed is measured over this long, since a mouse moves the camera in jerks.
const SPAN_S: f64 = 0.1;
/// The pauses within one gesture are shorter than this.
const LINGER_S: f64 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Motion {
    /// A time, and the eye and its direction then.
    mark: Option<(f64, DVec3, DVec3)>,
    fast_until_s: f64,
}

impl Motion {
    pub fn is_fast(&mut self, camera: &Camera, time_s: f64) -> bool {
        let now = (time_s, camera.eye(), camera.forward());
        let (then_s, eye, forward) = *self.mark.get_or_insert(now);
        let seconds = time_s - then_s;
        if seconds >= SPAN_S {
            let (turn, way) = (forward.angle_between(now.2), eye.distance(now.1));
            if turn > FAST_RAD_S * seconds || way > FAST_M_S * seconds {
                self.fast_until_s = time_s + LINGER_S;
            }
            self.mark = Some(now);
        }
        time_s < self.fast_until_s
    }
}
