//! How far a graph can move a vertex, by interval arithmetic.
//!
//! Time, positions and texture coordinates may be anything, so an offset has a bound only if they
//! pass through something that has one: a sine, noise, an image or a clamp.

use glam::Vec3;

use super::{Op, Output, Program, Step};

/// The least and the most that one number can be.
type Interval = [f32; 2];

const ANY: Interval = [f32::NEG_INFINITY, f32::INFINITY];
const UNIT: Interval = [0.0, 1.0];
const SIGNED_UNIT: Interval = [-1.0, 1.0];

/// `None` if the offset has no bound.
pub(super) fn of_offset(program: &Program) -> Option<Vec3> {
    let Some(&last) = program.outputs.get(&Output::VertexOffset) else { return Some(Vec3::ZERO) };
    let mut values: Vec<[Interval; 4]> = Vec::with_capacity(last + 1);
    for step in &program.steps[..=last] {
        let input = |port: usize, lane: usize| values[step.inputs[port]][lane];
        let bounds = |lane: usize| of_lane(program, step, lane.min(step.width - 1), &input);
        let or_any = |bounds: Interval| if bounds[0] <= bounds[1] { bounds } else { ANY };
        values.push(std::array::from_fn(|lane| or_any(bounds(lane))));
    }
    Some(Vec3::from([0, 1, 2].map(|lane| size(values[last][lane]))))
        .filter(|reach| reach.is_finite())
}

fn of_lane(
    program: &Program,
    step: &Step,
    lane: usize,
    input: &dyn Fn(usize, usize) -> Interval,
) -> Interval {
    let at = |port| input(port, lane);
    let shared = || 0..step.shared_width;
    match step.op {
        Op::Constant => [program.parameters[step.setting][lane]; 2],
        Op::Texcoord | Op::Position | Op::Time => ANY,
        Op::GeomColor | Op::Image | Op::Image3d | Op::ImageCube => UNIT,
        Op::Fract | Op::SmoothStep | Op::CellNoise3d => UNIT,
        Op::Normal | Op::NormalMap | Op::Normalize | Op::Sin | Op::Cos => SIGNED_UNIT,
        Op::Add => sum(at(0), at(1)),
        Op::Subtract => sum(at(0), negated(at(1))),
        Op::Multiply => product(at(0), at(1)),
        Op::Divide if at(1)[0] > 0.0 || at(1)[1] < 0.0 => product(at(0), at(1).map(f32::recip)),
        Op::Divide => ANY,
        Op::Modulo => hull([0.0, at(1)[0], at(1)[1]]),
        Op::Power => {
            let powers = at(0).map(|base| at(1).map(|exponent| base.max(0.0).powf(exponent)));
            hull(powers.into_iter().flatten().chain([0.0]))
        }
        Op::Min => each(at(0), at(1), f32::min),
        Op::Max => each(at(0), at(1), f32::max),
        Op::AbsVal => [0.0, size(at(0))],
        Op::Floor => at(0).map(f32::floor),
        Op::Sqrt => at(0).map(|end| end.max(0.0).sqrt()),
        Op::Clamp => each(each(at(0), at(1), f32::max), at(2), f32::min),
        Op::Mix if at(2)[0] >= 0.0 && at(2)[1] <= 1.0 => hull([at(0), at(1)].concat()),
        Op::Mix => sum(at(1), product(sum(at(0), negated(at(1))), at(2))),
        Op::IfGreater => hull([at(2), at(3)].concat()),
        Op::Magnitude => [0.0, shared().map(|lane| size(input(0, lane))).fold(0.0, f32::hypot)],
        Op::DotProduct => {
            shared().map(|lane| product(input(0, lane), input(1, lane))).fold([0.0; 2], sum)
        }
        Op::CrossProduct => {
            let term =
                |a: usize, b: usize| product(input(0, (lane + a) % 3), input(1, (lane + b) % 3));
            sum(term(1, 2), negated(term(2, 1)))
        }
        Op::Extract => input(0, step.setting),
        Op::Convert if step.shared_width == 1 || lane < step.shared_width => at(0),
        Op::Convert => [f32::from(lane == 3); 2],
        Op::Combine2 | Op::Combine3 | Op::Combine4 => input(lane, 0),
        Op::Noise2d | Op::Noise3d => sum(product(SIGNED_UNIT, at(1)), at(2)),
        Op::Fractal3d => {
            let total: f32 = (0..step.setting).map(|octave| size(at(3)).powi(octave as i32)).sum();
            product([-total, total], at(1))
        }
    }
}

fn size([least, most]: Interval) -> f32 {
    most.max(-least)
}

fn hull(points: impl IntoIterator<Item = f32>) -> Interval {
    let widened = |[least, most]: Interval, point| [least.min(point), most.max(point)];
    points.into_iter().fold([f32::INFINITY, f32::NEG_INFINITY], widened)
}

/// For a function that rises with both its arguments.
fn each(a: Interval, b: Interval, function: fn(f32, f32) -> f32) -> Interval {
    [function(a[0], b[0]), function(a[1], b[1])]
}

fn sum(a: Interval, b: Interval) -> Interval {
    each(a, b, |a, b| a + b)
}

fn negated([least, most]: Interval) -> Interval {
    [-most, -least]
}

/// An endless interval holds finite numbers only, so zero times it is zero.
fn product(a: Interval, b: Interval) -> Interval {
    hull(a.into_iter().flat_map(|a| b.map(|b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })))
}
