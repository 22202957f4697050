//! Which files each picture has, and where they go.

use std::path::{Path, PathBuf};

use super::BatchOptions;
use crate::{files::PictureFiles, view::Labels};

impl BatchOptions {
    /// A scene's name keeps its ending, so that `a.glb` and `a.gltf` stay apart. Numbered views go in a
    /// folder of that name.
    pub(super) fn files(&self, scene: &Path, view_name: Option<String>) -> PictureFiles {
        let (mut stem, view) = (self.out.join(scene), &self.load.view);
        stem.extend(view_name);
        files(&stem, view.labels, self.metadata, [view.linear_color, self.labels_as_exr])
    }

    /// Every file that some options would give a scene's one picture.
    pub(super) fn possible_files(&self, scene: &Path) -> Vec<PathBuf> {
        let all = [false, true]
            .map(|as_exr| files(&self.out.join(scene), Labels::ALL, true, [as_exr; 2]));
        all.iter().flat_map(PictureFiles::paths).cloned().collect()
    }
}

fn files(
    stem: &Path,
    labels: Labels,
    metadata: bool,
    [color_as_exr, labels_as_exr]: [bool; 2],
) -> PictureFiles {
    let ending = if labels_as_exr { "exr" } else { "npy" };
    let label = |is_wanted: bool, name: &str| {
        is_wanted.then(|| stem.with_added_extension(format!("{name}.{ending}")))
    };
    PictureFiles {
        color: stem.with_added_extension(if color_as_exr { "exr" } else { "png" }),
        depth: label(labels.depth, "depth"),
        ids: label(labels.ids, "ids"),
        normals: label(labels.normals, "normals"),
        motion: label(labels.motion, "motion"),
        metadata: metadata.then(|| stem.with_added_extension("json")),
    }
}

/// Whether it is the number of a camera or a frame, or both.
pub fn is_view_name(name: &str) -> bool {
    name.split('-').all(|number| number.len() == 6 && number.bytes().all(|it| it.is_ascii_digit()))
}
