//! The software reference: `docs/internals/shading.md` in plain Rust, with no GPU.
//!
//! Each sample is drawn in three steps. The rasteriser finds the nearest opaque triangle in every
//! pixel, each pixel is shaded from that triangle alone, and glass and blended surfaces are laid
//! over it. Positions stay in double precision until they are relative to something near, so a scene far
//! from the origin looks as it does there. No result depends on how rayon shares out the tiles.
//!
//! **This crate is internal**, and changes with any release. Programs depend on `claykiln`.

#![forbid(unsafe_code)]

mod blend;
mod brdf;
mod display;
mod glass;
mod iridescence;
mod labels;
mod layers;
mod lighting;
mod lobes;
mod punctual_shadows;
mod shadow_map;
mod shadows;
mod sky;
mod surface;
#[cfg(test)]
mod tests;
mod transmission;

use claykiln_scene::{
    cpu_raster::{
        canvas::Canvas,
        lens::Lens,
        posed_scene::PosedScene,
        raster::{self, Fragment, Layer},
    },
    picture::Picture,
    scene::{Scene, SceneError},
    view::{Labels, View},
};
use glam::{Vec2, Vec4};
use lighting::Lighting;
use rayon::prelude::*;
use shadows::ShadowMaps;
use transmission::Backdrop;

/// Draws one finished picture, at full detail. It fails only if `view` is invalid.
pub fn render(scene: &Scene, view: &View) -> Result<Picture, SceneError> {
    view.validate()?;
    let view = &View {
        samples: view.samples_on(true),
        ..view.for_drawing(scene, || scene.auto_exposure_stops())
    };
    let posed_scene = PosedScene::new(scene, view);
    let mut shadows = ShadowMaps::fit(&posed_scene);
    let mut picture = Picture { size: view.size, is_all_background: true, ..Picture::default() };
    let mut sums = Canvas::filled(view.size, Vec4::ZERO);
    let mut linear_sums = view.linear_color.then(|| Canvas::filled(view.size, Vec4::ZERO));

    for sample in 0..view.samples {
        let offset = View::sample_offset(sample, view.samples);
        let lens = Lens::new(view.camera, view.size, offset);
        let reflection = posed_scene.mirror().map(|mirror| {
            look(&posed_scene, &lens.mirrored(mirror), shadows.as_mut(), None).radiance
        });
        let Look { radiance, opaque, shows_surface } =
            look(&posed_scene, &lens, shadows.as_mut(), reflection.as_ref());
        picture.is_all_background &= !shows_surface;
        add(&mut sums, &radiance, |radiance| display::premultiplied(view, radiance));
        if let Some(sums) = &mut linear_sums {
            add(sums, &radiance, |radiance| display::linear(view, radiance));
        }
        if sample == 0 && view.labels != Labels::NONE {
            let lens = Lens::new(view.camera, view.size, Vec2::ZERO);
            let serves = offset == Vec2::ZERO && !posed_scene.blends();
            let solid = if serves { opaque } else { nearest(&posed_scene, &lens, Layer::Solid) };
            labels::fill(&mut picture, &posed_scene, &lens, &solid);
        }
    }
    picture.color = sums.to_rows(|_, sum| display::encoded(sum, view.samples));
    if let Some(sums) = linear_sums {
        picture.linear_color = sums.to_rows(|_, sum| sum / view.samples as f32);
    }
    Ok(picture)
}

fn add(sums: &mut Canvas<Vec4>, radiance: &Canvas<Vec4>, shown: impl Fn(Vec4) -> Vec4 + Sync) {
    sums.tiles.par_iter_mut().zip(&radiance.tiles).for_each(|(sums, radiance)| {
        for (sum, &radiance) in sums.iter_mut().zip(radiance) {
            *sum += shown(radiance);
        }
    });
}

/// What one lens sees.
struct Look {
    /// Premultiplied by the share of the pixel that is covered, which is its alpha.
    radiance: Canvas<Vec4>,
    /// The nearest surface that is not blended.
    opaque: Canvas<Fragment>,
    shows_surface: bool,
}

fn look(
    posed_scene: &PosedScene,
    lens: &Lens,
    mut shadows: Option<&mut ShadowMaps>,
    reflection: Option<&Canvas<Vec4>>,
) -> Look {
    let mut opaque = nearest(posed_scene, lens, Layer::Opaque);
    let blended = blend::far_to_near(posed_scene, lens);
    match &mut shadows {
        Some(shadows) if blended.is_empty() && !posed_scene.transmits() => {
            shadows.draw_for(posed_scene, lens, &opaque)
        }
        // The others are lit as they are found, so what they read is not known beforehand.
        Some(shadows) => shadows.draw_whole(posed_scene),
        None => {}
    }
    let mut lighting = Lighting::new(posed_scene, lens, shadows.as_deref(), reflection);
    let mut radiance = lighting.shade(&opaque);
    if posed_scene.transmits() {
        lighting.backdrop = Some(Backdrop::new(&radiance, &opaque));
        glass::draw(&lighting, &mut opaque, &mut radiance);
    }
    let is_covered = opaque.tiles.iter().flatten().any(|fragment| fragment.id().is_some());
    let behind = (!is_covered).then(|| radiance.tiles.clone());
    blend::draw(&lighting, blended, &opaque, &mut radiance);
    Look { shows_surface: behind.is_none_or(|it| it != radiance.tiles), radiance, opaque }
}

fn nearest(posed_scene: &PosedScene, lens: &Lens, layer: Layer) -> Canvas<Fragment> {
    let mut seen = Canvas::filled(lens.viewport.size, Fragment::NONE);
    raster::draw(posed_scene, &lens.viewport, layer, &mut seen);
    seen
}
