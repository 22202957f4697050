//! One frame in a file, for the inspector to open.

use anyhow::Result;
use claykiln::{Renderer, load::LoadedScene, view::Labels};
use claykiln_render::inspect::{Capture, Origin};
use serde::Serialize;

/// Draws `loaded` again, timed, and gives the file's contents. The renderer should have just drawn it,
/// so that the frame culls by the depths of the one before, as frames usually do.
pub fn take(loaded: &LoadedScene, renderer: &mut Renderer) -> Result<Vec<u8>> {
    let mut view = loaded.view.resolved(&loaded.scene);
    (view.labels, view.linear_color) = (Labels::NONE, false);
    view.samples = renderer.samples_for(&view);
    renderer.set_timed(true);
    let (picture, report) = renderer.render_with_report(&loaded.scene, &view)?;
    let device = renderer.device();
    let origin = Origin {
        backend: device.backend.into(),
        device: device.name.clone(),
        driver: device.driver.clone(),
        tier: name(renderer.tier())?,
        raster: name(renderer.raster())?,
        path: name(renderer.path())?,
        ..loaded.origin.clone()
    };
    Ok(Capture { origin, view: (&view).into(), report, picture }.to_json()?.into())
}

/// As the statistics give it.
fn name(choice: impl Serialize) -> Result<String> {
    Ok(serde_json::from_value(serde_json::to_value(choice)?)?)
}
