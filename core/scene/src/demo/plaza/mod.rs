//! A town square late in the afternoon. Units are metres, and the camera looks along -Z, over a pool
//! toward a domed hall.

mod buildings;
mod crowd;
mod exhibits;
mod furniture;
mod ground;
mod model;
mod noise;
mod palette;
mod sky;
mod trees;

use fastrand::Rng;
use glam::{DVec3, Quat, Vec3};
pub(super) use sky::sky;

use self::{model::Model, palette::Palette};
use crate::{
    scene::{Light, LightKind, MeshId, Node, NodeId, Primitive, Scene, Transform},
    view::{Camera, Projection},
};

/// The plaza takes no input, and a test builds it.
const VALID: &str = "the plaza is a valid scene";

/// The scene in the making.
struct Site {
    scene: Scene,
    palette: Palette,
    random: Rng,
}

pub(super) fn scene() -> Scene {
    let mut scene = Scene::new();
    let palette = Palette::new(&mut scene);
    let mut site = Site { scene, palette, random: Rng::with_seed(7) };
    ground::lay(&mut site);
    buildings::raise(&mut site);
    trees::plant(&mut site);
    furniture::set_out(&mut site);
    crowd::gather(&mut site);
    exhibits::show(&mut site);

    let shining = Quat::from_rotation_arc(Vec3::Z, sky::TOWARD_SUN.normalize());
    let sun = Light::new(LightKind::Directional, Vec3::new(1.0, 0.74, 0.47), 5.6);
    site.node("sun", Node::at(Transform::new(DVec3::ZERO, shining, Vec3::ONE)).with_light(sun));

    let lens = Projection::perspective(46_f64.to_radians(), 0.2);
    let camera =
        Camera::look_at([-2.2, 3.7, 12.0].into(), [4.5, 5.2, -40.0].into(), DVec3::Y, lens);
    site.node("camera", Node::at(camera.world_from_view).with_camera(lens));
    site.scene
}

impl Site {
    fn node(&mut self, name: &str, node: Node) -> NodeId {
        self.scene.add_node(Node { name: Some(name.into()), ..node }).expect(VALID)
    }

    fn mesh(&mut self, model: Model) -> MeshId {
        let primitives = model.into_parts().map(|(material, shape)| {
            Primitive::new(self.scene.add_geometry(shape).expect(VALID), material)
        });
        let primitives: Vec<_> = primitives.collect();
        self.scene.add_mesh(primitives).expect(VALID)
    }

    /// Stands `mesh` at a point, turned about the vertical.
    fn place(&mut self, name: &str, mesh: MeshId, at: [f32; 3], turn_rad: f32) -> NodeId {
        self.node(name, Node::at(standing(at, turn_rad, 1.0)).with_mesh(mesh))
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.f32()
    }
}

fn standing(at: [f32; 3], turn_rad: f32, scale: f32) -> Transform {
    Transform::new(Vec3::from(at).as_dvec3(), Quat::from_rotation_y(turn_rad), Vec3::splat(scale))
}
