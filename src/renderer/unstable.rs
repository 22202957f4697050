//! What the program needs of a renderer, and nobody else is promised.

use claykiln_plan::pipeline_sort::{BuildOptions, BuildReport};
use claykiln_render::{debug::Debugging, inspect::FrameReport};

use super::{Engine, Renderer};
use crate::{DeviceError, Error, Picture, scene::Scene, view::View};

impl Renderer {
    /// What `claykiln pipelines` does.
    #[doc(hidden)]
    pub fn build_pipelines(
        &mut self,
        scene: Option<&Scene>,
        synthetic: usize,
        options: &BuildOptions,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<BuildReport, Error> {
        on!(
            &mut self.engine,
            gpu => Ok(gpu.build_pipelines(scene, synthetic, options, progress)?),
            _ => Err(reference_lacks("pipelines")),
        )
    }

    /// What later frames show. The reference ignores it.
    #[doc(hidden)]
    pub fn set_debugging(&mut self, debugging: Debugging) {
        on!(&mut self.engine, gpu => gpu.set_debugging(debugging), _ => ());
    }

    /// Like [`render`](Self::render), with a report of the first sample.
    #[doc(hidden)]
    pub fn render_with_report(
        &mut self,
        scene: &Scene,
        view: &View,
    ) -> Result<(Picture, FrameReport), Error> {
        on!(&mut self.engine, gpu => gpu.inspect(None), _ => ());
        let picture = self.render(scene, view)?;
        let report = on!(&mut self.engine, gpu => gpu.take_report(scene), _ => None);
        Ok((picture, report.ok_or_else(|| reference_lacks("frame to capture"))?))
    }
}

fn reference_lacks(what: &str) -> Error {
    DeviceError::Unsupported(format!("the software reference has no {what}")).into()
}
