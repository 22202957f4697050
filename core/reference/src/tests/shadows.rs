use claykiln_scene::{scene::AlphaMode, view::Shadows};
use glam::Vec4;

use super::*;

/// Eight pixels across a wall that a sun lights from 45 degrees to the right, past a `caster` that
/// is off screen. Its shadow covers x from 0 to 0.5.
fn across_the_shadow(caster: Material, view: &View) -> Vec<bool> {
    let mut scene = wall(chalk());
    put(&mut scene, shapes::quad([0.5, 9.0]), caster, DVec3::new(5.25, 0.0, 5.0));
    shine(&mut scene, white(LightKind::Directional, 2.0), DVec3::new(1.0, 0.0, 1.0));
    let row = draw(&scene, view).color[32..40].to_vec();
    assert!(row[0][0] > 0 && row.iter().all(|&pixel| pixel == row[0] || pixel[0] == 0), "{row:?}");
    row.iter().map(|pixel| pixel[0] == 0).collect()
}

#[test]
fn a_caster_off_screen_throws_its_shadow_along_the_suns_rays_in_every_cascade() {
    let expected = [false, false, false, false, true, true, false, false];
    // The wall is 10 ahead, and the cascades end at 0.05, 0.14, 0.37 and 1 of the reach.
    let reaches = [400.0, 210.0, 100.0, 40.0, 15.0].map(Shadows::Within);
    for shadows in reaches.into_iter().chain([Shadows::Fitted]) {
        let found = across_the_shadow(chalk(), &View { shadows, ..head_on(8) });
        assert_eq!(found, expected, "{shadows:?}");
    }
}

#[test]
fn there_is_no_shadow_when_off_or_out_of_reach_or_cut_away() {
    for shadows in [Shadows::Off, Shadows::Within(9.0)] {
        assert_eq!(across_the_shadow(chalk(), &View { shadows, ..head_on(8) }), [false; 8]);
    }
    let clear = Material { base_color: Vec4::ZERO, alpha_mode: AlphaMode::Mask(0.5), ..chalk() };
    assert_eq!(across_the_shadow(clear, &head_on(8)), [false; 8]);
}

#[test]
fn the_last_cascade_fades_into_full_light() {
    let mut scene = wall(chalk());
    // Behind the camera.
    put(&mut scene, shapes::quad([2.0, 2.0]), chalk(), 12.0 * DVec3::Z);
    shine(&mut scene, white(LightKind::Directional, 1.0), DVec3::Z);
    let view = View { shadows: Shadows::Within(10.0 / 0.95), ..head_on(1) };
    assert_grey(draw(&scene, &view).color[0], 0.75 * CHALK_RADIANCE);
}

#[test]
fn a_floor_does_not_shadow_itself_under_a_high_sun_or_a_low_one() {
    for height in [10.0, 1.0, 0.1] {
        let mut scene = Scene::new();
        put(&mut scene, shapes::grid([300.0, 300.0], [3, 3]), chalk(), DVec3::ZERO);
        shine(&mut scene, white(LightKind::Directional, 2.0), DVec3::new(0.6, height, 0.8));
        let view = looking([0.0, 2.0, 0.0], [0.0, 0.0, -9.0], [24, 48]);
        let with = draw(&scene, &view);
        assert!(with.color[47 * 24][0] > 0);
        assert!(with == draw(&scene, &View { shadows: Shadows::Off, ..view }), "{height}");
    }
}
