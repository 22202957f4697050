//! A frame's views: the camera, its mirror image, the sun's cascades and the maps of punctual lights.
//!
//! Each is a row of one list, which the shaders get as `frame.views`. A row says what kind it is and which
//! other rows it goes with, so no view has a fixed place. Those that are shaded come before the shadow maps.

mod basis;
mod grid;

pub(crate) use basis::ViewBasis;
pub(crate) use grid::{Grid, Sample};

use arrayvec::ArrayVec;
use claykiln_scene::{
    density_culling::DensityCulling,
    scene::Mirror,
    spatial::Frustum,
    view::{Camera, Culling, View},
};
use glam::{DMat4, DVec3, UVec2};

use crate::layout::{
    CAMERA_KIND, CASCADE_KIND, MAX_VIEWS, MIRROR_KIND, NO_VIEW, PUNCTUAL_KIND, Viewpoint,
};

/// A row of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ViewId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ViewKind {
    Camera,
    Mirror,
    /// With its number among the cascades.
    Cascade(u32),
    /// With its number among the maps of punctual lights.
    Punctual(u32),
}

impl ViewKind {
    pub fn is_shadow_map(self) -> bool {
        matches!(self, Self::Cascade(_) | Self::Punctual(_))
    }
}

impl std::fmt::Display for ViewKind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Camera => write!(out, "camera"),
            Self::Mirror => write!(out, "mirror"),
            Self::Cascade(number) => write!(out, "cascade {number}"),
            Self::Punctual(number) => write!(out, "light map {number}"),
        }
    }
}

/// One view.
#[derive(Clone, Copy)]
pub(crate) struct ViewRow {
    pub id: ViewId,
    pub kind: ViewKind,
    /// As the shaders see it.
    pub viewpoint: Viewpoint,
    /// As the host culls and sorts for it.
    pub volume: ViewVolume,
}

/// What a view may show, and the axis along which it sorts.
#[derive(Clone, Copy)]
pub(crate) struct ViewVolume {
    pub frustum: Frustum,
    eye: DVec3,
    forward: DVec3,
}

impl ViewVolume {
    /// Room for a sample's offset, the width of a line, and rounding.
    const MARGIN_PX: f64 = 2.0;

    pub fn new(clip_from_world: DMat4, size: UVec2, eye: DVec3, forward: DVec3) -> Self {
        let frustum = Frustum::new(clip_from_world, 2.0 * Self::MARGIN_PX / size.as_dvec2());
        Self { frustum, eye, forward }
    }

    pub fn of_camera(camera: &Camera, size: UVec2) -> Self {
        let aspect = f64::from(size.x) / f64::from(size.y);
        let view_from_world = DMat4::from(camera.world_from_view.inverse());
        let clip_from_world = camera.projection.clip_from_view(aspect) * view_from_world;
        Self::new(clip_from_world, size, camera.eye(), camera.forward())
    }

    /// The distance along the view's axis.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.eye).dot(self.forward)
    }
}

/// The camera that drew the HZB which the device holds.
#[derive(Clone, Copy)]
pub(crate) struct HzbCamera {
    pub camera: Camera,
    pub size: UVec2,
}

/// Every view of one frame.
pub(crate) struct Views {
    rows: ArrayVec<ViewRow, { MAX_VIEWS as usize - 1 }>,
    /// The camera of the HZB. It draws nothing, and follows the rows that do.
    earlier: Option<Viewpoint>,
    /// What culls in the camera's place.
    frozen: Option<Viewpoint>,
    pub basis: ViewBasis,
    pub density_culling: Option<DensityCulling>,
}

impl Views {
    /// The camera, and its image if it is in front of `mirror`. Shadow maps are [added](Self::add) after.
    pub fn new(
        view: &View,
        sample: Sample,
        mirror: Option<Mirror>,
        earlier: Option<HzbCamera>,
        culling_camera: Option<&Camera>,
    ) -> Self {
        let (camera, culler) = (&view.camera, culling_camera.unwrap_or(&view.camera));
        let basis = ViewBasis {
            offset: sample.grid.offset.as_dvec2(),
            // More samples resolve more than a pixel.
            lod_error_px: view.lod_error_px / (sample.count as f32).sqrt(),
            ..ViewBasis::at(camera, view.size)
        };
        let earlier = earlier.filter(|it| it.size == view.size && view.culling == Culling::Full);
        let mut views = Self {
            rows: ArrayVec::new(),
            earlier: earlier.map(|it| basis.camera(&it.camera)),
            frozen: culling_camera.map(|camera| basis.camera(camera)),
            basis,
            density_culling: DensityCulling::of(view, culler),
        };
        let ViewVolume { frustum, .. } = ViewVolume::of_camera(culler, view.size);
        views.add(
            ViewKind::Camera,
            basis.camera(camera),
            ViewVolume { frustum, eye: camera.eye(), forward: camera.forward() },
        );
        if let Some(mirror) = mirror.filter(|it| it.normal.dot(camera.eye() - it.point) > 0.0) {
            let mut image = *camera;
            image.world_from_view = mirror.reflection() * camera.world_from_view;
            views.add(
                ViewKind::Mirror,
                basis.mirrored(&image, mirror),
                ViewVolume::of_camera(&image, view.size),
            );
        }
        views
    }

    pub fn add(&mut self, kind: ViewKind, viewpoint: Viewpoint, volume: ViewVolume) {
        self.rows.push(ViewRow { id: ViewId(self.rows.len() as u32), kind, viewpoint, volume });
    }

    /// Every view that is drawn.
    pub fn rows(&self) -> &[ViewRow] {
        &self.rows
    }

    /// Those that are shaded.
    pub fn shaded(&self) -> &[ViewRow] {
        &self.rows[..self.rows.partition_point(|row| !row.kind.is_shadow_map())]
    }

    pub fn shadow_maps(&self) -> &[ViewRow] {
        &self.rows[self.shaded().len()..]
    }

    pub fn camera(&self) -> &ViewRow {
        &self.rows[0]
    }

    pub fn find(&self, kind: ViewKind) -> Option<&ViewRow> {
        self.rows.iter().find(|row| row.kind == kind)
    }

    pub fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    /// Whether the device holds an HZB to cull by.
    pub fn has_hzb(&self) -> bool {
        self.earlier.is_some()
    }

    /// The list for the shaders that draw.
    pub fn for_drawing(&self) -> [Viewpoint; MAX_VIEWS as usize] {
        self.linked(None)
    }

    /// The list for those that cull, if it is another.
    pub fn for_culling(&self) -> Option<[Viewpoint; MAX_VIEWS as usize]> {
        self.frozen.map(|camera| self.linked(Some(camera)))
    }

    fn linked(&self, camera: Option<Viewpoint>) -> [Viewpoint; MAX_VIEWS as usize] {
        let row_of = |kind| self.find(kind).map_or(NO_VIEW, |row| row.id.0);
        let (mirror, first_cascade) = (row_of(ViewKind::Mirror), row_of(ViewKind::Cascade(0)));
        let earlier = self.earlier.map_or(NO_VIEW, |_| self.rows.len() as u32);
        let linked = |row: &ViewRow| {
            let (kind, viewpoint) = match row.kind {
                ViewKind::Camera => (CAMERA_KIND, camera.unwrap_or(row.viewpoint)),
                ViewKind::Mirror => (MIRROR_KIND, row.viewpoint),
                ViewKind::Cascade(_) => (CASCADE_KIND, row.viewpoint),
                ViewKind::Punctual(_) => (PUNCTUAL_KIND, row.viewpoint),
            };
            Viewpoint { kind, mirror, first_cascade, earlier, ..viewpoint }
        };
        let mut all = self.rows.iter().map(linked).chain(self.earlier);
        std::array::from_fn(|_| all.next().unwrap_or_default())
    }
}
