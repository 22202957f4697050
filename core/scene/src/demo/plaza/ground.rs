//! The paving and the pool.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};

use super::{
    Site, VALID,
    model::{Model, prism, tinted},
};
use crate::{demo::shapes, scene::Mirror};

/// The water's ranges along X and Z.
pub(super) const POOL: [[f32; 2]; 2] = [[-5.0, 5.0], [-27.0, 7.0]];
pub(super) const WATER_LEVEL: f32 = 0.14;

/// Along each side of a panel.
const STONES: u8 = 8;
const STONE_SIDE: f32 = 0.6;

pub(super) fn lay(site: &mut Site) {
    let panels = [(); 3].map(|()| panel(site));
    let side = f32::from(STONES) * STONE_SIDE;
    for row in -15..7_i8 {
        for column in -7..7_i8 {
            let [x, z] = [column, row].map(|index| (f32::from(index) + 0.5) * side);
            let panel = panels[usize::from(site.random.u8(..3))];
            site.place("paving", panel, [x, 0.0, z], 0.0);
        }
    }
    pool(site);
}

/// Grey stones, with a band of pale ones along two sides.
fn panel(site: &mut Site) -> crate::scene::MeshId {
    let mut panel = Model::default();
    for index in 0..STONES * STONES {
        let cell = [index % STONES, index / STONES];
        let color = if cell.contains(&0) {
            Vec3::new(0.72, 0.66, 0.56) * site.between(0.88, 1.0)
        } else {
            let hue =
                Vec3::new(0.36, 0.33, 0.31).lerp([0.46, 0.35, 0.27].into(), site.random.f32());
            hue * site.between(0.78, 1.1)
        };
        let [x, z] =
            cell.map(|index| (f32::from(index) - f32::from(STONES - 1) / 2.0) * STONE_SIDE);
        let stone = tinted(shapes::grid([STONE_SIDE; 2], [1, 1]), |_| color);
        panel.add_at(site.palette.flagstone, stone, [x, 0.0, z]);
    }
    site.mesh(panel)
}

fn pool(site: &mut Site) {
    let [[left, right], [far, near]] = POOL;
    let mut water = Model::default();
    water.block(site.palette.water, POOL[0], [-0.1, WATER_LEVEL], POOL[1]);
    let water = site.mesh(water);
    site.place("water", water, [0.0; 3], 0.0);
    site.scene
        .set_mirror(Some(Mirror::new(DVec3::Y * f64::from(WATER_LEVEL), DVec3::Y)))
        .expect(VALID);

    let section = [[-0.3, 0.0], [0.3, 0.0], [0.3, 0.27], [0.25, 0.32], [-0.25, 0.32], [-0.3, 0.27]];
    let mut kerb = Model::default();
    kerb.add(site.palette.marble, prism(&section, [-0.99, 0.99]));
    let kerb = site.mesh(kerb);
    let middles = |from: f32, to: f32| {
        (0..((to - from) / 2.0) as u8).map(move |index| from + 1.0 + 2.0 * f32::from(index))
    };
    for (x, z) in [(left, far), (right, near)] {
        for z in middles(far, near) {
            site.place("kerb", kerb, [x, 0.0, z], 0.0);
        }
        for x in middles(left, right) {
            site.place("kerb", kerb, [x, 0.01, z], FRAC_PI_2);
        }
    }
}
