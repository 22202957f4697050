//! Files from outside the project, drawn on every device and by the reference.

use std::path::{Path, PathBuf};

use claykiln_golden::{
    Table, check_against,
    compare::Tolerance,
    inputs::{path_in, sweep},
};
use claykiln_import::{ImportOptions, Imported};
use claykiln_scene::{
    scene::{Playback, Scene, Track},
    view::{Camera, Labels, View},
};

use crate::device::check_every_device;

/// Files and folders of the corpus that have clips.
const ANIMATED: [&str; 10] = [
    "models/Fox",
    "models/CesiumMan",
    "models/RiggedFigure/RiggedFigure.glb",
    "models/SimpleSkin",
    "models/AnimatedMorphCube",
    "models/InterpolationTest",
    "conformance/Animation_Node",
    "conformance/Animation_SamplerType",
    "conformance/Animation_Skin",
    "conformance/Animation_SkinType",
];

const SAME: &Tolerance = &Tolerance::SAME_PICTURE;

pub fn models_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "gltf" || ending == "glb"))
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into_owned()
}

/// Through the scene's first camera, or one that frames it.
pub fn view_of(scene: &Scene, time_s: f32) -> View {
    let own = scene.cameras().first().and_then(|&node| scene.camera(node, time_s));
    let camera = own.unwrap_or_else(|| Camera::framing(scene.bounds(time_s), 4.0 / 3.0));
    let mut view = View::new(camera, [200, 150]).plain();
    (view.time_s, view.labels, view.lod_error_px) = (time_s, Labels::ALL, 0.0);
    view
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn every_model_matches_the_reference() {
    let corpus = path_in("CLAYKILN_CORPUS");
    let mut table = Table::new("corpus");
    for path in sweep(models_in(&corpus), 7) {
        match claykiln_import::from_path(&path, &ImportOptions::default()) {
            Ok(Imported { scene, .. }) => {
                check_every_device(
                    &mut table,
                    SAME,
                    &name_of(&path),
                    &scene,
                    &view_of(&scene, 0.0),
                );
            }
            // The importer's tests say which of those must be refused.
            Err(error) => assert!(name_of(&path).starts_with("Compatibility"), "{path:?}: {error}"),
        }
    }
    table.assert_all_passed();
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn compressed_twins_match_their_plain_ones() {
    let corpus = path_in("CLAYKILN_CORPUS");
    let models = corpus.join("models");
    // Under a name that nothing knows, an extension or an attribute is passed over.
    let without = |unread: &[&str], name: &str| {
        let path = models.join(name);
        let mut bytes = std::fs::read(&path).unwrap();
        for word in unread {
            bytes = String::from_utf8(bytes).unwrap().replace(word, &format!("_{word}")).into();
        }
        let beside = |name: &str| std::fs::read(path.with_file_name(name));
        claykiln_import::from_bytes(&bytes, beside, &ImportOptions::default()).unwrap().scene
    };
    let twins = |model, form| {
        let names = [format!("{model}/{model}.glb"), format!("{model}/{form}/{model}.gltf")];
        (model, names.map(|name| without(&[], &name)))
    };
    // This fallback is at fault: its normals are still in their octahedral code.
    let meshopt = [&["NORMAL", "EXT_meshopt_compression"][..], &["NORMAL"]]
        .map(|unread| without(unread, "MeshoptFallback/meshopt-fallback.gltf"));
    let mut table = Table::new("compressed twins");
    for (name, mut scenes) in [
        twins("RiggedFigure", "draco"),
        twins("MorphPrimitivesTest", "draco"),
        twins("AnimatedMorphCube", "quantized"),
        ("MeshoptFallback", meshopt),
    ] {
        for scene in &mut scenes {
            let first = scene.clips().next().map(|(clip, _)| clip);
            scene.play_all(first.map_or(Playback::Still, |it| Track::looping(it).into())).unwrap();
        }
        let view = view_of(&scenes[0], 0.4);
        let [expected, actual] =
            scenes.map(|scene| claykiln_reference::render(&scene, &view).unwrap());
        table.add(name, check_against(&expected, SAME, name, "compressed", &actual));
    }
    table.assert_all_passed();
}

#[test]
#[ignore = "needs the public models: CLAYKILN_CORPUS"]
fn animated_models_match_the_reference_at_several_times() {
    let corpus = path_in("CLAYKILN_CORPUS");
    let mut table = Table::new("animated corpus");
    let paths = ANIMATED.iter().flat_map(|folder| models_in(&corpus.join(folder)));
    for path in sweep(paths, 5) {
        let mut scene = claykiln_import::from_path(&path, &ImportOptions::default()).unwrap().scene;
        let clips: Vec<_> = scene.clips().map(|(id, clip)| (id, clip.duration_s())).collect();
        for (clip, duration_s) in clips {
            scene.play_all(Track::looping(clip)).unwrap();
            for time_s in [0.13, 0.58, 1.9].map(|share| share * duration_s) {
                let name = format!("{}, clip {} at {time_s:.2} s", name_of(&path), clip.index());
                check_every_device(&mut table, SAME, &name, &scene, &view_of(&scene, time_s));
            }
        }
    }
    table.assert_all_passed();
}
