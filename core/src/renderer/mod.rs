//! Draws scenes on any [`Backend`].

mod answers;
mod choice;
mod error;
mod picture;
mod queue;
mod stats;
#[cfg(test)]
mod tests;

pub use answers::{Answer, Picked};
pub use choice::{Raster, Tier};
pub use error::RenderError;
use glam::UVec2;
use queue::{Drawn, Queue, Sent};
pub use stats::{ClusterCounts, FrameStats, Totals};

use crate::{
    backend::{Backend, DeviceInfo},
    collision::Query,
    frame::{FrameBuilder, Loader},
    passes::{self, Asked, EarlierCamera, Lists, Motion, Shot, Viewpoints},
    picture::Picture,
    resident::{self, Resident, Sky, Table, Texturing},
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
    tier: Tier,
    raster: Raster,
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
    /// A tier or rasteriser that is not named is the best that the device has.
    pub fn new(
        backend: B,
        tier: Option<Tier>,
        raster: Option<Raster>,
    ) -> Result<Self, RenderError> {
        let (tier, raster) = choice::choose(backend.info(), tier, raster)?;
        Ok(Self {
            frame: FrameBuilder::new(backend.info().limits),
            queue: Queue::new(backend),
            tier,
            raster,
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
        self.tier
    }

    /// What draws its triangles.
    pub fn raster(&self) -> Raster {
        self.raster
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

    /// Sends the scene and builds every pipeline that it can need, unless that is done already.
    /// `progress` is told the share that has been sent.
    pub fn load(
        &mut self,
        scene: &Scene,
        view: &View,
        progress: &mut dyn FnMut(f32),
    ) -> Result<(), RenderError> {
        self.catch_up(scene, view, progress)?;
        // The next frame may write the same places again, which one plan must not.
        if self.frame.plan().uploads.is_empty() {
            Ok(())
        } else {
            self.queue.send(&mut self.frame, Sent::Uploads)
        }
    }

    /// Like [`Self::load`], but small uploads are left in the plan, for the frame that follows.
    fn catch_up(
        &mut self,
        scene: &Scene,
        view: &View,
        progress: &mut dyn FnMut(f32),
    ) -> Result<(), RenderError> {
        view.validate()?;
        let edits = self
            .resident
            .as_ref()
            .and_then(|resident| scene.journal.edits_since(resident.revision));
        let texturing =
            Texturing { tier: self.tier, color_format: choice::color_format(self.info()) };
        let (expected, mut sent) = (std::cell::Cell::new(u64::MAX), 0);
        let mut send = |frame: &mut FrameBuilder| {
            sent += frame.plan().upload_bytes.len();
            progress((sent as f32 / expected.get() as f32).min(1.0));
            self.queue.send(frame, Sent::Uploads)
        };
        let mut loader = Loader { frame: &mut self.frame, send: &mut send };
        // Taken out, so that a load or an update which fails is started again from nothing.
        let mut resident = match self.resident.take().filter(|_| edits.is_some()) {
            Some(resident) => resident,
            None => {
                (self.pyramid_camera, self.motion) = (None, None);
                let resident =
                    Resident::load(scene, texturing, &mut self.table, &mut loader, |bytes| {
                        expected.set(bytes)
                    })?;
                loader
                    .frame
                    .use_features(resident.features | choice::features(self.tier, self.raster))?;
                resident
            }
        };
        resident.update(scene, edits.unwrap_or_default(), view.time_s, &mut loader)?;
        self.sky.show(loader.frame, &view.environment)?;
        if edits.is_none() {
            loader.finish()?;
            self.queue.capacities = passes::Capacities::UNKNOWN;
        }
        self.resident = Some(resident);
        Ok(())
    }

    /// Starts one frame of one sample a pixel, and does not wait for it. Its motion is measured from
    /// the frame before, if that asked for motion too.
    pub fn submit(&mut self, scene: &Scene, view: &View) -> Result<(), RenderError> {
        let asked = std::mem::take(&mut self.asked);
        self.submit_sample(scene, view, [0, 1], asked)
    }

    /// Waits for every frame that has been submitted.
    pub async fn finish(&mut self) -> Result<(), RenderError> {
        self.queue.finish().await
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
                self.submit_sample(scene, &earlier, [0, view.samples], Asked::default())?;
            }
            self.catch_up(scene, view, &mut |_| ())?;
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

    fn submit_sample(
        &mut self,
        scene: &Scene,
        view: &View,
        sample: [u32; 2],
        asked: Asked,
    ) -> Result<(), RenderError> {
        self.catch_up(scene, view, &mut |_| ())?;
        self.plan_and_send(scene, view, sample, asked)
    }

    fn plan_and_send(
        &mut self,
        scene: &Scene,
        view: &View,
        [sample, samples]: [u32; 2],
        asked: Asked,
    ) -> Result<(), RenderError> {
        let Some(resident) = &self.resident else { return Ok(()) };
        let viewpoints = &Viewpoints::new(
            view,
            [sample, samples],
            scene.mirror(),
            resident,
            self.pyramid_camera.take(),
        );
        let lists = Lists::new(
            &self.queue.capacities,
            resident,
            self.raster,
            asked.queries.len(),
            &self.frame.limits,
        );
        let motion = self.motion.take().filter(|_| view.labels.motion);
        let shot = Shot {
            resident,
            view,
            viewpoints,
            raster: self.raster,
            sample,
            samples,
            lists: &lists,
            asked: &asked,
            motion,
        };
        self.table.refresh(&mut self.frame);
        self.frame.plan().timed = self.timed;
        let earlier_labels =
            self.canvas.take().and_then(|canvas| canvas.label_images).filter(|_| sample > 0);
        let outputs = match passes::plan(&mut self.frame, &shot) {
            Ok(outputs) => outputs,
            Err(error) => {
                self.frame.drop_work();
                // The lengths that this frame needed must not be held against a smaller one.
                self.queue.capacities = passes::Capacities::UNKNOWN;
                self.queue.send(&mut self.frame, Sent::Uploads)?;
                return Err(error);
            }
        };
        let drawn = Drawn {
            lists,
            nodes: resident.instances.nodes.clone(),
            counters: outputs.counters,
            queries: outputs.queries,
            asked,
            time_s: view.time_s,
        };
        self.queue.send(&mut self.frame, Sent::Frame(drawn))?;

        let (camera, size) = (view.camera, view.size);
        self.pyramid_camera =
            (view.culling == Culling::Full).then_some(EarlierCamera { camera, size });
        self.motion = view.labels.motion.then_some(Motion { earlier_camera: camera });
        self.canvas = Some(picture::Canvas {
            size,
            color: outputs.picture,
            labels: view.labels,
            label_images: outputs.labels.or(earlier_labels),
        });
        Ok(())
    }
}
