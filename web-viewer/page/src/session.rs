//! One scene, and how the user is looking at it.

use claykiln_render::{
    debug::{DebugView, Debugging, Subject},
    inspect::{Navigator, PixelReport},
};
use claykiln_scene::{
    bounds::Aabb,
    glam::{DVec2, DVec3, UVec2},
    scene::{NodeId, Track},
    view::{Camera, Effects, Projection, View},
};

use crate::{
    Result,
    action::Change,
    address::Address,
    dom,
    open::OpenScene,
    painter::{Frame, Painter},
    panels::{Quality, Timeline, toolbar, viewport},
};

/// A key that is let go before the next frame still flies for this long.
const TAP_S: f64 = 0.02;
/// A slow frame flies and plays no further than this, so that nothing leaps.
const LONGEST_TICK_S: f64 = 0.25;
/// The frames that follow the last change, for temporal anti-aliasing to smooth the picture.
const SETTLING_FRAMES: u32 = 12;

pub struct Session {
    pub stage: OpenScene,
    pub painter: Painter,
    pub navigator: Navigator,
    pub timeline: Timeline,
    pub quality: Quality,
    pub show: Option<DebugView>,
    /// What culls in place of the navigator's camera.
    pub frozen: Option<Navigator>,
    pub selection: Option<Selection>,
    /// Whether something has changed since the last frame.
    pub is_stale: bool,
    /// Whether the user has turned the effects off.
    is_plain: bool,
    frames_to_settle: u32,
    /// Where the camera starts.
    home: Navigator,
    flying: DVec3,
    /// Where the next frame picks, as shares of the picture's size.
    pick: Option<DVec2>,
    last_tick_ms: f64,
    /// The camera, time and size of the last frame.
    last_drawn: Option<(Camera, f32, UVec2)>,
}

#[derive(Clone, Copy)]
pub struct Selection {
    pub node: NodeId,
    /// If it was picked: which of its primitives, and what Clay drew in that pixel.
    pub picked: Option<(usize, Option<PixelReport>)>,
}

impl Selection {
    fn of(node: NodeId) -> Self {
        Self { node, picked: None }
    }
}

impl Session {
    pub fn new(stage: OpenScene, painter: Painter) -> Self {
        let size = viewport::picture_size().as_dvec2();
        let home = Navigator::new(
            Camera::of(&stage.scene, size.x / size.y),
            stage.scene.subject(&[0.0]).bounds(),
        );
        Self {
            timeline: Timeline::of(&stage),
            stage,
            painter,
            navigator: home,
            quality: Quality::chosen(),
            show: None,
            frozen: None,
            selection: None,
            is_stale: true,
            is_plain: false,
            frames_to_settle: 0,
            home,
            flying: DVec3::ZERO,
            pick: None,
            last_tick_ms: 0.0,
            last_drawn: None,
        }
    }

    pub fn apply(&mut self, change: Change) -> Result<()> {
        if !self.is_moving() {
            self.last_tick_ms = dom::now_ms();
        }
        (self.is_stale, self.frames_to_settle) = (true, SETTLING_FRAMES);
        match change {
            Change::Show(show) => self.show = show,
            Change::Orbit(drag) => self.navigator.orbit(drag),
            Change::Look(drag) => self.navigator.look(drag),
            Change::Pan(drag) => self.navigator.pan(drag),
            Change::Zoom(steps) => self.navigator.zoom(steps),
            Change::Fly(way) => {
                self.flying = way;
                self.navigator.fly(way, TAP_S);
            }
            Change::ResetCamera => self.navigator = self.home,
            Change::GoToSelection => {
                let bounds = |it: Selection| self.stage.bounds_of(it.node, self.timeline.time_s);
                self.navigator.focus(self.selection.and_then(bounds).unwrap_or(Aabb::EMPTY));
            }
            Change::FreezeOrThaw => self.frozen = self.frozen.xor(Some(self.navigator)),
            Change::SwitchEffects => self.is_plain ^= true,
            Change::Pick(place) => self.pick = Some(place),
            Change::Select(node) => self.selection = Some(Selection::of(node)),
            Change::Transport(transport) => self.timeline.apply(transport),
            Change::Quality => self.quality = Quality::chosen(),
            Change::Clip(clip) => {
                self.stage.play(clip, Track::looping)?;
                self.timeline = Timeline::of(&self.stage);
            }
        }
        Ok(())
    }

    /// Whether frames follow each other with nothing done.
    pub fn is_moving(&self) -> bool {
        self.timeline.is_playing || self.flying != DVec3::ZERO || self.quality.is_governing()
    }

    pub fn stop(&mut self) {
        (self.timeline.is_playing, self.flying) = (false, DVec3::ZERO);
        self.quality.stop();
    }

    /// Plays and flies for the time that has passed.
    pub fn tick(&mut self) {
        let before_ms = std::mem::replace(&mut self.last_tick_ms, dom::now_ms());
        let seconds = ((self.last_tick_ms - before_ms) / 1e3).min(LONGEST_TICK_S);
        if self.timeline.is_playing {
            self.timeline.advance(seconds as f32);
        }
        if self.flying != DVec3::ZERO {
            self.navigator.fly(self.flying, seconds);
        }
        self.is_stale |= self.is_moving();
    }

    /// The reference draws none.
    pub fn has_effects(&self) -> bool {
        !self.is_plain && self.painter.is_webgpu()
    }

    pub fn view(&self) -> View {
        let (light, size) = (self.stage.environment.clone(), viewport::picture_size());
        let mut view = View::lit_by(light, self.navigator.camera, size);
        view.time_s = self.timeline.time_s;
        // The page shows frames, which TAA smooths in the place of samples.
        view.samples = 1;
        if self.is_plain {
            view.effects = Effects::NONE;
        }
        // The reference draws on one thread, and each shadow map would take it as long as the picture.
        if self.painter.is_webgpu() { view } else { view.plain() }
    }

    /// The view that decides what is drawn.
    pub fn culling_view(&self) -> View {
        let mut view = self.view();
        view.camera = self.frozen.unwrap_or(self.navigator).camera;
        view
    }

    pub fn is_picking(&self) -> bool {
        self.pick.is_some()
    }

    pub async fn draw(&mut self) -> Result<Frame> {
        self.is_stale = false;
        let view = self.quality.adapt(&self.view());
        let pixel = self.pick.take().map(|place| (place * view.size.as_dvec2()).as_uvec2());
        let subject = pixel.map(Subject::Pixel).or(self.selection.map(|it| Subject::Node(it.node)));
        let debugging =
            Debugging { show: self.show.clone(), culling_camera: self.frozen.map(|it| it.camera) };
        let frame = self.painter.frame(&self.stage.scene, &view, debugging, subject).await?;
        self.quality.observe(&frame);
        if let Some(pixel) = pixel {
            self.selection = self.picked(&frame, &view, pixel)?;
        }
        if let (Some(DebugView::Image(name)), Some(report)) = (&self.show, &frame.report)
            && !report.images.iter().any(|image| image.name == *name)
        {
            self.show = None;
        }
        // Culling goes by the frame before, so one that has moved draws more than a steady one would.
        // A steady one follows it, unless that would wipe out the motion being looked at.
        let drawn = (view.camera, view.time_s, view.size);
        let has_moved = self.last_drawn.replace(drawn) != Some(drawn);
        self.is_stale =
            has_moved && self.painter.is_webgpu() && self.show != Some(DebugView::Motion);
        self.frames_to_settle =
            if has_moved { SETTLING_FRAMES } else { self.frames_to_settle.saturating_sub(1) };
        self.is_stale |= self.frames_to_settle > 0 && self.has_effects() && self.show.is_none();
        Ok(frame)
    }

    fn picked(&self, frame: &Frame, view: &View, pixel: UVec2) -> Result<Option<Selection>> {
        let Some(report) = &frame.report else {
            return Ok(self.stage.scene.pick(view, pixel)?.node.map(Selection::of));
        };
        Ok(report.subjects.first().and_then(|found| {
            let picked = Some((found.primitive, found.pixel));
            Some(Selection { node: self.stage.node(found.node)?, picked })
        }))
    }

    pub fn address(&self) -> Address {
        let points = |navigator: Navigator| [navigator.camera.eye(), navigator.target()];
        let moved = Some(self.navigator).filter(|&navigator| navigator != self.home);
        let has_choice = !self.stage.is_demo && self.stage.scene.clips().len() > 0;
        Address {
            scene: Some(self.stage.name.clone()),
            camera: moved.map(points),
            half_height: moved.and_then(|navigator| match navigator.camera.projection {
                Projection::Orthographic { half_height, .. } => Some(half_height),
                _ => None,
            }),
            frozen: self.frozen.map(points),
            is_frozen_at_home: self.frozen == Some(self.home),
            time_s: Some(self.timeline.time_s).filter(|&time_s| time_s != 0.0),
            clip: has_choice.then(|| self.stage.clip.map_or("none".into(), |it| it.to_string())),
            show: self.show.as_ref().map(|show| show.name().into()),
            node: self.selection.map(|selection| selection.node.index()),
            scale: toolbar::scale_choice(),
            is_plain: self.is_plain,
        }
    }

    pub fn go_to(&mut self, address: &Address) -> Result<()> {
        let clips = self.stage.scene.clips().len();
        let is_choice =
            |it: &&String| *it == "none" || it.parse().is_ok_and(|it: usize| it < clips);
        if let Some(clip) = address.clip.as_ref().filter(is_choice) {
            self.apply(Change::Clip(clip.parse().ok()))?;
        }
        let mut projection = self.home.camera.projection;
        if let Projection::Orthographic { half_height, .. } = &mut projection {
            *half_height = address.half_height.unwrap_or(*half_height);
        }
        let between = |[eye, target]: [DVec3; 2]| {
            let camera = Camera::look_at(eye, target, DVec3::Y, projection);
            let mut navigator = Navigator::new(camera, Aabb::around(target, DVec3::ZERO));
            // A move of nothing widens the file's clipping planes, as the moves that led here did.
            navigator.pan(DVec2::ZERO);
            navigator
        };
        self.navigator = address.camera.map_or(self.home, between);
        self.frozen =
            address.frozen.map(between).or(address.is_frozen_at_home.then_some(self.home));
        self.timeline.time_s = address.time_s.unwrap_or(0.0);
        self.show = address.show.as_deref().and_then(toolbar::view_named);
        self.selection = address.node.and_then(|index| self.stage.node(index)).map(Selection::of);
        self.is_plain = address.is_plain;
        (self.is_stale, self.frames_to_settle) = (true, SETTLING_FRAMES);
        Ok(())
    }
}
