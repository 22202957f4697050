//! Every part of the page, one to a file.

mod batches;
pub mod compare;
mod descriptors;
mod object;
mod outline;
mod passes;
mod pipelines;
mod plot;
mod quality;
mod source_bar;
mod steering;
mod tabs;
mod timeline;
pub mod toolbar;
mod tree;
pub mod viewport;
mod words;

use claykiln_render::choices::Choices;
use claykiln_scene::scene::Scene;
use plot::Plot;
use tree::Tree;
use words::note;

use crate::{
    action::Actions,
    comparison::Comparison,
    dom::{self, El},
    reports::{Reports, Source},
    session::Session,
};

pub use quality::Quality;
pub use tabs::Tab;
pub use timeline::{Timeline, Transport};

pub struct Panels {
    pub tree: Tree,
    pub plot: Plot,
    pub open_pass: Option<String>,
    tab: Tab,
    passes_source: Source,
    /// For the panels that are about the bindless tier.
    tier_source: Source,
}

impl Panels {
    pub fn new(actions: &Actions) -> Self {
        let listeners = [
            batches::listen,
            compare::listen,
            object::listen,
            passes::listen,
            quality::listen,
            source_bar::listen,
            steering::listen,
            tabs::listen,
            Timeline::listen,
            toolbar::listen,
            viewport::listen,
        ];
        listeners.into_iter().for_each(|listen| listen(actions));
        Tab::Object.raise();
        toolbar::show(None);
        Timeline::clear();
        Self {
            tree: Tree::new(actions),
            plot: Plot::default(),
            open_pass: None,
            tab: Tab::Object,
            passes_source: Source::Frame,
            tier_source: Source::Plan,
        }
    }

    /// Takes away all that was of the last scene.
    pub fn clear(&mut self) {
        viewport::clear();
        Timeline::clear();
        self.tree.show(&Scene::new());
        self.plot = Plot::default();
        (self.passes_source, self.tier_source) = (Source::Frame, Source::Plan);
    }

    pub fn raise(&mut self, tab: Tab) {
        self.tab = tab;
        tab.raise();
    }

    /// Has the panel in sight show the report of `source`.
    pub fn take_from(&mut self, source: Source) {
        match self.tab {
            Tab::Passes => self.passes_source = source,
            _ => self.tier_source = source,
        }
    }

    pub fn take_all_from(&mut self, source: Source) {
        (self.passes_source, self.tier_source) = (source, source);
    }

    /// How to plan, if the panel in sight shows the plan.
    pub fn plan_wanted(&self) -> Option<Choices> {
        (self.source() == Some(Source::Plan)).then(source_bar::choices)
    }

    fn source(&self) -> Option<Source> {
        match self.tab {
            Tab::Object | Tab::Quality | Tab::Compare => None,
            Tab::Passes => Some(self.passes_source),
            Tab::Batches | Tab::Descriptors | Tab::Pipelines => Some(self.tier_source),
        }
    }

    /// Of the tabs' panels, only the one in sight is brought up to date.
    pub fn show(
        &self,
        session: Option<&Session>,
        reports: &Reports,
        compared: Option<&Comparison>,
    ) {
        toolbar::show(session);
        viewport::show_legend(session);
        session.iter().for_each(|session| session.timeline.show());
        self.plot.show(reports.frame.as_ref());
        source_bar::show(self.source(), reports);
        match self.source() {
            Some(source) => dom::fill(self.tab.id(), self.describe(source, reports, session)),
            None if self.tab == Tab::Compare => compare::show(session, reports, compared),
            None if self.tab == Tab::Quality => {
                dom::fill(
                    "governing",
                    session.iter().flat_map(|it| it.quality.describe(&it.view())),
                );
            }
            None => dom::fill(self.tab.id(), object::describe(session, reports.frame.as_ref())),
        }
    }

    fn describe(&self, source: Source, reports: &Reports, session: Option<&Session>) -> Vec<El> {
        match (reports.from(source), self.tab) {
            (Err(why), _) => vec![note(why)],
            (Ok(report), Tab::Passes) => {
                let shown = session.filter(|it| it.painter.is_webgpu()).map(|it| &it.show);
                let images = shown.filter(|_| source == Source::Frame);
                passes::describe(report, self.open_pass.as_deref(), images)
            }
            (Ok(report), Tab::Batches) => {
                // A capture's nodes need not be those of the scene that is open.
                let stage = session.filter(|_| source != Source::Capture).map(|it| &it.stage);
                batches::describe(report, stage)
            }
            (Ok(report), Tab::Descriptors) => {
                descriptors::describe(report, (source == Source::Plan).then_some(&reports.plan))
            }
            (Ok(report), _) => pipelines::describe(report),
        }
    }
}
