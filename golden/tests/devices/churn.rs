//! Things come, change and go at random, with frames in flight.

use claykiln_golden::scenes::{self, material};
use claykiln_render::choices::{Choices, DrawPath};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, Quat, UVec2, Vec3},
    scene::{
        AlphaMode, Geometry, Image, Light, LightKind, Material, MeshId, Node, NodeId, Primitive,
        Scene, SceneError, Texture, Topology, Transform,
    },
    view::{Labels, View},
};
use fastrand::Rng;
use pollster::block_on;

use crate::{
    device::{Device, Draw, Renderer, assert_identical},
    forward::speckled,
};

on_every_device!(
    an_edited_scene_draws_as_if_it_were_loaded_afresh,
    memory_levels_off_over_a_thousand_loads_and_unloads,
    a_moving_object_keeps_its_motion_while_others_come_and_go,
);

fn moving_things() -> (Scene, View) {
    (scenes::find("motion_vectors").unwrap().build)()
}

struct Editor {
    random: Rng,
    scene: Scene,
    model: Scene,
}

impl Editor {
    /// A point of a coarse grid, so that surfaces often tie.
    fn place(&mut self) -> DVec3 {
        let [x, y, z] = [-3..4, 0..3, -2..3].map(|steps| f64::from(self.random.i32(steps)));
        DVec3::new(x, y, z) / 2.0
    }

    fn shape(&mut self) -> Geometry {
        let mut shape = match self.random.u8(..3) {
            0 => shapes::cuboid([0.5; 3]),
            1 => shapes::quad([0.7; 2]),
            _ => shapes::sphere(0.3, self.random.u32(4..24)),
        };
        shape.topology =
            if self.random.u8(..8) == 0 { Topology::Points } else { Topology::Triangles };
        shape
    }

    fn image(&mut self) -> Image {
        let size = UVec2::new(self.random.u32(1..70), self.random.u32(1..70));
        let tint = [(); 3].map(|()| self.random.u8(..));
        Image::from_fn(size, |at| [tint[0], tint[1], tint[2] ^ (8 * at.x) as u8, 130 + at.y as u8])
    }

    fn material(&mut self) -> Material {
        let image = self.image();
        let texture = self.random.bool().then(|| Texture::new(self.scene.add_image(image)));
        let mut surface = match self.random.u8(..5) {
            0 => speckled(),
            1 => material(|it| it.alpha_mode = AlphaMode::Blend),
            _ => Material::plain(Vec3::splat(0.5), 0.0, self.random.f32()),
        };
        (surface.base_color_texture, surface.base_color.x) = (texture, self.random.f32());
        surface
    }

    fn primitives(&mut self) -> Vec<Primitive> {
        let (shape, surface) = (self.shape(), self.material());
        let (shape, surface) = (self.scene.add_geometry(shape), self.scene.add_material(surface));
        vec![Primitive::new(shape.unwrap(), surface.unwrap()); self.random.usize(1..3)]
    }

    fn light(&mut self) -> Light {
        let kind = if self.random.u8(..4) == 0 { LightKind::Directional } else { LightKind::Point };
        Light::new(kind, Vec3::new(self.random.f32(), 0.5, 0.5), self.random.f32())
    }

    fn node(&mut self) -> Option<NodeId> {
        self.random.choice(self.scene.nodes()).map(|(id, _)| id)
    }

    fn mesh(&mut self) -> Option<MeshId> {
        self.random.choice(Vec::from_iter(self.scene.nodes().filter_map(|(_, node)| node.mesh)))
    }

    /// `None` if there was nothing to edit. An edit that the scene refuses must do no harm either.
    fn edit(&mut self) -> Option<Result<(), SceneError>> {
        let (place, node, mesh) = (self.place(), self.node(), self.mesh());
        let primitive = mesh.map(|mesh| self.scene.mesh(mesh).unwrap()[0]);
        Some(match self.random.u8(..17) {
            0 | 1 => {
                let primitives = self.primitives();
                let mesh = self.scene.add_mesh(primitives).unwrap();
                self.scene.add_node(Node::at(place).with_mesh(mesh)).map(drop)
            }
            2 => self.scene.add_node(Node::at(place).with_mesh(mesh?).with_parent(node?)).map(drop),
            3 | 4 => self.scene.remove_node(node?),
            5 => self.scene.duplicate(node?, None).map(drop),
            6 => self.scene.set_node_mesh(node?, mesh.filter(|_| self.random.bool())),
            7 => {
                let turned = Quat::from_rotation_x(-self.random.f32());
                self.scene.set_transform(node?, Transform::new(place, turned, Vec3::ONE))
            }
            8 | 9 => {
                let light = Some(self.light()).filter(|_| self.random.u8(..3) > 0);
                self.scene.set_light(node?, light)
            }
            10 => {
                let primitives = self.primitives();
                self.scene.set_mesh(mesh?, primitives)
            }
            11 => {
                let shape = self.shape();
                self.scene.set_geometry(primitive?.geometry, shape)
            }
            12 | 13 => {
                let surface = self.material();
                self.scene.set_material(primitive?.material, surface)
            }
            14 => {
                let (texture, image) =
                    (self.scene.material(primitive?.material)?.base_color_texture?, self.image());
                self.scene.set_image(texture.image, image)
            }
            15 => {
                let root = self.scene.append(&self.model, None).unwrap().root;
                self.scene.set_transform(root, place)
            }
            _ => {
                self.scene.remove_unused();
                Ok(())
            }
        })
    }
}

/// The pictures of copies come last, so that one renderer follows all the edits without a load.
fn an_edited_scene_draws_as_if_it_were_loaded_afresh(renderer: &mut Renderer) {
    let (scene, view) = moving_things();
    let mut editor = Editor { random: Rng::with_seed(1), model: scene.clone(), scene };
    let (mut made, mut drawn) = (0, Vec::new());
    for _ in 0..10 {
        for _ in 0..4 {
            made += (0..4).filter_map(|_| editor.edit()?.ok()).count();
            renderer.submit(&editor.scene, &view).unwrap();
        }
        drawn.push((renderer.draw(&editor.scene, &view), editor.scene.clone()));
    }
    assert!(made > 120, "only {made} edits were made");
    for (round, (edited, copy)) in drawn.iter().enumerate() {
        let fresh = renderer.draw(copy, &view);
        assert_identical(&fresh, edited, &format!("round {round}"));
        assert!(fresh.motion == edited.motion && (round == 0 || fresh != drawn[round - 1].0));
    }
}

#[test]
fn so_does_one_whose_descriptors_follow_the_view() {
    let choices = Choices { path: Some(DrawPath::Batched), ..Choices::default() };
    an_edited_scene_draws_as_if_it_were_loaded_afresh(&mut Device::Hardware.open_with(choices));
}

/// Half come and go within one scene, and half are scenes of their own.
fn memory_levels_off_over_a_thousand_loads_and_unloads(renderer: &mut Renderer) {
    let (mut model, view) = moving_things();
    let image = model.add_image(Image::from_fn(UVec2::splat(16), |_| [200; 4]));
    let (first, _) = model.materials().next().unwrap();
    model
        .set_material(first, material(|it| it.base_color_texture = Some(Texture::new(image))))
        .unwrap();
    let mut scene = model.clone();
    let mut held_after = |renderer: &mut Renderer, rounds| {
        for _ in 0..rounds {
            renderer.load(&model.clone(), &view, &mut |_| ()).unwrap();
        }
        for _ in 0..rounds {
            let root = scene.append(&model, None).unwrap().root;
            renderer.load(&scene, &view, &mut |_| ()).unwrap();
            scene.remove_node(root).unwrap();
            scene.remove_unused();
        }
        (0..2).for_each(|_| _ = renderer.draw(&scene, &view));
        renderer.stats().gpu_memory_bytes
    };
    let [early, late] = [250, 250].map(|rounds| held_after(renderer, rounds));
    assert!(late <= early, "{early} bytes have become {late}");
}

fn a_moving_object_keeps_its_motion_while_others_come_and_go(renderer: &mut Renderer) {
    let (scene, mut view) = moving_things();
    view.labels = Labels::ALL;
    let mut second_frame = |edit: fn(&mut Scene)| {
        let (mut scene, mut later) = (scene.clone(), view.clone());
        renderer.submit(&scene, &view).unwrap();
        edit(&mut scene);
        later.time_s += 0.05;
        renderer.submit(&scene, &later).unwrap();
        block_on(renderer.picture()).unwrap().motion
    };
    let alone = second_frame(|_| ());
    assert!(alone.iter().any(|motion| motion.length() > 0.5));
    let with_others = second_frame(|scene| {
        let root = scene.append(&scene.clone(), None).unwrap().root;
        scene.set_transform(root, DVec3::Y * 50.0).unwrap();
    });
    assert!(alone == with_others);
}
