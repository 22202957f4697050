use claykiln_scene::{
    bounds::Aabb,
    demo::shapes,
    scene::*,
    view::{Background, Camera, Labels, Projection, ToneMap, View},
};
use glam::{DVec3, Quat, UVec2, Vec3};

fn matte() -> Material {
    Material::plain(Vec3::new(0.6, 0.25, 0.1), 0.0, 0.6)
}

fn add(
    scene: &mut Scene,
    geometry: Geometry,
    material: Material,
    at: impl Into<Transform>,
) -> NodeId {
    let primitive = Primitive::new(
        scene.add_geometry(geometry).unwrap(),
        scene.add_material(material).unwrap(),
    );
    let mesh = scene.add_mesh([primitive]).unwrap();
    scene.add_node(Node::at(at).with_mesh(mesh)).unwrap()
}

fn ball() -> Geometry {
    shapes::sphere(0.5, 16)
}

fn only(geometry: Geometry) -> Scene {
    let mut scene = Scene::new();
    add(&mut scene, geometry, matte(), DVec3::ZERO);
    scene
}

/// The ball, and one thing more.
fn beside(geometry: Geometry, material: Material, at: impl Into<Transform>) -> Scene {
    let mut scene = only(ball());
    add(&mut scene, geometry, material, at);
    scene
}

fn inside_out(mut geometry: Geometry) -> Geometry {
    geometry.indices.reverse();
    geometry
}

fn merged(a: &Geometry, b: &Geometry, shift: Vec3) -> Geometry {
    let positions = a.positions.iter().copied().chain(b.positions.iter().map(|it| it + shift));
    let indices =
        a.indices.iter().copied().chain(b.indices.iter().map(|it| it + a.positions.len() as u32));
    Geometry::new(positions.collect(), indices.collect())
}

fn floor(side: f32) -> Geometry {
    shapes::grid([side; 2], [1, 1])
}

fn width(scene: &Scene) -> f64 {
    2.0 * scene.subject(&[0.0]).bounds().half_size().x
}

#[test]
fn what_is_not_drawn_or_is_out_of_scale_is_no_part_of_the_subject() {
    let (far, under) = (DVec3::X * 900.0, DVec3::NEG_Y / 2.0);
    let speck = Geometry::new(vec![Vec3::ZERO, Vec3::X / 500.0, Vec3::Y / 500.0], vec![0, 1, 2]);
    let clear = |alpha_mode| Material { alpha_mode, base_color: Vec3::ONE.extend(0.0), ..matte() };
    let sky = Material { unlit: true, ..matte() };
    let mut with_unused_vertex = ball();
    (with_unused_vertex.normals, with_unused_vertex.tangents, with_unused_vertex.uvs) =
        Default::default();
    with_unused_vertex.positions.push(far.as_vec3());
    let mut all_at_once = beside(floor(100.0), matte(), under);
    add(&mut all_at_once, speck.clone(), matte(), far);
    add(&mut all_at_once, inside_out(shapes::sphere(2000.0, 32)), sky.clone(), DVec3::ZERO);
    for (what, scene) in [
        ("an unused vertex", only(with_unused_vertex)),
        (
            "zero scale",
            beside(ball(), matte(), Transform::new(DVec3::X, Quat::IDENTITY, Vec3::ZERO)),
        ),
        ("a clear blend", beside(ball(), clear(AlphaMode::Blend), DVec3::X)),
        ("a clear mask", beside(ball(), clear(AlphaMode::Mask(0.5)), DVec3::X)),
        ("a speck", beside(speck.clone(), matte(), far)),
        ("a speck of many triangles", beside(shapes::sphere(0.001, 64), matte(), far)),
        ("a speck in the same primitive", only(merged(&ball(), &speck, far.as_vec3()))),
        ("a floor", beside(floor(10.0), matte(), under)),
        ("a floor in the same primitive", only(merged(&ball(), &floor(100.0), under.as_vec3()))),
        ("an unlit sky", beside(inside_out(shapes::sphere(5.0, 32)), sky, DVec3::ZERO)),
        (
            "a two-sided sky",
            beside(
                shapes::sphere(200.0, 16),
                Material { double_sided: true, ..matte() },
                DVec3::ZERO,
            ),
        ),
        ("all at once", all_at_once),
    ] {
        assert!((width(&scene) - 1.0).abs() < 1e-6, "{what}: {}", width(&scene));
    }
}

#[test]
fn a_terrain_a_room_a_lone_plane_and_equals_far_apart_are_framed_whole() {
    let mut terrain = shapes::grid([100.0; 2], [16, 16]);
    terrain.positions.iter_mut().for_each(|it| it.y = 3.0 * (it.x / 9.0).sin() - 4.0);
    for (what, scene, expected) in [
        ("a terrain", beside(terrain, matte(), DVec3::ZERO), 100.0),
        ("a room", beside(inside_out(shapes::cuboid([10.0, 6.0, 10.0])), matte(), DVec3::Y), 10.0),
        ("a plane", only(floor(100.0)), 100.0),
        ("a mat", beside(floor(3.0), matte(), DVec3::NEG_Y), 3.0),
        ("a wall with a knob", beside(shapes::quad([50.0; 2]), matte(), DVec3::ZERO), 50.0),
        ("a shell with a core", beside(shapes::sphere(50.0, 16), matte(), DVec3::ZERO), 100.0),
        ("two balls", beside(ball(), matte(), DVec3::X * 49.0), 50.0),
    ] {
        assert!((width(&scene) - expected).abs() < 1e-4, "{what}: {}", width(&scene));
    }
}

/// The greater of the shares of the width and the height that the usual view's labels span.
fn span(scene: &Scene, size: [u32; 2]) -> f32 {
    let picture =
        crate::render(scene, &View { labels: Labels::ALL, ..View::of(scene, size).plain() })
            .unwrap();
    let covered = (0..).zip(&picture.ids).filter(|it| *it.1 != 0);
    let pixels = covered.map(|(index, _)| UVec2::new(index % size[0], index / size[0]));
    let (min, max) =
        pixels.fold((UVec2::MAX, UVec2::ZERO), |(min, max), it| (min.min(it), max.max(it + 1)));
    assert!(
        (min + max).as_ivec2().distance_squared(UVec2::from(size).as_ivec2()) <= 18,
        "{min} to {max}"
    );
    ((max - min).as_vec2() / UVec2::from(size).as_vec2()).max_element()
}

#[test]
fn the_subject_spans_85_percent_however_it_is_turned_morphed_or_placed() {
    let turned = |geometry, rotation, at| {
        let mut scene = Scene::new();
        add(&mut scene, geometry, matte(), Transform::new(at, rotation, Vec3::ONE));
        scene
    };
    let mut shrinking = ball();
    let offsets = shrinking.positions.iter().map(|it| -0.9 * it).collect();
    shrinking.morph_targets.push(MorphTarget { positions: offsets, ..MorphTarget::default() });
    let mut morphed = only(shrinking);
    morphed.set_morph_weights(morphed.nodes.id_of(0), &[1.0]).unwrap();
    let askew = Quat::from_axis_angle(Vec3::ONE.normalize(), 1.0);
    for (what, scene) in [
        ("turned", turned(ball(), askew, DVec3::ZERO)),
        ("far out", turned(shapes::cuboid([3.0, 0.5, 1.0]), Quat::IDENTITY, DVec3::splat(1e7))),
        ("facing away", turned(shapes::quad([1.0; 2]), Quat::from_rotation_y(3.0), DVec3::ZERO)),
        ("facing down", turned(floor(1.0), Quat::from_rotation_x(3.0), DVec3::ZERO)),
        ("morphed", morphed),
    ] {
        for size in [[120, 90], [60, 120]] {
            assert!((span(&scene, size) - 0.85).abs() < 0.04, "{what}: {}", span(&scene, size));
        }
    }
}

#[test]
fn a_camera_that_sees_nothing_gives_way() {
    let works = |material: Material, at: DVec3, turn_rad: f32, far: f64| {
        let mut scene = Scene::new();
        add(&mut scene, ball(), material, DVec3::ZERO);
        let place = Transform::new(at, Quat::from_rotation_y(turn_rad), Vec3::ONE);
        let lens = Projection::perspective(0.8, 0.1).with_far(far);
        let node = scene.add_node(Node::at(place).with_camera(lens)).unwrap();
        let works = scene.working_camera(&[0.0], 1.0) == Some(node);
        assert_eq!(Some(Camera::of(&scene, 1.0)) == scene.camera(node, 0.0), works);
        works
    };
    let two_sided = || Material { double_sided: true, ..matte() };
    assert!(
        works(matte(), DVec3::Z * 3.0, 0.0, 99.0) && works(two_sided(), DVec3::Z / 9.0, 0.0, 99.0)
    );
    assert!(!works(matte(), DVec3::Z * 3.0, 3.0, 99.0), "it faces away");
    assert!(!works(matte(), DVec3::Z * 3.0, 0.0, 2.0), "its far plane is too near");
    assert!(!works(matte(), DVec3::ZERO, 0.0, 99.0) && !works(two_sided(), DVec3::ZERO, 0.0, 99.0));
}

fn lit(kind: LightKind, intensity: f32) -> Scene {
    let mut scene = beside(floor(1000.0), matte(), DVec3::NEG_Y / 2.0);
    scene
        .add_node(Node::at(DVec3::Z * 7.0).with_light(Light::new(kind, Vec3::ONE, intensity)))
        .unwrap();
    scene
}

#[test]
fn the_exposure_is_zero_until_lights_burn_and_then_follows_them_stop_for_stop() {
    let stops = |kind, intensity| lit(kind, intensity).auto_exposure_stops();
    assert_eq!([0.0, 3.0, 8.0].map(|lux| stops(LightKind::Directional, lux)), [0.0; 3]);
    // 683 lux, nearly head on, makes white 200.
    assert!((stops(LightKind::Directional, 683.0) - (0.6_f32 / 200.0).log2()).abs() < 0.2);
    assert!((stops(LightKind::Point, 5e4) - stops(LightKind::Point, 2e5) - 2.0).abs() < 0.11);

    let mut scene = lit(LightKind::Point, 5e4);
    assert!(scene.auto_exposure_stops() < -8.0);
    scene.remove_lights();
    assert_eq!(scene.auto_exposure_stops(), 0.0);
}

#[test]
fn lights_of_any_strength_leave_the_subject_its_colour_and_the_studio_its_fill() {
    let draw = |scene: &Scene, edit: &dyn Fn(&mut View)| {
        let mut view = View::of(scene, [32, 32]).plain();
        edit(&mut view);
        crate::render(scene, &view).unwrap().color
    };
    let unlit_floor = draw(&lit(LightKind::Directional, 0.0), &|_| {})[0];
    for lux in [683.0, 1e9] {
        let scene = lit(LightKind::Directional, lux);
        let usual = draw(&scene, &|_| {});
        let [red, _, blue, _] = usual[16 * 32 + 14];
        assert!(red > 150 && blue < 130 && usual[0] == unlit_floor, "{lux}: {red} {blue}");
        assert_eq!(draw(&scene, &|view| view.exposure_stops = scene.auto_exposure_stops()), usual);
        assert!(draw(&scene, &|view| view.auto_exposure = false)[16 * 32 + 14][2] > 240);
    }
}

#[test]
fn each_side_of_a_white_box_has_a_shade_of_its_own_in_the_studio() {
    let mut scene = Scene::new();
    add(&mut scene, shapes::cuboid([1.0; 3]), Material::plain(Vec3::ONE, 0.0, 1.0), DVec3::ZERO);
    let picture =
        crate::render(&scene, &View { labels: Labels::ALL, ..View::of(&scene, [32, 32]).plain() })
            .unwrap();
    let shade = |axis: Vec3| {
        picture.color[picture.normals.iter().position(|it| it.dot(axis) > 0.9).unwrap()][0]
    };
    let [top, front, side] = [Vec3::Y, Vec3::Z, Vec3::X].map(shade);
    assert!(top < 245 && top > front + 15 && front > side + 15, "{top} {front} {side}");
}

#[test]
fn a_wholly_unlit_scene_shows_its_own_colours_unless_a_curve_is_asked_for() {
    let middle = |scene: &Scene, tone_map| {
        let camera = Camera::framing(Aabb::around(DVec3::ZERO, DVec3::splat(0.1)), 1.0);
        let camera = Camera::look_at(DVec3::Z, DVec3::ZERO, DVec3::Y, camera.projection);
        crate::render(scene, &View { tone_map, ..View::new(camera, [1, 1]).plain() }).unwrap().color
            [0]
    };
    let mut scene = Scene::new();
    add(&mut scene, ball(), Material { unlit: true, ..Material::default() }, DVec3::ZERO);
    assert_eq!([ToneMap::Auto, ToneMap::Neutral].map(|it| middle(&scene, it)[0]), [255, 240]);
    add(&mut scene, ball(), matte(), DVec3::X * 9.0);
    assert_eq!(middle(&scene, ToneMap::Auto)[0], 240);
}

#[test]
fn a_picture_knows_when_it_shows_nothing() {
    let veil =
        Material { alpha_mode: AlphaMode::Blend, base_color: Vec3::X.extend(0.1), ..matte() };
    for material in [matte(), veil] {
        let mut scene = Scene::new();
        add(&mut scene, ball(), material, DVec3::ZERO);
        for background in [Background::Environment, Background::Transparent] {
            let mut view = View { background, ..View::of(&scene, [8, 8]).plain() };
            assert!(!crate::render(&scene, &view).unwrap().shows_nothing());
            view.camera.world_from_view.translation.y += 9.0;
            assert!(crate::render(&scene, &view).unwrap().shows_nothing());
        }
    }
}
