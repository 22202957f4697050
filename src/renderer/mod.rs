//! One renderer in front of the three backends.

use std::num::NonZeroU32;

use claykiln_render::{choices::Choices, renderer::GpuRenderer};
use claykiln_vulkan::VulkanBackend;
#[cfg(feature = "wgpu")]
use claykiln_web::WgpuBackend;
use pollster::block_on;

use crate::{
    Backend, Cache, Descriptors, DeviceError, DeviceInfo, DrawPath, Error, FrameStats, Picture,
    Raster, Tier, Totals,
    collision::{Answer, Query},
    device::{self, Device},
    glam::UVec2,
    scene::Scene,
    software::SoftwareRenderer,
    view::View,
};

/// Which device to draw on, and how. The default takes the best that there is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RendererOptions {
    /// A named backend never falls back, and takes a software driver only if `device` or the Vulkan
    /// loader's `VK_DRIVER_FILES` names it.
    /// `None` takes a hardware GPU through Vulkan, else through
    /// wgpu, else software: see [`Renderer::fallback`].
    pub backend: Option<Backend>,
    /// An index into [`devices`](crate::devices), a UUID, or part of a name. A named device never
    /// falls back. `None` takes the best, of NVIDIA's only those that `CUDA_VISIBLE_DEVICES` lists.
    pub device: Option<String>,
    /// `None` takes the best that the device has. The reference ignores it.
    pub tier: Option<Tier>,
    /// `None` takes the faster for the device. The reference ignores it.
    pub raster: Option<Raster>,
    /// `None` takes [`DrawPath::Clay`]. The reference ignores it.
    pub path: Option<DrawPath>,
    /// Which descriptors each frame writes, on the bindless tier.
    pub descriptors: Descriptors,
    /// The most slots to use in each array of descriptors, on the bindless tier. `None` takes all that
    /// the device has. A scene may have more textures, so long as those in view fit.
    pub descriptor_capacity: Option<NonZeroU32>,
    /// Where Vulkan's pipelines are kept from run to run. `None` writes nothing to disk.
    pub cache: Option<Cache>,
}

impl From<Backend> for RendererOptions {
    fn from(backend: Backend) -> Self {
        Self { backend: Some(backend), ..Self::default() }
    }
}

/// Draws scenes on one device.
///
/// It keeps the last scene that it drew on the device, and sends only what has changed since.
pub struct Renderer {
    engine: Engine,
    fallback: Option<DeviceError>,
}

enum Engine {
    Vulkan(Box<GpuRenderer<VulkanBackend>>),
    #[cfg(feature = "wgpu")]
    Wgpu(Box<GpuRenderer<WgpuBackend>>),
    Reference(Box<SoftwareRenderer>),
}

/// Matches an engine, with one arm for both GPU backends.
macro_rules! on {
    ($engine:expr, $gpu:ident => $on_gpu:expr, $reference:pat => $on_reference:expr $(,)?) => {
        match $engine {
            Engine::Vulkan($gpu) => $on_gpu,
            #[cfg(feature = "wgpu")]
            Engine::Wgpu($gpu) => $on_gpu,
            Engine::Reference($reference) => $on_reference,
        }
    };
}

// After the macro, which they use.
mod each;
mod hosted;
mod unstable;
#[cfg(feature = "window")]
mod windowed;

impl Engine {
    fn on(device: Device, options: &RendererOptions) -> Result<Self, Error> {
        let RendererOptions { tier, raster, path, descriptors, descriptor_capacity, .. } = *options;
        let choices = Choices { tier, raster, path, descriptors, descriptor_capacity };
        Ok(match device {
            Device::Vulkan(gpu) => Self::Vulkan(GpuRenderer::new(*gpu, choices)?.into()),
            #[cfg(feature = "wgpu")]
            Device::Wgpu(gpu) => Self::Wgpu(GpuRenderer::new(*gpu, choices)?.into()),
            Device::Processor => Self::Reference(SoftwareRenderer::new().into()),
        })
    }
}

impl Renderer {
    /// Opens a device. On a large GPU this takes about half a second, so it pays to import the
    /// scene on another thread meanwhile.
    ///
    /// # Errors
    ///
    /// If the options name a backend, device, tier or rasteriser that this machine lacks.
    pub fn new(options: &RendererOptions) -> Result<Self, Error> {
        let (device, fallback) = device::open(options)?;
        Ok(Self { engine: Engine::on(device, options)?, fallback })
    }

    /// The device that draws, and its backend.
    pub fn device(&self) -> &DeviceInfo {
        on!(&self.engine, gpu => gpu.info(), cpu => &cpu.info)
    }

    /// How many samples a pixel it gives a finished picture of `view`.
    pub fn samples_for(&self, view: &View) -> u32 {
        view.samples_on(self.device().kind == crate::DeviceKind::Software)
    }

    /// Why no hardware GPU could be used, if the options left the choice open and it fell on software.
    pub fn fallback(&self) -> Option<&DeviceError> {
        self.fallback.as_ref()
    }

    /// How shaders reach textures. The reference has no tier.
    pub fn tier(&self) -> Option<Tier> {
        on!(&self.engine, gpu => Some(gpu.tier()), _ => None)
    }

    /// What turns triangles into pixels. The reference has its own way.
    pub fn raster(&self) -> Option<Raster> {
        on!(&self.engine, gpu => Some(gpu.raster()), _ => None)
    }

    /// How primitives get to the picture. The reference has its own way.
    pub fn path(&self) -> Option<DrawPath> {
        on!(&self.engine, gpu => Some(gpu.path()), _ => None)
    }

    /// Uploads `scene` and builds every pipeline that it can need, which the first frame otherwise
    /// does. `progress` is given the share that is done, from any thread.
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render).
    pub fn load(
        &mut self,
        scene: &Scene,
        view: &View,
        mut progress: impl FnMut(f32) + Send,
    ) -> Result<(), Error> {
        on!(&mut self.engine, gpu => gpu.load(scene, view, &mut progress)?, _ => progress(1.0));
        Ok(())
    }

    /// Draws one finished picture and waits for it. The same input on the same device gives the same
    /// bytes, whatever was drawn before.
    ///
    /// # Errors
    ///
    /// If the view is invalid, the scene does not fit the device, or the device fails.
    pub fn render(&mut self, scene: &Scene, view: &View) -> Result<Picture, Error> {
        on!(&mut self.engine, gpu => Ok(block_on(gpu.render(scene, view))?), cpu => cpu.render(scene, view))
    }

    /// Starts one frame of one sample a pixel, and waits only while three earlier ones are unfinished.
    /// Its picture stays on the device; its statistics and answers come back later.
    ///
    /// Unlike a finished picture, a frame may be [incomplete](FrameStats::incomplete), and draws a
    /// material that was added since the last one with a [stand-in](FrameStats::pipelines_pending).
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render).
    pub fn submit(&mut self, scene: &Scene, view: &View) -> Result<(), Error> {
        on!(&mut self.engine, gpu => Ok(gpu.submit(scene, view)?), cpu => cpu.submit(scene, view))
    }

    /// Says that the next frame does not follow from the last, so that nothing is blended or blurred
    /// across the two. A new scene, a new size and a turn of over 30° need no such call.
    pub fn cut(&mut self) {
        on!(&mut self.engine, gpu => gpu.cut(), _ => ());
    }

    /// Waits for every submitted frame.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn finish(&mut self) -> Result<(), Error> {
        on!(&mut self.engine, gpu => block_on(gpu.finish())?, _ => ());
        Ok(())
    }

    /// Waits for the last frame, and gives its picture. It is empty before the first.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn picture(&mut self) -> Result<Picture, Error> {
        Ok(on!(&mut self.engine, gpu => block_on(gpu.picture())?, cpu => cpu.picture.clone()))
    }

    /// Has the next frame or picture test these queries, after any others that it has been asked.
    pub fn ask(&mut self, queries: &[Query]) {
        on!(&mut self.engine, gpu => gpu.ask(queries), cpu => cpu.queries.extend(queries));
    }

    /// Has the next frame or picture say what it shows in `pixel`, counted from the top left. A frame
    /// that is scaled or blended, and has no labels, answers from its nearest sample.
    pub fn pick(&mut self, pixel: UVec2) {
        on!(&mut self.engine, gpu => gpu.pick(pixel), cpu => cpu.pixels.push(pixel));
    }

    /// Takes the answers that have come back: one for each finished frame that was asked something,
    /// oldest first. It never waits.
    pub fn answers(&mut self) -> Vec<Answer> {
        on!(&mut self.engine, gpu => gpu.answers().collect(), cpu => std::mem::take(&mut cpu.answers))
    }

    /// Whether later frames time each pass, which slows them a little.
    pub fn set_timed(&mut self, timed: bool) {
        on!(&mut self.engine, gpu => gpu.set_timed(timed), _ => ());
    }

    /// What the newest finished frame did. The reference keeps no count.
    pub fn stats(&self) -> Option<&FrameStats> {
        on!(&self.engine, gpu => Some(gpu.stats()), _ => None)
    }

    /// Sums over every finished frame. The reference keeps no count.
    pub fn totals(&self) -> Option<&Totals> {
        on!(&self.engine, gpu => Some(gpu.totals()), _ => None)
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("device", self.device()).finish_non_exhaustive()
    }
}
