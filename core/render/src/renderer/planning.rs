//! From a view to frames in a plan, and what those leave on the device for the next.

use std::mem::take;

use claykiln_plan::{BufferId, Readback, backend::Backend};
use claykiln_scene::{
    scene::Scene,
    view::{Culling, Effects, Labels, View},
};
use glam::Vec2;

use super::{
    GpuRenderer, constants,
    picture::FrameImages,
    queue::{Awaited, Drawn},
};
use crate::{
    cull::{Capacities, Culler, FrameCounters, ListLayout, WorkLists},
    debug::{self, Debugging},
    draw_lists::{Listing, Seen},
    error::RenderError,
    forward::Forward,
    frame::{self, FrameInputs, FrameOutputs},
    frame_graph::{FrameGraph, Persistent, Sizing},
    frame_setup::{FrameSetup, Purpose},
    hzb,
    inspect::{self, Findings},
    layout::Frame,
    motion::PoseHistory,
    queries::Asked,
    shaders::Features,
    shadows::{PYRAMID_WORDS, ShadowAtlas},
    views::{HzbCamera, Views},
};

/// A plan holds no more of a still's frames than this, nor more pixels than this in all of them: a desktop
/// resets a device that works on one submission for two seconds.
const MAX_FRAMES_A_PLAN: u32 = 64;
const MAX_PIXELS_A_PLAN: u64 = 1 << 27;

/// Where each frame of a plan leaves its counters, unless it is the last.
static KEPT_COUNTERS: Persistent = Persistent::named("kept counters");

impl<B: Backend> GpuRenderer<B> {
    /// Adds a frame, or one sample of a still. A still's samples gather in one plan, which the caller sends
    /// after the last; anything else is sent at once.
    pub(super) fn add_frame(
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
        let setup = FrameSetup::new(view, purpose, self.history, debugging.show.is_some());
        let (grid, is_sample) = (setup.sample.grid, matches!(purpose, Purpose::Sample(_)));

        // Labels are exact, so a frame that does not sample the pixels' centres has them drawn apart.
        let is_resampled = matches!(purpose, Purpose::Frame | Purpose::Sample(0))
            && (grid.is_scaled() || grid.offset != Vec2::ZERO);
        let mut drawn = View { size: grid.drawn_size, ..view.clone() };
        if setup.taa.is_some() {
            // TAA resolves the picture's own pixels.
            drawn.lod_error_px *= grid.ratio();
        }
        if is_resampled && view.labels != Labels::NONE {
            let (pixels, queries) = (take(&mut asked.pixels), take(&mut asked.queries));
            let ending = if is_sample {
                self.ending(view, pixels.is_empty() && queries.is_empty())
            } else {
                Ending::Sent
            };
            self.add_aside(
                scene,
                &plain(view),
                Asked { pixels, queries, ..Asked::default() },
                ending,
            )?;
            drawn.labels = Labels::NONE;
        }
        let earlier_labels = self.images.and_then(|images| images.label_images);

        if let Some(camera) = debugging.culling_camera {
            let frozen = View { camera, labels: Labels::NONE, ..plain(&drawn) };
            frozen.validate()?;
            self.add_aside(scene, &frozen, Asked::default(), Ending::Sent)?;
        }
        let ending = match (is_sample, is_shown) {
            (false, _) => Ending::Sent,
            (true, false) => self.ending(view, asked.is_empty()),
            (true, true) => Ending::Last,
        };
        self.plan(scene, &drawn, &setup, (asked, &debugging), ending)
            .or_else(|error| self.give_up(error))?;
        if let Some(images) = &mut self.images {
            images.labels = view.labels;
            images.label_images =
                images.label_images.or(earlier_labels.filter(|_| view.labels != Labels::NONE));
            self.frame.plan().present = (self.is_presenting && is_shown).then_some(images.color);
        }
        self.end(ending)
    }

    fn add_aside(
        &mut self,
        scene: &Scene,
        view: &View,
        asked: Asked,
        ending: Ending,
    ) -> Result<(), RenderError> {
        let setup = FrameSetup::new(view, Purpose::Aside, self.history, true);
        self.plan(scene, view, &setup, (asked, &Debugging::default()), ending)
            .or_else(|error| self.give_up(error))?;
        self.end(ending)
    }

    /// For a frame that more of its still will follow. They would write over any answers that it has, and
    /// a timed plan tells its passes apart by their names.
    fn ending(&self, view: &View, is_asked_nothing: bool) -> Ending {
        let frames = self.queue.unsent.frames + 2;
        let has_room = frames <= MAX_FRAMES_A_PLAN
            && u64::from(frames) * u64::from(view.size.element_product()) <= MAX_PIXELS_A_PLAN;
        let is_plain = is_asked_nothing && !self.timed && self.debugging == Debugging::default();
        if has_room && is_plain { Ending::Shared } else { Ending::Sent }
    }

    fn end(&mut self, ending: Ending) -> Result<(), RenderError> {
        if ending == Ending::Sent { self.queue.send(&mut self.frame) } else { Ok(()) }
    }

    fn give_up(&mut self, error: RenderError) -> Result<(), RenderError> {
        self.queue.drop_work(&mut self.frame);
        // The lengths that this frame needed must not be held against a smaller one.
        self.queue.capacities = Capacities::UNKNOWN;
        (self.hzb_camera, self.history, self.images) = Default::default();
        self.queue.send(&mut self.frame).and(Err(error))
    }

    /// Adds a frame's passes to the plan, and notes what they will leave on the device. `view` has the
    /// size that is drawn.
    fn plan(
        &mut self,
        scene: &Scene,
        view: &View,
        setup: &FrameSetup,
        (asked, debugging): (Asked, &Debugging),
        ending: Ending,
    ) -> Result<(), RenderError> {
        let Self { frame, queue, table, resident: Some(resident), sky: Some(sky), .. } = self
        else {
            return Ok(());
        };
        // Maps that were reused would not say why a caster is in them or not.
        let earlier_atlas = resident.shadow_atlas.take().filter(|_| asked.subject.is_none());
        let atlas = ShadowAtlas::new(view, resident.shadow_lights(), earlier_atlas);
        let mirror = scene.mirror().filter(|_| resident.features().contains(Features::MIRROR));
        let mut views = Views::new(
            view,
            setup.sample,
            mirror,
            self.hzb_camera,
            debugging.culling_camera.as_ref(),
        );
        atlas.add_views(&mut views);

        let seen = Seen::new(
            scene,
            resident,
            &views,
            view.culling != Culling::Off || !resident.fits_table,
        );
        // The frames of one plan see the same, and share its copy of the table.
        if queue.unsent.frames == 0 {
            let (in_view, casters) = seen.by_kind(&views);
            resident.ask_table(table, in_view, casters)?;
            while !table.advance(frame, resident.buffers.heap, self.settings.descriptors) {
                queue.send(frame)?;
            }
        }
        let (pipelines_pending, merging) = (frame.unready_count() as u32, self.settings.merging);
        let (stands_in, is_labelled) = (pipelines_pending > 0, setup.is_labelled(view, &asked));
        let draws = Listing { scene, resident, views: &views, merging, stands_in, is_labelled }
            .forward(&seen);

        let mut gpu_scene = resident.for_passes(stands_in);
        let layout = ListLayout::new(
            &queue.capacities,
            &gpu_scene,
            asked.queries.len(),
            atlas.punctual_room(),
            &frame.limits,
        );
        let pyramids = hzb::history(frame, views.camera(), PYRAMID_WORDS);
        let lists = &WorkLists::new(frame, &gpu_scene, layout, pyramids, atlas.cells())?;
        let mut constants = Frame {
            query_count: asked.queries.len() as u32,
            has_clay: gpu_scene.has_clay.into(),
            stands_in: stands_in.into(),
            has_forward_labels: (!draws.labels.calls.is_empty()).into(),
            ..constants::of_frame(resident, view, &views, setup)
        };
        lists.describe(&gpu_scene, &mut constants);
        atlas.describe(&views, &mut constants);
        gpu_scene.frame = frame.constants(&constants);
        let frozen = views.for_culling().map(|views| {
            let mut frozen = constants;
            frozen.views = views;
            frozen
        });

        let probes = asked.subject.map(|it| {
            debug::probes(it, setup.sample.grid, |node| resident.instances.of_node(node))
        });
        let inputs = FrameInputs {
            culler: Culler {
                scene: &gpu_scene,
                lists,
                frame: frozen.map_or(gpu_scene.frame, |it| frame.constants(&it)),
            },
            forward: Forward {
                scene: &gpu_scene,
                views: &views,
                draws: &draws,
                pipelines: &resident.techniques.pipelines,
            },
            sky,
            atlas: &atlas,
            view,
            setup,
            asked: &asked,
            probes: probes.as_deref().unwrap_or_default(),
            debug_view: debugging.show.as_ref(),
        };
        frame.plan().timed = self.timed;
        let FrameOutputs { picture, linear, labels, answers, probes } =
            frame::plan(frame, &inputs)?;
        let counters = read_counters(
            frame,
            lists.counters,
            (ending == Ending::Shared).then_some(queue.unsent.frames),
        );
        let number = frame.frame_number() as u32;
        let findings = frame.end_frame(|frame| {
            asked.report.then(|| {
                let report = inspect::outline(frame, resident, table, &inputs.forward, merging);
                Box::new(Findings::new(
                    report,
                    probes,
                    frame,
                    frozen.unwrap_or(constants),
                    resident,
                    &inputs.forward,
                ))
            })
        })?;

        let View { camera, size, time_s, .. } = *view;
        let hzb_camera = HzbCamera { camera: debugging.culling_camera.unwrap_or(camera), size };
        self.hzb_camera =
            (gpu_scene.has_clay && view.culling == Culling::Full).then_some(hzb_camera);
        self.history = setup.leaves(
            self.history,
            PoseHistory {
                earlier_camera: camera,
                time_s,
                instances: gpu_scene.instances,
                frame: number,
            },
        );
        self.images = Some(FrameImages {
            size: setup.sample.grid.size,
            color: picture,
            linear,
            labels: view.labels,
            label_images: labels,
        });
        let drawn = Drawn {
            lists: layout,
            owners: resident.instances.owners.clone(),
            instances: resident.instances.live_count(),
            counters,
            queries: answers,
            asked,
            time_s,
            forward: draws.counts,
            pipelines_pending,
            earlier_in_plan: queue.unsent,
            findings,
        };
        queue.expect(frame, Awaited::Frame(drawn));
        resident.shadow_atlas = Some(atlas);
        Ok(())
    }
}

/// What becomes of the plan after a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Sent,
    /// Another frame follows in it.
    Shared,
    /// It is left for the readback of the still's picture.
    Last,
}

/// Gives their place among the plan's readbacks. Readbacks come after every pass, so a frame that others follow
/// copies them to its own `place`.
fn read_counters(frame: &mut FrameGraph, counters: BufferId, place: Option<u32>) -> usize {
    let bytes = size_of::<FrameCounters>() as u64;
    let (buffer, offset) = place.map_or((counters, 0), |place| {
        let kept = frame.history_buffer::<FrameCounters>(
            &KEPT_COUNTERS,
            MAX_FRAMES_A_PLAN.into(),
            Sizing::Exact,
        );
        frame.copy("keep counters", counters, (kept, u64::from(place) * bytes), bytes);
        (kept, u64::from(place) * bytes)
    });
    frame.read_back(Readback::Buffer { buffer, offset, bytes })
}

/// For a plan whose colours nobody sees.
pub(super) fn plain(view: &View) -> View {
    View { effects: Effects::NONE, ..view.clone() }
}

fn labelled(view: &View) -> View {
    View { labels: Labels::ALL, samples: 1, ..view.clone() }
}
