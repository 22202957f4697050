//! A checked graph, as steps in the order of working them out.
//!
//! Every value is four numbers. One number is held four times over, so it combines with any vector;
//! the spare numbers of a shorter vector mean nothing.

use std::collections::BTreeMap;

use arrayvec::ArrayVec;
use glam::{Vec3, Vec4};

use super::{Op, Output};
use crate::texture::{Encoding, Stacking};

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Step {
    pub op: Op,
    /// Earlier steps, in the order of the node's signature.
    pub inputs: ArrayVec<usize, 4>,
    /// How many numbers it gives.
    pub width: usize,
    /// How many its inputs of any width have.
    pub shared_width: usize,
    /// A constant's parameter, an image's texture, an `index`, the `octaves`, or 1 for world space.
    pub setting: usize,
}

/// A texture that a graph reads, which each material binds by name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct GraphTexture {
    pub name: String,
    pub encoding: Encoding,
    pub stacking: Stacking,
}

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Program {
    pub steps: Vec<Step>,
    pub parameters: Vec<Vec4>,
    pub textures: Vec<GraphTexture>,
    /// The step that gives each.
    pub outputs: BTreeMap<Output, usize>,
    /// The most that the offset moves a vertex along each axis.
    pub reach: Vec3,
}

/// The steps that some outputs need.
#[doc(hidden)]
pub struct Needs {
    /// At the point that is shaded.
    pub here: Vec<bool>,
    /// At the next pixel right and down too, since they lead to an image's coordinates, whose change
    /// chooses its mip level.
    pub beside: Vec<bool>,
}

impl Program {
    pub fn needs(&self, outputs: impl Fn(Output) -> bool) -> Needs {
        let none = vec![false; self.steps.len()];
        let mut needs = Needs { here: none.clone(), beside: none };
        for (_, &step) in self.outputs.iter().filter(|&(&output, _)| outputs(output)) {
            needs.here[step] = true;
        }
        for (index, step) in self.steps.iter().enumerate().rev() {
            let (here, beside) = (needs.here[index], needs.beside[index]);
            for &input in &step.inputs {
                needs.here[input] |= here;
                needs.beside[input] |= beside || (here && step.op == Op::Image);
            }
        }
        needs
    }

    pub fn uses(&self, op: Op) -> bool {
        self.steps.iter().any(|step| step.op == op)
    }
}
