use claykiln_scene::{
    collision::{Query, Shape},
    cpu_raster::posed_vertices,
    scene::Mirror,
};
use glam::Quat;
use serde_json::json;

use super::{graphs::graphed, *};

fn moved_by(offset: [f32; 3]) -> Material {
    graphed(json!({}), json!({"vertex_offset": offset}))
}

#[test]
fn an_offset_is_in_the_worlds_axes_and_reads_the_posed_vertex() {
    let moved = |nodes| {
        let mut scene = Scene::new();
        let corner =
            Geometry { normals: vec![Vec3::Y], ..Geometry::new(vec![Vec3::X], vec![0; 3]) };
        let quarter_turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        let transform = Transform::new(DVec3::Z, quarter_turn, Vec3::new(2.0, 2.0, -2.0));
        put(&mut scene, corner, graphed(nodes, json!({"vertex_offset": "held"})), transform);
        posed_vertices(&scene, 0.5)[0][0] - DVec3::new(0.0, 2.0, 1.0)
    };
    for (node, expected) in [
        (json!({"op": "constant", "value": [3, 0, 0]}), [3.0, 0.0, 0.0]),
        (json!({"op": "position"}), [1.0, 0.0, 0.0]),
        (json!({"op": "position", "space": "world"}), [0.0, 2.0, 1.0]),
        (json!({"op": "normal"}), [-1.0, 0.0, 0.0]),
        (json!({"op": "time"}), [0.5; 3]),
    ] {
        let held = json!({"op": "clamp", "in": "node", "low": -9, "high": 9});
        let found = moved(json!({"node": node, "held": held}));
        assert!(found.abs_diff_eq(expected.into(), 1e-5), "{node} gives {found}");
    }
}

#[test]
fn an_object_that_is_moved_into_view_is_drawn_but_collides_where_it_rests() {
    let (mut scene, rest) = (Scene::new(), 50.0 * DVec3::X);
    put(&mut scene, shapes::quad([2.0, 2.0]), moved_by([-50.0, 0.0, 3.0]), rest);
    let picture = draw(&scene, &head_on(1));
    assert_eq!((picture.ids[0], picture.depth[0]), (1, 7.0));
    assert_eq!(scene.bounds(0.0).min, DVec3::new(-1.0, -1.0, -3.0));
    let queries = [DVec3::ZERO, rest].map(|centre| Query::new(Shape::sphere(centre, 4.0)));
    assert_eq!(scene.collide(&queries, 0.0).iter().map(|hit| hit.query).collect::<Vec<_>>(), [1]);
}

#[test]
fn a_shadow_falls_from_where_the_offset_puts_its_caster() {
    for (rest_x, offset_x, radiance) in [(5.0, -5.0, 0.0), (0.0, 5.0, CHALK_RADIANCE)] {
        let mut scene = wall(chalk());
        let behind_the_camera = DVec3::new(rest_x, 0.0, 12.0);
        put(
            &mut scene,
            shapes::quad([2.0, 2.0]),
            moved_by([offset_x, 0.0, 0.0]),
            behind_the_camera,
        );
        shine(&mut scene, white(LightKind::Directional, 1.0), DVec3::Z);
        assert_grey(at_origin(&scene), radiance);
    }
}

#[test]
fn a_mirror_shows_what_is_moved_in_front_of_it() {
    let mut scene =
        wall(Material { planar_reflection: true, ..Material::plain(Vec3::ONE, 1.0, 0.0) });
    scene.set_mirror(Some(Mirror::new(DVec3::ZERO, DVec3::Z))).unwrap();
    // From behind the mirror to behind the camera.
    let lamp = Material { unlit: true, double_sided: true, ..moved_by([0.0, 0.0, 10.5]) };
    put(&mut scene, shapes::quad([2.0, 2.0]), lamp, -1.0 * DVec3::Z);
    assert_grey(at_origin(&scene), 1.0 - 0.0081);
}

#[test]
fn motion_includes_the_change_of_the_offset() {
    let nodes = json!({
        "clock": {"op": "time"},
        "run": {"op": "multiply", "in1": "clock", "in2": [6, 3, 0]},
        "held": {"op": "clamp", "in": "run", "low": -1},
    });
    let scene = wall(graphed(nodes, json!({"vertex_offset": "held"})));
    // In 1/60 s it goes 0.1 right and 0.05 up, at two pixels to the unit.
    let motion = draw(&scene, &head_on(4)).motion[5];
    assert!(motion.abs_diff_eq(Vec2::new(0.2, -0.1), 1e-5), "{motion}");
}
