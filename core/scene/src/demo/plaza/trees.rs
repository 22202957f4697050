//! Trees and shrubs, as clouds of alpha-masked cards.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};

use super::{
    Site,
    model::{Model, rod, tinted, turned},
    standing,
};
use crate::{
    demo::shapes,
    scene::{MeshId, Node},
};

const SPRING_GREEN: Vec3 = Vec3::new(0.2, 0.33, 0.05);
const DARK_GREEN: Vec3 = Vec3::new(0.06, 0.14, 0.04);
const BLOSSOM: Vec3 = Vec3::new(0.8, 0.1, 0.22);

pub(super) fn plant(site: &mut Site) {
    let (broadleaf, cypress, urn) = (broadleaf(site), cypress(site), urn(site));
    let mut put = |name, mesh, x: f32, z: f32| {
        let transform = standing([x, 0.0, z], site.between(0.0, TAU), site.between(0.88, 1.12));
        site.node(name, Node::at(transform).with_mesh(mesh));
    };
    for z in [-36.0, -23.0, -10.0] {
        put("tree", broadleaf, -13.5, z);
    }
    for z in [-36.0, -21.0] {
        put("tree", broadleaf, 14.5, z);
    }
    for [x, z] in [[-14.0, -48.0], [14.0, -48.0], [-27.0, -44.0], [-28.0, -36.0], [-27.0, -27.0]] {
        put("cypress", cypress, x, z);
    }
    for z in [-27.0, -19.0, -11.0, -3.0] {
        put("urn", urn, -6.0, z);
        put("urn", urn, 6.0, z);
    }
}

fn broadleaf(site: &mut Site) -> MeshId {
    let mut tree = Model::default();
    let fork = Vec3::new(0.1, 2.6, 0.0);
    tree.add(site.palette.wood, rod((Vec3::ZERO, 0.22), (fork, 0.15)));
    let planter = [[0.0, 0.3], [0.9, 0.3], [0.9, 0.4], [1.1, 0.4], [1.1, 0.0]];
    tree.add(site.palette.marble, turned(&planter, 24));
    for _ in 0..16 {
        let outward = direction(site);
        let tip = Vec3::Y * 4.6 + outward.with_y(outward.y.abs() * 1.3 - 0.35) * 1.9;
        tree.add(site.palette.wood, rod((fork, 0.08), (tip, 0.02)));
        let color = SPRING_GREEN * site.between(0.75, 1.15);
        foliage(site, &mut tree, (tip, Vec3::new(1.05, 0.75, 1.05)), (110, 0.55), color);
    }
    site.mesh(tree)
}

fn cypress(site: &mut Site) -> MeshId {
    let mut tree = Model::default();
    tree.add(site.palette.wood, rod((Vec3::ZERO, 0.25), (Vec3::Y * 9.0, 0.05)));
    for (height, radius) in [(3.0, 1.05), (5.0, 1.1), (7.0, 0.9), (9.0, 0.6), (10.8, 0.25)] {
        let clump = (Vec3::Y * height, Vec3::new(radius, 1.9, radius));
        foliage(site, &mut tree, clump, (170, 0.75), DARK_GREEN);
    }
    site.mesh(tree)
}

fn urn(site: &mut Site) -> MeshId {
    let mut urn = Model::default();
    let bowl = [[0.0, 0.8], [0.44, 0.85], [0.36, 0.76], [0.33, 0.5], [0.1, 0.33], [0.22, 0.2]];
    urn.add(site.palette.marble, shapes::lathe(&bowl, 20));
    urn.slab(site.palette.marble, 0.3, [0.0, 0.2]);
    foliage(site, &mut urn, (Vec3::Y * 1.02, Vec3::new(0.42, 0.26, 0.42)), (70, 0.3), SPRING_GREEN);
    foliage(site, &mut urn, (Vec3::Y * 1.08, Vec3::new(0.5, 0.32, 0.5)), (70, 0.14), BLOSSOM);
    site.mesh(urn)
}

/// Adds `count` cards of one `side` near the surface of an ellipsoid.
fn foliage(
    site: &mut Site,
    model: &mut Model,
    (centre, radii): (Vec3, Vec3),
    (count, side): (u32, f32),
    color: Vec3,
) {
    for _ in 0..count {
        let (outward, depth) = (direction(site), site.between(0.55, 1.0));
        let facing = (outward + 1.2 * direction(site)).normalize();
        let turn = Quat::from_rotation_arc(Vec3::Z, facing);
        let place = Affine3A::from_rotation_translation(turn, centre + outward * radii * depth);
        let mut card = shapes::transformed(shapes::quad([side; 2]), place);
        // Both faces take the clump's normal, so that it is shaded as one soft mass. A double-sided
        // material would turn that normal round on the back.
        card.normals.fill((outward + 0.3 * facing + 0.3 * Vec3::Y).normalize());
        card.indices.extend(card.indices.clone().into_iter().rev());
        let shade = depth * (0.85 + 0.25 * outward.y);
        model.add(site.palette.leaves, tinted(card, |_| color * shade));
    }
}

/// A unit vector, with every direction as likely.
fn direction(site: &mut Site) -> Vec3 {
    let y = site.between(-1.0, 1.0);
    Vec3::new((1.0 - y * y).sqrt(), y, 0.0).rotate_y(site.between(0.0, TAU))
}
