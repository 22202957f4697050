//! Reports from the planner.

use std::num::NonZeroU32;

use claykiln_scene::{
    demo::shapes,
    environment::Environment,
    picture::Picture,
    scene::*,
    view::{Camera, Projection, View},
};
use glam::{DVec3, UVec2, Vec3};

use crate::choices::{Choices, DrawPath, Tier};
use crate::{inspect::*, renderer::Planner};

/// Textured balls 10 m apart along +X. The second is double-sided, the third has another geometry
/// and the fourth a normal map.
fn balls() -> Scene {
    let mut scene = Scene::new();
    let shapes = [6, 7].map(|sides| scene.add_geometry(shapes::sphere(1.0, sides)).unwrap());
    for index in 0..5 {
        let texture = Some(Texture::new(scene.add_image(Image::from_fn(UVec2::ONE, |_| [255; 4]))));
        let material = Material {
            base_color_texture: texture,
            normal_texture: texture.filter(|_| index == 3),
            double_sided: index == 1,
            ..Material::default()
        };
        let primitive =
            Primitive::new(shapes[usize::from(index == 2)], scene.add_material(material).unwrap());
        let mesh = scene.add_mesh([primitive]).unwrap();
        scene.add_node(Node::at(DVec3::X * 10.0 * f64::from(index)).with_mesh(mesh)).unwrap();
    }
    scene
}

fn from(eye: DVec3) -> View {
    let camera = Camera::look_at(eye, eye.with_z(0.0), DVec3::Y, Projection::perspective(1.0, 0.1));
    View::lit_by(Environment::uniform(Vec3::ONE), camera, [64, 64]).plain()
}

fn planner(path: DrawPath, tier: Tier) -> Planner {
    let descriptor_capacity = NonZeroU32::new(8);
    Planner::new(Choices {
        path: Some(path),
        tier: Some(tier),
        descriptor_capacity,
        ..Choices::default()
    })
    .unwrap()
}

#[test]
fn each_batch_says_why_it_ended() {
    use BatchEnd::{Geometry, Last, NoMerging, Shader, State};
    for (path, tier, expected) in [
        (DrawPath::Batched, Tier::Bindless, &[(1, State), (3, Shader), (1, Last)][..]),
        (DrawPath::Batched, Tier::Compat, &[(1, State), (2, Geometry), (1, Shader), (1, Last)]),
        (
            DrawPath::Naive,
            Tier::Bindless,
            &[(1, State), (1, NoMerging), (1, NoMerging), (1, Shader), (1, Last)],
        ),
    ] {
        let report =
            planner(path, tier).plan(&balls(), &from(DVec3::new(20.0, 0.0, 90.0))).unwrap();
        let list = report.batches.iter().find(|list| list.name == "camera opaque").unwrap();
        assert_eq!(Vec::from_iter(list.batches.iter().map(|it| (it.instances, it.end))), expected);
    }
}

#[test]
fn a_descriptor_enters_leaves_and_waits_as_the_camera_passes() {
    let (mut planner, scene) = (planner(DrawPath::Batched, Tier::Bindless), balls());
    let steps = [0.0, 10.0, 10.0].map(|x| {
        let step =
            planner.plan(&scene, &from(DVec3::new(x, 0.0, 4.0))).unwrap().descriptors.remove(0);
        [step.entered, step.left, step.waiting]
            .map(|slots| slots.into_iter().map(|it| it.resource).collect::<String>())
    });
    assert_eq!(
        steps,
        [["image 0", "", ""], ["image 1", "image 0", "image 0"], ["", "", "image 0"]]
    );
}

#[test]
fn passes_name_what_they_touch_and_clones_come_last() {
    let report =
        planner(DrawPath::Batched, Tier::Bindless).plan(&balls(), &from(DVec3::Z * 4.0)).unwrap();
    let shade = report.passes.iter().find(|pass| pass.name == "forward shade").unwrap();
    assert_eq!(
        (shade.draws, &shade.writes[..]),
        (1, &["forward_depths".to_owned(), "radiance".into()][..])
    );
    assert!(
        shade.reads.contains(&"vertices".into())
            && report.images.iter().any(|it| it.name == "radiance")
    );
    let clones: Vec<_> = report.pipelines.iter().map(|pipeline| pipeline.is_clone).collect();
    assert!(clones.is_sorted() && clones.contains(&true) && clones.contains(&false));
}

#[test]
fn a_capture_comes_back_as_it_went() {
    let view = from(DVec3::new(1e7, 2.0, 4.0));
    let color = (0..64 * 64).map(|index: u32| index.to_le_bytes()).collect();
    let capture = Capture {
        origin: Origin { scene: "<b>.glb".into(), ..Origin::default() },
        view: (&view).into(),
        report: planner(DrawPath::Naive, Tier::Bindless)
            .plan(&balls(), &from(DVec3::Z * 4.0))
            .unwrap(),
        picture: Picture { size: view.size, color, ..Picture::default() },
    };
    let read = Capture::from_json(capture.to_json().unwrap().as_bytes()).unwrap();
    assert_eq!(read, capture);
    let camera = read.view.lit_by(view.environment).unwrap().camera;
    assert_eq!(camera.world_from_view, view.camera.world_from_view);
    assert!(
        camera
            .projection
            .clip_from_view(2.0)
            .abs_diff_eq(view.camera.projection.clip_from_view(2.0), 1e-12)
    );
}
