//! What a picture of a scene is about, and so where a camera and an exposure start from.
//!
//! The subject is all that is drawn, less what is out of scale with the rest. `outliers` has that rule.

mod automatic;
mod exposure;
mod framing;
mod islands;
mod outliers;
mod parts;
mod visibility;

pub use exposure::HeldExposure;
use glam::DVec3;
use parts::Part;
use rayon::prelude::*;

use crate::{bounds::Aabb, pose::Pose, scene::Scene};

/// The vertices of a scene that a framing camera has to hold, as they are posed and morphed.
///
/// Left out are unused vertices, what is scaled to nothing or wholly clear, far specks, and a floor or a
/// sky that is many times the size of the rest.
pub struct Subject<'a> {
    parts: Vec<Part<'a>>,
    bounds: Aabb,
}

impl Scene {
    /// Its subject, with room for its pose at each of `times_s`.
    pub fn subject(&self, times_s: &[f32]) -> Subject<'_> {
        let mut shapes = parts::Shapes::default();
        let at = |&time_s: &f32| shapes.parts(self, &Pose::at(self, time_s), Some(time_s));
        Subject::new(times_s.iter().map(at).flat_map(outliers::removed_from).collect())
    }

    fn subject_at_rest(&self, pose: &Pose) -> Subject<'_> {
        Subject::new(outliers::removed_from(parts::Shapes::default().parts(self, pose, None)))
    }
}

impl<'a> Subject<'a> {
    fn new(parts: Vec<Part<'a>>) -> Self {
        Self { parts, bounds: Aabb::EMPTY }.measured()
    }

    fn measured(mut self) -> Self {
        let corner =
            |sign: f64| sign * DVec3::from(DVec3::AXES.map(|axis| self.reach(sign * axis)));
        self.bounds = Aabb::new(corner(-1.0), corner(1.0));
        self
    }

    /// The smallest box round it. It is empty if nothing is drawn.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The greatest dot product of a vertex with `direction`. Only the parts whose boxes reach farthest
    /// have their vertices read, so a million instances cost little more than their boxes.
    fn reach(&self, direction: DVec3) -> f64 {
        let at_most = |part: &Part| {
            part.bounds.centre().dot(direction) + part.bounds.half_size().dot(direction.abs())
        };
        let likeliest = self.parts.iter().max_by(|a, b| at_most(a).total_cmp(&at_most(b)));
        let at_least = likeliest.map_or(f64::NEG_INFINITY, |part| part.reach(direction));
        let rivals = self.parts.par_iter().filter(|part| at_most(part) > at_least);
        rivals.map(|part| part.reach(direction)).reduce(|| at_least, f64::max)
    }
}

impl std::fmt::Debug for Subject<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Subject").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}
