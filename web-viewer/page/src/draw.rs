//! Gets a scene, and draws it on WebGPU.

use std::io;
use std::sync::Arc;

use claykiln_core::backend::{DeviceError, DeviceInfo};
use claykiln_core::demo;
use claykiln_core::environment::Environment;
use claykiln_core::glam::UVec2;
use claykiln_core::import::{self, ImportOptions};
use claykiln_core::picture::Picture;
use claykiln_core::renderer::GpuRenderer;
use claykiln_core::scene::Scene;
use claykiln_core::view::{Camera, View};
use claykiln_web::WgpuBackend;

use crate::{Loaded, Result};

/// A WebAssembly module has 4 GiB in all, and the renderer needs its own copy of the scene.
const MAX_DECODED_BYTES: u64 = 1 << 30;

pub fn load_demo(name: &str, size: UVec2) -> Result<Loaded> {
    let scene = demo::scene(name)?;
    let view = first_view(&scene, demo::environment(name), size);
    Ok(Loaded { scene, view, warnings: Vec::new() })
}

pub fn load_file(bytes: &[u8], size: UVec2) -> Result<Loaded> {
    let mut options = ImportOptions::default();
    options.max_decoded_bytes = MAX_DECODED_BYTES;
    let no_other_file = |_: &str| Err(io::Error::other("the page opens one file; use a .glb"));
    let imported = import::from_bytes(bytes, no_other_file, &options)?;
    let warnings = imported.warnings.iter().map(|warning| format!("Warning: {warning}")).collect();
    let view = first_view(&imported.scene, Environment::studio(), size);
    Ok(Loaded { view, scene: imported.scene, warnings })
}

/// Through the scene's first camera, or one that frames it.
fn first_view(scene: &Scene, environment: Arc<Environment>, size: UVec2) -> View {
    let own = scene.cameras().first().and_then(|&node| scene.camera(node, 0.0));
    let aspect = f64::from(size.x) / f64::from(size.y);
    let camera = own.unwrap_or_else(|| Camera::framing(scene.bounds(0.0), aspect));
    View::lit_by(environment, camera, size)
}

/// Each picture opens the device anew, so one that was lost does not fail the next.
pub async fn on_webgpu(scene: &Scene, view: &View) -> Result<(Picture, DeviceInfo)> {
    let failed = |error: &dyn std::fmt::Display| format!("WebGPU failed: {error}");
    let backend = WgpuBackend::open(None).await.map_err(|error| match error {
        DeviceError::NoDriver(_) => "This browser has no WebGPU".into(),
        error => failed(&error),
    })?;
    let mut renderer =
        GpuRenderer::new(backend, Default::default()).map_err(|error| failed(&error))?;
    let picture = renderer.render(scene, view).await.map_err(|error| failed(&error))?;
    Ok((picture, renderer.info().clone()))
}
