use claykiln_scene::{
    cpu_raster::scan::{Corner, Outline},
    scene::{AlphaMode, Image, Influences, Skin, Texture},
};
use glam::{Affine3A, DVec2, Quat, Vec4};
use proptest::{array::uniform3, collection::vec, prelude::*, test_runner::RngSeed};

use super::*;

fn scaled(scale: [f32; 3]) -> Transform {
    Transform::new(DVec3::ZERO, Quat::IDENTITY, scale.into())
}

#[test]
fn a_centre_on_an_edge_belongs_to_the_top_and_the_left() {
    let mut scene = Scene::new();
    // From the centre of pixel (0, 0) to that of pixel (2, 2).
    put(&mut scene, shapes::quad([1.0, 1.0]), chalk(), DVec3::new(-0.25, 0.25, 0.0));
    let ids = draw(&scene, &head_on(4)).ids;
    assert_eq!(ids.as_chunks::<4>().0, [[1, 1, 0, 0], [1, 1, 0, 0], [0; 4], [0; 4]]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The corners are on half pixels, so that many edges run exactly through centres.
    #[test]
    fn a_sheet_of_triangles_covers_each_pixel_once(shifts in vec([-3..=3, -3..=3], 36)) {
        const SIDE: usize = 24;
        let corner = |index: u32| {
            let on_lattice = DVec2::new(f64::from(index % 6), f64::from(index / 6)) * 8.0 - 8.0;
            let shift = DVec2::from(shifts[index as usize].map(f64::from)) / 2.0;
            Corner::new(on_lattice + shift, 0.5)
        };
        let mut hits = [[0; SIDE]; SIDE];
        for triangle in shapes::grid([1.0, 1.0], [5, 5]).indices.as_chunks::<3>().0 {
            let size = UVec2::splat(SIDE as u32);
            let Some(outline) = Outline::new(triangle.map(corner), size, |_| true) else {
                continue;
            };
            for y in outline.rows.clone() {
                outline.span(y).for_each(|x| hits[y as usize][x as usize] += 1);
            }
        }
        prop_assert_eq!(hits, [[1; SIDE]; SIDE]);
    }

    #[test]
    fn a_closed_room_has_no_gap_where_its_walls_are_clipped(
        eye in uniform3(-49.5..49.5),
        target in uniform3(-50.0..50.0),
    ) {
        let mut scene = Scene::new();
        let inside = Material { double_sided: true, ..unlit(Vec3::ONE) };
        put(&mut scene, shapes::cuboid([100.0; 3]), inside, DVec3::ZERO);
        let view = View { labels: Labels::NONE, ..looking(eye, target, [47, 33]) };
        prop_assert!(draw(&scene, &view).color.iter().all(|&pixel| pixel == [255; 4]));
    }
}

#[test]
fn the_nearest_surface_wins_and_then_the_later_one() {
    let winner = |heights: [f64; 3]| {
        let mut scene = Scene::new();
        for z in heights {
            put(&mut scene, shapes::quad([1.0, 1.0]), chalk(), z * DVec3::Z);
        }
        draw(&scene, &head_on(1)).ids[0]
    };
    assert_eq!(winner([0.0, 1.0, -1.0]), 2);
    assert_eq!(winner([0.0, 0.0, -1.0]), 2);
    // The near plane is at z = 9 and the far one at z = -10.
    assert_eq!(winner([9.01, -9.99, -10.01]), 2);
    assert_eq!(winner([9.01, -10.01, 50.0]), 0);
}

#[test]
fn a_back_face_shows_only_if_double_sided_and_a_mirrored_front_stays_a_front() {
    let normal = |scale, double_sided| {
        let mut scene = Scene::new();
        let material = Material { double_sided, ..chalk() };
        put(&mut scene, shapes::quad([1.0, 1.0]), material, scaled(scale));
        draw(&scene, &head_on(1)).normals[0]
    };
    assert_eq!(normal([-1.0, 1.0, 1.0], false), Vec3::Z);
    assert_eq!(normal([-1.0, 1.0, 1.0], true), Vec3::Z);
    for facing_away in [[-1.0, 1.0, -1.0], [1.0, 1.0, -1.0]] {
        assert_eq!(normal(facing_away, false), Vec3::ZERO);
        assert_eq!(normal(facing_away, true), Vec3::Z);
    }
}

#[test]
fn a_skin_is_mirrored_by_its_joints_and_not_by_its_node() {
    let (plain, mirrored) = ([1.0; 3], [-1.0, 1.0, 1.0]);
    for (node_scale, joint_scale) in [(mirrored, mirrored), (plain, mirrored), (mirrored, plain)] {
        let mut skinned = shapes::quad([1.0, 1.0]);
        skinned.influences = vec![vec![Influences { joints: [0; 4], weights: Vec4::X }; 4]];
        let mut scene = Scene::new();
        let node = put(&mut scene, skinned, chalk(), scaled(node_scale));
        let joint = scene.add_node(Node::at(scaled(joint_scale))).unwrap();
        let skin = scene.add_skin(Skin::new(vec![(joint, Affine3A::IDENTITY)])).unwrap();
        scene.set_skin(node, skin).unwrap();
        assert_eq!(draw(&scene, &head_on(1)).normals, [Vec3::Z], "{node_scale:?} {joint_scale:?}");
    }
}

#[test]
fn a_mesh_flattened_along_its_normal_is_drawn_and_one_with_no_size_is_not() {
    let mut scene = Scene::new();
    put(&mut scene, shapes::quad([1.0, 1.0]), chalk(), scaled([1.0, 1.0, 0.0]));
    put(&mut scene, shapes::quad([1.0, 1.0]), chalk(), scaled([0.0; 3]));
    let picture = draw(&scene, &head_on(1));
    assert_eq!((picture.ids[0], picture.normals[0]), (1, Vec3::Z));
}

#[test]
fn a_cutoff_of_one_keeps_every_pixel_that_is_fully_opaque() {
    let mut scene = Scene::new();
    let base_color_texture =
        Some(Texture::new(scene.add_image(Image::from_fn(UVec2::splat(90), |_| [255; 4]))));
    let floor = Geometry { colors: vec![Vec4::ONE; 4], ..shapes::grid([30.0, 30.0], [1, 1]) };
    let masked = Material { base_color_texture, alpha_mode: AlphaMode::Mask(1.0), ..chalk() };
    put(&mut scene, floor, masked, DVec3::ZERO);
    assert!(!draw(&scene, &looking([0.3, 3.0, 1.1], [0.0; 3], [40, 40])).ids.contains(&0));
}

#[test]
fn a_mask_cuts_away_what_is_below_the_cutoff_and_shows_what_is_behind() {
    let mut fading = shapes::quad([2.0, 2.0]);
    fading.colors = fading.uvs[0].iter().map(|uv| Vec4::ONE.with_w(uv.x)).collect();
    let base_color = Vec4::ONE.with_w(0.5);
    let masked = Material { base_color, alpha_mode: AlphaMode::Mask(0.375), ..chalk() };
    let mut scene = wall(chalk());
    put(&mut scene, fading, masked, DVec3::Z);
    assert_eq!(draw(&scene, &head_on(4)).ids[..4], [1, 1, 1, 2]);
}
