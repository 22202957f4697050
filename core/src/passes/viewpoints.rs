//! Turns the camera, its mirror image and the cascades into matrices that single precision holds.

use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, IVec3, Mat4, UVec2, Vec3, Vec4};

use crate::{
    cascades::{self, Cascade},
    cull::Frustum,
    layout::{
        self, CAMERA_CELL_SIDE, CAMERA_VIEW, CASCADES, EARLIER_VIEW, FIRST_CASCADE_VIEW,
        MIRROR_VIEW, PYRAMID_GROUP_SIDE, SHADOW_CELL_SIDE, SHADOW_CELLS, SHADOW_SIDE, Viewpoint,
        cell_of, cell_origin,
    },
    resident::Resident,
    scene::Mirror,
    shaders::Features,
    view::{Camera, Culling, Projection, View},
};

/// How far a normal map shifts a planar reflection, as a share of the picture's height.
const RIPPLE: f64 = 0.1;

/// The camera of an earlier frame.
#[derive(Clone, Copy)]
pub(crate) struct EarlierCamera {
    pub camera: Camera,
    pub size: UVec2,
}

/// Every view of one frame.
pub(crate) struct Viewpoints {
    /// The part of the frame's constants that follows from them.
    pub(super) constants: layout::Frame,
    /// For each view that is drawn.
    pub(super) sightlines: [Option<Sightline>; EARLIER_VIEW as usize],
    /// What culls in the camera's place.
    pub(super) frozen: Option<Viewpoint>,
}

/// What people call a view that is drawn.
pub(crate) fn view_name(view: u32) -> String {
    match view {
        CAMERA_VIEW => "camera".into(),
        MIRROR_VIEW => "mirror".into(),
        _ => format!("cascade {}", view - FIRST_CASCADE_VIEW),
    }
}

/// A view, as the host culls and sorts for it.
#[derive(Clone, Copy)]
pub(super) struct Sightline {
    pub frustum: Frustum,
    eye: DVec3,
    forward: DVec3,
}

impl Sightline {
    /// Room for a sample's offset, the width of a line, and rounding.
    const MARGIN_PX: f64 = 2.0;

    fn new(clip_from_world: DMat4, size: UVec2, eye: DVec3, forward: DVec3) -> Self {
        let frustum = Frustum::new(clip_from_world, 2.0 * Self::MARGIN_PX / size.as_dvec2());
        Self { frustum, eye, forward }
    }

    fn of_camera(camera: &Camera, view: &View) -> Self {
        let view_from_world = DMat4::from(camera.world_from_view.inverse());
        let clip_from_world = camera.projection.clip_from_view(view.aspect()) * view_from_world;
        Self::new(clip_from_world, view.size, camera.eye(), camera.forward())
    }

    /// The distance along the view's axis.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.eye).dot(self.forward)
    }
}

impl Viewpoints {
    /// `earlier` drew the depth pyramid that the device holds.
    pub fn new(
        view: &View,
        [sample, samples]: [u32; 2],
        mirror: Option<Mirror>,
        resident: &Resident,
        earlier: Option<EarlierCamera>,
        culling_camera: Option<&Camera>,
    ) -> Self {
        let camera = &view.camera;
        let lens = Lens {
            size: view.size,
            offset: View::sample_offset(sample).as_dvec2(),
            origin: cell_of(camera.eye()),
            // More samples resolve more than a pixel.
            lod_error_px: view.lod_error_px / (samples as f32).sqrt(),
        };
        let ripple = |axis: DVec3| (axis * RIPPLE * f64::from(view.size.y)).as_vec3().extend(0.0);
        let reach = resident.lights.reach;
        let light_depth = (reach.centre() - camera.eye()).dot(camera.forward())
            + reach.half_size().dot(camera.forward().abs());
        let mut this = Self {
            constants: layout::Frame {
                origin: lens.origin,
                light_depth: if light_depth > 0.0 { light_depth as f32 } else { 1.0 },
                ripple_right: ripple(camera.world_from_view.x_axis),
                ripple_down: ripple(-camera.world_from_view.y_axis),
                ..Default::default()
            },
            sightlines: [None; _],
            frozen: culling_camera.map(|camera| lens.camera(camera)),
        };
        this.set(CAMERA_VIEW, lens.camera(camera));
        let Sightline { frustum, .. } =
            Sightline::of_camera(culling_camera.unwrap_or(camera), view);
        this.sightlines[CAMERA_VIEW as usize] =
            Some(Sightline { frustum, eye: camera.eye(), forward: camera.forward() });

        let is_shown = resident.features().contains(Features::MIRROR);
        if let Some(mirror) =
            mirror.filter(|mirror| is_shown && mirror.normal.dot(camera.eye() - mirror.point) > 0.0)
        {
            let world_from_view = mirror.reflection() * camera.world_from_view;
            let image = Camera { world_from_view, ..*camera };
            this.set(MIRROR_VIEW, lens.mirrored(&image, mirror));
            this.sightlines[MIRROR_VIEW as usize] = Some(Sightline::of_camera(&image, view));
        }
        if let Some(toward_sun) = resident.lights.toward_sun {
            for (index, cascade) in
                (0..).zip(cascades::fit(view, toward_sun, resident.extent).iter().flatten())
            {
                this.set(FIRST_CASCADE_VIEW + index, lens.cascade(index, cascade, toward_sun));
                let size = UVec2::splat(SHADOW_SIDE);
                this.sightlines[(FIRST_CASCADE_VIEW + index) as usize] =
                    Some(Sightline::new(cascade.clip_from_world, size, camera.eye(), -toward_sun));
            }
        }
        if let Some(earlier) =
            earlier.filter(|earlier| earlier.size == view.size && view.culling == Culling::Full)
        {
            this.set(EARLIER_VIEW, lens.camera(&earlier.camera));
        }
        this
    }

    fn set(&mut self, index: u32, viewpoint: Viewpoint) {
        self.constants.views[index as usize] = viewpoint;
        self.constants.live_views |= 1 << index;
    }

    pub(super) fn get(&self, index: u32) -> Option<&Viewpoint> {
        (self.constants.live_views >> index & 1 == 1).then(|| &self.constants.views[index as usize])
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    pub(super) fn has_earlier_depths(&self) -> bool {
        self.get(EARLIER_VIEW).is_some()
    }
}

/// The cells of the finest level of the camera's pyramid.
pub(super) fn camera_cells(size: UVec2) -> UVec2 {
    size.map(|side| side.div_ceil(CAMERA_CELL_SIDE).next_multiple_of(PYRAMID_GROUP_SIDE))
}

/// Where a pyramid starts: each cascade's in turn, and then the camera's.
pub(super) fn pyramid_start(index: u32) -> u32 {
    index * pyramid_room(UVec2::splat(SHADOW_CELLS))
}

pub(super) fn pyramid_room(cells: UVec2) -> u32 {
    cells.element_product() * 4 / 3
}

/// The matrix from an earlier frame's space to its clip space, and the cell at its origin.
pub(super) fn earlier_clip_from_frame(camera: &Camera, size: UVec2) -> (Mat4, IVec3) {
    let lens = Lens { size, offset: DVec2::ZERO, origin: cell_of(camera.eye()), lod_error_px: 0.0 };
    (lens.camera(camera).clip_from_frame, lens.origin)
}

/// What the views of one frame share.
#[derive(Clone, Copy)]
struct Lens {
    size: UVec2,
    offset: DVec2,
    origin: IVec3,
    lod_error_px: f32,
}

impl Lens {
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

    fn camera(&self, camera: &Camera) -> Viewpoint {
        let (frame_from_view, clip_from_view) =
            (self.frame_from_view(camera), self.clip_from_view(camera.projection));
        let (eye, least_w) = match camera.projection {
            Projection::Perspective { near, .. } | Projection::Pinhole { near, .. } => {
                (frame_from_view.translation.extend(1.0), near)
            }
            Projection::Orthographic { .. } => (-camera.forward().extend(0.0), 1.0),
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
            pyramid: pyramid_start(CASCADES),
            unseen_error: self.lod_error_px * pixel_size as f32,
            least_w: least_w as f32,
            ..Viewpoint::default()
        }
    }

    /// `image` is the camera's, in `mirror`.
    fn mirrored(&self, image: &Camera, mirror: Mirror) -> Viewpoint {
        let normal_in_view = image.world_from_view.matrix3.transpose() * mirror.normal;
        let in_view: DVec4 = normal_in_view.extend(mirror.normal.dot(image.eye() - mirror.point));
        let kept = self.clip_from_view(image.projection).inverse().transpose() * in_view;
        Viewpoint { kept: kept.as_vec4(), ..self.camera(image) }
    }

    fn cascade(&self, index: u32, cascade: &Cascade, toward_sun: DVec3) -> Viewpoint {
        let map = Self { size: UVec2::splat(SHADOW_SIDE), offset: DVec2::ZERO, ..*self };
        let clip_from_frame =
            cascade.clip_from_world * DMat4::from_translation(cell_origin(self.origin));
        Viewpoint {
            clip_from_frame: (map.pixels_from_ndc() * clip_from_frame).as_mat4(),
            eye: Vec3::extend(toward_sun.as_vec3(), 0.0),
            kept: Vec4::W,
            size: map.size,
            corner: UVec2::new(index % 2, index / 2) * SHADOW_SIDE,
            cells: UVec2::splat(SHADOW_CELLS),
            cell_shift: SHADOW_CELL_SIDE.ilog2(),
            pyramid: pyramid_start(index),
            unseen_error: self.lod_error_px * cascade.texel_size as f32,
            least_w: 1.0,
            texel_size: cascade.texel_size as f32,
            end: cascade.end as f32,
            ..Viewpoint::default()
        }
    }
}
