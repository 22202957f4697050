//! `render --capture`: a file from which the frame can be understood, and drawn again.

use claykiln::{Backend, Renderer, import, scene::Track};
use claykiln_render::inspect::{Capture, Surroundings};

use crate::folder::*;

#[test]
fn a_capture_holds_the_frame_and_all_that_is_needed_to_draw_it_again() {
    let folder = Folder::new();
    let shot = "./square.gltf --size 48x32 --animation rise --time 0.5 --ambient 0.25";
    folder.run(&format!("render {shot} -o a.png --capture a.json --stats s.json"));
    let Capture { origin, view, report, picture } =
        Capture::from_json(&folder.read("a.json")).unwrap();

    assert_eq!(picture.color.as_flattened(), folder.image("a.png").into_raw());
    let statistics = folder.json("s.json");
    let named = [&origin.backend, &origin.device, &origin.tier, &origin.raster, &origin.path];
    for (key, name) in ["backend", "device", "tier", "raster", "path"].into_iter().zip(named) {
        assert_eq!(statistics[key], **name);
    }
    assert_eq!(report.counters["triangles_drawn"], 2);
    assert!(!report.passes.is_empty() && report.passes.iter().all(|pass| pass.gpu_ms.is_some()));
    assert_eq!((&*origin.scene, origin.clip, origin.loops), ("square.gltf", Some(1), false));

    let mut scene =
        import::from_path(folder.path(&origin.scene), &Default::default()).unwrap().scene;
    let clip = scene.clips().nth(1).unwrap().0;
    scene.play_all(Track::once(clip)).unwrap();
    let view = view.lit_by(origin.surroundings.environment().unwrap()).unwrap();
    assert_eq!(
        (&origin.surroundings, view.camera.eye()),
        (&Surroundings::Uniform(0.25), [0.0, 1.0, 4.0].into())
    );
    let again = Renderer::new(&Backend::Vulkan.into()).unwrap().render(&scene, &view).unwrap();
    assert!(again.color == picture.color);
}
