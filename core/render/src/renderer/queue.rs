//! Sends plans to the backend, and takes in their results as they finish.

use std::collections::VecDeque;

use claykiln_plan::backend::{Backend, FrameResults};
use claykiln_scene::picture::Picture;

use super::{Answer, FrameStats, RenderError, Totals, picture::Canvas};
use crate::{
    frame::FrameBuilder,
    inspect::Findings,
    layout::{HIT_LIST, SURFACE_TALLY},
    passes::{Asked, Capacities, Counters, ForwardCounts, Lists, QueryReadbacks},
    resident::Owners,
};

/// What is needed to read a plan's results.
#[expect(
    clippy::large_enum_variant,
    reason = "a box would be the one allocation in a steady frame of Clay's"
)]
pub(super) enum Sent {
    Uploads,
    Frame(Drawn),
    Picture(Canvas),
}

pub(super) struct Drawn {
    pub lists: Lists,
    pub owners: Owners,
    pub instances: u32,
    pub asked: Asked,
    pub time_s: f32,
    pub counters: usize,
    pub queries: QueryReadbacks,
    pub forward: ForwardCounts,
    pub pipelines_pending: u32,
    pub findings: Option<Box<Findings>>,
}

pub(super) struct Queue<B> {
    pub backend: B,
    unfinished: VecDeque<Sent>,
    results: FrameResults,
    pub stats: FrameStats,
    pub totals: Totals,
    pub capacities: Capacities,
    /// How many frames have had a list overflow, be it only that of the hits.
    pub shortfalls: u64,
    /// How many samples of stills have shown a surface.
    pub samples_with_surface: u64,
    pub answers: VecDeque<Answer>,
    pub picture: Option<Picture>,
    pub findings: Option<Box<Findings>>,
}

impl<B: Backend> Queue<B> {
    pub fn new(backend: B) -> Self {
        let (unfinished, results, stats, totals, shortfalls, answers, picture) = Default::default();
        let capacities = Capacities::UNKNOWN;
        Self {
            backend,
            unfinished,
            results,
            stats,
            totals,
            capacities,
            shortfalls,
            samples_with_surface: 0,
            answers,
            picture,
            findings: None,
        }
    }

    pub fn send(&mut self, frame: &mut FrameBuilder, sent: Sent) -> Result<(), RenderError> {
        let submitted = self.backend.submit(frame.plan());
        frame.advance();
        submitted?;
        self.unfinished.push_back(sent);
        self.collect(frame)
    }

    pub async fn finish(&mut self, frame: &mut FrameBuilder) -> Result<(), RenderError> {
        self.backend.finish().await?;
        self.collect(frame)
    }

    fn collect(&mut self, frame: &mut FrameBuilder) -> Result<(), RenderError> {
        while self.backend.collect(&mut self.results)? {
            self.totals.add(&self.results);
            self.results.pipelines_ready.iter().for_each(|&id| frame.mark_ready(id));
            match self.unfinished.pop_front() {
                Some(Sent::Frame(drawn)) => self.take_in(drawn),
                Some(Sent::Picture(canvas)) => {
                    self.picture =
                        Some(canvas.picture(&std::mem::take(&mut self.results.readbacks)));
                }
                Some(Sent::Uploads) | None => {}
            }
        }
        Ok(())
    }

    fn take_in(&mut self, mut drawn: Drawn) {
        let counters: Counters =
            bytemuck::pod_read_unaligned(&self.results.readbacks[drawn.counters]);
        let incomplete = !(0..HIT_LIST).all(|list| drawn.lists.held(&counters, list));
        self.capacities.observe(&counters, &drawn.lists);
        self.stats.record(&self.results, &counters, &drawn, incomplete);
        if let Some(mut findings) = drawn.findings.take() {
            findings.take_in(&self.results, &self.stats);
            self.findings = Some(findings);
        }
        self.answers.extend(Answer::read(&drawn, &self.results, &counters));
        self.samples_with_surface += u64::from(counters.0[SURFACE_TALLY as usize]);
        self.totals.frames += 1;
        self.totals.incomplete_frames += u64::from(incomplete);
        self.shortfalls += u64::from(incomplete || !drawn.lists.held(&counters, HIT_LIST));
    }
}
