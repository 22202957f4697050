//! The page's state, and the loop that acts on it.

use claykiln_render::inspect::Capture;
use futures_channel::mpsc::UnboundedReceiver;

use crate::{
    Result,
    action::{Action, Actions, Change},
    address::{Address, AddressBar},
    comparison::Comparison,
    dom,
    open::{DEMO_PREFIX, LocalFile, Offer, OpenScene, served},
    painter::Painter,
    panels::{Panels, Tab, compare, toolbar, viewport},
    reports::{Plan, Reports, Source},
    session::Session,
    status::{self, State},
};

const SHOWCASE: &str = "demo:plaza";

pub struct Inspector {
    panels: Panels,
    address_bar: AddressBar,
    /// The view that the URL asked for, until its scene is open.
    wanted: Option<Address>,
    session: Option<Session>,
    reports: Reports,
    /// While there is one, it holds the viewport.
    comparison: Option<Comparison>,
    /// It stays until the user opens, changes or compares something.
    failure: Option<String>,
}

impl Inspector {
    pub async fn run() {
        let (actions, inbox) = Actions::new();
        let mut inspector = Self {
            panels: Panels::new(&actions),
            address_bar: AddressBar::new(),
            wanted: None,
            session: None,
            reports: Reports::default(),
            comparison: None,
            failure: None,
        };
        actions.send(Action::FollowAddress);
        inspector.serve(inbox).await;
    }

    /// Draws only when an action has changed something, or while the scene or the camera moves.
    async fn serve(&mut self, mut inbox: UnboundedReceiver<Action>) {
        loop {
            let mut next = inbox.try_recv().ok();
            if next.is_none() {
                next = self.rest(&mut inbox).await;
            }
            while let Some(action) = next.take().or_else(|| inbox.try_recv().ok()) {
                if let Err(error) = self.perform(action).await {
                    self.failure = Some(error.to_string());
                }
            }
            if let Err(error) = self.draw().await {
                self.failure = Some(format!("Cannot draw this view: {error}"));
            }
            self.show();
        }
    }

    /// Waits for an action; or if another frame is due, only until the last is on the screen.
    async fn rest(&self, inbox: &mut UnboundedReceiver<Action>) -> Option<Action> {
        let session = self.session.as_ref().filter(|_| self.comparison.is_none());
        let [is_moving, is_stale] = session.map_or([false; 2], |it| [it.is_moving(), it.is_stale]);
        if is_moving || !is_stale {
            status::set(if self.failure.is_some() { State::Failed } else { State::Drawn });
        }
        if is_moving || is_stale {
            dom::next_paint().await;
            return None;
        }
        inbox.recv().await.ok()
    }

    async fn perform(&mut self, action: Action) -> Result<()> {
        match action {
            Action::OpenDemo(name) => self.open(&name, OpenScene::served(&name)).await?,
            Action::OpenFiles(offer) => self.open_files(offer).await?,
            Action::FollowAddress => self.follow_address().await?,
            Action::Resize => {
                self.session.iter_mut().for_each(|it| it.is_stale |= !viewport::fits())
            }
            Action::Raise(tab) => self.panels.raise(tab),
            Action::Change(change) => self.change(change)?,
            Action::Reveal(index) => {
                if let Some(node) = self.session.as_ref().and_then(|it| it.stage.node(index)) {
                    self.panels.tree.mark(Some(node));
                    self.change(Change::Select(node))?;
                }
            }
            Action::OpenPass(name) => self.panels.open_pass = Some(name),
            Action::TakeFrom(source) => self.panels.take_from(source),
            Action::Replan => self.reports.plan = Plan::default(),
            Action::CompareWithReference => self.compare(None).await?,
            Action::CompareWithCapture => self.compare_with_capture().await?,
            Action::ShowDifference => compare::overlay(self.comparison.as_ref())?,
            Action::EndComparison => self.end_comparison()?,
        }
        Ok(())
    }

    fn change(&mut self, change: Change) -> Result<()> {
        if matches!(change, Change::Pick(_) | Change::Select(_)) {
            self.panels.raise(Tab::Object);
        }
        self.end_comparison()?;
        let Some(session) = &mut self.session else { return Ok(()) };
        self.failure = None;
        session.apply(change)
    }

    async fn follow_address(&mut self) -> Result<()> {
        let address = Address::current();
        toolbar::choose_scale(address.scale.as_deref());
        let demo = address.scene.clone().filter(|name| name.starts_with(DEMO_PREFIX));
        self.wanted = Some(address);
        let source = match (demo, &self.session) {
            (Some(demo), Some(open)) if demo == open.stage.name => return self.go_to_wanted(),
            (None, Some(_)) => return self.go_to_wanted(),
            (Some(demo), _) => demo,
            (None, None) => served::scene().await?.unwrap_or(SHOWCASE.into()),
        };
        self.open(&served::file_name(&source), OpenScene::served(&source)).await
    }

    fn go_to_wanted(&mut self) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let name = &session.stage.name;
        if let Some(address) = self.wanted.take_if(|it| it.scene.iter().all(|it| it == name)) {
            session.go_to(&address)?;
            self.panels.tree.mark(session.selection.map(|selection| selection.node));
        }
        self.end_comparison()
    }

    /// A scene, a capture, or both.
    async fn open_files(&mut self, offer: Offer) -> Result<()> {
        let files = offer.files().await?;
        let (model, capture) = LocalFile::model_and_capture(&files).await;
        if let Some(model) = model {
            self.open(&model.name(), OpenScene::local(model, &files)).await?;
        }
        match capture {
            Some(capture) => self.open_capture(capture).await,
            None => Ok(()),
        }
    }

    /// Each scene gets a new device, so one that was lost does not fail the next.
    async fn open(
        &mut self,
        name: &str,
        load: impl Future<Output = Result<OpenScene>>,
    ) -> Result<()> {
        // The old scene goes first, since memory may not hold two.
        (self.session, self.failure) = (None, None);
        self.reports = Reports { capture: self.reports.capture.take(), ..Reports::default() };
        self.end_comparison()?;
        self.panels.clear();
        let stage = load.await.map_err(|error| format!("Cannot open {name}: {error}"))?;
        self.panels.tree.show(&stage.scene);

        let painter = Painter::open().await;
        let task = if painter.is_webgpu() {
            status::announce(&format!("Building the meshlets of {name}…"), Some(0.3)).await;
            claykiln_render::renderer::prepare(&stage.scene);
            format!("Compiling shaders and drawing {name}…")
        } else {
            toolbar::spare_the_processor();
            format!("Drawing {name} in software…")
        };
        status::announce(&task, Some(0.7)).await;
        self.session = Some(Session::new(stage, painter));
        self.go_to_wanted()
    }

    async fn open_capture(&mut self, file: &LocalFile) -> Result<()> {
        let read = async || -> Result<_> { Ok(Capture::from_json(&file.read().await?)?) };
        let capture = read().await.map_err(|why| format!("Cannot open {}: {why}", file.name()))?;
        self.reports.capture = Some(capture);
        self.compare_with_capture().await
    }

    async fn compare_with_capture(&mut self) -> Result<()> {
        let Some(capture) = self.reports.capture.clone() else { return Ok(()) };
        let scene = &capture.origin.scene;
        let is_open = self.session.as_ref().is_some_and(|it| it.stage.name == *scene);
        // A demo is opened afresh if the last capture changed what it plays.
        let is_altered = self.session.as_ref().is_some_and(|it| it.stage.clip.is_some());
        if scene.starts_with(DEMO_PREFIX) && (!is_open || is_altered) {
            self.open(scene, OpenScene::served(scene)).await?;
        }
        self.panels.take_all_from(Source::Capture);
        if self.session.is_none() {
            return Err(format!("Open {scene} to compare the capture with it.").into());
        }
        self.compare(Some(&capture)).await
    }

    async fn compare(&mut self, capture: Option<&Capture>) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.stop();
        self.failure = None;
        self.panels.raise(Tab::Compare);
        let comparison = match capture {
            Some(capture) => Comparison::with_capture(session, capture).await,
            None => Comparison::with_reference(session).await,
        };
        self.comparison = Some(comparison.map_err(|error| format!("Cannot compare: {error}"))?);
        self.reports.plan.mark_stale();
        compare::overlay(self.comparison.as_ref())
    }

    fn end_comparison(&mut self) -> Result<()> {
        if self.comparison.take().is_some() {
            self.session.iter_mut().for_each(|session| session.is_stale = true);
            compare::overlay(None)?;
        }
        Ok(())
    }

    async fn draw(&mut self) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.tick();
        if session.is_stale && self.comparison.is_none() {
            let is_picking = session.is_picking();
            let frame = session.draw().await.inspect_err(|_| session.stop())?;
            viewport::put(&frame.picture)?;
            self.panels.plot.add(&frame);
            self.reports.frame = frame.report;
            self.reports.plan.mark_stale();
            if is_picking {
                self.panels.tree.mark(session.selection.map(|selection| selection.node));
            }
        }
        if let Some(choices) = self.panels.plan_wanted() {
            self.reports.plan.catch_up(session, choices).await;
        }
        Ok(())
    }

    fn show(&mut self) {
        self.panels.show(self.session.as_ref(), &self.reports, self.comparison.as_ref());
        viewport::show_vacancy(self.failure.as_deref().filter(|_| self.session.is_none()));
        let mut lines = Vec::from_iter(self.failure.clone());
        if let Some(session) = &self.session {
            lines.push(format!("{}, {}", session.stage.name, session.painter.credit()));
            lines.extend(session.stage.warnings.iter().cloned());
            self.address_bar.show(session.address());
        }
        status::say(&lines.join("\n"));
    }
}
