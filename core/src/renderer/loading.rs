//! Brings the device up to date with a scene, and builds its pipelines.

use std::{
    cell::Cell,
    sync::{Mutex, PoisonError},
};

use super::{GpuRenderer, RenderError, queue::Sent};
use crate::{
    backend::Backend,
    frame::{FrameBuilder, Loader},
    passes::Capacities,
    pipeline_sort::{BuildOptions, BuildReport},
    resident::{Demands, Resident},
    scene::Scene,
    shaders::{Features, forward},
    view::View,
};

/// A scene can do without these for a few frames, and look much the same.
const DISPENSABLE: Features = Features::MASKS.union(Features::DETAIL_MAPS).union(Features::FORWARD);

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
        // The next frame may write the same places again, which one plan must not.
        let plan = self.frame.plan();
        if plan.uploads.is_empty() && plan.pipelines.is_empty() {
            Ok(())
        } else {
            self.queue.send(&mut self.frame, Sent::Uploads)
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
        let mut requests = forward::synthetic_requests(synthetic, features)?;
        if let Some(scene) = scene {
            requests.extend(Demands::of(scene, self.settings.path, features)?.pipelines()?);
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
            self.queue.send(&mut self.frame, Sent::Uploads)?;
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
        let held = self.resident.take().filter(|held| scene.journal.has_had(held.revision));
        let edits = held.as_ref().and_then(|held| scene.journal.edits_since(held.revision));
        let (was_drawn, features_before) = (held.is_some(), self.frame.features());

        let (expected, mut sent) = (Cell::new(u64::MAX), 0);
        let mut send = |frame: &mut FrameBuilder| {
            sent += frame.plan().upload_bytes.len();
            if let Building::WithProgress(progress) = &mut building {
                progress(0.5 * (sent as f32 / expected.get() as f32).min(1.0));
            }
            self.queue.send(frame, Sent::Uploads)
        };
        let mut loader = Loader { frame: &mut self.frame, send: &mut send };
        let mut resident = match held.filter(|_| edits.is_some()) {
            Some(resident) => resident,
            None => {
                (self.pyramid_camera, self.motion) = (None, None);
                let expect = |bytes| expected.set(bytes);
                Resident::load(scene, &self.settings, &mut self.table, &mut loader, expect)?
            }
        };
        resident.update(scene, edits.unwrap_or_default(), view.time_s, &mut loader)?;
        self.sky.show(loader.frame, &view.environment)?;
        if edits.is_none() {
            loader.finish()?;
            self.queue.capacities = Capacities::UNKNOWN;
        }
        let can_wait = was_drawn && DISPENSABLE.contains(features_before ^ resident.features);
        match building {
            _ if self.frame.unready_count() == 0 => {}
            Building::WithoutStalling if can_wait => self.frame.build_pipelines_later(),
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
