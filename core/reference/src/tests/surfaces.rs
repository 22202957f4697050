use claykiln_scene::scene::{Filter, Image, Sampler, Texture, Wrap};
use glam::{Affine2, Quat, Vec2, Vec4};

use super::*;

/// A texture of one row.
fn strip(scene: &mut Scene, texels: &[[u8; 4]]) -> Texture {
    let size = UVec2::new(texels.len() as u32, 1);
    Texture::new(scene.add_image(Image::from_fn(size, |at| texels[at.x as usize])))
}

/// The top row of a wall whose texture has these sRGB greys.
fn textured_row(greys: &[u8], sampler: Sampler, transform: Affine2, side: u32) -> Vec<u8> {
    let mut scene = Scene::new();
    let texels: Vec<_> = greys.iter().map(|&grey| [grey; 4]).collect();
    let base_color_texture = Some(Texture { sampler, transform, ..strip(&mut scene, &texels) });
    let material = Material { base_color_texture, ..unlit(Vec3::ONE) };
    put(&mut scene, shapes::quad([2.0, 2.0]), material, DVec3::ZERO);
    draw(&scene, &head_on(side)).color[..side as usize].iter().map(|pixel| pixel[0]).collect()
}

#[test]
fn attributes_are_linear_in_the_world_and_not_in_the_picture() {
    let mut floor = shapes::grid([40.0, 20.0], [1, 1]);
    floor.colors = floor.positions.iter().map(|at| Vec4::splat(0.5 - at.z / 20.0)).collect();
    let mut scene = Scene::new();
    put(&mut scene, floor, unlit(Vec3::ONE), DVec3::new(0.0, -1.0, -10.0));
    let picture = draw(&scene, &looking([0.0; 3], [0.0, 0.0, -1.0], [1, 8]));
    for (row, ahead) in [(4, 8.0), (5, 8.0 / 3.0), (6, 8.0 / 5.0), (7, 8.0 / 7.0)] {
        assert_grey(picture.color[row], ahead / 20.0);
    }
}

#[test]
fn each_wrap_mode_continues_the_image_its_own_way() {
    let row = |wrap| {
        let sampler = Sampler { wrap: [wrap; 2], ..Sampler::default() };
        let transform = Affine2::from_cols(3.0 * Vec2::X, Vec2::ZERO, Vec2::NEG_X);
        textured_row(&[10, 200], sampler, transform, 6)
    };
    assert_eq!(row(Wrap::Repeat), [10, 200, 10, 200, 10, 200]);
    assert_eq!(row(Wrap::Clamp), [10, 10, 10, 200, 200, 200]);
    assert_eq!(row(Wrap::Mirror), [200, 10, 10, 200, 200, 10]);
}

#[test]
fn magnifying_blends_in_linear_light_or_takes_the_nearest_texel() {
    let row = |magnify| {
        textured_row(&[0, 255], Sampler { magnify, ..Sampler::default() }, Affine2::IDENTITY, 4)
    };
    // A quarter and three quarters, in sRGB.
    assert_eq!(row(Filter::Linear), [137, 137, 225, 225]);
    assert_eq!(row(Filter::Nearest), [0, 0, 255, 255]);
}

#[test]
fn the_mip_level_is_the_logarithm_of_the_texels_in_a_pixel() {
    // One pixel, on a white texel: the levels have 1, a half, and a quarter there.
    let shown = |mip, level: f32| {
        let sampler = Sampler { minify: Filter::Nearest, mip, ..Sampler::default() };
        let width = level.exp2() / 4.0;
        let transform =
            Affine2::from_cols(width * Vec2::X, Vec2::ZERO, Vec2::X * (0.125 - width / 2.0));
        textured_row(&[255, 0, 0, 0], sampler, transform, 1)[0]
    };
    let (linear, nearest) = (Some(Filter::Linear), Some(Filter::Nearest));
    assert_eq!([0.5, 1.0, 2.0, 5.0].map(|level| shown(linear, level)), [225, 188, 137, 137]);
    assert_eq!([0.4, 0.6, 1.6].map(|level| shown(nearest, level)), [255, 188, 137]);
    assert_eq!(shown(None, 2.0), 255);
}

#[test]
fn a_texture_reads_its_own_set_of_coordinates() {
    let mut scene = Scene::new();
    let texture = Texture { uv_set: 1, ..strip(&mut scene, &[[255, 0, 0, 0], [0, 0, 255, 0]]) };
    let mut quad = shapes::quad([2.0, 2.0]);
    quad.uvs[1] = vec![Vec2::splat(0.75); 4];
    let glowing =
        Material { emissive: Vec3::splat(0.5), emissive_texture: Some(texture), ..chalk() };
    put(&mut scene, quad, glowing, DVec3::ZERO);
    assert_shows(at_origin(&scene), [0.0, 0.0, 0.5]);
}

#[test]
fn a_normal_map_tilts_right_and_up_and_mirrors_with_its_mesh() {
    let normal = |scale: [f32; 3], normal_scale, has_tangents: bool| {
        let mut scene = Scene::new();
        // Decodes to (0.6, 0.2, 1).
        let normal_texture = Some(strip(&mut scene, &[[204, 153, 255, 255]]));
        let mut quad = shapes::quad([2.0, 2.0]);
        quad.tangents.retain(|_| has_tangents);
        let material = Material { normal_texture, normal_scale, double_sided: true, ..chalk() };
        put(&mut scene, quad, material, Transform::new(DVec3::ZERO, Quat::IDENTITY, scale.into()));
        let normal = draw(&scene, &head_on(1)).normals[0];
        (normal / normal.z * 100.0).round().truncate().to_array()
    };
    assert_eq!(normal([1.0; 3], 1.0, true), [60.0, 20.0]);
    assert_eq!(normal([1.0; 3], 0.5, true), [30.0, 10.0]);
    assert_eq!(normal([-1.0, 1.0, 1.0], 1.0, true), [-60.0, 20.0]);
    // Half a turn shows the back, where the whole of (-0.6, 0.2, -1) is negated.
    assert_eq!(normal([-1.0, 1.0, -1.0], 1.0, true), [60.0, -20.0]);
    assert_eq!(normal([1.0; 3], 1.0, false), [0.0, 0.0]);
}

#[test]
fn one_linear_image_gives_occlusion_in_red_roughness_in_green_and_metal_in_blue() {
    let mut scene = Scene::new();
    let texture = Some(strip(&mut scene, &[[51, 153, 255, 255]]));
    let material = Material {
        metallic_roughness_texture: texture,
        occlusion_texture: texture,
        occlusion_strength: 0.5,
        ..Material::default()
    };
    put(&mut scene, shapes::quad([2.0, 2.0]), material, DVec3::ZERO);
    shine(&mut scene, white(LightKind::Directional, 0.5), DVec3::Z);
    let view = View { environment: Environment::uniform(Vec3::splat(0.5)), ..head_on(1) };
    // Occlusion dims the environment alone. At this roughness one bounce returns 82.5% of the light.
    let highlight = 0.5 / 0.825 / (4.0 * std::f32::consts::PI * 0.6_f32.powi(4));
    assert_grey(draw(&scene, &view).color[0], 0.5 * 0.6 + highlight);
}
