//! Turns the camera, its mirror image and the shadow maps into matrices that single precision holds.

use claykiln_scene::{
    scene::Mirror,
    shadows::cascades::Cascade,
    spatial::Frustum,
    thinning::Thinning,
    view::{Camera, Culling, Projection, View},
};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, IVec3, Mat4, UVec2, Vec3, Vec4};

use super::ShadowMaps;
use crate::{
    layout::{
        self, CAMERA_CELL_SIDE, CAMERA_VIEW, CASCADE_CELLS, EARLIER_VIEW, FIRST_CASCADE_VIEW,
        FIRST_LAMP_VIEW, LAMP_CELLS, MIRROR_VIEW, PYRAMID_GROUP_SIDE, SHADOW_CELL_SIDE,
        ShadowedLamp, Viewpoint, cell_of, cell_origin,
    },
    resident::Resident,
    shaders::Features,
};

/// How far a normal map shifts a planar reflection, as a share of the picture's height.
const RIPPLE: f64 = 0.1;

/// The pyramids' buffer has each shadow map's, a flag for each cell of those, and then the camera's.
const DRAWN_CELLS: u32 = map_pyramid(EARLIER_VIEW);
pub(super) const CAMERA_PYRAMID: u32 = DRAWN_CELLS + cells_before(EARLIER_VIEW);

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
    pub(super) thinning: Option<Thinning>,
    pub shadow_maps: ShadowMaps,
}

/// What people call a view that is drawn.
pub(crate) fn view_name(view: u32) -> String {
    match view {
        CAMERA_VIEW => "camera".into(),
        MIRROR_VIEW => "mirror".into(),
        FIRST_LAMP_VIEW.. => format!("lamp map {}", view - FIRST_LAMP_VIEW),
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

    fn of_camera(camera: &Camera, size: UVec2) -> Self {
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

impl Viewpoints {
    /// `earlier` drew the depth pyramid that the device holds, and `kept_maps` are the shadow maps.
    pub fn new(
        view: &View,
        (offset, samples): (glam::Vec2, u32),
        mirror: Option<Mirror>,
        resident: &Resident,
        earlier: Option<EarlierCamera>,
        culling_camera: Option<&Camera>,
        kept_maps: Option<ShadowMaps>,
    ) -> Self {
        let camera = &view.camera;
        let lens = Lens {
            size: view.size,
            offset: offset.as_dvec2(),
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
            thinning: Thinning::of(view, culling_camera.unwrap_or(camera)),
            shadow_maps: ShadowMaps::new(view, resident, kept_maps),
        };
        this.add_thinning();
        this.set(CAMERA_VIEW, lens.camera(camera));
        let Sightline { frustum, .. } =
            Sightline::of_camera(culling_camera.unwrap_or(camera), view.size);
        this.sightlines[CAMERA_VIEW as usize] =
            Some(Sightline { frustum, eye: camera.eye(), forward: camera.forward() });

        let is_shown = resident.features().contains(Features::MIRROR);
        if let Some(mirror) =
            mirror.filter(|mirror| is_shown && mirror.normal.dot(camera.eye() - mirror.point) > 0.0)
        {
            let world_from_view = mirror.reflection() * camera.world_from_view;
            let image = Camera { world_from_view, ..*camera };
            this.set(MIRROR_VIEW, lens.mirrored(&image, mirror));
            this.sightlines[MIRROR_VIEW as usize] = Some(Sightline::of_camera(&image, view.size));
        }
        this.add_shadow_maps(lens);
        if let Some(earlier) =
            earlier.filter(|earlier| earlier.size == view.size && view.culling == Culling::Full)
        {
            this.set(EARLIER_VIEW, lens.camera(&earlier.camera));
        }
        this
    }

    fn add_thinning(&mut self) {
        let (Some(thinning), frame) = (self.thinning, &mut self.constants) else { return };
        frame.thinning_eye = (thinning.eye - cell_origin(frame.origin)).as_vec3();
        frame.draw_distance = thinning.draw_distance;
        frame.small_radius = thinning.small_radius.as_vec2();
        (frame.kept_ranks, frame.thins) = (thinning.kept_ranks, 1);
    }

    fn add_shadow_maps(&mut self, lens: Lens) {
        let maps = self.shadow_maps.clone();
        let square = |side| Lens { size: UVec2::splat(side), offset: DVec2::ZERO, ..lens };
        self.constants.keeping = maps.keeping as u32;
        self.constants.shadow_texel = maps.image_size().as_vec2().recip();
        if let Some((cascades, toward_sun)) = maps.cascades.zip(maps.terms.toward_sun) {
            let lens = square(maps.terms.detail.cascade_side());
            for (view, cascade) in maps.cascade_views().zip(&cascades) {
                let sightline =
                    Sightline::new(cascade.clip_from_world, lens.size, DVec3::ZERO, -toward_sun);
                self.set_map(view, lens.cascade(cascade, toward_sun), sightline);
            }
        }
        let (lens, mut views) = (square(maps.terms.detail.lamp_side()), maps.lamp_views());
        self.constants.shadowed_count = maps.terms.lamps.len() as u32;
        for (place, lamp) in maps.terms.lamps.iter().enumerate() {
            let (light, maps) = (lamp.index as u32, lamp.cameras().len() as u32);
            self.constants.shadowed_lamps[place] =
                ShadowedLamp { light, first_view: views.start, maps, unused: 0 };
            for (camera, view) in lamp.cameras().zip(&mut views) {
                self.set_map(
                    view,
                    lens.lamp_map(&camera),
                    Sightline::of_camera(&camera, lens.size),
                );
            }
        }
    }

    fn set_map(&mut self, view: u32, viewpoint: Viewpoint, sightline: Sightline) {
        let viewpoint = Viewpoint {
            corner: self.shadow_maps.corner(view),
            cells: (viewpoint.size / SHADOW_CELL_SIDE).max(UVec2::splat(PYRAMID_GROUP_SIDE)),
            cell_shift: SHADOW_CELL_SIDE.ilog2(),
            pyramid: map_pyramid(view),
            first_cell: cells_before(view),
            drawn_cells: DRAWN_CELLS + cells_before(view),
            ..viewpoint
        };
        self.set(view, viewpoint);
        self.sightlines[view as usize] = Some(sightline);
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

/// The cells that the shadow maps before `view` have, at the most.
pub(super) const fn cells_before(view: u32) -> u32 {
    let lamp_maps = view.saturating_sub(FIRST_LAMP_VIEW);
    let cascades = view - FIRST_CASCADE_VIEW - lamp_maps;
    cascades * CASCADE_CELLS.pow(2) + lamp_maps * LAMP_CELLS.pow(2)
}

/// Where a shadow map's pyramid starts.
const fn map_pyramid(view: u32) -> u32 {
    cells_before(view) * 4 / 3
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
            Projection::Orthographic { .. } => (-camera.forward().extend(0.0), 1.0),
            lens => (frame_from_view.translation.extend(1.0), lens.depth_range().0),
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
            pyramid: CAMERA_PYRAMID,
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

    fn cascade(&self, cascade: &Cascade, toward_sun: DVec3) -> Viewpoint {
        let clip_from_frame =
            cascade.clip_from_world * DMat4::from_translation(cell_origin(self.origin));
        Viewpoint {
            clip_from_frame: (self.pixels_from_ndc() * clip_from_frame).as_mat4(),
            eye: Vec3::extend(toward_sun.as_vec3(), 0.0),
            kept: Vec4::W,
            size: self.size,
            unseen_error: self.lod_error_px * cascade.texel_size as f32,
            least_w: 1.0,
            texel_size: cascade.texel_size as f32,
            end: cascade.end as f32,
            further_cells: 1,
            ..Viewpoint::default()
        }
    }

    fn lamp_map(&self, camera: &Camera) -> Viewpoint {
        let texel_size = 2.0 * camera.projection.half_height_at(1.0) / f64::from(self.size.y);
        // Perspective makes a lookup stray farther than in a cascade.
        Viewpoint { texel_size: texel_size as f32, further_cells: 2, ..self.camera(camera) }
    }
}
