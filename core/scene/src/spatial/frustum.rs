//! The six planes round what a view can see (Gribb and Hartmann).

use glam::{DMat4, DVec2, DVec3, DVec4, Vec4};

use super::bvh::FourBoxes;
use crate::bounds::Aabb;

/// The space that a projection keeps, with reversed depth.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    /// Each is positive on the inside. They are not normalised.
    planes: [DVec4; 6],
}

impl Frustum {
    /// What `clip_from_world` keeps, and `margin` more on each side, as a share of half the picture.
    pub fn new(clip_from_world: DMat4, margin: DVec2) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let (wide, high) = (w * (1.0 + margin.x), w * (1.0 + margin.y));
        Self { planes: [wide + x, wide - x, high + y, high - y, w - z, z] }
    }

    /// Whether some of `bounds` is inside each plane, which a box just off a corner can be too.
    pub fn may_see(&self, bounds: &Aabb) -> bool {
        let reaches_inside = |plane: &DVec4| {
            let innermost =
                DVec3::select(plane.truncate().cmpgt(DVec3::ZERO), bounds.max, bounds.min);
            plane.dot(innermost.extend(1.0)) >= 0.0
        };
        !bounds.is_empty() && self.planes.iter().all(reaches_inside)
    }

    /// The same test for boxes within `scene` that are measured from its centre. It sets a bit for
    /// each box that [`Frustum::may_see`] keeps, and perhaps for others.
    pub(super) fn four_at_once(&self, scene: &Aabb) -> impl Fn(&FourBoxes) -> u32 + Sync {
        // Each plane moves outward by more than the rounding of either test.
        let planes = self.planes.map(|plane| {
            let (normal, offset) = (plane.truncate(), plane.dot(scene.centre().extend(1.0)));
            let single =
                f64::from(f32::EPSILON) * (offset.abs() + normal.abs().dot(scene.half_size()));
            let double = f64::EPSILON * plane.abs().dot(scene.centre().abs().extend(1.0));
            (normal.as_vec3().to_array(), (offset + 8.0 * (single + double)) as f32)
        });
        move |boxes| {
            let mut outside = 0;
            for (normal, offset) in &planes {
                let along = |axis: usize| {
                    normal[axis]
                        * if normal[axis] > 0.0 { boxes.max[axis] } else { boxes.min[axis] }
                };
                outside |= (along(0) + along(1) + along(2) + offset).cmplt(Vec4::ZERO).bitmask();
            }
            !outside
        }
    }
}
