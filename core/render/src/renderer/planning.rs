//! From a view to a plan, and what that leaves on the device for the next.

use std::mem::take;

use claykiln_plan::backend::Backend;
use claykiln_scene::{
    scene::Scene,
    view::{Culling, Effects, Labels, View},
};
use glam::Vec2;

use super::{
    GpuRenderer, RenderError, Settings, picture,
    purpose::{Course, Purpose},
    queue::{Drawn, Sent},
};
use crate::{
    inspect::{self, Debugging, Findings},
    passes::{self, Asked, EarlierCamera, Listing, Lists, Motion, Seen, Shot, Viewpoints},
};

impl<B: Backend> GpuRenderer<B> {
    /// Sends a frame, or one sample of a picture.
    pub(super) fn plan_and_send(
        &mut self,
        scene: &Scene,
        view: &View,
        purpose: Purpose,
        mut asked: Asked,
    ) -> Result<(), RenderError> {
        let debugging = self.debugging.clone();
        let is_shown = match purpose {
            Purpose::Frame => true,
            Purpose::Sample(index) => index + 1 == view.samples,
            Purpose::EarlierPose | Purpose::Aside => false,
        };
        // A debug view is drawn from the labels, which a first sample has.
        let (view, purpose) = match (&debugging.show, purpose) {
            (None, _) => (view, purpose),
            (Some(_), Purpose::Sample(_)) => (&labelled(view), Purpose::Sample(0)),
            (Some(_), _) => (&labelled(view), purpose),
        };
        let course = Course::new(view, purpose, self.past, debugging.show.is_some());
        let grid = course.post.grid;

        // Labels are exact, so a frame that does not sample the pixels' centres has them drawn apart.
        let is_resampled = matches!(purpose, Purpose::Frame | Purpose::Sample(0))
            && (grid.is_scaled() || grid.offset != Vec2::ZERO);
        let mut drawn = View { size: grid.drawn_size, ..view.clone() };
        if course.post.history.is_some() {
            // History resolves the picture's own pixels.
            drawn.lod_error_px *= grid.ratio();
        }
        if is_resampled && view.labels != Labels::NONE {
            let (pixels, queries) = (take(&mut asked.pixels), take(&mut asked.queries));
            let questions = Asked { pixels, queries, ..Asked::default() };
            self.plan_and_send(scene, &plain(view), Purpose::Aside, questions)?;
            drawn.labels = Labels::NONE;
        }
        let earlier_labels = self.canvas.and_then(|canvas| canvas.label_images);

        if let Some(camera) = debugging.culling_camera {
            let frozen = View { camera, labels: Labels::NONE, ..plain(&drawn) };
            frozen.validate()?;
            let aside = Course::new(&frozen, Purpose::Aside, self.past, true);
            let planned =
                self.plan(scene, &frozen, &aside, Asked::default(), &Debugging::default());
            self.send(planned)?;
        }
        let planned = self.plan(scene, &drawn, &course, asked, &debugging);
        if let Some(canvas) = &mut self.canvas {
            let has_labels = view.labels != Labels::NONE;
            canvas.labels = view.labels;
            canvas.label_images = canvas.label_images.or(earlier_labels.filter(|_| has_labels));
            self.frame.plan().present = (self.is_presenting && is_shown).then_some(canvas.color);
        }
        self.send(planned)
    }

    fn send(&mut self, planned: Result<Sent, RenderError>) -> Result<(), RenderError> {
        if planned.is_err() {
            self.frame.drop_work();
            // The lengths that this frame needed must not be held against a smaller one.
            self.queue.capacities = passes::Capacities::UNKNOWN;
            (self.pyramid_camera, self.past, self.canvas) = Default::default();
            self.queue.send(&mut self.frame, Sent::Uploads)?;
        }
        self.queue.send(&mut self.frame, planned?)
    }

    /// Adds a frame's passes to the plan, and notes what they will leave on the device. `view` has the
    /// size that is drawn.
    fn plan(
        &mut self,
        scene: &Scene,
        view: &View,
        course: &Course,
        asked: Asked,
        debugging: &Debugging,
    ) -> Result<Sent, RenderError> {
        // Kept maps would not say why a caster is in them or not.
        let kept_maps = self.resident.as_mut().and_then(|it| it.shadow_maps.take());
        let kept_maps = kept_maps.filter(|_| asked.subject.is_none());
        let Some(resident) = &self.resident else { return Ok(Sent::Uploads) };
        let Settings { raster, merging, descriptors, .. } = self.settings;
        let &Course { sample: [sample, samples], ref post, motion, keeping, .. } = course;
        let viewpoints = &Viewpoints::new(
            view,
            (post.grid.offset, samples),
            scene.mirror(),
            resident,
            self.pyramid_camera,
            debugging.culling_camera.as_ref(),
            kept_maps,
        );
        let culls = view.culling != Culling::Off || !resident.fits_table;
        let seen = Seen::new(scene, resident, viewpoints, culls);
        resident.ask_table(&mut self.table, seen.in_view(), seen.casters())?;
        while !self.table.advance(&mut self.frame, resident.buffers.heap, descriptors) {
            self.queue.send(&mut self.frame, Sent::Uploads)?;
        }

        let pipelines_pending = self.frame.unready_count() as u32;
        let stands_in = pipelines_pending > 0;
        let is_labelled =
            passes::needs_labels(view, sample, &asked) || post.needs_depth_and_motion(view);
        let listing = Listing { scene, resident, viewpoints, merging, stands_in, is_labelled };
        let forward = listing.forward(&seen);
        let (capacities, queries) = (&self.queue.capacities, asked.queries.len());
        let lamp_maps = viewpoints.shadow_maps.lamp_room();
        let lists =
            Lists::new(capacities, resident, raster, queries, lamp_maps, &self.frame.limits);
        let has_clay = resident.instances.has_clay || stands_in;
        let shot = Shot {
            resident,
            view,
            post,
            viewpoints,
            raster,
            sample,
            samples,
            lists: &lists,
            asked: &asked,
            motion,
            keeping,
            is_labelled,
            forward: &forward,
            has_clay,
            stands_in,
            debug_view: debugging.show.as_ref(),
        };
        self.frame.plan().timed = self.timed;
        let outputs = passes::plan(&mut self.frame, &shot)?;

        let findings = asked.report.then(|| {
            let report = inspect::outline(&self.frame, resident, &self.table, &forward, merging);
            let passes::Outputs { probes, culled_with, .. } = outputs;
            Box::new(Findings::new(report, probes, &self.frame, culled_with, resident, &forward))
        });

        let View { camera, size, time_s, labels, .. } = *view;
        let pyramid = EarlierCamera { camera: debugging.culling_camera.unwrap_or(camera), size };
        self.pyramid_camera = (has_clay && view.culling == Culling::Full).then_some(pyramid);
        let (instances, plan) = (resident.instances.count(), self.frame.planned().number as u32);
        self.past =
            course.leaves(self.past, Motion { earlier_camera: camera, time_s, instances, plan });
        let (size, color, linear) = (post.grid.size, outputs.picture, outputs.linear);
        self.canvas =
            Some(picture::Canvas { size, color, linear, labels, label_images: outputs.labels });
        let drawn = Drawn {
            lists,
            owners: resident.instances.owners.clone(),
            instances: resident.instances.live_count(),
            counters: outputs.counters,
            queries: outputs.queries,
            asked,
            time_s,
            forward: forward.counts,
            pipelines_pending,
            findings,
        };
        self.resident
            .iter_mut()
            .for_each(|it| it.shadow_maps = Some(viewpoints.shadow_maps.clone()));
        Ok(Sent::Frame(drawn))
    }
}

/// For a plan whose colours nobody sees.
pub(super) fn plain(view: &View) -> View {
    View { effects: Effects::NONE, ..view.clone() }
}

fn labelled(view: &View) -> View {
    View { labels: Labels::ALL, samples: 1, ..view.clone() }
}
