//! Draws the page's own picture beside the reference's, or a capture's.

use claykiln_render::inspect::{Capture, Navigator};
use claykiln_scene::{picture::Picture, scene::Track, view::Effects};

use crate::{Result, difference::Difference, panels::Timeline, session::Session, status};

/// The most pixels times samples that the page draws for a capture: 4K at the 16 samples of `render`
/// on WebGPU, and on the reference's one thread, its default size.
const MAX_SAMPLES_ON_WEBGPU: u64 = 3840 * 2160 * 16;
const MAX_SAMPLES_IN_SOFTWARE: u64 = 1280 * 720 * 16;

pub struct Comparison {
    /// The page's own, and the other, each with what drew it.
    pub pictures: [(String, Picture); 2],
    pub difference: Difference,
    /// Reasons for the two to differ that are no fault of either renderer.
    pub caveats: Vec<String>,
}

impl Comparison {
    /// At full detail and with no effects, which is all that the reference draws.
    pub async fn with_reference(session: &mut Session) -> Result<Self> {
        let mut view = session.view();
        (view.lod_error_px, view.effects, view.labels.ids) = (0.0, Effects::NONE, true);
        status::announce("Drawing at full detail…", Some(0.0)).await;
        let own = session.painter.picture(&session.stage.scene, &view).await?;
        status::announce("Drawing with the software reference…", Some(0.5)).await;
        let other = claykiln_reference::render(&session.stage.scene, &view)?;
        Ok(Self::new(session, own, ("Software reference".into(), other), Vec::new()))
    }

    /// Moves the session to the capture's camera and moment, and draws what the capture did.
    pub async fn with_capture(session: &mut Session, capture: &Capture) -> Result<Self> {
        let ([width, height], samples) = (capture.view.size().to_array(), capture.view.samples);
        let most = if session.painter.is_webgpu() {
            MAX_SAMPLES_ON_WEBGPU
        } else {
            MAX_SAMPLES_IN_SOFTWARE
        };
        if u64::from(width) * u64::from(height) * u64::from(samples) > most {
            let size = format!("{width}×{height} with {samples} samples");
            return Err(
                format!("the capture is {size}, which is too much to draw again here").into()
            );
        }
        let (origin, stage) = (&capture.origin, &mut session.stage);
        let (light, mut caveats) = (origin.surroundings.environment(), Vec::new());
        if origin.scene != stage.name {
            let (wanted, open) = (&origin.scene, &stage.name);
            caveats.push(format!("The capture is of {wanted}, but {open} is open."));
        }
        for (what, choice) in [("scene", &origin.file_scene), ("variant", &origin.variant)] {
            let caveat =
                |it| format!("It shows the file's {what} {it}; the page opens the default.");
            caveats.extend(choice.as_ref().map(caveat));
        }
        if light.is_none() {
            caveats.push("It was lit by an .hdr file, which it does not hold.".into());
        }
        if capture.view.effects != Effects::NONE && !session.painter.is_webgpu() {
            caveats.push("It has effects, which the software reference does not draw.".into());
        }
        let view = capture.view.lit_by(light.unwrap_or_else(|| stage.environment.clone()))?;
        stage.play(origin.clip, if origin.loops { Track::looping } else { Track::once })?;
        session.navigator =
            Navigator::new(view.camera, stage.scene.subject(&[view.time_s]).bounds());
        session.timeline = Timeline::of(stage);
        session.timeline.time_s = view.time_s;

        status::announce("Drawing the capture's view…", None).await;
        let own = session.painter.picture(&session.stage.scene, &view).await?;
        let other = (format!("Capture ({})", origin.backend), capture.picture.clone());
        Ok(Self::new(session, own, other, caveats))
    }

    fn new(
        session: &Session,
        own: Picture,
        other: (String, Picture),
        caveats: Vec<String>,
    ) -> Self {
        let difference = Difference::between(&own, &other.1);
        Self { pictures: [(session.painter.name().into(), own), other], difference, caveats }
    }
}
