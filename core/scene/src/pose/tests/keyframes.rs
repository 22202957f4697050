use super::*;

/// One node that plays one channel once.
fn playing<const N: usize>(
    property: Property,
    interpolation: Interpolation,
    times_s: &[f32],
    values: &[[f32; N]],
) -> Scene {
    let mut scene = Scene::new();
    let node = scene.add_node(Node::default()).unwrap();
    let clip = clip(&mut scene, (node, property), interpolation, times_s, values);
    scene.play_all(Track::once(clip)).unwrap();
    scene
}

#[track_caller]
fn assert_path(interpolation: Interpolation, times_s: &[f32], xs: &[f32], path: &[(f32, f64)]) {
    let values: Vec<_> = xs.iter().map(|&x| [x, 0.0, 0.0]).collect();
    let scene = playing(Translation, interpolation, times_s, &values);
    for &(time_s, x) in path {
        assert_at(&scene, scene.nodes.id_of(0), time_s, [x, 0.0, 0.0]);
    }
}

#[test]
fn a_step_changes_exactly_on_its_keyframe() {
    let path = [(0.0, 5.0), (1.999, 5.0), (2.0, 7.0), (3.999, 7.0), (4.0, 1.0), (9.0, 1.0)];
    assert_path(Step, &[1.0, 2.0, 4.0], &[5.0, 7.0, 1.0], &path);
}

#[test]
fn a_line_runs_between_uneven_keyframes_and_holds_outside_them() {
    let path = [(-3.0, 5.0), (1.25, 5.5), (2.0, 7.0), (3.5, 2.5), (9.0, 1.0)];
    assert_path(Linear, &[1.0, 2.0, 4.0], &[5.0, 7.0, 1.0], &path);
}

#[test]
fn a_lone_keyframe_holds_and_a_doubled_time_jumps() {
    assert_path(Linear, &[1.0], &[5.0], &[(0.0, 5.0), (2.0, 5.0)]);
    assert_path(CubicSpline, &[1.0], &[9.0, 5.0, 9.0], &[(0.0, 5.0), (2.0, 5.0)]);
    let path = [(0.5, 1.0), (1.0, 8.0), (1.5, 9.0)];
    assert_path(Linear, &[0.0, 1.0, 1.0, 2.0], &[0.0, 2.0, 8.0, 10.0], &path);
}

#[test]
fn a_spline_scales_its_tangents_by_the_time_between_keyframes() {
    // A quarter of the way, the Hermite weights are 54, 9, 10 and -3 sixty-fourths.
    let quarter = (54.0 * 1.0 + 9.0 * 2.0 * 4.0 + 10.0 * 3.0 - 3.0 * 2.0 * -8.0) / 64.0;
    let path = [(0.0, 1.0), (1.5, quarter), (3.0, 3.0), (9.0, 3.0)];
    assert_path(CubicSpline, &[1.0, 3.0], &[99.0, 1.0, 4.0, -8.0, 3.0, 99.0], &path);
}

#[test]
fn a_rotation_takes_the_shorter_arc_at_constant_speed() {
    for (end_degrees, quarter_degrees) in [(160.0, 40.0), (200.0, -40.0), (360.0, 0.0)] {
        let scene = playing(Rotation, Linear, &[0.0, 1.0], &[about_z(0.0), about_z(end_degrees)]);
        assert_turned(&scene, scene.nodes.id_of(0), 0.25, quarter_degrees);
    }
}

#[test]
fn a_rotation_on_a_spline_is_normalised_even_where_it_has_no_length() {
    let towards = |end| {
        let keys = [[0.0; 4], about_z(0.0), [0.0; 4], [0.0; 4], end, [0.0; 4]];
        playing(Rotation, CubicSpline, &[0.0, 1.0], &keys)
    };
    let quarter_degrees = 2.0 * 10_f64.atan2(54.0).to_degrees();
    let scene = towards(about_z(180.0));
    assert_turned(&scene, scene.nodes.id_of(0), 0.25, quarter_degrees);
    let scene = towards([0.0, 0.0, 0.0, -1.0]);
    assert_turned(&scene, scene.nodes.id_of(0), 0.5, 0.0);
}
