//! The software reference: `docs/shading.md` in plain Rust, with no GPU.
//!
//! Each sample is drawn in two steps. The rasteriser finds the nearest triangle in every pixel, and
//! then each pixel is shaded from that triangle alone. Positions stay in double precision until
//! they are relative to something near, so a scene far from the origin looks as it does there. No
//! result depends on how rayon shares out the tiles.

mod canvas;
mod clip;
mod display;
mod labels;
mod lens;
mod lighting;
mod pick;
mod raster;
mod scan;
mod shadows;
mod sky;
mod stage;
mod surface;
#[cfg(test)]
pub(crate) mod tests;
mod texture;
mod triangle;

use canvas::Canvas;
use glam::{Vec3, Vec4};
use lens::Lens;
use lighting::Lighting;
use raster::Fragment;
use shadows::ShadowMaps;
use stage::Stage;

use crate::{
    picture::Picture,
    scene::{Scene, SceneError},
    view::View,
};

/// Draws one finished picture, at full detail. It fails only if `view` is invalid.
pub fn render(scene: &Scene, view: &View) -> Result<Picture, SceneError> {
    view.validate()?;
    let stage = Stage::new(scene, view);
    let mut shadows = ShadowMaps::fit(&stage);
    let mut picture = Picture { size: view.size, ..Picture::default() };
    let mut sums = Canvas::filled(view.size, Vec4::ZERO);

    for sample in 0..view.samples {
        let lens = Lens::new(view.camera, view.size, View::sample_offset(sample));
        let reflection = stage.mirror().map(|mirror| {
            let lens = lens.mirrored(mirror);
            let seen = look(&stage, &lens, shadows.as_mut());
            let mut radiance = Canvas::filled(view.size, Vec3::ZERO);
            let lighting = Lighting::new(&stage, &lens, shadows.as_ref(), None);
            lighting.shade(&seen, &mut radiance, |texel, pixel, surface| {
                *texel =
                    surface.unwrap_or_else(|| sky::background(&view.environment, &lens, pixel));
            });
            radiance
        });

        let seen = look(&stage, &lens, shadows.as_mut());
        let lighting = Lighting::new(&stage, &lens, shadows.as_ref(), reflection.as_ref());
        lighting.shade(&seen, &mut sums, |sum, pixel, surface| {
            *sum += display::premultiplied(view, &lens, pixel, surface);
        });
        if sample == 0 {
            labels::fill(&mut picture, &stage, &lens, &seen);
        }
    }
    picture.color = sums.to_rows(|_, sum| display::encoded(sum, view.samples));
    Ok(picture)
}

/// Finds the nearest triangle in each pixel, and draws the shadows that fall on it.
fn look(stage: &Stage, lens: &Lens, shadows: Option<&mut ShadowMaps>) -> Canvas<Fragment> {
    let mut seen = Canvas::filled(lens.viewport.size, Fragment::NONE);
    raster::draw(stage, &lens.viewport, &mut seen);
    if let Some(shadows) = shadows {
        shadows.draw_for(stage, lens, &seen);
    }
    seen
}
