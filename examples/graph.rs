//! A material graph turns a model into veined stone:
//! `cargo run --example graph -- model.glb stone.png`.

use claykiln::{
    Renderer,
    glam::{Vec3, vec3},
    graph::{Graph, Op, Output},
    import,
    scene::Material,
    view::{Camera, View},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [model, png] = &arguments[..] else { return Err("usage: graph MODEL OUT.png".into()) };
    let mut scene = import::from_path(model, &Default::default())?.scene;
    let bounds = scene.bounds(0.0);

    let veins_a_metre = Vec3::splat(4.0 / bounds.radius() as f32);
    let (dark, light) = (vec3(0.02, 0.1, 0.06), vec3(0.7, 0.8, 0.7));
    let mut stone = Material::plain(light, 0.0, 0.2);
    stone.graph = Some(
        Graph::builder()
            .node("here", Op::Position, [("space", "world".into())])
            .node("scaled", Op::Multiply, [("in1", "here".into()), ("in2", veins_a_metre.into())])
            .node("waves", Op::Fractal3d, [("position", "scaled".into())])
            .node("veins", Op::AbsVal, [("in", "waves".into())])
            .node(
                "color",
                Op::Mix,
                [("bg", dark.into()), ("fg", light.into()), ("mix", "veins".into())],
            )
            .output(Output::BaseColor, "color")
            .build()?,
    );
    let materials: Vec<_> = scene.materials().map(|(id, _)| id).collect();
    for id in materials {
        scene.set_material(id, stone.clone())?;
    }

    let view = View::new(Camera::framing(bounds, 1.0), [512, 512]);
    let picture = Renderer::new(&Default::default())?.render(&scene, &view)?;
    std::fs::write(png, claykiln::encode_png(&picture)?)?;
    Ok(())
}
