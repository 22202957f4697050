//! The exact pictures that go beside the colour.

use claykiln_scene::{
    cpu_raster::{
        canvas::Canvas,
        lens::Lens,
        posed_scene::{PosedScene, Rig},
        raster::Fragment,
        triangle::{Point, Triangle},
    },
    picture::Picture,
    view::View,
};
use glam::{DMat3, Vec2};

use crate::surface::Surface;

/// Fills in the labels that the view asks for, from what the first sample sees.
pub(super) fn fill(
    picture: &mut Picture,
    posed_scene: &PosedScene,
    lens: &Lens,
    seen: &Canvas<Fragment>,
) {
    let PosedScene { scene, view, .. } = posed_scene;
    let sample = FirstSample { posed_scene, lens, seen };
    if view.labels.depth {
        picture.depth = sample.label(|point| lens.depth_of(point.position()) as f32);
    }
    if view.labels.ids {
        picture.ids = sample.label(|point| scene.nodes[point.triangle.instance.node.index()].label);
    }
    if view.labels.normals {
        picture.normals = sample.label(|point| Surface::at(point).normal);
    }
    if view.labels.motion {
        picture.motion = sample.motion();
    }
}

struct FirstSample<'a> {
    posed_scene: &'a PosedScene<'a>,
    lens: &'a Lens,
    seen: &'a Canvas<Fragment>,
}

impl FirstSample<'_> {
    /// The `value` of the point in each pixel, and zero for the background.
    fn label<T: Default + Send>(&self, value: impl Fn(&Point) -> T + Sync) -> Vec<T> {
        self.seen.to_rows(|pixel, fragment| {
            let triangle =
                fragment.id().map(|id| Triangle::new(self.posed_scene, &self.lens.viewport, id));
            triangle.map_or_else(T::default, |triangle| value(&triangle.at(pixel)))
        })
    }

    fn motion(&self) -> Vec<Vec2> {
        let PosedScene { scene, view, .. } = self.posed_scene;
        let earlier_rig = Rig::at(scene, view.time_s - View::MOTION_INTERVAL_S);
        let earlier_camera = view.earlier_camera.unwrap_or(view.camera);
        let earlier = Lens::new(earlier_camera, view.size, Vec2::ZERO).viewport;
        let now = &self.lens.viewport;
        self.label(|point| {
            let instance =
                self.posed_scene.instance_in(&earlier_rig, point.triangle.id.instance as usize);
            let [a, b, c] = point.triangle.vertices.map(|vertex| instance.world_position(vertex));
            let was = earlier.clip(DMat3::from_cols(a, b, c) * point.weights);
            let moved =
                now.pixel_from_clip(now.clip(point.position())) - earlier.pixel_from_clip(was);
            // A point that was behind the eye had no pixel.
            if was.w > 0.0 { moved.as_vec2() } else { Vec2::ZERO }
        })
    }
}
