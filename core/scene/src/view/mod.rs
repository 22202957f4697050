//! What to draw in one frame, and how.

mod detail;
mod effects;
mod samples;

use std::sync::Arc;

use glam::UVec2;
use serde::{Deserialize, Serialize};

use crate::{environment::Environment, error::SceneError};

pub use crate::camera::{Camera, Intrinsics, Projection};
pub use detail::ShadowDetail;
pub use effects::{Effects, Focus, Occlusion};

/// One frame's camera, clock, light and outputs.
#[derive(Clone, Debug)]
pub struct View {
    /// Width and height in pixels.
    pub size: UVec2,
    /// The point of view.
    pub camera: Camera,
    /// The clock that every [`Playback`](crate::scene::Playback) follows.
    pub time_s: f32,
    /// The light that comes from far away.
    pub environment: Arc<Environment>,
    /// What shows where there is no surface.
    pub background: Background,
    /// The curve from radiance to the display's range.
    pub tone_map: ToneMap,
    /// Each stop doubles the radiance before tone mapping.
    pub exposure_stops: f32,
    /// Whether an `exposure_stops` of zero gives way to the [scene's own](crate::scene::Scene::auto_exposure_stops).
    /// Frames hold that steady through edits, until a light comes or goes or there is a cut.
    pub auto_exposure: bool,
    /// How far the sun's shadows reach. [`Shadows::Off`] turns off those of punctual lights too.
    pub shadows: Shadows,
    /// The size of the shadow maps.
    pub shadow_detail: ShadowDetail,
    /// The frames for which shadow maps may be kept, so that the shadows of what moves lag by one
    /// less. A finished picture always draws its own.
    pub shadow_interval: u32,
    /// How many point and spot lights cast shadows, up to [`View::MAX_SHADOWED_LAMPS`] and as far as
    /// there are maps for them. They are those that look brightest from the eye.
    #[doc(alias = "punctual")]
    pub shadowed_lamps: u32,
    /// A primitive that is wholly farther than this from the eye is left out, with its shadow.
    pub draw_distance: Option<f32>,
    /// The share, from 0 to 1, that is drawn of the primitives which span less than 1/50 of the
    /// picture's height. It is always the same ones that go, and never one that deforms.
    pub density: f32,
    /// Which tests skip unseen geometry. The picture is the same with each.
    pub culling: Culling,
    /// How far a simplified surface may stray, in pixels. It is divided by the root of `samples`.
    /// Zero draws full detail, as the software reference always does.
    pub lod_error_px: f32,
    /// Whether asking for any label draws full detail, whatever `lod_error_px` allows.
    pub exact_labels: bool,
    /// Samples for each pixel of a finished picture, or [`View::AUTO_SAMPLES`]. One samples the pixel's centre.
    pub samples: u32,
    /// What is done beyond lighting.
    pub effects: Effects,
    /// The share of the width and height at which a frame is drawn, from 0.25 to 1. It is then
    /// scaled up to `size`. A finished picture is always drawn at full size.
    pub render_scale: f32,
    /// The pictures to give beside the colour.
    pub labels: Labels,
    /// Whether to give the [colour before the tone curve](crate::picture::Picture::linear_color) too.
    pub linear_color: bool,
    /// What a finished picture's motion is measured and blurred from: where the camera was
    /// [`View::MOTION_INTERVAL_S`] earlier. `None` means that it has not moved.
    pub earlier_camera: Option<Camera>,
    /// What the scene's own lights are multiplied by, in a view that is ready for drawing.
    #[doc(hidden)]
    pub light_scale: f32,
}

impl View {
    /// The longest side that a picture may have.
    pub const MAX_SIDE: u32 = 8192;
    /// For [`samples`](Self::samples): 16 on a GPU, and 4 in software, which pays for each in full.
    pub const AUTO_SAMPLES: u32 = 0;
    /// The most samples for each pixel.
    pub const MAX_SAMPLES: u32 = 1024;
    /// The least [`render_scale`](Self::render_scale).
    pub const MIN_RENDER_SCALE: f32 = 0.25;
    /// The time over which a finished picture's motion is measured.
    pub const MOTION_INTERVAL_S: f32 = 1.0 / 60.0;

    /// The default picture through `camera`: at time zero in the built-in studio, anti-aliased, with shadows
    /// and the [standard effects](Effects::STANDARD). The program and the inspector start from this too.
    pub fn new(camera: Camera, size: impl Into<UVec2>) -> Self {
        Self::lit_by(Environment::studio(), camera, size)
    }

    /// Like [`View::new`], with no time spent on making the studio.
    pub fn lit_by(environment: Arc<Environment>, camera: Camera, size: impl Into<UVec2>) -> Self {
        Self {
            size: size.into(),
            camera,
            time_s: 0.0,
            environment,
            background: Background::Environment,
            tone_map: ToneMap::Auto,
            exposure_stops: 0.0,
            auto_exposure: true,
            shadows: Shadows::Fitted,
            shadow_detail: ShadowDetail::High,
            shadow_interval: 1,
            shadowed_lamps: Self::MAX_SHADOWED_LAMPS,
            draw_distance: None,
            density: 1.0,
            culling: Culling::Full,
            lod_error_px: 1.0,
            exact_labels: true,
            samples: Self::AUTO_SAMPLES,
            effects: Effects::STANDARD,
            render_scale: 1.0,
            labels: Labels::NONE,
            linear_color: false,
            earlier_camera: None,
            light_scale: 1.0,
        }
    }

    /// The same view at the least cost: one sample a pixel, no effects, and only the sun's shadows.
    #[must_use]
    pub fn plain(self) -> Self {
        Self { samples: 1, effects: Effects::NONE, shadowed_lamps: 0, ..self }
    }

    /// What its [`samples`](Self::samples) come to on a device.
    #[doc(hidden)]
    pub fn samples_on(&self, is_software: bool) -> u32 {
        match self.samples {
            Self::AUTO_SAMPLES if is_software => 4,
            Self::AUTO_SAMPLES => 16,
            given => given,
        }
    }

    /// Width over height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.size.x) / f64::from(self.size.y)
    }

    /// Checks the numbers that a renderer relies on.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), SceneError> {
        self.validate_detail()?;
        std::iter::once(&self.camera).chain(&self.earlier_camera).try_for_each(Camera::validate)?;
        let problem = if self.size.min_element() == 0 || self.size.max_element() > Self::MAX_SIDE {
            let UVec2 { x, y } = self.size;
            format!("the size {x}x{y} is not within 1 to {} a side", Self::MAX_SIDE)
        } else if self.samples > Self::MAX_SAMPLES {
            format!("{} samples are not within 1 to {}", self.samples, Self::MAX_SAMPLES)
        } else if !(self.time_s.is_finite() && self.exposure_stops.is_finite()) {
            "the time or the exposure is not finite".into()
        } else if !(self.lod_error_px >= 0.0 && self.lod_error_px.is_finite()) {
            "the level-of-detail error must be zero or more".into()
        } else if matches!(self.shadows, Shadows::Within(far) if !(far > 0.0 && far.is_finite())) {
            "the shadow distance must be more than zero".into()
        } else if !(Self::MIN_RENDER_SCALE..=1.0).contains(&self.render_scale) {
            format!("the render scale must be from {} to 1", Self::MIN_RENDER_SCALE)
        } else if let Some(problem) = self.effects.problem() {
            problem.into()
        } else {
            return Ok(());
        };
        Err(SceneError::Invalid { what: "view", problem })
    }
}

/// What shows where there is no surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Background {
    /// The environment, exposed and tone-mapped.
    Environment,
    /// Nothing: alpha is zero.
    Transparent,
    /// Exactly this sRGB colour.
    Color([u8; 3]),
}

/// The curve from radiance to the display's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps base colours true.
    Neutral,
    /// Stephen Hill's fit of the ACES filmic curve.
    Aces,
    /// Troy Sobotka's AgX.
    Agx,
    /// Clamps.
    None,
    /// `None` for a scene that is wholly unlit, which then shows its own colours, and otherwise `Neutral`.
    Auto,
}

/// How far from the camera the sun casts shadows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shadows {
    /// No light casts any.
    Off,
    /// As far as suits the scene's size.
    Fitted,
    /// To this distance along the view axis.
    Within(f32),
}

/// Which tests skip unseen geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Culling {
    /// None.
    Off,
    /// The view frustum alone.
    Frustum,
    /// Frustum, facing, size and occlusion.
    Full,
}

/// Which exact, never anti-aliased pictures to give beside the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Labels {
    /// Distance along the view axis.
    pub depth: bool,
    /// Each node's label.
    pub ids: bool,
    /// Shading normals in world space.
    pub normals: bool,
    /// Pixels moved.
    pub motion: bool,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Labels {
    /// Colour only.
    pub const NONE: Self =
        Self { depth: false, ids: false, normals: false, motion: false, _non_exhaustive: () };
    /// All of them.
    pub const ALL: Self =
        Self { depth: true, ids: true, normals: true, motion: true, _non_exhaustive: () };
}
