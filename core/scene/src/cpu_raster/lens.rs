//! How one drawing of the scene maps the world to its pixels.

use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec2, Vec3};

use crate::{
    scene::Mirror,
    view::{Camera, Projection},
};

/// What the rasteriser needs to know of a camera or a shadow map.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub size: UVec2,
    pub clip_from_world: DMat4,
    /// Where each pixel is sampled, from its centre.
    pub offset: DVec2,
    /// For a mirror image, which turns every winding round: the mirror's plane in clip space,
    /// positive on the side that is drawn.
    pub mirror_plane: Option<DVec4>,
}

impl Viewport {
    /// Where a point of clip space lands, in pixels from the top left.
    pub fn pixel_from_clip(&self, clip: DVec4) -> DVec2 {
        let ndc = DVec2::new(clip.x, -clip.y) / clip.w;
        (ndc + 1.0) * 0.5 * self.size.as_dvec2() - self.offset
    }

    pub fn clip(&self, world: DVec3) -> DVec4 {
        self.clip_from_world * world.extend(1.0)
    }

    /// Where `pixel` is sampled, from -1 to 1 with +Y up.
    pub fn ndc_of(&self, pixel: UVec2) -> DVec2 {
        let share = (pixel.as_dvec2() + 0.5 + self.offset) / self.size.as_dvec2();
        DVec2::new(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y)
    }
}

/// A camera, or its mirror image, set up for one sample.
#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    pub viewport: Viewport,
}

impl Lens {
    pub fn new(camera: Camera, size: UVec2, offset: Vec2) -> Self {
        let view_from_world = DMat4::from(camera.world_from_view.inverse());
        let clip_from_world = camera.projection.clip_from_view(aspect(size)) * view_from_world;
        let offset = offset.as_dvec2();
        Self { camera, viewport: Viewport { size, clip_from_world, offset, mirror_plane: None } }
    }

    /// The view from behind `mirror`, in which a point has the pixel that its image has in this one.
    pub fn mirrored(&self, mirror: Mirror) -> Self {
        let world_from_view = mirror.reflection() * self.camera.world_from_view;
        let Viewport { size, offset, .. } = self.viewport;
        let mut lens = Self::new(Camera { world_from_view, ..self.camera }, size, offset.as_vec2());

        let DAffine3 { matrix3, translation: eye } = world_from_view;
        let in_view =
            (matrix3.transpose() * mirror.normal).extend(mirror.normal.dot(eye - mirror.point));
        let view_from_clip = self.camera.projection.clip_from_view(aspect(size)).inverse();
        lens.viewport.mirror_plane = Some(view_from_clip.transpose() * in_view);
        lens
    }

    /// The unit direction in which `pixel` looks.
    pub fn ray(&self, pixel: UVec2) -> Vec3 {
        let Camera { world_from_view, projection, .. } = self.camera;
        let window = projection.window_at(1.0, aspect(self.viewport.size));
        let slope = match projection {
            Projection::Orthographic { .. } => DVec2::ZERO,
            _ => window.at(self.viewport.ndc_of(pixel)),
        };
        (world_from_view.matrix3 * slope.extend(-1.0)).normalize().as_vec3()
    }

    /// The distance of `point` along the view axis.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.camera.eye()).dot(self.camera.forward())
    }
}

fn aspect(size: UVec2) -> f64 {
    f64::from(size.x) / f64::from(size.y)
}
