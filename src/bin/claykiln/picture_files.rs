//! The options that name the files of one picture.

use std::path::PathBuf;

use clap::Args;
use claykiln::files::PictureFiles;

use crate::outputs::{ending_in, no_scene};

pub const COLOR_ENDINGS: &[&str] = &["png", "exr"];
pub const LABEL_ENDINGS: &[&str] = &["npy", "exr"];
pub const LABELS_HEADING: &str = "Labels (.npy or .exr, never anti-aliased)";

#[derive(Args)]
pub struct FileOptions {
    /// The picture: an sRGB .png, or a linear .exr with no tone curve.
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    #[arg(value_parser = ending_in(COLOR_ENDINGS))]
    color: PathBuf,
    /// Metres along the view axis; 0 for the background.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    depth: Option<PathBuf>,
    /// The glTF node's index + 1; 0 for the background.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    ids: Option<PathBuf>,
    /// Shading normals in world space.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    normals: Option<PathBuf>,
    /// Pixels moved since 1/60 s earlier; x right, y down.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    motion: Option<PathBuf>,
    /// The camera's intrinsics and pose, and the name of each id's node.
    #[arg(long, value_name = "FILE.json", value_parser = no_scene(), help_heading = LABELS_HEADING)]
    metadata: Option<PathBuf>,
}

impl FileOptions {
    pub fn files(&self) -> PictureFiles {
        let mut files = PictureFiles::new(&self.color);
        (files.depth, files.ids, files.normals) =
            (self.depth.clone(), self.ids.clone(), self.normals.clone());
        (files.motion, files.metadata) = (self.motion.clone(), self.metadata.clone());
        files
    }
}
