//! Debug views, which take the picture's place.

use claykiln_plan::{Attachment, Format, ImageId, ImageShape, Load};
use claykiln_scene::view::Culling;
use glam::UVec2;

use super::{Shot, raster, stage::Stage, tallies::Tallies};
use crate::{
    frame::FrameBuilder,
    inspect::DebugView,
    layout::{self, CAMERA_VIEW, Shown},
    renderer::RenderError,
    shaders::Shader,
};

/// It needs the frame's labels.
pub(super) fn show(
    frame: &mut FrameBuilder,
    shot: &Shot,
    tallies: &Tallies,
    view: &DebugView,
) -> Result<(), RenderError> {
    let mut shown = Shown::default();
    // The shader has a slot for each kind of image, and reads at most one.
    let mut images = [
        ("shown_floats", frame.storage_image("no floats", Format::Rgba16Float, UVec2::ONE)?),
        ("shown_ids", frame.storage_image("no ids", Format::R32Uint, UVec2::ONE)?),
        ("shown_depths", frame.target_image("no depths", Format::Depth32Float, UVec2::ONE)?),
    ];
    shown.what = match view {
        DebugView::Clusters => layout::SHOW_CLUSTERS,
        DebugView::Lod => layout::SHOW_LOD,
        DebugView::Depth => layout::SHOW_DEPTH,
        DebugView::Normals => layout::SHOW_NORMALS,
        DebugView::Motion => layout::SHOW_MOTION,
        DebugView::Cascades => layout::SHOW_CASCADES,
        DebugView::Lights => layout::SHOW_LIGHTS,
        DebugView::Pyramid if shot.has_clay && shot.view.culling == Culling::Full => {
            layout::SHOW_PYRAMID
        }
        // This frame has built no pyramid.
        DebugView::Pyramid => layout::SHOW_DEPTH,
        DebugView::Batches => {
            shown.calls_word = list_calls(frame, shot);
            layout::SHOW_BATCHES
        }
        DebugView::Overdraw => {
            images[0].1 = count_overdraw(frame, shot, tallies)?;
            layout::SHOW_OVERDRAW
        }
        DebugView::Image(name) => {
            let image = frame.image_named(name).filter(|(_, it)| it.shape == ImageShape::Flat);
            let Some((image, description)) = image.filter(|_| name != "picture") else {
                return Ok(());
            };
            let (slot, what) = match description.format {
                Format::Depth32Float => (2, layout::SHOW_DEPTHS),
                Format::R32Uint => (1, layout::SHOW_DEPTH_BITS),
                Format::Rg32Uint | Format::Rgba32Uint => (1, layout::SHOW_IDS),
                _ => (0, layout::SHOW_FLOATS),
            };
            (images[slot].1, shown.size) = (image, description.size);
            what
        }
    };
    frame.constants("shown", &shown);
    images.into_iter().for_each(|(slot, image)| frame.supply(slot, image));
    let pipeline = frame.on_demand(Shader::Debug)?;
    frame.run_pipeline("debug view", pipeline).cover(shot.view.size);
    Ok(())
}

/// Numbers the camera's shading calls, puts each instance's in the ring, and gives their first word.
fn list_calls(frame: &mut FrameBuilder, shot: &Shot) -> u32 {
    let batches = &shot.forward.views[CAMERA_VIEW as usize];
    let mut calls = vec![0; shot.resident.instances.count() as usize];
    let mut first = 0;
    for list in batches.shaded() {
        list.calls_and_instances()
            .for_each(|(call, it)| calls[it as usize] = (first + call) as u32);
        first += list.calls.len();
    }
    frame.list_in_ring(&calls)
}

/// Draws the camera's clusters again, with no depth test.
fn count_overdraw(
    frame: &mut FrameBuilder,
    shot: &Shot,
    tallies: &Tallies,
) -> Result<ImageId, RenderError> {
    let image = frame.target_image("overdraw", Format::Rgba16Float, shot.view.size)?;
    let pipeline = frame.on_demand(Shader::Overdraw)?;
    frame.render("overdraw", Some(Attachment { image, load: Load::Clear }), None, |frame| {
        for stage in [Stage::Early, Stage::Late] {
            stage.enter(frame);
            let count = raster::drawn_clusters(tallies, stage as u32);
            frame.run_pipeline("overdraw", pipeline).draw(UVec2::ZERO, shot.view.size, [count]);
        }
    });
    Ok(image)
}
