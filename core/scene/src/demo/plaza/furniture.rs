//! Lamps, benches, café tables and the sculpture in the pool.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, DVec3, Vec3};

use super::{
    Site,
    ground::WATER_LEVEL,
    model::{Model, rod, tinted, turned},
    palette::Palette,
};
use crate::{
    demo::shapes,
    scene::{Light, LightKind, Node},
};

const LAMP_HEIGHT: f32 = 3.9;

pub(super) fn set_out(site: &mut Site) {
    let palette = site.palette;
    let [lamp, bench, table, sculpture] =
        [lamp, bench, cafe_table, armillary].map(|model| site.mesh(model(&palette)));
    let glow = Light::new(LightKind::Point, Vec3::new(1.0, 0.62, 0.28), 9.0).with_range(9.0);
    for side in [-1.0, 1.0] {
        for z in [-31.0, -23.0, -15.0, -7.0, 1.0, 9.0] {
            let post = site.place("lamp", lamp, [7.2 * side, 0.0, z], 0.0);
            let flame = Node::at(DVec3::Y * f64::from(LAMP_HEIGHT)).with_parent(post);
            site.node("flame", flame.with_light(glow));
        }
        for z in [-21.0, -13.0, -5.0] {
            site.place("bench", bench, [7.0 * side, 0.0, z], -side * FRAC_PI_2);
        }
    }
    for z in [-29.0, -15.5, -11.0, -6.5, -2.0] {
        let at = [site.between(16.5, 18.0), 0.0, z];
        site.place("table", table, at, z);
    }
    site.place("sculpture", sculpture, [0.0, WATER_LEVEL, -12.0], 0.5);
}

fn lamp(palette: &Palette) -> Model {
    let post = [[0.04, 3.7], [0.06, 1.2], [0.11, 1.1], [0.09, 1.0], [0.13, 0.3], [0.22, 0.2]];
    let mut lamp = Model::default();
    lamp.add(palette.iron, turned(&post, 12));
    lamp.slab(palette.iron, 0.22, [0.0, 0.2]);
    let mut lantern = Model::default();
    lantern.add(palette.lamplight, turned(&[[0.19, 0.2], [0.11, -0.2]], 12));
    lantern.add(palette.iron, turned(&[[0.0, 0.52], [0.05, 0.36], [0.26, 0.2], [0.0, 0.2]], 12));
    lantern.add(palette.iron, turned(&[[0.13, -0.19], [0.03, -0.32]], 12));
    let mut bar = Model::default();
    bar.add(palette.iron, rod(([0.11, -0.2, 0.0].into(), 0.014), ([0.19, 0.2, 0.0].into(), 0.014)));
    lantern.ring(&bar, 6);
    lamp.include(&lantern, Affine3A::from_translation(Vec3::Y * LAMP_HEIGHT));
    lamp.add(palette.iron, rod(([-0.3, 3.3, 0.0].into(), 0.02), ([0.3, 3.3, 0.0].into(), 0.02)));
    lamp
}

fn bench(palette: &Palette) -> Model {
    let mut bench = Model::default();
    for slat in [0.0, 0.14, 0.28] {
        bench.block(palette.wood, [-0.9, 0.9], [0.42, 0.46], [slat - 0.18, slat - 0.07]);
        bench.block(palette.wood, [-0.9, 0.9], [0.54 + slat, 0.65 + slat], [-0.24, -0.2]);
    }
    for leg in [[-0.78, -0.72], [0.72, 0.78]] {
        bench.block(palette.iron, leg, [0.0, 0.92], [-0.29, -0.24]);
        bench.block(palette.iron, leg, [0.0, 0.42], [0.14, 0.19]);
    }
    bench
}

/// A table and stools under a striped parasol.
fn cafe_table(palette: &Palette) -> Model {
    let mut table = Model::default();
    table.add(palette.iron, rod((Vec3::ZERO, 0.03), (Vec3::Y * 3.1, 0.02)));
    table.add(palette.marble, turned(&[[0.0, 0.76], [0.55, 0.76], [0.55, 0.72]], 20));
    let mut stool = Model::default();
    let seat = [[0.0, 0.46], [0.19, 0.46], [0.19, 0.42], [0.03, 0.4], [0.03, 0.05], [0.16, 0.0]];
    stool.add_at(palette.wood, turned(&seat, 12), [0.9, 0.0, 0.0]);
    table.ring(&stool, 3);
    for gore in 0..12_u8 {
        let outward = |edge: u8| Vec3::X.rotate_y(f32::from(edge) * PI / 6.0);
        let cloth = shapes::surface([1, 4], |uv| {
            let across = outward(gore).lerp(outward(gore + 1), uv.x);
            shapes::Vertex {
                position: across * 1.7 * uv.y + Vec3::Y * (3.0 - 0.7 * uv.y.powf(1.4)),
                normal: (Vec3::Y + 0.5 * uv.y * across).normalize(),
                tangent: Vec3::Y.cross(across).normalize(),
            }
        });
        let color = [[0.55, 0.05, 0.04], [0.85, 0.8, 0.7]][usize::from(gore % 2)];
        table.add(palette.cloth, tinted(cloth, |_| color.into()));
    }
    table
}

/// Gilded rings round a ball, on a pedestal.
fn armillary(palette: &Palette) -> Model {
    let pedestal =
        [[0.0, 0.9], [0.5, 0.9], [0.5, 0.8], [0.3, 0.7], [0.36, 0.3], [0.9, 0.16], [0.9, -0.1]];
    let mut sculpture = Model::default();
    sculpture.add(palette.marble, turned(&pedestal, 32));
    let mut rings = Model::default();
    rings.add(palette.gold, shapes::sphere(0.36, 32));
    rings.add(palette.gold, rod((Vec3::NEG_Y * 1.5, 0.03), (Vec3::Y * 1.9, 0.02)));
    let tilts =
        [(1.3, 0.0, 0.0), (1.3, FRAC_PI_2, 0.0), (1.3, FRAC_PI_2, FRAC_PI_2), (1.1, 0.5, 1.0)];
    for (radius, tilt_rad, turn_rad) in tilts {
        let lie = Affine3A::from_rotation_y(turn_rad) * Affine3A::from_rotation_x(tilt_rad);
        let band = lie * Affine3A::from_scale(Vec3::new(1.0, 2.4, 1.0));
        rings.add(palette.gold, shapes::transformed(shapes::torus(radius, 0.035, 48), band));
    }
    let aloft = Affine3A::from_translation(Vec3::Y * 2.2) * Affine3A::from_rotation_z(-0.45);
    sculpture.include(&rings, aloft);
    sculpture
}
