//! Smooth randomness that repeats, for textures and clouds.

use glam::{FloatExt, IVec2, Vec2};

/// A number from 0 to 1 for each cell.
pub(super) fn of_cell(cell: IVec2) -> f32 {
    let seed = u64::from(cell.x.cast_unsigned()) << 32 | u64::from(cell.y.cast_unsigned());
    fastrand::Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)).f32()
}

/// Four octaves of value noise round 0.5, which repeat as `uv` passes 1. The first has `cells`.
pub(super) fn fractal(uv: Vec2, cells: impl Into<IVec2>) -> f32 {
    let cells = cells.into();
    (0..4).map(|octave| value(uv, cells << octave) * (8 >> octave) as f32 / 15.0).sum()
}

/// Rises smoothly from 0 at `low` to 1 at `high`.
pub(super) fn ramp(low: f32, high: f32, value: f32) -> f32 {
    let along = f32::inverse_lerp(low, high, value).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

fn value(uv: Vec2, cells: IVec2) -> f32 {
    let point = uv * cells.as_vec2();
    let blend = point.fract_gl().map(|share| ramp(0.0, 1.0, share));
    let corner = |x, y| of_cell((point.floor().as_ivec2() + IVec2::new(x, y)).rem_euclid(cells));
    let row = |y| FloatExt::lerp(corner(0, y), corner(1, y), blend.x);
    FloatExt::lerp(row(0), row(1), blend.y)
}
