//! Which files on disk a scene's URIs reach.

use std::{fs, path::PathBuf};

use claykiln_import::{ImportError, ImportOptions, Imported, listing};
use tempfile::TempDir;

use crate::document::*;

/// A folder with the triangle's buffer at each of some paths.
struct Disk(TempDir);

impl Disk {
    fn with(paths: &[&str]) -> Self {
        let disk = Self(tempfile::tempdir().unwrap());
        for path in paths.iter().map(|path| disk.path(path)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, Document::triangle().buffer).unwrap();
        }
        disk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn import(&self, uri: &str, options: &ImportOptions) -> Result<Imported, ImportError> {
        fs::write(self.path("upload/a.gltf"), Document::triangle().gltf(uri)).unwrap();
        claykiln_import::from_path(self.path("upload/a.gltf"), options)
    }
}

#[test]
fn uris_stay_in_the_folder_unless_a_wider_one_is_named() {
    let disk = Disk::with(&["outside.bin", "upload/inside.bin", "upload/sub/b.bin"]);
    let [inside, outside] = ["upload/inside.bin", "outside.bin"].map(|name| disk.path(name));
    let [usual, mut wider, mut free] = [(); 3].map(|()| ImportOptions::default());
    (wider.confine_to, free.confine_to_folder) = (Some(disk.path(".")), false);
    for uri in ["sub/../inside.bin", "../upload/inside.bin", inside.to_str().unwrap()] {
        assert!(disk.import(uri, &usual).is_ok(), "{uri}");
    }

    let mut ways_out = vec!["../outside.bin", "%2e%2e%5coutside.bin", "../OUTSIDE.bin"];
    ways_out.push(outside.to_str().unwrap());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, disk.path("upload/link.bin")).unwrap();
        ways_out.push("link.bin");
    }
    for uri in &ways_out {
        assert!(disk.import(uri, &wider).is_ok() && disk.import(uri, &free).is_ok(), "{uri}");
    }
    // The answer is the same for a file that is not there.
    for uri in ways_out.into_iter().chain(["../absent.bin"]) {
        let refusal = disk.import(uri, &usual).unwrap_err();
        assert!(matches!(refusal, ImportError::Forbidden { .. }), "{uri}");
        assert!(refusal.to_string().contains("--confine=DIR"), "{refusal}");
        assert!(listing::files_of(&disk.path("upload/a.gltf"), &usual).is_empty());
    }
}

#[test]
fn a_resolver_is_not_asked_for_what_lies_outside() {
    let text = Document::triangle().gltf("../secret.bin");
    let refusal =
        claykiln_import::from_bytes(text.as_bytes(), |name| panic!("{name}"), &Default::default());
    assert!(matches!(refusal, Err(ImportError::Forbidden { .. })));
}

#[cfg(unix)]
#[test]
fn a_scene_that_is_a_link_reaches_the_folder_of_its_real_file() {
    let disk = Disk::with(&["blobs/1f", "snapshot/other.bin", "private/key"]);
    let link = |to: &str, at: &str| std::os::unix::fs::symlink(to, disk.path(at)).unwrap();
    link("../blobs/2e", "snapshot/a.gltf");
    link("../blobs/1f", "snapshot/a.bin");
    link("../private/key", "snapshot/key.bin");
    for (uri, is_reached) in
        [("a.bin", true), ("other.bin", true), ("1f", true), ("key.bin", false)]
    {
        fs::write(disk.path("blobs/2e"), Document::triangle().gltf(uri)).unwrap();
        let imported =
            claykiln_import::from_path(disk.path("snapshot/a.gltf"), &Default::default());
        assert_eq!(imported.is_ok(), is_reached, "{uri}");
    }
}

#[test]
fn a_uri_in_another_letter_case_finds_its_only_match() {
    let disk = Disk::with(&["upload/données/wood.bin", "upload/Twin.bin", "upload/twin.bin"]);
    assert!(disk.import("DONNÉES/Wood.BIN", &Default::default()).is_ok());
    let listed = listing::files_of(&disk.path("upload/a.gltf"), &Default::default());
    assert_eq!(listed, [disk.path("upload/données/wood.bin").canonicalize().unwrap()]);
    let tells_case_apart = !disk.path("upload/TWIN.bin").exists();
    assert_eq!(disk.import("TWIN.bin", &Default::default()).is_err(), tells_case_apart);
}
