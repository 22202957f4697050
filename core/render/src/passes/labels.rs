//! Depth, ids, normals and motion, from the first sample.

use claykiln_plan::{Format, ImageId};
use claykiln_scene::view::{Labels, View};

use super::{Asked, Shot, motion::KeptPose};
use crate::{frame::FrameBuilder, renderer::RenderError, shaders::Shader};

#[derive(Clone, Copy)]
pub(crate) struct LabelImages {
    pub depths_and_ids: ImageId,
    pub normals: ImageId,
    pub motion: ImageId,
}

/// Whether a frame has to know what its pixels show.
pub(crate) fn are_needed(view: &View, sample: u32, asked: &Asked) -> bool {
    sample == 0
        && (view.labels != Labels::NONE || !asked.pixels.is_empty() || asked.subject.is_some())
}

pub(super) fn draw(
    frame: &mut FrameBuilder,
    shot: &Shot,
    kept: Option<KeptPose>,
) -> Result<Option<LabelImages>, RenderError> {
    let view = shot.view;
    let Some(kept) = kept.filter(|_| shot.sample == 0 && view.labels != Labels::NONE) else {
        return Ok(None);
    };
    let images = LabelImages {
        depths_and_ids: frame.storage_image("depths_and_ids", Format::Rg32Uint, view.size)?,
        normals: frame.storage_image("normal_labels", Format::Rgba32Uint, view.size)?,
        motion: frame.storage_image("motion_labels", Format::Rg32Uint, view.size)?,
    };
    frame.run("labels", Shader::Labels).bind("poses", kept.poses).cover(view.size);
    Ok(Some(images))
}
