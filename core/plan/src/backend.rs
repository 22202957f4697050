//! The contract between the planner and whatever carries out its plans.

use serde::Serialize;

use crate::{
    FramePlan, PipelineDescription, PipelineId, ShaderError, TableArray,
    pipeline_sort::{BuildOptions, BuildReport},
};

/// The most frames that the device may be working on when [`Backend::submit`] returns.
pub const FRAMES_IN_FLIGHT: usize = 3;

/// Carries out plans on one device. It knows buffers, images and pipelines, and no feature.
pub trait Backend {
    /// The device, and what it can do.
    fn info(&self) -> &DeviceInfo;

    /// Builds pipelines that later plans will ask for, so that those find them made. `progress` is
    /// told how many of how many are done.
    fn build_ahead(
        &mut self,
        requests: &[PipelineDescription],
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, DeviceError>;

    /// Starts `plan` after every earlier one. Where the platform can block, it first waits until
    /// fewer than [`FRAMES_IN_FLIGHT`] are unfinished.
    fn submit(&mut self, plan: &FramePlan) -> Result<(), DeviceError>;

    /// Fills `results` from the oldest finished plan that has not been collected, and says whether
    /// there was one. It never waits, and reuses the memory in `results`.
    fn collect(&mut self, results: &mut FrameResults) -> Result<bool, DeviceError>;

    /// Waits until every submitted plan can be collected, but for this many of the `newest`.
    fn finish_all_but(&mut self, newest: usize) -> impl Future<Output = Result<(), DeviceError>>;

    /// Waits until every submitted plan can be collected.
    fn finish(&mut self) -> impl Future<Output = Result<(), DeviceError>> {
        self.finish_all_but(0)
    }
}

/// A device, and what it can do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// `vulkan`, `wgpu` or `reference`.
    pub backend: &'static str,
    /// As the driver gives it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Hexadecimal with hyphens, where the platform has one.
    pub uuid: Option<String>,
    /// What kind of processor it is.
    pub kind: DeviceKind,
    /// What plans may ask of it.
    #[doc(hidden)]
    #[serde(skip)]
    pub limits: Limits,
}

impl DeviceInfo {
    /// A device with no UUID.
    #[doc(hidden)]
    pub fn new(
        backend: &'static str,
        name: String,
        driver: String,
        kind: DeviceKind,
        limits: Limits,
    ) -> Self {
        Self { backend, name, driver, uuid: None, kind, limits }
    }
}

/// What kind of processor a device is, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DeviceKind {
    /// A card of its own.
    Discrete,
    /// Shares memory with the processor.
    Integrated,
    /// Virtual, or not told.
    Other,
    /// The processor itself.
    Software,
}

/// What plans may ask of a device, beyond WebGPU's defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Limits {
    /// The slots of each [`TableArray`]; all 0 where shaders cannot index them non-uniformly.
    pub table_slots: [u32; TableArray::ALL.len()],
    /// Whether a plan may hold [`DrawCount::Many`](crate::DrawCount::Many).
    pub multi_draw: bool,
    /// Whether compute shaders have 64-bit atomics on buffers and 32-bit atomics on images.
    pub wide_atomics: bool,
    /// Whether an image in the table may have a BC7 format, at any size.
    pub block_textures: bool,
    /// The largest buffer that a shader can bind whole.
    pub buffer_bytes: u64,
    /// The longest side of an image.
    pub image_side: u32,
    /// The most layers in an image, and the longest side of a volume.
    pub image_layers: u32,
}

impl Limits {
    /// What every WebGPU device has.
    pub const WEBGPU: Self = Self {
        table_slots: [0; TableArray::ALL.len()],
        multi_draw: false,
        wide_atomics: false,
        block_textures: false,
        buffer_bytes: 128 << 20,
        image_side: 8192,
        image_layers: 256,
    };

    /// Whether there is a table.
    pub fn has_table(&self) -> bool {
        !self.table_slots.contains(&0)
    }
}

/// What came back from one plan. Every count is of what the backend did.
#[derive(Clone, Debug, Default)]
pub struct FrameResults {
    /// The plan's [`number`](FramePlan::number).
    pub number: u64,
    /// The bytes of each of the plan's readbacks, in order. Image rows have no padding.
    pub readbacks: Vec<Vec<u8>>,
    /// Each pass's name and GPU time in milliseconds, if the plan was timed and the device can.
    pub pass_ms: Vec<(&'static str, f64)>,
    /// The GPU time of all the passes together, timed or not, if the device has timestamps.
    pub gpu_ms: Option<f64>,
    /// Draw commands recorded.
    pub draw_calls: u32,
    /// Dispatch commands recorded.
    pub dispatches: u32,
    /// Slots of the table written.
    pub descriptor_writes: u32,
    /// The time that those writes took.
    pub descriptor_update_us: f64,
    /// Pipelines that `submit` created or waited for. One that serves several ids counts once.
    pub pipelines_created: u32,
    /// Those of earlier plans' [`later_pipelines`](FramePlan::later_pipelines) that are now built.
    /// Each is named at most once.
    pub pipelines_ready: Vec<PipelineId>,
    /// Bytes sent by the plan's uploads.
    pub uploaded_bytes: u64,
    /// Device memory held in buffers and images.
    pub gpu_memory_bytes: u64,
    /// The processor time that `submit` spent waiting for the device, which a driver may spin for.
    pub wait_cpu_ms: f64,
}

/// Why a device could not be opened, or stopped working.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// The system has no Vulkan library.
    #[error("the Vulkan loader is not installed (on Debian or Ubuntu, install libvulkan1): {0}")]
    NoLoader(String),
    /// The system has no driver for any device.
    #[error("no graphics driver was found; `claykiln doctor` says what to install: {0}")]
    NoDriver(String),
    /// No device is the one that was asked for.
    #[error("no device matches {wanted:?}; there is {}", .available.join(", "))]
    #[non_exhaustive]
    NoMatchingDevice {
        /// The index, name or UUID that was asked for.
        wanted: String,
        /// The names of the devices that there are.
        available: Vec<String>,
    },
    /// The device lacks something that the work needs.
    #[error("the device cannot do this: {0}")]
    Unsupported(String),
    /// The device or the host has no more memory.
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    /// The device was reset or removed. The renderer must be made again.
    #[error("the device was lost: {0}")]
    Lost(String),
    /// The driver, or a validation layer, refused something.
    #[error("the graphics driver reported an error: {0}")]
    Driver(String),
}

impl From<ShaderError> for DeviceError {
    fn from(error: ShaderError) -> Self {
        Self::Unsupported(error.to_string())
    }
}

/// Gives the indices of the devices that may be opened, best first. There is at least one.
pub type DeviceRanking<'a> = &'a dyn Fn(&[DeviceInfo]) -> Result<Vec<usize>, DeviceError>;

/// Ranks by kind the `devices` that match an index, a UUID or part of a name; with no wish, them all.
pub fn rank_devices(
    devices: &[DeviceInfo],
    wanted: Option<&str>,
) -> Result<Vec<usize>, DeviceError> {
    let is_wanted = |&index: &usize| {
        let (device, Some(wanted)) = (&devices[index], wanted) else { return true };
        let text = wanted.to_lowercase();
        // nvidia-smi prints a UUID with this prefix.
        let uuid = text.strip_prefix("gpu-").unwrap_or(&text);
        match wanted.parse::<usize>() {
            Ok(number) if number < devices.len() => number == index,
            Ok(_) if wanted.len() <= 2 => false,
            _ => device.uuid.as_deref() == Some(uuid) || device.name.to_lowercase().contains(&text),
        }
    };
    let mut ranked = Vec::from_iter((0..devices.len()).filter(is_wanted));
    ranked.sort_by_key(|&index| devices[index].kind);
    (!ranked.is_empty()).then_some(ranked).ok_or_else(|| match wanted {
        Some(wanted) if !devices.is_empty() => DeviceError::NoMatchingDevice {
            wanted: wanted.into(),
            available: devices.iter().map(|device| device.name.clone()).collect(),
        },
        _ => DeviceError::NoDriver("no device is present".into()),
    })
}
