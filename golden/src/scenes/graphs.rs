//! Scenes about material graphs.

use claykiln_scene::{
    demo::shapes,
    glam::{Vec2, Vec3},
    graph::{Graph, GraphBuilder, Input, Op, Output},
    scene::{AlphaMode, Material, Scene, Texture},
    view::{Shadows, View},
};

use super::{
    BLUE, GREEN, RED, SceneBuilder, WHITE, YELLOW, checker, material,
    materials::{bump_map, cell, facing_the_wall},
};

/// A white matte with `graph`, which may read `texture` as the file "map".
fn graphed(graph: GraphBuilder, texture: Option<Texture>) -> Material {
    material(|m| {
        m.graph = Some(graph.build().expect("a test graph is valid"));
        m.graph_textures.extend(texture.map(|texture| ("map".into(), texture)));
    })
}

fn pair(in1: &str, in2: impl Into<Input>) -> [(&'static str, Input); 2] {
    [("in1", in1.into()), ("in2", in2.into())]
}

fn of(node: &str) -> [(&'static str, Input); 1] {
    [("in", node.into())]
}

/// A graph with the node "scaled", which is `source` times `scale`.
fn scaled(source: Op, scale: impl Into<Input>) -> GraphBuilder {
    Graph::builder().node("source", source, []).node("scaled", Op::Multiply, pair("source", scale))
}

/// Mixes the base colour by the node "share".
fn two_tone(graph: GraphBuilder, fg: Vec3, bg: Vec3) -> GraphBuilder {
    let inputs = [("fg", fg.into()), ("bg", bg.into()), ("mix", "share".into())];
    graph.node("color", Op::Mix, inputs).output(Output::BaseColor, "color")
}

/// Bands of metal, whose graphs have one shape whatever the arguments.
fn bands(frequency: Vec3, metal: Vec3, paint: Vec3) -> GraphBuilder {
    let graph = Graph::builder()
        .node("place", Op::Position, [])
        .node("phase", Op::DotProduct, pair("place", frequency))
        .node("wave", Op::Sin, of("phase"))
        .node("share", Op::SmoothStep, [("in", "wave".into()), ("low", (-0.6).into())]);
    two_tone(graph, metal, paint).output(Output::Metallic, "share")
}

fn rings() -> GraphBuilder {
    scaled(Op::Position, 5.0)
        .node("radius", Op::Magnitude, of("scaled"))
        .node("saw", Op::Modulo, pair("radius", Vec3::new(1.0, 1.5, 3.0)))
        .node("ramp", Op::Divide, pair("saw", Vec3::new(1.0, 1.5, 3.0)))
        .node("centred", Op::Subtract, pair("ramp", 0.5))
        .node("folded", Op::AbsVal, of("centred"))
        .node("glow", Op::Power, pair("folded", 1.5))
        .output(Output::BaseColor, 0.1)
        .output(Output::Emissive, "glow")
}

fn noise(op: Op, scale: f32, fg: Vec3, bg: Vec3) -> GraphBuilder {
    let graph = scaled(Op::Position, scale)
        .node("noise", op, [("position", "scaled".into())])
        .node("share", Op::SmoothStep, [("in", "noise".into()), ("low", (-0.5).into())]);
    two_tone(graph, fg, bg).output(Output::Roughness, "share")
}

/// Reads "map" at coordinates that noise bends, and often enough to need its mip levels.
fn warped() -> GraphBuilder {
    scaled(Op::Texcoord, 2.5)
        .node(
            "bend",
            Op::Noise2d,
            [("texcoord", "scaled".into()), ("amplitude", Vec2::new(0.3, -0.2).into())],
        )
        .node("uv", Op::Add, pair("scaled", "bend"))
        .node("color", Op::Image, [("file", "map".into()), ("texcoord", "uv".into())])
        .output(Output::BaseColor, "color")
}

/// Shows "map" as `op` reads it by default.
fn mapped(op: Op) -> GraphBuilder {
    Graph::builder().node("color", op, [("file", "map".into())]).output(Output::BaseColor, "color")
}

fn embossed() -> GraphBuilder {
    Graph::builder()
        .node("texel", Op::Image, [("file", "map".into()), ("type", "vector3".into())])
        .node("bent", Op::NormalMap, [("in", "texel".into()), ("scale", 0.8.into())])
        .output(Output::Normal, "bent")
        .output(Output::BaseColor, YELLOW)
}

fn holed() -> GraphBuilder {
    scaled(Op::Texcoord, 3.0)
        .node("within", Op::Fract, of("scaled"))
        .node("centred", Op::Subtract, pair("within", 0.5))
        .node("distance", Op::Magnitude, of("centred"))
        .output(Output::Alpha, "distance")
        .output(Output::BaseColor, GREEN)
}

/// The world's axes and the vertex colour, with a clock.
fn attributes() -> GraphBuilder {
    Graph::builder()
        .node("place", Op::Position, [("space", "world".into())])
        .node("normal", Op::Normal, [])
        .node("clock", Op::Time, [])
        .node("across", Op::CrossProduct, pair("place", "normal"))
        .node("phase", Op::Add, pair("across", "clock"))
        .node("wave", Op::Cos, of("phase"))
        .node("paint", Op::GeomColor, [])
        .node("tint", Op::Convert, of("paint"))
        .node("color", Op::Multiply, pair("wave", "tint"))
        .output(Output::BaseColor, "color")
}

/// By rows: two materials of one shape, maths and attributes; three noises and computed coordinates;
/// a 3D texture, a cube, a normal map and a mask.
pub fn graphs() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    let squares = stage.texture([32, 32], checker(8, [[30, 60, 200, 255], [240, 240, 240, 255]]));
    let volume = stage.texture([4, 16], |texel| {
        [texel.x, texel.y % 4, texel.y / 4, 3].map(|step| 30 + 75 * step as u8)
    });
    let cube = stage.texture([4, 24], |texel| {
        let (face, shade) = (texel.y / 4 + 1, 120 + 30 * texel.x + 15 * (texel.y % 4));
        [face & 1, face >> 1 & 1, face >> 2, 1].map(|on| (on * shade).max(40) as u8)
    });
    let bumps = bump_map(&mut stage, Vec2::ONE);
    let mut mask = graphed(holed(), None);
    mask.alpha_mode = AlphaMode::Mask(0.33);

    let (mut ball, square) = (shapes::sphere(0.52, 24), shapes::quad([1.0, 1.0]));
    ball.colors = ball.normals.iter().map(|normal| (0.7 + 0.3 * normal).extend(1.0)).collect();
    let cells = [
        (&ball, graphed(bands(Vec3::new(0.0, 22.0, 0.0), YELLOW, RED), None)),
        (&ball, graphed(bands(Vec3::new(14.0, 9.0, 0.0), WHITE, BLUE), None)),
        (&square, graphed(rings(), None)),
        (&ball, graphed(attributes(), None)),
        (&ball, graphed(noise(Op::Noise3d, 6.0, WHITE, GREEN), None)),
        (&ball, graphed(noise(Op::Fractal3d, 3.0, WHITE, 0.3 * BLUE), None)),
        (&ball, graphed(noise(Op::CellNoise3d, 4.1, YELLOW, 0.3 * RED), None)),
        (&square, graphed(warped(), Some(squares))),
        (&ball, graphed(mapped(Op::Image3d), Some(volume))),
        (&ball, graphed(mapped(Op::ImageCube), Some(cube))),
        (&square, graphed(embossed(), Some(bumps))),
        (&square, mask),
    ];
    for (index, (shape, surface)) in cells.into_iter().enumerate() {
        stage.object(shape.clone(), surface, cell(index, [4, 3]));
    }
    let (scene, mut view) = facing_the_wall(stage, 5.0);
    view.time_s = 0.4;
    (scene, view)
}

/// Moves each vertex by `swing` times a wave that travels along `frequency`, and by `shift`.
fn waving(frequency: Vec3, swing: Input, shift: Vec3, color: Vec3) -> Material {
    let graph = scaled(Op::Time, 5.0)
        .node("place", Op::Position, [])
        .node("normal", Op::Normal, [])
        .node("outward", Op::Multiply, pair("normal", 0.1))
        .node("along", Op::DotProduct, pair("place", frequency))
        .node("phase", Op::Add, pair("along", "scaled"))
        .node("wave", Op::Sin, of("phase"))
        .node("swung", Op::Multiply, pair("wave", swing))
        .node("offset", Op::Add, pair("swung", shift));
    graphed(graph.output(Output::VertexOffset, "offset").output(Output::BaseColor, color), None)
}

/// A flag that waves, a ball that swells along its normals, and a box that rests far outside the
/// view and is moved into it. Each has a shadow, and moves.
pub fn vertex_offset() -> (Scene, View) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(6.0);
    let mut cloth = waving(5.0 * Vec3::X, Vec3::new(0.0, 0.12, -0.1).into(), Vec3::ZERO, RED);
    cloth.double_sided = true;
    stage.object(shapes::grid([1.6, 1.0], [16, 2]), cloth, [-1.1, 0.7, 0.0]);
    let swelling = waving(14.0 * Vec3::Y, "outward".into(), Vec3::ZERO, YELLOW);
    stage.object(shapes::sphere(0.5, 32), swelling, [0.8, 0.75, -0.5]);
    let visitor = waving(Vec3::ZERO, (0.2 * Vec3::X).into(), -30.0 * Vec3::X, BLUE);
    stage.object(shapes::cuboid([0.5; 3]), visitor, [30.3, 0.35, 1.1]);
    let (scene, mut view) = stage.seen_from([0.9, 2.6, 3.9], [0.0, 0.4, 0.0]);
    (view.shadows, view.time_s) = (Shadows::Within(12.0), 0.7);
    (scene, view)
}
