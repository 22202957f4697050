//! Putting a mesh together from solids. Flat faces have texture coordinates in metres, so a texture
//! runs on from one solid into the next.

use std::{collections::BTreeMap, f32::consts::PI};

use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::{
    demo::shapes,
    scene::{Geometry, MaterialId},
};

/// The facets of a half-round arch.
const ARCH_FACETS: u8 = 14;

/// Solids, sorted by material.
#[derive(Default)]
pub(super) struct Model(BTreeMap<MaterialId, Vec<Geometry>>);

impl Model {
    pub fn add(&mut self, material: MaterialId, mut shape: Geometry) {
        shape.colors.resize(shape.positions.len(), Vec4::ONE);
        self.0.entry(material).or_default().push(shape);
    }

    pub fn add_at(&mut self, material: MaterialId, shape: Geometry, at: [f32; 3]) {
        self.add(material, shapes::translated(shape, at));
    }

    /// Adds a box from its ranges along X, Y and Z.
    pub fn block(&mut self, material: MaterialId, x: [f32; 2], y: [f32; 2], z: [f32; 2]) {
        self.add(material, prism(&[[x[0], y[0]], [x[1], y[0]], [x[1], y[1]], [x[0], y[1]]], z));
    }

    /// Adds a box that reaches `half` each way from the vertical axis.
    pub fn slab(&mut self, material: MaterialId, half: f32, y: [f32; 2]) {
        self.block(material, [-half, half], y, [-half, half]);
    }

    /// Adds a wall from `x = -half_width` to `half_width`, with a round-headed opening whose curve
    /// starts at the height `spring`.
    pub fn arched_wall(
        &mut self,
        material: MaterialId,
        half_width: f32,
        y: [f32; 2],
        z: [f32; 2],
        (radius, spring): (f32, f32),
    ) {
        self.block(material, [-half_width, -radius], y, z);
        self.block(material, [radius, half_width], y, z);
        for [right, left] in arc(radius, spring) {
            self.add(material, prism(&[left, right, [right[0], y[1]], [left[0], y[1]]], z));
        }
    }

    /// Adds the ring of stones round an arch.
    pub fn archivolt(&mut self, material: MaterialId, radii: [f32; 2], spring: f32, z: [f32; 2]) {
        for (inner, outer) in arc(radii[0], spring).zip(arc(radii[1], spring)) {
            self.add(material, prism(&[inner[0], outer[0], outer[1], inner[1]], z));
        }
    }

    /// Adds a copy of `other`.
    pub fn include(&mut self, other: &Self, transform: Affine3A) {
        for (&material, parts) in &other.0 {
            for part in parts {
                self.add(material, shapes::transformed(part.clone(), transform));
            }
        }
    }

    /// Adds `count` copies of `other`, spread round the vertical axis.
    pub fn ring(&mut self, other: &Self, count: u8) {
        for index in 0..count {
            let turn_rad = 2.0 * PI * f32::from(index) / f32::from(count);
            self.include(other, Affine3A::from_rotation_y(turn_rad));
        }
    }

    pub fn into_parts(self) -> impl Iterator<Item = (MaterialId, Geometry)> {
        self.0.into_iter().map(|(material, parts)| (material, shapes::merge(parts)))
    }
}

/// The ends of each facet of an arch, from right to left.
fn arc(radius: f32, spring: f32) -> impl Iterator<Item = [[f32; 2]; 2]> {
    let point = move |step: u8| {
        let toward = Vec2::from_angle(PI * f32::from(step) / f32::from(ARCH_FACETS));
        (spring * Vec2::Y + radius * toward).to_array()
    };
    (0..ARCH_FACETS).map(move |facet| [point(facet), point(facet + 1)])
}

/// A convex, counter-clockwise `outline` in X and Y, drawn out along a range of Z.
pub(super) fn prism(outline: &[[f32; 2]], [back, front]: [f32; 2]) -> Geometry {
    let at = |&point: &[f32; 2], z| Vec2::from(point).extend(z);
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let sides = sides.map(|(a, b)| vec![at(a, front), at(a, back), at(b, back), at(b, front)]);
    let ends = [
        outline.iter().map(|point| at(point, front)).collect(),
        outline.iter().rev().map(|point| at(point, back)).collect(),
    ];
    shapes::merge(sides.chain(ends).map(face))
}

fn face(corners: Vec<Vec3>) -> Geometry {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
    let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
    let down = right.cross(normal);
    let uvs = corners.iter().map(|corner| Vec2::new(corner.dot(right), corner.dot(down)));
    Geometry {
        normals: vec![normal; corners.len()],
        tangents: vec![right.extend(1.0); corners.len()],
        uvs: [uvs.collect(), Vec::new()],
        indices: (2..corners.len() as u32).flat_map(|last| [0, last - 1, last]).collect(),
        positions: corners,
        ..Geometry::default()
    }
}

/// [`shapes::lathe`], with a crease at every point of `profile`.
pub(super) fn turned(profile: &[[f32; 2]], segments: u32) -> Geometry {
    shapes::merge(profile.windows(2).map(|band| shapes::lathe(band, segments)))
}

/// A tapering rod between two points, each with its radius.
pub(super) fn rod((start, start_radius): (Vec3, f32), (end, end_radius): (Vec3, f32)) -> Geometry {
    let upright = shapes::lathe(&[[end_radius, start.distance(end)], [start_radius, 0.0]], 8);
    let lean = glam::Quat::from_rotation_arc(Vec3::Y, (end - start).normalize());
    shapes::transformed(upright, Affine3A::from_rotation_translation(lean, start))
}

/// `shape`, with a colour for each position.
pub(super) fn tinted(mut shape: Geometry, color: impl Fn(Vec3) -> Vec3) -> Geometry {
    shape.colors = shape.positions.iter().map(|&position| color(position).extend(1.0)).collect();
    shape
}
