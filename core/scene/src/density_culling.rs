//! Leaves out what is beyond a view's draw distance, and a share of what is small in its picture.
//!
//! Both go by the distance from the eye and a radius that no turn changes, so nothing comes and goes
//! as the camera or an object turns. `density_culling.wgsl` is the twin on the device.

use glam::{DVec2, DVec3};

use crate::{
    bounds::{Aabb, stretch},
    pose::{Pose, deforms},
    scene::{NodeId, Primitive, Scene},
    view::{Camera, View},
};

/// How many ranks instances are dealt into.
pub const RANKS: u32 = 256;
/// What spans less than this share of the picture's height is small: 22 pixels of 1080.
const SMALL: f64 = 1.0 / 50.0;

/// The sphere round one instance.
#[derive(Clone, Copy, Default)]
pub struct BoundingSphere {
    centre: DVec3,
    radius: f64,
    /// One that deforms has none. Its sphere swells and shrinks, and it would flicker.
    rank: Option<u32>,
}

impl BoundingSphere {
    /// `drawn` is what [`Pose::drawn_bounds`] gives.
    pub fn new(
        scene: &Scene,
        pose: &Pose,
        (node, primitive): (NodeId, Primitive),
        drawn: Aabb,
    ) -> Self {
        let posed = drawn.widened(-scene.materials[primitive.material.index()].reach().as_dvec3());
        if deforms(scene, node, primitive) {
            return Self { centre: posed.centre(), radius: posed.radius(), rank: None };
        }
        let scale = f64::from(stretch(pose.world_from_node[node.index()].matrix3));
        let radius = scale * scene.geometries[primitive.geometry.index()].bounds.radius();
        Self { centre: posed.centre(), radius, rank: Some(rank_of(node)) }
    }
}

/// Higher ranks are left out first. The golden ratio spreads any run of nodes evenly over them.
pub fn rank_of(node: NodeId) -> u32 {
    node.0.wrapping_mul(0x9e37_79b9) >> (u32::BITS - RANKS.ilog2())
}

/// What one view leaves out, in all of its drawings.
#[derive(Clone, Copy)]
pub struct DensityCulling {
    pub eye: DVec3,
    pub draw_distance: f32,
    /// The greatest radius that is small: at the eye, and more for each metre.
    pub small_radius: DVec2,
    pub kept_ranks: u32,
}

impl DensityCulling {
    /// `None` if `view` leaves nothing out. Distances are from `camera`.
    pub fn of(view: &View, camera: &Camera) -> Option<Self> {
        let [at_eye, a_metre_on] = [0.0, 1.0].map(|it| camera.projection.half_height_at(it).abs());
        (view.draw_distance.is_some() || view.density < 1.0).then(|| Self {
            eye: camera.eye(),
            draw_distance: view.draw_distance.unwrap_or(f32::MAX),
            small_radius: SMALL * DVec2::new(at_eye, a_metre_on - at_eye),
            kept_ranks: (view.density * RANKS as f32).round() as u32,
        })
    }

    pub fn keeps(&self, bounding_sphere: &BoundingSphere) -> bool {
        let distance = bounding_sphere.centre.distance(self.eye);
        let is_small =
            bounding_sphere.radius < self.small_radius.x + self.small_radius.y * distance;
        let is_thinned =
            is_small && bounding_sphere.rank.is_some_and(|rank| rank >= self.kept_ranks);
        distance - bounding_sphere.radius <= f64::from(self.draw_distance) && !is_thinned
    }
}
