//! Draws on WebGPU. Where that is missing or fails, it draws with the software reference.
//!
//! Each picture is read back, so one 2D canvas shows whichever drew it.

use claykiln_plan::backend::DeviceError;
use claykiln_render::{
    debug::{Debugging, Subject},
    error::RenderError,
    inspect::FrameReport,
    renderer::GpuRenderer,
};
use claykiln_scene::{picture::Picture, scene::Scene, view::View};
use claykiln_web::WgpuBackend;

use crate::{Result, dom, status};

type Renderer = GpuRenderer<WgpuBackend>;

/// A frame whose lists overflowed lacks something, and the next gets longer ones. No later frame
/// may come to mend it, so it is drawn again at once, at most this often.
const MAX_ATTEMPTS: usize = 12;

pub enum Painter {
    WebGpu(Box<Renderer>),
    Reference { why: String },
}

pub struct Frame {
    pub picture: Picture,
    /// The reference gives none.
    pub report: Option<FrameReport>,
    /// From the start until the picture was back.
    pub whole_ms: f64,
    /// The part of that in which this thread worked.
    pub cpu_ms: f64,
}

impl Painter {
    pub async fn open() -> Self {
        let backend = WgpuBackend::open(None).await.map_err(RenderError::from);
        match backend.and_then(|backend| GpuRenderer::new(backend, Default::default())) {
            Ok(mut renderer) => {
                renderer.set_timed(true);
                Self::WebGpu(renderer.into())
            }
            Err(error) => Self::after(&error),
        }
    }

    fn after(error: &RenderError) -> Self {
        let why = match error {
            RenderError::Device(DeviceError::NoDriver(_)) => "This browser has no WebGPU".into(),
            error => format!("WebGPU failed: {error}"),
        };
        Self::Reference { why }
    }

    pub fn is_webgpu(&self) -> bool {
        matches!(self, Self::WebGpu(_))
    }

    pub fn name(&self) -> &'static str {
        if self.is_webgpu() { "WebGPU" } else { "Software reference" }
    }

    /// Says what draws, to follow a scene's name.
    pub fn credit(&self) -> String {
        match self {
            Self::WebGpu(renderer) => {
                let device = renderer.info();
                format!("drawn by {} on WebGPU ({}).", device.backend, device.name)
            }
            Self::Reference { why } => format!("drawn by the software reference. {why}."),
        }
    }

    /// One of a run of frames, which explains `subject`.
    pub async fn frame(
        &mut self,
        scene: &Scene,
        view: &View,
        debugging: Debugging,
        subject: Option<Subject>,
    ) -> Result<Frame> {
        let draw = async |renderer: &mut Renderer| {
            renderer.set_debugging(debugging);
            for _ in 0..MAX_ATTEMPTS {
                let start_ms = dom::now_ms();
                renderer.inspect(subject);
                renderer.submit(scene, view)?;
                let cpu_ms = dom::now_ms() - start_ms;
                let picture = renderer.picture().await?;
                if !renderer.stats().incomplete {
                    let whole_ms = dom::now_ms() - start_ms;
                    let report = renderer.take_report(scene);
                    return Ok(Frame { picture, report, whole_ms, cpu_ms });
                }
            }
            Err(RenderError::Overflow)
        };
        if let Some(frame) = self.try_webgpu(draw).await? {
            return Ok(frame);
        }
        let start_ms = dom::now_ms();
        let picture = claykiln_reference::render(scene, view)?;
        let whole_ms = dom::now_ms() - start_ms;
        Ok(Frame { picture, report: None, whole_ms, cpu_ms: whole_ms })
    }

    /// A finished picture, which depends on nothing that was drawn before.
    pub async fn picture(&mut self, scene: &Scene, view: &View) -> Result<Picture> {
        let draw = async |renderer: &mut Renderer| {
            renderer.set_debugging(Debugging::default());
            renderer.render(scene, view).await
        };
        match self.try_webgpu(draw).await? {
            Some(picture) => Ok(picture),
            None => Ok(claykiln_reference::render(scene, view)?),
        }
    }

    /// `None` if it is for the reference to draw, as it is from the first failure on.
    async fn try_webgpu<T>(
        &mut self,
        draw: impl AsyncFnOnce(&mut Renderer) -> std::result::Result<T, RenderError>,
    ) -> Result<Option<T>> {
        let Self::WebGpu(renderer) = self else { return Ok(None) };
        match draw(renderer).await {
            Ok(drawn) => Ok(Some(drawn)),
            Err(RenderError::Scene(error)) => Err(error.into()),
            Err(error) => {
                *self = Self::after(&error);
                status::announce("WebGPU failed. Drawing in software…", None).await;
                Ok(None)
            }
        }
    }
}
