//! Poses against values worked out from the glTF specification.

mod deforming;
mod keyframes;
mod playback;

use glam::{DVec3, Quat, Vec3};

use super::Pose;
use crate::{
    cpu_raster::{posed_vertices, stray_vertex},
    demo::put,
    scene::{
        Channel, Clip, ClipId,
        Interpolation::{self, CubicSpline, Linear, Step},
        Node, NodeId,
        Property::{self, MorphWeights, Rotation, Scale, Translation},
        Scene, Track, Transform,
    },
};

/// Adds a clip of one channel.
fn clip<const N: usize>(
    scene: &mut Scene,
    (node, property): (NodeId, Property),
    interpolation: Interpolation,
    times_s: &[f32],
    values: &[[f32; N]],
) -> ClipId {
    let values = values.as_flattened().into();
    let channel = Channel::new(node, property, interpolation, times_s.into(), values);
    scene.add_clip(Clip::new(vec![channel])).unwrap()
}

fn about_z(degrees: f32) -> [f32; 4] {
    Quat::from_rotation_z(degrees.to_radians()).to_array()
}

/// Where `point` of `node` is. Posing one node and posing them all must agree on it.
#[track_caller]
fn world(scene: &Scene, node: NodeId, time_s: f32, point: DVec3) -> DVec3 {
    let alone = scene.world_from_node(node, time_s).unwrap();
    assert!(alone.abs_diff_eq(Pose::at(scene, time_s).world_from_node[node.index()], 1e-9));
    alone.transform_point3(point)
}

#[track_caller]
fn assert_near(found: DVec3, expected: impl Into<DVec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 1e-4), "{found}, not {expected}");
}

#[track_caller]
fn assert_at(scene: &Scene, node: NodeId, time_s: f32, expected: [f64; 3]) {
    assert_near(world(scene, node, time_s, DVec3::ZERO), expected);
}

/// The node's X axis has turned this far toward its Y axis.
#[track_caller]
fn assert_turned(scene: &Scene, node: NodeId, time_s: f32, degrees: f64) {
    let [origin, tip] = [DVec3::ZERO, DVec3::X].map(|point| world(scene, node, time_s, point));
    assert_near(tip - origin, DVec3::X.rotate_z(degrees.to_radians()));
}
