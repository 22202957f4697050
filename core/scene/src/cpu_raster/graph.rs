//! Works out a material graph's outputs, at a vertex or at the point that a pixel shows.

use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::{noise, strips, texture::Textures};
use crate::{
    graph::{Op, Output, Program, Step},
    scene::{Encoding, Material, Texture},
};

/// The attributes of one place on a surface.
#[derive(Clone, Copy)]
pub struct Site {
    pub uvs: [Vec2; 2],
    pub color: Vec4,
    /// In object space at rest, and in the world.
    pub positions: [Vec3; 2],
}

/// All that a graph may read, but for its textures.
pub struct Given {
    /// Here, and at the next pixel right and down. For a vertex the three are the same.
    pub sites: [Site; 3],
    /// The tangent, the bitangent and the normal. What the surface lacks is zero.
    pub axes: Mat3,
    pub time_s: f32,
}

const HERE: usize = 0;
const BESIDE: [usize; 2] = [1, 2];

/// Works out each step when it is first asked for.
pub struct Evaluation<'a> {
    material: &'a Material,
    program: &'a Program,
    textures: &'a Textures<'a>,
    given: Given,
    /// For each step, at each site.
    known: Vec<[Option<Vec4>; 3]>,
}

impl<'a> Evaluation<'a> {
    /// `None` unless the material has a graph with an output that is `wanted`.
    pub fn of(
        material: &'a Material,
        textures: &'a Textures,
        wanted: impl Fn(Output) -> bool,
        given: impl FnOnce() -> Given,
    ) -> Option<Self> {
        let program = material.graph.as_ref()?.program();
        program.outputs.keys().any(|&output| wanted(output)).then(|| {
            let known = vec![[None; 3]; program.steps.len()];
            Self { material, program, textures, given: given(), known }
        })
    }

    /// An output, if the graph has it. One number is held four times over.
    pub fn output(&mut self, output: Output) -> Option<Vec4> {
        Some(self.value(*self.program.outputs.get(&output)?, HERE))
    }

    /// An output from 0 to 1, in which what is not a number counts as 0.
    pub fn share(&mut self, output: Output) -> Option<Vec4> {
        Some(self.output(output)?.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 }))
    }

    fn value(&mut self, index: usize, site: usize) -> Vec4 {
        if let Some(value) = self.known[index][site] {
            return value;
        }
        let step = &self.program.steps[index];
        let mut inputs = [Vec4::ZERO; 4];
        for (value, &input) in inputs.iter_mut().zip(&step.inputs) {
            *value = self.value(input, site);
        }
        let value = self.apply(step, inputs, site);
        *self.known[index][site].insert(if step.width == 1 { value.xxxx() } else { value })
    }

    /// Every site reads with the change of coordinates that is found here.
    fn flat_image(&mut self, step: &Step, site: usize) -> Vec4 {
        let (texture, encoding) = self.texture(step);
        let mut uv_at = |site: usize| match step.inputs.first() {
            Some(&input) => self.value(input, site).xy(),
            None => texture.transform.transform_point2(self.given.sites[site].uvs[texture.uv_set]),
        };
        let (uv, here) = (uv_at(site), uv_at(HERE));
        let derivatives = BESIDE.map(|beside| uv_at(beside) - here);
        self.textures.sample(texture, encoding, uv, derivatives)
    }

    fn texture(&self, step: &Step) -> (&'a Texture, Encoding) {
        let read = &self.program.textures[step.setting];
        (&self.material.graph_textures[&read.name], read.encoding)
    }

    fn apply(&mut self, step: &Step, [a, b, c, d]: [Vec4; 4], site: usize) -> Vec4 {
        let Site { uvs, color, positions } = self.given.sites[site];
        let leading =
            |value: Vec4| lanes(|lane| if lane < step.shared_width { value[lane] } else { 0.0 });
        let each = |function: fn(f32, f32) -> f32| lanes(|lane| function(a[lane], b[lane]));
        match step.op {
            Op::Constant => self.program.parameters[step.setting],
            Op::Texcoord => uvs[step.setting].extend(0.0).extend(0.0),
            Op::Position => positions[step.setting].extend(0.0),
            Op::Normal => self.given.axes.z_axis.extend(0.0),
            Op::GeomColor => color,
            Op::Time => Vec4::splat(self.given.time_s),
            Op::Image => self.flat_image(step, site),
            Op::Image3d | Op::ImageCube => {
                let (texture, encoding) = self.texture(step);
                let read = if step.op == Op::ImageCube { strips::cube } else { strips::volume };
                read(self.textures.image(texture), texture.sampler, encoding, a.xyz())
            }
            Op::Add => a + b,
            Op::Subtract => a - b,
            Op::Multiply => a * b,
            Op::Divide => each(quotient),
            Op::Modulo => b * each(quotient).fract_gl(),
            Op::Power => each(power),
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            Op::AbsVal => a.abs(),
            Op::Floor => a.floor(),
            Op::Fract => a.fract_gl(),
            Op::Sqrt => a.map(|value| value.max(0.0).sqrt()),
            Op::Sin => a.map(f32::sin),
            Op::Cos => a.map(f32::cos),
            Op::Clamp => a.max(b).min(c),
            Op::Mix => b * (1.0 - c) + a * c,
            Op::SmoothStep => lanes(|lane| eased(a[lane], b[lane], c[lane])),
            Op::IfGreater if a.x > b.x => c,
            Op::IfGreater => d,
            Op::Normalize => leading(a).normalize_or_zero(),
            Op::Magnitude => Vec4::splat(leading(a).length()),
            Op::DotProduct => Vec4::splat(leading(a).dot(leading(b))),
            Op::CrossProduct => a.xyz().cross(b.xyz()).extend(0.0),
            Op::Extract => Vec4::splat(a[step.setting]),
            Op::Convert if matches!(step.shared_width, 2 | 3) => leading(a).with_w(1.0),
            Op::Convert => a,
            Op::Combine2 | Op::Combine3 | Op::Combine4 => Vec4::new(a.x, b.x, c.x, d.x),
            Op::Noise2d => noise::gradient(a.xy().extend(0.0)) * b + c,
            Op::Noise3d => noise::gradient(a.xyz()) * b + c,
            Op::Fractal3d => noise::fractal(a.xyz(), step.setting, c.x, d.x) * b,
            Op::CellNoise3d => Vec4::splat(noise::cell(a.xyz())),
            Op::NormalMap => mapped_normal(self.given.axes, a.xyz(), b.x).extend(0.0),
        }
    }
}

/// The normal that a normal map's texel gives. Without a tangent, the texel has no effect.
pub fn mapped_normal(axes: Mat3, texel: Vec3, scale: f32) -> Vec3 {
    let local = (2.0 * texel - 1.0) * Vec3::new(scale, scale, 1.0);
    let mapped = (axes * local).try_normalize();
    mapped.filter(|_| axes.x_axis != Vec3::ZERO).unwrap_or(axes.z_axis)
}

fn lanes(value: impl Fn(usize) -> f32) -> Vec4 {
    Vec4::from_array(std::array::from_fn(value))
}

fn quotient(dividend: f32, divisor: f32) -> f32 {
    if divisor == 0.0 { 0.0 } else { dividend / divisor }
}

fn power(base: f32, exponent: f32) -> f32 {
    if base > 0.0 { base.powf(exponent).min(126_f32.exp2()) } else { 0.0 }
}

fn eased(value: f32, low: f32, high: f32) -> f32 {
    if low == high {
        return f32::from(value >= high);
    }
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
