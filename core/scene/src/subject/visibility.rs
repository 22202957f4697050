//! Whether a scene's own camera sees anything. Files often keep one that nobody aimed.

use arrayvec::ArrayVec;
use glam::{DAffine3, DMat4, DVec2, DVec4, Vec4Swizzles};

use super::parts::{Clarity, Posed};
use crate::{
    pose::Pose,
    scene::{NodeId, Scene, Topology},
    spatial::Frustum,
};

/// The share of a picture that has to show something: a pixel of a thumbnail.
const MIN_SHARE: f64 = 1e-5;

/// A triangle gains at most a corner at each of the frustum's six planes.
type Polygon = ArrayVec<DVec4, 9>;

impl Scene {
    /// The node of its first camera, if at any of `times_s` that sees something in a picture of this
    /// `aspect`. An imported scene's first is the one that its file lists first.
    pub fn working_camera(&self, times_s: &[f32], aspect: f64) -> Option<NodeId> {
        let listed = self.first_camera.filter(|&node| self.node(node).is_some());
        let node = listed.or(self.cameras().first().copied())?;
        times_s.iter().any(|&time_s| self.is_seen_from(node, time_s, aspect)).then_some(node)
    }

    fn is_seen_from(&self, carrier: NodeId, time_s: f32, aspect: f64) -> bool {
        let Some(camera) = self.camera(carrier, time_s) else { return false };
        let clip_from_world = camera.projection.clip_from_view(aspect)
            * DMat4::from(camera.world_from_view.inverse());
        let (frustum, pose) = (Frustum::new(clip_from_world, DVec2::ZERO), Pose::at(self, time_s));
        // One that was never moved is inside the model, and the backs of its faces are no view of it.
        let is_placed = camera.world_from_view != DAffine3::IDENTITY;
        let (mut clarity, mut seen) = (Clarity::new(self, Some(time_s)), 0.0);
        let instances = self
            .nodes
            .ids()
            .flat_map(|node| self.primitives_of(node).iter().map(move |&it| (node, it)));
        let in_view = instances.filter(|&(node, it)| {
            frustum.may_see(&pose.drawn_bounds(self, node, it)) && !clarity.is_clear(it)
        });
        in_view.filter_map(|(node, it)| Posed::new(self, &pose, node, it)).any(|posed| {
            (0..posed.geometry.element_count() as u32).any(|element| {
                let polygon =
                    clipped(posed.corners(element).map(|it| clip_from_world * it.extend(1.0)));
                seen += match posed.geometry.topology {
                    Topology::Triangles if is_placed && posed.material.double_sided => {
                        share_of(&polygon).abs()
                    }
                    Topology::Triangles => share_of(&polygon).max(0.0),
                    _ => f64::from(!polygon.is_empty()),
                };
                seen >= MIN_SHARE
            })
        })
    }
}

/// What is inside the frustum (Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974).
fn clipped(corners: [DVec4; 3]) -> Polygon {
    let sides =
        [DVec4::X, DVec4::NEG_X, DVec4::Y, DVec4::NEG_Y, DVec4::NEG_Z].map(|it| it + DVec4::W);
    sides.into_iter().chain([DVec4::Z]).fold(Polygon::from_iter(corners), |polygon, plane| {
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let inside = edges.flat_map(|(&from, &to)| {
            let [here, there] = [from.dot(plane), to.dot(plane)];
            let crossing =
                ((here >= 0.0) != (there >= 0.0)).then(|| from.lerp(to, here / (here - there)));
            (here >= 0.0).then_some(from).into_iter().chain(crossing)
        });
        inside.take(polygon.capacity()).collect()
    })
}

/// The share of the picture that it covers; negative if its back shows.
fn share_of(polygon: &Polygon) -> f64 {
    let corners = polygon.iter().map(|corner| corner.xy() / corner.w);
    corners.clone().zip(corners.cycle().skip(1)).map(|(a, b)| a.perp_dot(b)).sum::<f64>() / 8.0
}
