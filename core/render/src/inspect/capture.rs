//! A frame in a file: its picture, its report, and all that is needed to draw it again.
//!
//! The file is JSON. Every later release reads every version.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use claykiln_scene::{
    demo,
    environment::Environment,
    json::{Document, JsonError},
    picture::Picture,
    scene::SceneError,
    text::quoted,
    view::{
        Background, Camera, Culling, Effects, Intrinsics, Projection, ShadowDetail, Shadows,
        ToneMap, View,
    },
};
use glam::{DVec3, Vec3};
use image::{ExtendedColorType, ImageEncoder, ImageFormat, ImageReader, codecs::png::PngEncoder};
use serde::{Deserialize, Serialize};

use super::FrameReport;

const FORMAT: &str = "claykiln-capture";

/// One frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    /// What drew it, and from what.
    pub origin: Origin,
    /// How it looked at the scene.
    pub view: CapturedView,
    /// What it did.
    pub report: FrameReport,
    /// Its colour alone.
    pub picture: Picture,
}

/// Where a capture comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The scene's file name, with no folder; or `demo:NAME`.
    pub scene: String,
    /// The index or quoted name of one of the file's scenes, if not the one that it names.
    pub file_scene: Option<String>,
    /// The same, of its material variant.
    pub variant: Option<String>,
    /// The clip that was played on every node, if one was. A demo otherwise has its own playbacks.
    pub clip: Option<usize>,
    /// Whether that clip looped, or held its last pose.
    pub loops: bool,
    /// The surrounding light.
    pub surroundings: Surroundings,
    /// As the statistics name it.
    pub backend: String,
    /// As the statistics name it.
    pub device: String,
    /// As the statistics name it.
    pub driver: String,
    /// As the statistics name it.
    pub tier: String,
    /// As the statistics name it.
    pub raster: String,
    /// As the statistics name it.
    pub path: String,
}

/// Which environment lit a capture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Surroundings {
    /// The built-in one.
    #[default]
    Studio,
    /// This radiance from every direction.
    Uniform(f32),
    /// The sky of the demo of this name.
    Demo(String),
    /// An `.hdr` file of this name, which the capture does not hold.
    File(String),
}

impl Surroundings {
    /// `None` for a file.
    pub fn environment(&self) -> Option<Arc<Environment>> {
        match self {
            Self::Studio => Some(Environment::studio()),
            Self::Uniform(radiance) => Some(Environment::uniform(Vec3::splat(*radiance))),
            Self::Demo(name) => Some(demo::environment(name)),
            Self::File(_) => None,
        }
    }
}

/// A [`View`], less its environment and labels. A capture is a finished picture, so it has no scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are a view's, and its camera's")]
pub struct CapturedView {
    pub size: [u32; 2],
    pub eye: [f64; 3],
    pub forward: [f64; 3],
    pub up: [f64; 3],
    pub lens: Lens,
    pub time_s: f32,
    pub background: Background,
    pub tone_map: ToneMap,
    pub exposure_stops: f32,
    pub shadows: Shadows,
    pub culling: Culling,
    pub lod_error_px: f32,
    pub samples: u32,
    pub effects: Effects,
    pub shadow_detail: ShadowDetail,
    pub shadowed_lamps: u32,
    pub draw_distance: Option<f32>,
    pub density: f32,
    /// The earlier camera's eye, forward and up, which motion is blurred from.
    pub earlier_pose: Option<[[f64; 3]; 3]>,
}

/// A [`Projection`]. JSON has no infinity, so an endless one has no far plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they are a projection's")]
pub enum Lens {
    Perspective { vertical_fov_rad: f64, near: f64, far: Option<f64> },
    Pinhole { focal_px: [f64; 2], centre_px: [f64; 2], size: [u32; 2], near: f64, far: Option<f64> },
    Orthographic { half_height: f64, near: f64, far: f64 },
}

impl From<&View> for CapturedView {
    fn from(view: &View) -> Self {
        let View {
            camera,
            time_s,
            background,
            tone_map,
            exposure_stops,
            shadows,
            culling,
            lod_error_px,
            samples,
            effects,
            ..
        } = *view;
        let projection = camera.projection.fitted(view.aspect());
        let (near, end) = projection.depth_range();
        let far = end.is_finite().then_some(end);
        let lens = match projection {
            Projection::Perspective { vertical_fov_rad, .. } => {
                Lens::Perspective { vertical_fov_rad, near, far }
            }
            Projection::Pinhole { intrinsics: it, .. } => Lens::Pinhole {
                focal_px: it.focal_px.into(),
                centre_px: it.centre_px.into(),
                size: it.size.into(),
                near,
                far,
            },
            _ => Lens::Orthographic { half_height: projection.half_height_at(0.0), near, far: end },
        };
        let pose = |it: Camera| [it.eye(), it.forward(), it.world_from_view.y_axis].map(Into::into);
        let [eye, forward, up] = pose(camera);
        let size = view.size.into();
        Self {
            size,
            eye,
            forward,
            up,
            lens,
            time_s,
            background,
            tone_map,
            exposure_stops,
            shadows,
            culling,
            lod_error_px,
            samples,
            effects,
            shadow_detail: view.shadow_detail,
            shadowed_lamps: view.shadowed_lamps,
            draw_distance: view.draw_distance,
            density: view.density,
            earlier_pose: view.earlier_camera.map(pose),
        }
    }
}

impl CapturedView {
    /// The view again.
    pub fn lit_by(&self, environment: Arc<Environment>) -> View {
        let projection = match self.lens {
            Lens::Perspective { vertical_fov_rad, near, far } => {
                Projection::perspective(vertical_fov_rad, near)
                    .with_far(far.unwrap_or(f64::INFINITY))
            }
            Lens::Pinhole { focal_px, centre_px, size, near, far } => {
                Projection::pinhole(Intrinsics::new(focal_px, centre_px, size), near)
                    .with_far(far.unwrap_or(f64::INFINITY))
            }
            Lens::Orthographic { half_height, near, far } => {
                Projection::orthographic(half_height, near, far)
            }
        };
        let posed = |[eye, forward, up]: [[f64; 3]; 3]| {
            let mut camera = Camera::look_at(DVec3::ZERO, forward.into(), up.into(), projection);
            camera.world_from_view.translation = eye.into();
            camera
        };
        let camera = posed([self.eye, self.forward, self.up]);
        View {
            time_s: self.time_s,
            background: self.background,
            tone_map: self.tone_map,
            exposure_stops: self.exposure_stops,
            auto_exposure: false,
            shadows: self.shadows,
            culling: self.culling,
            lod_error_px: self.lod_error_px,
            samples: self.samples,
            effects: self.effects,
            shadow_detail: self.shadow_detail,
            shadowed_lamps: self.shadowed_lamps,
            draw_distance: self.draw_distance,
            density: self.density,
            earlier_camera: self.earlier_pose.map(posed),
            ..View::lit_by(environment, camera, self.size)
        }
    }
}

/// Why a capture could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    /// The file is something else, or is damaged.
    #[error("not a Claykiln capture: {0}")]
    Format(String),
    /// A later release wrote it.
    #[error("the capture is of version {0}, and this release reads up to {latest}", latest = Capture::VERSION)]
    Version(u32),
    /// Its picture is not a PNG of its view's size.
    #[error("the capture's picture is invalid: {0}")]
    Picture(String),
    /// Its view cannot be drawn.
    #[error("the capture has an {0}")]
    View(#[from] SceneError),
}

/// What every version starts with.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(flatten)]
    header: Header,
    origin: Origin,
    view: CapturedView,
    report: FrameReport,
    /// In base 64.
    png: String,
}

impl Capture {
    /// The version that [`Capture::to_json`] writes.
    pub const VERSION: u32 = 1;

    /// The file's text.
    pub fn to_json(&self) -> Result<String, CaptureError> {
        let (Picture { size, color, .. }, mut png) = (&self.picture, Vec::new());
        if size.to_array() != self.view.size || color.len() != size.element_product() as usize {
            return Err(CaptureError::Picture("it is not of the view's size".into()));
        }
        (PngEncoder::new(&mut png).write_image(
            color.as_flattened(),
            size.x,
            size.y,
            ExtendedColorType::Rgba8,
        ))
        .map_err(|error| CaptureError::Picture(error.to_string()))?;
        let stored = Stored {
            header: Header { format: FORMAT.into(), version: Self::VERSION },
            origin: self.origin.clone(),
            view: self.view,
            report: self.report.clone(),
            png: BASE64_STANDARD.encode(png),
        };
        serde_json::to_string_pretty(&stored)
            .map_err(|error| CaptureError::Format(error.to_string()))
    }

    /// Reads and checks a file.
    pub fn from_json(bytes: &[u8]) -> Result<Self, CaptureError> {
        let malformed = |error: JsonError| CaptureError::Format(error.to_string());
        let document = Document::parse(bytes).map_err(malformed)?;
        let Header { format, version } = document.read().map_err(malformed)?;
        if format != FORMAT {
            return Err(CaptureError::Format(format!("its format is {}", quoted(&format))));
        }
        if !(1..=Self::VERSION).contains(&version) {
            return Err(CaptureError::Version(version));
        }
        let Stored { origin, view, report, png, .. } = document.read().map_err(malformed)?;
        view.lit_by(Environment::uniform(Vec3::ZERO)).validate()?;
        let picture =
            decode(&png, view.size).map_err(|error| CaptureError::Picture(error.to_string()))?;
        Ok(Self { origin, view, report, picture })
    }
}

fn decode(base64: &str, size: [u32; 2]) -> Result<Picture, Box<dyn std::error::Error>> {
    let png = BASE64_STANDARD.decode(base64)?;
    let reader = || ImageReader::with_format(std::io::Cursor::new(&png), ImageFormat::Png);
    if reader().into_dimensions()? != size.into() {
        return Err("it is not of the view's size".into());
    }
    let color = reader().decode()?.into_rgba8().as_chunks().0.to_vec();
    Ok(Picture { size: size.into(), color, ..Picture::default() })
}
