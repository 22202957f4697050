//! Gathers what one frame is drawn from, and notes what it leaves on the device for the next.

use claykiln_plan::{BufferId, Readback, backend::Backend};
use claykiln_scene::{
    scene::Scene,
    view::{Culling, View},
};

use super::{
    GpuRenderer, constants,
    picture::FrameImages,
    queue::{Awaited, Drawn},
    schedule::{Ending, MAX_FRAMES_A_PLAN},
};
use crate::{
    cull::{Culler, FrameCounters, ListLayout, WorkLists},
    debug::{self, Debugging},
    draw_lists::{Listing, Seen},
    error::RenderError,
    forward::Forward,
    frame::{self, FrameInputs, FrameOutputs},
    frame_graph::{FrameGraph, Persistent, Sizing},
    frame_setup::FrameSetup,
    hzb,
    inspect::{self, Findings},
    layout::Frame,
    motion::PoseHistory,
    queries::Asked,
    shaders::Features,
    shadows::{PYRAMID_WORDS, ShadowAtlas},
    views::{HzbCamera, Views},
};

/// Where each frame of a plan leaves its counters, unless it is the last.
static KEPT_COUNTERS: Persistent = Persistent::named("kept counters");

impl<B: Backend> GpuRenderer<B> {
    /// Adds a frame's passes to the plan, and notes what they will leave on the device. `view` has the
    /// size that is drawn.
    pub(super) fn add_passes(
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
        let earlier_atlas = resident
            .shadow_atlas
            .take_if(|_| setup.wants_color)
            .filter(|_| asked.subject.is_none());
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
        let pyramids = if setup.is_apart {
            hzb::unused(frame)
        } else {
            hzb::history(frame, views.camera(), PYRAMID_WORDS)
        };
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
        if !setup.is_apart {
            self.hzb_camera =
                (gpu_scene.has_clay && view.culling == Culling::Full).then_some(hzb_camera);
        }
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
        if setup.wants_color {
            resident.shadow_atlas = Some(atlas);
        }
        Ok(())
    }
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
