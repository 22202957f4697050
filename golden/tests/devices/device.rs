//! The renderers under test. Building pipelines is slow on a software driver, so tests share them.

use std::sync::{Mutex, PoisonError};

use claykiln_golden::{Table, check_against, compare::Tolerance};
use claykiln_plan::{
    FramePlan, PipelineDescription,
    backend::{Backend, DeviceError, DeviceInfo, FrameResults},
    pipeline_sort::{BuildOptions, BuildReport},
};
use claykiln_render::{
    choices::{Choices, Raster, Tier},
    renderer::GpuRenderer,
};
use claykiln_scene::{
    environment::Environment,
    glam::{DVec3, Vec3},
    picture::Picture,
    scene::Scene,
    view::{Camera, Projection, Shadows, View},
};
use claykiln_vulkan::VulkanBackend;
use claykiln_web::WgpuBackend;
use pollster::block_on;

pub type Renderer = GpuRenderer<Either>;

/// A way to draw on this machine's best device.
#[derive(Clone, Copy, Debug)]
pub enum Device {
    /// Vulkan, bindless, with the hardware's rasteriser.
    Hardware,
    /// Vulkan, bindless, with the compute rasteriser.
    Compute,
    /// Vulkan on the compat tier.
    Compat,
    /// Native wgpu.
    Wgpu,
}

impl Device {
    pub const ALL: [Self; 4] = [Self::Hardware, Self::Compute, Self::Compat, Self::Wgpu];

    /// Lends the shared renderer. One that was in use during a panic is not lent again.
    pub fn with<T>(self, test: impl FnOnce(&mut Renderer) -> T) -> T {
        static SHARED: [Mutex<Option<Renderer>>; 4] = [const { Mutex::new(None) }; 4];
        let mut slot = SHARED[self as usize].lock().unwrap_or_else(PoisonError::into_inner);
        let mut renderer = slot.take().unwrap_or_else(|| self.open());
        let outcome = test(&mut renderer);
        *slot = Some(renderer);
        outcome
    }

    /// A new renderer, which is checked to be of the kind that was asked for.
    pub fn open(self) -> Renderer {
        self.open_with(Choices::default())
    }

    /// The same, with more choices than the tier and the rasteriser.
    pub fn open_with(self, others: Choices) -> Renderer {
        let (name, tier, raster) = match self {
            Self::Hardware => ("vulkan", Tier::Bindless, Raster::Hardware),
            Self::Compute => ("vulkan", Tier::Bindless, Raster::Compute),
            Self::Compat => ("vulkan", Tier::Compat, Raster::Hardware),
            Self::Wgpu => ("wgpu", Tier::Compat, Raster::Hardware),
        };
        let backend = match self {
            Self::Wgpu => Either::Wgpu(block_on(WgpuBackend::open(None)).unwrap().into()),
            _ => Either::vulkan(),
        };
        let choices = Choices { tier: Some(tier), raster: Some(raster), ..others };
        let renderer = GpuRenderer::new(backend, choices).unwrap();
        let running = (renderer.info().backend, renderer.tier(), renderer.raster());
        assert_eq!(running, (name, tier, raster));
        renderer
    }
}

/// What the tests do with a renderer. Each method panics on an error.
pub trait Draw {
    /// What really runs.
    fn label(&self) -> String;

    fn draw(&mut self, scene: &Scene, view: &View) -> Picture;

    fn assert_draws_as_the_reference(&mut self, name: &str, scene: &Scene, view: &View) {
        let (expected, actual) =
            (claykiln_reference::render(scene, view).unwrap(), self.draw(scene, view));
        check_against(&expected, &Tolerance::SAME_PICTURE, name, &self.label(), &actual)
            .unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

/// Adds to `table` how far each device's picture is from the reference's.
pub fn check_every_device(
    table: &mut Table,
    tolerance: &Tolerance,
    name: &str,
    scene: &Scene,
    view: &View,
) {
    let expected = claykiln_reference::render(scene, view).unwrap();
    for device in Device::ALL {
        let (actual, label) =
            device.with(|renderer| (renderer.draw(scene, view), renderer.label()));
        let verdict = check_against(&expected, tolerance, name, &label, &actual);
        table.add(&format!("{name}, {device:?}"), verdict);
    }
}

impl Draw for Renderer {
    fn label(&self) -> String {
        let DeviceInfo { backend, name, .. } = self.info();
        format!("{backend} {:?} {:?} {:?} {name}", self.tier(), self.raster(), self.path())
    }

    fn draw(&mut self, scene: &Scene, view: &View) -> Picture {
        block_on(self.render(scene, view)).unwrap()
    }
}

/// Parallel rays down -Z, over x and y from -1 to 1, in an even light. It gives linear colour.
pub fn head_on(side: u32, ambient: f32) -> View {
    let projection = Projection::orthographic(1.0, 1.0, 20.0);
    let camera = Camera::look_at(10.0 * DVec3::Z, DVec3::ZERO, DVec3::Y, projection);
    let mut view =
        View::lit_by(Environment::uniform(Vec3::splat(ambient)), camera, [side; 2]).plain();
    (view.linear_color, view.shadows, view.lod_error_px) = (true, Shadows::Off, 0.0);
    view
}

/// Panics at the first pixel whose id, depth or colour is not the very same.
#[track_caller]
pub fn assert_identical(expected: &Picture, actual: &Picture, what: &str) {
    assert_eq!(expected.size, actual.size);
    let at = |picture: &Picture, pixel: usize| {
        (picture.ids[pixel], picture.depth[pixel], picture.color[pixel])
    };
    let mut unlike = (0..expected.color.len()).filter(|&i| at(expected, i) != at(actual, i));
    if let Some(first) = unlike.next() {
        let (x, y) = (first % expected.size.x as usize, first / expected.size.x as usize);
        let (wanted, found, others) = (at(expected, first), at(actual, first), unlike.count());
        panic!("{what}: pixel ({x}, {y}) is {found:?}, not {wanted:?}, and {others} more differ");
    }
}

/// Gives every renderer one type.
pub enum Either {
    Vulkan(Box<VulkanBackend>),
    Wgpu(Box<WgpuBackend>),
}

impl Either {
    pub fn vulkan() -> Self {
        Self::Vulkan(VulkanBackend::open(None).unwrap().into())
    }
}

macro_rules! either {
    ($either:expr, $backend:ident => $call:expr) => {
        match $either {
            Either::Vulkan($backend) => $call,
            Either::Wgpu($backend) => $call,
        }
    };
}

impl Backend for Either {
    fn info(&self) -> &DeviceInfo {
        either!(self, backend => backend.info())
    }

    fn build_ahead(
        &mut self,
        requests: &[PipelineDescription],
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, DeviceError> {
        either!(self, backend => backend.build_ahead(requests, options, progress))
    }

    fn submit(&mut self, plan: &FramePlan) -> Result<(), DeviceError> {
        either!(self, backend => backend.submit(plan))
    }

    fn collect(&mut self, results: &mut FrameResults) -> Result<bool, DeviceError> {
        either!(self, backend => backend.collect(results))
    }

    async fn finish_all_but(&mut self, newest: usize) -> Result<(), DeviceError> {
        either!(self, backend => backend.finish_all_but(newest).await)
    }
}
