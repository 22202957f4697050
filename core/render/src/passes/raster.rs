//! Draws a stage's clusters into a visibility buffer, in compute or with the hardware.

use claykiln_plan::{Attachment, BufferId, DrawCount, Format, ImageId, Load};
use glam::UVec2;

use super::{Shot, culling, stage::Stage, tallies::Tallies};
use crate::{
    frame::{FrameBuilder, Supply},
    layout::{
        BLOCK_LIST, BLOCK_TILES, CLUSTER_TRIANGLES, DRAWN_LIST, LIST_TALLIES, MIRROR_VIEW,
        STAGE_LISTS, TILE_LANES, TILE_LIST,
    },
    renderer::{Raster, RenderError},
    shaders::Shader,
};

/// The nearest triangle in each pixel of the camera or its mirror image.
pub(super) struct Target {
    /// The first stage that draws into it.
    pub stage: Stage,
    samples: Samples,
}

enum Samples {
    /// For the compute rasteriser.
    Packed(BufferId),
    /// For the hardware: the ids and depths of the first stage, and of the last.
    Images([[ImageId; 2]; 2]),
}

impl Target {
    pub fn for_camera(frame: &mut FrameBuilder, shot: &Shot) -> Result<Self, RenderError> {
        Self::new(frame, shot, Stage::Early, "camera samples")
    }

    pub fn for_mirror(frame: &mut FrameBuilder, shot: &Shot) -> Result<Option<Self>, RenderError> {
        let new = |_| Self::new(frame, shot, Stage::Mirror, "mirror samples");
        shot.viewpoints.get(MIRROR_VIEW).map(new).transpose()
    }

    fn new(
        frame: &mut FrameBuilder,
        shot: &Shot,
        stage: Stage,
        name: &'static str,
    ) -> Result<Self, RenderError> {
        if shot.raster == Raster::Hardware {
            return Ok(Self {
                stage,
                samples: Samples::Images([images(frame, stage, shot.view.size)?; 2]),
            });
        }
        let buffer = frame.buffer::<u64>(name, shot.view.size.element_product().into())?;
        frame.clear(if stage == Stage::Mirror { "clear mirror" } else { "clear camera" }, buffer);
        Ok(Self { stage, samples: Samples::Packed(buffer) })
    }

    /// Has the passes that follow read this target.
    pub fn supply(&self, frame: &mut FrameBuilder) {
        self.stage.enter(frame);
        match self.samples {
            Samples::Packed(buffer) => frame.supply("visibility", buffer),
            Samples::Images(stages) => {
                let names = ["early_ids", "early_depths", "late_ids", "late_depths"];
                names
                    .into_iter()
                    .zip(stages.as_flattened())
                    .for_each(|(name, &image)| frame.supply(name, image));
            }
        }
    }

    pub fn draw(
        &mut self,
        frame: &mut FrameBuilder,
        shot: &Shot,
        tallies: &Tallies,
        stage: Stage,
    ) -> Result<(), RenderError> {
        if shot.has_clay {
            culling::clusters(frame, shot, tallies, stage);
        }
        let name = stage.names().draw;
        let cleared = |image| Attachment { image, load: Load::Clear };
        match &mut self.samples {
            Samples::Packed(_) if !shot.has_clay => {}
            &mut Samples::Images([[ids, depths], _]) if !shot.has_clay => {
                frame.render(name, Some(cleared(ids)), cleared(depths), |_| ());
            }
            Samples::Packed(buffer) => {
                let shaders = [Shader::SmallTriangles, Shader::LargeTriangles];
                in_compute(frame, shot, stage, shaders, ("drawn_samples", (*buffer).into()));
            }
            Samples::Images([_, last]) => {
                *last = images(frame, stage, shot.view.size)?;
                let [ids, depths] = last.map(cleared);
                frame.run(stage.names().order, Shader::Order).repeat(tallies.mark_groups);
                frame.render(name, Some(ids), depths, |frame| {
                    let count = drawn_clusters(tallies, stage as u32);
                    frame.run(name, Shader::HardwareTriangles).draw(
                        UVec2::ZERO,
                        shot.view.size,
                        [count],
                    );
                });
            }
        }
        Ok(())
    }
}

fn images(
    frame: &mut FrameBuilder,
    stage: Stage,
    size: UVec2,
) -> Result<[ImageId; 2], RenderError> {
    let [ids, depths] = match stage {
        Stage::Early => ["early ids", "early depths"],
        Stage::Late => ["late ids", "late depths"],
        _ => ["mirror ids", "mirror depths"],
    };
    Ok([
        frame.target_image(ids, Format::Rg32Uint, size)?,
        frame.target_image(depths, Format::Depth32Float, size)?,
    ])
}

/// The compute rasteriser's two passes.
pub(super) fn in_compute(
    frame: &mut FrameBuilder,
    shot: &Shot,
    stage: Stage,
    [small, large]: [Shader; 2],
    (slot, target): (&'static str, Supply),
) {
    let capacity = |kind| shot.lists.capacity(stage as u32, kind);
    let tiles = capacity(TILE_LIST) + capacity(BLOCK_LIST) * u64::from(BLOCK_TILES * BLOCK_TILES);
    frame
        .run(stage.names().small, small)
        .bind(slot, target)
        .stride(capacity(DRAWN_LIST) * u64::from(CLUSTER_TRIANGLES));
    frame.run(stage.names().large, large).bind(slot, target).stride(tiles * u64::from(TILE_LANES));
}

/// One instance of the generic mesh for each cluster that a stage lists.
pub(super) fn drawn_clusters(tallies: &Tallies, stage: u32) -> DrawCount {
    let first_tally = (stage * STAGE_LISTS + DRAWN_LIST) * LIST_TALLIES;
    DrawCount::Indirect { buffer: tallies.buffer, offset: 4 * u64::from(first_tally) }
}
