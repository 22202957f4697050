//! A renderer follows a scene that changes between frames.

use claykiln_golden::scenes::{self, checker, material};
use claykiln_scene::{
    demo::shapes,
    glam::{DVec3, Quat, UVec2, Vec3},
    scene::{Image, Node, NodeId, Playback, Primitive, Scene, Texture, Track, Transform},
    view::View,
};

use crate::device::{Draw, Renderer, assert_identical};

on_every_device!(each_edit_shows_in_the_next_picture, copies_of_a_scene_are_told_apart);

type Edit = fn(&mut Scene);

const EDITS: [(&str, Edit); 9] = [
    ("an object moved", |scene| {
        let floor = first(scene, |node| node.mesh.is_some());
        scene.set_transform(floor, DVec3::new(1.0, -0.3, 0.0)).unwrap();
    }),
    ("a character moved", |scene| {
        let body = first(scene, |node| node.skin.is_some());
        let turned = Transform::new(DVec3::Z, Quat::from_rotation_y(0.4), Vec3::new(1.0, 0.8, 1.0));
        scene.set_transform(scene.node(body).unwrap().parent.unwrap(), turned).unwrap();
    }),
    ("the sun turned", |scene| {
        let low = Transform::new(DVec3::ZERO, Quat::from_rotation_x(-0.4), Vec3::ONE);
        scene.set_transform(first(scene, |node| node.light.is_some()), low).unwrap();
    }),
    ("playback stopped", |scene| scene.play_all(Playback::Still).unwrap()),
    ("morph weights set", |scene| {
        let (ball, _) = scene.nodes().last().unwrap();
        scene.set_morph_weights(ball, &[1.2]).unwrap();
    }),
    ("playback started", |scene| {
        let (clip, _) = scene.clips().next().unwrap();
        scene.play_all(Track::looping(clip).timed(0.3, -1.0)).unwrap();
    }),
    ("a character copied", |scene| {
        let root = scene.node(first(scene, |node| node.skin.is_some())).unwrap().parent.unwrap();
        let copy = scene.duplicate(root, None).unwrap();
        scene.set_transform(copy, DVec3::new(-1.0, 0.0, -1.5)).unwrap();
    }),
    ("a textured object added", |scene| {
        let squares = Image::from_fn(UVec2::splat(8), checker(2, [[255, 0, 0, 255], [255; 4]]));
        let squares = Texture::new(scene.add_image(squares));
        let surface = scene.add_material(material(|m| m.base_color_texture = Some(squares)));
        let shape = scene.add_geometry(shapes::cuboid([0.7; 3])).unwrap();
        let mesh = scene.add_mesh([Primitive::new(shape, surface.unwrap())]).unwrap();
        scene.add_node(Node::at(DVec3::new(-0.8, 0.3, 2.0)).with_mesh(mesh)).unwrap();
    }),
    ("more edits than a scene remembers", |scene| {
        let (newest, _) = scene.nodes().last().unwrap();
        for step in 0..5000 {
            scene.set_transform(newest, DVec3::new(-1.5, 2e-4 * f64::from(step), 1.0)).unwrap();
        }
    }),
];

fn first(scene: &Scene, is_wanted: fn(&Node) -> bool) -> NodeId {
    scene.nodes().find(|(_, node)| is_wanted(node)).unwrap().0
}

fn moving_things() -> (Scene, View) {
    (scenes::find("motion_vectors").unwrap().build)()
}

pub fn each_edit_shows_in_the_next_picture(renderer: &mut Renderer) {
    let (mut scene, view) = moving_things();
    for (name, edit) in EDITS {
        let before = renderer.draw(&scene, &view);
        // The edit comes while a frame is in flight.
        renderer.submit(&scene, &view).unwrap();
        edit(&mut scene);
        renderer.assert_draws_as_the_reference(name, &scene, &view);
        assert!(renderer.draw(&scene, &view).color != before.color, "{name} changes nothing");
    }
}

fn copies_of_a_scene_are_told_apart(renderer: &mut Renderer) {
    let (mut one, view) = moving_things();
    renderer.draw(&one, &view);
    let mut other = one.clone();
    (EDITS[0].1)(&mut one);
    (EDITS[1].1)(&mut other);
    let expected = renderer.draw(&one, &view);
    renderer.assert_draws_as_the_reference("a copy with its own edit", &other, &view);
    assert_identical(&expected, &renderer.draw(&one, &view), "back to the original");
}
