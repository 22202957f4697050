use claykiln_scene::view::{ShadowDetail, Shadows};

use super::*;

/// Which of nine pixels are dark, across a wall that is 4 m from a lamp along `axis`. Halfway there, and
/// behind the camera, is a strip whose shadow is as wide as the middle three.
fn across_the_shadow(light: Light, axis: DVec3, edit: impl Fn(&mut View)) -> String {
    let facing = |distance: f64| {
        let mut camera = Camera::look_at(DVec3::ZERO, axis, DVec3::Y, head_on(1).camera.projection);
        camera.world_from_view.translation = distance * axis.normalize();
        camera
    };
    let mut scene = Scene::new();
    put(&mut scene, shapes::quad([2.0, 2.0]), chalk(), facing(4.0).world_from_view);
    put(&mut scene, shapes::quad([1.0 / 3.0, 2.0]), chalk(), facing(2.0).world_from_view);
    scene.add_node(Node::at(facing(0.0).world_from_view).with_light(light)).unwrap();
    let mut view = View {
        shadowed_lamps: 1,
        shadow_detail: ShadowDetail::Medium,
        ..bare(facing(2.5), [9, 9])
    };
    edit(&mut view);
    let row = draw(&scene, &view).color[36..45].to_vec();
    let unshadowed = draw(&scene, &View { shadows: Shadows::Off, ..view }).color;
    let mark = |(pixel, lit): (&[u8; 4], &[u8; 4])| match pixel[0] {
        0 => '#',
        _ if pixel == lit => '.',
        _ => '?',
    };
    row.iter().zip(&unshadowed[36..]).map(mark).collect()
}

fn spot(outer_rad: f32) -> Light {
    white(LightKind::spot(0.9 * outer_rad, outer_rad), 20.0)
}

#[test]
fn a_point_light_casts_the_same_shadow_through_each_face_edge_and_corner_of_its_cube() {
    let steps = (0..27).map(|index| [1, 3, 9].map(|stride| f64::from(index / stride % 3) - 1.0));
    for axis in steps.map(DVec3::from).filter(|&axis| axis != DVec3::ZERO) {
        assert_eq!(
            across_the_shadow(white(LightKind::Point, 20.0), axis, |_| ()),
            "...###...",
            "{axis}"
        );
    }
}

#[test]
fn a_spot_casts_it_within_its_cone_however_wide_that_is() {
    // The widest cone with one map has the largest texels, and with fewer would blur a pixel.
    let sharp = |view: &mut View| view.shadow_detail = ShadowDetail::High;
    for axis in [DVec3::NEG_Y, DVec3::new(0.3, 0.2, -1.0)] {
        let found = [0.19, 0.6, 0.95, 1.5].map(|angle| across_the_shadow(spot(angle), axis, sharp));
        assert_eq!(found, ["#..###..#", "...###...", "...###...", "...###..."]);
    }
    assert_eq!(across_the_shadow(spot(0.0), DVec3::X, |_| ()), "#########");
}

#[test]
fn there_is_none_if_the_light_or_the_view_says_so() {
    let modest = Light { casts_shadows: false, ..spot(0.6) };
    assert_eq!(across_the_shadow(modest, DVec3::X, |_| ()), ".........");
    assert_eq!(across_the_shadow(spot(0.6), DVec3::X, |view| view.shadowed_lamps = 0), ".........");
    assert_eq!(
        across_the_shadow(spot(0.6), DVec3::X, |view| view.shadows = Shadows::Off),
        "........."
    );
}

#[test]
fn a_floor_does_not_shadow_itself_under_a_high_lamp_or_a_low_one() {
    for (height, shadow_detail) in [(3.0, ShadowDetail::Low), (0.2, ShadowDetail::Medium)] {
        for light in [white(LightKind::Point, 99.0), spot(0.9)] {
            let mut scene = Scene::new();
            put(&mut scene, shapes::grid([30.0, 30.0], [3, 3]), chalk(), DVec3::ZERO);
            shine(&mut scene, light, DVec3::new(0.6, height, 0.8));
            let view = View {
                shadowed_lamps: 1,
                shadow_detail,
                ..looking([0.0, 4.0, 1.0], [0.0; 3], [48, 48])
            };
            let with = draw(&scene, &view);
            assert!(with.color[24 * 48 + 24][0] > 0);
            assert!(
                with == draw(&scene, &View { shadows: Shadows::Off, ..view }),
                "{height} {light:?}"
            );
        }
    }
}
