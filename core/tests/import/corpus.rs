//! Public models, from the folder that `CLAYKILN_CORPUS` names. Without it there is nothing to read.

use std::path::{Path, PathBuf};

use claykiln_core::import::{self, ImportError};

use crate::document::warnings;

/// Each file that is refused, by the end of its path, with what the message must name.
const REFUSED: [(&str, &str); 5] = [
    ("Compatibility_04.gltf", "glTF 2.1"),
    ("Compatibility_05.gltf", "FAKE_materials_quantumRendering"),
    ("dream-apartment.glb", "EXT_meshopt_compression"),
    ("draco/MorphPrimitivesTest.gltf", "KHR_draco_mesh_compression"),
    ("draco/RiggedFigure.gltf", "KHR_draco_mesh_compression"),
];

fn models(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(models(&path));
        } else if path.extension().is_some_and(|ending| ending == "gltf" || ending == "glb") {
            found.push(path);
        }
    }
    found
}

#[test]
fn every_model_loads_or_is_refused_for_what_it_needs() {
    let Some(corpus) = std::env::var_os("CLAYKILN_CORPUS") else { return };
    let mut refused = 0;
    for path in models(corpus.as_ref()) {
        let needs = REFUSED.iter().find(|(end, _)| path.ends_with(end)).map(|&(_, needs)| needs);
        match (import::from_path(&path, &Default::default()), needs) {
            (Err(ImportError::Unsupported { feature }), Some(needs)) if feature == needs => {
                refused += 1;
            }
            (Ok(imported), None) => {
                let warnings = warnings(&imported);
                let all_are_of_features =
                    warnings.lines().all(|line| line.contains("not supported"));
                assert!(all_are_of_features, "{path:?}: {warnings}");
                assert!(!imported.scene.bounds(0.0).is_empty(), "{path:?}");
            }
            (other, _) => panic!("{path:?}: {:?}", other.map(|imported| imported.warnings)),
        }
    }
    assert_eq!(refused, REFUSED.len());
}
