//! What a view shows in one pixel.

use glam::{UVec2, Vec2};

use super::{
    canvas::{Canvas, TILE},
    lens::Lens,
    posed_scene::PosedScene,
    raster::{self, Fragment, Layer},
    triangle::Triangle,
};
use crate::{
    collision::Picked,
    scene::{Scene, SceneError},
    view::View,
};

impl Scene {
    /// What `view` shows at the centre of `pixel`, worked out on the CPU. It fails only if `view` is
    /// invalid.
    pub fn pick(&self, view: &View, pixel: UVec2) -> Result<Picked, SceneError> {
        view.validate()?;
        let view = &View { samples: view.samples_on(true), ..view.for_drawing(self, || 0.0) };
        let nothing = Picked::new(pixel, None, 0.0);
        if pixel.cmpge(view.size).any() {
            return Ok(nothing);
        }
        let (posed_scene, lens) =
            (PosedScene::new(self, view), Lens::new(view.camera, view.size, Vec2::ZERO));
        let tile = (pixel.y / TILE * view.size.x.div_ceil(TILE) + pixel.x / TILE) as usize;
        let mut seen = Canvas::sparse(view.size, Fragment::NONE, |index| index == tile);
        raster::draw(&posed_scene, &lens.viewport, Layer::Solid, &mut seen);
        Ok(seen.get(pixel).id().map_or(nothing, |id| {
            let triangle = Triangle::new(&posed_scene, &lens.viewport, id);
            let depth = lens.depth_of(triangle.at(pixel).position()) as f32;
            Picked::new(pixel, Some(triangle.instance.node), depth)
        }))
    }
}
