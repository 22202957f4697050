//! The built-in environment: a photographer's soft boxes in a grey room with no corners.

use glam::{FloatExt, Vec2, Vec3, Vec3A};

/// The room's radiance straight down, at the horizon and straight up.
const FLOOR: f32 = 0.16;
const WALL: f32 = 0.3;
const CEILING: f32 = 0.36;
/// The share of the way from a box's edge to its middle over which it fades in.
const SOFT_EDGE: f32 = 0.3;

/// A glowing rectangle that faces the middle of the room from one unit away.
struct SoftBox {
    toward: Vec3A,
    /// Along its sides, scaled so that a dot product gives 1 at the edge.
    across: [Vec3A; 2],
    radiance: f32,
}

impl SoftBox {
    fn new(toward: [f32; 3], half_size: [f32; 2], radiance: f32) -> Self {
        let toward = Vec3A::from(toward).normalize();
        let right = Vec3A::Y.cross(toward).normalize();
        let across = [right / half_size[0], toward.cross(right) / half_size[1]];
        Self { toward, across, radiance }
    }

    fn seen_along(&self, direction: Vec3A) -> f32 {
        let ahead = direction.dot(self.toward);
        let place = Vec2::new(direction.dot(self.across[0]), direction.dot(self.across[1])).abs();
        if place.max_element() >= ahead {
            return 0.0;
        }
        let inside = ((1.0 - place / ahead) / SOFT_EDGE).min(Vec2::ONE);
        self.radiance * (inside * inside * (3.0 - 2.0 * inside)).element_product()
    }
}

/// The radiance along each direction, lit for a model that faces +Z.
pub(super) fn room() -> impl Fn(Vec3) -> Vec3 + Sync {
    let key = SoftBox::new([-0.6, 0.7, 0.75], [0.42, 0.34], 5.2);
    let fill = SoftBox::new([1.0, 0.3, 0.35], [0.26, 0.45], 1.3);
    let rim = SoftBox::new([0.35, 0.65, -1.0], [0.5, 0.16], 3.0);
    let strip = SoftBox::new([-1.0, 0.45, -0.35], [0.1, 0.36], 2.2);
    let overhead = SoftBox::new([0.0, 1.0, 0.05], [0.34, 0.34], 1.7);
    let boxes = [key, fill, rim, strip, overhead];
    move |direction| {
        let height = direction.y.abs();
        let end = if direction.y < 0.0 { FLOOR } else { CEILING };
        let room = FloatExt::lerp(WALL, end, height * height * (3.0 - 2.0 * height));
        let lights: f32 = boxes.iter().map(|soft_box| soft_box.seen_along(direction.into())).sum();
        Vec3::splat(room + lights)
    }
}
