//! What the simplifier must keep beside the shape: shading, texture, colour and the way it bends.

use claykiln_scene::scene::Geometry;
use glam::{Affine3A, Quat, Vec2, Vec3};
use meshoptimizer_rs::{self as meshopt, Attributes};

/// Each is the error that a change of 1 counts as, in units of the simplified triangles' size.
const NORMAL_WEIGHT: f32 = 0.5;
const COLOR_WEIGHT: f32 = 1.0;
/// For coordinates that are scaled to span 1.
const UV_WEIGHT: f32 = 2.0;
/// For offsets that are scaled by the geometry's size.
const BEND_WEIGHT: f32 = 8.0;
/// How far the probing pose turns each joint.
const PROBE_TURN_RAD: f32 = 0.5;

/// Weighted numbers for each vertex.
pub(super) struct Importance {
    values: Vec<f32>,
    pub weights: Vec<f32>,
    /// A bit for each number whose jumps must stay where they are.
    pub seams: u32,
    /// The positions in the probing pose, if the geometry deforms.
    pub probed: Vec<Vec3>,
}

impl Importance {
    pub fn of(geometry: &Geometry) -> Self {
        let bend = probe_offsets(geometry);
        let size = (2.0 * geometry.bounds().radius() as f32).max(f32::MIN_POSITIVE);
        let [first_uvs, second_uvs] = &geometry.uvs;
        let lists: [(&[f32], usize, f32, bool); 5] = [
            (bytemuck::cast_slice(&geometry.normals), 3, NORMAL_WEIGHT, false),
            (bytemuck::cast_slice(first_uvs), 2, UV_WEIGHT / span(first_uvs), true),
            (bytemuck::cast_slice(second_uvs), 2, UV_WEIGHT / span(second_uvs), true),
            (bytemuck::cast_slice(&geometry.colors), 4, COLOR_WEIGHT, true),
            (bytemuck::cast_slice(&bend), 3, BEND_WEIGHT / size, false),
        ];
        let present = || lists.iter().filter(|(numbers, ..)| !numbers.is_empty());

        let (mut components, mut seams) = (0, 0);
        for &(_, width, _, has_seams) in present() {
            seams |= (u32::from(has_seams) * ((1 << width) - 1)) << components;
            components += width;
        }
        let mut values = Vec::with_capacity(geometry.positions.len() * components);
        for vertex in 0..geometry.positions.len() {
            for &(numbers, width, weight, _) in present() {
                let weighted =
                    numbers[vertex * width..][..width].iter().map(|number| number * weight);
                values.extend(weighted.map(|value| if value.is_finite() { value } else { 0.0 }));
            }
        }
        if components == 0 {
            values.resize(geometry.positions.len(), 0.0);
        }
        let probed = geometry.positions.iter().zip(&bend).map(|(rest, offset)| rest + offset);
        Self { values, weights: vec![1.0; components.max(1)], seams, probed: probed.collect() }
    }

    pub fn attributes(&self) -> Result<Attributes<'_>, meshopt::Error> {
        let components = self.weights.len();
        Attributes::from_interleaved(
            &self.values,
            self.values.len() / components,
            components,
            components,
            0,
        )
    }
}

fn span(uvs: &[Vec2]) -> f32 {
    let corner =
        |pick: fn(Vec2, Vec2) -> Vec2| uvs.iter().copied().reduce(pick).unwrap_or_default();
    (corner(Vec2::max) - corner(Vec2::min)).max_element().max(1e-6)
}

/// How far each vertex moves in a pose that turns every joint and applies every morph target. A
/// surface that is flat at rest needs its vertices where it bends.
pub(super) fn probe_offsets(geometry: &Geometry) -> Vec<Vec3> {
    if geometry.influences.is_empty() && geometry.morph_targets.is_empty() {
        return Vec::new();
    }
    let centre = geometry.bounds().centre().as_vec3();
    let turn_of = |joint: usize| {
        // Steps of the golden angle, so that no two joints turn alike.
        let axis =
            Vec2::from_angle(2.4 * joint as f32).extend((joint % 3) as f32 - 1.0).normalize();
        let rotation = Quat::from_axis_angle(axis, PROBE_TURN_RAD);
        Affine3A::from_rotation_translation(rotation, centre - rotation * centre)
    };
    let turns: Vec<_> = (0..geometry.joints_needed()).map(turn_of).collect();
    let offset = |(vertex, &rest): (usize, &Vec3)| {
        let turned =
            |(joint, weight): (usize, f32)| weight * (turns[joint].transform_point3(rest) - rest);
        // Unequal weights, so that opposite targets do not cancel.
        let morphed = geometry.morph_targets.iter().enumerate().filter_map(|(index, target)| {
            Some(*target.positions.get(vertex)? * (1.0 - 0.5 * (0.618 * index as f32).fract()))
        });
        geometry.joints_of(vertex).map(turned).chain(morphed).sum()
    };
    geometry.positions.iter().enumerate().map(offset).collect()
}
