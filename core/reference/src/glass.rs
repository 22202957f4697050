//! Draws the transmissive surfaces over the opaque ones.

use claykiln_scene::cpu_raster::{
    canvas::{Canvas, place_in_tile},
    raster::{self, Fragment, Layer},
    triangle::for_each_point,
};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::{lighting::Lighting, surface::Surface};

/// Adds the nearest transmissive surfaces to `seen`, and replaces their pixels of `radiance`.
pub(super) fn draw(lighting: &Lighting, seen: &mut Canvas<Fragment>, radiance: &mut Canvas<Vec4>) {
    let (posed_scene, viewport) = (lighting.posed_scene, &lighting.lens.viewport);
    raster::draw(posed_scene, viewport, Layer::Glass, seen);
    radiance.tiles.par_iter_mut().enumerate().for_each(|(tile, values)| {
        let mut surfaces = Vec::new();
        for_each_point(posed_scene, viewport, seen, tile, |pixel, point| {
            let glass = point.filter(|point| point.triangle.instance.material.transmits());
            surfaces.extend(glass.map(|point| (pixel, Surface::at(&point))));
        });
        let store = |pixel, _: &Surface, lit: Vec3| values[place_in_tile(pixel)] = lit.extend(1.0);
        lighting.for_each_lit(&surfaces, store);
    });
}
