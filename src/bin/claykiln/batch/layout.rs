//! Which files each picture has, and where they go.

use std::path::{Path, PathBuf};

use clap::{Args, builder::PossibleValuesParser};

use crate::picture_files::{COLOR_ENDINGS, LABEL_ENDINGS, LABELS_HEADING, PictureFiles};

#[derive(Args)]
pub struct Layout {
    /// The folder for the pictures and the report.
    #[arg(long, short, value_name = "DIR")]
    pub out: PathBuf,
    /// `exr` is linear, with no tone curve.
    #[arg(long, default_value = "png", value_parser = PossibleValuesParser::new(COLOR_ENDINGS))]
    format: String,
    /// Metres along the view axis, in NAME.depth.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    depth: bool,
    /// The glTF node's index + 1, in NAME.ids.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    ids: bool,
    /// Shading normals in world space, in NAME.normals.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    normals: bool,
    /// Pixels moved since 1/60 s earlier, in NAME.motion.npy.
    #[arg(long, help_heading = LABELS_HEADING)]
    motion: bool,
    /// The camera's intrinsics and pose, and the name of each id's node, in NAME.json.
    #[arg(long, help_heading = LABELS_HEADING)]
    pub metadata: bool,
    /// The labels' ending.
    #[arg(long, value_name = "FORMAT", default_value = "npy", help_heading = LABELS_HEADING)]
    #[arg(value_parser = PossibleValuesParser::new(LABEL_ENDINGS))]
    label_format: String,
}

impl Layout {
    /// A scene's name keeps its ending, so that `a.glb` and `a.gltf` stay apart. Numbered views go in a
    /// folder of that name.
    pub fn files(&self, scene: &Path, view: Option<String>) -> PictureFiles {
        let mut stem = self.out.join(scene);
        stem.extend(view);
        let label = |is_wanted: bool, name: &str| {
            is_wanted.then(|| stem.with_added_extension(format!("{name}.{}", self.label_format)))
        };
        PictureFiles {
            color: stem.with_added_extension(&self.format),
            depth: label(self.depth, "depth"),
            ids: label(self.ids, "ids"),
            normals: label(self.normals, "normals"),
            motion: label(self.motion, "motion"),
            metadata: self.metadata.then(|| stem.with_added_extension("json")),
        }
    }

    /// Every file that some options would give a scene's one picture.
    pub fn possible_files(&self, scene: &Path) -> Vec<PathBuf> {
        let with_all = |(format, label_format): (&&str, &&str)| {
            let (depth, ids, normals, motion, metadata) = (true, true, true, true, true);
            let (out, format, label_format) =
                (self.out.clone(), (*format).into(), (*label_format).into());
            let all = Self { out, format, depth, ids, normals, motion, metadata, label_format };
            Vec::from_iter(all.files(scene, None).paths().cloned())
        };
        COLOR_ENDINGS.iter().zip(LABEL_ENDINGS).flat_map(with_all).collect()
    }
}

/// Whether it is the number of a camera or a frame, or both.
pub fn is_view_name(name: &str) -> bool {
    name.split('-').all(|number| number.len() == 6 && number.bytes().all(|it| it.is_ascii_digit()))
}
