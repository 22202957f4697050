//! The half of the browser tests that runs in the browser.
//!
//! It asks the test's server for a [`Job`], does it, and posts the [`Outcome`]
//! as its request for the next. The tests, in `tests/browser`, are ordinary native ones.

#[cfg(target_arch = "wasm32")]
mod visitor;
#[cfg(target_arch = "wasm32")]
mod worker;

use std::{collections::BTreeMap, io};

use claykiln_import::{ImportError, ImportOptions};
use claykiln_scene::{
    glam::UVec2,
    picture::Picture,
    scene::Scene,
    view::{Camera, Labels, View},
};
use serde::{Deserialize, Serialize};

/// Takes a `Result<Outcome, String>` and answers with a [`Job`], both in postcard's format.
pub const NEXT_JOB_PATH: &str = "/next";
/// Takes the text of a panic, after which no job is done.
pub const FAILURE_PATH: &str = "/failure";

/// Something to do in the browser.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Draws a picture.
    Draw(Subject, Drawer),
    /// Makes a pipeline of every shader that WebGPU can be given.
    CompileShaders,
    /// Runs each part of the contract that every backend keeps.
    KeepContract,
    /// Does something on the product's page, and waits until that is no longer busy.
    Visit(Step),
}

/// What a visitor does. Elements are named by CSS selectors.
#[derive(Serialize, Deserialize)]
pub enum Step {
    /// Opens the page with this query and fragment, in a frame the size of a laptop's screen.
    Open(String),
    /// Chooses files of these names and contents in the file picker.
    Choose(Vec<(String, Vec<u8>)>),
    /// Drops them on the page.
    Drop(Vec<(String, Vec<u8>)>),
    /// Clicks an element.
    Click(String),
    /// Gives a control a value.
    Set(String, String),
    /// Presses a key on an element.
    Press(String, String),
    /// Presses the mouse at one place in the picture and lets go at another, each as shares of its
    /// width and height.
    Drag([f64; 2], [f64; 2]),
    /// Answers with the text of every such element, one a line.
    Read(String),
    /// Answers with the URL's fragment.
    ReadAddress,
    /// Runs JavaScript, to which the page's window is `page`.
    Run(String),
}

/// What to draw.
#[derive(Serialize, Deserialize)]
pub enum Subject {
    /// The golden scene of this name.
    Golden(String),
    /// A glTF file.
    Model(Model),
}

/// What draws it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Drawer {
    /// The wgpu backend. One renderer serves job after job, until it fails.
    WebGpu,
    /// The software reference.
    Reference,
}

/// A glTF file, and the files that it refers to.
#[derive(Serialize, Deserialize)]
pub struct Model {
    /// The file itself.
    pub bytes: Vec<u8>,
    /// By the name that it knows them by.
    pub others: BTreeMap<String, Vec<u8>>,
}

impl Model {
    /// The scene, and a small view of it in full detail.
    pub fn load(&self) -> Result<(Scene, View), ImportError> {
        const SIZE: UVec2 = UVec2::new(192, 144);
        let other =
            |name: &str| self.others.get(name).cloned().ok_or(io::ErrorKind::NotFound.into());
        let scene =
            claykiln_import::from_bytes(&self.bytes, other, &ImportOptions::default())?.scene;
        let own = scene.cameras().first().and_then(|&node| scene.camera(node, 0.0));
        let aspect = f64::from(SIZE.x) / f64::from(SIZE.y);
        let camera = own.unwrap_or_else(|| Camera::framing(scene.bounds(0.0), aspect));
        let mut view = View::new(camera, SIZE).plain();
        view.lod_error_px = 0.0;
        view.labels = Labels::ALL;
        Ok((scene, view))
    }
}

/// What came of a job.
#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// What drew; the shaders or the parts of the contract that passed, one a line; or what the
    /// page says.
    pub text: String,
    /// What was drawn, or what the page's canvas shows. It is empty if that is hidden.
    #[serde(with = "picture_fields")]
    pub picture: Picture,
}

/// Sends a [`Picture`] as a tuple. It has no stored form of its own.
mod picture_fields {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Picture;

    pub fn serialize<S: Serializer>(picture: &Picture, to: S) -> Result<S::Ok, S::Error> {
        let Picture { size, color, depth, ids, normals, motion, .. } = picture;
        (size, color, depth, ids, normals, motion).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Picture, D::Error> {
        let mut picture = Picture::default();
        (
            picture.size,
            picture.color,
            picture.depth,
            picture.ids,
            picture.normals,
            picture.motion,
        ) = Deserialize::deserialize(from)?;
        Ok(picture)
    }
}
