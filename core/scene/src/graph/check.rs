//! Orders a graph's nodes, infers their types, and finds what is wrong with it.

use std::collections::HashMap;

use arrayvec::ArrayVec;
use glam::Vec4;

use super::{
    Graph, GraphError, GraphTexture, Input, Op, Output, Program, Step, reach,
    signature::{self, Unset, Width},
    source::{Node, Source},
};
use crate::texture::{Encoding, Stacking};

const TYPES: [(&str, usize, Encoding); 6] = [
    ("float", 1, Encoding::Linear),
    ("vector2", 2, Encoding::Linear),
    ("vector3", 3, Encoding::Linear),
    ("vector4", 4, Encoding::Linear),
    ("color3", 3, Encoding::Srgb),
    ("color4", 4, Encoding::Srgb),
];
const MAX_OCTAVES: usize = 8;

/// A problem of the node or output at hand, or one that has found its place already.
enum Fault {
    Here(String),
    Placed(GraphError),
}

impl From<String> for Fault {
    fn from(problem: String) -> Self {
        Self::Here(problem)
    }
}

impl Fault {
    fn at(self, place: impl FnOnce(String) -> GraphError) -> GraphError {
        match self {
            Self::Here(problem) => place(problem),
            Self::Placed(error) => error,
        }
    }
}

struct Checker<'a> {
    source: &'a Source,
    program: Program,
    /// Each node's step; `None` while its inputs are being checked.
    visited: HashMap<&'a str, Option<usize>>,
}

pub(super) fn program_of(source: &Source) -> Result<Program, GraphError> {
    if source.nodes.len() > Graph::MAX_NODES {
        let (nodes, limit) = (source.nodes.len(), Graph::MAX_NODES);
        return Err(GraphError::Format(format!("it has {nodes} nodes; the limit is {limit}")));
    }
    let mut checker = Checker { source, program: Program::default(), visited: HashMap::new() };
    for (&output, input) in &source.outputs {
        let placed = |fault: Fault| fault.at(|problem| GraphError::Output { output, problem });
        let step = checker.input(input).map_err(placed)?;
        checker.expect_width("its input", input, step, output.width()).map_err(placed)?;
        checker.program.outputs.insert(output, step);
    }
    let mut program = checker.program.clone();
    // Nodes that lead to no output are checked too, and then left out.
    for (name, node) in &source.nodes {
        checker.node(name, node)?;
    }
    program.reach = reach::of_offset(&program).ok_or_else(|| {
        let problem = "culling needs a bound on it, and it has none; pass it through a clamp";
        GraphError::Output { output: Output::VertexOffset, problem: problem.into() }
    })?;
    Ok(program)
}

impl<'a> Checker<'a> {
    fn push(&mut self, step: Step) -> usize {
        self.program.steps.push(step);
        self.program.steps.len() - 1
    }

    fn constant(&mut self, numbers: &[f32]) -> Result<usize, Fault> {
        if !(1..=4).contains(&numbers.len()) || !numbers.iter().all(|number| number.is_finite()) {
            return Err(format!("{numbers:?} is not 1 to 4 finite numbers").into());
        }
        let (width, setting) = (numbers.len(), self.program.parameters.len());
        let lanes = std::array::from_fn(|lane| numbers[lane.min(width - 1)]);
        self.program.parameters.push(Vec4::from_array(lanes));
        let inputs = ArrayVec::new();
        Ok(self.push(Step { op: Op::Constant, inputs, width, shared_width: width, setting }))
    }

    fn input(&mut self, input: &Input) -> Result<usize, Fault> {
        match input {
            Input::Number(number) => self.constant(&[*number]),
            Input::Vector(numbers) => self.constant(numbers),
            Input::Name(name) => match self.source.nodes.get_key_value(name) {
                Some((name, node)) => self.node(name, node).map_err(Fault::Placed),
                None => Err(format!("there is no node {name:?}").into()),
            },
        }
    }

    fn node(&mut self, name: &'a str, node: &Node) -> Result<usize, GraphError> {
        let placed = |problem| GraphError::Node { node: name.into(), problem };
        if let Some(step) = self.visited.get(name) {
            return step.ok_or_else(|| placed("it is part of a cycle".into()));
        }
        self.visited.insert(name, None);
        let step = self.step(node).map_err(|fault| fault.at(placed))?;
        self.visited.insert(name, Some(step));
        Ok(step)
    }

    fn step(&mut self, node: &Node) -> Result<usize, Fault> {
        let signature = signature::of(node.op);
        let ports = signature.ports.iter().map(|port| port.0);
        let known: Vec<_> = ports.chain(signature.settings.iter().copied()).collect();
        if let Some(name) = node.inputs.keys().find(|name| !known.contains(&name.as_str())) {
            return Err(format!("it has no input {name:?}; it has {known:?}").into());
        }

        let (mut inputs, mut shared_width) = (ArrayVec::new(), 1);
        for &(port, width, unset) in signature.ports {
            let given = node.inputs.get(port);
            let step = match (given, unset) {
                (Some(input), _) => self.input(input)?,
                (None, Unset::Number(number)) => self.constant(&[number])?,
                (None, Unset::Node(op)) => self.step(&Node { op, inputs: Default::default() })?,
                (None, Unset::Omitted) => continue,
                (None, Unset::Refused) => return Err(format!("it needs the input {port}").into()),
            };
            if width == Width::Shared && shared_width == 1 {
                shared_width = self.program.steps[step].width;
            }
            if let Some(input) = given {
                let wanted = if let Width::Fixed(fixed) = width { fixed } else { shared_width };
                self.expect_width(port, input, step, wanted)?;
            }
            inputs.push(step);
        }
        if node.op == Op::Constant {
            return Ok(inputs[0]);
        }
        let width = if let Width::Fixed(fixed) = signature.result { fixed } else { shared_width };
        let mut step = Step { op: node.op, inputs, width, shared_width, setting: 0 };
        self.apply_settings(node, &mut step)?;
        Ok(self.push(step))
    }

    fn expect_width(
        &self,
        port: &str,
        input: &Input,
        step: usize,
        wanted: usize,
    ) -> Result<(), Fault> {
        let found = self.program.steps[step].width;
        if found == 1 || found == wanted {
            return Ok(());
        }
        let [found, wanted] = [found, wanted].map(|width| TYPES[width - 1].0);
        let from =
            if let Input::Name(name) = input { format!(", node {name:?},") } else { String::new() };
        Err(format!("{port}{from} is a {found}, and must be a {wanted}").into())
    }

    fn apply_settings(&mut self, node: &Node, step: &mut Step) -> Result<(), String> {
        let stacking = match node.op {
            Op::Image => Some(Stacking::Flat),
            Op::Image3d => Some(Stacking::Volume),
            Op::ImageCube => Some(Stacking::Cube),
            _ => None,
        };
        if stacking.is_some() || node.op == Op::Convert {
            let (_, width, encoding) = TYPES[word(node, "type", &TYPES.map(|it| it.0), "color3")?];
            step.width = width;
            step.setting =
                stacking.map_or(Ok(0), |stacking| self.texture(node, encoding, stacking))?;
        }
        step.setting = match node.op {
            Op::Position => word(node, "space", &["object", "world"], "object")?,
            Op::Texcoord => whole(node, "index", 0..=1, 0)?,
            Op::Extract => whole(node, "index", 0..=step.shared_width - 1, 0)?,
            Op::Fractal3d => whole(node, "octaves", 1..=MAX_OCTAVES, 3)?,
            _ => step.setting,
        };
        Ok(())
    }

    fn texture(
        &mut self,
        node: &Node,
        encoding: Encoding,
        stacking: Stacking,
    ) -> Result<usize, String> {
        let Some(Input::Name(name)) = node.inputs.get("file") else {
            return Err("it needs a file: the name of one of the material's textures".into());
        };
        self.program.textures.push(GraphTexture { name: name.clone(), encoding, stacking });
        Ok(self.program.textures.len() - 1)
    }
}

/// Which of `choices` a setting is.
fn word(node: &Node, setting: &str, choices: &[&str], unset: &str) -> Result<usize, String> {
    let given = node.inputs.get(setting).cloned().unwrap_or_else(|| unset.into());
    let chosen = choices.iter().position(|&choice| given == choice.into());
    chosen.ok_or_else(|| format!("its {setting} must be one of {choices:?}"))
}

fn whole(
    node: &Node,
    setting: &str,
    range: std::ops::RangeInclusive<usize>,
    unset: usize,
) -> Result<usize, String> {
    let Some(given) = node.inputs.get(setting) else { return Ok(unset) };
    let chosen = range.clone().find(|&number| *given == Input::Number(number as f32));
    let (least, most) = range.into_inner();
    chosen.ok_or_else(|| format!("its {setting} must be a whole number from {least} to {most}"))
}
