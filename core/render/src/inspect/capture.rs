//! A frame in a file: its picture, its report, and all that is needed to draw it again.
//!
//! The file is JSON. Every later release reads every version.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use claykiln_scene::{
    bounds::Aabb,
    demo,
    environment::Environment,
    json::{Document, JsonError},
    picture::Picture,
    placement::{Placement, StoredCamera},
    scene::SceneError,
    text::quoted,
    view::{
        Background, Camera, Culling, Effects, Intrinsics, Projection, ShadowDetail, Shadows,
        ToneMap, View,
    },
};
use glam::{UVec2, Vec3};
use image::{ExtendedColorType, ImageEncoder, ImageFormat, ImageReader, codecs::png::PngEncoder};
use serde::{Deserialize, Serialize};

use super::{FrameReport, version_1};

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
#[expect(missing_docs, reason = "they are a view's")]
pub struct CapturedView {
    pub camera: StoredCamera,
    pub earlier_camera: Option<StoredCamera>,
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
}

impl From<&View> for CapturedView {
    fn from(view: &View) -> Self {
        let stored = |camera: &Camera| StoredCamera::of(camera, view.size);
        Self {
            camera: stored(&view.camera),
            earlier_camera: view.earlier_camera.as_ref().map(stored),
            time_s: view.time_s,
            background: view.background,
            tone_map: view.tone_map,
            exposure_stops: view.exposure_stops,
            shadows: view.shadows,
            culling: view.culling,
            lod_error_px: view.lod_error_px,
            samples: view.samples,
            effects: view.effects,
            shadow_detail: view.shadow_detail,
            shadowed_lamps: view.shadowed_lamps,
            draw_distance: view.draw_distance,
            density: view.density,
        }
    }
}

impl CapturedView {
    /// Of its picture.
    pub fn size(&self) -> UVec2 {
        self.camera.size(UVec2::ZERO)
    }

    /// The view again.
    pub fn lit_by(&self, environment: Arc<Environment>) -> Result<View, SceneError> {
        let size = self.size();
        let restored = |stored: StoredCamera| {
            stored.camera(&Placement::default(), size, Aabb::EMPTY).map(without_size)
        };
        let view = View {
            auto_exposure: false,
            earlier_camera: self.earlier_camera.map(restored).transpose()?,
            time_s: self.time_s,
            background: self.background,
            tone_map: self.tone_map,
            exposure_stops: self.exposure_stops,
            shadows: self.shadows,
            culling: self.culling,
            lod_error_px: self.lod_error_px,
            samples: self.samples,
            effects: self.effects,
            shadow_detail: self.shadow_detail,
            shadowed_lamps: self.shadowed_lamps,
            draw_distance: self.draw_distance,
            density: self.density,
            ..View::lit_by(environment, restored(self.camera)?, size)
        };
        view.validate().map(|()| view)
    }
}

/// A calibration that is centred and has square pixels is a field of view, which serves a picture of any shape.
fn without_size(mut camera: Camera) -> Camera {
    if let Projection::Pinhole {
        intrinsics: Intrinsics { focal_px, centre_px, size, .. },
        near,
        far,
        ..
    } = camera.projection
        && centre_px == size.as_dvec2() / 2.0
        && (focal_px.x / focal_px.y - 1.0).abs() < 1e-12
    {
        camera.projection =
            Projection::perspective(2.0 * (centre_px.y / focal_px.y).atan(), near).with_far(far);
    }
    camera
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
struct Stored<View> {
    #[serde(flatten)]
    header: Header,
    origin: Origin,
    view: View,
    report: FrameReport,
    /// In base 64.
    png: String,
}

impl<Old> Stored<Old> {
    fn with_view<New>(self, migrate: impl FnOnce(Old) -> New) -> Stored<New> {
        Stored {
            header: self.header,
            origin: self.origin,
            view: migrate(self.view),
            report: self.report,
            png: self.png,
        }
    }
}

impl Capture {
    /// The version that [`Capture::to_json`] writes.
    pub const VERSION: u32 = 2;

    /// The file's text.
    pub fn to_json(&self) -> Result<String, CaptureError> {
        let (Picture { size, color, .. }, mut png) = (&self.picture, Vec::new());
        if *size != self.view.size() || color.len() != size.element_product() as usize {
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
        let Stored { origin, view, report, png, .. } = match version {
            1 => document
                .read::<Stored<version_1::View>>()
                .map(|it| it.with_view(version_1::View::migrated)),
            _ => document.read(),
        }
        .map_err(malformed)?;
        view.lit_by(Environment::uniform(Vec3::ZERO))?;
        let picture = decode(&png, view.size().into())
            .map_err(|error| CaptureError::Picture(error.to_string()))?;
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
