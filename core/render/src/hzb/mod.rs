//! The hierarchical Z-buffer (HZB), or depth pyramid, that occlusion culling tests against.
//!
//! After Greene et al., "Hierarchical Z-Buffer Visibility". Each cell holds the farthest depth of the four below
//! it, so a few cells tell whether a box is hidden. `is_hidden` in `cull/culling.wgsl` is that test. One buffer
//! holds the camera's pyramid and then each shadow map's.

use claykiln_plan::BufferId;

use crate::{
    frame_graph::{FrameGraph, Persistent, Sizing},
    gpu_scene::GpuScene,
    layout::{CAMERA_CELL_SIDE, PYRAMID_GROUP_SIDE},
    raster::VisibilityBuffer,
    shaders::{Shader, features, shaders},
    views::ViewRow,
};

shaders! {
    BUILD = Shader::new("Hzb", "hzb").with(features![WRITES_PYRAMIDS]).varying(features![COMPUTE_RASTER]);
}

static PYRAMIDS: Persistent = Persistent::named("hzb");

/// The words that a pyramid takes, from the cells of its finest level.
pub(crate) const fn words_of(cells: u32) -> u32 {
    cells * 4 / 3
}

/// The buffer, as the last frame left it, with `further_words` after the camera's pyramid.
pub(crate) fn history(frame: &mut FrameGraph, camera: &ViewRow, further_words: u32) -> BufferId {
    let words = words_of(camera.viewpoint.cells.element_product()) + further_words;
    frame.history_buffer::<f32>(&PYRAMIDS, words.into(), Sizing::Exact)
}

/// In its place, for a frame that does no occlusion culling and draws no shadows.
pub(crate) fn unused(frame: &mut FrameGraph) -> BufferId {
    frame.transient_buffer::<f32>("no hzb", 1, Sizing::Exact)
}

/// The late stage tests against this pyramid, and so does the next frame's early one. It lacks what
/// the late stage draws, which only makes that frame draw a little more.
pub(crate) fn build(
    frame: &mut FrameGraph,
    scene: &GpuScene,
    source: &VisibilityBuffer,
    pyramids: BufferId,
) {
    let groups = source.size.map(|side| side.div_ceil(CAMERA_CELL_SIDE * PYRAMID_GROUP_SIDE));
    frame
        .pass("hzb", &BUILD)
        .with(scene)
        .with(source)
        .write("pyramids", pyramids)
        .dispatch(groups.extend(1));
}
