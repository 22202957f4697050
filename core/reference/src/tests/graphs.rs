use claykiln_scene::{
    cpu_raster::{
        graph::{Evaluation, Given, Site},
        noise, strips,
        texture::Textures,
    },
    graph::{Graph, Output},
    scene::{AlphaMode, Encoding, Filter, Image, Sampler, Texture, Wrap},
};
use glam::{Affine2, Mat3, Quat, Vec4};
use serde_json::{Value, json};

use super::*;

/// Chalk with a graph.
pub(super) fn graphed(nodes: Value, outputs: Value) -> Material {
    let graph = Graph::from_value(&json!({"version": 1, "nodes": nodes, "outputs": outputs}));
    Material { graph: Some(graph.unwrap()), ..chalk() }
}

/// The first three numbers of a node whose inputs are constants.
fn value_of(node: Value) -> Vec3 {
    let nodes = json!({"node": node, "three": {"op": "convert", "in": "node"}});
    let (material, scene) = (graphed(nodes, json!({"emissive": "three"})), Scene::new());
    let site = Site { uvs: [Vec2::ZERO; 2], color: Vec4::ONE, positions: [Vec3::ZERO; 2] };
    let given = || Given { sites: [site; 3], axes: Mat3::IDENTITY, time_s: 0.0 };
    let textures = Textures::new(&scene, 1.0);
    let mut evaluation = Evaluation::of(&material, &textures, |_| true, given).unwrap();
    evaluation.output(Output::Emissive).unwrap().truncate()
}

#[test]
fn each_node_of_maths_gives_its_value_even_outside_its_usual_domain() {
    let one = |op: &str| json!({"op": op, "in": [-1.25, 0, 2.25]});
    let two = |op: &str| json!({"op": op, "in1": [-3, 4, 9], "in2": [2, 0, 0.5]});
    for (node, expected) in [
        (two("add"), [-1.0, 4.0, 9.5]),
        (two("subtract"), [-5.0, 4.0, 8.5]),
        (two("multiply"), [-6.0, 0.0, 4.5]),
        (two("divide"), [-1.5, 0.0, 18.0]),
        (two("modulo"), [1.0, 0.0, 0.0]),
        (two("power"), [0.0, 1.0, 3.0]),
        (two("min"), [-3.0, 0.0, 0.5]),
        (two("max"), [2.0, 4.0, 9.0]),
        (two("dotproduct"), [-1.5; 3]),
        (two("crossproduct"), [2.0, 19.5, -8.0]),
        (one("absval"), [1.25, 0.0, 2.25]),
        (one("floor"), [-2.0, 0.0, 2.0]),
        (one("fract"), [0.75, 0.0, 0.25]),
        (one("sqrt"), [0.0, 0.0, 1.5]),
        (one("sin"), [-0.948_985, 0.0, 0.778_073]),
        (one("cos"), [0.315_322, 1.0, -0.628_174]),
        (one("clamp"), [0.0, 0.0, 1.0]),
        (json!({"op": "mix", "fg": 4, "bg": 2, "mix": [0, 0.25, 2]}), [2.0, 2.5, 6.0]),
        (
            json!({"op": "smoothstep", "in": 1, "low": [0, 4, 1], "high": [4, 0, 1]}),
            [0.15625, 0.84375, 1.0],
        ),
        (json!({"op": "ifgreater", "value1": 1, "in1": 5, "in2": 6}), [5.0; 3]),
        (json!({"op": "ifgreater", "value1": 0, "in1": 5, "in2": 6}), [6.0; 3]),
        (json!({"op": "normalize", "in": [3, -4]}), [0.6, -0.8, 0.0]),
        (json!({"op": "normalize", "in": [0, 0, 0]}), [0.0; 3]),
        (json!({"op": "magnitude", "in": [3, 4]}), [5.0; 3]),
        (json!({"op": "extract", "in": [1, 2, 3, 4], "index": 3}), [4.0; 3]),
        (json!({"op": "convert", "in": [7, 8], "type": "float"}), [7.0; 3]),
        (json!({"op": "combine3", "in1": 1, "in2": 2, "in3": 3}), [1.0, 2.0, 3.0]),
        (json!({"op": "normalmap", "in": [0.6875, 0.5, 1], "scale": 2}), [0.6, 0.0, 0.8]),
        // Gradient noise is zero on its lattice.
        (json!({"op": "noise3d", "position": [1, -2, 3], "pivot": 0.5}), [0.5; 3]),
    ] {
        let found = value_of(node.clone());
        assert!(found.abs_diff_eq(expected.into(), 1e-5), "{node} gives {found}");
    }
}

#[test]
fn noise_is_even_and_continuous_and_octaves_add_up() {
    let mut rng = fastrand::Rng::with_seed(1);
    let points = [(); 4000].map(|()| Vec3::from([(); 3].map(|()| 40.0 * rng.f32() - 20.0)));
    let mean = |value: &dyn Fn(Vec3) -> f32| points.map(value).iter().sum::<f32>() / 4000.0;
    assert!(mean(&noise::gradient).abs() < 0.02 && (mean(&noise::cell) - 0.5).abs() < 0.02);
    let deviation = mean(&|point| noise::gradient(point).powi(2)).sqrt();
    assert!((deviation - 0.29).abs() < 0.02, "{deviation}");
    for point in points {
        let on_a_wall = point.with_x(point.x.round());
        let [before, after] = [-1e-3, 1e-3].map(|step| noise::gradient(on_a_wall + step * Vec3::X));
        assert!((before - after).abs() < 0.01);
        assert_eq!(noise::cell(point), noise::cell(point.floor() + 0.5));
        let two_octaves = noise::gradient(point) + 0.25 * noise::gradient(3.0 * point);
        assert_eq!(noise::fractal(point, 2, 3.0, 0.25), two_octaves);
    }
}

#[test]
fn outputs_replace_the_materials_own_values_and_are_clamped() {
    let outputs =
        json!({"base_color": 7, "metallic": -1, "roughness": 3, "emissive": [0.25, -1, 0]});
    let own = Material::plain(Vec3::Y, 1.0, 0.2);
    let mut scene = wall(Material { graph: graphed(json!({}), outputs).graph, ..own });
    shine(&mut scene, white(LightKind::Directional, 1.0), DVec3::Z);
    assert_shows(at_origin(&scene), CHALK_RADIANCE + 0.25 * Vec3::X);

    for (given, normal) in [([3, 0, 4], [0.6, 0.0, 0.8]), ([0; 3], [0.0, 0.0, 1.0])] {
        let scene = wall(graphed(json!({}), json!({"normal": given})));
        assert!(draw(&scene, &head_on(1)).normals[0].abs_diff_eq(normal.into(), 1e-6));
    }
}

#[test]
fn a_graph_reads_the_point_that_a_pixel_shows() {
    for (node, expected) in [
        (json!({"op": "position"}), [0.25, 0.0, 0.0]),
        (json!({"op": "position", "space": "world"}), [0.0, 0.0, 0.5]),
        (json!({"op": "normal"}), [0.0, 0.0, 1.0]),
        (json!({"op": "texcoord"}), [0.625, 0.5, 0.0]),
        (json!({"op": "texcoord", "index": 1}), [0.0; 3]),
        (json!({"op": "geomcolor"}), [1.0; 3]),
        (json!({"op": "time"}), [0.125; 3]),
    ] {
        let nodes = json!({"node": node, "three": {"op": "convert", "in": "node"}});
        let material =
            Material { double_sided: true, ..graphed(nodes, json!({"emissive": "three"})) };
        // Half a turn shows its back.
        let turned =
            Transform::new([0.25, 0.0, 0.5].into(), Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), Vec3::ONE);
        let mut scene = Scene::new();
        put(&mut scene, shapes::quad([2.0, 2.0]), material, turned);
        assert_shows(draw(&scene, &View { time_s: 0.125, ..head_on(1) }).color[0], expected);
    }
}

#[test]
fn an_image_takes_its_mip_level_from_its_own_coordinates_or_else_follows_its_texture() {
    let row = |image: Value, scale: f32| {
        let mut scene = Scene::new();
        let stripes = Image::from_fn(UVec2::new(2, 1), |texel| [102 * texel.x as u8; 4]);
        let transform = Affine2::from_translation(0.5 * Vec2::X);
        let texture = Texture { transform, ..Texture::new(scene.add_image(stripes)) };
        let scaled = json!({"op": "multiply", "in1": "uv", "in2": [scale, 0]});
        let nodes = json!({"uv": {"op": "texcoord"}, "scaled": scaled, "image": image});
        let graph_textures = [("stripes".into(), texture)].into();
        let material = Material { graph_textures, ..graphed(nodes, json!({"emissive": "image"})) };
        put(&mut scene, shapes::quad([2.0, 2.0]), material, DVec3::ZERO);
        draw(&scene, &head_on(2)).color
    };
    let plain = json!({"op": "image", "file": "stripes", "type": "float"});
    let computed = json!({"op": "image", "file": "stripes", "type": "float", "texcoord": "scaled"});
    for (found, expected) in [
        (row(plain, 1.0), [0.4, 0.0]),
        (row(computed.clone(), 1.0), [0.0, 0.4]),
        (row(computed, 5.0), [0.2, 0.2]),
    ] {
        assert_grey(found[0], expected[0]);
        assert_grey(found[1], expected[1]);
    }
}

#[test]
fn a_graphs_alpha_masks_and_blends() {
    let with = |alpha_mode| {
        let nodes = json!({"uv": {"op": "texcoord"}, "u": {"op": "extract", "in": "uv"}});
        let material = Material { alpha_mode, ..graphed(nodes, json!({"alpha": "u"})) };
        let picture = draw(&wall(material), &head_on(2));
        [0, 1].map(|x| (picture.color[x][3], picture.ids[x]))
    };
    assert_eq!(with(AlphaMode::Opaque), [(255, 1), (255, 1)]);
    assert_eq!(with(AlphaMode::Mask(0.3)), [(0, 0), (255, 1)]);
    assert_eq!(with(AlphaMode::Blend), [(64, 0), (191, 1)]);
}

/// Slices of 2×2 texels. Red counts the slices, green the columns and blue the rows, each by 12.
fn counting(slices: u32) -> Image {
    let texel = |UVec2 { x, y }| [y / 2, x, y % 2, 0].map(|count| 12 * count as u8);
    Image::from_fn(UVec2::new(2, 2 * slices), texel)
}

#[track_caller]
fn assert_counts(found: Vec4, expected: [f32; 3]) {
    let found = found.truncate() * 255.0 / 12.0;
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found}, not {expected:?}");
}

#[test]
fn a_volume_is_filtered_between_slices_and_wraps_in_w_as_in_v() {
    let read = |wrap, magnify, uvw: [f32; 3]| {
        let sampler = Sampler { wrap: [Wrap::Clamp, wrap], magnify, ..Sampler::default() };
        strips::volume(&counting(4), sampler, Encoding::Linear, uvw.into())
    };
    assert_counts(read(Wrap::Repeat, Filter::Linear, [0.5, 0.75, 0.4375]), [1.25, 0.5, 1.0]);
    assert_counts(read(Wrap::Repeat, Filter::Linear, [0.0, 0.0, 0.0]), [1.5, 0.0, 0.5]);
    assert_counts(read(Wrap::Clamp, Filter::Linear, [0.0, 0.0, 0.0]), [0.0; 3]);
    assert_counts(read(Wrap::Mirror, Filter::Nearest, [0.6, 0.4, 1.3]), [2.0, 1.0, 0.0]);
}

#[test]
fn a_cubes_faces_are_turned_as_vulkans_and_filtered_across_their_edges() {
    let read = |magnify, direction: [f32; 3]| {
        let sampler = Sampler { magnify, ..Sampler::default() };
        strips::cube(&counting(6), sampler, Encoding::Linear, direction.into())
    };
    // Toward the top right texel of each face.
    let top_right = [[2, 1, -1], [-2, 1, 1], [1, 2, -1], [1, -2, 1], [1, 1, 2], [-1, 1, -2]]
        .map(|it| it.map(|n| n as f32));
    for (face, direction) in top_right.into_iter().enumerate() {
        assert_counts(read(Filter::Nearest, direction), [face as f32, 1.0, 0.0]);
        assert_counts(read(Filter::Linear, direction), [face as f32, 1.0, 0.0]);
    }
    // Between the top left of +X and the top right of +Z; then with the bottom right of +Y too.
    assert_counts(read(Filter::Linear, [2.0, 1.0, 2.0]), [2.0, 0.5, 0.0]);
    assert_counts(read(Filter::Linear, [1.0; 3]), [2.0, 2.0 / 3.0, 1.0 / 3.0]);
    assert_counts(read(Filter::Linear, [0.0; 3]), [4.0, 0.5, 0.5]);
}
