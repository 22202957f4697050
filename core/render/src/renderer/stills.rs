//! Finished pictures, and bringing pictures back to the host.

use std::sync::mpsc::{self, Receiver};

use claykiln_plan::backend::{Backend, DeviceKind};
use claykiln_scene::{
    picture::Picture,
    scene::Scene,
    subject::HeldExposure,
    view::{Labels, View},
};

use super::{
    GpuRenderer,
    loading::Building,
    queue::{Awaited, PictureResult},
    schedule::{labelled, plain},
};
use crate::{error::RenderError, frame_setup::Purpose, queries::Asked};

/// A picture whose lists overflowed is drawn again with longer ones. A list that fell short hides the
/// length of those that it feeds, so this is the longest chain of them, with room to spare.
const MAX_ATTEMPTS: u32 = 12;

/// A picture that the device is working on.
pub struct StartedPicture {
    /// The number of the plan that reads it back.
    plan: u64,
    result: Receiver<PictureResult>,
}

impl<B: Backend> GpuRenderer<B> {
    /// Draws one finished picture, which depends on nothing that was drawn before.
    pub async fn render(&mut self, scene: &Scene, view: &View) -> Result<Picture, RenderError> {
        view.validate()?;
        self.finish().await?;
        let (asked, answered) = (std::mem::take(&mut self.asked), self.queue.answers.len());
        for _ in 0..MAX_ATTEMPTS {
            self.queue.answers.truncate(answered);
            let started = self.start_asking(scene, view, asked.clone())?;
            if let Some(picture) = self.wait_for(started).await?.if_whole() {
                return Ok(picture);
            }
        }
        Err(RenderError::Overflow)
    }

    /// Starts such a picture and does not wait, so that the device can draw it while the host takes in the
    /// one before. It answers no query.
    pub fn start(&mut self, scene: &Scene, view: &View) -> Result<StartedPicture, RenderError> {
        view.validate()?;
        self.start_asking(scene, view, Asked::default())
    }

    /// Waits for the picture that was `started` with this scene and view, and for nothing that was started since.
    pub async fn take(
        &mut self,
        started: StartedPicture,
        scene: &Scene,
        view: &View,
    ) -> Result<Picture, RenderError> {
        match self.wait_for(started).await?.if_whole() {
            Some(picture) => Ok(picture),
            None => self.render(scene, view).await,
        }
    }

    /// Waits for the last frame that was submitted, and gives its picture.
    pub async fn picture(&mut self) -> Result<Picture, RenderError> {
        let started = self.read_back()?;
        Ok(self.wait_for(started).await?.picture)
    }

    fn start_asking(
        &mut self,
        scene: &Scene,
        view: &View,
        mut asked: Asked,
    ) -> Result<StartedPicture, RenderError> {
        self.exposure = HeldExposure::default();
        let samples = view.samples_on(self.info().kind == DeviceKind::Software);
        let view = &View { samples, ..view.for_drawing(scene, || self.exposure.stops_for(scene)) };
        let view = if self.debugging.show.is_some() { &labelled(view) } else { view };
        self.queue.expect(&self.frame, Awaited::Still);
        if view.labels.motion || view.effects.shutter_s > 0.0 {
            let (camera, time_s) =
                (view.earlier_camera.unwrap_or(view.camera), view.time_s - View::MOTION_INTERVAL_S);
            let earlier = View { camera, time_s, labels: Labels::NONE, ..plain(view) };
            self.catch_up(scene, &earlier, Building::Now)?;
            self.add_frame(scene, &earlier, Purpose::EarlierPose, Asked::default())?;
        }
        self.catch_up(scene, view, Building::Now)?;
        for sample in 0..view.samples {
            self.add_frame(scene, view, Purpose::Sample(sample), std::mem::take(&mut asked))?;
        }
        self.read_back()
    }

    /// Sends the plan, with the readback of the last frame's images.
    fn read_back(&mut self) -> Result<StartedPicture, RenderError> {
        let ((owner, result), plan) = (mpsc::channel(), self.frame.planned().number);
        if let Some(images) = self.images {
            let first = images.read_back(&mut self.frame);
            self.queue.expect(&self.frame, Awaited::Picture(images, first, owner));
        }
        self.queue.send(&mut self.frame).map(|()| StartedPicture { plan, result })
    }

    async fn wait_for(&mut self, started: StartedPicture) -> Result<PictureResult, RenderError> {
        self.queue.finish_before(&mut self.frame, started.plan + 1).await?;
        Ok(started.result.try_recv().unwrap_or_default())
    }
}

impl PictureResult {
    fn if_whole(self) -> Option<Picture> {
        (!self.fell_short)
            .then_some(Picture { is_all_background: !self.shows_surface, ..self.picture })
    }
}
