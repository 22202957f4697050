//! The software reference, behind the same calls as a GPU.

use std::mem::take;

use crate::{
    DeviceInfo, Error, Picture,
    collision::{Answer, Query},
    device,
    glam::UVec2,
    scene::Scene,
    view::View,
};

pub(crate) struct SoftwareRenderer {
    pub info: DeviceInfo,
    pub queries: Vec<Query>,
    pub pixels: Vec<UVec2>,
    pub answers: Vec<Answer>,
    /// The last frame's.
    pub picture: Picture,
}

impl SoftwareRenderer {
    pub fn new() -> Self {
        Self {
            info: device::processor(),
            queries: Vec::new(),
            pixels: Vec::new(),
            answers: Vec::new(),
            picture: Picture::default(),
        }
    }

    /// A frame has one sample a pixel.
    pub fn submit(&mut self, scene: &Scene, view: &View) -> Result<(), Error> {
        let mut frame = view.clone();
        frame.samples = 1;
        self.render(scene, &frame).map(drop)
    }

    pub fn render(&mut self, scene: &Scene, view: &View) -> Result<Picture, Error> {
        self.picture = claykiln_reference::render(scene, view)?;
        let (queries, pixels) = (take(&mut self.queries), take(&mut self.pixels));
        if !(queries.is_empty() && pixels.is_empty()) {
            let picks = pixels.into_iter().map(|pixel| scene.pick(view, pixel));
            let picks = picks.collect::<Result<_, _>>()?;
            self.answers.push(Answer::new(
                view.time_s,
                scene.collide(&queries, view.time_s),
                picks,
            ));
        }
        Ok(self.picture.clone())
    }
}
