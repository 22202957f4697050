//! Ground-truth ambient occlusion (GTAO), and screen-space global illumination (SSGI) for its bounce.
//!
//! After Jimenez et al., "Practical Realtime Strategies for Accurate Indirect Occlusion". A frame finds how much
//! of the sky each point sees. A finished picture spends more: it searches farther, weighs each direction by
//! the sky's light, and is shaded twice, so that the second time has the light that bounces from the first.

use claykiln_plan::{Format, ImageId};
use claykiln_scene::view::{Occlusion, Projection, View};
use glam::{DVec3, Vec3};

use crate::{
    frame_graph::{FrameGraph, Inputs, PassBuilder},
    layout::records,
    shaders::{Shader, features, shaders},
    views::Sample,
};

shaders! {
    DISTANCES = Shader::new("GtaoDistances", "gtao").with(features![FIRST_STEP]).varying(features![COMPUTE_RASTER]);
    SEARCH = Shader::new("GtaoSearch", "gtao");
    BLUR = Shader::new("GtaoBlur", "gtao").with(features![LAST_STEP]);
}

records! {
    struct Gtao {
        /// Along the world's axes, on the plane that is 1 ahead: the way from the view's axis to the
        /// first pixel, and to the next pixel right and down.
        corner: Vec3,
        /// The side of the cells that each get one search, in pixels. Zero turns the effect off.
        stride: u32,
        right: Vec3,
        /// How many a search takes each way along a line.
        steps: u32,
        down: Vec3,
        /// How far it goes, in pixels.
        reach: f32,
        /// Which sample of a picture this is.
        sample_index: u32,
        /// The most radiance that a neighbour passes on. It is more than zero just where a
        /// finished picture spends more.
        brightest: f32,
        /// Whether `forward_depths` holds this frame's.
        has_forward_depths: u32,
        /// Added to every distance. Parallel rays may start behind the eye, and zero is the background's.
        setback: f32,
    }
}

/// How far a search goes, as a share of the picture's height, and so at any scale of model. A frame's
/// few steps would stride over too much on a longer one.
const FRAME_REACH: f32 = 0.125;
const PICTURE_REACH: f32 = 0.5;
/// After exposure. A highlight that is brighter would leave speckles, and is not seen from everywhere.
const BRIGHTEST_BOUNCE: f32 = 16.0;

/// Each pixel's bounced light, and the share of the sky that it sees.
#[derive(Clone, Copy, Default)]
pub(crate) struct AmbientLight {
    /// By default every point is out in the open.
    constants: Gtao,
    image: Option<ImageId>,
}

impl Inputs for AmbientLight {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.uniform("gtao", &self.constants).read("gtao_light", self.image)
    }
}

pub(crate) fn is_on(view: &View) -> bool {
    view.effects.ambient_occlusion != Occlusion::Off
}

/// Whether [`find`] wants the radiance of a first shading.
pub(crate) fn gathers_light(view: &View, sample: Sample) -> bool {
    view.effects.ambient_occlusion == Occlusion::High && sample.count > 1
}

/// Searches round each pixel of `surfaces`: a scene and a visibility buffer, with the sky over them.
pub(crate) fn compute(
    frame: &mut FrameGraph,
    surfaces: &impl Inputs,
    forward_depths: Option<ImageId>,
    lit: Option<ImageId>,
    view: &View,
    sample: Sample,
) -> AmbientLight {
    let (stride, steps, reach) = match view.effects.ambient_occlusion {
        Occlusion::Off => return AmbientLight::default(),
        _ if lit.is_some() => (1, 12, PICTURE_REACH),
        Occlusion::Low => (4, 4, FRAME_REACH),
        _ => (2, 5, FRAME_REACH),
    };
    let brightest = (BRIGHTEST_BOUNCE * (-view.exposure_stops).exp2()).min(f32::MAX);
    let constants = Gtao {
        stride,
        steps,
        reach: reach * view.size.y as f32,
        sample_index: sample.index,
        brightest: lit.map_or(0.0, |_| brightest),
        has_forward_depths: forward_depths.is_some().into(),
        ..rays(view)
    };
    let (block, cells) = (frame.constants(&constants), view.size.map(|side| side.div_ceil(stride)));
    let distances = frame.storage_image("gtao_distances", Format::R32Uint, view.size);
    let found = frame.storage_image("gtao_found", Format::Rgba16Float, cells);
    let light = frame.storage_image("gtao_light", Format::Rgba16Float, view.size);
    frame
        .pass("gtao distances", &DISTANCES)
        .with(surfaces)
        .read("gtao", block)
        .read("forward_depths", forward_depths)
        .write("new_distances", distances)
        .cover(view.size);
    frame
        .pass("gtao search", &SEARCH)
        .with(surfaces)
        .read("gtao", block)
        .read("gtao_distances", distances)
        .read("lit", lit)
        .write("written", found)
        .cover(cells);
    frame
        .pass("gtao blur", &BLUR)
        .with(surfaces)
        .read("gtao", block)
        .read("gtao_distances", distances)
        .read("gtao_found", found)
        .write("written", light)
        .cover(view.size);
    AmbientLight { constants, image: Some(light) }
}

fn rays(view: &View) -> Gtao {
    let window = view.camera.projection.window_at(1.0, view.aspect());
    let pixel = 2.0 * window.half_size / view.size.as_dvec2();
    let in_world = |x, y| (view.camera.world_from_view.matrix3 * DVec3::new(x, y, 0.0)).as_vec3();
    let to_first = window.half_size - pixel / 2.0;
    let setback = match view.camera.projection {
        Projection::Orthographic { near, .. } => (-near).max(0.0) + window.half_size.length(),
        _ => 0.0,
    };
    Gtao {
        setback: setback as f32,
        corner: in_world(window.middle.x - to_first.x, window.middle.y + to_first.y),
        right: in_world(pixel.x, 0.0),
        down: in_world(0.0, -pixel.y),
        ..Gtao::default()
    }
}
