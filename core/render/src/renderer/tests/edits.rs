//! What each edit costs the next plan.

use claykiln_plan::UploadTarget;

use super::*;
use crate::layout;

const INSTANCE: usize = size_of::<layout::Instance>();
/// Places in the scene.
const BALL: u32 = 0;
const LAMP: u32 = 4;

/// The bytes that the plans after `edit` upload. No two uploads of a plan may overlap.
fn cost(
    renderer: &mut GpuRenderer<Recorder>,
    scene: &mut Scene,
    edit: impl FnOnce(&mut Scene),
) -> usize {
    renderer.queue.backend.plans.clear();
    edit(scene);
    frame(renderer, scene, &view());
    let of_plan = |plan: &FramePlan| {
        let ranges = plan.uploads.iter().filter_map(|upload| match upload.target {
            UploadTarget::Buffer(buffer, at) => Some((buffer.0, at, at + upload.bytes.len as u64)),
            UploadTarget::Image(..) => None,
        });
        let mut ranges: Vec<_> = ranges.collect();
        ranges.sort_unstable();
        assert!(ranges.is_sorted_by(|a, b| a.0 != b.0 || a.2 <= b.1), "{ranges:?}");
        plan.uploads.iter().map(|upload| upload.bytes.len).sum::<usize>()
    };
    renderer.queue.backend.plans.iter().map(of_plan).sum()
}

fn add_textured_box(scene: &mut Scene) {
    let texture = Texture::new(scene.add_image(Image::from_fn(UVec2::splat(2), |_| [9; 4])));
    let material = Material { base_color_texture: Some(texture), ..Material::default() };
    let (shape, material) =
        (scene.add_geometry(shapes::cuboid([1.0; 3])), scene.add_material(material));
    let mesh = scene.add_mesh([Primitive::new(shape.unwrap(), material.unwrap())]).unwrap();
    scene.add_node(Node::default().with_mesh(mesh)).unwrap();
}

#[test]
fn an_edit_sends_the_same_in_a_small_scene_and_a_large_one() {
    let edits: [fn(&mut Scene); 10] = [
        |scene| _ = scene.add_node(Node::default().with_mesh(scene.meshes.id_of(BALL))).unwrap(),
        |scene| scene.remove_node(scene.nodes.id_of(6)).unwrap(),
        |scene| scene.set_node_mesh(scene.nodes.id_of(7), Some(scene.meshes.id_of(2))).unwrap(),
        |scene| {
            scene
                .set_light(
                    scene.nodes.id_of(LAMP),
                    Some(Light::new(LightKind::Point, Vec3::X, 2.0)),
                )
                .unwrap()
        },
        |scene| _ = scene.duplicate(scene.nodes.id_of(LAMP), None).unwrap(),
        |scene| {
            let material = scene.material(scene.materials.id_of(0)).unwrap().clone();
            scene
                .set_material(scene.materials.id_of(0), Material { roughness: 0.1, ..material })
                .unwrap();
        },
        |scene| _ = scene.duplicate(scene.nodes.id_of(1), None).unwrap(),
        |scene| {
            scene.set_image(scene.images.id_of(0), Image::from_fn(UVec2::ONE, |_| [0; 4])).unwrap()
        },
        add_textured_box,
        |scene| scene.set_geometry(scene.geometries.id_of(2), shapes::quad([3.0; 2])).unwrap(),
    ];
    for limits in [FAST, Limits::WEBGPU] {
        let [small, large] = [3, 5000].map(|balls| {
            let (mut renderer, mut scene) = (renderer(limits), scene(balls));
            frame(&mut renderer, &scene, &view());
            edits.map(|edit| cost(&mut renderer, &mut scene, edit))
        });
        assert_eq!(small, large);
        let light = size_of::<layout::Light>();
        assert_eq!(large[..5], [INSTANCE, INSTANCE, 2 * INSTANCE, light, light]);
        assert!(large.iter().all(|bytes| (1..2048).contains(bytes)), "{large:?}");
    }
}

#[test]
fn things_that_come_and_go_for_ever_cost_their_own_size_and_no_more_room() {
    const ROUNDS: usize = 3000;
    let (mut renderer, mut scene) = (renderer(FAST), scene(100));
    frame(&mut renderer, &scene, &view());
    let mut newest = scene.nodes.id_of(5);
    let mut replace = |scene: &mut Scene| {
        scene.remove_node(newest).unwrap();
        newest = scene.add_node(Node::default().with_mesh(scene.meshes.id_of(BALL))).unwrap();
    };
    let bytes: usize = (0..ROUNDS).map(|_| cost(&mut renderer, &mut scene, &mut replace)).sum();
    assert!(bytes < 3 * INSTANCE * ROUNDS, "{bytes}");
    let instances = &renderer.resident.as_ref().unwrap().instances;
    assert!(instances.count() < 1200 && scene.nodes.len() == 105, "{}", instances.count());
    assert_eq!(renderer.stats().instances_total, 102);
}

#[test]
fn gaps_do_not_take_a_scene_past_a_limit_that_it_is_within() {
    let mut renderer = renderer(Limits { buffer_bytes: 2 << 20, ..FAST });
    let mut scene = scene((2 << 20) / INSTANCE as u32 - 2);
    frame(&mut renderer, &scene, &view());
    cost(&mut renderer, &mut scene, |scene| {
        scene.set_node_mesh(scene.nodes.id_of(5), Some(scene.meshes.id_of(BALL))).unwrap()
    });
    assert_eq!(renderer.stats().instances_total as usize * INSTANCE, 2 << 20);
}

#[test]
fn a_scene_draws_again_once_an_addition_that_did_not_fit_is_removed() {
    let (mut renderer, mut scene) = (renderer(FAST), scene(1));
    frame(&mut renderer, &scene, &view());
    let wide = scene.add_image(Image::from_fn(UVec2::new(FAST.image_side + 1, 1), |_| [0; 4]));
    let material = Material { base_color_texture: Some(Texture::new(wide)), ..Material::default() };
    let material = scene.add_material(material).unwrap();
    assert!(matches!(renderer.submit(&scene, &view()), Err(RenderError::TooLarge { .. })));
    cost(&mut renderer, &mut scene, |scene| scene.remove_material(material).unwrap());
    assert_eq!(renderer.stats().instances_total, 3);
}
