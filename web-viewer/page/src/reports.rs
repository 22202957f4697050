//! The reports that the panels can show: the browser's frame, core's plan for the bindless tier, and
//! a capture.

use std::collections::{BTreeSet, HashMap, VecDeque};

use claykiln_render::{
    choices::Choices,
    error::RenderError,
    inspect::{Capture, DescriptorStep, FrameReport},
    renderer::Planner,
};

use crate::{session::Session, status};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Frame,
    Plan,
    Capture,
}

#[derive(Default)]
pub struct Reports {
    pub frame: Option<FrameReport>,
    pub capture: Option<Capture>,
    pub plan: Plan,
}

/// It loads the scene a second time, so it waits until a panel shows it.
#[derive(Default)]
pub struct Plan {
    planner: Option<Planner>,
    /// `None` once the view has changed.
    report: Option<Result<FrameReport, RenderError>>,
    /// For each array of descriptors, its last frames, oldest first.
    pub history: HashMap<String, VecDeque<Moment>>,
}

/// An array of descriptors in one frame.
pub struct Moment {
    pub step: DescriptorStep,
    /// The slots that are then in use.
    pub held: BTreeSet<u32>,
}

impl Moment {
    pub fn after(before: Option<&Self>, step: &DescriptorStep) -> Self {
        let mut held = before.map(|before| before.held.clone()).unwrap_or_default();
        for left in &step.left {
            held.remove(&left.slot);
        }
        held.extend(step.entered.iter().map(|entered| entered.slot));
        Self { step: step.clone(), held }
    }
}

impl Reports {
    /// The report, or why there is none.
    pub fn from(&self, source: Source) -> Result<&FrameReport, String> {
        match (source, &self.plan.report) {
            (Source::Frame, _) => self.frame.as_ref().ok_or("WebGPU has drawn no frame.".into()),
            (Source::Capture, _) => {
                self.capture.as_ref().map(|it| &it.report).ok_or("No capture is open.".into())
            }
            (Source::Plan, Some(Ok(report))) => Ok(report),
            (Source::Plan, Some(Err(error))) => Err(format!("Cannot plan this frame: {error}.")),
            (Source::Plan, None) => Err("No scene is open.".into()),
        }
    }
}

impl Plan {
    const FRAMES_KEPT: usize = 60;

    pub fn mark_stale(&mut self) {
        self.report = None;
    }

    /// Plans the session's frame, unless that is done.
    pub async fn catch_up(&mut self, session: &Session, choices: Choices) {
        if self.report.is_some() {
            return;
        }
        if self.planner.is_none() {
            status::announce("Planning for the bindless tier…", None).await;
        }
        let planner = self.planner.take().map_or_else(|| Planner::new(choices), Ok);
        let report = planner.and_then(|planner| {
            self.planner.insert(planner).plan(&session.stage.scene, &session.culling_view())
        });
        for step in report.iter().flat_map(|report| &report.descriptors) {
            let moments = self.history.entry(step.array.clone()).or_default();
            moments.push_back(Moment::after(moments.back(), step));
            moments.drain(..moments.len().saturating_sub(Self::FRAMES_KEPT));
        }
        self.report = Some(report);
    }
}
