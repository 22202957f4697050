//! Layers that come and go, and those at the ends of their ranges.

use claykiln_golden::scenes::{self, RED, SceneBuilder, YELLOW, checker, matte};
use claykiln_scene::{
    demo::shapes,
    glam::{UVec2, Vec3},
    scene::{Image, Material, Scene, Texture},
};

use crate::{
    device::{Device, Draw, Renderer, head_on},
    forward::add_ball,
};

on_every_device!(a_material_gains_and_loses_layers, the_ends_of_every_range_give_light);

type Edit<'a> = &'a dyn Fn(&mut Material);

fn a_material_gains_and_loses_layers(renderer: &mut Renderer) {
    let mut stage = SceneBuilder::sunlit();
    stage.floor(4.0);
    let ball = stage.object(shapes::sphere(0.8, 24), matte(RED), [0.0, 0.8, 0.0]);
    let (mut scene, view) = stage.seen_from([0.3, 2.0, 4.0], [0.0, 0.6, 0.0]);
    let id = scene.mesh(scene.node(ball).unwrap().mesh.unwrap()).unwrap()[0].material;
    let squares = Image::from_fn(UVec2::splat(32), checker(8, [[0; 4], [255; 4]]));
    let squares = Some(Texture::new(scene.add_image(squares)));
    let edits: [(&str, Edit); 4] = [
        ("a sheen added", &|m| (m.sheen.color, m.sheen.roughness) = (YELLOW, 0.7)),
        ("its map added", &|m| m.sheen.color_texture = squares),
        ("turned to glass", &|m| m.transmission.strength = 1.0),
        ("plain again", &|m| *m = matte(RED)),
    ];
    for (name, edit) in edits {
        let before = renderer.draw(&scene, &view);
        let mut material = scene.material(id).unwrap().clone();
        edit(&mut material);
        scene.set_material(id, material).unwrap();
        renderer.submit(&scene, &view).unwrap();
        renderer.assert_draws_as_the_reference(name, &scene, &view);
        assert!(renderer.draw(&scene, &view).color != before.color, "{name} changes nothing");
    }
}

/// A pixel that is not a number would be stored as black, or stay so.
fn the_ends_of_every_range_give_light(renderer: &mut Renderer) {
    for (ior, size, share) in [(0.0, 1e6, 1.0), (1.0, 1e-6, 1e-6), (1e6, 1e6, 0.5)] {
        let extreme = scenes::material(|m| {
            (m.ior, m.roughness, m.emissive) = (ior, 0.0, Vec3::ONE);
            (m.specular.color, m.scattering_distance_m) = (Vec3::splat(size), Vec3::X * size);
            (m.clearcoat.strength, m.sheen.color) = (share, Vec3::splat(share));
            (m.iridescence.strength, m.iridescence.ior) = (share, ior.max(1.0));
            (m.iridescence.thickness_nm, m.anisotropy.strength) = (size, share);
            (m.transmission.thickness, m.transmission.attenuation_distance_m) = (size, 1e-6);
            m.transmission.attenuation_color = Vec3::Y;
        });
        for transmission in [0.0, share] {
            let (mut stage, mut surface) = (SceneBuilder::sunlit(), extreme.clone());
            surface.transmission.strength = transmission;
            stage.object(shapes::sphere(1.5, 24), surface, [0.0; 3]);
            let mut view = head_on(16, 1.0);
            view.effects.subsurface = true;
            let colors = renderer.draw(&stage.scene, &view).linear_color;
            assert!(colors.iter().all(|it| it.is_finite() && it.min_element() > 0.3), "{ior}");
        }
    }
}

#[test]
fn glass_in_a_mirror_shows_what_the_mirror_sees_behind_it() {
    let (mut scene, view) = (scenes::find("reflection").unwrap().build)();
    let glass = scenes::material(|m| {
        (m.roughness, m.transmission.strength, m.transmission.thickness) = (0.3, 1.0, 0.5);
    });
    add_ball(&mut scene, glass);
    Device::Hardware.with(|it| it.assert_draws_as_the_reference("mirrored glass", &scene, &view));
}

#[test]
fn a_scene_takes_the_layers_maps_of_one_that_it_appends() {
    let (other, view) = (scenes::find("layer_maps").unwrap().build)();
    let mut scene = Scene::new();
    scene.add_image(Image::from_fn(UVec2::ONE, |_| [0; 4]));
    scene.append(&other, None).unwrap();
    scene.remove_unused();
    let draw = |scene| claykiln_reference::render(scene, &view).unwrap().color;
    assert!(draw(&scene) == draw(&other));
}
