//! Labels: the depth, id, normal and motion vector at the centre of each pixel.

use claykiln_plan::{Format, ImageId, ImageUse};
use claykiln_scene::view::{Labels, View};

use crate::{
    frame_graph::{FrameGraph, Inputs, PassBuilder, Persistent},
    shaders::{Shader, features, shaders},
    views::Sample,
};

shaders! {
    LABELS = Shader::new("Labels", "labels").with(features![RIGS]).varying(features![BINDLESS, COMPUTE_RASTER, DETAIL_MAPS]);
}

static DEPTHS_AND_IDS: Persistent = Persistent::named("depths_and_ids");
static NORMALS: Persistent = Persistent::named("normal_labels");
static MOTION: Persistent = Persistent::named("motion_labels");

#[derive(Clone, Copy)]
pub(crate) struct LabelImages {
    pub depths_and_ids: ImageId,
    pub normals: ImageId,
    pub motion: ImageId,
}

impl Inputs for LabelImages {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.bind("depths_and_ids", self.depths_and_ids)
            .bind("normal_labels", self.normals)
            .bind("motion_labels", self.motion)
    }
}

/// Labels `surfaces`, if the view asks and this is its first sample.
pub(crate) fn draw(
    frame: &mut FrameGraph,
    surfaces: &impl Inputs,
    view: &View,
    sample: Sample,
) -> Option<LabelImages> {
    (sample.index == 0 && view.labels != Labels::NONE).then(|| {
        let mut image =
            |key, format| frame.history_image(key, format, view.size, ImageUse::Storage);
        let images = LabelImages {
            depths_and_ids: image(&DEPTHS_AND_IDS, Format::Rg32Uint),
            normals: image(&NORMALS, Format::Rgba32Uint),
            motion: image(&MOTION, Format::Rg32Uint),
        };
        frame.pass("labels", &LABELS).with(surfaces).with(&images).cover(view.size);
        images
    })
}
