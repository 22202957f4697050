//! What must not change the picture.

use claykiln_scene::{
    scene::{Influences, Mirror, Skin},
    view::Culling,
};
use glam::{Affine3A, Vec4};

use super::*;

/// Balls, one skinned and some of glass, on a mirror under a sun and a lamp, with some out of sight.
fn yard(origin: DVec3, size: [u32; 2]) -> (Scene, View) {
    let mut scene = Scene::new();
    let floor = Material { planar_reflection: true, ..Material::plain(Vec3::splat(0.5), 0.3, 0.2) };
    put(&mut scene, shapes::grid([30.0, 30.0], [2, 2]), floor, origin);
    scene.set_mirror(Some(Mirror::new(origin, DVec3::Y))).unwrap();
    for at in 0..25 {
        let place = DVec3::new(f64::from(at % 5) - 2.0, 0.25, f64::from(at / 5) - 2.0) * 3.0;
        let material = Material::plain(Vec3::new(0.8, 0.4, 0.2), (at % 2) as f32, at as f32 / 25.0);
        let glass = Material { double_sided: true, ..blending::glass(Vec3::Y, 0.3) };
        let material = if at % 6 == 5 { glass } else { material };
        put(&mut scene, shapes::sphere(0.75, 12), material, origin + place);
    }

    let mut skinned = shapes::sphere(0.5, 12);
    let halves = Influences { joints: [0, 1, 0, 0], weights: Vec4::new(0.3, 0.7, 0.0, 0.0) };
    skinned.influences = vec![vec![halves; skinned.positions.len()]];
    let node = put(&mut scene, skinned, chalk(), origin);
    let joints = [1.0, 2.0].map(|x| {
        (scene.add_node(Node::at(origin + DVec3::new(x, 2.0, 1.0))).unwrap(), Affine3A::IDENTITY)
    });
    let skin = scene.add_skin(Skin::new(joints.into())).unwrap();
    scene.set_skin(node, skin).unwrap();

    let lamp = white(LightKind::Point, 9.0).with_range(4.0);
    scene.add_node(Node::at(origin + DVec3::splat(1.5)).with_light(lamp)).unwrap();
    shine(&mut scene, white(LightKind::Directional, 2.0), DVec3::new(-1.0, 1.5, 0.5));
    let camera =
        Camera::look_at(origin + DVec3::new(1.0, 3.0, 4.5), origin, DVec3::Y, right_angle());
    (scene, View { labels: Labels::ALL, ..View::new(camera, size).plain() })
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let (scene, view) = yard(DVec3::ZERO, [97, 70]);
    let view = View { samples: 2, ..view };
    let [one, three, eight] = [1, 3, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draw(&scene, &view))
    });
    assert!(one == three && one == eight);
}

#[test]
fn culling_changes_nothing_at_any_size() {
    for size in [[1, 1], [1, 257], [97, 70]] {
        let (scene, view) = yard(DVec3::ZERO, size);
        let culled = draw(&scene, &view);
        assert!(culled.ids.iter().any(|&id| id != 0));
        assert!(culled == draw(&scene, &View { culling: Culling::Off, ..view }), "{size:?}");
    }
}

#[test]
fn a_scene_ten_thousand_kilometres_out_looks_as_it_does_at_the_origin() {
    let [near, far] = [DVec3::ZERO, DVec3::new(1e7, -1e7, 1e7)].map(|origin| {
        let (scene, view) = yard(origin, [97, 70]);
        draw(&scene, &view)
    });
    assert_eq!(near.ids, far.ids);
    assert!(near.ids.contains(&27), "the skinned ball shows");
    assert!(near.depth.iter().zip(far.depth).all(|(near, far)| (near - far).abs() < 1e-5));
    // Shadow texels lie on a grid through the origin, so the edges of shadows differ a little.
    let steps = near.color.as_flattened().iter().zip(far.color.as_flattened());
    let differing = steps.filter(|(near, far)| near.abs_diff(**far) > 2).count();
    assert!(differing < near.color.len() * 4 / 200, "{differing}");
}
