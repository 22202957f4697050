use claykiln_scene::scene::Topology;
use glam::Vec4;

use super::{blending::glass, *};

fn stroke(topology: Topology, ends: &[[f32; 3]]) -> Geometry {
    let positions = ends.iter().copied().map(Vec3::from).collect();
    Geometry { topology, ..Geometry::new(positions, (0..ends.len() as u32).collect()) }
}

fn alone(geometry: Geometry, material: Material) -> Scene {
    let mut scene = Scene::new();
    put(&mut scene, geometry, material, DVec3::ZERO);
    scene
}

/// The pixels that `geometry` covers, row by row.
fn covered(geometry: Geometry, view: &View) -> Vec<[u32; 2]> {
    let ids = draw(&alone(geometry, chalk()), view).ids;
    let places = (0..).zip(ids).filter(|&(_, id)| id != 0);
    places.map(|(at, _)| [at % view.size.x, at / view.size.x]).collect()
}

#[test]
fn a_point_covers_one_pixel_at_any_distance_and_none_behind_the_near_plane() {
    let view = looking([0.0; 3], [0.0, 0.0, -1.0], [8, 8]);
    // The first is on the corner of four pixels, where the fill rule takes the top left one.
    let points = [[0.0, 0.0, -1.0], [60.0, -30.0, -100.0], [-0.03, 0.03, -0.05], [0.5, 0.5, 1.0]];
    assert_eq!(covered(stroke(Topology::Points, &points), &view), [[3, 3], [6, 5]]);
}

#[test]
fn a_line_is_one_pixel_wide_either_way_round_and_no_longer_than_its_ends() {
    // From (1.6, 2.8) to (5.4, 2.8) in pixels.
    let (left, right) = ([-0.6, 0.3, 0.0], [0.35, 0.3, 0.0]);
    for ends in [[left, right], [right, left]] {
        assert_eq!(covered(stroke(Topology::Lines, &ends), &head_on(8)), [[2, 2], [3, 2], [4, 2]]);
    }
    // From (0, 0.5) to (2, 2.5), which passes 0.35 from the centres on either side.
    let slanted = stroke(Topology::Lines, &[[-1.0, 0.875, 0.0], [-0.5, 0.375, 0.0]]);
    assert_eq!(covered(slanted, &head_on(8)), [[0, 0], [0, 1], [1, 1], [1, 2]]);
    let end_on = stroke(Topology::Lines, &[[0.1, 0.1, 0.0], [0.1, 0.1, 1.0]]);
    assert!(covered(end_on, &head_on(8)).is_empty());
}

#[test]
fn a_line_from_behind_the_eye_is_cut_and_interpolated_with_perspective() {
    let mut line = stroke(Topology::Lines, &[[0.0, -1.0, 2.0], [0.0, -1.0, -8.0]]);
    line.colors = vec![Vec4::W, Vec4::ONE];
    let picture = draw(&alone(line, chalk()), &looking([0.0; 3], [0.0, 0.0, -1.0], [1, 4]));
    assert_eq!(picture.ids, [0, 0, 1, 1]);
    // The rows look down by 1/4 and 3/4.
    for (row, depth) in [(2, 4.0), (3, 4.0 / 3.0)] {
        assert!((picture.depth[row] - depth).abs() < 1e-5, "{:?}", picture.depth);
        assert_grey(picture.color[row], (2.0 + depth) / 10.0);
    }
}

#[test]
fn a_stroke_is_lit_if_it_has_normals_and_else_shows_base_colour_and_emission() {
    let shown = |normals: Vec<Vec3>| {
        let point = Geometry { normals, ..stroke(Topology::Points, &[[0.0; 3]]) };
        let material = Material { emissive: 0.25 * Vec3::X, double_sided: true, ..chalk() };
        let mut scene = alone(point, material);
        shine(&mut scene, white(LightKind::Directional, 1.0), DVec3::Z);
        let picture = draw(&scene, &View { exposure_stops: -1.0, ..head_on(1) });
        (picture.color[0], picture.normals[0])
    };
    let [lit, unlit] = [vec![Vec3::Z], Vec::new()].map(shown);
    assert_shows(lit.0, (CHALK_RADIANCE + 0.25 * Vec3::X) / 2.0);
    assert_shows(unlit.0, [0.625, 0.5, 0.5]);
    assert_eq!([lit.1, unlit.1], [Vec3::Z, Vec3::ZERO]);
}

#[test]
fn a_blended_line_is_blended_once_even_if_double_sided() {
    let mut scene = wall(unlit(Vec3::ZERO));
    let line = stroke(Topology::Lines, &[[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0]]);
    put(&mut scene, line, Material { double_sided: true, ..glass(Vec3::ONE, 0.25) }, DVec3::ZERO);
    assert_grey(at_origin(&scene), 0.25);
}

#[test]
fn strokes_cast_no_shadows() {
    let mut scene = wall(chalk());
    let behind_the_camera = stroke(Topology::Lines, &[[-1.0, 0.0, 12.0], [1.0, 0.0, 12.0]]);
    put(&mut scene, behind_the_camera, chalk(), DVec3::ZERO);
    shine(&mut scene, white(LightKind::Directional, 1.0), DVec3::Z);
    assert_grey(at_origin(&scene), CHALK_RADIANCE);
}

#[test]
fn half_a_line_is_refused() {
    let error = Scene::new().add_geometry(stroke(Topology::Lines, &[[0.0; 3]; 3])).unwrap_err();
    assert_eq!(error.to_string(), "invalid geometry: 3 indices do not make whole lines");
}
