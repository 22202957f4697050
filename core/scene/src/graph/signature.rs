//! What each kind of node takes and gives.

use super::Op;

/// How many numbers an input or a result has. One number also serves for any vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    Fixed(usize),
    /// Any, but the same throughout the node.
    Shared,
}

/// What an input has if it is given nothing.
#[derive(Clone, Copy)]
pub(super) enum Unset {
    Refused,
    Number(f32),
    /// A node of this kind with no inputs.
    Node(Op),
    /// The step has one input fewer.
    Omitted,
}

pub(super) type Port = (&'static str, Width, Unset);

pub(super) struct Signature {
    pub ports: &'static [Port],
    /// Inputs that shape the code, and so cannot be other nodes.
    pub settings: &'static [&'static str],
    /// The setting `type` replaces it.
    pub result: Width,
}

#[doc(hidden)]
pub fn of(op: Op) -> Signature {
    use Unset::{Node, Number, Omitted, Refused};
    use Width::{Fixed, Shared};
    const IN: Port = ("in", Shared, Refused);
    const PAIR: &[Port] = &[("in1", Shared, Refused), ("in2", Shared, Refused)];
    const RANGE: &[Port] = &[IN, ("low", Shared, Number(0.0)), ("high", Shared, Number(1.0))];
    const PARTS: &[Port] = &[
        ("in1", Fixed(1), Refused),
        ("in2", Fixed(1), Refused),
        ("in3", Fixed(1), Refused),
        ("in4", Fixed(1), Refused),
    ];
    const POSITION: Port = ("position", Fixed(3), Node(Op::Position));
    const AMPLITUDE: Port = ("amplitude", Shared, Number(1.0));
    const PIVOT: Port = ("pivot", Shared, Number(0.0));
    const FILE: &[&str] = &["file", "type"];

    let (ports, settings, result): (&[Port], &[&str], _) = match op {
        Op::Constant => (&[("value", Shared, Refused)], &[], Shared),
        Op::Texcoord => (&[], &["index"], Fixed(2)),
        Op::Position => (&[], &["space"], Fixed(3)),
        Op::Normal => (&[], &[], Fixed(3)),
        Op::GeomColor => (&[], &[], Fixed(4)),
        Op::Time => (&[], &[], Fixed(1)),
        Op::Image => (&[("texcoord", Fixed(2), Omitted)], FILE, Fixed(3)),
        Op::Image3d => (&[POSITION], FILE, Fixed(3)),
        Op::ImageCube => (&[("direction", Fixed(3), Node(Op::Normal))], FILE, Fixed(3)),
        Op::Add | Op::Subtract | Op::Multiply | Op::Divide => (PAIR, &[], Shared),
        Op::Modulo | Op::Power | Op::Min | Op::Max => (PAIR, &[], Shared),
        Op::AbsVal | Op::Floor | Op::Fract | Op::Sqrt => (&[IN], &[], Shared),
        Op::Sin | Op::Cos | Op::Normalize => (&[IN], &[], Shared),
        Op::Clamp | Op::SmoothStep => (RANGE, &[], Shared),
        Op::Mix => (
            &[("fg", Shared, Refused), ("bg", Shared, Refused), ("mix", Shared, Refused)],
            &[],
            Shared,
        ),
        Op::IfGreater => (
            &[
                ("value1", Fixed(1), Refused),
                ("value2", Fixed(1), Number(0.0)),
                ("in1", Shared, Refused),
                ("in2", Shared, Refused),
            ],
            &[],
            Shared,
        ),
        Op::Magnitude => (&[IN], &[], Fixed(1)),
        Op::DotProduct => (PAIR, &[], Fixed(1)),
        Op::CrossProduct => {
            (&[("in1", Fixed(3), Refused), ("in2", Fixed(3), Refused)], &[], Fixed(3))
        }
        Op::Extract => (&[IN], &["index"], Fixed(1)),
        Op::Convert => (&[IN], &["type"], Fixed(3)),
        Op::Combine2 => (&PARTS[..2], &[], Fixed(2)),
        Op::Combine3 => (&PARTS[..3], &[], Fixed(3)),
        Op::Combine4 => (PARTS, &[], Fixed(4)),
        Op::Noise2d => {
            (&[("texcoord", Fixed(2), Node(Op::Texcoord)), AMPLITUDE, PIVOT], &[], Shared)
        }
        Op::Noise3d => (&[POSITION, AMPLITUDE, PIVOT], &[], Shared),
        Op::Fractal3d => (
            &[
                POSITION,
                AMPLITUDE,
                ("lacunarity", Fixed(1), Number(2.0)),
                ("diminish", Fixed(1), Number(0.5)),
            ],
            &["octaves"],
            Shared,
        ),
        Op::CellNoise3d => (&[POSITION], &[], Fixed(1)),
        Op::NormalMap => {
            (&[("in", Fixed(3), Refused), ("scale", Fixed(1), Number(1.0))], &[], Fixed(3))
        }
    };
    Signature { ports, settings, result }
}
