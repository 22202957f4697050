//! The files of one picture: its colour, its labels and what describes them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{
    Error, Picture,
    files::{
        arrays,
        metadata::{self, NodeNames},
        output::{self, has_ending},
    },
    scene::Scene,
    view::View,
};

/// Where one picture goes. A label's file is OpenEXR if it ends in `.exr`, and otherwise NumPy's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PictureFiles {
    /// The picture: an sRGB .png, or a linear .exr with no tone curve.
    pub color: PathBuf,
    /// Metres along the view axis; 0 for the background.
    pub depth: Option<PathBuf>,
    /// The glTF node's index + 1; 0 for the background.
    pub ids: Option<PathBuf>,
    /// Shading normals in world space.
    pub normals: Option<PathBuf>,
    /// Pixels moved since 1/60 s earlier; x right, y down.
    pub motion: Option<PathBuf>,
    /// The camera's intrinsics and pose, and the name of each id's node.
    pub metadata: Option<PathBuf>,
}

impl PictureFiles {
    /// The colour alone.
    pub fn new(color: impl Into<PathBuf>) -> Self {
        let [depth, ids, normals, motion, metadata] = Default::default();
        Self { color: color.into(), depth, ids, normals, motion, metadata }
    }

    /// Writes them all or none, from a picture of a view that [asked](Self::ask) for them.
    pub fn write(&self, picture: &Picture, scene: &Scene, view: &View) -> Result<(), Error> {
        output::write(&self.encode(picture, &view.resolved(scene), &self.names_in(scene))?)
    }

    /// What the metadata needs to know of `scene`.
    pub fn names_in(&self, scene: &Scene) -> NodeNames {
        self.metadata.as_ref().map(|_| NodeNames::of(scene)).unwrap_or_default()
    }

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
    /// `view` has been [resolved](View::resolved).
    pub fn encode(
        &self,
        picture: &Picture,
        view: &View,
        names: &NodeNames,
    ) -> Result<Vec<(&Path, Vec<u8>)>, Error> {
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
            crate::encode_png(picture)?
        };
        files.push((&self.color, color));
        Ok(files)
    }
}
