//! The CPU rasteriser: which triangle a view shows in each pixel, and where on it.
//!
//! The software reference shades what this finds. It is in this crate because [`Scene::pick`] needs it too.

pub mod canvas;
mod clip;
pub mod graph;
pub mod lens;
pub mod noise;
mod pick;
pub mod posed_scene;
pub mod project;
pub mod raster;
pub mod scan;
pub mod shading_inputs;
pub mod strips;
mod strokes;
pub mod texture;
pub mod triangle;

use glam::{DVec3, Vec2};

use crate::{
    bounds::Aabb,
    pose::Pose,
    scene::Scene,
    view::{Camera, Culling, View},
};

/// Where the vertices of each primitive are drawn at `time_s`.
pub fn posed_vertices(scene: &Scene, time_s: f32) -> Vec<Vec<DVec3>> {
    let view = View {
        time_s,
        culling: Culling::Off,
        ..View::new(Camera::framing(Aabb::EMPTY, 1.0), [1, 1]).plain()
    };
    let posed_scene = posed_scene::PosedScene::new(scene, &view);
    let vertices = |index| {
        let instance = posed_scene.instance(index);
        (0..instance.geometry.positions.len()).map(|at| instance.world_position(at)).collect()
    };
    let lens = lens::Lens::new(view.camera, view.size, Vec2::ZERO);
    posed_scene.visible(&lens.viewport).into_iter().map(vertices).collect()
}

/// A posed vertex that lies outside its primitive's posed box, if there is one. There never should be.
pub fn stray_vertex(scene: &Scene, time_s: f32) -> Option<DVec3> {
    let pose = Pose::at(scene, time_s);
    scene.instances().zip(posed_vertices(scene, time_s)).find_map(
        |((node, primitive), vertices)| {
            let bounds = pose.primitive_bounds(scene, node, primitive);
            vertices.into_iter().find(|it| {
                ((it - bounds.centre()).abs() - bounds.half_size()).max_element() >= 1e-7
            })
        },
    )
}
