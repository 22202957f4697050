//! Prints a program as the two functions that stand in `material/graph.wgsl`.

use std::fmt::Write;

use super::{Op, Output, Program, Step};

impl Program {
    /// The code of the outputs that are `wanted`, or `None` if the graph has none of them.
    pub fn wgsl(&self, wanted: impl Fn(Output) -> bool) -> Option<String> {
        self.outputs.keys().find(|&&output| wanted(output))?;
        let offset =
            self.body("vec3f()", |output| output == Output::VertexOffset && wanted(output));
        let surface = self
            .body("surface_at(point)", |output| output != Output::VertexOffset && wanted(output));
        Some(format!(
            "fn graph_offset(given: Given) -> vec3f {{\n{offset}}}\n\
             fn graph_surface(given: Given, point: Point) -> Surface {{\n{surface}}}\n"
        ))
    }

    /// `own` is the result before any output replaces a part of it.
    fn body(&self, own: &str, wanted: impl Fn(Output) -> bool) -> String {
        let needs = self.needs(&wanted);
        let (mut parameters, mut code) = (String::new(), format!("    var out = {own};\n"));
        for (index, step) in self.steps.iter().enumerate().filter(|&(index, _)| needs.here[index]) {
            // Blocks must be read before any image is: see `TableArray::Block`.
            let code = if step.op == Op::Constant { &mut parameters } else { &mut code };
            let places = if needs.beside[index] { 3 } else { 1 };
            for place in &["here", "right", "down"][..places] {
                _ = writeln!(code, "    let {place}{index} = {};", expression(step, place));
            }
        }
        for (&output, step) in self.outputs.iter().filter(|&(&output, _)| wanted(output)) {
            let value = format!("here{step}.{}", &"xyz"[..output.width()]);
            _ = match output {
                Output::VertexOffset => writeln!(code, "    out = {value};"),
                Output::Alpha => writeln!(code, "    out.alpha = saturate({value});"),
                Output::Normal => {
                    writeln!(code, "    out.normals.mapped = unit_or({value}, out.normals.vertex);")
                }
                Output::BaseColor => writeln!(code, "    out.base_color = saturate({value});"),
                Output::Metallic => writeln!(code, "    out.metallic = saturate({value});"),
                Output::Roughness => {
                    writeln!(code, "    out.roughness = clamp({value}, MIN_ROUGHNESS, 1.0);")
                }
                Output::Occlusion => writeln!(code, "    out.occlusion = saturate({value});"),
                Output::Emissive => writeln!(code, "    out.emission = max({value}, vec3f());"),
            };
        }
        parameters + &code + "    return out;\n"
    }
}

/// A step's value at `place`, as a `vec4f`.
fn expression(step: &Step, place: &str) -> String {
    let input = |port: usize| step.inputs.get(port).map(|input| format!("{place}{input}"));
    let [a, b, c, d] = [0, 1, 2, 3].map(|port| input(port).unwrap_or_else(|| "vec4f()".into()));
    let &Step { setting, shared_width: width, .. } = step;
    let value = match step.op {
        Op::Constant => return format!("block_quad(given.block, {setting}u)"),
        Op::Texcoord => format!("given.{place}.uvs.{}", ["xyxy", "zwzw"][setting]),
        Op::Position => format!("given.{place}.{}.xyzz", ["object", "world"][setting]),
        Op::Normal => "given.axes[2].xyzz".into(),
        Op::GeomColor => format!("given.{place}.color"),
        Op::Time => "vec4f(given.time_s)".into(),
        Op::Image => match step.inputs.first() {
            Some(uv) => format!(
                "flat_node(given.maps, {setting}u, {a}.xy, right{uv}.xy - here{uv}.xy, down{uv}.xy - here{uv}.xy)"
            ),
            None => format!("plain_node(given, {setting}u, given.{place})"),
        },
        Op::Image3d => format!("volume_node(given.maps, {setting}u, {a}.xyz)"),
        Op::ImageCube => format!("cube_node(given.maps, {setting}u, {a}.xyz)"),
        Op::Add => format!("{a} + {b}"),
        Op::Subtract => format!("{a} - {b}"),
        Op::Multiply => format!("{a} * {b}"),
        Op::Divide => format!("quotient({a}, {b})"),
        Op::Modulo => format!("{b} * fract(quotient({a}, {b}))"),
        Op::Power => format!("power({a}, {b})"),
        Op::Min => format!("min({a}, {b})"),
        Op::Max => format!("max({a}, {b})"),
        Op::AbsVal => format!("abs({a})"),
        Op::Floor => format!("floor({a})"),
        Op::Fract => format!("fract({a})"),
        Op::Sqrt => format!("sqrt(max({a}, vec4f()))"),
        Op::Sin => format!("sin(within_a_turn({a}))"),
        Op::Cos => format!("cos(within_a_turn({a}))"),
        Op::Clamp => format!("min(max({a}, {b}), {c})"),
        Op::Mix => format!("mix({b}, {a}, {c})"),
        Op::SmoothStep => format!("eased({a}, {b}, {c})"),
        Op::IfGreater => format!("select({d}, {c}, {a}.x > {b}.x)"),
        Op::Normalize => format!("quotient({a}, vec4f(length(leading({a}, {width}u))))"),
        Op::Magnitude => format!("vec4f(length(leading({a}, {width}u)))"),
        Op::DotProduct => format!("vec4f(dot(leading({a}, {width}u), leading({b}, {width}u)))"),
        Op::CrossProduct => format!("cross({a}.xyz, {b}.xyz).xyzz"),
        Op::Extract => format!("vec4f({a}[{setting}])"),
        Op::Convert if width == 1 || width == 4 => a,
        Op::Convert => format!("vec4f(leading({a}, {width}u).xyz, 1.0)"),
        Op::Combine2 | Op::Combine3 | Op::Combine4 => format!("vec4f({a}.x, {b}.x, {c}.x, {d}.x)"),
        Op::Noise2d => format!("gradient_noise(vec3f({a}.xy, 0.0)) * {b} + {c}"),
        Op::Noise3d => format!("gradient_noise({a}.xyz) * {b} + {c}"),
        Op::Fractal3d => format!("fractal_noise({a}.xyz, {setting}u, {c}.x, {d}.x) * {b}"),
        Op::CellNoise3d => format!("vec4f(cell_noise({a}.xyz))"),
        Op::NormalMap => format!("mapped_normal(given.axes, {a}.xyz, {b}.x).xyzz"),
    };
    if step.width == 1 { format!("({value}).xxxx") } else { value }
}
