//! Draws scenes on any [`Backend`].

mod answers;
mod choice;
mod error;
mod loading;
mod picture;
mod queue;
mod stats;
#[cfg(test)]
mod tests;

pub use answers::{Answer, Picked};
pub(crate) use choice::Settings;
pub use choice::{Choices, Descriptors, DrawPath, Raster, Tier};
pub use error::RenderError;
use glam::UVec2;
use loading::Building;
use queue::{Drawn, Queue, Sent};
pub use stats::{ClusterCounts, FrameStats, Totals};

use crate::{
    backend::{Backend, DeviceInfo},
    collision::Query,
    frame::FrameBuilder,
    passes::{self, Asked, EarlierCamera, Listing, Lists, Motion, Seen, Shot, Viewpoints},
    picture::Picture,
    resident::{self, Resident, Sky, Table},
    scene::Scene,
    store::Store,
    view::{Culling, View},
};

/// A frame whose lists overflowed is drawn again with longer ones. A list that fell short hides the
/// length of those that it feeds, so this is the longest chain of them, with room to spare.
const MOST_ATTEMPTS: u32 = 12;

/// Builds a scene's clusters and levels of detail, on every core. The first frame does so otherwise;
/// calling this lets it happen while a device opens.
pub fn prepare(scene: &Scene) {
    // A geometry that fails is reported by the first frame.
    _ = resident::clusters_of(scene, None);
}

/// Like [`prepare`], but a large scene's clusters go through `store`.
pub fn prepare_with(scene: &Scene, store: &dyn Store) {
    _ = resident::clusters_of(scene, Some(store));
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
    /// What drew the depth pyramid that the device holds.
    pyramid_camera: Option<EarlierCamera>,
    /// What saw the pose that it has kept.
    motion: Option<Motion>,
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
            pyramid_camera: None,
            motion: None,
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

    /// Starts one frame of one sample a pixel, and does not wait for it. Its motion is measured from
    /// the frame before, if that asked for motion too. A material that was added since is drawn by a
    /// stand-in until its pipelines are built.
    pub fn submit(&mut self, scene: &Scene, view: &View) -> Result<(), RenderError> {
        let asked = std::mem::take(&mut self.asked);
        self.catch_up(scene, view, Building::WithoutStalling)?;
        self.plan_and_send(scene, view, [0, 1], asked)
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

    /// Draws one finished picture, which depends on nothing that was drawn before.
    pub async fn render(&mut self, scene: &Scene, view: &View) -> Result<Picture, RenderError> {
        self.finish().await?;
        let asked = std::mem::take(&mut self.asked);
        let answered = self.queue.answers.len();
        for _ in 0..MOST_ATTEMPTS {
            let before = self.queue.shortfalls;
            self.queue.answers.truncate(answered);
            if view.labels.motion {
                let camera = view.earlier_camera.unwrap_or(view.camera);
                let earlier =
                    View { camera, time_s: view.time_s - View::MOTION_INTERVAL_S, ..view.clone() };
                self.catch_up(scene, &earlier, Building::Now)?;
                self.plan_and_send(scene, &earlier, [0, view.samples], Asked::default())?;
            }
            self.catch_up(scene, view, Building::Now)?;
            self.resident.iter_mut().for_each(|resident| resident.refit(scene));
            for sample in 0..view.samples {
                let asked = if sample == 0 { asked.clone() } else { Asked::default() };
                self.plan_and_send(scene, view, [sample, view.samples], asked)?;
            }
            let picture = self.picture().await?;
            if self.queue.shortfalls == before {
                return Ok(picture);
            }
        }
        Err(RenderError::Overflow)
    }

    fn plan_and_send(
        &mut self,
        scene: &Scene,
        view: &View,
        [sample, samples]: [u32; 2],
        asked: Asked,
    ) -> Result<(), RenderError> {
        let planned = self.plan(scene, view, [sample, samples], asked);
        if planned.is_err() {
            self.frame.drop_work();
            // The lengths that this frame needed must not be held against a smaller one.
            self.queue.capacities = passes::Capacities::UNKNOWN;
            (self.pyramid_camera, self.motion, self.canvas) = (None, None, None);
            self.queue.send(&mut self.frame, Sent::Uploads)?;
        }
        self.queue.send(&mut self.frame, planned?)
    }

    /// Adds a frame's passes to the plan, and notes what they will leave on the device.
    fn plan(
        &mut self,
        scene: &Scene,
        view: &View,
        [sample, samples]: [u32; 2],
        asked: Asked,
    ) -> Result<Sent, RenderError> {
        let Some(resident) = &self.resident else { return Ok(Sent::Uploads) };
        let Settings { raster, merging, descriptors, .. } = self.settings;
        let viewpoints = &Viewpoints::new(
            view,
            [sample, samples],
            scene.mirror(),
            resident,
            self.pyramid_camera,
        );
        let culls = view.culling != Culling::Off || !resident.fits_table;
        let seen = Seen::new(scene, resident, viewpoints, culls);
        resident.ask_table(&mut self.table, seen.in_view(), seen.casters())?;
        while !self.table.advance(&mut self.frame, resident.buffers.heap, descriptors) {
            self.queue.send(&mut self.frame, Sent::Uploads)?;
        }

        let pipelines_pending = self.frame.unready_count() as u32;
        let (stands_in, is_labelled) =
            (pipelines_pending > 0, passes::needs_labels(view, sample, &asked));
        let listing = Listing { scene, resident, viewpoints, merging, stands_in, is_labelled };
        let forward = listing.forward(&seen);
        let (capacities, queries) = (&self.queue.capacities, asked.queries.len());
        let lists = Lists::new(capacities, resident, raster, queries, &self.frame.limits);
        let has_clay = resident.has_clay || stands_in;
        let shot = Shot {
            resident,
            view,
            viewpoints,
            raster,
            sample,
            samples,
            lists: &lists,
            asked: &asked,
            motion: self.motion.filter(|_| view.labels.motion),
            forward: &forward,
            has_clay,
            stands_in,
        };
        self.frame.plan().timed = self.timed;
        let outputs = passes::plan(&mut self.frame, &shot)?;

        let View { camera, size, time_s, labels, .. } = *view;
        self.pyramid_camera =
            (has_clay && view.culling == Culling::Full).then_some(EarlierCamera { camera, size });
        self.motion = labels.motion.then_some(Motion { earlier_camera: camera, time_s });
        let earlier_labels = self.canvas.and_then(|it| it.label_images).filter(|_| sample > 0);
        let label_images = outputs.labels.or(earlier_labels);
        self.canvas = Some(picture::Canvas { size, color: outputs.picture, labels, label_images });
        Ok(Sent::Frame(Drawn {
            lists,
            nodes: resident.instances.nodes.clone(),
            counters: outputs.counters,
            queries: outputs.queries,
            asked,
            time_s,
            forward: forward.counts,
            pipelines_pending,
        }))
    }
}
