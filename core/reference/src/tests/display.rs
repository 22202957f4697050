use super::*;
use crate::display::tone_mapped;

#[test]
fn each_tone_curve_meets_its_published_formula() {
    let cases = [
        (ToneMap::None, [0.3, 7.0, -1.0], [0.3, 1.0, 0.0]),
        // Below the knee only the 0.04 that a dielectric reflects goes.
        (ToneMap::Neutral, [0.7, 0.5, 0.1], [0.66, 0.46, 0.06]),
        (ToneMap::Neutral, [0.04; 3], [0.01; 3]),
        // A peak of 1 becomes 1 - 0.24² / 0.48, and 0.018 / 1.018 of the way to white.
        (ToneMap::Neutral, [1.04, 0.54, 0.54], [0.88, 0.44778, 0.44778]),
        // The fit at 1 is 1.02449 / 1.65476, and both matrices keep grey.
        (ToneMap::Aces, [0.6; 3], [0.61912; 3]),
        // Middle grey is 10 of the 16.5 stops up, where the fit gives 0.4967.
        (ToneMap::Agx, [0.18; 3], [0.2145; 3]),
    ];
    for (curve, radiance, expected) in cases {
        let found = tone_mapped(curve, radiance.into());
        assert!(found.abs_diff_eq(expected.into(), 3e-4), "{curve:?} gives {found}");
    }
}

#[test]
fn each_tone_curve_takes_infinity_to_white_and_nan_to_black() {
    for curve in [ToneMap::None, ToneMap::Neutral, ToneMap::Aces, ToneMap::Agx] {
        assert!(tone_mapped(curve, Vec3::INFINITY).min_element() > 0.99, "{curve:?}");
        assert_eq!(tone_mapped(curve, Vec3::NAN), Vec3::ZERO, "{curve:?}");
    }
}

#[test]
fn a_stop_doubles_the_surfaces_and_leaves_a_colour_background_alone() {
    let view =
        View { exposure_stops: 2.0, background: Background::Color([1, 128, 254]), ..head_on(1) };
    assert_grey(draw(&wall(unlit(Vec3::splat(0.1))), &view).color[0], 0.4);
    assert_eq!(draw(&Scene::new(), &view).color, [[1, 128, 254, 255]]);
}

#[test]
fn samples_average_in_linear_light_and_leave_no_dark_fringe() {
    let mut scene = Scene::new();
    // The left quarter of the one pixel, far brighter than white.
    put(&mut scene, shapes::quad([1.0, 4.0]), unlit(Vec3::X * 50.0), DVec3::NEG_X);
    let view = View { samples: 256, ..head_on(1) };
    let clear = draw(&scene, &view);
    let [red, green, _, alpha] = clear.color[0];
    assert!((red, green) == (255, 0) && alpha.abs_diff(64) <= 2, "{:?}", clear.color);
    assert_eq!(clear.ids, [0]);
    let on_black = draw(&scene, &View { background: Background::Color([0; 3]), ..view });
    assert_shows(on_black.color[0], [f32::from(alpha) / 255.0, 0.0, 0.0]);
}

#[test]
fn linear_colour_is_exposed_premultiplied_and_neither_curved_nor_clamped() {
    let mut scene = Scene::new();
    put(&mut scene, shapes::quad([1.0, 4.0]), unlit(Vec3::X * 50.0), DVec3::NEG_X);
    let view = View { samples: 256, exposure_stops: 1.0, tone_map: ToneMap::Aces, ..head_on(1) };
    assert!(draw(&scene, &view).linear_color.is_empty());

    let view = View { linear_color: true, ..view };
    let clear = draw(&scene, &view).linear_color[0];
    assert!((clear.w - 0.25).abs() < 0.01 && clear.truncate() == Vec3::X * 100.0 * clear.w);
    let on_blue = draw(&scene, &View { background: Background::Color([0, 0, 255]), ..view });
    assert!(on_blue.linear_color[0].abs_diff_eq([clear.x, 0.0, 1.0 - clear.w, 1.0].into(), 1e-6));
}
