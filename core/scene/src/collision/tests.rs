use glam::{Quat, Vec3};
use proptest::{collection::vec, prelude::*};

use super::*;
use crate::{
    demo::shapes,
    scene::{Channel, Clip, Interpolation, Material, Node, Primitive, Property, Track, Transform},
    spatial::tests::{origin, point, seeded},
};

/// A node for each transform and layer mask. Its mesh has a cube of side 2 at each of `parts`.
fn cubes(parts: &[Vec3], nodes: impl IntoIterator<Item = (Transform, u32)>) -> Scene {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::default()).unwrap();
    let part = |&offset: &Vec3| {
        let cube = shapes::translated(shapes::cuboid([2.0; 3]), offset);
        Primitive::new(scene.add_geometry(cube).unwrap(), material)
    };
    let primitives: Vec<_> = parts.iter().map(part).collect();
    let mesh = scene.add_mesh(primitives).unwrap();
    for (transform, layers) in nodes {
        scene.add_node(Node { layers, ..Node::at(transform).with_mesh(mesh) }).unwrap();
    }
    scene
}

fn one_cube() -> Scene {
    cubes(&[Vec3::ZERO], [(Transform::IDENTITY, 1)])
}

fn ray(origin: [f64; 3], direction: [f64; 3], length: f64) -> Shape {
    Shape::Ray { origin: origin.into(), direction: direction.into(), length }
}

fn ball(centre: [f64; 3], radius: f64) -> Shape {
    Shape::Sphere { centre: centre.into(), radius }
}

#[test]
fn touching_counts_and_a_near_miss_does_not() {
    let block = |min: f64, max: f64| Shape::Box(Aabb::new(DVec3::splat(min), DVec3::splat(max)));
    let cases = [
        (ball([4.0, 5.0, 0.0], 5.0), Some(0.0)),
        (ball([4.0, 5.0, 0.0], 4.99), None),
        (ball([0.0; 3], 0.0), Some(0.0)),
        (block(1.0, 2.0), Some(0.0)),
        (block(1.01, 2.0), None),
        (block(0.5, -0.5), None),
        (ray([-4.0, -4.0, 0.0], [0.6, 0.8, 0.0], f64::INFINITY), Some(5.0)),
        (ray([5.0, 1.0, 1.0], [-1.0, 0.0, 0.0], 4.0), Some(4.0)),
        (ray([5.0, 1.0, 1.0], [-1.0, 0.0, 0.0], 3.99), None),
        (ray([5.0, 1.01, 0.0], [-1.0, 0.0, 0.0], 9.0), None),
        (ray([5.0, 0.0, 0.0], [1.0, 0.0, 0.0], 9.0), None),
        (ray([0.0; 3], [0.0, 1.0, 0.0], 0.0), Some(0.0)),
        (ray([f64::NAN, 0.0, 0.0], [0.0, 1.0, 0.0], 9.0), None),
        (ball([f64::NAN, 0.0, 0.0], 9.0), None),
        (block(f64::NAN, 9.0), None),
    ];
    for (shape, expected) in cases {
        let hits = one_cube().collide(&[Query::new(shape)], 0.0);
        assert_eq!(hits.first().map(|hit| hit.distance), expected, "{shape:?}");
    }
}

#[test]
fn a_node_is_hit_once_at_its_nearest_primitive_and_not_between_them() {
    let nodes = [0.0, -20.0].map(|x| (Transform::from(x * DVec3::X), 1));
    let scene = cubes(&[5.0 * Vec3::X, -5.0 * Vec3::X], nodes);
    let shapes = [ball([0.0; 3], 3.0), ray([-30.0, 0.0, 0.0], [1.0, 0.0, 0.0], 99.0)];
    let hit = |node, distance| Hit { query: 1, node: scene.nodes.id_of(node), distance };
    assert_eq!(scene.collide(&shapes.map(Query::new), 0.0), [hit(1, 4.0), hit(0, 24.0)]);
}

#[test]
fn queries_meet_the_pose_of_their_time() {
    let mut scene = one_cube();
    let (times_s, rise) = ([0.0, 1.0].into(), [0.0, 0.0, 0.0, 0.0, 8.0, 0.0].into());
    let rise = Channel::new(
        scene.nodes.id_of(0),
        Property::Translation,
        Interpolation::Linear,
        times_s,
        rise,
    );
    let clip = scene.add_clip(Clip::new(vec![rise])).unwrap();
    scene.play_all(Track::once(clip)).unwrap();
    let down = [Query::new(ray([0.0, 10.0, 0.0], [0.0, -1.0, 0.0], 99.0))];
    assert_eq!([0.0, 0.5].map(|time_s| scene.collide(&down, time_s)[0].distance), [9.0, 5.0]);
}

/// The same question as [`Shape::distance_to`], asked another way: a ray tries each face.
fn meets(shape: Shape, cube: Aabb) -> Option<f64> {
    let gaps = |point: DVec3| ((point - cube.centre()).abs() - cube.half_size()).max(DVec3::ZERO);
    match shape {
        Shape::Sphere { centre, radius } => (gaps(centre).length() <= radius).then_some(0.0),
        Shape::Box(other) => gaps(other.centre()).cmple(other.half_size()).all().then_some(0.0),
        Shape::Ray { origin, direction, length } => {
            let faces =
                [cube.min, cube.max].map(|corner| ((corner - origin) / direction).to_array());
            let is_on_cube = |along: &f64| {
                (0.0..=length).contains(along) && gaps(origin + along * direction).length() < 1e-7
            };
            faces.into_iter().flatten().chain([0.0]).filter(is_on_cube).reduce(f64::min)
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn hits_are_those_of_brute_force(
        origin in origin(),
        nodes in vec((point(12.0), point(3.0), point(2.0), 0..8_u32), 0..120),
        queries in vec((0..3, point(14.0), point(6.0), 0..8_u32), 1..24),
    ) {
        let nodes: Vec<_> = nodes.into_iter().map(|(place, turn, scale, layers)| {
            let rotation = Quat::from_scaled_axis(turn.as_vec3());
            (Transform::new(origin + place, rotation, scale.as_vec3()), layers)
        }).collect();
        let queries: Vec<_> = queries.into_iter().map(|(kind, place, reach, layers)| {
            let (centre, (direction, length)) = (origin + place, reach.normalize_and_length());
            let shape = match kind {
                0 => Shape::Sphere { centre, radius: length },
                1 => Shape::Box(Aabb::around(centre, reach.abs())),
                _ => Shape::Ray { origin: centre, direction, length: 5.0 * length },
            };
            Query::new(shape).with_layers(layers)
        }).collect();

        let corners = shapes::cuboid([2.0; 3]).positions;
        let scene = cubes(&[Vec3::ZERO], nodes.clone());
        let mut expected = Vec::new();
        for (node, (transform, layers)) in scene.nodes.ids().zip(&nodes) {
            let placed = |corner: &Vec3| transform.matrix().transform_point3(corner.as_dvec3());
            let cube = Aabb::of_points(corners.iter().map(placed));
            for (at, query) in queries.iter().enumerate() {
                let distance = meets(query.shape, cube).filter(|_| query.layers & layers != 0);
                expected.extend(distance.map(|distance| (at, distance, node)));
            }
        }
        expected.sort_by(|a, b| a.partial_cmp(b).unwrap());

        let hits = scene.collide(&queries, 0.0);
        prop_assert_eq!(hits.len(), expected.len());
        for (hit, (query, distance, node)) in hits.into_iter().zip(expected) {
            prop_assert_eq!((hit.query, hit.node), (query, node));
            prop_assert!((f64::from(hit.distance) - distance).abs() < 1e-4);
        }
    }
}
