//! Draws scenes on any [`Backend`].

mod answers;
mod choice;
mod error;
mod loading;
mod picture;
mod planning;
mod purpose;
mod queue;
mod stats;
#[cfg(test)]
mod tests;

pub use answers::Answer;
pub(crate) use choice::Settings;
pub use choice::{Choices, Descriptors, DrawPath, Raster, Tier};
use claykiln_plan::backend::{Backend, DeviceError, DeviceInfo};
use claykiln_scene::{
    collision::Query,
    picture::Picture,
    scene::Scene,
    store::Store,
    subject::HeldExposure,
    view::{Labels, View},
};
pub use error::RenderError;
use glam::UVec2;
use loading::Building;
use purpose::{Past, Purpose};
use queue::{Queue, Sent};

use crate::{
    frame::FrameBuilder,
    inspect::{Debugging, FrameReport, Subject},
    passes::{Asked, EarlierCamera},
    resident::{self, Resident, Sky, Table},
};
pub use stats::{ClusterCounts, FrameStats, Totals};

/// A frame whose lists overflowed is drawn again with longer ones. A list that fell short hides the
/// length of those that it feeds, so this is the longest chain of them, with room to spare.
const MOST_ATTEMPTS: u32 = 12;

/// Builds a scene's clusters and levels of detail, on every core. The first frame does so otherwise;
/// calling this lets it happen while a device opens.
pub fn prepare(scene: &Scene) {
    // A geometry that fails is reported by the first frame.
    _ = resident::clusters_of(scene, scene.geometries.ids(), None);
}

/// Like [`prepare`], but a large scene's clusters go through `store`.
pub fn prepare_with(scene: &Scene, store: &dyn Store) {
    _ = resident::clusters_of(scene, scene.geometries.ids(), Some(store));
}

/// Keeps a scene on a device, and plans its frames.
pub struct GpuRenderer<B> {
    queue: Queue<B>,
    frame: FrameBuilder,
    settings: Settings,
    resident: Option<Resident>,
    table: Table,
    sky: Sky,
    asked: Asked,
    timed: bool,
    is_presenting: bool,
    debugging: Debugging,
    /// What drew the depth pyramid that the device holds.
    pyramid_camera: Option<EarlierCamera>,
    past: Past,
    exposure: HeldExposure,
    /// What the last frame drew into.
    canvas: Option<picture::Canvas>,
}

impl<B: Backend> GpuRenderer<B> {
    /// It fails if the device lacks something that is chosen.
    pub fn new(backend: B, choices: Choices) -> Result<Self, RenderError> {
        Ok(Self {
            settings: Settings::new(backend.info(), choices)?,
            frame: FrameBuilder::new(backend.info().limits),
            queue: Queue::new(backend),
            resident: None,
            table: Table::default(),
            sky: Sky::default(),
            asked: Asked::default(),
            timed: false,
            is_presenting: false,
            debugging: Debugging::default(),
            pyramid_camera: None,
            past: Past::default(),
            exposure: HeldExposure::default(),
            canvas: None,
        })
    }

    /// The device.
    pub fn info(&self) -> &DeviceInfo {
        self.queue.backend.info()
    }

    /// How it reaches textures.
    pub fn tier(&self) -> Tier {
        self.settings.texturing.tier
    }

    /// What draws its triangles.
    pub fn raster(&self) -> Raster {
        self.settings.raster
    }

    /// How its primitives get to the picture.
    pub fn path(&self) -> DrawPath {
        self.settings.path
    }

    /// Whether later frames measure each pass, which slows them a little.
    pub fn set_timed(&mut self, timed: bool) {
        self.timed = timed;
    }

    /// The backend, to give it a window.
    pub fn backend_mut(&mut self) -> &mut B {
        &mut self.queue.backend
    }

    /// Whether later frames and pictures are [shown](claykiln_plan::FramePlan::present) there.
    pub fn set_presenting(&mut self, is_presenting: bool) {
        self.is_presenting = is_presenting;
    }

    /// What later frames show. The first to need one of inspection's three pipelines builds it.
    pub fn set_debugging(&mut self, debugging: Debugging) {
        self.debugging = debugging;
    }

    /// Has the next frame, or the first sample of the next picture, give a report that explains
    /// `subject`. A first frame, or one after a cut, has no depths to cull by and draws more.
    pub fn inspect(&mut self, subject: Option<Subject>) {
        (self.asked.report, self.asked.subject) = (true, subject);
    }

    /// Takes the report of the newest finished frame that was asked for one. `scene` is the one that it
    /// drew.
    pub fn take_report(&mut self, scene: &Scene) -> Option<FrameReport> {
        Some(self.queue.findings.take()?.finish(scene, self.resident.as_ref()))
    }

    /// The newest frame that has finished.
    pub fn stats(&self) -> &FrameStats {
        &self.queue.stats
    }

    /// Sums over every plan that has finished.
    pub fn totals(&self) -> &Totals {
        &self.queue.totals
    }

    /// Has the next frame test these queries, along with any others that it has been asked.
    pub fn ask(&mut self, queries: &[Query]) {
        self.asked.queries.extend_from_slice(queries);
    }

    /// Has the next frame say what it shows in `pixel`.
    pub fn pick(&mut self, pixel: UVec2) {
        self.asked.pixels.push(pixel);
    }

    /// Takes the answers of the frames that have finished, oldest first.
    pub fn answers(&mut self) -> impl Iterator<Item = Answer> {
        self.queue.answers.drain(..)
    }

    /// Has the next frame neither blend with those before it nor measure motion from them.
    pub fn cut(&mut self) {
        (self.past, self.exposure) = Default::default();
    }

    /// Starts one frame of one sample a pixel, and does not wait for it. Its motion is measured from
    /// the frame before, if that had a use for motion too. A material that was added since is drawn by a
    /// stand-in until its pipelines are built.
    pub fn submit(&mut self, scene: &Scene, view: &View) -> Result<(), RenderError> {
        self.catch_up(scene, view, Building::WithoutStalling)?;
        let view = &view.for_drawing(scene, || self.exposure.stops_for(scene));
        let asked = std::mem::take(&mut self.asked);
        self.plan_and_send(scene, view, Purpose::Frame, asked)
    }

    /// Waits for every frame that has been submitted.
    pub async fn finish(&mut self) -> Result<(), RenderError> {
        self.queue.finish(&mut self.frame).await
    }

    /// Waits for the last frame that was submitted, and gives its picture.
    pub async fn picture(&mut self) -> Result<Picture, RenderError> {
        let Some(canvas) = self.canvas else { return Ok(Picture::default()) };
        canvas.read_back(&mut self.frame);
        self.queue.send(&mut self.frame, Sent::Picture(canvas))?;
        self.finish().await?;
        Ok(self.queue.picture.take().unwrap_or_default())
    }

    /// If there is a last frame, lets `lend` give the backend an image, and has it
    /// [present](claykiln_plan::FramePlan::present) that frame there.
    pub fn present_after(
        &mut self,
        lend: impl FnOnce(&mut B) -> Result<(), DeviceError>,
    ) -> Result<bool, RenderError> {
        let Some(canvas) = self.canvas else { return Ok(false) };
        lend(&mut self.queue.backend)?;
        self.frame.plan().present = Some(canvas.color);
        self.queue.send(&mut self.frame, Sent::Uploads).map(|()| true)
    }

    /// Draws one finished picture, which depends on nothing that was drawn before.
    pub async fn render(&mut self, scene: &Scene, view: &View) -> Result<Picture, RenderError> {
        view.validate()?;
        self.exposure = HeldExposure::default();
        let view = &view.for_drawing(scene, || self.exposure.stops_for(scene));
        self.finish().await?;
        let asked = std::mem::take(&mut self.asked);
        let answered = self.queue.answers.len();
        for _ in 0..MOST_ATTEMPTS {
            let before = (self.queue.shortfalls, self.queue.samples_with_surface);
            self.queue.answers.truncate(answered);
            if view.labels.motion || view.effects.shutter_s > 0.0 {
                let camera = view.earlier_camera.unwrap_or(view.camera);
                let time_s = view.time_s - View::MOTION_INTERVAL_S;
                let earlier =
                    View { camera, time_s, labels: Labels::NONE, ..planning::plain(view) };
                self.catch_up(scene, &earlier, Building::Now)?;
                self.plan_and_send(scene, &earlier, Purpose::EarlierPose, Asked::default())?;
            }
            self.catch_up(scene, view, Building::Now)?;
            for sample in 0..view.samples {
                let asked = if sample == 0 { asked.clone() } else { Asked::default() };
                self.plan_and_send(scene, view, Purpose::Sample(sample), asked)?;
            }
            let picture = self.picture().await?;
            if self.queue.shortfalls == before.0 {
                let is_all_background = self.queue.samples_with_surface == before.1;
                return Ok(Picture { is_all_background, ..picture });
            }
        }
        Err(RenderError::Overflow)
    }
}
