use std::f32::consts::PI;

use claykiln_scene::scene::Mirror;

use super::*;

fn lit(material: Material, light: Light, position: [f64; 3]) -> [u8; 4] {
    let mut scene = wall(material);
    shine(&mut scene, light, position.into());
    at_origin(&scene)
}

#[test]
fn a_white_ball_vanishes_in_a_white_furnace() {
    let environment = Environment::uniform(Vec3::splat(0.5));
    let view = View { environment, background: Background::Environment, ..head_on(24) };
    for (metallic, roughness) in [(0.0, 0.0), (0.0, 1.0), (0.5, 0.5), (1.0, 0.0), (1.0, 1.0)] {
        let mut scene = Scene::new();
        let material = Material::plain(Vec3::ONE, metallic, roughness);
        put(&mut scene, shapes::sphere(0.9, 24), material, DVec3::ZERO);
        let picture = draw(&scene, &view);
        assert_eq!(picture.ids[12 * 24 + 12], 1);
        let [darkest, brightest] = [u8::min, u8::max]
            .map(|pick| picture.color.iter().map(|pixel| pixel[0]).reduce(pick).unwrap());
        assert_eq!((darkest, brightest), (188, 188), "{metallic} {roughness}");
    }
}

#[test]
fn a_point_light_falls_off_with_the_square_of_the_distance() {
    for (distance, lux) in [(1.0, 3.0), (2.0, 0.75), (4.0, 0.1875)] {
        let pixel = lit(chalk(), white(LightKind::Point, 3.0), [0.0, 0.0, distance]);
        assert_grey(pixel, lux * CHALK_RADIANCE);
    }
}

#[test]
fn a_range_fades_a_light_to_nothing() {
    let within =
        |range| lit(chalk(), white(LightKind::Point, 3.0).with_range(range), [0.0, 0.0, 1.0]);
    assert_grey(within(2.0), 3.0 * 15.0 / 16.0 * CHALK_RADIANCE);
    assert_grey(within(0.99), 0.0);
}

#[test]
fn a_spot_gives_a_quarter_half_way_between_its_cones() {
    let off_axis = |cos: f64| {
        let spot = LightKind::spot(0.9_f32.acos(), 0.7_f32.acos());
        let turned = glam::Quat::from_rotation_y(cos.acos() as f32);
        let mut scene = wall(chalk());
        let node = Node::at(Transform::new(DVec3::Z, turned, Vec3::ONE));
        scene.add_node(node.with_light(white(spot, 2.0))).unwrap();
        at_origin(&scene)
    };
    for (cos, share) in [(0.95, 1.0), (0.8, 0.25), (0.65, 0.0)] {
        assert_grey(off_axis(cos), 2.0 * share * CHALK_RADIANCE);
    }
}

#[test]
fn a_slanting_sun_follows_the_cosine_and_one_from_behind_gives_nothing() {
    let sun = white(LightKind::Directional, 2.0);
    // At 60 degrees V is 1 / 3, and Fresnel has risen by less than 0.0001.
    assert_grey(
        lit(chalk(), sun, [3_f64.sqrt(), 0.0, 1.0]),
        (CHALK_DIFFUSE + CHALK_GAIN * 0.04 / 3.0) / PI,
    );
    assert_grey(lit(chalk(), sun, [0.0, 1.0, -1.0]), 0.0);
}

#[test]
fn the_peak_of_a_metals_highlight_is_its_colour_over_four_pi_alpha_squared() {
    let color = Vec3::new(0.9, 0.6, 0.3);
    let peak = |roughness, lux| {
        let sun = white(LightKind::Directional, lux);
        lit(Material::plain(color, 1.0, roughness), sun, [0.0, 0.0, 1.0])
    };
    // At this roughness, one bounce loses 8.5% of an even light.
    let gain = 1.0 / (1.0 - 0.085 * color.lerp(Vec3::ONE, 1.0 / 21.0));
    assert_shows(peak(0.5, 0.5), color * gain * 0.5 * 16.0 / (4.0 * PI));
    assert_shows(peak(0.0, 4.0 * PI * 0.045_f32.powi(4)), color);
}

#[test]
fn lights_and_emission_add_up_and_an_unlit_surface_ignores_them() {
    let emissive = Vec3::new(0.0, 0.25, 0.0);
    let lit_twice = |material| {
        let mut scene = wall(material);
        shine(&mut scene, Light::new(LightKind::Point, Vec3::X, 1.0), DVec3::Z);
        shine(&mut scene, Light::new(LightKind::Directional, Vec3::X + Vec3::Z, 1.0), DVec3::Z);
        at_origin(&scene)
    };
    let expected = Vec3::new(2.0, 0.0, 1.0) * CHALK_RADIANCE + emissive;
    assert_shows(lit_twice(Material { emissive, ..chalk() }), expected);
    assert_grey(lit_twice(Material { emissive, ..unlit(Vec3::splat(0.3)) }), 0.3);
}

#[test]
fn the_background_shows_the_sky_ahead_and_a_mirror_the_sky_behind() {
    let environment = Environment::from_fn(|direction| 0.5 + 0.4 * direction);
    let sky = |scene: &Scene, eye: [f64; 3]| {
        let (environment, background) = (environment.clone(), Background::Environment);
        draw(scene, &View { environment, background, ..looking(eye, [0.0; 3], [1, 1]) }).color[0]
    };
    assert_shows(sky(&Scene::new(), [-1.0, 0.0, 0.0]), [0.9, 0.5, 0.5]);
    assert_shows(sky(&Scene::new(), [0.0, 3.0, 4.0]), [0.5, 0.26, 0.18]);
    let chrome = wall(Material::plain(Vec3::ONE, 1.0, 0.0));
    assert_shows(sky(&chrome, [0.0, 3.0, 4.0]), [0.5, 0.26, 0.82]);
}

#[test]
fn a_planar_mirror_shows_what_is_before_it_and_not_what_is_behind() {
    let picture = |roughness| {
        let polished = Material::plain(Vec3::ONE, 1.0, roughness);
        let mut scene = Scene::new();
        let floor = Material { planar_reflection: true, ..polished };
        put(&mut scene, shapes::grid([40.0, 40.0], [1, 1]), floor, DVec3::ZERO);
        // A red post left of the middle, from 3 below the floor to 1 above.
        put(&mut scene, shapes::quad([1.0, 4.0]), unlit(Vec3::X), DVec3::new(-0.5, -1.0, -4.0));
        // A green sheet under the floor, in the way of the camera's mirror image.
        put(&mut scene, shapes::quad([9.0, 2.0]), unlit(Vec3::Y), DVec3::new(0.0, -1.1, -1.0));
        scene.set_mirror(Some(Mirror::new(DVec3::ZERO, DVec3::Y))).unwrap();
        draw(&scene, &looking([0.0, 1.0, 0.0], [0.0, 1.0, -1.0], [8, 8])).color
    };
    // At the post a pixel is one unit: row 4 has the post, and row 5 its image.
    let sharp = picture(0.0);
    let red = |at: &usize| sharp[*at][0] > 250;
    assert_eq!((0..64).filter(red).collect::<Vec<_>>(), [4 * 8 + 3, 5 * 8 + 3]);
    assert!(sharp.iter().all(|pixel| pixel[1] == 0));
    assert_grey(picture(0.5)[5 * 8 + 3], 0.0);
}
