//! Turns cameras and shadow maps into matrices that single precision holds.

use claykiln_scene::{
    scene::Mirror,
    shadows::cascades::Cascade,
    view::{Camera, Projection},
};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, IVec3, UVec2, Vec3, Vec4};

use crate::layout::{CAMERA_CELL_SIDE, PYRAMID_GROUP_SIDE, Viewpoint, cell_of, cell_origin};

/// The size, jitter and origin that the views of one frame share.
#[derive(Clone, Copy)]
pub(crate) struct ViewBasis {
    pub size: UVec2,
    pub offset: DVec2,
    pub origin: IVec3,
    pub lod_error_px: f32,
}

impl ViewBasis {
    /// For a picture of this size, sampled at its pixels' centres.
    pub fn at(camera: &Camera, size: UVec2) -> Self {
        Self { size, offset: DVec2::ZERO, origin: cell_of(camera.eye()), lod_error_px: 0.0 }
    }

    fn aspect(&self) -> f64 {
        f64::from(self.size.x) / f64::from(self.size.y)
    }

    fn pixels_from_ndc(&self) -> DMat4 {
        let half = self.size.as_dvec2() / 2.0;
        DMat4::from_translation((half - self.offset).extend(0.0))
            * DMat4::from_scale(DVec3::new(half.x, -half.y, 1.0))
    }

    fn frame_from_view(&self, camera: &Camera) -> DAffine3 {
        DAffine3 { translation: camera.eye() - cell_origin(self.origin), ..camera.world_from_view }
    }

    fn clip_from_view(&self, projection: Projection) -> DMat4 {
        self.pixels_from_ndc() * projection.clip_from_view(self.aspect())
    }

    pub fn camera(&self, camera: &Camera) -> Viewpoint {
        let (frame_from_view, clip_from_view) =
            (self.frame_from_view(camera), self.clip_from_view(camera.projection));
        let (eye, min_w) = match camera.projection {
            Projection::Orthographic { .. } => (-camera.forward().extend(0.0), 1.0),
            basis => (frame_from_view.translation.extend(1.0), basis.depth_range().0),
        };
        let window = camera.projection.window_at(1.0, self.aspect());
        // Where pixels are not square, an error shows first across their shorter side.
        let pixel_size = (2.0 * window.half_size.abs() / self.size.as_dvec2()).min_element();
        Viewpoint {
            clip_from_frame: (clip_from_view * DMat4::from(frame_from_view.inverse())).as_mat4(),
            frame_from_clip: (DMat4::from(frame_from_view) * clip_from_view.inverse()).as_mat4(),
            eye: eye.as_vec4(),
            ahead: camera
                .forward()
                .extend(-camera.forward().dot(frame_from_view.translation))
                .as_vec4(),
            kept: Vec4::W,
            size: self.size,
            cells: camera_cells(self.size),
            cell_shift: CAMERA_CELL_SIDE.ilog2(),
            unseen_error: self.lod_error_px * pixel_size as f32,
            min_w: min_w as f32,
            ..Viewpoint::default()
        }
    }

    /// `image` is the camera's, in `mirror`.
    pub fn mirrored(&self, image: &Camera, mirror: Mirror) -> Viewpoint {
        let normal_in_view = image.world_from_view.matrix3.transpose() * mirror.normal;
        let in_view: DVec4 = normal_in_view.extend(mirror.normal.dot(image.eye() - mirror.point));
        let kept = self.clip_from_view(image.projection).inverse().transpose() * in_view;
        Viewpoint { kept: kept.as_vec4(), ..self.camera(image) }
    }

    pub fn cascade(&self, cascade: &Cascade, toward_sun: DVec3) -> Viewpoint {
        let clip_from_frame =
            cascade.clip_from_world * DMat4::from_translation(cell_origin(self.origin));
        Viewpoint {
            clip_from_frame: (self.pixels_from_ndc() * clip_from_frame).as_mat4(),
            eye: Vec3::extend(toward_sun.as_vec3(), 0.0),
            kept: Vec4::W,
            size: self.size,
            unseen_error: self.lod_error_px * cascade.texel_size as f32,
            min_w: 1.0,
            texel_size: cascade.texel_size as f32,
            end: cascade.end as f32,
            further_cells: 1,
            ..Viewpoint::default()
        }
    }

    pub fn punctual_map(&self, camera: &Camera) -> Viewpoint {
        let texel_size = 2.0 * camera.projection.half_height_at(1.0) / f64::from(self.size.y);
        // Perspective makes a lookup stray farther than in a cascade.
        Viewpoint { texel_size: texel_size as f32, further_cells: 2, ..self.camera(camera) }
    }
}

/// The cells of the finest level of the camera's pyramid.
fn camera_cells(size: UVec2) -> UVec2 {
    size.map(|side| side.div_ceil(CAMERA_CELL_SIDE).next_multiple_of(PYRAMID_GROUP_SIDE))
}
