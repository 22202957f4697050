//! Seeded materials with graphs such as artists make, for measuring how pipelines are built.

use claykiln_scene::{
    graph::{Graph, GraphBuilder, Input, Op, Output},
    scene::{AlphaMode, Material},
};
use fastrand::Rng;
use glam::Vec3;

/// The ways to make a pattern, and to lay one over what is there. A shape's number spells out its
/// first layers in these, so no two numbers give the same shape.
const PATTERNS: [Op; 4] = [Op::Image, Op::Noise3d, Op::Fractal3d, Op::CellNoise3d];
const BLENDS: [Op; 4] = [Op::Add, Op::Multiply, Op::Min, Op::Max];
const MIN_LAYERS: usize = 3;

/// A material of this shape, whose constants, sides and alpha mode follow from `seed`. Its graph has
/// 15 to 25 nodes, and its textures are not bound.
pub(crate) fn material(shape: u64, seed: u64) -> Material {
    let mut author = Author {
        graph: Graph::builder(),
        nodes: 0,
        numbers: Rng::with_seed(seed),
        shape: Rng::with_seed(shape),
    };
    let mut color = author.color();
    let (mut digits, mut layers) = (shuffled(shape as usize), Vec::new());
    while digits > 0 || layers.len() < MIN_LAYERS {
        let pattern = author.pattern(PATTERNS[digits % PATTERNS.len()]);
        digits /= PATTERNS.len();
        let tint = author.color();
        let layer = author.pair(Op::Multiply, pattern.clone(), tint);
        color = author.pair(BLENDS[digits % BLENDS.len()], color, layer);
        digits /= BLENDS.len();
        layers.push(pattern);
    }
    author.output(Output::BaseColor, color);
    let roughness = author.add(Op::Clamp, [("in", layers[0].clone())]);
    author.output(Output::Roughness, roughness);
    author.add_extras(&layers);

    let alpha_mode = [AlphaMode::Opaque, AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend];
    Material {
        alpha_mode: alpha_mode[author.numbers.usize(..alpha_mode.len())],
        double_sided: author.numbers.bool(),
        graph: Some(author.graph.build().expect("every synthetic graph is well typed")),
        ..Material::default()
    }
}

/// Mixes up the numbers of the shapes that have the least layers, so that the first few are a fair
/// sample of them all. An odd factor takes each to a different one.
fn shuffled(shape: usize) -> usize {
    let shapes = (PATTERNS.len() * BLENDS.len()).pow(MIN_LAYERS as u32);
    shape - shape % shapes + shape % shapes * 1237 % shapes
}

struct Author {
    graph: GraphBuilder,
    nodes: usize,
    numbers: Rng,
    shape: Rng,
}

impl Author {
    fn add<const N: usize>(&mut self, op: Op, inputs: [(&str, Input); N]) -> Input {
        let name = self.nodes.to_string();
        self.graph = std::mem::take(&mut self.graph).node(&name, op, inputs);
        self.nodes += 1;
        Input::Name(name)
    }

    fn output(&mut self, output: Output, input: Input) {
        self.graph = std::mem::take(&mut self.graph).output(output, input);
    }

    fn pair(&mut self, op: Op, a: Input, b: Input) -> Input {
        self.add(op, [("in1", a), ("in2", b)])
    }

    fn scaled(&mut self, input: Input) -> Input {
        let factor = 0.1 + self.numbers.f32();
        self.pair(Op::Multiply, input, factor.into())
    }

    fn color(&mut self) -> Input {
        Vec3::from([(); 3].map(|()| self.numbers.f32())).into()
    }

    /// One number for each point.
    fn pattern(&mut self, op: Op) -> Input {
        let source = self.add(if op == Op::Image { Op::Texcoord } else { Op::Position }, []);
        let place = self.scaled(source);
        match op {
            Op::Image => self
                .add(op, [("texcoord", place), ("file", "mask".into()), ("type", "float".into())]),
            _ => self.add(op, [("position", place)]),
        }
    }

    /// Some shapes also cut holes, bend their normals or sway, which gives other passes code too.
    fn add_extras(&mut self, layers: &[Input]) {
        if self.shape.u8(..3) == 0 {
            self.output(Output::Alpha, layers[1].clone());
        }
        if self.shape.u8(..2) == 0 {
            let tilt =
                [("in1", layers[1].clone()), ("in2", layers[2].clone()), ("in3", 1.0.into())];
            let tilt = self.add(Op::Combine3, tilt);
            let normal = self.add(Op::NormalMap, [("in", tilt)]);
            self.output(Output::Normal, normal);
        }
        if self.shape.u8(..5) == 0 {
            let time = self.add(Op::Time, []);
            let phase = self.pair(Op::Add, time, layers[2].clone());
            let wave = self.add(Op::Sin, [("in", phase)]);
            let offset = self.scaled(wave);
            self.output(Output::VertexOffset, offset);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn synthetic_shapes_all_differ_and_a_seed_changes_only_constants() {
        let code = |shape, seed| material(shape, seed).graph.unwrap().program().wgsl(|_| true);
        assert_eq!((0..2100).map(|shape| code(shape, 1)).collect::<HashSet<_>>().len(), 2100);
        assert_eq!(code(7, 1), code(7, 2));
        assert_ne!(material(7, 1).graph, material(7, 2).graph);
    }
}
