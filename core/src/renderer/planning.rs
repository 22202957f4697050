//! From a view to a plan, and what that leaves on the device for the next.

use super::{
    GpuRenderer, RenderError, Settings, picture,
    queue::{Drawn, Sent},
};
use crate::{
    backend::Backend,
    inspect::{self, Debugging, Findings},
    passes::{self, Asked, EarlierCamera, Listing, Lists, Motion, Seen, Shot, Viewpoints},
    scene::Scene,
    view::{Culling, Labels, View},
};

impl<B: Backend> GpuRenderer<B> {
    /// Sends one sample of a picture.
    pub(super) fn plan_and_send(
        &mut self,
        scene: &Scene,
        view: &View,
        sample: [u32; 2],
        asked: Asked,
    ) -> Result<(), RenderError> {
        let debugging = self.debugging.clone();
        if let Some(camera) = debugging.culling_camera {
            let frozen = View { camera, labels: Labels::NONE, ..view.clone() };
            frozen.validate()?;
            let kept = (self.motion, self.canvas);
            let planned =
                self.plan(scene, &frozen, [0, 1], Asked::default(), &Debugging::default());
            self.send(planned)?;
            (self.motion, self.canvas) = kept;
        }
        let planned = match debugging.show {
            // It is drawn from the labels, which a first sample has.
            Some(_) => self.plan(
                scene,
                &View { labels: Labels::ALL, ..view.clone() },
                [0, 1],
                asked,
                &debugging,
            ),
            None => self.plan(scene, view, sample, asked, &debugging),
        };
        let is_shown = self.is_presenting && sample[0] + 1 == sample[1];
        self.frame.plan().present = self.canvas.filter(|_| is_shown).map(|canvas| canvas.color);
        self.send(planned)
    }

    fn send(&mut self, planned: Result<Sent, RenderError>) -> Result<(), RenderError> {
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
        debugging: &Debugging,
    ) -> Result<Sent, RenderError> {
        // Kept maps would not say why a caster is in them or not.
        let kept_maps = self.resident.as_mut().and_then(|it| it.shadow_maps.take());
        let kept_maps = kept_maps.filter(|_| asked.subject.is_none());
        let Some(resident) = &self.resident else { return Ok(Sent::Uploads) };
        let Settings { raster, merging, descriptors, .. } = self.settings;
        let viewpoints = &Viewpoints::new(
            view,
            [sample, samples],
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
        let (stands_in, is_labelled) =
            (pipelines_pending > 0, passes::needs_labels(view, sample, &asked));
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
        let instances = resident.instances.count();
        self.motion = labels.motion.then_some(Motion { earlier_camera: camera, time_s, instances });
        let earlier_labels = self.canvas.and_then(|it| it.label_images).filter(|_| sample > 0);
        let label_images = outputs.labels.or(earlier_labels);
        let (color, linear) = (outputs.picture, outputs.linear);
        self.canvas = Some(picture::Canvas { size, color, linear, labels, label_images });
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
