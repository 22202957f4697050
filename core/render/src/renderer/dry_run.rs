//! Plans frames for the bindless tier, for a browser that has no such device to show them.

use std::collections::VecDeque;

use claykiln_plan::{
    FramePlan, PipelineDescription, Readback,
    backend::{Backend, DeviceError, DeviceInfo, DeviceKind, FrameResults, Limits},
    pipeline_sort::{BuildOptions, BuildReport},
};
use claykiln_scene::{scene::Scene, view::View};

use crate::{choices::Choices, error::RenderError, inspect::FrameReport, renderer::GpuRenderer};

/// Those of a desktop GPU under Vulkan.
const LIMITS: Limits = Limits {
    table_slots: [65_536, 4096, 4096, 16_384],
    multi_draw: true,
    wide_atomics: true,
    block_textures: true,
    buffer_bytes: u32::MAX as u64,
    image_side: 16_384,
    image_layers: 2048,
};

/// A renderer with no device. Its first frame of a scene takes as long as loading that does.
pub struct Planner(GpuRenderer<NullBackend>);

impl Planner {
    /// It has every tier and rasteriser.
    pub fn new(choices: Choices) -> Result<Self, RenderError> {
        let info = DeviceInfo::new(
            "planner",
            "no device".into(),
            String::new(),
            DeviceKind::Other,
            LIMITS,
        );
        GpuRenderer::new(NullBackend::new(info), choices).map(Self)
    }

    /// The next frame's passes, batches, descriptors and pipelines. Nothing runs, so it has no counters,
    /// times or subjects.
    pub fn plan(&mut self, scene: &Scene, view: &View) -> Result<FrameReport, RenderError> {
        self.0.load(scene, view, &mut |_| ())?;
        self.0.inspect(None);
        self.0.submit(scene, view)?;
        Ok(FrameReport {
            counters: Default::default(),
            ..self.0.take_report(scene).unwrap_or_default()
        })
    }
}

/// Finishes every plan at once, and reads back zeros.
pub(crate) struct NullBackend {
    info: DeviceInfo,
    finished: VecDeque<FrameResults>,
}

impl NullBackend {
    pub fn new(info: DeviceInfo) -> Self {
        Self { info, finished: VecDeque::new() }
    }
}

impl Backend for NullBackend {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn build_ahead(
        &mut self,
        _: &[PipelineDescription],
        _: &BuildOptions,
        _: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, DeviceError> {
        Ok(BuildReport::default())
    }

    fn submit(&mut self, plan: &FramePlan) -> Result<(), DeviceError> {
        let zeros = |readback: &Readback| match *readback {
            Readback::Buffer { bytes, .. } => vec![0; bytes as usize],
            Readback::Image(_) => Vec::new(),
        };
        let readbacks = plan.readbacks.iter().map(zeros).collect();
        self.finished.push_back(FrameResults {
            number: plan.number,
            readbacks,
            ..Default::default()
        });
        Ok(())
    }

    fn collect(&mut self, results: &mut FrameResults) -> Result<bool, DeviceError> {
        Ok(self.finished.pop_front().map(|finished| *results = finished).is_some())
    }

    async fn finish_all_but(&mut self, _: usize) -> Result<(), DeviceError> {
        Ok(())
    }
}
