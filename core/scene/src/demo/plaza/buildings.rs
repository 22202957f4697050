//! Houses over an arcade, an open loggia, a domed hall and a bell tower. Each is modelled facing +Z.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Vec2, Vec3};

use super::{
    Site,
    model::{Model, prism, rod, turned},
    palette::Palette,
};
use crate::{demo::shapes, scene::MaterialId};

/// Half the width of one arch and its piers.
const HALF_BAY: f32 = 2.0;
const BAY: [f32; 2] = [-HALF_BAY, HALF_BAY];
const ARCADE_HEIGHT: f32 = 5.2;
const STOREY_HEIGHT: f32 = 3.5;
const HOUSE_DEPTH: f32 = 10.0;

pub(super) fn raise(site: &mut Site) {
    let palette = site.palette;
    houses(site, [21.0, -52.0], -FRAC_PI_2, &[(4, 2), (3, 3), (4, 2), (3, 3), (6, 2)]);
    houses(site, [-37.0, -54.0], 0.0, &[(3, 2), (4, 1)]);
    houses(site, [13.0, -54.0], 0.0, &[(3, 2)]);

    let loggia = site.mesh(loggia(&palette));
    for bay in 0..19_u8 {
        let z = 22.0 - 2.0 * HALF_BAY * f32::from(bay);
        site.place("loggia", loggia, [-21.0, 0.0, z], FRAC_PI_2);
    }
    let hall = site.mesh(hall(&palette));
    site.place("hall", hall, [0.0, 0.0, -46.0], 0.0);
    let column = site.mesh(column(&palette));
    for index in 0..8_u8 {
        site.place("column", column, [2.5 * f32::from(index) - 8.75, 1.4, -47.0], 0.0);
    }
    let tower = site.mesh(tower(&palette));
    site.place("tower", tower, [19.0, 0.0, -62.0], 0.0);
}

/// A row of houses, each of so many bays and upper storeys, that runs to the right from `start`.
fn houses(site: &mut Site, start: [f32; 2], turn_rad: f32, sizes: &[(u8, u8)]) {
    let palette = site.palette;
    let arcade = site.mesh(shop_arcade(&palette));
    let (mut at, step) = (Vec2::from(start), 2.0 * HALF_BAY * Vec2::from_angle(-turn_rad));
    for (house, &(bays, storeys)) in sizes.iter().enumerate() {
        let (plaster, shutters) = (palette.plasters[house % 4], palette.shutters[house % 2]);
        let upper = [Window::Balcony, Window::Open, Window::Shut]
            .map(|window| site.mesh(storey(&palette, plaster, shutters, window)));
        let roof = site.mesh(roof(&palette, plaster, HOUSE_DEPTH));
        let height = |storey: u8| ARCADE_HEIGHT + STOREY_HEIGHT * f32::from(storey);
        for bay in 0..bays {
            site.place("arcade", arcade, [at.x, 0.0, at.y], turn_rad);
            for storey in 0..storeys {
                let has_balcony = storey == 0 && bay % 2 == 1;
                let kind = if has_balcony { 0 } else { 1 + usize::from(site.random.u8(..4) == 0) };
                site.place("storey", upper[kind], [at.x, height(storey), at.y], turn_rad);
            }
            site.place("roof", roof, [at.x, height(storeys), at.y], turn_rad);
            at += step;
        }
    }
}

fn arch(palette: &Palette) -> Model {
    let (radius, spring) = (1.5, 2.9);
    let mut arch = Model::default();
    arch.arched_wall(palette.ashlar, HALF_BAY, [0.0, ARCADE_HEIGHT], [-0.7, 0.0], (radius, spring));
    arch.archivolt(palette.marble, [radius - 0.03, radius + 0.26], spring, [-0.3, 0.07]);
    arch.block(palette.marble, [-0.16, 0.16], [4.3, 4.85], [0.0, 0.16]);
    arch.block(palette.marble, BAY, [ARCADE_HEIGHT - 0.22, ARCADE_HEIGHT + 0.02], [-0.1, 0.18]);
    for pier in [[-HALF_BAY, -radius + 0.08], [radius - 0.08, HALF_BAY]] {
        arch.block(palette.marble, pier, [0.0, 0.55], [-0.78, 0.08]);
        arch.block(palette.marble, pier, [spring - 0.22, spring], [-0.78, 0.12]);
    }
    arch
}

fn shop_arcade(palette: &Palette) -> Model {
    let mut bay = arch(palette);
    bay.block(palette.sheltered, BAY, [0.0, ARCADE_HEIGHT], [-HOUSE_DEPTH, -3.5]);
    bay.block(palette.sheltered, BAY, [4.6, ARCADE_HEIGHT], [-3.5, -0.7]);
    bay.block(palette.wood, [-1.2, 1.2], [0.0, 3.1], [-3.5, -3.4]);
    for pane in [[-1.05, -0.06], [0.06, 1.05]] {
        bay.block(palette.glass, pane, [0.7, 2.9], [-3.4, -3.37]);
    }
    bay.add_at(palette.lamplight, shapes::sphere(0.16, 10), [0.0, 3.7, -1.8]);
    bay
}

/// Arches on both sides, so that the sun shines through.
fn loggia(palette: &Palette) -> Model {
    let mut bay = arch(palette);
    let behind = Affine3A::from_translation(Vec3::NEG_Z * 3.6) * Affine3A::from_rotation_y(PI);
    bay.include(&arch(palette), behind);
    bay.include(
        &roof(palette, palette.ashlar, 3.6),
        Affine3A::from_translation(Vec3::Y * ARCADE_HEIGHT),
    );
    bay
}

#[derive(Clone, Copy, PartialEq)]
enum Window {
    Balcony,
    Open,
    Shut,
}

fn storey(palette: &Palette, plaster: MaterialId, shutters: MaterialId, window: Window) -> Model {
    let (sill, head) = (if window == Window::Balcony { 0.25 } else { 0.95 }, 2.75);
    let mut bay = Model::default();
    bay.block(plaster, BAY, [0.0, STOREY_HEIGHT], [-HOUSE_DEPTH, 0.0]);
    bay.block(palette.marble, BAY, [STOREY_HEIGHT - 0.12, STOREY_HEIGHT - 0.01], [0.0, 0.07]);
    bay.block(palette.marble, [-0.68, 0.68], [sill, head + 0.14], [0.0, 0.05]);
    bay.block(palette.marble, [-0.85, 0.85], [head + 0.14, head + 0.28], [0.0, 0.26]);
    bay.block(palette.marble, [-0.8, 0.8], [sill - 0.12, sill], [0.0, 0.2]);
    for (pane, swing) in [([-0.54, -0.03], -0.66), ([0.03, 0.54], 0.66)] {
        bay.block(palette.glass, pane, [sill + 0.08, head - 0.55], [0.05, 0.06]);
        bay.block(palette.glass, pane, [head - 0.5, head], [0.05, 0.06]);
        let leaf = pane.map(|x| if window == Window::Shut { x } else { x + swing });
        bay.block(shutters, leaf, [sill + 0.04, head], [0.07, 0.12]);
    }
    if window == Window::Balcony {
        bay.block(palette.marble, [-1.35, 1.35], [0.04, 0.2], [0.0, 0.95]);
        bay.block(palette.iron, [-1.3, 1.3], [1.15, 1.21], [0.84, 0.9]);
        for bar in 0..17_u8 {
            let x = 0.16 * f32::from(bar) - 1.28;
            bay.block(palette.iron, [x - 0.018, x + 0.018], [0.2, 1.15], [0.85, 0.89]);
        }
        for side in [[-1.3, -1.25], [1.25, 1.3]] {
            bay.block(palette.iron, side, [1.15, 1.21], [0.0, 0.84]);
        }
    }
    bay
}

fn roof(palette: &Palette, gable: MaterialId, depth: f32) -> Model {
    let mut roof = Model::default();
    roof.block(palette.marble, BAY, [0.02, 0.3], [-depth - 0.15, 0.15]);
    for bracket in 0..5_u8 {
        let x = 0.8 * f32::from(bracket) - 1.6;
        roof.block(palette.wood, [x - 0.08, x + 0.08], [0.1, 0.3], [0.15, 0.65]);
    }
    // Sections have the depth along X, and are turned to run along the row.
    let (back, middle, ridge) = (depth + 0.8, depth / 2.0, 0.5 + depth / 4.0);
    let mut sections = Model::default();
    sections.add(
        gable,
        prism(&[[0.0, 0.3], [depth, 0.3], [middle, ridge + 0.1]], BAY.map(|x| 0.995 * x)),
    );
    let (under, over) = ([middle, ridge], [middle, ridge + 0.2]);
    sections.add(palette.roof, prism(&[[-0.8, 0.25], under, over, [-0.8, 0.42]], BAY));
    sections.add(palette.roof, prism(&[under, [back, 0.25], [back, 0.42], over], BAY));
    roof.include(&sections, Affine3A::from_rotation_y(FRAC_PI_2));
    roof
}

/// 8.6 m tall, with a fluted shaft.
fn column(palette: &Palette) -> Model {
    let mut column = Model::default();
    let shaft = shapes::surface([96, 6], |uv| {
        let flute = (uv.x * 16.0 * PI).sin().abs();
        let outward = Vec3::Z.rotate_y(uv.x.fract() * 2.0 * PI);
        let tangent = Vec3::Y.cross(outward);
        let radius = 0.55 - 0.1 * (1.0 - uv.y).powi(2) - 0.035 * flute;
        let normal = (outward + 0.5 * (uv.x * 32.0 * PI).sin() * tangent).normalize();
        shapes::Vertex {
            position: radius * outward + Vec3::Y * (7.8 - 7.4 * uv.y),
            normal,
            tangent,
        }
    });
    column.add(palette.marble, shaft);
    column.slab(palette.marble, 0.72, [0.0, 0.25]);
    column.add_at(palette.marble, shapes::torus(0.55, 0.14, 24), [0.0, 0.38, 0.0]);
    column.add_at(palette.marble, shapes::torus(0.45, 0.07, 24), [0.0, 7.7, 0.0]);
    column.add(palette.marble, shapes::lathe(&[[0.7, 8.35], [0.52, 8.1], [0.44, 7.75]], 24));
    column.slab(palette.marble, 0.72, [8.35, 8.6]);
    column
}

/// Steps, a portico without its columns, and the hall behind them.
fn hall(palette: &Palette) -> Model {
    let across = |half: f32| [-half, half];
    let mut hall = Model::default();
    for step in (0..7_u8).map(f32::from) {
        let (y, front) = ([0.2 * step, 0.2 * (step + 1.0)], 2.8 - 0.42 * step);
        hall.block(palette.marble, across(12.4 - 0.3 * step), y, [-8.0, front]);
    }
    hall.block(palette.ashlar, across(11.0), [0.0, 13.0], [-26.0, -5.5]);
    hall.block(palette.marble, across(11.4), [13.0, 13.5], [-26.4, -5.1]);
    hall.block(palette.sheltered, across(9.2), [1.4, 10.0], [-5.5, -5.3]);
    for (x, half, top) in [(-5.0, 0.8, 5.2), (0.0, 1.1, 7.2), (5.0, 0.8, 5.2)] {
        hall.block(
            palette.marble,
            [x - half - 0.3, x + half + 0.3],
            [1.4, top + 0.4],
            [-5.3, -5.2],
        );
        hall.block(palette.wood, [x - half, x + half], [1.4, top], [-5.2, -5.15]);
    }
    hall.block(palette.marble, across(9.4), [10.0, 11.3], [-5.5, -0.4]);
    hall.block(palette.marble, across(10.0), [11.3, 11.65], [-5.5, 0.2]);
    for dentil in 0..31_u8 {
        let x = 0.6 * f32::from(dentil) - 9.0;
        hall.block(palette.marble, [x - 0.15, x + 0.15], [11.0, 11.3], [-0.4, -0.1]);
    }
    hall.add(palette.ashlar, prism(&[[-9.4, 11.65], [9.4, 11.65], [0.0, 15.0]], [-8.0, -0.6]));
    let rake = prism(&[[10.1, 11.65], [10.1, 12.1], [0.0, 15.6], [0.0, 15.0]], [-8.0, 0.25]);
    let mirror = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    hall.add(palette.marble, shapes::transformed(rake.clone(), mirror));
    hall.add(palette.marble, rake);
    let wreath = shapes::transformed(shapes::torus(0.8, 0.16, 24), facing_front());
    hall.add_at(palette.gold, wreath, [0.0, 13.1, -0.5]);
    hall.include(&dome(palette), Affine3A::from_translation(Vec3::new(0.0, 13.5, -15.0)));
    hall
}

/// Turns what faces up to face +Z.
fn facing_front() -> Affine3A {
    Affine3A::from_rotation_x(FRAC_PI_2)
}

fn dome(palette: &Palette) -> Model {
    let drum = [[7.0, 7.2], [8.1, 6.9], [8.1, 6.5], [7.8, 6.4], [7.8, 6.0], [7.0, 6.0], [7.0, 2.2]];
    let mut dome = Model::default();
    dome.add(palette.marble, turned(&drum, 48));
    dome.add(palette.marble, turned(&[[7.0, 2.2], [7.9, 2.2], [7.9, 0.0]], 48));
    let curve = (0..=14_u8).map(|step| {
        let toward = Vec2::from_angle(FRAC_PI_2 * (1.0 - f32::from(step) / 14.0));
        [7.0 * toward.x.max(0.0), 7.1 + 7.4 * toward.y]
    });
    let curve: Vec<_> = curve.collect();
    dome.add(palette.copper, shapes::lathe(&curve, 48));

    let mut sector = Model::default();
    sector.add_at(palette.marble, turned(&[[0.24, 6.0], [0.3, 2.2]], 10), [7.5, 0.0, 0.0]);
    for piece in curve.windows(2) {
        let [top, bottom] = [piece[0], piece[1]].map(|point| (Vec2::from(point).extend(0.0), 0.13));
        sector.add(palette.copper, rod(bottom, top));
    }
    let mut window = Model::default();
    window.block(palette.glass, [6.9, 7.04], [3.0, 5.3], [-0.42, 0.42]);
    sector.include(&window, Affine3A::from_rotation_y(PI / 20.0));
    dome.ring(&sector, 20);

    let mut post = Model::default();
    post.block(palette.marble, [0.85, 1.1], [14.3, 16.4], [-0.14, 0.14]);
    dome.ring(&post, 8);
    let cap = [[0.0, 18.6], [0.15, 17.6], [0.9, 17.1], [1.3, 16.4], [0.0, 16.4]];
    dome.add(palette.gold, shapes::lathe(&cap, 20));
    dome
}

fn tower(palette: &Palette) -> Model {
    let mut side = Model::default();
    side.arched_wall(palette.marble, 2.4, [27.0, 32.0], [2.0, 2.5], (1.3, 29.8));
    side.block(palette.ashlar, [2.0, 2.7], [0.0, 26.5], [2.0, 2.7]);
    for y in [13.0, 17.5] {
        side.block(palette.glass, [-0.3, 0.3], [y, y + 1.9], [2.5, 2.53]);
    }
    let mut clock = Model::default();
    clock.add(palette.marble, turned(&[[0.0, 0.1], [1.4, 0.1], [1.4, 0.0]], 24));
    clock.add(palette.gold, shapes::torus(1.4, 0.16, 24));
    clock.block(palette.iron, [-0.07, 0.07], [0.1, 0.14], [-1.15, 0.1]);
    clock.block(palette.iron, [-0.8, 0.0], [0.1, 0.15], [-0.08, 0.08]);
    side.include(&clock, Affine3A::from_translation(Vec3::new(0.0, 23.7, 2.5)) * facing_front());
    let slope = prism(&[[-3.0, 0.0], [3.0, 0.0], [0.0, 5.0]], [-0.1, 0.0]);
    let slope = shapes::transformed(slope, Affine3A::from_rotation_x(-(3.0_f32 / 5.0).asin()));
    side.add_at(palette.roof, slope, [0.0, 32.5, 3.0]);

    let mut tower = Model::default();
    tower.ring(&side, 4);
    tower.slab(palette.plasters[1], 2.5, [0.0, 26.5]);
    tower.slab(palette.marble, 3.0, [26.5, 27.0]);
    tower.slab(palette.marble, 2.9, [32.0, 32.5]);
    let bell = [[0.0, 30.6], [0.45, 30.3], [0.55, 29.5], [0.9, 28.9], [0.0, 28.9]];
    tower.add(palette.gold, shapes::lathe(&bell, 16));
    tower.add_at(palette.gold, shapes::sphere(0.35, 12), [0.0, 36.7, 0.0]);
    tower
}
