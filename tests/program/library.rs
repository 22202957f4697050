//! The library's calls, which do the same on every backend.

use claykiln::{
    Backend, DeviceError, Error, Picture, Renderer, RendererOptions,
    batch::{self, BatchOptions, Cameras},
    collision::{Query, Shape},
    glam::{DVec3, UVec2, dvec3},
    import,
    scene::{NodeId, Scene},
    view::{Background, ToneMap, View},
};

use crate::folder::*;

/// The square, its node, and the view from the first camera.
pub fn square_in_view() -> (Scene, NodeId, View) {
    let scene = import::from_path(Folder::new().path("square.gltf"), &Default::default());
    let scene = scene.unwrap().scene;
    let square = scene.nodes().find(|(_, node)| node.mesh.is_some()).unwrap().0;
    let mut view = View::new(scene.camera(scene.cameras()[0], 0.0).unwrap(), [48, 32]).plain();
    (view.background, view.tone_map) = (Background::Transparent, ToneMap::None);
    (scene, square, view)
}

fn decoded(picture: &Picture) -> image::RgbaImage {
    image::load_from_memory(&claykiln::encode_png(picture).unwrap()).unwrap().into_rgba8()
}

fn follows_edits_and_answers_questions(backend: Backend, name: &str) {
    let (mut scene, square, mut view) = square_in_view();
    let mut renderer = Renderer::new(&backend.into()).unwrap();
    assert_eq!((renderer.device().backend, renderer.fallback()), (name, None));

    let mut invalid = view.clone();
    invalid.size = UVec2::ZERO;
    renderer.pick(UVec2::ZERO);
    assert!(matches!(renderer.render(&scene, &invalid), Err(Error::Scene(_))));
    assert!(matches!(renderer.submit(&scene, &invalid), Err(Error::Scene(_))));
    assert_eq!(covered(&decoded(&renderer.render(&scene, &view).unwrap())), [20, 12, 27, 19]);
    assert_eq!(renderer.answers().len(), 1, "a refused view loses no question");

    let ray = Shape::ray(dvec3(2.5, 0.0, 3.0), DVec3::NEG_Z, 9.0);
    let (queries, pixels) = ([Query::new(ray)], [UVec2::new(34, 13), UVec2::new(48, 0)]);
    for time_s in [0.0, 1.0] {
        view.time_s = time_s;
        scene.set_transform(square, 2.0 * f64::from(time_s) * DVec3::X).unwrap();
        renderer.ask(&queries);
        pixels.into_iter().for_each(|pixel| renderer.pick(pixel));
        renderer.submit(&scene, &view).unwrap();
    }
    assert_eq!(covered(&decoded(&renderer.picture().unwrap())), [28, 12, 35, 19]);

    let [before, after] = &renderer.answers()[..] else { panic!("two answers") };
    assert_eq!((before.time_s, before.hits.len(), before.picks[0].node), (0.0, 0, None));
    let ([hit], [seen, outside]) = (&after.hits[..], &after.picks[..]) else { panic!("{after:?}") };
    assert_eq!((hit.node, seen.node, outside.node), (square, Some(square), None));
    assert!((hit.distance - 3.0).abs() < 1e-4 && (seen.depth - 4.0).abs() < 1e-4, "{after:?}");
    assert_eq!(renderer.answers(), []);
}

#[test]
fn the_reference_follows_edits_and_answers_questions() {
    follows_edits_and_answers_questions(Backend::Reference, "reference");
}

#[test]
fn vulkan_follows_edits_and_answers_questions() {
    follows_edits_and_answers_questions(Backend::Vulkan, "vulkan");
}

#[test]
fn wgpu_follows_edits_and_answers_questions() {
    follows_edits_and_answers_questions(Backend::Wgpu, "wgpu");
}

#[test]
fn with_nothing_set_the_library_and_the_program_give_the_same_bytes() {
    let folder = Folder::new();
    for (backend, name) in [(Backend::Reference, "reference"), (Backend::Vulkan, "vulkan")] {
        folder.run(&format!("render square.gltf -o a.png --size 48x32 --backend {name}"));
        let scene =
            import::from_path(folder.path("square.gltf"), &Default::default()).unwrap().scene;
        let picture =
            Renderer::new(&backend.into()).unwrap().render(&scene, &View::of(&scene, [48, 32]));
        assert!(claykiln::encode_png(&picture.unwrap()).unwrap() == folder.read("a.png"), "{name}");
    }
}

#[test]
fn a_named_device_never_falls_back() {
    let mut options = RendererOptions::default();
    options.device = Some("absent".into());
    let error = Renderer::new(&options).unwrap_err();
    assert!(matches!(error, Error::Device(DeviceError::NoMatchingDevice { .. })), "{error}");
}

#[test]
fn a_picture_with_no_pixels_or_too_few_is_not_encoded() {
    let mut picture = Picture::default();
    assert!(matches!(claykiln::encode_png(&picture), Err(Error::Encode(_))));
    picture.size = UVec2::ONE;
    assert!(matches!(claykiln::encode_png(&picture), Err(Error::Encode(_))));
}

#[test]
fn pictures_in_a_row_are_those_drawn_one_by_one_and_a_bad_view_spoils_no_other() {
    let (scene, _, first) = square_in_view();
    let views = [[48, 32], [0, 0], [20, 30], [48, 32]].map(|size| View {
        size: size.into(),
        samples: 3,
        ..first.clone()
    });
    for backend in [Backend::Reference, Backend::Vulkan, Backend::Wgpu] {
        let mut renderer = Renderer::new(&backend.into()).unwrap();
        let in_a_row = renderer.render_each(&scene, views.iter().cloned().enumerate());
        let in_a_row = Vec::from_iter(in_a_row.map(|(index, picture)| (index, picture.ok())));
        let one_by_one =
            Vec::from_iter(views.iter().map(|view| renderer.render(&scene, view).ok()).enumerate());
        assert!(
            in_a_row == one_by_one && in_a_row[1].1.is_none() && in_a_row[2].1.is_some(),
            "{backend:?}"
        );
    }
}

#[test]
fn a_batch_from_the_library_is_finished_work_to_the_program() {
    let folder = Folder::new();
    let mut options = BatchOptions::new([folder.path("square.gltf")], folder.path("out"));
    (options.cameras, options.renderer, options.metadata) =
        (Cameras::Turntable(3), Backend::Reference.into(), true);
    (options.load.view.size, options.load.view.labels.depth) = ([24, 16].into(), true);
    let summary = batch::run(&options, &Default::default()).unwrap();
    assert_eq!((summary.drawn, summary.failed), (3, 0));
    let rerun = folder.run("batch square.gltf --out out --turntable 3 --size 24x16 --depth --metadata --backend reference");
    assert!(rerun.stderr.contains("drawn: 0, finished before: 3"), "{}", rerun.stderr);
    options.cameras = Cameras::Turntable(0);
    assert!(matches!(batch::run(&options, &Default::default()), Err(Error::Usage(_))));
}
