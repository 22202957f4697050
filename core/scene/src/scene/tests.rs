use glam::{Affine3A, DVec3, UVec2, Vec3};

use super::*;
use crate::demo::shapes;

/// A textured ball below a root, which a clip moves.
fn model() -> Scene {
    let mut scene = Scene::new();
    let texture = Texture::new(scene.add_image(Image::from_fn(UVec2::ONE, |_| [9; 4])));
    let material = Material { base_color_texture: Some(texture), ..Material::default() };
    let material = scene.add_material(material).unwrap();
    let shape = scene.add_geometry(shapes::sphere(1.0, 4)).unwrap();
    let mesh = scene.add_mesh([Primitive::new(shape, material)]).unwrap();
    let root = scene.add_node(Node::default()).unwrap();
    scene.add_node(Node::default().with_parent(root).with_mesh(mesh)).unwrap();
    let (times_s, values) = ([0.0, 1.0].into(), [0.0, 0.0, 0.0, 0.0, 8.0, 0.0].into());
    let rise = Channel::new(root, Property::Translation, Interpolation::Linear, times_s, values);
    let clip = scene.add_clip(Clip::new(vec![rise])).unwrap();
    scene.play_all(Track::once(clip)).unwrap();
    scene
}

fn places(scene: &Scene) -> [usize; 6] {
    let Scene { nodes, meshes, materials, geometries, images, clips, .. } = scene;
    [nodes.len(), meshes.len(), materials.len(), geometries.len(), images.len(), clips.len()]
}

#[test]
fn the_id_of_a_removed_node_does_not_name_the_next_in_its_place() {
    let mut scene = Scene::new();
    let gone = scene.add_node(Node::default()).unwrap();
    scene.remove_node(gone).unwrap();
    let next = scene.add_node(Node::default()).unwrap();
    assert_eq!((next.index(), scene.node(gone), scene.nodes().len()), (0, None, 1));
    let missing = Err(SceneError::Missing { what: "node", index: 0 });
    assert_eq!(scene.set_transform(gone, DVec3::X), missing);
    assert_eq!(scene.remove_node(gone), missing);
}

#[test]
fn a_child_never_takes_a_place_before_its_parent() {
    let mut scene = Scene::new();
    let [first, parent] = [(); 2].map(|()| scene.add_node(Node::at(DVec3::X)).unwrap());
    scene.remove_node(first).unwrap();
    assert_eq!(scene.add_node(Node::default().with_parent(parent)).unwrap().index(), 2);
}

#[test]
fn removing_any_child_leaves_its_siblings_below_their_parent() {
    for removed in 0..3 {
        let mut scene = Scene::new();
        let parent = scene.add_node(Node::default()).unwrap();
        let mut add = |_| scene.add_node(Node::default().with_parent(parent)).unwrap();
        let mut children: Vec<_> = (0..3).map(&mut add).collect();
        scene.remove_node(children.remove(removed)).unwrap();
        assert_eq!(Vec::from_iter(scene.subtree(parent)), [parent, children[1], children[0]]);
    }
}

#[test]
fn what_is_in_use_is_not_removed_and_the_error_names_a_user() {
    let mut scene = model();
    let refusals = [
        scene.remove_image(scene.images.id_of(0)),
        scene.remove_material(scene.materials.id_of(0)),
        scene.remove_geometry(scene.geometries.id_of(0)),
        scene.remove_mesh(scene.meshes.id_of(0)),
    ];
    let expected = [
        "image 0 is still used by material 0",
        "material 0 is still used by mesh 0",
        "geometry 0 is still used by mesh 0",
        "mesh 0 is still used by node 1",
    ];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().to_string()), expected);
}

#[test]
fn a_skin_keeps_its_joints_and_refuses_a_geometry_that_needs_more() {
    let mut scene = model();
    let (ball, joint) = (scene.nodes.id_of(1), scene.add_node(Node::default()).unwrap());
    let skin = scene.add_skin(Skin::new(vec![(joint, Affine3A::IDENTITY)])).unwrap();
    scene.set_skin(ball, skin).unwrap();
    assert_eq!(scene.remove_node(joint).unwrap_err().to_string(), "node 2 is still used by node 1");

    let mut bent = Geometry::new(vec![Vec3::X; 3], vec![0, 1, 2]);
    bent.influences = vec![vec![Influences { joints: [1; 4], weights: glam::Vec4::X }; 3]];
    assert!(scene.set_geometry(scene.geometries.id_of(0), bent.clone()).is_err());
    let bent = [Primitive::new(scene.add_geometry(bent).unwrap(), scene.materials.id_of(0))];
    assert!(scene.set_mesh(scene.meshes.id_of(0), bent).is_err());
    let bent = scene.add_mesh(bent).unwrap();
    assert!(scene.set_node_mesh(ball, Some(bent)).is_err());
    assert_eq!(scene.primitives_of(ball)[0].geometry, scene.geometries.id_of(0));

    scene.remove_node(ball).unwrap();
    scene.remove_node(joint).unwrap();
    assert_eq!(scene.skins.ids().len(), 0);
}

#[test]
fn a_copy_goes_on_moving_once_its_original_is_gone() {
    let mut scene = model();
    let copy = scene.duplicate(scene.nodes.id_of(0), None).unwrap();
    scene.remove_node(scene.nodes.id_of(0)).unwrap();
    let stranger = scene.add_node(Node::default()).unwrap();
    scene.remove_unused();
    let height = |node| scene.world_from_node(node, 0.5).unwrap().translation.y;
    assert_eq!([height(copy), height(stranger)], [4.0, 0.0]);
}

#[test]
fn an_appended_model_has_its_own_parts_and_leaves_nothing_behind() {
    let (mut scene, model) = (model(), model());
    scene.play_all(Playback::Still).unwrap();
    for _ in 0..3 {
        let Appended { root, clips, nodes } = scene.append(&model, None).unwrap();
        let [top, ball] = [0, 1].map(|place| nodes[&model.nodes.id_of(place)]);
        assert_eq!(Vec::from_iter(scene.ancestry(ball)), [ball, top, root]);
        scene.set_transform(root, DVec3::X * 9.0).unwrap();
        assert_eq!((places(&scene), clips.len()), ([5, 2, 2, 2, 2, 2], 1));
        assert!(scene.bounds(0.5).max.abs_diff_eq(DVec3::new(10.0, 5.0, 1.0), 1e-6));
        let (_, material) = scene.materials().last().unwrap();
        assert_eq!(material.base_color_texture.unwrap().image.index(), 1);

        scene.remove_node(root).unwrap();
        scene.remove_unused();
        assert_eq!((scene.nodes().len(), scene.clips().len(), scene.images.ids().len()), (2, 1, 1));
    }
}

#[test]
fn a_new_node_never_gets_the_label_of_another() {
    let mut scene = Scene::new();
    let [first, _] = [2, 1].map(|label| scene.add_node(Node { label, ..Node::default() }).unwrap());
    scene.remove_node(first).unwrap();
    let new = scene.add_node(Node::default()).unwrap();
    assert_eq!((new.index(), scene.node(new).unwrap().label), (0, 3));
}

#[test]
fn a_light_or_a_material_that_cannot_be_drawn_is_refused() {
    let (mut scene, point) =
        (model(), |color, candela| Light::new(LightKind::Point, color, candela));
    for lamp in [
        point(Vec3::ONE, f32::NAN),
        point(Vec3::ONE, -1.0),
        point(Vec3::NEG_Y, 1.0),
        point(Vec3::ONE, 1.0).with_range(0.0),
        point(Vec3::ONE, 1.0).with_range(f32::NAN),
    ] {
        assert!(scene.add_node(Node::default().with_light(lamp)).is_err(), "{lamp:?}");
        assert!(scene.set_light(scene.nodes.id_of(0), Some(lamp)).is_err(), "{lamp:?}");
    }
    let torn = Texture { transform: glam::Affine2::NAN, ..Texture::new(scene.images.id_of(0)) };
    for material in [
        Material::plain(Vec3::INFINITY, 0.0, 0.5),
        Material { alpha_mode: AlphaMode::Mask(f32::NAN), ..Material::default() },
        Material { normal_texture: Some(torn), ..Material::default() },
    ] {
        assert!(scene.add_material(material.clone()).is_err(), "{material:?}");
        assert!(scene.set_material(scene.materials.id_of(0), material).is_err());
    }
    assert_eq!((places(&scene), scene.lights().count()), (places(&model()), 0));
}

#[test]
fn a_vertex_that_is_not_finite_in_any_part_is_refused() {
    let edits: [fn(&mut Geometry); 5] = [
        |it| it.normals = vec![Vec3::NAN; 3],
        |it| it.tangents = vec![glam::Vec4::NAN; 3],
        |it| it.uvs[1] = vec![glam::Vec2::INFINITY; 3],
        |it| it.colors = vec![glam::Vec4::NAN; 3],
        |it| {
            it.morph_targets
                .push(MorphTarget { normals: vec![Vec3::NAN; 3], ..MorphTarget::default() })
        },
    ];
    for edit in edits {
        let mut geometry = Geometry::new(Vec3::AXES.into(), vec![0, 1, 2]);
        edit(&mut geometry);
        let refusal = Scene::new().add_geometry(geometry).unwrap_err().to_string();
        assert!(refusal.ends_with("is not finite"), "{refusal}");
    }
}

#[test]
fn weights_fades_and_mirrors_that_cannot_be_drawn_are_refused() {
    let mut scene = model();
    let track = Track::once(scene.clips.id_of(0));
    assert!(scene.add_node(Node { morph_weights: [f32::NAN].into(), ..Node::default() }).is_err());
    for (start_s, duration_s) in [(f32::NAN, 1.0), (0.0, f32::INFINITY), (0.0, -1.0)] {
        assert!(scene.play_all(Playback::cross_fade(track, track, start_s, duration_s)).is_err());
    }
    for (point, normal) in [(DVec3::NAN, DVec3::Y), (DVec3::ZERO, DVec3::ZERO)] {
        assert!(scene.set_mirror(Some(Mirror { point, normal })).is_err());
    }
    assert_eq!((scene.nodes().len(), scene.playback, scene.mirror), (2, track.into(), None));
}

#[test]
fn keyframes_that_passed_as_values_are_still_checked_as_times() {
    let (mut scene, falling) = (model(), Arc::<[f32]>::from([2.0, 1.0]));
    let weights = |times_s| {
        let (node, values) = (scene.nodes.id_of(1), falling.clone());
        Channel::new(node, Property::MorphWeights, Interpolation::Step, times_s, values)
    };
    let clip = Clip::new(vec![weights([0.0, 1.0].into()), weights(falling.clone())]);
    assert!(scene.add_clip(clip).unwrap_err().to_string().contains("rising order"));
}

#[test]
fn a_scene_refuses_the_ids_of_another_and_takes_those_of_its_original() {
    let (mut scene, other) = (model(), model());
    let (own, foreign) = (scene.nodes.id_of(1), other.nodes.id_of(1));
    assert!(scene.node(foreign).is_none() && scene.set_transform(foreign, DVec3::X).is_err());
    assert!(scene.add_node(Node::default().with_mesh(other.meshes.id_of(0))).is_err());
    assert!(scene.play_all(Track::once(other.clips.id_of(0))).is_err());

    let mut twin = scene.clone();
    assert!(twin.set_transform(own, DVec3::X).is_ok());
    let [here, there] = [&mut scene, &mut twin].map(|it| it.add_node(Node::default()).unwrap());
    assert!(scene.node(there).is_none() && twin.node(here).is_none());
}
