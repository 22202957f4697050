//! The passes that only inspection uses: debug views, and probes of what a frame made of an instance.

mod options;

pub use options::{DebugView, Debugging, Subject};

use std::ops::Range;

use claykiln_plan::{Attachment, Format, ImageId, ImageShape, Readback};
use claykiln_scene::scene::NodeId;
use glam::{UVec2, UVec3};

use crate::{
    cull::{Culler, Stage, WorkLists},
    error::RenderError,
    forward::{Forward, ForwardLabels, ViewDraws},
    frame_graph::{FrameGraph, Inputs, Persistent},
    gpu_scene::GpuScene,
    labels::LabelImages,
    layout::{MAX_VIEWS, constants, records},
    raster::VisibilityBuffer,
    shade::Lighting,
    shaders::{Shader, features, shaders},
    views::{Grid, Views},
};

shaders! {
    EXPLAIN = Shader::new("Explain", "explain").varying(features![COMPUTE_RASTER]).on_demand();
    DEBUG = Shader::new("Debug", "debug").varying(features![COMPUTE_RASTER]).on_demand();
    OVERDRAW = Shader::new("Overdraw", "hardware").with(features![OVERDRAW]).drawing(&[Format::Rgba16Float], None).blending().on_demand();
}

constants! {
    /// A value of [`Shown::what`].
    SHOW_MESHLETS: u32 = 0;
    SHOW_LOD: u32 = 1;
    SHOW_BATCHES: u32 = 2;
    SHOW_OVERDRAW: u32 = 3;
    SHOW_DEPTH: u32 = 4;
    SHOW_NORMALS: u32 = 5;
    SHOW_MOTION: u32 = 6;
    SHOW_PYRAMID: u32 = 7;
    SHOW_CASCADES: u32 = 8;
    SHOW_LIGHTS: u32 = 9;
    /// An image: of floats, of ids, of depths, or of the bits of depths.
    SHOW_FLOATS: u32 = 10;
    SHOW_IDS: u32 = 11;
    SHOW_DEPTHS: u32 = 12;
    SHOW_DEPTH_BITS: u32 = 13;

    NO_TRIANGLE: u32 = u32::MAX;
}

records! {
    /// A debug view.
    struct Shown {
        what: u32,
        /// Where the ring has each instance's draw call.
        calls_word: u32,
        /// Of the image that is shown.
        size: UVec2,
    }

    /// What one view's tests make of an instance.
    struct ViewProbe {
        /// The plane that its box is farthest beyond, plus one, and by how much.
        plane: u32,
        beyond: f32,
        /// The pixels that its box may cover.
        pixels: UVec2,
        /// The box's greatest depth, and the least that matters in those pixels.
        nearest: f32,
        least: f32,
        /// Its meshlets, and the triangles of those that were drawn.
        chosen: u32,
        facing_away: u32,
        outside: u32,
        too_small: u32,
        hidden: u32,
        drawn: u32,
        triangles: u32,
        unused: u32,
    }

    /// A question about an instance, and its answer.
    struct Probe {
        pixel: UVec2,
        /// Plus one; or zero, for whichever is in the pixel.
        asked: u32,
        /// Plus one; or zero, for the background.
        found: u32,
        /// In the pixel, if Clay drew it.
        triangle: u32,
        /// What the draw distance and the density make of it.
        left_out: u32,
        views: [ViewProbe; MAX_VIEWS as usize],
    }
}

static PROBES: Persistent = Persistent::named("probes");

/// A node with more primitives has this many explained.
const MAX_PROBES: usize = 256;

/// What to ask about `subject`.
pub(crate) fn probes(
    subject: Subject,
    grid: Grid,
    instances_of: impl Fn(NodeId) -> Range<u32>,
) -> Vec<Probe> {
    match subject {
        Subject::Pixel(pixel) => vec![Probe { pixel: grid.drawn_pixel(pixel), ..Probe::default() }],
        Subject::Node(node) => instances_of(node)
            .take(MAX_PROBES)
            .map(|index| Probe { asked: index + 1, ..Probe::default() })
            .collect(),
    }
}

/// Fills in `probes` for each of `views`, and gives their place among the plan's readbacks.
pub(crate) fn explain(
    frame: &mut FrameGraph,
    surfaces: &impl Inputs,
    culler: &Culler,
    views: &Views,
    probes: &[Probe],
) -> Result<Option<usize>, RenderError> {
    if probes.is_empty() {
        return Ok(None);
    }
    let (pipeline, buffer) = (frame.on_demand(&EXPLAIN)?, frame.upload_buffer(&PROBES, probes));
    frame
        .pass_with("explain", pipeline)
        .with(surfaces)
        .with(culler)
        .write("probes", buffer)
        .dispatch(UVec3::new(probes.len() as u32, views.rows().len() as u32, 1));
    Ok(Some(frame.read_back(Readback::Buffer {
        buffer,
        offset: 0,
        bytes: size_of_val(probes) as u64,
    })))
}

/// All that a debug view may show.
pub(crate) struct Shows<'a> {
    pub lighting: &'a Lighting<'a>,
    pub lists: &'a WorkLists,
    pub camera: &'a VisibilityBuffer,
    pub forward: &'a Forward<'a>,
    pub forward_labels: ForwardLabels,
    pub labels: LabelImages,
    /// Whether this frame has built one.
    pub has_hzb: bool,
}

/// Draws `view` over `picture`.
pub(crate) fn show(
    frame: &mut FrameGraph,
    view: &DebugView,
    shows: Shows,
    picture: ImageId,
) -> Result<(), RenderError> {
    let Shows { lighting, lists, camera, forward, forward_labels, labels, has_hzb } = shows;
    // The shader has a slot for each kind of image, and reads at most one.
    let (mut shown, mut images) = (Shown::default(), [None; 3]);
    shown.what = match view {
        DebugView::Meshlets => SHOW_MESHLETS,
        DebugView::Lod => SHOW_LOD,
        DebugView::Depth => SHOW_DEPTH,
        DebugView::Normals => SHOW_NORMALS,
        DebugView::Motion => SHOW_MOTION,
        DebugView::Cascades => SHOW_CASCADES,
        DebugView::Lights => SHOW_LIGHTS,
        DebugView::Pyramid if has_hzb => SHOW_PYRAMID,
        // This frame has built no pyramid.
        DebugView::Pyramid => SHOW_DEPTH,
        DebugView::Batches => {
            shown.calls_word = list_calls(frame, forward);
            SHOW_BATCHES
        }
        DebugView::Overdraw => {
            images[0] = Some(count_overdraw(frame, forward.scene, lists, camera)?);
            SHOW_OVERDRAW
        }
        DebugView::Image(name) => {
            let image =
                frame.images().find(|(_, it)| it.name == name && it.shape == ImageShape::Flat);
            let Some((image, description)) = image.filter(|_| name != "picture") else {
                return Ok(());
            };
            let (slot, what) = match description.format {
                Format::Depth32Float => (2, SHOW_DEPTHS),
                Format::R32Uint => (1, SHOW_DEPTH_BITS),
                Format::Rg32Uint | Format::Rgba32Uint => (1, SHOW_IDS),
                _ => (0, SHOW_FLOATS),
            };
            (images[slot], shown.size) = (Some(image), description.size);
            what
        }
    };
    let pipeline = frame.on_demand(&DEBUG)?;
    frame
        .pass_with("debug view", pipeline)
        .with(lighting)
        .with(lists)
        .with(camera)
        .with(&forward_labels)
        .with(&labels)
        .uniform("shown", &shown)
        .read("shown_floats", images[0])
        .read("shown_ids", images[1])
        .read("shown_depths", images[2])
        .write("picture", picture)
        .cover(camera.size);
    Ok(())
}

/// Numbers the camera's shading calls, puts each instance's in the ring, and gives their first word.
fn list_calls(frame: &mut FrameGraph, forward: &Forward) -> u32 {
    let (mut calls, mut first) = (vec![0; forward.scene.instances as usize], 0);
    for list in forward.draws.of(forward.views.camera().id).into_iter().flat_map(ViewDraws::shaded)
    {
        list.calls_and_instances()
            .for_each(|(call, it)| calls[it as usize] = (first + call) as u32);
        first += list.calls.len();
    }
    frame.list_in_ring(&calls)
}

/// Draws the camera's meshlets again, with no depth test.
fn count_overdraw(
    frame: &mut FrameGraph,
    scene: &GpuScene,
    lists: &WorkLists,
    camera: &VisibilityBuffer,
) -> Result<ImageId, RenderError> {
    let (image, pipeline) = (
        frame.target_image("overdraw", Format::Rgba16Float, camera.size),
        frame.on_demand(&OVERDRAW)?,
    );
    frame.render("overdraw", &[Attachment::cleared(image)], None, |frame| {
        for stage in [Stage::Early, Stage::Late] {
            frame
                .pass_with("overdraw", pipeline)
                .with(scene)
                .with(lists)
                .uniform("stage", &stage.record(camera.view))
                .draw(UVec2::ZERO, camera.size, [lists.drawn_meshlets(stage as u32)]);
        }
    });
    Ok(image)
}
