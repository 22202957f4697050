//! The files of one picture: its colour, its labels and what describes them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use claykiln::{Picture, view::View};

use crate::{
    arrays,
    metadata::{self, NodeNames},
    outputs::{ending_in, has_ending, no_scene},
};

pub const COLOR_ENDINGS: &[&str] = &["png", "exr"];
pub const LABEL_ENDINGS: &[&str] = &["npy", "exr"];
pub const LABELS_HEADING: &str = "Labels (.npy or .exr, never anti-aliased)";

#[derive(Args)]
pub struct PictureFiles {
    /// The picture: an sRGB .png, or a linear .exr with no tone curve.
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    #[arg(value_parser = ending_in(COLOR_ENDINGS))]
    pub color: PathBuf,
    /// Metres along the view axis; 0 for the background.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    pub depth: Option<PathBuf>,
    /// The glTF node's index + 1; 0 for the background.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    pub ids: Option<PathBuf>,
    /// Shading normals in world space.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    pub normals: Option<PathBuf>,
    /// Pixels moved since 1/60 s earlier; x right, y down.
    #[arg(long, value_name = "FILE", value_parser = ending_in(LABEL_ENDINGS))]
    #[arg(help_heading = LABELS_HEADING)]
    pub motion: Option<PathBuf>,
    /// The camera's intrinsics and pose, and the name of each id's node.
    #[arg(long, value_name = "FILE.json", value_parser = no_scene(), help_heading = LABELS_HEADING)]
    pub metadata: Option<PathBuf>,
}

impl PictureFiles {
    /// The colour's is first.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let Self { color, depth, ids, normals, motion, metadata } = self;
        [color].into_iter().chain([depth, ids, normals, motion, metadata].into_iter().flatten())
    }

    /// Has `view` give what these files hold.
    pub fn ask(&self, view: &mut View) {
        let labels = &mut view.labels;
        (labels.depth, labels.ids) = (self.depth.is_some(), self.ids.is_some());
        (labels.normals, labels.motion) = (self.normals.is_some(), self.motion.is_some());
        view.linear_color = has_ending(&self.color, "exr");
    }

    /// Each file, with its contents. The colour is last, so that whoever finds it has the rest too.
    pub fn encode(
        &self,
        picture: &Picture,
        view: &View,
        names: &NodeNames,
    ) -> Result<Vec<(&Path, Vec<u8>)>> {
        let &Picture {
            size, ref linear_color, ref depth, ref ids, ref normals, ref motion, ..
        } = picture;
        let mut files = Vec::new();
        if let Some(path) = self.depth.as_deref() {
            files.push((path, arrays::encode(path, size, depth.iter().map(|&z| [z]), ["Z"])?));
        }
        if let Some(path) = self.ids.as_deref() {
            files.push((path, arrays::encode(path, size, ids.iter().map(|&id| [id]), ["id"])?));
        }
        if let Some(path) = self.normals.as_deref() {
            let pixels = normals.iter().map(|normal| normal.to_array());
            files.push((path, arrays::encode(path, size, pixels, ["R", "G", "B"])?));
        }
        if let Some(path) = self.motion.as_deref() {
            let pixels = motion.iter().map(|moved| moved.to_array());
            files.push((path, arrays::encode(path, size, pixels, ["R", "G"])?));
        }
        if let Some(path) = self.metadata.as_deref() {
            files.push((path, metadata::encode(view, names)?));
        }
        let color = if view.linear_color {
            let pixels = linear_color.iter().map(|light| light.to_array());
            arrays::encode(&self.color, size, pixels, ["R", "G", "B", "A"])?
        } else {
            claykiln::encode_png(picture)?
        };
        files.push((&self.color, color));
        Ok(files)
    }
}
