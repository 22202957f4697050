//! Which frames a view takes, and which of them share a submission.

use std::mem::take;

use claykiln_plan::backend::Backend;
use claykiln_scene::{
    scene::Scene,
    view::{Culling, Effects, Labels, View},
};
use glam::Vec2;

use super::GpuRenderer;
use crate::{
    cull::Capacities,
    debug::Debugging,
    error::RenderError,
    frame_setup::{FrameSetup, Purpose},
    queries::Asked,
};

/// A plan holds no more of a still's frames than this, nor more pixels than this in all of them: a desktop
/// resets a device that works on one submission for two seconds.
pub(super) const MAX_FRAMES_A_PLAN: u32 = 64;
const MAX_PIXELS_A_PLAN: u64 = 1 << 27;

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
        let view = if debugging.show.is_some() { &labelled(view) } else { view };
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
            // The HZB is of no use at another size.
            let is_apart = grid.is_scaled() && view.culling == Culling::Full;
            let culling = if is_apart { Culling::Frustum } else { view.culling };
            self.add_aside(
                scene,
                &View { culling, ..plain(view) },
                grid.is_scaled(),
                Asked { pixels, queries, ..Asked::default() },
                ending,
            )?;
            drawn.labels = Labels::NONE;
        }
        let earlier_labels = self.images.and_then(|images| images.label_images);

        if let Some(camera) = debugging.culling_camera {
            let frozen = View { camera, labels: Labels::NONE, ..plain(&drawn) };
            frozen.validate()?;
            self.add_aside(scene, &frozen, false, Asked::default(), Ending::Sent)?;
        }
        let ending = match (is_sample, is_shown) {
            (false, _) => Ending::Sent,
            (true, false) => self.ending(view, asked.is_empty()),
            (true, true) => Ending::Last,
        };
        self.add_passes(scene, &drawn, &setup, (asked, &debugging), ending)
            .or_else(|error| self.give_up(error))?;
        if let Some(images) = &mut self.images {
            images.labels = view.labels;
            images.label_images =
                images.label_images.or(earlier_labels.filter(|_| view.labels != Labels::NONE));
            self.frame.plan().present = images.color.filter(|_| self.is_presenting && is_shown);
        }
        self.end(ending)
    }

    fn add_aside(
        &mut self,
        scene: &Scene,
        view: &View,
        is_apart: bool,
        asked: Asked,
        ending: Ending,
    ) -> Result<(), RenderError> {
        let mut setup = FrameSetup::new(view, Purpose::Aside, self.history, true);
        setup.is_apart = is_apart;
        self.add_passes(scene, view, &setup, (asked, &Debugging::default()), ending)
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
}

/// What becomes of the plan after a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Sent,
    /// Another frame follows in it.
    Shared,
    /// It is left for the readback of the still's picture.
    Last,
}

/// For a frame whose colours nobody sees.
pub(super) fn plain(view: &View) -> View {
    View { effects: Effects::NONE, ..view.clone() }
}

/// A debug view is drawn from the labels of one sample.
pub(super) fn labelled(view: &View) -> View {
    View { labels: Labels::ALL, samples: 1, ..view.clone() }
}
