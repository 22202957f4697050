//! Draws scenes on any [`Backend`].

mod answers;
mod constants;
mod dry_run;
mod frame_inputs;
mod loading;
mod picture;
mod queue;
mod schedule;
mod stats;
mod stills;
#[cfg(test)]
mod tests;

pub use answers::Answer;
use claykiln_plan::backend::{Backend, DeviceError, DeviceInfo};
use claykiln_scene::{
    collision::Query, scene::Scene, store::Store, subject::HeldExposure, view::View,
};
use glam::UVec2;
use loading::Building;
use queue::Queue;

use crate::{
    choices::{Choices, DrawPath, Raster, Settings, Tier},
    debug::{Debugging, Subject},
    error::RenderError,
    frame_graph::FrameGraph,
    frame_setup::{FrameHistory, Purpose},
    inspect::FrameReport,
    queries::Asked,
    resident::{self, Resident, Table},
    sky::Sky,
    views::HzbCamera,
};

#[cfg(test)]
use dry_run::NullBackend;
pub use dry_run::Planner;
pub use stats::{ClusterCounts, FrameStats, Totals};
pub use stills::StartedPicture;

/// Builds a scene's meshlets and levels of detail, on every core. The first frame does so otherwise;
/// calling this lets it happen while a device opens.
pub fn prepare(scene: &Scene) {
    // A geometry that fails is reported by the first frame.
    _ = resident::meshlets_of(scene, scene.geometries.ids(), None);
}

/// Like [`prepare`], but a large scene's meshlets go through `store`.
pub fn prepare_with(scene: &Scene, store: &dyn Store) {
    _ = resident::meshlets_of(scene, scene.geometries.ids(), Some(store));
}

/// Keeps a scene on a device, and plans its frames.
pub struct GpuRenderer<B> {
    queue: Queue<B>,
    frame: FrameGraph,
    settings: Settings,
    resident: Option<Resident>,
    table: Table,
    sky: Option<Sky>,
    asked: Asked,
    timed: bool,
    is_presenting: bool,
    debugging: Debugging,
    /// What drew the HZB that the device holds.
    hzb_camera: Option<HzbCamera>,
    history: FrameHistory,
    exposure: HeldExposure,
    /// What the last frame drew into.
    images: Option<picture::FrameImages>,
}

impl<B: Backend> GpuRenderer<B> {
    /// It fails if the device lacks something that is chosen.
    pub fn new(backend: B, choices: Choices) -> Result<Self, RenderError> {
        Ok(Self {
            settings: Settings::new(backend.info(), choices)?,
            frame: FrameGraph::new(backend.info().limits),
            queue: Queue::new(backend),
            resident: None,
            table: Table::default(),
            sky: None,
            asked: Asked::default(),
            timed: false,
            is_presenting: false,
            debugging: Debugging::default(),
            hzb_camera: None,
            history: FrameHistory::default(),
            exposure: HeldExposure::default(),
            images: None,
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
        (self.history, self.exposure) = Default::default();
    }

    /// Starts one frame of one sample a pixel, and does not wait for it. Its motion is measured from
    /// the frame before, if that had a use for motion too. A material that was added since is drawn by a
    /// stand-in until its pipelines are built.
    pub fn submit(&mut self, scene: &Scene, view: &View) -> Result<(), RenderError> {
        self.catch_up(scene, view, Building::WithoutStalling)?;
        let view = &view.for_drawing(scene, || self.exposure.stops_for(scene));
        let asked = std::mem::take(&mut self.asked);
        self.add_frame(scene, view, Purpose::Frame, asked)
    }

    /// Waits for every frame that has been submitted.
    pub async fn finish(&mut self) -> Result<(), RenderError> {
        let unsent = self.frame.planned().number;
        self.queue.finish_before(&mut self.frame, unsent).await
    }

    /// If there is a last frame, lets `lend` give the backend an image, and has it
    /// [present](claykiln_plan::FramePlan::present) that frame there.
    pub fn present_after(
        &mut self,
        lend: impl FnOnce(&mut B) -> Result<(), DeviceError>,
    ) -> Result<bool, RenderError> {
        let Some(color) = self.images.and_then(|it| it.color) else { return Ok(false) };
        lend(&mut self.queue.backend)?;
        self.frame.plan().present = Some(color);
        self.queue.send(&mut self.frame).map(|()| true)
    }
}
