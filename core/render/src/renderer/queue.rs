//! Sends plans to the backend, and takes in their results as they finish.

use std::{collections::VecDeque, sync::mpsc::Sender};

use claykiln_plan::{
    Work,
    backend::{Backend, FrameResults},
};
use claykiln_scene::picture::Picture;

use super::{Answer, FrameStats, Totals, picture::FrameImages};
use crate::{
    cull::{Capacities, FrameCounters, ListLayout},
    error::RenderError,
    forward::ForwardCounts,
    frame_graph::FrameGraph,
    inspect::Findings,
    layout::{HIT_LIST, SURFACE_COUNTER},
    queries::{Asked, QueryReadbacks},
    resident::Owners,
};

/// What is needed to read one part of a plan's results.
#[expect(
    clippy::large_enum_variant,
    reason = "a box would be the one allocation in a steady frame of Clay's"
)]
pub(super) enum Awaited {
    /// The frames that follow are those of one picture.
    Still,
    Frame(Drawn),
    /// Its images, the place of the first among the readbacks, and where it goes.
    Picture(FrameImages, usize, Sender<PictureResult>),
}

/// A picture that has come back.
#[derive(Default)]
pub(super) struct PictureResult {
    pub picture: Picture,
    /// Whether a list overflowed in any of its frames, be it only that of the hits.
    pub fell_short: bool,
    pub shows_surface: bool,
}

/// The work of the frames that share a plan.
#[derive(Clone, Copy, Default)]
pub(super) struct PlanCounts {
    pub frames: u32,
    pub draw_calls: u32,
    pub dispatches: u32,
}

pub(super) struct Drawn {
    pub lists: ListLayout,
    pub owners: Owners,
    pub instances: u32,
    pub asked: Asked,
    pub time_s: f32,
    pub counters: usize,
    pub queries: QueryReadbacks,
    pub forward: ForwardCounts,
    pub pipelines_pending: u32,
    pub earlier_in_plan: PlanCounts,
    pub findings: Option<Box<Findings>>,
}

pub(super) struct Queue<B> {
    pub backend: B,
    /// Each with the number of its plan.
    awaited: VecDeque<(u64, Awaited)>,
    /// Of the plan that is being written.
    pub unsent: PlanCounts,
    results: FrameResults,
    still: PictureResult,
    pub stats: FrameStats,
    pub totals: Totals,
    pub capacities: Capacities,
    pub answers: VecDeque<Answer>,
    pub findings: Option<Box<Findings>>,
}

impl<B: Backend> Queue<B> {
    pub fn new(backend: B) -> Self {
        let (awaited, unsent, results, still, stats, totals, answers, findings) =
            Default::default();
        Self {
            backend,
            awaited,
            unsent,
            results,
            still,
            stats,
            totals,
            capacities: Capacities::UNKNOWN,
            answers,
            findings,
        }
    }

    /// Notes something that the plan which is being written will give.
    pub fn expect(&mut self, frame: &FrameGraph, awaited: Awaited) {
        let plan = frame.planned();
        if let Awaited::Frame(_) = awaited {
            self.unsent = PlanCounts { frames: self.unsent.frames + 1, ..PlanCounts::default() };
            for pass in &plan.passes {
                match pass.work {
                    Work::Compute { .. } => self.unsent.dispatches += 1,
                    Work::Render { draws, .. } => self.unsent.draw_calls += draws.len as u32,
                    Work::Clear { .. } | Work::Copy { .. } => {}
                }
            }
        }
        self.awaited.push_back((plan.number, awaited));
    }

    /// Forgets that plan's frames.
    pub fn drop_work(&mut self, frame: &mut FrameGraph) {
        frame.drop_work();
        self.awaited.retain(|it| it.0 != frame.planned().number);
    }

    pub fn send(&mut self, frame: &mut FrameGraph) -> Result<(), RenderError> {
        let submitted = self.backend.submit(frame.plan()).inspect_err(|_| self.drop_work(frame));
        frame.advance();
        self.unsent = PlanCounts::default();
        submitted?;
        self.collect(frame)
    }

    /// Waits for every plan before the one of this number.
    pub async fn finish_before(
        &mut self,
        frame: &mut FrameGraph,
        number: u64,
    ) -> Result<(), RenderError> {
        self.backend.finish_all_but((frame.planned().number - number) as usize).await?;
        self.collect(frame)
    }

    fn collect(&mut self, frame: &mut FrameGraph) -> Result<(), RenderError> {
        while self.backend.collect(&mut self.results)? {
            self.totals.add(&self.results);
            self.results.pipelines_ready.iter().for_each(|&id| frame.mark_ready(id));
            while let Some((_, awaited)) =
                self.awaited.pop_front_if(|it| it.0 == self.results.number)
            {
                match awaited {
                    Awaited::Still => self.still = PictureResult::default(),
                    Awaited::Frame(drawn) => self.take_in(drawn),
                    Awaited::Picture(images, first, owner) => {
                        let picture =
                            images.picture(&std::mem::take(&mut self.results.readbacks)[first..]);
                        // Its owner may have lost interest.
                        _ = owner
                            .send(PictureResult { picture, ..std::mem::take(&mut self.still) });
                    }
                }
            }
        }
        Ok(())
    }

    fn take_in(&mut self, mut drawn: Drawn) {
        let counters: FrameCounters =
            bytemuck::pod_read_unaligned(&self.results.readbacks[drawn.counters]);
        let incomplete = !(0..HIT_LIST).all(|list| drawn.lists.held(&counters, list));
        self.capacities.observe(&counters, &drawn.lists);
        self.stats.record(&self.results, &counters, &drawn, incomplete);
        if let Some(mut findings) = drawn.findings.take() {
            findings.take_in(&self.results, self.stats.counters(&self.results));
            self.findings = Some(findings);
        }
        self.answers.extend(Answer::read(&drawn, &self.results, &counters));
        self.still.shows_surface |= counters.0[SURFACE_COUNTER as usize] != 0;
        self.still.fell_short |= incomplete || !drawn.lists.held(&counters, HIT_LIST);
        self.totals.frames += 1;
        self.totals.incomplete_frames += u64::from(incomplete);
    }
}
