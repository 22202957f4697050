//! What the effects between shading and display share. `docs/guide/effects.md` describes them.
//!
//! Each takes an image of radiance and gives another. One that is off gives back what it took.

use claykiln_plan::{Filter, Format, ImageId, SamplerDescription, Wrap};
use claykiln_scene::view::{Camera, Projection, View};
use glam::{DMat4, DVec3, Mat4, UVec2, UVec3, Vec2};

use crate::{
    frame_graph::{Constants, FrameGraph, Inputs, PassBuilder},
    layout::{GROUP_SIDE, constants, records},
    motion::PoseHistory,
    shaders::{Shader, features, shaders},
    views::{Grid, Sample},
};

shaders! {
    DEPTH_AND_MOTION = Shader::new("DepthAndMotion", "depth_and_motion").varying(features![COMPUTE_RASTER, RIGS]);
}

constants! {
    /// A depth is multiplied by this to be kept in a half float, which then holds it to 0.05% as far
    /// as 500 million times the near plane's distance.
    DEPTH_SCALE: f32 = 32768.0;
    /// The side of the tiles that note how far their pixels blur. One workgroup covers a tile with
    /// 2x2 pixels to a thread.
    BLUR_TILE_SIDE: u32 = 2 * GROUP_SIDE;
}

records! {
    /// What the effects share.
    struct PostFrame {
        /// To where the earlier camera saw a point that has not moved.
        earlier_from_clip: Mat4,
        /// Of the picture, and of what the camera has drawn.
        size: UVec2,
        drawn_size: UVec2,
        /// A place in the picture, times `ratio` and plus `shift`, is that place in what is drawn.
        shift: Vec2,
        ratio: f32,
        exposure: f32,
        /// The depth of what is endlessly far.
        sky_depth: f32,
        /// Differs between frames or samples that are averaged.
        phase: u32,
        has_history: u32,
        unused: u32,
    }
}

/// History is weighed by its exposed brightness. Within this many stops of one, that stays finite.
const MAX_STOPS: f32 = 24.0;

/// What one frame's effects go by.
pub(crate) struct Post<'a> {
    pub view: &'a View,
    pub sample: Sample,
    constants: Constants,
    /// Each drawn pixel's depth and motion in eight bytes.
    depth_and_motion: ImageId,
}

impl<'a> Post<'a> {
    /// `earlier` is what motion is measured from, and `has_history` says whether TAA has a frame to blend with.
    pub fn new(
        frame: &mut FrameGraph,
        view: &'a View,
        sample: Sample,
        earlier: Option<PoseHistory>,
        has_history: bool,
    ) -> Self {
        let grid = sample.grid;
        let constants = frame.constants(&PostFrame {
            earlier_from_clip: earlier
                .map_or(Mat4::IDENTITY, |it| earlier_from_clip(view, grid, it.earlier_camera)),
            size: grid.size,
            drawn_size: grid.drawn_size,
            shift: grid.shift(),
            ratio: grid.ratio(),
            exposure: exposure(view),
            sky_depth: depth_at(view.camera.projection, f64::INFINITY) as f32,
            phase: grid.phase,
            has_history: has_history.into(),
            unused: 0,
        });
        Self {
            view,
            sample,
            constants,
            depth_and_motion: light_image(frame, "depth_and_motion", view.size),
        }
    }

    /// Measures the depth and motion of `surfaces`. The graph drops the pass if no effect reads them.
    pub fn measure(&self, frame: &mut FrameGraph, surfaces: &impl Inputs) {
        frame
            .pass("depth and motion", &DEPTH_AND_MOTION)
            .with(surfaces)
            .read("post", self.constants)
            .write("measured", self.depth_and_motion)
            .cover(self.view.size);
    }

    /// The farthest that a blur spreads a point, in pixels of the picture. It bounds the tiles that
    /// each searches, and the gaps between taps. A small picture can afford a greater share.
    pub fn max_reach_px(&self) -> f32 {
        (self.sample.grid.size.y as f32 / 24.0).max(24.0)
    }
}

impl Inputs for Post<'_> {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.read("post", self.constants)
            .read("depth_and_motion", self.depth_and_motion)
            .read("blending_sampler", SamplerDescription::new(Filter::Linear, [Wrap::Clamp; 2]))
    }
}

pub(crate) fn exposure(view: &View) -> f32 {
    view.exposure_stops.clamp(-MAX_STOPS, MAX_STOPS).exp2()
}

/// An image of half floats.
pub(crate) fn light_image(frame: &mut FrameGraph, name: &'static str, size: UVec2) -> ImageId {
    frame.storage_image(name, Format::Rgba16Float, size)
}

/// An image for the widest blur in each tile of one of this `size`, and the workgroups that fill it.
pub(crate) fn blur_tiles(
    frame: &mut FrameGraph,
    name: &'static str,
    size: UVec2,
) -> (ImageId, UVec3) {
    let tiles = size.map(|side| side.div_ceil(BLUR_TILE_SIDE));
    (frame.storage_image(name, Format::R32Uint, tiles), tiles.extend(1))
}

/// It is joined in double precision, so that a camera at rest gives no motion at all.
fn earlier_from_clip(view: &View, grid: Grid, earlier: Camera) -> Mat4 {
    let (now, half) = (view.camera, view.size.as_dvec2() / 2.0);
    let middle = half - grid.offset.as_dvec2();
    let pixels_from_ndc = DMat4::from_translation(middle.extend(0.0))
        * DMat4::from_scale(DVec3::new(half.x, -half.y, 1.0));
    let clip_from_eye = |Camera { mut world_from_view, projection, .. }| {
        world_from_view.translation -= now.eye();
        let view_from_eye = DMat4::from(world_from_view.inverse());
        pixels_from_ndc * projection.clip_from_view(view.aspect()) * view_from_eye
    };
    (clip_from_eye(earlier) * clip_from_eye(now).inverse()).as_mat4()
}

/// The depth of what is `distance` ahead, which is linear in one over that. Where rays are parallel
/// there is no such line, and it is the far plane's.
pub(crate) fn depth_at(projection: Projection, distance: f64) -> f64 {
    if matches!(projection, Projection::Orthographic { .. }) {
        return 0.0;
    }
    let (near, far) = projection.depth_range();
    (distance.recip() - far.recip()) / (near.recip() - far.recip())
}
