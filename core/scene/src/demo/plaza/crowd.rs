//! Skinned people who walk in loops. Each faces +Z, and is carried by a node that follows its route.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use super::{
    Site, VALID,
    model::{Model, tinted},
    noise::ramp,
    standing,
};
use crate::{
    demo::shapes,
    scene::{
        Channel, Clip, Geometry, Influences, Interpolation, Node, NodeId, Property, Skin, Track,
    },
};

/// Two steps take a second and cover this many metres, so that the feet do not slide.
const STRIDE: f32 = 1.35;

/// A loop of two straights and two round ends.
struct Route {
    /// In X and Z.
    middle: [f32; 2],
    /// Of the ends. A negative one goes round the other way.
    radius: f32,
    half_straight: f32,
    turn_rad: f32,
    /// Of each person who walks it.
    copies: u8,
}

const ROUTES: [Route; 6] = [
    Route { middle: [9.4, -14.0], radius: 1.0, half_straight: 20.0, turn_rad: 0.0, copies: 3 },
    Route { middle: [12.1, -14.0], radius: -0.7, half_straight: 22.0, turn_rad: 0.0, copies: 3 },
    Route { middle: [-9.6, -14.0], radius: -1.2, half_straight: 20.0, turn_rad: 0.0, copies: 3 },
    Route { middle: [-17.0, -18.0], radius: 1.2, half_straight: 22.0, turn_rad: 0.0, copies: 2 },
    Route { middle: [0.0, -30.4], radius: 0.9, half_straight: 6.0, turn_rad: 1.57, copies: 2 },
    Route { middle: [0.0, -40.3], radius: -1.5, half_straight: 15.0, turn_rad: 1.57, copies: 3 },
];
const PEOPLE_A_ROUTE: u8 = 4;

const COATS: [[f32; 3]; 7] = [
    [0.45, 0.06, 0.05],
    [0.8, 0.78, 0.7],
    [0.04, 0.09, 0.22],
    [0.6, 0.36, 0.08],
    [0.07, 0.17, 0.13],
    [0.3, 0.45, 0.62],
    [0.17, 0.06, 0.09],
];
const TROUSERS: [[f32; 3]; 3] = [[0.03, 0.05, 0.11], [0.4, 0.32, 0.2], [0.04, 0.04, 0.04]];
const COMPLEXIONS: [[f32; 3]; 4] =
    [[0.66, 0.4, 0.28], [0.16, 0.08, 0.05], [0.5, 0.28, 0.16], [0.33, 0.17, 0.09]];
const HAIR: [[f32; 3]; 5] =
    [[0.02; 3], [0.1, 0.04, 0.02], [0.02; 3], [0.4, 0.26, 0.08], [0.4, 0.4, 0.38]];

/// A limb of two bones. Joint 0 is the pelvis, and each limb's two follow in this order.
struct Limb {
    /// The hip or shoulder.
    root: Vec3,
    /// The height of the knee or elbow.
    bend: f32,
    is_leg: bool,
    phase_rad: f32,
}

const PELVIS: Vec3 = Vec3::new(0.0, 0.92, 0.0);
const LIMBS: [Limb; 4] = [
    Limb { root: Vec3::new(0.09, 0.92, 0.0), bend: 0.5, is_leg: true, phase_rad: 0.0 },
    Limb { root: Vec3::new(-0.09, 0.92, 0.0), bend: 0.5, is_leg: true, phase_rad: PI },
    Limb { root: Vec3::new(0.205, 1.39, 0.0), bend: 1.12, is_leg: false, phase_rad: PI },
    Limb { root: Vec3::new(-0.205, 1.39, 0.0), bend: 1.12, is_leg: false, phase_rad: 0.0 },
];

pub(super) fn gather(site: &mut Site) {
    let mut outfits = 0..;
    for route in &ROUTES {
        let Route { middle: [x, z], turn_rad, copies, .. } = *route;
        let ground = site.node("route", Node::at(standing([x, 0.0, z], turn_rad, 1.0)));
        for (person, outfit) in (0..PEOPLE_A_ROUTE).zip(&mut outfits) {
            let walker = site.node("walker", Node::default().with_parent(ground));
            let (pelvis, steps) = figure(site, walker, outfit);
            let [lap, steps] = [route.channels(walker).into(), steps]
                .map(|channels| site.scene.add_clip(Clip::new(channels)).expect(VALID));
            // A copy keeps the start that the original had when it was made.
            for copy in (0..copies).rev() {
                let slot = f32::from(copy * PEOPLE_A_ROUTE + person) + site.between(0.0, 0.8);
                let start_s = route.duration_s() * slot / f32::from(copies * PEOPLE_A_ROUTE);
                for (node, clip) in [(walker, lap), (pelvis, steps)] {
                    site.scene.play(node, Track::looping(clip).timed(start_s, 1.0)).expect(VALID);
                }
                if copy > 0 {
                    site.scene.duplicate(walker, Some(ground)).expect(VALID);
                }
            }
        }
    }
}

impl Route {
    fn length(&self) -> f32 {
        TAU * self.radius.abs() + 4.0 * self.half_straight
    }

    fn duration_s(&self) -> f32 {
        self.length() / STRIDE
    }

    /// The point and the heading after `distance`.
    fn after(&self, distance: f32) -> (Vec3, f32) {
        let Self { radius, half_straight, .. } = *self;
        let half_laps = (2.0 * distance / self.length()).floor();
        let along = distance - half_laps * self.length() / 2.0;
        let turn_rad = -(along - 2.0 * half_straight).max(0.0) / radius;
        let straight = Vec3::Z * (along - half_straight).min(half_straight);
        let point = straight + (Vec3::X * radius).rotate_y(turn_rad);
        (point.rotate_y(PI * half_laps), turn_rad + PI * half_laps)
    }

    fn channels(&self, walker: NodeId) -> [Channel; 2] {
        let after = |share: f32| self.after(share * self.length());
        let keys = (self.length() * 3.0) as u16;
        let heading = |share| Quat::from_rotation_y(after(share).1).to_array();
        [
            sampled(walker, Property::Translation, self.duration_s(), keys, |s| after(s).0.into()),
            sampled(walker, Property::Rotation, self.duration_s(), keys, heading),
        ]
    }
}

/// A channel from `value`, which is given shares of the duration from 0 to 1.
fn sampled<const N: usize>(
    node: NodeId,
    property: Property,
    duration_s: f32,
    intervals: u16,
    value: impl Fn(f32) -> [f32; N],
) -> Channel {
    let shares = (0..=intervals).map(|key| f32::from(key) / f32::from(intervals));
    let times_s: Arc<[f32]> = shares.clone().map(|share| share * duration_s).collect();
    Channel::new(node, property, Interpolation::Linear, times_s, shares.flat_map(value).collect())
}

/// Adds a skeleton and its body under `walker`. Returns the pelvis, and the channels of two steps.
fn figure(site: &mut Site, walker: NodeId, outfit: usize) -> (NodeId, Vec<Channel>) {
    let mut joints = Vec::new();
    let mut joint = |name, (parent, parent_at): (NodeId, Vec3), at: Vec3| {
        let node = site.node(name, Node::at((at - parent_at).as_dvec3()).with_parent(parent));
        joints.push((node, Affine3A::from_translation(-at)));
        (node, at)
    };
    let pelvis = joint("pelvis", (walker, Vec3::ZERO), PELVIS);
    let bob = |share: f32| (PELVIS + Vec3::Y * 0.02 * ((2.0 * TAU * share).cos() - 1.0)).into();
    let mut channels = vec![sampled(pelvis.0, Property::Translation, 1.0, 16, bob)];
    for limb in &LIMBS {
        let upper = joint("upper limb", pelvis, limb.root);
        let lower = joint("lower limb", upper, limb.root.with_y(limb.bend));
        for (bone, node) in [upper.0, lower.0].into_iter().enumerate() {
            let swing = |share| Quat::from_rotation_x(limb.angles_rad(share)[bone]).to_array();
            channels.push(sampled(node, Property::Rotation, 1.0, 16, swing));
        }
    }
    let mesh = site.mesh(body(site, outfit));
    let skin = Some(site.scene.add_skin(Skin::new(joints)).expect(VALID));
    site.node("person", Node { skin, ..Node::default().with_parent(walker).with_mesh(mesh) });
    (pelvis.0, channels)
}

impl Limb {
    /// How far each bone has swung backward at a share of the stride.
    fn angles_rad(&self, share: f32) -> [f32; 2] {
        let Vec2 { x: forward_speed, y: forward } = Vec2::from_angle(TAU * share + self.phase_rad);
        if self.is_leg {
            [-0.4 * forward - 0.1, 0.1 + 0.8 * (0.9 * forward_speed - 0.4 * forward).max(0.0)]
        } else {
            [-0.35 * forward, -0.35 - 0.2 * forward]
        }
    }
}

fn body(site: &Site, outfit: usize) -> Model {
    let pick = |colors: &[[f32; 3]]| Vec3::from(colors[outfit % colors.len()]);
    let [coat, trousers, complexion, hair] = [&COATS[..], &TROUSERS, &COMPLEXIONS, &HAIR].map(pick);
    let oval = |shape, scale: [f32; 3], at: [f32; 3]| {
        let squashed = shapes::transformed(shape, Affine3A::from_scale(scale.into()));
        shapes::translated(squashed, at)
    };
    let ball = |radii, at| oval(shapes::sphere(1.0, 12), radii, at);
    let mut body = Model::default();
    // `lower` is the joint that takes over from `upper` below the height `bend`.
    let mut add = |shape: Geometry, color: Vec3, [upper, lower]: [u16; 2], bend: f32| {
        let mut shape = tinted(shape, |_| color);
        let influences = shape.positions.iter().map(|position| {
            let share = ramp(bend - 0.08, bend + 0.08, position.y);
            let weights = Vec4::new(share, 1.0 - share, 0.0, 0.0);
            Influences { joints: [upper, lower, 0, 0], weights }
        });
        shape.influences = vec![influences.collect()];
        body.add(if color == complexion { site.palette.skin } else { site.palette.cloth }, shape);
    };

    let hem = if outfit % 4 == 1 { [0.29, 0.55] } else { [0.195, 0.84] };
    let torso = [[0.04, 1.5], [0.2, 1.435], [0.195, 1.33], [0.16, 1.08], [0.19, 0.92], hem];
    add(oval(shapes::lathe(&torso, 14), [1.0, 1.0, 0.68], [0.0; 3]), coat, [0; 2], 0.0);
    add(shapes::lathe(&[[0.042, 1.58], [0.05, 1.46]], 8), complexion, [0; 2], 0.0);
    add(ball([0.08, 0.11, 0.093], [0.0, 1.63, 0.012]), complexion, [0; 2], 0.0);
    add(ball([0.089, 0.1, 0.098], [0.0, 1.66, -0.012]), hair, [0; 2], 0.0);
    for (limb, upper) in LIMBS.iter().zip((1..).step_by(2)) {
        let (x, joints) = (limb.root.x, [upper, upper + 1]);
        let leg = [[0.0, 0.98], [0.09, 0.9], [0.07, 0.6], [0.06, 0.5], [0.06, 0.4], [0.042, 0.06]];
        let arm = [
            [0.0, 1.445],
            [0.042, 1.425],
            [0.056, 1.35],
            [0.043, 1.12],
            [0.042, 1.04],
            [0.033, 0.88],
        ];
        let (profile, color, end, end_color) = if limb.is_leg {
            (leg, trousers, ball([0.05, 0.045, 0.125], [x, 0.045, 0.05]), Vec3::splat(0.03))
        } else {
            (arm, coat, ball([0.025, 0.07, 0.04], [x, 0.83, 0.0]), complexion)
        };
        add(
            shapes::translated(shapes::lathe(&profile, 10), [x, 0.0, 0.0]),
            color,
            joints,
            limb.bend,
        );
        add(end, end_color, joints, limb.bend);
    }
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyone_walks_forward_at_the_pace_of_their_stride() {
        let scene = super::super::scene();
        let walkers = scene.nodes().filter(|(_, node)| node.name.as_deref() == Some("walker"));
        let walkers = Vec::from_iter(walkers.map(|(id, _)| id));
        assert_eq!(walkers.len(), 64);
        for walker in walkers {
            for time_s in (0..80_u8).map(f32::from) {
                let [now, soon] =
                    [time_s, time_s + 0.1].map(|at_s| scene.world_from_node(walker, at_s).unwrap());
                let step = now.inverse().transform_point3(soon.translation).as_vec3();
                assert!(step.distance(Vec3::Z * 0.1 * STRIDE) < 0.04, "{step} at {time_s} s");
            }
        }
    }
}
