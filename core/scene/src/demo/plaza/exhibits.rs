//! A row of balls in the pool, one for each layer that a material can have.

use glam::Vec3;

use super::{
    Site, VALID,
    ground::WATER_LEVEL,
    model::{Model, turned},
};
use crate::{
    demo::shapes,
    scene::{Anisotropy, Clearcoat, Iridescence, Material, Sheen, Specular, Transmission},
};

const RADIUS: f32 = 0.4;
const PLINTH_HEIGHT: f32 = 0.5;

pub(super) fn show(site: &mut Site) {
    let profile = [[0.0, 0.56], [0.2, 0.56], [0.11, 0.42], [0.13, 0.15], [0.3, 0.06], [0.3, -0.1]];
    let mut plinth = Model::default();
    plinth.add(site.palette.marble, turned(&profile, 20));
    let plinth = site.mesh(plinth);
    for (index, (name, material)) in (0_u8..).zip(exhibits()) {
        let mut ball = Model::default();
        ball.add(site.scene.add_material(material).expect(VALID), shapes::sphere(RADIUS, 32));
        let ball = site.mesh(ball);
        let from_middle = f32::from(index) - 2.5;
        let (x, z) = (1.35 * from_middle - 0.3, -0.6 - 0.2 * from_middle);
        site.place("plinth", plinth, [x, WATER_LEVEL, z], 0.0);
        site.place(name, ball, [x, WATER_LEVEL + PLINTH_HEIGHT + RADIUS, z], 0.0);
    }
}

fn exhibits() -> [(&'static str, Material); 6] {
    let plain = |color: [f32; 3], metallic, rough| Material::plain(color.into(), metallic, rough);
    let clearcoat = Clearcoat { strength: 1.0, roughness: 0.03, ..Clearcoat::default() };
    let sheen = Sheen { color: Vec3::new(0.5, 0.6, 1.0), roughness: 0.5, ..Sheen::default() };
    let specular = Specular { strength: 0.2, ..Specular::default() };
    let anisotropy = Anisotropy { strength: 0.8, ..Anisotropy::default() };
    let iridescence =
        Iridescence { strength: 1.0, ior: 1.8, thickness_nm: 330.0, ..Iridescence::default() };
    let transmission = Transmission {
        strength: 1.0,
        thickness: RADIUS,
        attenuation_color: Vec3::new(0.7, 0.95, 0.85),
        attenuation_distance_m: 1.0,
        ..Transmission::default()
    };
    let scattering_distance_m = Vec3::new(0.1, 0.04, 0.02);
    [
        ("lacquer", Material { clearcoat, ..plain([0.55, 0.02, 0.02], 0.6, 0.45) }),
        ("velvet", Material { sheen, specular, ..plain([0.03, 0.02, 0.2], 0.0, 0.9) }),
        ("crystal", Material { transmission, ior: 1.55, ..plain([1.0; 3], 0.0, 0.02) }),
        ("brushed steel", Material { anisotropy, ..plain([0.8, 0.8, 0.82], 1.0, 0.25) }),
        ("tempered steel", Material { iridescence, ..plain([0.35; 3], 1.0, 0.15) }),
        ("alabaster", Material { scattering_distance_m, ..plain([0.9, 0.7, 0.55], 0.0, 0.35) }),
    ]
}
