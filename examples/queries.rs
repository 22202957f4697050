//! Builds a scene in code, edits it from frame to frame, and asks what is where:
//! `cargo run --example queries -- last-frame.png`.

use std::error::Error;

use claykiln::{
    Renderer,
    collision::{Query, Shape},
    glam::{DVec3, UVec2, Vec3, dvec3, vec3},
    scene::{Geometry, Material, Mirror, Node, NodeId, Primitive, Scene, SceneError},
    view::{Camera, Projection, View},
};

fn main() -> Result<(), Box<dyn Error>> {
    let png = std::env::args_os().nth(1).ok_or("usage: queries OUT.png")?;

    let mut scene = Scene::new();
    let mut polished = Material::plain(Vec3::splat(0.4), 1.0, 0.1);
    polished.planar_reflection = true;
    add_fan(&mut scene, Vec3::ZERO, 4.0, polished)?;
    scene.set_mirror(Some(Mirror::new(DVec3::ZERO, DVec3::Y)))?;
    let clay = Material::plain(vec3(0.7, 0.2, 0.1), 0.0, 0.6);
    let pyramid = add_fan(&mut scene, Vec3::Y, 0.8, clay)?;

    let lens = Projection::perspective(0.8, 0.1);
    let camera = Camera::look_at(dvec3(1.5, 1.5, 4.0), dvec3(0.0, 0.4, 0.0), DVec3::Y, lens);
    let mut view = View::new(camera, [640, 360]);
    let mut renderer = Renderer::new(&Default::default())?;
    let doorway = Query::new(Shape::sphere(dvec3(0.5, 0.5, 0.0), 0.2));

    for step in 0..5_u8 {
        view.time_s = f32::from(step);
        scene.set_transform(pyramid, dvec3(f64::from(step) / 2.0 - 2.0, 0.0, 0.0))?;
        renderer.ask(&[doorway]);
        renderer.pick(UVec2::new(320, 180));
        renderer.submit(&scene, &view)?;
    }
    std::fs::write(png, claykiln::encode_png(&renderer.picture()?)?)?;

    for answer in renderer.answers() {
        let in_doorway = answer.hits.iter().any(|hit| hit.node == pyramid);
        let in_middle = answer.picks[0].node == Some(pyramid);
        println!("{} s: in the doorway {in_doorway}, in the middle {in_middle}", answer.time_s);
    }
    Ok(())
}

/// Four triangles from `apex` to a diamond on the ground.
fn add_fan(
    scene: &mut Scene,
    apex: Vec3,
    radius: f32,
    surface: Material,
) -> Result<NodeId, SceneError> {
    let rim = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|corner| radius * corner);
    let positions = rim.into_iter().chain([apex]).collect();
    let indices = (0..4).flat_map(|corner| [corner, (corner + 1) % 4, 4]).collect();
    let geometry = scene.add_geometry(Geometry::new(positions, indices))?;
    let material = scene.add_material(surface)?;
    let mesh = scene.add_mesh([Primitive::new(geometry, material)])?;
    scene.add_node(Node::default().with_mesh(mesh))
}
