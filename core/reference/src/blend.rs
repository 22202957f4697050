//! Lays blended surfaces over the opaque picture, from far to near.

use claykiln_scene::{
    cpu_raster::{
        canvas::{Canvas, TILE, place_in_tile},
        lens::Lens,
        posed_scene::PosedScene,
        project::{Draw, Faces},
        raster::{self, Fragment, Nearest},
        triangle::Triangle,
    },
    scene::{AlphaMode, Topology},
};
use glam::Vec4;

use crate::{lighting::Lighting, surface::Surface};

/// The blended primitives that `lens` may show, in the order of drawing.
pub(super) fn far_to_near(posed_scene: &PosedScene, lens: &Lens) -> Vec<Draw> {
    if !posed_scene.blends() {
        return Vec::new();
    }
    let visible = posed_scene.visible(&lens.viewport).into_iter();
    let blended = visible
        .filter(|&index| posed_scene.instance(index).material.alpha_mode == AlphaMode::Blend);
    let mut by_depth: Vec<_> =
        blended.map(|index| (lens.depth_of(posed_scene.centre_of(index)), index)).collect();
    // A stable sort leaves ties in the scene's order.
    by_depth.sort_by(|a, b| b.0.total_cmp(&a.0));

    let draws = |(_, index)| {
        let instance = posed_scene.instance(index);
        let sides: &[Faces] = match (Faces::of(&instance), instance.geometry.topology) {
            (Faces::Both, Topology::Triangles) => &[Faces::Back, Faces::Front],
            (Faces::Both, _) => &[Faces::Both],
            _ => &[Faces::Front],
        };
        sides.iter().map(move |&faces| Draw { instance: index, faces, alpha_cutoff: None })
    };
    by_depth.into_iter().flat_map(draws).collect()
}

/// Blends `draws` into `radiance`, whose alpha is premultiplied, where `opaque` does not hide them.
pub(super) fn draw(
    lighting: &Lighting,
    draws: Vec<Draw>,
    opaque: &Canvas<Fragment>,
    radiance: &mut Canvas<Vec4>,
) {
    let (posed_scene, viewport) = (lighting.posed_scene, &lighting.lens.viewport);
    raster::sweep(posed_scene, viewport, draws.into_iter(), radiance, |piece, top, tiles| {
        let (mut triangle, mut surfaces) = (None, Vec::new());
        raster::for_each_pixel(piece, top, tiles, |_, pixel, depth| {
            if depth >= opaque.get(pixel).depth() {
                let triangle =
                    triangle.get_or_insert_with(|| Triangle::new(posed_scene, viewport, piece.id));
                surfaces.push((pixel, Surface::at(&triangle.at(pixel))));
            }
        });
        lighting.for_each_lit(&surfaces, |pixel, surface, lit| {
            let behind = &mut tiles[(pixel.x / TILE) as usize][place_in_tile(pixel)];
            *behind = behind.lerp(lit.extend(1.0), surface.alpha);
        });
    });
}
