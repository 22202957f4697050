//! Brings the device up to date with a scene, and builds its pipelines.

use std::{
    cell::Cell,
    sync::{Mutex, PoisonError},
};

use claykiln_plan::{
    backend::Backend,
    pipeline_sort::{BuildOptions, BuildReport},
};
use claykiln_scene::{
    scene::{Changes, Scene},
    view::View,
};

use super::GpuRenderer;
use crate::{
    cull::Capacities,
    error::RenderError,
    forward::pipelines,
    frame_graph::{FrameGraph, Loader},
    resident::{Pace, Resident, ShaderNeeds, Update},
    sky::Sky,
};

/// What to do about the pipelines that a scene has come to need.
pub(super) enum Building<'a> {
    /// Build them before the frame.
    Now,
    /// Build them now, and report the share of the whole load that is done.
    WithProgress(&'a mut (dyn FnMut(f32) + Send)),
    /// Where a scene that is being drawn has gained materials, build theirs in the background.
    WithoutStalling,
}

impl<B: Backend> GpuRenderer<B> {
    /// Sends the scene and builds every pipeline that it can need, unless that is done already.
    /// `progress` is told the share that is done.
    pub fn load(
        &mut self,
        scene: &Scene,
        view: &View,
        progress: &mut (dyn FnMut(f32) + Send),
    ) -> Result<(), RenderError> {
        self.catch_up(scene, view, Building::WithProgress(progress))?;
        // So that the first frame does not wait for the meter.
        view.for_drawing(scene, || self.exposure.stops_for(scene));
        // The next frame may write the same places again, which one plan must not.
        let plan = self.frame.plan();
        if plan.uploads.is_empty() && plan.pipelines.is_empty() {
            Ok(())
        } else {
            self.queue.send(&mut self.frame)
        }
    }

    /// Builds every pipeline that `scene` can need without loading it, and `synthetic` more, such as
    /// a game with thousands of material graphs asks for.
    pub fn build_pipelines(
        &mut self,
        scene: Option<&Scene>,
        synthetic: usize,
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, RenderError> {
        let features = self.settings.features();
        let mut requests = pipelines::synthetic_requests(synthetic, features)?;
        if let Some(scene) = scene {
            requests.extend(ShaderNeeds::of(scene, self.settings.path, features)?.pipelines()?);
        }
        Ok(self.queue.backend.build_ahead(&requests, options, progress)?)
    }

    /// Like [`Self::load`], but small uploads are left in the plan, for the frame that follows.
    pub(super) fn catch_up(
        &mut self,
        scene: &Scene,
        view: &View,
        building: Building,
    ) -> Result<(), RenderError> {
        view.validate()?;
        let outcome = self.send_changes(scene, view, building);
        if outcome.is_err() {
            // The next attempt writes the same places again, which one plan must not.
            self.queue.send(&mut self.frame)?;
        }
        outcome
    }

    fn send_changes(
        &mut self,
        scene: &Scene,
        view: &View,
        mut building: Building,
    ) -> Result<(), RenderError> {
        // Taken out, so that a load or an update which fails is started again from nothing.
        let held = self.resident.take().filter(|held| held.is_of(scene));
        let is_live = held.is_some() && matches!(building, Building::WithoutStalling);
        let pace = if is_live { Pace::Live } else { Pace::Finished };
        let edited = held.and_then(|held| Some((scene.journal.edits_since(held.revision?)?, held)));

        let (expected_bytes, mut sent) = (&Cell::new(u64::MAX), 0);
        let mut send = |frame: &mut FrameGraph| {
            sent += frame.plan().upload_bytes.len();
            if let Building::WithProgress(progress) = &mut building {
                progress(0.5 * (sent as f32 / expected_bytes.get() as f32).min(1.0));
            }
            self.queue.send(frame)
        };
        let mut loader = Loader { frame: &mut self.frame, send: &mut send };
        let (settings, table, time_s) = (&self.settings, &mut self.table, view.time_s);
        let update = &mut Update {
            scene,
            time_s,
            pace,
            settings,
            table,
            loader: &mut loader,
            expected_bytes,
        };
        let caught_up = edited.map(|(edits, mut held)| {
            held.update(Changes::of(edits), update).map(|keeps_indices| (held, keeps_indices))
        });
        let (resident, keeps_indices, is_load) = match caught_up {
            // Gaps and room to grow may take a buffer past a limit that the scene itself is within.
            Some(Err(RenderError::TooLarge { .. })) | None => (load(update)?, false, true),
            Some(caught_up) => {
                caught_up.map(|(held, keeps_indices)| (held, keeps_indices, false))?
            }
        };
        self.history.motion.take_if(|_| is_load);
        if let Some(motion) = self.history.motion.as_mut().filter(|_| !keeps_indices) {
            // Every instance counts as new, but the camera's motion and the history still hold.
            motion.instances = 0;
        }
        self.sky = Some(Sky::show(loader.frame, self.sky.take(), &view.environment)?);
        if is_load {
            loader.finish()?;
            (self.hzb_camera, self.queue.capacities) = (None, Capacities::UNKNOWN);
        }
        match building {
            _ if self.frame.unready_count() == 0 => {}
            _ if resident.techniques.can_wait => self.frame.build_pipelines_later(),
            Building::WithProgress(progress) => self.build_with(progress)?,
            _ => self.frame.build_pipelines_now(),
        }
        self.resident = Some(resident);
        Ok(())
    }

    fn build_with(&mut self, progress: &mut (dyn FnMut(f32) + Send)) -> Result<(), RenderError> {
        let progress = Mutex::new(progress);
        let report = |done, all| {
            let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
            progress(0.5 + 0.5 * done as f32 / all as f32);
        };
        let listed = self.frame.listed_pipelines();
        self.queue.backend.build_ahead(&listed, &BuildOptions::default(), &report)?;
        self.frame.build_pipelines_now();
        Ok(())
    }
}

/// Sends the whole scene.
fn load(update: &mut Update) -> Result<Resident, RenderError> {
    let plan = update.loader.frame.plan();
    // What a failed update has left may overlap what this writes, which one plan must not.
    if !(plan.uploads.is_empty() && plan.passes.is_empty()) {
        (update.loader.send)(update.loader.frame)?;
    }
    let mut resident = Resident::new(update.settings, update.table, update.loader.frame);
    resident.update(Changes::all_of(update.scene), update)?;
    Ok(resident)
}
